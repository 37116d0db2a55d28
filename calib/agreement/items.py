"""Scales with many items per case: the percentage of items within k of the standard."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from calib.agreement.coefficients import ratio, rounded
from calib.arrays import Bools, Floats, Ints
from calib.strict_json import plain

RESAMPLES = 2000


@dataclass(frozen=True)
class ItemAgreement:
    """One rater. Percentages run from 0 to 100; intervals are a 95% percentile bootstrap over cases."""

    n: int  # scores compared
    cases: int
    within: float | None  # None if the items have margins of their own
    percent_within: float
    percent_within_ci: tuple[float, float]
    percent_exact: float
    item_n: Ints
    item_percent_within: Floats
    item_percent_within_ci: Floats  # [items, 2]
    item_bias: Floats

    def to_json(self) -> dict[str, Any]:
        return plain(self)


@dataclass(frozen=True)
class ItemBatch:
    """Estimates are arrays over raters. The bootstrap runs only when one rater is taken out."""

    differences: Floats  # [raters, cases, items], NaN where either score is missing
    within: float | Floats  # one margin, or one for each item
    seed: int

    def __len__(self) -> int:
        return len(self.differences)

    @cached_property
    def item_n(self) -> Ints:
        return self._compared.sum(axis=1)

    @cached_property
    def n(self) -> Ints:
        return self.item_n.sum(axis=1)

    @cached_property
    def percent_within(self) -> Floats:
        return ratio(100 * self._close.sum(axis=(1, 2)), self.n)

    @cached_property
    def percent_exact(self) -> Floats:
        return ratio(100 * (self.differences == 0).sum(axis=(1, 2)), self.n)

    @cached_property
    def item_percent_within(self) -> Floats:
        """[raters, items]"""
        return ratio(100 * self._close.sum(axis=1), self.item_n)

    @cached_property
    def worst_item_percent_within(self) -> Floats:
        return np.fmin.reduce(self.item_percent_within, axis=1)

    @cached_property
    def item_bias(self) -> Floats:
        """[raters, items]: the mean of rater minus standard."""
        return ratio(np.nansum(self.differences, axis=1), self.item_n)

    @cached_property
    def item_misses(self) -> Ints:
        """[raters, items]: the scores that are not close."""
        return self.item_n - self._close.sum(axis=1)

    def __getitem__(self, rater: int) -> ItemAgreement:
        scored = self._compared[rater].any(axis=1)
        intervals = _bootstrap(self._close[rater, scored], self._compared[rater, scored], self.seed)
        return ItemAgreement(
            n=int(self.n[rater]),
            cases=int(scored.sum()),
            within=None if isinstance(self.within, np.ndarray) else self.within,
            percent_within=float(self.percent_within[rater]),
            percent_within_ci=tuple(intervals[0].tolist()),
            percent_exact=float(self.percent_exact[rater]),
            item_n=self.item_n[rater],
            item_percent_within=self.item_percent_within[rater],
            item_percent_within_ci=intervals[1:],
            item_bias=self.item_bias[rater],
        )

    @cached_property
    def _compared(self) -> Bools:
        return ~np.isnan(self.differences)

    @cached_property
    def _close(self) -> Bools:
        return np.abs(self.differences) <= self.within


def compare_items(
    standard: ArrayLike, ratings: ArrayLike, *, within: float | Floats = 1, seed: int = 0
) -> ItemBatch:
    """Compare ratings [raters, cases, items] with a standard [cases, items]. NaN is missing."""
    return ItemBatch(rounded(np.subtract(ratings, standard)), within, seed)


def case_totals(standard: Floats, ratings: Floats) -> tuple[Floats, Floats]:
    """Totals [cases] and [raters, cases] over the items that the standard scores in each case.

    A rater who left out one of those items has no total: a partial sum would look like a low score.
    """
    scored = ~np.isnan(standard)

    def total(scores: Floats) -> Floats:
        return np.where(scored.any(axis=-1), np.where(scored, scores, 0).sum(axis=-1), np.nan)

    return total(standard), total(ratings)


def _bootstrap(close: Bools, compared: Bools, seed: int) -> Floats:
    """Intervals for the overall percentage, then each item's. Whole cases are drawn, since their items go
    wrong together."""
    cases, items = close.shape
    if cases < 2:
        return np.full((1 + items, 2), np.nan)
    draws = np.random.default_rng(seed).multinomial(cases, np.full(cases, 1 / cases), RESAMPLES).astype(float)
    both = np.array([np.column_stack([flags.sum(axis=1), flags]) for flags in (close, compared)])
    distinct, places = np.unique(both, axis=2, return_inverse=True)  # most teeth have no miss at all
    hits, trials = draws @ distinct.astype(float)
    known, intervals = trials.any(axis=0), np.full((hits.shape[1], 2), np.nan)
    percentile = np.percentile if trials[:, known].all() else np.nanpercentile  # which is far slower
    intervals[known] = percentile(ratio(100 * hits, trials)[:, known], [2.5, 97.5], axis=0).T
    return intervals[places.ravel()]
