"""The simulation studies of Jiang et al. (2014): one domain, estimated by the posterior mode."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from calib.arrays import Floats
from calib.bid.answers import standardise
from calib.bid.classical import BOUNDARY
from calib.bid.item_priors import PARTICIPANTS_PER_EXPERT
from calib.bid.modes import Density, climb


@dataclass(frozen=True)
class SimulatedPanel:
    """With no experts, the estimate is the classical one."""

    experts: int
    biased: int


@dataclass(frozen=True)
class Batch:
    """Simulated studies of one size. Every panel is tried on the same data, so differences are precise."""

    participants: int
    items: int
    replicates: int
    truth: float
    biased_belief: float
    panels: Sequence[SimulatedPanel]
    seed: np.random.SeedSequence


@dataclass(frozen=True)
class Accuracy:
    """Averages over the items."""

    mse: float
    mse_se: float
    bias: float
    squared_bias: float
    mse_minus_classical: float
    mse_minus_classical_se: float
    boundary_fits: int


def break_even(participants: int, experts: int) -> float:
    """BID beats the classical estimate while the prior's squared error in g is below this (corrigendum)."""
    return 1 / participants + 2 / (PARTICIPANTS_PER_EXPERT * experts)


def estimate_batch(batch: Batch) -> Floats:
    """Estimated correlations: panels by replicates by items."""
    rng = np.random.default_rng(batch.seed)
    observed = np.stack([_simulate_correlations(batch, rng) for _ in range(batch.replicates)])
    start = np.full((batch.items, batch.replicates), np.arctanh(batch.truth))
    modes = [
        climb(equation_11(observed, batch, panel), start, batch.participants)[0] for panel in batch.panels
    ]
    # One memory layout, wherever the batch ran, makes later sums agree to the last bit.
    rho = np.ascontiguousarray(np.tanh(modes).transpose(0, 2, 1))
    return rho * np.where(rho.sum(axis=2, keepdims=True) < 0, -1, 1)


def _simulate_correlations(batch: Batch, rng: np.random.Generator) -> Floats:
    factor = rng.standard_normal((batch.participants, 1))
    noise = rng.standard_normal((batch.participants, batch.items))
    scores = standardise(batch.truth * factor + np.sqrt(1 - batch.truth**2) * noise)
    return scores.T @ scores / (batch.participants - 1)


def equation_11(observed: Floats, batch: Batch, panel: SimulatedPanel) -> Density:
    """The log posterior density of rho, as a function of g, with a column per correlation matrix.

    Each copy has answers of its own, which `Posterior` does not allow.
    """
    n = batch.participants
    squares = n - 1 if panel.experts else n

    def density(g: Floats) -> tuple[Floats, Floats]:
        sinh, cosh = np.sinh(g), np.cosh(g)
        weights, gain = sinh * cosh, 1 + (sinh**2).sum(axis=0)
        image = squares * np.einsum("cij,jc->ic", observed, weights)
        explained = (weights * image).sum(axis=0) / gain
        height = (n * np.log(cosh) - squares * cosh**2 / 2).sum(axis=0) + (explained - n * np.log(gain)) / 2
        slope = n * np.tanh(g) - weights * (squares + (explained + n) / gain) + image * np.cosh(2 * g) / gain
        if not panel.experts:
            return height, slope
        log_prior, prior_slope = _log_prior(g, batch, panel)
        log_jacobian = 2 * np.log(cosh)
        return height + (log_prior + log_jacobian).sum(axis=0), slope + prior_slope + 2 * np.tanh(g)

    return density


def _log_prior(g: Floats, batch: Batch, panel: SimulatedPanel) -> tuple[Floats, Floats]:
    worth, share = PARTICIPANTS_PER_EXPERT * panel.experts, panel.biased / panel.experts
    shares = np.array([1 - share, share])
    beliefs = np.arctanh([batch.truth, batch.biased_belief])
    gaps = beliefs[shares > 0, None, None] - g
    terms = np.log(shares[shares > 0, None, None]) - worth * gaps**2 / 2
    total = np.logaddexp.reduce(terms)
    return total, worth * (np.exp(terms - total) * gaps).sum(axis=0)


def accuracy(estimates: Floats, classical: Floats, truth: float) -> Accuracy:
    """Both arrays are replicates by items, from the same data."""
    errors = ((estimates - truth) ** 2).mean(axis=1)
    gaps = errors - ((classical - truth) ** 2).mean(axis=1)
    bias, root = estimates.mean(axis=0) - truth, np.sqrt(len(errors))
    return Accuracy(
        mse=float(errors.mean()),
        mse_se=float(errors.std(ddof=1) / root),
        bias=float(bias.mean()),
        squared_bias=float((bias**2).mean()),
        mse_minus_classical=float(gaps.mean()),
        mse_minus_classical_se=float(gaps.std(ddof=1) / root),
        boundary_fits=int((np.abs(estimates) > BOUNDARY).any(axis=1).sum()),
    )
