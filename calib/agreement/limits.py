"""95% limits of agreement (Bland & Altman 1999; Brown & Richmond 2005), for many raters at once."""

from dataclasses import dataclass
from typing import Any, Literal, Self, get_args

import numpy as np
from numpy.typing import ArrayLike

from calib.agreement.checks import ALPHA, Checks, FittedLine, run_checks, without_dust
from calib.arrays import Bools, Floats, Ints

Method = Literal["constant", "log", "regression", "percentile"]
METHODS: tuple[Method, ...] = get_args(Method)
CONSTANT, LOG, REGRESSION, PERCENTILE = range(4)

Z = 1.96
RESIDUAL_TO_HALF_WIDTH = Z * np.sqrt(np.pi / 2)
LEAST_SPREAD = 0.25  # of the mean absolute residual, since a spread line can cross zero
PERCENTILES = (2.5, 50, 97.5)


def at_most(value: ArrayLike, bound: ArrayLike) -> Bools:
    """Exactly on a bound is within it, whatever the last floating-point digits say."""
    return np.less_equal(value, np.add(bound, 1e-9 * np.abs(bound)))


@dataclass(frozen=True)
class Limits:
    """Every method's limits, in the index's units, are lines in the average score."""

    lower: FittedLine
    centre: FittedLine
    upper: FittedLine
    least_half_width: Any

    def at(self, average: ArrayLike) -> tuple[Floats, Floats]:
        centre, least = self.centre.at(average), np.asarray(self.least_half_width)[..., None]
        return np.minimum(self.lower.at(average), centre - least), np.maximum(
            self.upper.at(average), centre + least
        )

    def share_within(self, average: Floats, tolerance: float) -> Floats:
        """The share of cases at whose average both limits lie within ± the tolerance."""
        lower, upper = self.at(average)
        return (at_most(upper, tolerance) & at_most(-lower, tolerance)).mean(axis=-1)

    def __getitem__(self, rater: int) -> Self:
        lines = self.lower[rater], self.centre[rater], self.upper[rater]
        return type(self)(*lines, float(self.least_half_width[rater]))


@dataclass(frozen=True)
class LimitsFit:
    """Arrays of raters, or raters by cases."""

    standard: Floats
    average: Floats
    difference: Floats
    log_ratio: Floats  # zeros for a rater who is not `positive`
    positive: Bools  # every score is above zero, so that logs can be taken
    bias: Floats
    sd: Floats
    rms: Floats
    largest: Floats
    checks: Checks
    log_checks: Checks
    method: Ints  # positions in METHODS
    limits: Limits
    constant_limits: Limits


def fit_limits(standard: ArrayLike, scores: ArrayLike, method: Method | None = None) -> LimitsFit:
    """`scores` is raters by cases, with none missing. With no `method`, the checks choose each rater's.

    >>> fit = fit_limits([0, 4, 10, 20, 30], [[2, 5, 9, 23, 28]])
    >>> METHODS[fit.method[0]], fit.bias.round(2).tolist(), fit.sd.round(2).tolist()
    ('constant', [0.6], [2.07])
    """
    truth, rated = np.broadcast_arrays(np.asarray(standard, float), np.atleast_2d(np.asarray(scores, float)))
    size = np.maximum(np.abs(truth), np.abs(rated)).max(axis=1, keepdims=True)
    difference, average = without_dust(rated - truth, size), without_dust((rated + truth) / 2, size)
    positive = np.minimum(truth, rated).min(axis=1) > 0
    log_truth, log_rated = (np.log(np.where(positive[:, None], side, 1)) for side in (truth, rated))
    log_ratio = without_dust(log_rated - log_truth, 1)
    checks = run_checks(average, difference)
    log_checks = run_checks(without_dust((log_rated + log_truth) / 2, 1), log_ratio)

    chosen = _choose(checks, log_checks, positive)
    if method is not None:
        chosen = np.where(positive | (method != "log"), METHODS.index(method), chosen)
    candidates = [
        level_limits(*normal_range(difference)),
        ratio_limits(*normal_range(log_ratio)),
        regression_limits(checks.trend, checks.spread, checks.mean_residual, checks.spread_p < ALPHA),
        percentile_limits(difference),
    ]
    return LimitsFit(
        standard=truth,
        average=average,
        difference=difference,
        log_ratio=log_ratio,
        positive=positive,
        bias=without_dust(difference.mean(axis=1), size[:, 0] / 100),
        sd=sample_sd(difference),
        rms=np.sqrt((difference**2).mean(axis=1)),
        largest=np.abs(difference).max(axis=1),
        checks=checks,
        log_checks=log_checks,
        method=chosen,
        limits=_pick(chosen, candidates),
        constant_limits=candidates[CONSTANT],
    )


