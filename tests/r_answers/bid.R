# Bayesian Instrument Development (Jiang et al. 2014): both stages, and the classical fit beside them.
source("common.R")
library(rjags)
set.seed(103)

CUTS <- list(equal = atanh(c(0, 0.25, 0.5, 0.75)), cohen = atanh(c(0, 0.1, 0.3, 0.5)))

simulate_study <- function(name, people, loadings, domain, correlations, blanks) {
  items <- paste0("q", seq_along(loadings))
  factors <- MASS::mvrnorm(people, rep(0, max(domain)), correlations)
  latent <- sapply(seq_along(items), function(j) {
    loadings[j] * factors[, domain[j]] + rnorm(people, 0, sqrt(1 - loadings[j]^2))
  })
  answers <- matrix(findInterval(latent, c(-1.5, -0.9, -0.3, 0.3, 0.9, 1.5)) + 1, people, dimnames = list(NULL, items))
  ratings <- replicate(6, pmax(findInterval(atanh(loadings) + rnorm(length(items), 0, 0.3), CUTS$equal), 1))
  list(answers = as.matrix(saved(with_blanks(answers, blanks), paste0(name, "_answers"))), domain = domain,
       ratings = as.matrix(saved(data.frame(item = items, expert = with_blanks(ratings, 0.05)), paste0(name, "_experts"))[-1]))
}
studies <- list(
  one_domain = simulate_study("one_domain", 70, c(0.75, 0.7, 0.65, 0.6, 0.5, 0.35), rep(1, 6), diag(1), 0.04),
  three_domains = simulate_study("three_domains", 150, rep(c(0.75, 0.7, 0.65, 0.55), 3), rep(1:3, each = 4),
                                 matrix(c(1, 0.5, 0.2, 0.5, 1, -0.3, 0.2, -0.3, 1), 3), 0))

sample_jags <- function(model, data, start, watched, draws) {
  starts <- lapply(1:4, function(chain) c(start, .RNG.name = "base::Mersenne-Twister", .RNG.seed = chain))
  sampler <- jags.model(textConnection(model), data, starts, n.chains = 4, n.adapt = 500, quiet = TRUE)
  update(sampler, 500, progress.bar = "none")
  lapply(coda.samples(sampler, watched, draws, progress.bar = "none"), as.matrix)
}

describe <- function(chains) {
  coda <- mcmc.list(lapply(chains, mcmc))
  stopifnot(gelman.diag(coda, multivariate = FALSE)$psrf[, 1] < 1.01)
  draws <- do.call(rbind, chains)
  list(mean = I(bare(colMeans(draws))), sd = I(bare(apply(draws, 2, sd))), ess = min(effectiveSize(coda)))
}

# The expert stage. A rating of 1 is [0, first cut), so the chances of the four ratings add to less than 1.

experts_by_integration <- function(ratings, cuts, priors) {
  edges <- c(cuts, Inf)
  g_prior <- if (priors == "paper") function(g) dnorm(g, 0, sqrt(3)) else function(g) dnorm(g, 0.5, 0.5)
  log_sigma <- seq(-9, 12, by = 0.1)
  sigma <- exp(log_sigma)
  if (priors == "paper") {
    # The last value stands for every larger sigma, where the likelihood is level.
    mass <- c(0.1 * 2 / sigma^2 * dgamma(1 / sigma^2, 1e-5, 1e-5), pgamma(exp(-2 * 12.05), 1e-5, 1e-5))
    sigma <- c(sigma, 1e12)
  } else {
    mass <- sigma * dnorm(sigma, 0, 0.5)
  }
  sums <- lapply(seq_len(nrow(ratings)), function(item) sapply(sigma, function(s) {
    chances <- lapply(na.omit(ratings[item, ]), function(r) function(g) pnorm(edges[r + 1], g, s) - pnorm(edges[r], g, s))
    joint <- function(g) Reduce(function(total, chance) total * chance(g), chances, g_prior(g))
    breaks <- c(-12, 12, outer(cuts, c(-6, 0, 6) * min(s, 1), "+"))
    sapply(list(function(g) 1, identity, function(g) g^2, tanh), function(f) integral(function(g) f(g) * joint(g), breaks))
  }))
  weight <- mass * Reduce(`*`, lapply(sums, function(item) item[1, ]))
  held <- weight > 0
  moments <- sapply(sums, function(item) item[-1, held] %*% (weight / item[1, ])[held] / sum(weight))
  list(g_mean = moments[1, ], g_sd = sqrt(moments[2, ] - moments[1, ]^2), rho_mean = moments[3, ])
}

experts_by_jags <- function(ratings, cuts) {
  given <- which(!is.na(ratings), arr.ind = TRUE)
  model <- "model {
    for (k in 1:length(item)) {
      opinion[k] ~ dnorm(g[item[k]], precision)
      rating[k] ~ dinterval(opinion[k], cuts)
    }
    for (j in 1:max(item)) { g[j] ~ dnorm(0, 1 / 3) }
    precision ~ dgamma(1e-5, 1e-5)
  }"
  describe(sample_jags(model, list(item = given[, 1], rating = ratings[given], cuts = cuts),
                       list(opinion = cuts[ratings[given]] + 0.05, precision = 10), "g", 25000))
}

panels <- list(
  mixed = studies$one_domain$ratings, unanimous = matrix(3, 3, 5), all_fours = matrix(4, 2, 3),
  one_expert = matrix(c(2, 3, 4)), split = rbind(c(1, 1, 4, 4), c(4, 1, 4, 1)))
