"""Agreement with a standard on an ordered or nominal scale, for many raters at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import scipy
from numpy.typing import ArrayLike

from calib.agreement.coefficients import Coefficient, Coefficients, Weighting, ratio, weightings, weights
from calib.agreement.confusion import MISSING as MISSING
from calib.agreement.confusion import ConfusionTables, cohen_kappa, gwet_ac, share_interval
from calib.arrays import Bools, Floats, Ints
from calib.strict_json import plain

Direction = Literal["higher", "lower", "none"]
DIRECTIONS: dict[int, Direction] = {1: "higher", -1: "lower", 0: "none"}


@dataclass(frozen=True)
class Graded:
    """One rater against the standard. Shares run from 0 to 1; what is undefined is NaN."""

    n: int
    ordered: bool
    exact_agreement: float
    exact_agreement_ci: tuple[float, float]
    kappa: dict[Weighting, Coefficient]
    gwet: dict[Weighting, Coefficient]
    within: int
    within_agreement: float
    within_agreement_ci: tuple[float, float]
    cutoff: int | None
    sensitivity: float
    sensitivity_ci: tuple[float, float]
    specificity: float
    specificity_ci: tuple[float, float]
    exact: int
    higher: int
    lower: int
    mean_difference: float
    direction: Direction
    direction_p: float
    no_spread: bool
    confusion: Ints  # rows are the standard's categories, columns the rater's

    def to_json(self) -> dict[str, Any]:
        return plain(self)


@dataclass(frozen=True)
class GradedBatch:
    """Every statistic is an array with one entry per rater, computed when first asked for.

    On a nominal scale nothing is higher, lower or near: those counts are 0 and those shares NaN.
    """

    tables: ConfusionTables
    ordered: bool
    within: int
    cutoff: int | None
    positive: tuple[int, ...] = ()  # the positions that count as positive, if no cut-off gives them

    def __len__(self) -> int:
        return len(self.confusion)

    @property
    def confusion(self) -> Ints:
        """[raters, standard's category, rater's category]"""
        return self.tables.counts

    @property
    def n(self) -> Ints:
        return self.tables.n

    @cached_property
    def kappa(self) -> dict[Weighting, Coefficients]:
        return {name: cohen_kappa(self.tables, credit) for name, credit in self._weights.items()}

    @cached_property
    def gwet(self) -> dict[Weighting, Coefficients]:
        return {name: gwet_ac(self.tables, credit) for name, credit in self._weights.items()}

    @cached_property
    def exact(self) -> Ints:
        return self.tables.count(self._steps == 0)

    @cached_property
    def higher(self) -> Ints:
        return self.tables.count((self._steps > 0) & self.ordered)

    @cached_property
    def lower(self) -> Ints:
        return self.tables.count((self._steps < 0) & self.ordered)

    @cached_property
    def exact_agreement(self) -> Floats:
        return self.tables.share(*self._shares["exact"])

    @cached_property
    def within_agreement(self) -> Floats:
        return self.tables.share(*self._shares["within"])

    @cached_property
    def sensitivity(self) -> Floats:
        return self.tables.share(*self._shares["sensitivity"])

    @cached_property
    def specificity(self) -> Floats:
        return self.tables.share(*self._shares["specificity"])

    @cached_property
    def mean_difference(self) -> Floats:
        """Rater minus standard, in steps of the scale."""
        return ratio((self.confusion * self._steps).sum(axis=(1, 2)), self.n * self.ordered)

    @cached_property
    def direction_p(self) -> Floats:
        """The two-sided sign test of cases graded higher against cases graded lower."""
        higher, lower = self._leanings
        tail = scipy.special.bdtr(np.minimum(higher, lower), higher + lower, 0.5)
        return np.where(self.ordered, np.minimum(2 * tail, 1), np.nan)

    @cached_property
    def direction(self) -> Ints:
        """1 for a rater who runs high by more than chance explains, −1 for low, otherwise 0."""
        return np.sign(np.subtract(*self._leanings)) * (self.direction_p < 0.05)

    @cached_property
    def no_spread(self) -> Bools:
        """The standard puts every case in one category, so kappa is 0 or undefined whatever the skill."""
        return np.count_nonzero(self.confusion.sum(axis=2), axis=1) == 1

    def __getitem__(self, rater: int) -> Graded:
        ci = {name: tuple(intervals[rater].tolist()) for name, intervals in self._share_intervals.items()}
        return Graded(
            n=int(self.n[rater]),
            ordered=self.ordered,
            exact_agreement=float(self.exact_agreement[rater]),
            exact_agreement_ci=ci["exact"],
            kappa={name: batch[rater] for name, batch in self.kappa.items()},
            gwet={name: batch[rater] for name, batch in self.gwet.items()},
            within=self.within,
            within_agreement=float(self.within_agreement[rater]),
            within_agreement_ci=ci["within"],
            cutoff=self.cutoff,
            sensitivity=float(self.sensitivity[rater]),
            sensitivity_ci=ci["sensitivity"],
            specificity=float(self.specificity[rater]),
            specificity_ci=ci["specificity"],
            exact=int(self.exact[rater]),
            higher=int(self.higher[rater]),
            lower=int(self.lower[rater]),
            mean_difference=float(self.mean_difference[rater]),
            direction=DIRECTIONS[int(self.direction[rater])],
            direction_p=float(self.direction_p[rater]),
            no_spread=bool(self.no_spread[rater]),
            confusion=self.confusion[rater],
        )

    @cached_property
    def _shares(self) -> dict[str, tuple[Bools, Bools]]:
        """For each share, the cells of the table that count towards it, and those it is a share of."""
        everywhere = np.ones_like(self._steps, dtype=bool)
        positive = (
            np.isin(self._positions, self.positive)
            if self.positive
            else self._positions >= (self.cutoff or 0)
        )
        same_side = positive == positive[:, None]
        truly_positive = everywhere & positive[:, None]
        return {
            "exact": (self._steps == 0, everywhere),
            "within": (np.abs(self._steps) <= self.within, everywhere & self.ordered),
            "sensitivity": (same_side, truly_positive & (self.cutoff is not None or bool(self.positive))),
            "specificity": (same_side, ~truly_positive),
        }

    @cached_property
    def _share_intervals(self) -> dict[str, Floats]:
        return {name: share_interval(self.tables, *cells) for name, cells in self._shares.items()}

    @cached_property
    def _leanings(self) -> tuple[Ints, Ints]:
        by_case = self.tables.case_sums(np.sign(self._steps))
        return (by_case > 0).sum(axis=1), (by_case < 0).sum(axis=1)

    @property
    def _positions(self) -> Ints:
        return np.arange(self.confusion.shape[1])

    @property
    def _steps(self) -> Ints:
        return self._positions - self._positions[:, None]

    @property
    def _weights(self) -> dict[Weighting, Floats]:
        return {name: weights(len(self._positions), name) for name in weightings(self.ordered)}


def grade(
    standard: ArrayLike,
    ratings: ArrayLike,
    n_categories: int,
    *,
    ordered: bool = True,
    within: int = 1,
    cutoff: int | None = None,
    positive: Sequence[int] = (),
    items: int = 1,
) -> GradedBatch:
    """Compare ratings [raters, cases] with a standard [cases] or [raters, cases].

    Values are positions on the declared scale, from 0, with −1 for missing. `cutoff` is the first
    position that counts as positive, or `positive` lists them. With `items`, each run of that many ratings
    is one case, and intervals allow for a case's items going wrong together.

    >>> round(grade([0, 1, 1, 4, 4, 0], [[0, 1, 4, 4, 1, 1]], 5)[0].kappa["linear"].value, 4)
    0.3226
    """
    tables = ConfusionTables.of(standard, ratings, n_categories, items)
    return GradedBatch(tables, ordered, within, cutoff, tuple(positive))
