"""Lines of valid answers that equal a copy or a summary of other lines, as real answers sometimes do.

The odds that such a line was worked out are the share of worked-out lines that would be this very line,
over the chance that a real one would be.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations

import numpy as np

from calib.arrays import Bools, Floats
from calib.sheets.roles import patterns

KINDS = ("copy", "median", "rounded mean", "least", "greatest")
MOST_SOURCES, FIRST_LOOK, MOST_POSITIONS = 20, 12, 120
AT_THE_END, UNLIKE = 4, 5000  # how much a line's place, and its heading, raise the odds
ALL_ALIKE = 0.02  # the chance that a real line is one answer throughout


def unlike_the_rest(labels: Sequence[str]) -> Bools:
    """Such as one word among full names, or no number among Q1, Q2…"""
    shapes = ["numbered" if any(map(str.isdigit, text)) else " " in text for text in labels]
    usual, size = (*Counter(shapes).most_common(1), ("", 0))[0]
    return np.array([size >= max(3, 0.6 * len(shapes)) and shape != usual for shape in shapes], np.bool_)


def coincidences(values: Floats, unlike: Bools, bar: float) -> Iterator[tuple[int, str]]:
    """The lines whose odds are above `bar`, with what each equals. The likeliest comes first."""
    values, found = values[:, :MOST_POSITIONS], []
    # A summary of a few lines is more like them than like the rest.
    gaps = np.nan_to_num(values - patterns.average(values)[:, None])
    likeness = gaps @ gaps.T / np.sqrt((gaps**2).sum(axis=1) + 1e-9)
    for at, line in enumerate(values):
        others, given = np.delete(values, at, axis=0), ~np.isnan(line)
        original = (values[at + 1 :] == line).all(axis=1).any() and not unlike[at]  # its copy is weighed
        if original or len(others) < 2 or given.sum() < patterns.FEWEST:
            continue
        line, others = line[given], others[:, given]
        like = np.delete(likeness[at], at)
        shares = _shares(line, others[np.sort(np.argsort(-like, kind="stable")[:MOST_SOURCES])])
        if len(others) > MOST_SOURCES:  # also the likeliest stretch of neighbours, and the whole
            start = np.convolve(like, np.hanning(MOST_SOURCES), "valid").argmax()
            shares += _shares(line, others[start : start + MOST_SOURCES])
            shares += _equal(line, others, np.ones((1, len(others)), np.float32))[:, 0] / len(KINDS)
        if shares.any():
            odds = shares.sum() / chance_of(line, others) / len(values)
            odds *= (AT_THE_END if at == len(values) - 1 else 1) * (UNLIKE if unlike[at] else 1)
            found.append((odds, at, KINDS[shares.argmax()]))
    for odds, at, kind in sorted(found, reverse=True):
        if odds > bar:
            yield at, "identical to another's" if kind == "copy" else f"the {kind} of other lines"


def summary_of_the_rest(values: Floats, at: int) -> str | None:
    """What the line is of all the others, however likely that is by chance."""
    given = ~np.isnan(values[at])
    line, others = values[at, given], np.delete(values, at, axis=0)[:, given]
    if len(others) < 2 or len(line) < patterns.FEWEST:
        return None
    fits = _equal(line, others, np.ones((1, len(others)), np.float32))[:, 0]
    return KINDS[fits.argmax()] if fits.any() else None


def _shares(line: Floats, others: Floats) -> Floats:
    """By kind, the share of worked-out lines that would be this one."""
    sets, weights = _sets(len(others))
    left = _equal(line[:FIRST_LOOK], others[:, :FIRST_LOOK], sets).any(axis=0)
    shares: Floats = _equal(line, others, sets[left]) @ weights[left] / len(KINDS)
    return shares


def _equal(line: Floats, others: Floats, sets: Floats) -> Bools:
    """Kinds by sets: whether that summary of that set of `others` is `line`."""
    gaps = others - line
    parts = np.stack([~np.isnan(gaps), gaps < 0, gaps > 0, np.nan_to_num(gaps)]).astype(np.float32)
    size, below, above, total = parts.transpose(0, 2, 1) @ sets.T
    half, even = size / 2, (line % 2 == 0)[:, None]
    near = np.abs(total) < half
    kinds = np.stack(
        [
            (below + above == 0) & (size > 0),
            (np.maximum(below, above) < half) | ((below == above) & (size > 0)),
            near | ((total == -half) & (size > 0)),
            (below == 0) & (above < size),
            (above == 0) & (below < size),
            near | ((np.abs(total) == half) & even & (size > 0)),  # R and Python round a half to even
        ]
    )
    fits = np.asarray(kinds.all(axis=1))
    fits[2] |= fits[5]
    single = sets.sum(axis=1) == 1
    equal: Bools = fits[:5] & np.stack([single, *[~single] * 4])
    return equal


@cache
def _sets(size: int) -> tuple[Floats, Floats]:
    """The sets of lines that people copy or sum up, and how often each."""
    lines = range(size)
    families: list[tuple[float, list[Sequence[int]]]] = [
        (1.0, [[one] for one in lines]),
        (0.55, [lines]),
        (0.05, list(combinations(lines, size - 1)) if size > 3 else []),
        (0.2, [lines[start:end] for start, end in combinations(range(size + 1), 2) if end - start > 2]),
        (0.2, list(combinations(lines, 3))),
    ]
    sets = [[line in one for line in lines] for _, family in families for one in family]
    weights = [share / len(family) for share, family in families for _ in family]
    return np.array(sets, np.float32), np.array(weights)


def chance_of(line: Floats, others: Floats) -> float:
    """That one more line like `others` would be this one. It may be milder, steeper or noisier than they."""
    centre = patterns.average(others.T)
    gaps = others - centre
    offsets, size = patterns.average(gaps), len(others)
    noise = np.sqrt(np.nanmean((gaps - offsets[:, None]) ** 2) * (size + 1) / (size - 1)) + 0.05
    steps = np.linspace(-3, 3, 13)
    shift, slope, spread = (
        grid.reshape(-1, 1) for grid in np.meshgrid(steps, [0.5, 1, 1.4], [0.6, 1, 1.4], indexing="ij")
    )
    expected = centre.mean() + slope * (centre - centre.mean()) + shift * (offsets.std() + 0.15)
    lower = np.where(line > np.nanmin(others), line - 0.5, -np.inf)
    upper = np.where(line < np.nanmax(others), line + 0.5, np.inf)
    low, high = (np.tanh(0.85 * (edge - expected) / (spread * noise)) for edge in (lower, upper))
    chances = np.prod(np.maximum((high - low) / 2, 0.002), axis=1)
    mixed = np.average(chances, weights=np.exp(-(shift[:, 0] ** 2) / 2))
    return float(max(mixed, ALL_ALIKE * (np.ptp(line) == 0), 1e-250))
