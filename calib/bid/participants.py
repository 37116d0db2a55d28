"""Sample the participant stage, check the draws, and try harder if they fall short."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from calib.arrays import Floats
from calib.bid.convergence import Convergence, check_convergence
from calib.bid.item_priors import ItemPriors
from calib.bid.modes import climb, covariance_at
from calib.bid.nuts import sample_with_pymc
from calib.bid.posterior import Posterior
from calib.bid.reliability import domain_reliability, entire_reliability
from calib.bid.sampler import Effort, Sampler, sample
from calib.progress import Progress, silent

# A pooled fit that falls short needs more draws; an independent one needs small steps through its long tails.
# Sixteen chains cost little more than eight, but R-hat needs long ones where they mix slowly.
EFFORTS = (Effort(150, 400, 0.9), Effort(300, 1250, 0.9), Effort(1000, 5000, 0.97, 1.5, chains=8))
INDEPENDENT_EFFORTS = (
    Effort(150, 400, 0.9),
    Effort(500, 750, 0.96, 1.5),
    Effort(1000, 4000, 0.99, 2, chains=8),
)
FARTHEST_START = 2.0


@dataclass(frozen=True)
class Draws:
    """The draws are chains by draws, then as noted."""

    g: Floats  # by items
    own_g: Floats  # by items, each as if it alone were not pooled with the others; in no order
    correlations: Floats  # by pairs of domains: (1, 2), (1, 3), …, (2, 3), …
    entire_reliability: Floats
    domain_reliability: Floats  # by domains
    convergence: Convergence

    @property
    def rho(self) -> Floats:
        return np.tanh(self.g)


def posterior_modes(posterior: Posterior, priors: Sequence[ItemPriors], best_fit: Floats) -> Floats:
    """A row per prior: the higher of the modes reached from the maximum-likelihood fit and from the prior.

    A prior that contradicts the data can leave a negligible local mode where the data alone would be.
    """
    fit = posterior.split(best_fit.clip(-FARTHEST_START, FARTHEST_START))
    from_data = [posterior.position_of(fit.g, prior, fit.partials) for prior in priors]
    from_prior = [posterior.position_of(prior.mean.clip(0.3, 1), prior) for prior in priors]
    density = posterior.density([*priors, *priors])
    modes, heights = climb(density, np.column_stack(from_data + from_prior), posterior.participants)
    data_heights, prior_heights = np.split(heights, 2)
    return np.where(prior_heights > data_heights + 1e-3, *np.split(modes, 2, axis=1)[::-1]).T


def fit_participants(
    posterior: Posterior,
    prior: ItemPriors,
    best_fit: Floats,
    rng: np.random.Generator,
    progress: Progress = silent,
    stage: str = "Sampling",
    sampler: Sampler = "hmc",
    efforts: Sequence[Effort] = (),
) -> Draws:
    (mode,) = posterior_modes(posterior, [prior], best_fit)
    covariance = covariance_at(posterior.density([prior]), mode)
    efforts = efforts or (EFFORTS if prior.pooled else INDEPENDENT_EFFORTS)
    for attempt, effort in enumerate(efforts, 1):
        report = partial(progress, stage if attempt == 1 else f"{stage}, attempt {attempt}")
        if sampler == "nuts":
            positions, divergences = sample_with_pymc(posterior, prior, mode, effort, rng, report)
        else:
            density = posterior.density([prior] * effort.chains)
            positions, divergences = sample(density, mode, covariance, effort, rng, report)
        draws = _read(posterior, prior, positions, mode, divergences, attempt)
        if draws.convergence.ample:
            break
    return draws


def _read(
    posterior: Posterior, prior: ItemPriors, positions: Floats, mode: Floats, divergences: int, attempt: int
) -> Draws:
    # Facing the mode, whose loadings sum positive, also works where half the items run backwards and the
    # sign of a draw's own sum would be a toss of a coin.
    facing = posterior.read(mode[None])[0][0]
    flat = positions.reshape(-1, len(mode))
    g, matrices = posterior.read(flat, facing)
    own_g = _unpooled(posterior, prior, flat, g).reshape(*positions.shape[:2], -1)
    rows, columns = np.triu_indices(posterior.domains, 1)
    entire = entire_reliability(g, matrices, posterior.membership)
    by_domain = domain_reliability(g, posterior.membership)
    quantities = np.column_stack([g, matrices[:, rows, columns], entire, by_domain])
    quantities = quantities.reshape(*positions.shape[:2], -1)
    g, pairs, entire, by_domain = np.split(
        quantities, np.cumsum([posterior.items, posterior.pairs, 1]), axis=2
    )
    return Draws(
        g, own_g, pairs, entire[..., 0], by_domain, check_convergence(quantities, divergences, attempt)
    )


def _unpooled(posterior: Posterior, prior: ItemPriors, positions: Floats, g: Floats) -> Floats:
    """Each item's draws of g, resampled by the chance that it is a stray in them.

    That is its posterior given that it is one, so good neighbours cannot hide a useless or backward item.
    """
    totals = posterior.stray_chances(prior, positions.T).cumsum(axis=1)
    evenly = (np.arange(len(g)) + 0.5) / len(g)
    chosen = np.column_stack([np.searchsorted(total, evenly * total[-1]) for total in totals])
    return np.take_along_axis(g, chosen, axis=0)