def deviation_index(fit: LimitsFit, cap: float) -> Floats:
    """Lin's total deviation index on the worse half of the scale, with no difference counted above `cap`."""
    middle = (fit.standard.min(axis=1, keepdims=True) + fit.standard.max(axis=1, keepdims=True)) / 2
    squares = np.minimum(np.abs(fit.difference), cap) ** 2
    halves = at_most(fit.standard, middle), at_most(middle, fit.standard)
    return Z * np.sqrt(np.max([squares.mean(axis=1, where=half) for half in halves], axis=0))


def _choose(checks: Checks, log_checks: Checks, positive: Bools) -> Ints:
    logs_help = positive & ~log_checks.dependent & (checks.dependent | log_checks.normal)
    applies = [checks.normal & ~checks.dependent, logs_help, checks.dependent]
    return np.select(applies, [CONSTANT, LOG, REGRESSION], PERCENTILE)


def _pick(chosen: Ints, candidates: list[Limits]) -> Limits:
    def line(lines: list[FittedLine]) -> FittedLine:
        return FittedLine(
            chosen.choose([one.intercept for one in lines]), chosen.choose([one.slope for one in lines])
        )

    return Limits(
        line([limits.lower for limits in candidates]),
        line([limits.centre for limits in candidates]),
        line([limits.upper for limits in candidates]),
        chosen.choose([limits.least_half_width for limits in candidates]),
    )


def sample_sd(values: Floats) -> Floats:
    # Shifting first makes the SD of equal values exactly zero.
    return (values - values[..., :1]).std(axis=-1, ddof=1)


def normal_range(values: Floats) -> tuple[Floats, Floats, Floats]:
    mean, sd = values.mean(axis=-1), sample_sd(values)
    return mean - Z * sd, mean, mean + Z * sd


def level_limits(lower: Floats, centre: Floats, upper: Floats) -> Limits:
    zero = np.zeros_like(centre)
    return Limits(FittedLine(lower, zero), FittedLine(centre, zero), FittedLine(upper, zero), zero)


def percentile_limits(difference: Floats) -> Limits:
    return level_limits(*np.percentile(difference, PERCENTILES, axis=-1))


def difference_per_unit(log_ratio: ArrayLike) -> Floats:
    """A ratio r is a difference of 2a(r − 1)/(r + 1) at an average of a."""
    return 2 * np.tanh(np.divide(log_ratio, 2))


def ratio_limits(*log_ratios: Floats) -> Limits:
    zero = np.zeros_like(log_ratios[0])
    lower, centre, upper = (FittedLine(zero, difference_per_unit(value)) for value in log_ratios)
    return Limits(lower, centre, upper, zero)


def regression_limits(
    trend: FittedLine, spread: FittedLine, mean_residual: Floats, spread_varies: ArrayLike
) -> Limits:
    intercept = RESIDUAL_TO_HALF_WIDTH * np.where(spread_varies, spread.intercept, mean_residual)
    slope = RESIDUAL_TO_HALF_WIDTH * np.where(spread_varies, spread.slope, 0)
    return Limits(
        FittedLine(trend.intercept - intercept, trend.slope - slope),
        trend,
        FittedLine(trend.intercept + intercept, trend.slope + slope),
        RESIDUAL_TO_HALF_WIDTH * LEAST_SPREAD * mean_residual,
    )
