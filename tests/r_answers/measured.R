# Measured scores: limits of agreement, intraclass correlations, concordance and repeat rounds.
source("common.R")
set.seed(101)

n <- 60
standard <- round(runif(n, 20, 400))
pairs <- saved(round(data.frame(
  standard,
  even = with_blanks(standard + rnorm(n, 2, 5), 0.1),
  proportional = standard * exp(rnorm(n, 0.05, 0.12)),
  drifting = 0.8 * standard + rnorm(n, 25, 5),
  fanning = standard + rnorm(n, 0, 70 * (standard / 400)^3),
  erratic = standard + sample(c(-1, 1), n, TRUE) * rexp(n, 1 / 1.5)^1.6,
  with_a_zero = replace(standard * exp(rnorm(n, 0, 0.15)), which.min(standard), 0)
)), "pairs")

run_checks <- function(a, d) {
  # A line is given by its height at the greatest average, since an intercept near 0 has few sure digits.
  line <- function(fit) list(height = sum(coef(fit) * c(1, max(a))), slope = coef(fit)[[2]], p = coef(summary(fit))[2, 4])
  trend <- lm(d ~ a)
  residual <- abs(resid(trend))
  list(normality_p = shapiro.test(d)$p.value, trend = line(trend), spread = line(lm(residual ~ a)),
       mean_residual = mean(residual), greatest_average = max(a))
}
normal <- function(checks) checks$normality_p >= 0.05
dependent <- function(checks) min(checks$trend$p, checks$spread$p) < 0.05

choose_method <- function(checks, logs) {
  if (normal(checks) && !dependent(checks)) return("constant")
  if (!is.null(logs) && !dependent(logs) && (dependent(checks) || normal(logs))) return("log")
  if (dependent(checks)) "regression" else "percentile"
}

normal_range <- function(x) mean(x) + c(-1.96, 1.96) * sd(x)
as_difference <- function(log_ratio, a) 2 * a * (exp(log_ratio) - 1) / (exp(log_ratio) + 1)

exact_intervals <- function(x) {
  k <- suppressWarnings(qt(c(0.025, 0.975), length(x) - 1, 1.96 * sqrt(length(x)))) / sqrt(length(x))
  mean(x) + c(-rev(k), k) * sd(x)
}

regression_limits <- function(a, d, at, spread_varies) {
  trend <- lm.fit(cbind(1, a), d)
  residual <- abs(trend$residuals)
  spread <- if (spread_varies) sum(lm.fit(cbind(1, a), residual)$coefficients * c(1, at)) else mean(residual)
  sum(trend$coefficients * c(1, at)) + c(-1.96, 1.96) * sqrt(pi / 2) * max(spread, mean(residual) / 4)
}

limits <- function(rater) {
  both <- na.omit(pairs[c("standard", rater)])
  x <- both[[1]]; y <- both[[2]]; a <- (x + y) / 2; d <- y - x
  checks <- run_checks(a, d)
  logs <- if (min(x, y) > 0) run_checks(log(x * y) / 2, log(y / x))
  method <- choose_method(checks, logs)
  limits_at <- function(at, rows = seq_along(d)) switch(method,
    constant = normal_range(d),
    log = as_difference(normal_range(log(y / x)), at),
    regression = regression_limits(a[rows], d[rows], at, checks$spread$p < 0.05),
    percentile = quantile(d[rows], c(0.025, 0.975), names = FALSE))
  found <- list(
    n = length(d), bias = mean(d), bias_ci = bare(t.test(d)$conf.int), sd = sd(d), rms = sqrt(mean(d^2)),
    spearman_rho = cor(a, d, method = "spearman"), constant_limits = normal_range(d),
    checks = checks, log_checks = logs, method = method,
    ratio_limits = if (method == "log") exp(normal_range(log(y / x))),
    averages = c(min(a), mean(a), max(a)), limits = sapply(c(min(a), mean(a), max(a)), limits_at),
    concordance = bare(unlist(DescTools::CCC(x, y)$rho.c)))
  if (method == "constant") found$exact_intervals <- exact_intervals(d)
  else if (method == "log") found$exact_intervals <- as_difference(exact_intervals(log(y / x)), mean(a))
  else {
    # Where a 2.5th or 97.5th percentile of 1,000 resamples can fall: 3.5 binomial SDs either way.
    draws <- boot::boot(d, function(d, rows) limits_at(mean(a), rows), 20000)$t
    reach <- c(-3.5, 3.5) * sqrt(0.025 * 0.975 / 1000)
    found$bootstrap_ranges <- t(mapply(function(limit, p) quantile(draws[, limit], p + reach, names = FALSE),
                                       c(1, 1, 2, 2), c(0.025, 0.975)))
  }
  found
}

