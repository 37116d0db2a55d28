"""Raters crossed with cases: a difference is the rater's lean, the case's offset, and an error.

Each rater's errors have a size of their own. It is weighted least squares, solved by taking turns between
the two sets of effects, so that its cost grows only with the number of differences.
"""

from dataclasses import dataclass

import numpy as np

from calib.agreement.coefficients import ratio
from calib.arrays import Floats, Ints

PRIOR_CASES = 5  # a rater's own variance is drawn towards everyone's, as if by so many more cases
REWEIGHTINGS, MOST_TURNS, SETTLED = 3, 500, 1e-9


@dataclass(frozen=True)
class CrossedFit:
    lean: Floats  # [raters]
    lean_se: Floats
    variance: Floats
    offset: Floats  # [cases], from the median case; NaN for one that nobody scored
    offset_se: Floats
    scatter: Floats  # of a case's errors, where 1 is what its raters usually show
    raters: Ints  # of each case


def fit_crossed(differences: Floats) -> CrossedFit:
    """`differences` is [raters, cases], with NaN where there is none."""
    seen = ~np.isnan(differences)
    filled, variance = np.nan_to_num(differences), np.ones(len(differences))
    for _ in range(REWEIGHTINGS):
        weights = seen / variance[:, None]
        lean, offset = _effects(filled, weights)
        squares = seen * (filled - lean[:, None] - offset) ** 2
        used, freedom = variance, np.maximum(seen.sum(axis=1) - 1, 0)
        pooled = max(squares.sum() / max(freedom.sum() - seen.any(axis=0).sum() + 1, 1), 1e-12)
        variance = (squares.sum(axis=1) + PRIOR_CASES * pooled) / (freedom + PRIOR_CASES)
    raters, middle = seen.sum(axis=0), np.median(offset[seen.any(axis=0)])
    scatter = np.sqrt(ratio((weights * squares).sum(axis=0), raters - 1 + (raters == 0)))
    return CrossedFit(
        lean=lean + middle,
        lean_se=np.sqrt(ratio(used, seen.sum(axis=1))),
        variance=used,
        offset=np.where(raters, offset - middle, np.nan),
        offset_se=np.maximum(scatter, 1) * np.sqrt(ratio(1, weights.sum(axis=0))),
        scatter=scatter,
        raters=raters,
    )


def _effects(differences: Floats, weights: Floats) -> tuple[Floats, Floats]:
    def mean(values: Floats, axis: int) -> Floats:
        return np.nan_to_num(ratio((weights * values).sum(axis=axis), weights.sum(axis=axis)))

    offset, size = np.zeros(differences.shape[1]), np.abs(differences).max()
    for _ in range(MOST_TURNS):
        lean = mean(differences - offset, 1)
        before, offset = offset, mean(differences - lean[:, None], 0)
        if np.abs(offset - before).max() <= SETTLED * size:
            break
    return lean, offset
