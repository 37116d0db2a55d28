"""What the numbers of a row or column show. Arrays are lines by positions, with NaN for no number."""

from collections.abc import Mapping, Sequence

import numpy as np

from calib.arrays import Bools, Floats, Ints
from calib.sheets.cells import Cell, name_key, parse_number

FEWEST = 4  # values, below which no pattern means anything
ENOUGH = 8  # values, to tell noise from a rater
FEW_GRADES = 10
MOST_DECIMALS = 6
WILD = 4  # times the usual gap
MOSTLY_EQUAL = 0.7  # where the cases hardly differ, agreeing this often is all that a rater can show


def as_numbers(lines: Sequence[Sequence[Cell]], codes: Mapping[str, float] | None = None) -> Floats:
    """`codes` gives numbers to categories, by their `name_key`."""
    values = [[cell.value for cell in line] for line in lines]
    comma = any(line[0].decimal_comma for line in lines if line)

    def number(value: object) -> float:
        if isinstance(value, str):
            found = parse_number(value, comma)
            return (codes or {}).get(name_key(value), np.nan) if found is None else found
        return value if isinstance(value, int | float) and abs(value) < 1e15 else np.nan

    numbers = {value: number(value) for value in set().union(*values)}
    table = np.array([list(map(numbers.__getitem__, line)) for line in values], dtype=np.float64, ndmin=2)
    return np.where(np.abs(table) < 1e15, table, np.nan)


def counted(values: Floats) -> Ints:
    counts: Ints = (~np.isnan(values)).sum(axis=-1)
    return counts


def average(values: Floats) -> Floats:
    """Along the last axis; 0 where there is nothing."""
    given = ~np.isnan(values)
    means: Floats = np.where(given, values, 0).sum(axis=-1) / np.maximum(given.sum(axis=-1), 1)
    return means


