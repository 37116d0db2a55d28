"""Maximum likelihood for the graded response model and its K-class mixture."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from calib.arrays import Floats, Ints
from calib.irt.em import Climb, climb
from calib.irt.model import BLANK, GradedModel, TraitGrid, indicators, parameter_count
from calib.irt.ordinal import marginal_intercepts
from calib.irt.posterior import answer_matrix, log_likelihood
from calib.progress import Progress, silent

STARTS = 20
SCREENING_ROUNDS = 10
MOST_ROUNDS = 300
SAME_MAXIMUM = 0.5  # log-likelihoods this close count as the same solution

# Changes of log-likelihood per respondent at which a climb stops, so a larger sample takes no more cycles.
ROUGH, CLOSE, EXACT = 1e-4, 3e-6, 1e-7


@dataclass(frozen=True)
class MixtureFit:
    model: GradedModel
    loglik: float
    people: int
    converged: bool
    starts: int = 1
    finished: int = 1  # how many of the starts were followed to the end
    recurred: int = 1  # how many of those reached the best log-likelihood

    @property
    def parameters(self) -> int:
        return parameter_count(self.model.categories, self.model.classes)

    @property
    def bic(self) -> float:
        return float(self.parameters * np.log(self.people) - 2 * self.loglik)


def fit_one_class(codes: Ints, categories: Ints) -> MixtureFit:
    """The graded response model. `categories` is the number of categories of each item."""
    start = _first_guess(codes, categories)
    answers = answer_matrix(codes, start)
    rough = _screen(_single_precision(answers), start, _screening_grid(start), rounds=2)
    best = _finish(answers, rough.model)
    return MixtureFit(best.model, best.loglik, len(codes), best.converged)


def fit_mixture(
    codes: Ints,
    one_class: GradedModel,
    classes: int,
    random: np.random.Generator,
    *,
    starts: int = STARTS,
    progress: Progress = silent,
) -> MixtureFit:
    """Screen random starts on a coarse grid, follow the better half to the end, and keep the best of all."""
    answers = answer_matrix(codes, one_class)
    quick = _single_precision(answers)
    finished = min(starts, max(3, starts // 2))
    stage, steps = f"Fitting {classes} classes", starts + finished

    screened, coarse = [], _screening_grid(one_class)
    for done in range(starts):
        progress(stage, done, steps)
        screened.append(_screen(quick, _scattered(one_class, classes, random), coarse, SCREENING_ROUNDS))
    screened.sort(key=lambda start: -start.loglik)

    ends, grid = [], TraitGrid.for_model(screened[0].model, reach=5)
    for done, start in enumerate(screened[:finished], starts):
        progress(stage, done, steps)
        ends.append(climb(quick, start.model, grid, tolerance=CLOSE * len(codes), rounds=MOST_ROUNDS))
    leader = max(ends, key=lambda end: end.loglik)
    recurred = sum(leader.loglik - end.loglik < SAME_MAXIMUM for end in ends)

    best = _finish(answers, leader.model)
    progress(stage, steps, steps)
    return MixtureFit(best.model, best.loglik, len(codes), best.converged, starts, finished, recurred)


def fine_log_likelihood(codes: Ints, model: GradedModel) -> float:
    """On a grid far finer than any fit uses, for comparing estimates from different programs."""
    return log_likelihood(codes, model, TraitGrid.even(0.04, reach=8))


def _single_precision(answers: Floats) -> Floats:
    """Twice as fast, and exact enough for all but the last cycles."""
    return cast(Floats, answers.astype(np.float32))


def _screening_grid(model: GradedModel) -> TraitGrid:
    return TraitGrid.for_model(model, coarseness=2, reach=4)


def _screen(answers: Floats, start: GradedModel, grid: TraitGrid, rounds: int) -> Climb:
    return climb(answers, start, grid, tolerance=ROUGH * len(answers), rounds=rounds)


def _finish(answers: Floats, model: GradedModel) -> Climb:
    best = climb(
        answers, model, TraitGrid.for_model(model), tolerance=EXACT * len(answers), rounds=MOST_ROUNDS
    )
    return Climb(_in_standard_form(best.model), best.loglik, best.converged)


def _in_standard_form(model: GradedModel) -> GradedModel:
    """Classes from smallest to largest, with θ pointing the way of most items, and one way in all classes."""
    order = np.argsort(model.shares)
    slopes = model.slopes[order]
    directions = np.tanh(slopes)
    largest = directions[-1] if directions[-1].sum() >= 0 else -directions[-1]
    signs = np.where(directions @ largest >= 0, 1, -1)
    return GradedModel(slopes * signs[:, None], model.intercepts[order], model.shares[order])


def _first_guess(codes: Ints, categories: Ints) -> GradedModel:
    """Slopes from the first principal component of the answers, intercepts from their frequencies."""
    width = int(categories.max())
    totals = indicators(codes, width).sum(0) + 0.5 * (np.arange(width) < categories[:, None])
    centred = np.where(codes == BLANK, 0, codes - totals @ np.arange(width) / totals.sum(1))
    scaled = centred / (np.linalg.norm(centred, axis=0) + 1e-9)
    values, vectors = np.linalg.eigh(scaled.T @ scaled)
    loadings = np.clip(vectors[:, -1] * np.sqrt(values[-1]), -0.9, 0.9)
    stretch = 1 / np.sqrt(1 - loadings**2)
    intercepts = marginal_intercepts(totals) * stretch[:, None]
    return GradedModel((1.7 * loadings * stretch)[None], intercepts[None], np.ones(1))


def _scattered(one_class: GradedModel, classes: int, random: np.random.Generator) -> GradedModel:
    """Copies of the one-class model, with each item made easier or harder and steeper or flatter."""
    shape = (classes, one_class.items)
    slopes = one_class.slopes * random.lognormal(0, 0.25, shape)
    spacing = random.lognormal(0, 0.2, (classes, 1, 1))
    intercepts = one_class.intercepts * spacing + random.normal(0, 0.5, (*shape, 1))
    return GradedModel(slopes, intercepts, random.dirichlet(np.full(classes, 10)))
