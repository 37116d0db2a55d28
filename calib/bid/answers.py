"""Participants' answers, reduced to what the likelihood needs."""

from typing import NamedTuple

import numpy as np

from calib.arrays import Floats, Ints


class AnswerPatterns(NamedTuple):
    """People who answered the same items share at most one row per item, with the same cross-products."""

    scores: Floats  # rows by items, 0 where not answered
    pattern_of: Ints  # by row
    answered: Floats  # patterns by items, 0 or 1
    people: Floats  # by pattern


def standardise(values: Floats, ddof: int = 1) -> Floats:
    """People are the last axis but one; NaN stays NaN."""
    centred = values - np.nanmean(values, axis=-2, keepdims=True)
    centred /= np.nanmax(np.abs(centred), axis=-2, keepdims=True)  # so that no square overflows
    return centred / np.nanstd(centred, axis=-2, ddof=ddof, keepdims=True)


def membership_of(domain_of: Ints) -> Floats:
    """Domains by items, 0 or 1."""
    return (domain_of == np.arange(domain_of.max() + 1)[:, None]).astype(float)


def reduce_answers(standardised: Floats) -> AnswerPatterns:
    given, scores = np.isfinite(standardised), np.nan_to_num(standardised)
    patterns, pattern_of, sizes = np.unique(given, axis=0, return_inverse=True, return_counts=True)
    groups = np.split(scores[np.argsort(pattern_of.ravel(), kind="stable")], np.cumsum(sizes)[:-1])
    blocks = [np.linalg.qr(group, mode="r") for group in groups]
    rows = np.repeat(np.arange(len(blocks)), [len(block) for block in blocks])
    return AnswerPatterns(np.concatenate(blocks), rows, patterns.astype(float), sizes.astype(float))


def pairwise_correlations(values: Floats) -> tuple[Floats, Floats]:
    """Each pair of items' correlation among those who answered both (0 if undefined), and their number."""
    given, scores = np.isfinite(values).astype(float), np.nan_to_num(standardise(values))
    both = given.T @ given
    sums, divisor = scores.T @ given, np.maximum(both, 1)
    spread = (scores**2).T @ given - sums**2 / divisor
    spread = np.where(spread > 1e-9, spread, np.inf)
    return (scores.T @ scores - sums * sums.T / divisor) / np.sqrt(spread * spread.T), both
