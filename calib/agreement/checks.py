"""The three checks behind limits of agreement: normality, trend and spread. One row per rater."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import scipy
from numpy.typing import ArrayLike

from calib.agreement.normality import shapiro_p
from calib.arrays import Bools, Floats

ALPHA = 0.05
KEPT_DIGITS = 11


def without_dust(values: Floats, size: ArrayLike) -> Floats:
    """Round away floating-point error, so that equal differences tie whatever the unit of measurement."""
    unit = 10.0 ** (KEPT_DIGITS - np.ceil(np.log10(np.where(np.greater(size, 0), size, 1))))
    return np.round(values * unit) / unit


@dataclass(frozen=True)
class FittedLine:
    """A straight line per rater. Indexing gives one rater's, with plain numbers in place of arrays."""

    intercept: Any
    slope: Any

    def at(self, x: ArrayLike) -> Floats:
        return np.asarray(self.intercept)[..., None] + np.asarray(self.slope)[..., None] * np.asarray(x)

    def __getitem__(self, rater: int) -> Self:
        return type(self)(float(self.intercept[rater]), float(self.slope[rater]))


def fit_line(x: Floats, y: Floats) -> FittedLine:
    """Least squares along the last axis. Level where x or y does not vary."""
    x_mean, y_mean = x.mean(axis=-1), y.mean(axis=-1)
    centred = x - x_mean[..., None]
    varies = (x != x[..., :1]).any(axis=-1) & (y != y[..., :1]).any(axis=-1)
    squares = np.where(varies, np.vecdot(centred, centred), np.inf)
    slope = np.vecdot(centred, y - y_mean[..., None]) / squares
    return FittedLine(y_mean - slope * x_mean, slope)


def slope_p(x: Floats, y: Floats, line: FittedLine) -> Floats:
    """The t-test of the slope. NaN where there is nothing to test."""
    n = x.shape[-1]
    testable = (np.ptp(x, axis=-1) > 0) & (np.ptp(y, axis=-1) > 0) & (n > 2)
    with np.errstate(divide="ignore", invalid="ignore"):
        t = line.slope * x.std(axis=-1) / (y - line.at(x)).std(axis=-1) * np.sqrt(n - 2)
    return np.where(testable, 2 * scipy.special.stdtr(n - 2, -np.abs(t)), np.nan)


@dataclass(frozen=True)
class Checks:
    """A check that cannot be made has a p-value of NaN, and counts as passed."""

    normality_p: Any
    trend_p: Any
    spread_p: Any
    trend: FittedLine  # difference on average
    spread: FittedLine  # the trend's absolute residuals on average
    mean_residual: Any  # the mean of those absolute residuals

    @property
    def normal(self) -> Bools:
        return np.logical_not(self.normality_p < ALPHA)

    @property
    def dependent(self) -> Bools:
        return (self.trend_p < ALPHA) | (self.spread_p < ALPHA)

    def __getitem__(self, rater: int) -> Self:
        p_values = float(self.normality_p[rater]), float(self.trend_p[rater]), float(self.spread_p[rater])
        return type(self)(*p_values, self.trend[rater], self.spread[rater], float(self.mean_residual[rater]))


def run_checks(average: Floats, difference: Floats) -> Checks:
    trend = fit_line(average, difference)
    size = 100 * np.abs(difference).max(axis=-1, keepdims=True)
    residual = without_dust(np.abs(difference - trend.at(average)), size)
    spread = fit_line(average, residual)
    return Checks(
        normality_p=shapiro_p(difference),
        trend_p=slope_p(average, difference, trend),
        spread_p=slope_p(average, residual, spread),
        trend=trend,
        spread=spread,
        mean_residual=residual.mean(axis=-1),
    )
