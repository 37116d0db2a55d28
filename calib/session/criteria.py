"""The one engine that holds raters to an index's rule. Verdicts, screening and the planner all use it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from calib.agreement.coefficients import ratio, rounded
from calib.agreement.graded import MISSING, Graded, GradedBatch, grade
from calib.agreement.intervals import bias_interval
from calib.agreement.items import ItemBatch, case_totals, compare_items
from calib.agreement.limits import LimitsFit, at_most, sample_sd
from calib.agreement.measured import Measured, describe, fit_complete_cases
from calib.agreement.repeats import mean_differences, technical_error
from calib.arrays import Bools, Floats, Ints
from calib.session.indices import Index
from calib.session.requirements import CRITERIA, Requirement
from calib.session.tolerance import AgainstTolerance
from calib.wording import exact

BORDERLINE_MARGIN = 0.1


@dataclass(frozen=True)
class Criterion:
    name: str  # "limits", "outliers", or the setting that asks for it
    value: float  # NaN where it cannot be computed
    limit: float
    met: bool
    met_by: str | None = None  # the first way that meets it, where there are several


@dataclass(frozen=True)
class Criteria:
    """One criterion for every rater."""

    name: str
    value: Floats
    limit: float
    met: Bools
    ways: Mapping[str, Bools] = field(default_factory=dict)

    def __getitem__(self, rater: int) -> Criterion:
        way = next((way for way, met in self.ways.items() if met[rater]), None)
        return Criterion(self.name, float(self.value[rater]), self.limit, bool(self.met[rater]), way)


@dataclass(frozen=True)
class Judgement:
    """Many raters against one rule. Each statistic is computed when first needed."""

    index: Index
    standard: Floats  # [cases, items] or [raters, cases, items]
    rounds: Floats  # [raters, rounds, cases, items]
    standard_rounds: Floats | None = None  # [rounds, cases, items], if it too was scored in each

    @cached_property
    def criteria(self) -> list[Criteria]:
        return [self._held_to(requirement) for requirement in self.index.requirements]

    @cached_property
    def passed(self) -> Bools:
        return np.all([criterion.met for criterion in self.criteria], axis=0)

    def borderline(self, rater: int) -> tuple[str, ...]:
        """The small changes of rule under which this rater's result would be the other one."""
        return tuple(
            change for change, passed in self._variants.items() if passed[rater] != self.passed[rater]
        )

    def agreement(self, rater: int) -> Measured | Graded | None:
        """None for a rater with too few scores to describe."""
        if self.index.graded:
            grades = self.grades[rater] if self.grades.n[rater] else None
            return grades and replace(grades, mean_difference=float(self.bias[rater]))
        place = self._places.get(rater)
        measured = place and describe(*place, self.index.tolerance)
        if measured is None or self._over_rounds is None:
            return measured
        bias, means = float(self.bias[rater]), self._over_rounds[rater]
        means = means[~np.isnan(means)]
        return replace(measured, bias=bias, bias_ci=bias_interval(bias, float(sample_sd(means)), len(means)))

    @cached_property
    def totals(self) -> tuple[Floats, Floats]:
        """The standard's and the raters' first-round score for each case: the sum of its items."""
        return case_totals(self.standard, self.rounds[:, 0])

    @cached_property
    def items(self) -> ItemBatch:
        within = 1 if self.index.within is None else self.index.within
        return compare_items(self.standard, self.rounds[:, 0], within=within)

    @cached_property
    def grades(self) -> GradedBatch:
        """On a measured index, the two grades are below the cut-off and at or above it."""
        index, cutoff = self.index, self.index.first_positive
        if not index.graded:
            sides = (np.where(np.isnan(side), MISSING, at_most(cutoff or 0, side)) for side in self.totals)
            return grade(next(sides), next(sides), 2, cutoff=1)
        truth, given = (
            np.nan_to_num(side, nan=MISSING).reshape(*side.shape[:-2], -1)
            for side in (self.standard, self.rounds[:, 0])
        )
        return grade(
            truth,
            given,
            len(index.categories),
            ordered=not index.nominal,
            within=1 if index.within is None else int(index.within),
            cutoff=None if cutoff is None else int(cutoff),
            items=self.rounds.shape[-1],
        )

    def repeated(self) -> Floats:
        """[raters, scores, rounds], where each item of each case is a score."""
        return np.moveaxis(self.rounds.reshape(*self.rounds.shape[:2], -1), 1, -1)

    @cached_property
    def _fits(self) -> list[tuple[Ints, Ints, LimitsFit]]:
        return list(fit_complete_cases(*self.totals, self.index.method))

    @cached_property
    def _places(self) -> dict[int, tuple[LimitsFit, int, Ints]]:
        return {
            rater: (fit, row, cases[row])
            for raters, cases, fit in self._fits
            for row, rater in enumerate(raters.tolist())
        }

    def each(self, statistic: Callable[[LimitsFit], ArrayLike]) -> Floats:
        values = np.full(len(self.rounds), np.nan)
        for raters, _, fit in self._fits:
            values[raters] = statistic(fit)
        return values

    @cached_property
    def against_tolerance(self) -> AgainstTolerance:
        return AgainstTolerance(self.index, self.each, self.index.tolerance or np.inf)

    @cached_property
    def bias(self) -> Floats:
        if (means := self._over_rounds) is not None:
            return rounded(ratio(np.nansum(means, axis=1), (~np.isnan(means)).sum(axis=1)))
        return self.grades.mean_difference if self.index.graded else self.each(lambda fit: fit.bias)

    @cached_property
    def _over_rounds(self) -> Floats | None:
        """[raters, cases]: each case's mean difference, or each grade's. None if only one round counts."""
        if self.rounds.shape[1] == 1 or self.index.bias_rounds == "first" or self.index.nominal:
            return None
        given = self.standard[..., None, :, :] if self.standard_rounds is None else self.standard_rounds
        means = mean_differences(np.moveaxis(given, -3, -1), np.moveaxis(self.rounds, -3, -1))
        means = np.where(np.isnan(self.standard), np.nan, means)
        return means.reshape(len(means), -1) if self.index.graded else case_totals(self.standard, means)[1]

    @property
    def technical_error(self) -> Floats:
        return technical_error(self.repeated())

    def coefficient(self, by_weighting: Mapping[Any, Any]) -> Floats:
        coefficient = by_weighting[self.index.weighting]
        return coefficient.ci[:, 0] if self.index.on_lower_bound else coefficient.value

    def _held_to(self, requirement: Requirement) -> Criteria:
        value, limit = requirement.statistic(self), getattr(self.index, requirement.setting)
        if ways := requirement.ways and requirement.ways(self):
            return Criteria(requirement.name, value, limit, np.any(list(ways.values()), axis=0), ways)
        met = at_most(value, limit) if requirement.is_ceiling else at_most(limit, value)
        return Criteria(requirement.name, value, limit, met)

    @cached_property
    def _variants(self) -> dict[str, Bools]:
        if not self.index.uses_tolerance:
            return {}
        rule = self.against_tolerance
        tolerances = rule.tolerance * (1 - BORDERLINE_MARGIN), rule.tolerance * (1 + BORDERLINE_MARGIN)
        rules = {f"a tolerance of ±{exact(other)}": replace(rule, tolerance=other) for other in tolerances}
        rules["constant limits"] = replace(rule, constant=True)
        rest = [criterion.met for criterion in self.criteria if not CRITERIA[criterion.name].bound]
        return {change: np.all([variant.passed, *rest], axis=0) for change, variant in rules.items()}


def judge(index: Index, standard: ArrayLike, scores: ArrayLike) -> Judgement:
    """Hold scores [raters, cases] to the rule, against a standard [cases] or [raters, cases].

    NaN is a missing score, and a grade is its position on the scale. For items or rounds, build the
    `Judgement` itself.

    >>> judge(Index(tolerance=3), [10, 20, 30, 40], [[11, 19, 31, 40], [15, 20, 24, 45]]).passed.tolist()
    [True, False]
    """
    return Judgement(
        index, np.asarray(standard, float)[..., None], np.asarray(scores, float)[:, None, :, None]
    )
