"""Fit each number of classes that the sample can bear, and choose among them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from calib.arrays import Ints
from calib.irt.class_tests import BootstrapTest, bootstrap_test, likelihood_ratio, vlmr_p
from calib.irt.fitting import STARTS, MixtureFit, fit_mixture, fit_one_class
from calib.irt.margins import Margins, margins
from calib.irt.model import parameter_count
from calib.irt.posterior import TraitScores, score
from calib.irt.precision import Curvature, StandardErrors, curvature, standard_errors
from calib.progress import Progress, silent

# The paper fitted three classes with 3.1 respondents for each parameter, and found 2.3 too few for four.
PEOPLE_PER_PARAMETER = 2.5
SMALLEST_CLASS = 30
GOOD_ENTROPY = 0.8
MOST_PARAMETERS_FOR_ERRORS = 3000


@dataclass(frozen=True)
class Search:
    classes: Sequence[int] = (1, 2, 3)
    starts: int = STARTS
    bootstrap: int = 0
    seed: int = 0
    workers: int | None = None
    dask: str | None = None
    vlmr: bool = False  # only on request, since it raises many false alarms


@dataclass(frozen=True)
class Candidate:
    fit: MixtureFit
    scores: TraitScores
    errors: StandardErrors | None
    margins: Margins
    ratio: float | None = None  # this and the tests are against one class fewer
    vlmr_p: float | None = None
    bootstrap: BootstrapTest | None = None

    @property
    def classes(self) -> int:
        return self.fit.model.classes

    @property
    def smallest_class(self) -> float:
        return float(self.fit.model.shares.min() * self.fit.people)

    @property
    def too_thin(self) -> bool:
        return self.classes > 1 and self.smallest_class < SMALLEST_CLASS


@dataclass(frozen=True)
class ClassComparison:
    candidates: tuple[Candidate, ...]  # those asked for, fewest classes first
    one_class: Candidate  # always fitted, since DIF and the conventional test need it
    not_fitted: tuple[int, ...]

    @property
    def chosen(self) -> Candidate:
        """The lowest BIC, passing over models with a class of a mere handful."""
        return min(self.candidates, key=lambda candidate: (candidate.too_thin, candidate.fit.bic))

    @property
    def one_class_is_better(self) -> bool:
        """Possible only where one class was not among the numbers asked for."""
        return self.one_class.fit.bic < self.chosen.fit.bic


def people_needed(categories: Ints, classes: int) -> int:
    return math.ceil(PEOPLE_PER_PARAMETER * parameter_count(categories, classes))


def identifiable(categories: Ints, classes: int) -> bool:
    """A model cannot have as many parameters as there are patterns of answers."""
    return parameter_count(categories, classes) < math.prod(categories.tolist())


def compare(codes: Ints, categories: Ints, search: Search, progress: Progress = silent) -> ClassComparison:
    """Where the sample bears none of the numbers asked for, it gets the most that it does bear."""
    bearable = [1] + [
        classes
        for classes in range(2, max(search.classes) + 1)
        if len(codes) >= people_needed(categories, classes) and identifiable(categories, classes)
    ]
    shown = [classes for classes in bearable if classes in search.classes] or bearable[-1:]
    fits = {1: fit_one_class(codes, categories)}
    for classes in bearable[1:]:
        if classes in shown or classes + 1 in shown:
            random = np.random.default_rng([search.seed, classes])
            fits[classes] = fit_mixture(
                codes, fits[1].model, classes, random, starts=search.starts, progress=progress
            )
    curvatures = {
        classes: curvature(codes, fit.model) if fit.parameters <= MOST_PARAMETERS_FOR_ERRORS else None
        for classes, fit in fits.items()
    }
    candidates = {k: _appraise(codes, k, fits, curvatures, search, progress) for k in sorted({1, *shown})}
    not_fitted = tuple(classes for classes in search.classes if classes not in shown)
    return ClassComparison(tuple(candidates[classes] for classes in shown), candidates[1], not_fitted)


def _appraise(
    codes: Ints,
    classes: int,
    fits: dict[int, MixtureFit],
    curvatures: dict[int, Curvature | None],
    search: Search,
    progress: Progress,
) -> Candidate:
    fit, peak = fits[classes], curvatures[classes]
    errors = standard_errors(fit.model, peak.covariance) if peak else None
    basics = fit, score(codes, fit.model), errors, margins(codes, fit.model)
    if classes == 1:
        return Candidate(*basics)

    fewer, peak_of_fewer = fits[classes - 1], curvatures[classes - 1]
    ratio, bootstrap = likelihood_ratio(fewer, fit), None
    if search.bootstrap:
        seed = np.random.SeedSequence([search.seed, classes])
        bootstrap = bootstrap_test(
            codes,
            fewer,
            fit,
            search.bootstrap,
            seed,
            workers=search.workers,
            dask=search.dask,
            progress=progress,
        )
    vlmr = vlmr_p(ratio, peak_of_fewer, peak) if search.vlmr and peak and peak_of_fewer else None
    return Candidate(*basics, ratio, vlmr, bootstrap)
