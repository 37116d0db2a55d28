# The graded response model, its mixture, DIF, the adaptive test and the check of one dimension.
source("common.R")
suppressMessages(library(mirt))
set.seed(106)

# Answers count from 0. `thresholds` has a vector for each item.
respond <- function(theta, slopes, thresholds) {
  answers <- mapply(function(a, b) findInterval(a * theta + rlogis(length(theta)), sort(a * b)), slopes, thresholds)
  `colnames<-`(answers, paste0("q", seq_along(slopes)))
}
spaced <- function(centres, categories) Map(function(centre, k) centre + 0.8 * (1:(k - 1) - k / 2), centres, categories)
items_of <- function(fit) coef(fit, IRTpars = TRUE, simplify = TRUE)$items

# One class. The items differ in their number of categories, q5 runs backwards, and q2 and q3 differ by group.
group <- sample(0:2, 600, TRUE)
theta <- rnorm(600)
slopes <- c(2.6, 1.8, 2.2, 1.2, -1.5, 3.4, 1.9, 2.8)
thresholds <- spaced(c(-0.6, 0, 0.3, 0.8, -0.2, 0.5, -1, 0), c(5, 4, 4, 2, 3, 5, 3, 4))
answers <- respond(theta, slopes, thresholds)
answers[group == 1, 2] <- respond(theta + 0.9, slopes, thresholds)[group == 1, 2]
answers[group == 2, 3] <- respond(theta * 0.3, slopes, thresholds)[group == 2, 3]
answers <- saved(with_blanks(answers, 0.03), "one_class")
people <- saved(data.frame(theta = round(theta, 2), group = with_blanks(group, 0.02)), "one_class_people")

fit <- mirt(answers, 1, "graded", SE = TRUE, quadpts = 121, TOL = 1e-7, verbose = FALSE, technical = list(NCYCLES = 5000))
stopifnot(extract.mirt(fit, "converged"))
errors <- head(coef(fit, IRTpars = TRUE, printSE = TRUE), -1)
one_class <- list(
  source = "mirt::mirt, with Oakes' standard errors, and mirt::fscores. Each item is [a, b1, b2, ...].",
  loglik = extract.mirt(fit, "logLik"), parameters = extract.mirt(fit, "nest"), bic = extract.mirt(fit, "BIC"),
  items = bare(items_of(fit)), standard_errors = t(sapply(unname(errors), function(item) bare(item["SE", ])[1:5])),
  first_scores = bare(fscores(fit, full.scores.SE = TRUE, quadpts = 121)[1:20, ]))

adaptive_test <- function(person, target_se = 0.33, max_items = 5) {
  given <- rep(NA, ncol(answers)); left <- which(!is.na(answers[person, ]))
  asked <- theta <- se <- c(); score <- c(0, 1)
  while (score[2] > target_se && length(asked) < max_items) {
    item <- left[which.max(sapply(left, function(j) iteminfo(extract.item(fit, j), score[1])))]
    given[item] <- answers[person, item]; left <- setdiff(left, item)
    score <- fscores(fit, response.pattern = given, quadpts = 121)[1, c("F1", "SE_F1")]
    asked <- c(asked, item); theta <- c(theta, score[[1]]); se <- c(se, score[[2]])
  }
  list(items = I(asked), theta = I(theta), se = I(se))
}

dif <- function(item) {
  rows <- na.omit(data.frame(y = factor(item), theta = people$theta, group = factor(people$group)))
  regress <- function(formula) {
    if (nlevels(rows$y) == 2) glm(formula, binomial, rows) else MASS::polr(formula, rows, control = list(reltol = 1e-14))
  }
  fits <- lapply(c(y ~ 1, y ~ theta, y ~ theta + group, y ~ theta * group), regress)
  logliks <- sapply(fits, logLik); df <- sapply(fits, function(fit) attr(logLik(fit), "df")); n <- nrow(rows)
  r2 <- (1 - exp(2 * (logliks[1] - logliks) / n)) / (1 - exp(2 * logliks[1] / n))
  effect <- function(from, to) {
    list(p = pchisq(2 * (logliks[to] - logliks[from]), df[to] - df[from], lower.tail = FALSE), delta_r2 = r2[to] - r2[from])
  }
  list(n = n, logliks = logliks[-1], uniform = effect(2, 3), nonuniform = effect(3, 4), total = effect(2, 4))
}

