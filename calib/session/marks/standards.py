"""Standards that are more than one score: acceptable ranges, and the rest of the room."""

from collections.abc import Mapping

import numpy as np

from calib.agreement.consensus import commonest, consensus_of_others, middle_of_others
from calib.agreement.repeats import case_means
from calib.arrays import Floats
from calib.errors import InputError
from calib.session.indices import Index

MOST_VALUES = 100


def acceptable_scores(
    index: Index, standard: Floats, ranges: Mapping[tuple[int, int], tuple[float, float]], rounds: Floats
) -> Floats | None:
    """The least and greatest right score [2, raters, cases, items]. None if that is just the standard."""
    if index.standard == "consensus":
        return np.array([consensus_of_others(_votes(index, rounds))] * 2)
    if index.standard == "median":
        middle = np.array(middle_of_others(_votes(index, rounds)))
        # Between two middle grades, either is a median.
        return middle if index.graded else np.array([middle.mean(axis=0)] * 2)
    if not ranges:
        return None
    ends = np.array([standard, standard])
    for (case, item), both in ranges.items():
        ends[:, case, item] = both
    return np.broadcast_to(ends[:, None], (2, len(rounds), *standard.shape))


def room_standard(index: Index, rounds: Floats) -> Floats:
    """[rounds, cases, items], for charts and screening. It is NaN for what most raters left blank."""
    votes = _votes(index, rounds)
    usual = 2 * (~np.isnan(votes)).sum(axis=0) >= (~np.isnan(votes)).any(axis=(1, 2)).sum()
    standard = np.full(rounds.shape[1:], np.nan)
    if index.standard == "consensus":
        standard[0, usual] = commonest(votes[:, usual])
    else:
        method = "lower" if index.graded else "linear"
        standard[0, usual] = np.nanquantile(votes[:, usual], 0.5, axis=0, method=method)  # type: ignore[call-overload]
    return standard


def _votes(index: Index, rounds: Floats) -> Floats:
    """[raters, cases, items]"""
    if index.standard == "median" and not index.graded:
        return case_means(np.moveaxis(rounds, 1, -1))
    if len(np.unique(rounds[:, 0])) > MOST_VALUES + 1:
        raise InputError("The scores are too varied to have a consensus.", "Take the median as the standard.")
    return rounds[:, 0]
