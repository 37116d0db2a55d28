# The peer: Equation 8 of Jiang et al. (2014) in JAGS, with every factor score sampled, as the paper ran it.
# Usage: Rscript bid_jags.R RESPONSES.csv BURN_IN DRAWS
# Prints the seconds spent building the model and the seconds spent iterating its three chains.
suppressMessages(library(rjags))
arguments <- commandArgs(TRUE)
z <- scale(as.matrix(read.csv(arguments[1])[, -1]))
half_burn_in <- as.integer(arguments[2]) / 2

equation_8 <- "model {
  for (item in 1:items) {
    g[item] ~ dnorm(0, 1 / 9)
    rho[item] <- tanh(g[item])
    precision[item] <- cosh(g[item])^2
  }
  for (person in 1:people) {
    score[person] ~ dnorm(0, 1)
    for (item in 1:items) { z[person, item] ~ dnorm(rho[item] * score[person], precision[item]) }
  }
}"
start <- function(chain) list(g = rep(chain / 4, ncol(z)), .RNG.name = "base::Mersenne-Twister", .RNG.seed = chain)
elapsed <- function(work) system.time(work)[["elapsed"]]

building <- elapsed(model <- jags.model(
  textConnection(equation_8), list(z = z, people = nrow(z), items = ncol(z)), lapply(1:3, start),
  n.chains = 3, n.adapt = 0, quiet = TRUE
))
iterating <- elapsed({
  adapt(model, half_burn_in, end.adaptation = TRUE, progress.bar = "none")
  update(model, half_burn_in, progress.bar = "none")
  coda.samples(model, "rho", as.integer(arguments[3]), progress.bar = "none")
})
cat(building, iterating, "\n")
