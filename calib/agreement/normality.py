"""The Shapiro–Wilk test for many samples at once (Royston 1995, algorithm AS R94).

scipy's takes one sample at a time, and the planner needs tens of thousands.
"""

import functools

import numpy as np
import scipy
from numpy.polynomial.polynomial import polyval

from calib.arrays import Floats

# Royston's polynomials, lowest power first.
OUTER_WEIGHTS = (
    (0, 0.221157, -0.147981, -2.071190, 4.434685, -2.706056),
    (0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633),
)
SMALL_SAMPLE_BOUND = (-2.273, 0.459)
SMALL_SAMPLE_MEAN = (0.5440, -0.39978, 0.025054, -0.0006714)
SMALL_SAMPLE_LOG_SD = (1.3822, -0.77857, 0.062767, -0.0020322)
MEAN = (-1.5861, -0.31082, -0.083751, 0.0038915)
LOG_SD = (-0.4803, -0.082676, 0.0030302)


def shapiro_p(samples: Floats) -> Floats:
    """The p-value of each row. NaN where the row's values are all equal, or fewer than three."""
    n = samples.shape[-1]
    if n < 3:
        return np.full(samples.shape[:-1], np.nan)
    ordered = np.sort(samples, axis=-1)
    centred = ordered - ordered.mean(axis=-1, keepdims=True)
    squares = np.where(ordered[..., 0] == ordered[..., -1], np.nan, (centred**2).sum(axis=-1))
    w = np.minimum(np.vecdot(centred, _weights(n)) ** 2 / squares, 1 - 1e-16)
    if n == 3:
        return np.maximum(6 / np.pi * np.arcsin(np.sqrt(w)) - 2, 0)
    if n <= 11:
        statistic = -np.log(polyval(n, SMALL_SAMPLE_BOUND) - np.log1p(-w))
        return scipy.special.ndtr(
            (polyval(n, SMALL_SAMPLE_MEAN) - statistic) / np.exp(polyval(n, SMALL_SAMPLE_LOG_SD))
        )
    return scipy.special.ndtr((polyval(np.log(n), MEAN) - np.log1p(-w)) / np.exp(polyval(np.log(n), LOG_SD)))


@functools.cache
def _weights(n: int) -> Floats:
    scores = scipy.special.ndtri((np.arange(1, n + 1) - 0.375) / (n + 0.25))
    weights = scores / np.linalg.norm(scores)
    if n == 3:
        return weights
    outer = 1 if n <= 5 else 2
    for position in range(outer):
        weights[position] -= polyval(n**-0.5, OUTER_WEIGHTS[position])
        weights[-1 - position] = -weights[position]
    inner = scores[outer:-outer]
    weights[outer:-outer] = inner / np.linalg.norm(inner) * np.sqrt(1 - 2 * (weights[:outer] ** 2).sum())
    return weights
