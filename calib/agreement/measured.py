"""One rater's agreement with the standard on a measured scale."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from calib.agreement.checks import Checks
from calib.agreement.intervals import Interval, LimitIntervals, bias_interval, limit_intervals
from calib.agreement.limits import METHODS, Limits, LimitsFit, Method, at_most, fit_limits, normal_range
from calib.arrays import Floats, Ints

FEWEST_CASES = 2


@dataclass(frozen=True)
class Measured:
    """Differences are rater minus standard. The arrays hold the cases that both scored."""

    cases: Ints  # their positions among all the cases
    average: Floats
    difference: Floats
    bias: float
    bias_ci: Interval
    sd: float
    rms: float
    largest: float  # the largest difference, without its sign
    checks: Checks
    log_checks: Checks | None  # None if a score is zero or less
    spearman_rho: float
    method: Method
    limits: Limits
    constant_limits: Interval
    ratio_limits: Interval | None
    tolerance: float | None
    share_within: float | None
    cases_within: int | None
    _intervals: Callable[[], LimitIntervals] = field(repr=False)

    @property
    def n(self) -> int:
        return len(self.cases)

    @cached_property
    def intervals(self) -> LimitIntervals:
        """Computed when first asked for, since no verdict should wait for a bootstrap."""
        return self._intervals()

    def to_json(self) -> dict[str, Any]:
        points = np.column_stack([self.average, *self.limits.at(self.average)]).tolist()
        return {
            "n": self.n,
            "bias": self.bias,
            "bias_ci": self.bias_ci,
            "sd": self.sd,
            "rms": self.rms,
            "largest_difference": self.largest,
            "checks": self.checks,
            "log_checks": self.log_checks,
            "spearman_rho": self.spearman_rho,
            "method": self.method,
            "constant_limits": self.constant_limits,
            "ratio_limits": self.ratio_limits,
            "limit_intervals": self.intervals,
            "limits_at": [{"average": a, "lower": lower, "upper": upper} for a, lower, upper in points],
            "share_within": self.share_within,
            "cases_within": self.cases_within,
        }


def measure(
    standard: ArrayLike, scores: ArrayLike, tolerance: float | None = None, method: Method | None = None
) -> list[Measured | None]:
    """One result per row of `scores`, in which NaN is a missing score. None with fewer than two cases.

    >>> [rater] = measure([10, 20, 30, 40, 50, 60], [[11, 19, 33, float("nan"), 48, 62]], tolerance=5)
    >>> rater.n, rater.method, round(rater.bias, 2), rater.share_within
    (5, 'constant', 0.6, 1.0)
    """
    results: list[Measured | None] = [None] * len(np.atleast_2d(scores))
    for raters, cases, fit in fit_complete_cases(standard, scores, method):
        for row, rater in enumerate(raters):
            results[rater] = describe(fit, row, cases[row], tolerance)
    return results


def fit_complete_cases(
    standard: ArrayLike, scores: ArrayLike, method: Method | None
) -> Iterator[tuple[Ints, Ints, LimitsFit]]:
    """Fit together the raters who scored as many cases. Yields those raters, their cases and the fit."""
    truth, rated = np.broadcast_arrays(np.asarray(standard, float), np.atleast_2d(np.asarray(scores, float)))
    scored = ~np.isnan(truth + rated)
    counts = scored.sum(axis=1)
    for n in np.unique(counts[counts >= FEWEST_CASES]):
        raters = np.flatnonzero(counts == n)
        cases = np.nonzero(scored[raters])[1].reshape(-1, n)
        yield raters, cases, fit_limits(truth[raters[:, None], cases], rated[raters[:, None], cases], method)


def describe(fit: LimitsFit, rater: int, cases: Ints, tolerance: float | None) -> Measured:
    average, difference, limits = fit.average[rater], fit.difference[rater], fit.limits[rater]
    bias, sd, method = float(fit.bias[rater]), float(fit.sd[rater]), METHODS[fit.method[rater]]
    constant, ratios = fit.constant_limits[rater], None
    if method == "log":
        low, _, high = np.exp(normal_range(fit.log_ratio[rater])).tolist()
        ratios = low, high
    return Measured(
        cases=cases,
        average=average,
        difference=difference,
        bias=bias,
        bias_ci=bias_interval(bias, sd, len(cases)),
        sd=sd,
        rms=float(fit.rms[rater]),
        largest=float(fit.largest[rater]),
        checks=fit.checks[rater],
        log_checks=fit.log_checks[rater] if fit.positive[rater] else None,
        spearman_rho=_spearman(average, difference),
        method=method,
        limits=limits,
        _intervals=partial(limit_intervals, fit, rater),
        constant_limits=(constant.lower.intercept, constant.upper.intercept),
        ratio_limits=ratios,
        tolerance=tolerance,
        share_within=None if tolerance is None else float(limits.share_within(average, tolerance)),
        cases_within=None if tolerance is None else int(at_most(np.abs(difference), tolerance).sum()),
    )


def _spearman(x: Floats, y: Floats) -> float:
    def centred_ranks(values: Floats) -> Ints:
        ordered = np.sort(values)
        return ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right") - len(values)

    first, second = centred_ranks(x), centred_ranks(y)
    scale = (float(first @ first) * float(second @ second)) ** 0.5
    return float(first @ second) / scale if scale else np.nan
