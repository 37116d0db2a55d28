# Grades: Cohen's and Fleiss' kappas, Gwet's coefficients and Krippendorff's alpha.
source("common.R")
set.seed(102)

# The scale runs from 1 to 6, and nobody gives a 3: weights must come from the scale, not from the data.
q <- 6
level <- rnorm(80)
grades_of <- function(bias, sd, blanks) {
  with_blanks(c(1, 2, 4, 5, 6)[findInterval(level + rnorm(80, bias, sd), c(-1.2, -0.4, 0.3, 1.2)) + 1], blanks)
}
grades <- data.frame(standard = grades_of(0, 0, 0), close = grades_of(0, 0.25, 0),
                     high = grades_of(0.5, 0.4, 0.1), loose = grades_of(0, 1.2, 0.2))
grades[1:2, -1] <- NA  # cases rated only once
grades <- saved(grades, "grades")

distance <- abs(outer(1:q, 1:q, "-")) / (q - 1)
credits <- list(unweighted = diag(q), linear = 1 - distance, quadratic = 1 - distance^2)
gwet_chance <- function(w, prevalence) sum(w) / (q * (q - 1)) * sum(prevalence * (1 - prevalence))
wilson <- function(hits) c(mean(hits), prop.test(sum(hits), length(hits), correct = FALSE)$conf.int)

# The standard error is the multinomial delta method with a numerical gradient, not Gwet's closed form.
gwet_of_table <- function(counts, w) {
  value <- function(p) {
    p <- matrix(p, q)
    chance <- gwet_chance(w, (rowSums(p) + colSums(p)) / 2)
    (sum(w * p) - chance) / (1 - chance)
  }
  p <- c(counts) / sum(counts)
  slope <- numDeriv::grad(value, p)
  c(value(p), sqrt((sum(p * slope^2) - sum(p * slope)^2) / sum(counts)))
}

against_standard <- function(rater) {
  both <- na.omit(grades[c("standard", rater)])
  x <- both[[1]]; y <- both[[2]]
  counts <- table(factor(x, 1:q), factor(y, 1:q))
  list(confusion = bare(counts),
       kappa = lapply(credits, function(w) bare(vcd::Kappa(counts, w)$Weighted)),
       kappa_ci = lapply(credits, function(w) bare(confint(vcd::Kappa(counts, w))["Weighted", ])),
       gwet = lapply(credits, gwet_of_table, counts = counts),
       shares = list(exact_agreement = wilson(x == y), within_agreement = wilson(abs(x - y) <= 1),
                     sensitivity = wilson(y[x >= 5] >= 5), specificity = wilson(y[x < 5] < 5)),
       direction_p = binom.test(sum(y > x), sum(y != x))$p.value)
}

counts <- t(apply(grades, 1, tabulate, q))
raters <- rowSums(counts)
shares <- counts / raters
prevalence <- colMeans(shares)
n <- nrow(counts)

panel_coefficient <- function(w, chance, case_chance, divisor) {
  paired <- raters > 1
  agreement <- ifelse(paired, rowSums(counts * (counts %*% w - 1)) / (raters * (raters - 1)), 0)
  value <- (mean(agreement[paired]) - chance) / (1 - chance)
  by_case <- n / sum(paired) * (agreement - chance * paired) / (1 - chance)
  linearised <- by_case - 2 * (1 - value) * (case_chance - chance) / (1 - chance)
  c(value, sqrt(sum((linearised - value)^2) / (n * divisor)))
}
fleiss <- function(w) {
  panel_coefficient(w, sum(w * outer(prevalence, prevalence)), shares %*% w %*% prevalence, n - 1)
}
gwet <- function(w) {
  panel_coefficient(w, gwet_chance(w, prevalence), sum(w) / (q * (q - 1)) * shares %*% (1 - prevalence), n)
}

save_answers(list(
  against_standard = list(
    source = paste("vcd::Kappa, prop.test and binom.test. Gwet's AC1 and AC2 are base R, from Gwet (2008).",
                   "Coefficients are [value, SE], and shares are [value, low, high]. Grades from 5 are positive."),
    raters = each(names(grades)[-1], against_standard)),
  panel = list(
    source = paste("irr::kripp.alpha and irr::kappam.fleiss. `fleiss` and `gwet` keep incomplete cases and are",
                   "base R, from Gwet (2014), with n in place of n - 1 in the variance of `gwet`."),
    alpha = each(c("nominal", "ordinal", "interval"), function(level) irr::kripp.alpha(t(grades), level)$value),
    fleiss_complete_cases = irr::kappam.fleiss(na.omit(grades))$value,
    fleiss = lapply(credits, fleiss), gwet = lapply(credits, gwet))
), "graded", c("irr", "numDeriv", "vcd"))
