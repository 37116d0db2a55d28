"""95% confidence intervals for one rater's bias and limits of agreement."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy

from calib.agreement.checks import ALPHA, fit_line
from calib.agreement.limits import (
    CONSTANT,
    LOG,
    REGRESSION,
    LimitsFit,
    Z,
    difference_per_unit,
    percentile_limits,
    regression_limits,
    sample_sd,
)
from calib.arrays import Floats, Ints

Interval = tuple[float, float]

RESAMPLES = 1000
SEED = 2005
VALUES_AT_ONCE = 50_000  # few enough to stay in the processor's cache
EXACT = "exact noncentral t, each limit alone"
BOOTSTRAP = f"percentile bootstrap over cases, {RESAMPLES:,} seeded resamples, method held fixed"


@dataclass(frozen=True)
class LimitIntervals:
    """How well each limit is known, at the mean of the averages."""

    method: str
    average: float
    lower: Interval
    upper: Interval


def bias_interval(bias: float, sd: float, n: int) -> Interval:
    margin = float(scipy.special.stdtrit(n - 1, 0.975)) * sd / n**0.5
    return bias - margin, bias + margin


def exact_intervals(mean: float, sd: float, n: int) -> tuple[Interval, Interval]:
    """For the limits mean ± 1.96 SD of a normal sample."""
    near, far = _multipliers(n)
    return (mean - far * sd, mean - near * sd), (mean + near * sd, mean + far * sd)


@functools.cache
def _multipliers(n: int) -> Interval:
    near, far = scipy.special.nctdtrit(n - 1, Z * n**0.5, [0.025, 0.975]) / n**0.5
    return float(near), float(far)


def limit_intervals(fit: LimitsFit, rater: int) -> LimitIntervals:
    middle, n = float(fit.average[rater].mean()), fit.average.shape[1]
    if fit.method[rater] == CONSTANT:
        return LimitIntervals(
            EXACT, middle, *exact_intervals(float(fit.bias[rater]), float(fit.sd[rater]), n)
        )
    if fit.method[rater] == LOG:
        logs = fit.log_ratio[rater]
        bounds = middle * difference_per_unit(exact_intervals(logs.mean(), float(sample_sd(logs)), n))
        method = f"{EXACT}, on the log ratios"
    else:
        draws = np.hstack(list(_bootstrap(fit, rater, middle)))
        bounds, method = np.percentile(draws, [2.5, 97.5], axis=1).T, BOOTSTRAP
    lower, upper = map(tuple, bounds.tolist())
    return LimitIntervals(method, middle, lower, upper)


def _bootstrap(fit: LimitsFit, rater: int, at: float) -> Iterator[Floats]:
    """Batches of lower and upper limits, [2, resamples]."""
    # Sorting first makes the interval the same in whatever order the cases came.
    order = np.lexsort((fit.difference[rater], fit.average[rater]))
    averages, differences = fit.average[rater, order], fit.difference[rater, order]
    batch = max(1, VALUES_AT_ONCE // order.size)
    for start in range(0, RESAMPLES, batch):
        cases = _resamples(order.size, start, min(batch, RESAMPLES - start))
        difference = differences[cases]
        if fit.method[rater] == REGRESSION:
            average = averages[cases]
            trend = fit_line(average, difference)
            residual = np.abs(difference - trend.at(average))
            varies = fit.checks.spread_p[rater] < ALPHA
            limits = regression_limits(trend, fit_line(average, residual), residual.mean(axis=1), varies)
        else:
            limits = percentile_limits(difference)
        yield np.array(limits.at(at))[..., 0]


@functools.lru_cache(maxsize=32)
def _resamples(n: int, start: int, count: int) -> Ints:
    return np.random.default_rng([SEED, start]).integers(n, size=(count, n))
