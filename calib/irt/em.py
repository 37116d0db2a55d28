"""From one starting point to the nearest maximum of the likelihood, by accelerated EM."""

from dataclasses import dataclass

import numpy as np

from calib.arrays import Floats
from calib.irt.model import GradedModel, TraitGrid
from calib.irt.ordinal import gaps, newton_step
from calib.irt.posterior import posterior_blocks

# A thousandth of a respondent in every category keeps the thresholds finite and in order where a class
# never uses a category.
PSEUDO_COUNT = 1e-3
STEEPEST_SLOPE = 30.0
LONGEST_LEAP = 16.0


@dataclass(frozen=True)
class Climb:
    model: GradedModel
    loglik: float
    converged: bool


@dataclass(frozen=True)
class Expectation:
    loglik: float
    counts: Floats  # class, item, category, point; with the pseudo-count
    people: Floats  # class, point


def expect(answers: Floats, model: GradedModel, grid: TraitGrid) -> Expectation:
    cells = model.classes * len(grid.points)
    counts, people, loglik = np.zeros((answers.shape[1], cells)), np.zeros(cells), 0.0
    for rows, posterior, logliks in posterior_blocks(answers, model, grid):
        counts += answers[rows].T @ posterior
        people += posterior.sum(0)
        loglik += logliks.sum()
    by_class = counts.reshape(model.items, -1, model.classes, len(grid.points)).transpose(2, 0, 1, 3)
    real = np.arange(by_class.shape[2]) < model.categories[:, None]
    return Expectation(
        float(loglik),
        np.add(by_class, PSEUDO_COUNT * real[..., None] * grid.weights, order="C"),
        people.reshape(model.classes, -1) + PSEUDO_COUNT * grid.weights,
    )


def cycle(answers: Floats, model: GradedModel, grid: TraitGrid) -> tuple[float, GradedModel]:
    """The log-likelihood of `model`, and a better model."""
    expected = expect(answers, model, grid)
    slopes, intercepts, _ = newton_step(
        expected.counts, grid.points[:, None], model.slopes[..., None], model.intercepts
    )
    # Parameter expansion (Liu, Rubin & Wu 1998): each class's mean and SD of θ are estimated too, then
    # folded into its items. Plain EM needs about ten times the cycles to move the scale this far.
    size = expected.people.sum(1)
    mean = expected.people @ grid.points / size
    sd = np.sqrt(expected.people @ grid.points**2 / size - mean**2)
    intercepts = intercepts + slopes * mean[:, None, None]
    slopes = slopes * sd[:, None, None]
    excess = np.maximum(np.abs(slopes) / STEEPEST_SLOPE, 1)
    return expected.loglik, GradedModel((slopes / excess)[..., 0], intercepts / excess, size / size.sum())


def climb(answers: Floats, model: GradedModel, grid: TraitGrid, *, tolerance: float, rounds: int) -> Climb:
    """Rounds of SQUAREM (Varadhan & Roland 2008), until one moves the log-likelihood under `tolerance`."""
    loglik, once = cycle(answers, model, grid)
    for _ in range(rounds):
        loglik_once, twice = cycle(answers, once, grid)
        model = _leap(model, once, twice)
        reached, once = cycle(answers, model, grid)
        if reached < loglik_once:
            model = twice
            reached, once = cycle(answers, model, grid)
        if abs(reached - loglik) < tolerance:
            return Climb(model, reached, converged=True)
        loglik = reached
    return Climb(model, loglik, converged=False)


def _leap(start: GradedModel, once: GradedModel, twice: GradedModel) -> GradedModel:
    """Carry on along the curve through three successive models."""
    first, second, third = (_unconstrained(model) for model in (start, once, twice))
    pace, bend = second - first, third - 2 * second + first
    length = np.clip(np.linalg.norm(pace) / (np.linalg.norm(bend) + 1e-12), 1, LONGEST_LEAP)
    leap = first + 2 * length * pace + length**2 * bend
    return _constrained(np.clip(leap, third - 1, third + 1), like=start)


def _unconstrained(model: GradedModel) -> Floats:
    """The parameters on scales where any values keep the intercepts in order and the shares positive."""
    log_gaps = np.nan_to_num(np.log(gaps(model.intercepts)), posinf=0)
    items = np.concatenate([model.slopes[..., None], model.intercepts[..., :1], log_gaps], axis=-1)
    return np.concatenate([items.ravel(), np.log(model.shares)])


def _constrained(values: Floats, like: GradedModel) -> GradedModel:
    items = values[: -like.classes].reshape(like.classes, like.items, -1)
    shares = np.exp(values[-like.classes :])
    intercepts = np.concatenate([items[..., 1:2], -np.exp(items[..., 2:])], axis=-1).cumsum(-1)
    intercepts[np.isinf(like.intercepts)] = -np.inf
    return GradedModel(items[..., 0], intercepts, shares / shares.sum())