expert_stage <- lapply(panels, function(ratings) c(list(ratings = bare(ratings)), lapply(CUTS, function(cuts) {
  each(c("paper", "robust"), function(priors) experts_by_integration(ratings, cuts, priors))
})))

# The participant stage, under the paper's priors.

# With one domain each person's factor score is sampled, which lets answers be blank.
ONE_DOMAIN <- "model {
  for (j in 1:length(centre)) { g[j] ~ dnorm(centre[j], 1 / spread[j]^2); rho[j] <- tanh(g[j]) }
  for (i in 1:max(person)) { score[i] ~ dnorm(0, 1) }
  for (k in 1:length(z)) { z[k] ~ dnorm(rho[item[k]] * score[person[k]], 1 / (1 - rho[item[k]]^2)) }
}"
# With three, the cross-products are Wishart. LKJ(1) is uniform over the valid correlation matrices.
THREE_DOMAINS <- "model {
  for (j in 1:length(centre)) {
    g[j] ~ dnorm(centre[j], 1 / spread[j]^2); rho[j] <- tanh(g[j])
    for (k in 1:length(centre)) { implied[j, k] <- ifelse(j == k, 1, rho[j] * rho[k] * link[pair[j, k]]) }
  }
  for (k in 1:3) { r[k] ~ dunif(-1, 1) }
  valid <- step(1 + 2 * prod(r) - inprod(r, r))
  one ~ dbern(valid)
  link <- c(r * valid, 1)
  products ~ dwish(inverse(implied), people)
}"
PAIR <- matrix(c(4, 1, 2, 1, 4, 3, 2, 3, 4), 3)

entire_reliability <- function(rho, links) {
  implied <- outer(rho, rho) * links
  diag(implied) <- 1
  1 - prod(1 - rho^2) / det(implied)
}

participants <- function(study, prior) {
  z <- scale(study$answers); domain <- study$domain; items <- length(domain); several <- max(domain) > 1
  data <- list(centre = prior$g_mean, spread = prior$g_sd)
  start <- list(g = rep(0.6, items))
  given <- which(!is.na(z), arr.ind = TRUE)
  chains <- if (several) {
    sample_jags(THREE_DOMAINS, c(data, list(products = crossprod(z), people = nrow(z), pair = PAIR[domain, domain], one = 1)),
                start, c("rho", "r"), 6000)
  } else {
    sample_jags(ONE_DOMAIN, c(data, list(z = z[given], person = given[, 1], item = given[, 2])), start, "rho", 20000)
  }
  describe(lapply(chains, function(chain) t(apply(chain, 1, function(draw) {
    rho <- draw[paste0("rho[", 1:items, "]")]
    signs <- bare(sign(tapply(rho, domain, sum)))
    rho <- rho * signs[domain]
    if (!several) return(c(rho, entire_reliability(rho, 1)))
    r <- draw[paste0("r[", 1:3, "]")] * signs[c(1, 1, 2)] * signs[c(2, 3, 3)]
    c(rho, entire_reliability(rho, c(r, 1)[PAIR[domain, domain]]), r, tapply(rho, domain, entire_reliability, 1))
  }))))
}

participant_stage <- lapply(studies, function(study) {
  items <- length(study$domain)
  priors <- c(lapply(CUTS, function(cuts) experts_by_integration(study$ratings, cuts, "paper")),
              list(data_only = list(g_mean = rep(0, items), g_sd = rep(3, items))))
  lapply(priors, participants, study = study)
})

classical <- function(answers, domain) {
  model <- paste0("f", unique(domain), " =~ ", tapply(colnames(answers), domain, paste, collapse = " + "))
  fit <- lavaan::cfa(paste(model, collapse = "\n"), as.data.frame(answers), std.lv = TRUE)
  solution <- lavaan::lavInspect(fit, "std")
  loadings <- bare(rowSums(solution$lambda)); links <- bare(solution$psi)
  common <- solution$lambda %*% links %*% t(solution$lambda)
  list(loadings = loadings, correlations = links,
       chi_square = lavaan::fitMeasures(fit, "chisq")[[1]], df = lavaan::fitMeasures(fit, "df")[[1]],
       alpha = psych::alpha(answers, warnings = FALSE)$total$raw_alpha,
       omega = sum(common) / (sum(common) + sum(solution$theta)),
       entire_reliability = entire_reliability(loadings, links[domain, domain]))
}
complete <- na.omit(studies$one_domain$answers)

save_answers(list(
  expert_stage = list(source = "Base R: integrate() over g, on a grid of sigma", panels = expert_stage),
  expert_stage_sampled = c(list(source = "JAGS: g for the mixed panel, with equal cuts and the paper's priors"),
                           experts_by_jags(panels$mixed, CUTS$equal)),
  participant_stage = c(list(source = paste(
    "JAGS, with the paper's priors. In order: each item's correlation and entire reliability;",
    "then, with several domains, their correlations and each one's reliability.")), participant_stage),
  classical = list(
    source = "lavaan::cfa and psych::alpha, on complete rows. Omega and entire reliability are base R, from lavaan's solution.",
    one_domain = c(classical(complete, rep(1, 6)), bartlett_p = factanal(complete, 1)$PVAL[[1]]),
    three_domains = classical(studies$three_domains$answers, studies$three_domains$domain))
), "bid", c("lavaan", "psych", "rjags"), list(JAGS = as.character(jags.version())))