truth <- rnorm(25, 50, 8)
panel <- saved(data.frame(rater = sapply(c(0, 3, -2, 1), function(bias) {
  with_blanks(round(truth + rnorm(25, bias, 4), 1), 0.04)
})), "measured_panel")
icc <- psych::ICC(na.omit(panel), lmer = FALSE)$results
forms <- c("1,1" = "ICC1", "2,1" = "ICC2", "3,1" = "ICC3", "1,k" = "ICC1k", "2,k" = "ICC2k", "3,k" = "ICC3k")

rounds <- data.frame(case = rep(1:15, sample(1:4, 15, TRUE, c(1, 3, 3, 3))))
rounds$round <- ave(rounds$case, rounds$case, FUN = seq_along)
level <- rnorm(15, 80, 12)[rounds$case]
rounds$standard <- round(level + rnorm(nrow(rounds), 0, 2), 1)
rounds$rater <- round(level + rnorm(15, 1, 4)[rounds$case] + rnorm(nrow(rounds), 0, 3), 1)
rounds <- saved(rounds, "rounds")

by_case <- function(scores) anova(lm(scores ~ factor(rounds$case)))
within_variance <- function(scores) by_case(scores)$`Mean Sq`[2]
repeatability <- function(scores) {
  variance <- within_variance(scores); df <- by_case(scores)$Df[2]
  list(within_variance = variance, tem = sqrt(variance), repeatability = 1.96 * sqrt(2 * variance),
       tem_ci = sqrt(df * variance / qchisq(c(0.975, 0.025), df)))
}
replicate_limits <- function(bias, variance) {
  list(bias = bias, sd = sqrt(variance), limits = bias + c(-1.96, 1.96) * sqrt(variance))
}
d <- rounds$rater - rounds$standard
m <- bare(table(rounds$case))
mean_d <- tapply(d, rounds$case, mean)
squares <- by_case(d)$`Mean Sq`
between <- (squares[1] - squares[2]) / ((sum(m)^2 - sum(m^2)) / ((length(m) - 1) * sum(m)))
averaged_away <- (1 - mean(1 / m)) * (within_variance(rounds$rater) + within_variance(rounds$standard))

save_answers(list(
  pairs = list(
    source = paste("t.test, shapiro.test, lm, cor, qt, quantile, boot::boot and DescTools::CCC.",
                   "The limits and the choice among them are base R, from Bland & Altman (1999) and the manual."),
    raters = each(names(pairs)[-1], limits)),
  panel = list(
    source = "psych::ICC on the complete cases, and irr::kripp.alpha",
    icc = lapply(forms, function(type) bare(icc[icc$type == type, c("ICC", "lower bound", "upper bound")])),
    alpha = irr::kripp.alpha(t(panel), "interval")$value),
  rounds = list(
    source = "anova(lm()). The limits are base R, from Bland & Altman (1999), section 5.",
    standard = repeatability(rounds$standard), rater = repeatability(rounds$rater),
    constant_truth = replicate_limits(mean(mean_d), var(mean_d) + averaged_away),
    varying_truth = replicate_limits(mean(d), between + squares[2]))
), "measured", c("boot", "DescTools", "irr", "psych"))