def typical(values: Floats) -> Floats:
    """The median line."""
    ordered, count = np.sort(values, axis=0), counted(values.T)
    at = np.arange(values.shape[1])
    middle: Floats = (ordered[np.maximum(count - 1, 0) // 2, at] + ordered[count // 2, at]) / 2
    return middle


def decimals(values: Floats) -> Ints:
    """How many each line shows."""
    shown = np.zeros(len(values), dtype=np.int64)
    open_lines = np.arange(len(values))
    for places in range(MOST_DECIMALS):
        rest = values[open_lines]
        open_lines = open_lines[(np.abs(rest - rest.round(places)) > 1e-9).any(axis=1)]
        shown[open_lines] += 1
    return shown


def constant(values: Floats) -> Bools:
    same: Bools = np.fmin.reduce(values, axis=1) == np.fmax.reduce(values, axis=1)
    return same & (counted(values) >= FEWEST)


def counts_rows(values: Floats) -> Bools:
    steps: Bools = (np.diff(values, axis=1) == 1).all(axis=1)
    return steps & (values.shape[1] >= FEWEST)


def distinct_whole(values: Floats) -> Bools:
    repeats = (np.diff(np.sort(values, axis=1), axis=1) == 0).any(axis=1)
    whole: Bools = (values == values.round()).all(axis=1)
    return whole & ~repeats & (values.shape[1] >= FEWEST)


def outside(line: Floats, others: Floats) -> bool:
    """Whether most of `line` lies beyond all the values of `others`."""
    low, high = np.fmin.reduce(others, axis=None), np.fmax.reduce(others, axis=None)
    return bool(((line < low) | (line > high)).sum() > counted(line) / 2)


def equal_share(values: Floats, reference: Floats) -> Floats:
    shares: Floats = (values == reference).sum(axis=-1) / np.maximum(counted(values - reference), 1)
    return shares


def concordance(values: Floats, reference: Floats) -> Floats:
    """Lin's coefficient, which is low for a line on another scale as well as for noise."""
    gaps = values - reference
    both = np.stack([values + 0 * gaps, reference + 0 * gaps])
    means = average(both)
    apart = average((both - means[:, :, None]) ** 2).sum(axis=0) + (means[0] - means[1]) ** 2
    coefficients: Floats = 1 - average(gaps**2) / np.maximum(apart, 1e-300)
    return coefficients


def is_measured(values: Floats) -> bool:
    """Whether the values are too varied to be grades."""
    distinct = np.unique(values[~np.isnan(values)])
    return len(distinct) > FEW_GRADES or (len(distinct) > FEWEST and bool(np.ptp(distinct) > FEW_GRADES))


def lopsided(line: Floats) -> bool:
    """Whether one value makes up most of the line."""
    counts = np.unique(line[~np.isnan(line)], return_counts=True)[1]
    return bool(counts.max(initial=0) >= MOSTLY_EQUAL * counts.sum())


def agreement(values: Floats, reference: Floats) -> Floats:
    """From 0 for noise to 1, however the two agree. NaN where too few values tell."""
    gaps = np.abs(values - reference)
    count, equal = counted(gaps), equal_share(values, reference)
    found = concordance(values, reference)
    known = np.unique(reference[~np.isnan(reference)], return_counts=True)
    if is_measured(reference):  # a few wild slips spoil the coefficient, but leave most scores close
        close = (gaps <= 0.25 * np.std(known[0])).sum(axis=-1) / np.maximum(count, 1)
        found = np.where(close >= 0.6, np.maximum(found, close), found)
    elif len(known[0]):  # categories with no order agree without correlating, so Cohen's kappa counts too
        shares = (values[:, :, None] == known[0]).sum(axis=1) / np.maximum(counted(values), 1)[:, None]
        by_chance = shares @ known[1] / known[1].sum()
        found = np.maximum(found, 1.25 * (equal - by_chance) / np.maximum(1 - by_chance, 1e-9))
    found = np.where((equal >= MOSTLY_EQUAL) & lopsided(reference), np.maximum(found, equal), found)
    return np.where(count >= FEWEST, found, np.nan)


def noise_bar(count: Ints) -> Floats:
    """Noise stays below 3.4 of its standard errors. With few cases the bar drops, to spare poor raters."""
    bar: Floats = np.minimum(np.minimum(0.6, 3.4 / np.sqrt(np.maximum(count, 1))), 0.025 * count)
    return bar


def unrelated(values: Floats, reference: Floats) -> Bools:
    """Whether each line agrees with `reference` no better than noise may. A poor rater does better."""
    count = counted(values - reference)
    low: Bools = agreement(values, reference) < noise_bar(count)
    for at in np.flatnonzero(low & (count < ENOUGH)):  # so few show only that it is on another scale
        low[at] = outside(values[at], reference)
    for at in np.flatnonzero(low & (count >= ENOUGH)):  # one wild slip makes nobody a stranger
        squares = np.nan_to_num(values[at] - reference) ** 2
        wild = squares * (count[at] - 1) > WILD**2 * (squares.sum() - squares)
        if wild.any():
            low[at] = agreement(values[[at]][:, ~wild], reference[~wild])[0] < noise_bar(count)[at]
    return low


def near_copies(values: Floats, reference: Floats) -> Bools:
    """For measurements: the lines that equal `reference` nearly throughout, far more often than the rest."""
    equal, count = equal_share(values, reference), counted(values - reference)
    close: Bools = (equal >= 0.8) & (count >= ENOUGH)
    rest = equal[~close & (count > 0)]
    usual = min(rest.max() + 0.1, 1) if len(rest) else 0.5
    surprise = equal * np.log(np.maximum(equal, 1e-9) / usual)
    surprise += (1 - equal) * np.log(np.maximum(1 - equal, 1e-9) / max(1 - usual, 1e-9))
    surprising: Bools = (equal > usual) & (count * surprise > 4)
    return close & surprising
