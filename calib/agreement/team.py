"""A team of measurers who each measure the same cases, after Ulijaszek & Kerr (1999).

Scores are [raters, cases, rounds] with NaN for missing. What cannot be computed is NaN.
"""

from dataclasses import dataclass

import numpy as np

from calib.agreement.coefficients import rounded
from calib.agreement.consensus import middle_of_others
from calib.agreement.repeats import case_means, mean_differences, technical_error
from calib.arrays import Floats


@dataclass(frozen=True)
class TeamPrecision:
    within_tem: float  # each rater against their own repeats, pooled
    between_tem: float  # the raters' first measurements against each other
    total_tem: float
    reliability: float  # the share of the variance that is not the total error


def team_precision(scores: Floats) -> TeamPrecision:
    within = float(technical_error(scores.reshape(-1, scores.shape[-1])))
    between = float(technical_error(scores[..., 0].T))
    total = float(np.hypot(within, between))
    return TeamPrecision(within, between, total, reliability(total, scores))


def reliability(tem: float, scores: Floats) -> float:
    """1 − TEM² / SD², where SD is that of all the measurements.

    >>> reliability(1, np.array([2.0, 4, 6]))
    0.75
    """
    measured = scores[~np.isnan(scores)]
    variance = float(measured.var(ddof=1)) if measured.size > 1 else 0
    return 1 - tem**2 / variance if variance else np.nan


def bias_from(supervisor: Floats, scores: Floats) -> Floats:
    """Each rater's mean difference from a supervisor's scores [cases, rounds]."""
    return rounded(case_means(mean_differences(supervisor, scores)))


def bias_from_median(scores: Floats) -> Floats:
    """Each rater's mean difference from the median of the others, case by case."""
    means = case_means(scores)
    return rounded(case_means(means - np.mean(middle_of_others(means), axis=0)))
