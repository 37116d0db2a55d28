# Linear pools of experts' priors, each updated with a normal likelihood by numerical integration.
source("common.R")
set.seed(105)

estimate <- -0.02; se <- 0.05; unit_sd <- 0.8; experts <- 14
centres <- rnorm(experts, -0.12, 0.12); spreads <- runif(experts, 0.04, 0.15)
edges <- c(-0.6, -0.3, -0.2, -0.1, 0, 0.1, 0.4)
names <- data.frame(expert = paste0("E", seq_len(experts)))

curves <- saved(cbind(names, mean = round(centres, 3), sd = round(spreads, 3)), "priors_normal")
quartiles <- saved(cbind(names, round(sapply(c(q25 = 0.25, q50 = 0.5, q75 = 0.75), qnorm, centres, spreads), 3)), "priors_quartiles")
points <- t(mapply(function(centre, spread) rmultinom(1, 100, diff(pnorm(edges, centre, spread))), centres, spreads))
colnames(points) <- paste(head(edges, -1), "to", edges[-1])
points <- as.matrix(saved(cbind(names, points), "priors_bins")[-1])

normal <- function(mean, sd) { force(mean); force(sd); function(x) dnorm(x, mean, sd) }
forms <- list(
  normal = Map(normal, curves$mean, curves$sd),
  quartiles = Map(normal, quartiles$q50, (quartiles$q75 - quartiles$q25) / diff(qnorm(c(0.25, 0.75)))),
  bins = apply(points, 1, function(row) stepfun(edges, c(0, row / sum(row) / diff(edges), 0))))

breaks <- c(-20, -3, -1, edges, 1, 3, 20)
area <- function(f, up_to = 20) integral(f, c(breaks[breaks < up_to], up_to))
mean_of <- function(density) area(function(x) x * density(x))
pool <- function(densities, weights = rep(1 / length(densities), length(densities))) {
  function(x) Reduce(`+`, Map(function(density, weight) weight * density(x), densities, weights))
}

summarise <- function(density) {
  point <- function(p) uniroot(function(x) area(density, x) - p, c(-5, 5), tol = 1e-11)$root
  mean <- mean_of(density)
  list(mean = mean, sd = sqrt(area(function(x) (x - mean)^2 * density(x))), median = point(0.5),
       interval = c(point(0.025), point(0.975)), p_below = area(density, 0))
}

appraise <- function(prior) {
  evidence <- area(function(x) prior(x) * dnorm(estimate, x, se))
  below <- area(function(x) prior(x) * pnorm(estimate, x, se))
  list(before = summarise(prior), after = summarise(function(x) prior(x) * dnorm(estimate, x, se) / evidence),
       conflict_p = 2 * min(below, 1 - below))
}

analyse <- function(densities) {
  ranked <- densities[order(sapply(densities, mean_of))]
  all <- pool(densities); before <- summarise(all); tenth <- ceiling(experts / 10)
  pools <- list(all = all, enthusiastic = pool(head(ranked, tenth)), sceptical = pool(tail(ranked, tenth)),
                robust = pool(list(all, normal(before$mean, 10 * max(before$sd, se))), c(0.8, 0.2)))
  observations <- 2 * ceiling(((qnorm(0.975) + qnorm(0.8)) * unit_sd / before$mean)^2 / 2)
  list(pools = lapply(pools, appraise),
       overlap = integral(function(x) pmin(pools$enthusiastic(x), pools$sceptical(x)), c(breaks, seq(-1, 1, 0.02))),
       observations = observations,
       assurance = area(function(x) all(x) * pnorm(sign(before$mean) * x * sqrt(observations) / unit_sd - qnorm(0.975))))
}

everyone <- pool(forms$normal)
information <- integral(function(x) numDeriv::grad(everyone, x)^2 / everyone(x), c(-1.5, edges, 1.5))

save_answers(list(
  source = "Base R: integrate() and uniroot() on the densities, with no closed form for any update",
  estimate = estimate, se = se, unit_sd = unit_sd, forms = lapply(forms, analyse),
  normal_observations_elir = unit_sd^2 * information
), "priors", "numDeriv")
