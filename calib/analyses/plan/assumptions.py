"""The cases on which a rule is tried when no standard is at hand."""

import numpy as np

from calib.arrays import Floats
from calib.session.indices import POSITIVE, Index

ASSUMED_CASES = 600  # the pool from which assumed cases are taken
ASSUMED_TOLERANCES = 5  # how far assumed cases spread: 0 to 60 for PAR
POSITIVE_SHARE = 0.15
LONGEST_RATING = 10  # a range of whole numbers no wider than this is scored in whole steps


def assumed_cases(index: Index, span: tuple[float, float] | None) -> tuple[Floats, float | None]:
    """[cases, items], and the step to which raters round."""
    shape, rng = (ASSUMED_CASES, max(len(index.items), 1)), np.random.default_rng(0)
    if index.positive:
        return _with_positives(index, shape, rng), 1
    if index.graded and not index.items:
        return np.arange(len(index.categories), dtype=float)[:, None], 1
    if index.items:
        return _with_items(index, span, shape, rng)
    parts = index.components.values()
    whole = bool(parts) and all(part.whole and part.weight % 1 == 0 for part in parts)
    cases = np.linspace(*(span or _usual_span(index)), ASSUMED_CASES)[:, None]
    return (cases.round(), 1) if whole else (cases, None)


def _with_positives(index: Index, shape: tuple[int, int], rng: np.random.Generator) -> Floats:
    """Most items are in the first category that is not positive. Cases differ in how many are not."""
    positive = index.counted[POSITIVE]
    sound = next((at for at in range(len(index.categories)) if at not in positive), 0)
    severity = np.linspace(0, 2 * POSITIVE_SHARE, shape[0])[:, None]
    luck = rng.permuted(np.broadcast_to(np.linspace(0, 1, shape[0])[:, None], shape), axis=0)
    return np.where(luck < severity, rng.choice(positive, shape), sound).astype(float)


def _with_items(
    index: Index, span: tuple[float, float] | None, shape: tuple[int, int], rng: np.random.Generator
) -> tuple[Floats, float | None]:
    """Each item is spread evenly over its own range."""
    usual = (0, len(index.categories) - 1) if index.graded else span or _usual_span(index)
    low, high = np.transpose([index.range_of(item) or usual for item in index.items])
    if index.graded or ((high - low <= LONGEST_RATING) & (low % 1 == 0) & (high % 1 == 0)).all():
        return rng.integers(low, high, shape, endpoint=True).astype(float), 1
    if span:
        low, high = np.clip(span[0], low, high), np.clip(span[1], low, high)
    return rng.uniform(low, high, shape), None


def _usual_span(index: Index) -> tuple[float, float]:
    scatter = index.max_rms or index.max_sd or index.max_tem or index.max_bias or 0
    width = ASSUMED_TOLERANCES * (index.tolerance or index.max_difference or index.within or 2 * scatter or 1)
    if index.min_sensitivity is not None or index.min_specificity is not None:
        low = float(index.cutoff or 0) - width / 2
    else:
        low = index.range[0] if index.range else width
    least, most = index.range or (-np.inf, np.inf)
    return max(low, least), min(low + width, most)
