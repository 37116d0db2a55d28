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
from calib.bid.reliability import domain_reliability, entire_reliability, reliability_less_noise
from calib.bid.sampler import CHAINS, Effort, Sampler, sample
from calib.progress import Progress, silent

EFFORTS = (Effort(150, 600, 0.9), Effort(500, 1500, 0.96, 1.5), Effort(1000, 4000, 0.99, 2))
FARTHEST_START = 2.0


@dataclass(frozen=True)
class Draws:
    """The draws are chains by draws, then as noted."""

    g: Floats  # by items
    correlations: Floats  # by pairs of domains: (1, 2), (1, 3), …, (2, 3), …
    entire_reliability: Floats
    domain_reliability: Floats  # by domains
    reliability_less_noise: Floats  # one figure per domain
    convergence: Convergence

    @property
    def rho(self) -> Floats:
        return np.tanh(self.g)


def posterior_modes(posterior: Posterior, priors: Sequence[ItemPriors], best_fit: Floats) -> Floats:
    """A row per prior: the higher of the modes reached from the maximum-likelihood fit and from the prior.

    A prior that contradicts the data can leave a negligible local mode where the data alone would be.
    """
    from_data = [best_fit.clip(-FARTHEST_START, FARTHEST_START)] * len(priors)
    from_prior = [posterior.position_of(prior.means[0].clip(0.3, 1)) for prior in priors]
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
) -> Draws:
    (mode,) = posterior_modes(posterior, [prior], best_fit)
    covariance = covariance_at(posterior.density([prior] * len(mode)), mode)
    density = posterior.density([prior] * CHAINS)
    for attempt, effort in enumerate(EFFORTS, 1):
        report = partial(progress, stage if attempt == 1 else f"{stage}, attempt {attempt}")
        if sampler == "nuts":
            positions, divergences = sample_with_pymc(posterior, prior, mode, effort, rng, report)
        else:
            positions, divergences = sample(density, mode, covariance, effort, rng, report)
        draws = _read(posterior, positions, mode, divergences, attempt)
        if draws.convergence.ample:
            break
    return draws


def _read(posterior: Posterior, positions: Floats, mode: Floats, divergences: int, attempt: int) -> Draws:
    # Facing the mode, whose loadings sum positive, also works where half the items run backwards and the
    # sign of a draw's own sum would be a toss of a coin.
    facing = posterior.read(mode[None])[0][0]
    g, matrices = posterior.read(positions.reshape(-1, len(mode)), facing)
    rows, columns = np.triu_indices(posterior.domains, 1)
    entire = entire_reliability(g, matrices, posterior.membership)
    by_domain = domain_reliability(g, posterior.membership)
    less_noise = reliability_less_noise(g, posterior.membership)
    quantities = np.column_stack([g, matrices[:, rows, columns], entire, by_domain])
    quantities = quantities.reshape(*positions.shape[:2], -1)
    g, pairs, entire, by_domain = np.split(quantities, [g.shape[1], len(mode), len(mode) + 1], axis=2)
    convergence = check_convergence(quantities, divergences, attempt)
    return Draws(g, pairs, entire[..., 0], by_domain, less_noise, convergence)
