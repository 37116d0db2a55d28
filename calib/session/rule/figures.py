"""Every statistic that a criterion or a report asks of many raters at once. Each is computed when needed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from calib.agreement.coefficients import Coefficients, Weighting, rounded
from calib.agreement.graded import MISSING, Graded, GradedBatch, grade
from calib.agreement.intervals import bias_interval
from calib.agreement.items import ItemBatch, case_totals, compare_items
from calib.agreement.limits import LimitsFit, at_most, sample_sd
from calib.agreement.measured import Measured, describe, fit_complete_cases, measure
from calib.agreement.repeats import case_means, mean_differences, technical_error
from calib.arrays import Floats, Ints
from calib.session.indices import POSITIVE, Index
from calib.session.rule.tolerance import AgainstTolerance


@dataclass(frozen=True)
class Figures:
    index: Index
    standard: Floats  # [cases, items] or [raters, cases, items]
    rounds: Floats  # [raters, rounds, cases, items]
    standard_rounds: Floats | None = None  # [rounds, cases, items], if it too was scored in each
    # The least and greatest right score [2, raters, cases, items], if that is not just the standard.
    acceptable: Floats | None = None

    def rescored(self, raters: Sequence[int], rounds: Floats) -> Self:
        """These raters, had they given other scores."""
        return replace(
            self, rounds=rounds, acceptable=None if self.acceptable is None else self.acceptable[:, raters]
        )

    @cached_property
    def case_by_case(self) -> Self:
        """As if each case of each rater were a rater with one case."""
        raters, rounds, cases, items = self.rounds.shape
        standard = np.broadcast_to(self.nearest, (raters, cases, items)).reshape(-1, 1, items)
        scores = np.moveaxis(self.rounds, 2, 1).reshape(-1, rounds, 1, items)
        acceptable = None if self.acceptable is None else self.acceptable.reshape(2, -1, 1, items)
        return type(self)(self.index, standard, scores, None, acceptable)

    @cached_property
    def nearest(self) -> Floats:
        """What each first-round score is compared with."""
        return nearest_standard(self.standard, self.acceptable, self.rounds[:, 0])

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
    def differences(self) -> Floats:
        """[raters, cases], between the totals that are compared."""
        standard, given = self._compared
        return rounded(given - standard)

    @cached_property
    def items(self) -> ItemBatch:
        margins = [1 if margin is None else margin for margin in self.index.margins]
        within = np.array(margins) if len(set(margins)) > 1 else margins[0]
        return compare_items(self.nearest, self.rounds[:, 0], within=within)

    @property
    def critical_misses(self) -> Floats:
        """Where no margin is set, any difference is a miss."""
        strict = replace(self.items, within=np.array([margin or 0 for margin in self.index.margins]))
        return strict.item_misses[:, [item.critical for item in self.index.items.values()]].sum(axis=1) * 1.0

    @cached_property
    def grades(self) -> GradedBatch:
        """On a measured index, the two grades are below the cut-off and at or above it."""
        if self.index.graded:
            return self._graded(self.nearest, self.rounds[:, 0])
        cutoff = self.index.first_positive or 0
        standard, given = (
            np.where(np.isnan(side), MISSING, at_most(cutoff, side)) for side in self._compared
        )
        return grade(standard, given, 2, cutoff=1)

    @cached_property
    def duplicates(self) -> GradedBatch:
        """Each rater's second round against their first, on whatever they graded twice."""
        first = self.rounds[:, 0]
        return self._graded(first, self.rounds[:, 1] if self.rounds.shape[1] > 1 else first * np.nan)

    def counts(self, name: str) -> tuple[Floats, Floats]:
        """The standard's and the raters' number of items in each case whose grade adds to this count."""
        standard, given = (
            np.where(np.isnan(side), np.nan, np.isin(side, self.index.counted[name]))
            for side in (self.nearest, self.rounds[:, 0])
        )
        return case_totals(standard, given)

    @cached_property
    def count_agreement(self) -> dict[str, list[Measured | None]]:
        return {name: measure(*self.counts(name), method="constant") for name in self.index.counted}

    @property
    def count_bias(self) -> Floats:
        standard, given = self.counts(POSITIVE)
        return rounded(case_means(given - standard))

    def repeated(self) -> Floats:
        """[raters, scores, rounds], where each item of each case is a score."""
        return np.moveaxis(self.rounds.reshape(*self.rounds.shape[:2], -1), 1, -1)

    @cached_property
    def technical_error(self) -> Floats:
        return technical_error(self.repeated())

    @cached_property
    def bias(self) -> Floats:
        if self._over_rounds is not None:
            return rounded(case_means(self._over_rounds))
        return self.grades.mean_difference if self.index.graded else self._of_totals(lambda fit: fit.bias)

    @property
    def rms(self) -> Floats:
        return np.abs(self._of_totals(lambda fit: fit.rms))

    @property
    def largest(self) -> Floats:
        return np.abs(self._of_totals(lambda fit: fit.largest))

    def coefficient(self, by_weighting: Mapping[Weighting, Coefficients]) -> Floats:
        coefficient = by_weighting[self.index.weighting]
        return coefficient.ci[:, 0] if self.index.on_lower_bound else coefficient.value

    @cached_property
    def against_tolerance(self) -> AgainstTolerance:
        # Holding `self.each` would make a cycle, and a planner's many judgements would then fill the memory.
        each = partial(_each, self._fits, len(self.rounds))
        return AgainstTolerance(self.index, each, self.index.tolerance or np.inf)

    def each(self, statistic: Callable[[LimitsFit], ArrayLike]) -> Floats:
        return _each(self._fits, len(self.rounds), statistic)

    def _of_totals(self, statistic: Callable[[LimitsFit], ArrayLike]) -> Floats:
        """A single case has no fit, and its own difference stands."""
        values = self.each(statistic)
        return np.where(np.isnan(values), case_means(self.differences), values)

    @cached_property
    def _compared(self) -> tuple[Floats, Floats]:
        return self.totals if self.acceptable is None else case_totals(self.nearest, self.rounds[:, 0])

    @cached_property
    def _fits(self) -> list[tuple[Ints, Ints, LimitsFit]]:
        return list(fit_complete_cases(*self._compared, self.index.method))

    @cached_property
    def _places(self) -> dict[int, tuple[LimitsFit, int, Ints]]:
        return {
            rater: (fit, row, cases[row])
            for raters, cases, fit in self._fits
            for row, rater in enumerate(raters.tolist())
        }

    @cached_property
    def _over_rounds(self) -> Floats | None:
        """[raters, cases]: each case's mean difference, or each grade's. None if only one round counts."""
        if self.rounds.shape[1] == 1 or self.index.bias_rounds == "first" or self.index.nominal:
            return None
        if self.acceptable is not None:
            standard = np.clip(self.rounds, *self.acceptable[:, :, None])
        else:
            standard = (
                self.standard[..., None, :, :] if self.standard_rounds is None else self.standard_rounds
            )
        means = mean_differences(np.moveaxis(standard, -3, -1), np.moveaxis(self.rounds, -3, -1))
        means = np.where(np.isnan(self.nearest), np.nan, means)
        return means.reshape(len(means), -1) if self.index.graded else case_totals(self.nearest, means)[1]

    def _graded(self, standard: Floats, given: Floats) -> GradedBatch:
        index, cutoff = self.index, self.index.first_positive
        standard, given = (
            np.nan_to_num(side, nan=MISSING).reshape(*side.shape[:-2], -1) for side in (standard, given)
        )
        return grade(
            standard,
            given,
            len(index.categories),
            ordered=not index.nominal,
            within=1 if index.within is None else int(index.within),
            cutoff=None if cutoff is None else int(cutoff),
            positive=index.counted[POSITIVE] if index.positive else (),
            items=self.rounds.shape[-1],
        )


def nearest_standard(standard: Floats, acceptable: Floats | None, scores: Floats) -> Floats:
    """The acceptable score that is closest to each one given, so that a difference is the distance to it."""
    if acceptable is None:
        return standard
    return np.where(
        np.isnan(standard), np.nan, np.clip(np.where(np.isnan(scores), standard, scores), *acceptable)
    )


def _each(
    fits: list[tuple[Ints, Ints, LimitsFit]], size: int, statistic: Callable[[LimitsFit], ArrayLike]
) -> Floats:
    values = np.full(size, np.nan)
    for raters, _, fit in fits:
        values[raters] = statistic(fit)
    return values
