"""A standard taken from the raters themselves. Scores are [raters, ...], with NaN for missing."""

import numpy as np

from calib.arrays import Floats, Ints

FEWEST_OTHERS = 2


def middle_of_others(scores: Floats) -> tuple[Floats, Floats]:
    """For each rater, the lower and upper middle score of all the others. Their mean is the median.

    >>> middle_of_others(np.array([1.0, 2, 4, 8]))[0].tolist()
    [4.0, 4.0, 2.0, 2.0]
    """
    order = scores.argsort(axis=0)  # which puts NaN last
    ordered, own_rank = np.take_along_axis(scores, order, 0), order.argsort(axis=0)
    others = (~np.isnan(scores)).sum(axis=0) - ~np.isnan(scores)

    def ranked(rank: Ints) -> Floats:
        found = np.take_along_axis(ordered, np.clip(rank + (rank >= own_rank), 0, len(scores) - 1), 0)
        return np.where(others >= FEWEST_OTHERS, found, np.nan)

    return ranked((others - 1) // 2), ranked(others // 2)


def consensus_of_others(scores: Floats) -> Floats:
    """For each rater, the score that most of the others gave. NaN where they are split evenly."""
    best, most = np.full(scores.shape, np.nan), np.full(scores.shape, FEWEST_OTHERS - 1)
    for value in np.unique(scores[~np.isnan(scores)]):
        votes = (scores == value).sum(axis=0) - (scores == value)
        best = np.where(votes > most, value, np.where(votes == most, np.nan, best))
        most = np.maximum(most, votes)
    return best


def commonest(scores: Floats) -> Floats:
    """The score that most raters gave, and the lowest of any that tie."""
    values = np.unique(scores[~np.isnan(scores)])
    return values[np.argmax([(scores == value).sum(axis=0) for value in values], axis=0)]