# A second factor among the first three items, so that the fit indices are not at their bounds.
general <- rnorm(400)
two_factors <- cbind(respond(general + rnorm(400, 0, 0.8), c(2, 1.6, 1.8), spaced(c(0, 0.5, -0.5), c(4, 2, 5))),
                     respond(general, c(2.2, 1.5, -1.4, 1.8), spaced(c(0.3, -0.4, 0, 0.7), c(4, 3, 4, 3))))
colnames(two_factors) <- paste0("q", 1:7)
two_factors <- saved(with_blanks(two_factors, 0.03), "two_factors")
cfa <- lavaan::cfa(paste("f =~", paste(names(two_factors), collapse = " + ")), two_factors,
                   ordered = TRUE, std.lv = TRUE, missing = "pairwise")
polychorics <- bare(lavaan::lavInspect(cfa, "sampstat")$cov)
indices <- c(chi_square = "chisq.scaled", df = "df.scaled", rmsea = "rmsea.scaled", cfi = "cfi.scaled")

# Two classes, which find different items hard.
class_slopes <- matrix(runif(20, 1.4, 2.6), 2)
class_thresholds <- lapply(c(1, -1), function(side) spaced(side * rep(c(0.6, -0.6), 5), rep(3, 10)))
mixed <- saved(do.call(rbind, Map(function(k, n) respond(rnorm(n), class_slopes[k, ], class_thresholds[[k]]), 1:2, c(280, 520)))[sample(800), ], "two_classes")
mixture_from <- function(pars) {
  multipleGroup(mixed, 1, itemtype = "graded", dentype = "mixture-2", pars = pars, quadpts = 121, TOL = 1e-6,
                verbose = FALSE, technical = list(NCYCLES = 5000))
}
# mirt starts from the true items, so the answer is the maximum that calib's search ought to find.
start <- mixture_from("values")
for (k in 1:2) {
  rows <- start$group == unique(start$group)[k] & start$class == "graded"
  start$value[rows] <- unlist(Map(function(a, b) c(a, -a * b), class_slopes[k, ], class_thresholds[[k]]))
}
mixture <- mixture_from(start)
stopifnot(extract.mirt(mixture, "converged"))
classes <- unname(coef(mixture, IRTpars = TRUE, simplify = TRUE))
shares <- sapply(classes, function(class) class$class_proportion[[1]])
membership <- fscores(mixture, method = "classify", quadpts = 121)

mixture_score <- function(person) {
  moment <- function(power) sum(sapply(1:2, function(k) shares[k] * integral(function(grid) sapply(grid, function(theta) {
    items <- classes[[k]]$items
    at_least <- cbind(1, plogis(items[, 1] * (theta - items[, -1])), 0)
    given <- cbind(1:10, unlist(mixed[person, ]) + 1)
    theta^power * dnorm(theta) * prod(at_least[, -4][given] - at_least[, -1][given])
  }), seq(-8, 8, 2))))
  moments <- sapply(0:2, moment)
  c(moments[2] / moments[1], sqrt(moments[3] / moments[1] - (moments[2] / moments[1])^2))
}

save_answers(list(
  one_class = one_class,
  adaptive = list(source = "A base R loop over mirt::iteminfo and mirt::fscores, with the one-class items. Items count from 1.",
                  target_se = 0.33, max_items = 5, people = lapply(1:30, adaptive_test)),
  dif = list(source = "MASS::polr, or glm for two categories. Nagelkerke's R2 is base R.", items = unname(lapply(answers, dif))),
  dimension = list(source = "lavaan::cfa(ordered = TRUE, missing = \"pairwise\")",
                   correlations = polychorics, eigenvalues = eigen(polychorics)$values,
                   loadings = bare(c(lavaan::lavInspect(cfa, "est")$lambda)),
                   indices = lapply(indices, function(name) lavaan::fitMeasures(cfa, name)[[1]])),
  mixture = list(source = "mirt::multipleGroup(dentype = \"mixture-2\"). Entropy and scores are base R, at mirt's estimates.",
                 loglik = extract.mirt(mixture, "logLik"), parameters = extract.mirt(mixture, "nest"),
                 bic = extract.mirt(mixture, "BIC"), shares = shares, items = lapply(classes, function(class) bare(class$items)),
                 entropy = 1 + sum(membership * log(membership)) / (nrow(mixed) * log(2)),
                 first_memberships = bare(membership[1:20, ]), first_scores = t(sapply(1:20, mixture_score)))
), "irt", c("lavaan", "MASS", "mirt"))
