"""A short test: cases come in threes, and a rater stops once the verdict is all but certain."""

import numpy as np
from scipy.special import chdtri

from calib.agreement.limits import at_most
from calib.arrays import Floats, Ints

FEWEST_CASES, BLOCK = 12, 3
# Of an early pass at any one look, for a rater with only 90% of scores within the tolerance.
# At 0.01, a rater right on the line got the full verdict less than 98% of the time.
RISK = 0.008
Z_90 = 1.645
FAIL, GO_ON, PASS = -1, 0, 1


def blocks_of_three(standard: Floats, rng: np.random.Generator) -> list[list[int]]:
    """Each has a case from the low, middle and high third of the scale, in no telling order."""
    thirds = [rng.permutation(third) for third in np.array_split(np.argsort(standard, kind="stable"), BLOCK)]
    blocks = ([third[at] for third in thirds if at < len(third)] for at in range(len(thirds[0])))
    return [rng.permutation(block).tolist() for block in blocks]


def largest_rms(tolerance: float, cases: int) -> float:
    """The largest root mean square difference that allows a pass after this many cases."""
    return float(np.sqrt(chdtri(cases, 1 - RISK) / cases)) * tolerance / Z_90


def decide(differences: Floats, tolerance: float, outliers_allowed: int) -> Ints:
    """PASS, FAIL or GO_ON for each rater, from their differences so far [raters, cases]."""
    outliers = (~at_most(np.abs(differences), tolerance)).sum(axis=1)
    close = at_most(np.sqrt((differences**2).mean(axis=1)), largest_rms(tolerance, differences.shape[1]))
    return np.select([outliers > outliers_allowed, close & (outliers == 0)], [FAIL, PASS], GO_ON)
