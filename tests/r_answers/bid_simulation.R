# A small version of the simulation study of Jiang et al. (2014), with 50 people and 6 items that correlate 0.5
# with their domain.
source("common.R")
set.seed(104)

people <- 50; items <- 6; truth <- 0.5; replicates <- 2000

# The mode of Equation 11 as a density of rho. With no experts, maximum likelihood.
estimate <- function(observed, experts, biased) {
  height <- function(g) {
    rho <- tanh(g)
    root <- chol(outer(rho, rho) + diag(1 - rho^2))
    likelihood <- -people * sum(log(diag(root))) - (people - (experts > 0)) * sum(chol2inv(root) * observed) / 2
    if (experts == 0) return(likelihood)
    belief <- function(centre) dnorm(g, atanh(centre), 1 / sqrt(5 * experts))
    likelihood + sum(log(((1 - biased / experts) * belief(truth) + biased / experts * belief(0.75)) / (1 - rho^2)))
  }
  rho <- tanh(nlminb(rep(atanh(truth), items), function(g) -height(g), lower = -4, upper = 4)$par)
  rho * sign(sum(rho))
}

studies <- replicate(replicates, simplify = FALSE, {
  cor(truth * rnorm(people) + matrix(rnorm(people * items, 0, sqrt(1 - truth^2)), people))
})
cell <- function(experts, biased) {
  errors <- sapply(studies, estimate, experts, biased) - truth
  list(experts = experts, biased_experts = biased,
       mse = mean(errors^2), mse_se = sd(colMeans(errors^2)) / sqrt(replicates),
       bias = mean(errors), bias_se = sd(colMeans(errors)) / sqrt(replicates))
}

save_answers(list(
  source = "Base R: nlminb() on the paper's Equation 11", replicates = replicates,
  cells = Map(cell, c(0, 6, 6, 6), c(0, 0, 2, 6))
), "bid_simulation")
