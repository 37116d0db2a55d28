"""Which columns of a sheet hold experts' answers, and which bin each heading means."""

import math
import re
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from calib.analyses.priors.options import LARGEST, SMALLEST
from calib.arrays import Floats
from calib.priors.beliefs import Form
from calib.priors.pieces import Steps
from calib.remedies import UseOption
from calib.sheets.cells import DASHES, Cell, name_key, parse_number
from calib.sheets.declared import Declared
from calib.sheets.roles.doubts import Doubt
from calib.sheets.roles.patterns import as_numbers
from calib.sheets.table import Table

MOST_BINS = 200
BIN_REMEDY = 'Head each bin with its two ends, lower first, like "-0.2 to -0.1".'
HEADINGS: dict[Form, list[tuple[str, ...]]] = {
    "normal": [
        ("mean", "prior mean", "best guess", "expectation", "mu"),
        ("sd", "prior sd", "standard deviation", "stdev", "std dev", "std", "uncertainty", "sigma"),
    ],
    "quartiles": [
        ("q25", "lower quartile", "p25", "q1"),
        ("q50", "median", "p50", "q2"),
        ("q75", "upper quartile", "p75", "q3"),
    ],
}
_NUMBER = r"([-+]?(?:\d+(?:[.,]\d+)*|[.,]\d+)(?:e[-+]?\d+)?) ?%?"
_START, _UNIT = r"'?(?:bin |from |points )?[\[(]?", r"[\])]?(?: ?\(.*\)| [^\W\d]+)?"
RANGE = re.compile(rf"{_START}{_NUMBER}(?:[ _]?to[ _]?| ?(?:-|—|\.\.|…|;) ?|, )<? ?{_NUMBER}{_UNIT}")
_TO = r"(?: [^\W\d]+ | ?[~〜\u3040-\u9fff]+ ?)"  # Chinese and Japanese put no space between words
WORDED_RANGE = re.compile(rf"(?:[^\W\d]+ )?{_NUMBER}{_TO}{_NUMBER}{_UNIT}")  # in any language
ANY_RANGE = re.compile(rf"\D*?{_NUMBER}\D+?{_NUMBER}\D*")
OPEN_BELOW = re.compile(
    rf"(?:<=?|≤|below|under|less than|up to) ?{_NUMBER}{_UNIT}|{_NUMBER} or (?:less|below)"
)
OPEN_ABOVE = re.compile(
    rf"(?:>=?|≥|above|over|more than) ?{_NUMBER}{_UNIT}|{_NUMBER}(?: or (?:more|above)|\+)"
)
BROKEN_BIN = re.compile(r"[-+<>\[(]? ?[.,]?\d[^a-z]*|[-+]?[.,]?\d\S* to\b.*|.* to [-+]?[.,]?\d\S*|[-+]\d.*")


@dataclass(frozen=True)
class Columns:
    forms: dict[Form, list[int]]  # in the order in which they speak for an expert
    bins: Steps
    notes: list[str]


@dataclass(frozen=True, order=True)
class _Bin:
    low: float
    high: float
    at: int


def find_columns(table: Table, declared: Declared) -> Columns:
    scores = declared.find(table, "score")
    found: dict[Form, list[int]] = {
        "normal": scores if len(scores) == 2 else _named(table, "normal"),
        "bins": [],
        "quartiles": scores if len(scores) == 3 else _named(table, "quartiles"),
    }
    if len(scores) not in (0, 2, 3):
        problem = "The scores must be two columns, the mean and then the SD, or the three quartiles in order."
        raise table.error(problem, None, UseOption("column"))
    used = [*found["normal"], *found["quartiles"], *declared.find(table, "trainee", "case", "group")]
    bins, notes = _bins(table, [at for at in range(len(table.header)) if at not in used], declared)
    found["bins"] = [each.at for each in bins]
    if not any(found.values()):
        raise table.error(
            f"No column holds an answer. The headings are: {', '.join(table.headings[:12])}.",
            'Head the columns "mean" and "sd"; or with bins such as "-0.2 to -0.1"; or "q25", "q50", "q75".',
            UseOption("column", "score=HEADING"),
        )
    steps = Steps(np.array([each.low for each in bins]), np.array([each.high for each in bins]))
    return Columns({form: columns for form, columns in found.items() if columns}, steps, notes)


def _named(table: Table, form: Form) -> list[int]:
    without_units = [
        cell._replace(value=re.sub(r"(?<=.)[(\[].*[)\]]$", "", cell.text)) for cell in table.header
    ]
    found = [replace(table, header=without_units).find(*synonyms) for synonyms in HEADINGS[form]]
    present = [at for at in found if at is not None]
    if present and None in found:
        cell = table.header[present[0]]
        raise cell.error(
            f'There is a column "{cell.text}" but none headed "{HEADINGS[form][found.index(None)][0]}".',
            "Add that column or correct its heading. If this one is no answer, leave it out.",
            Declared.way("ignore", cell),
        )
    return present


def _bins(table: Table, columns: list[int], declared: Declared) -> tuple[list[_Bin], list[str]]:
    header = table.header
    bins = [_Bin(*edges, at) for at in columns if (edges := _edges(header[at], declared.keeps(header[at])))]
    others = [at for at in columns if at not in [each.at for each in bins]]
    for at in others:
        if declared.keeps(header[at]):
            bins.append(_end_bin(header[at], at, bins))
    _refuse_lost_bins(table, bins, [at for at in others if not declared.keeps(header[at])])
    bins.sort()
    if len(bins) > MOST_BINS:
        raise table.error(f"There are more than {MOST_BINS} bins, which is calib's limit.", "Merge some.")
    notes = []
    for lower, upper in pairwise(bins):
        first, second = header[lower.at], header[upper.at]
        if upper.low < lower.high:
            raise second.error(
                f'The bin "{second.text}" overlaps "{first.text}" in {first.address}.',
                "Start each bin where the one before it ends.",
            )
        if upper.low > lower.high:
            notes.append(
                f'No bin lies between "{first.text}" and "{second.text}", so that gap has no chance.'
            )
    widths = [each.high - each.low for each in bins if math.isfinite(each.high - each.low)]
    for place, each in enumerate(bins):
        if math.isinf(each.high - each.low):
            cell = header[each.at]
            if not widths:
                raise cell.error("No bin has two ends.", 'Head the bins like "-0.2 to -0.1".')
            open_below = math.isinf(each.low)
            ends = (each.high - widths[0], each.high) if open_below else (each.low, each.low + widths[-1])
            bins[place] = _Bin(*ends, each.at)
            notes.append(f'"{cell.text}" is taken as {ends[0]:g} to {ends[1]:g}, as wide as the next bin.')
    return bins, notes


def _figures(cell: Cell) -> list[float]:
    spelled = re.findall(_NUMBER, name_key(cell.text).translate(DASHES))
    return [value for one in spelled if (value := parse_number(one, cell.decimal_comma)) is not None]


def _end_bin(cell: Cell, at: int, bins: list[_Bin]) -> _Bin:
    """A bin whose heading gives one end or none lies beyond the others, on its own side of them."""
    lowest, highest = (min(bins), max(bins)) if bins else (None, None)
    figures = _figures(cell)
    if lowest and highest:
        if figures == [highest.high] or (not figures and (at - highest.at) * (highest.at - lowest.at) > 0):
            return _Bin(highest.high, math.inf, at)
        if figures == [lowest.low] or (not figures and (at - lowest.at) * (lowest.at - highest.at) > 0):
            return _Bin(-math.inf, lowest.low, at)
    raise cell.error(f'The heading "{cell.text}" cannot be read as a bin.', BIN_REMEDY)


def _refuse_lost_bins(table: Table, bins: list[_Bin], others: list[int]) -> None:
    """Points are normalised, so a bin that was taken for a fact about the experts would vanish unseen."""
    if not others or not table.rows:
        return
    values = as_numbers([[c._replace(value=c.text.rstrip("%")) for c in row] for row in table.rows])
    places = [each.at for each in bins]
    totals = np.nansum(values[:, places], axis=1)
    given = totals > 0

    def settled(sums: Floats) -> float:
        """The share of the experts whose points come to the usual total."""
        return float(np.unique(sums.round(6), return_counts=True)[1].max(initial=0) / max(len(sums), 1))

    if given.any() and (np.abs(totals[given] - 100) < 1e-6).all():
        return
    for at in others:
        cell, points = table.header[at], np.nan_to_num(values[:, at])
        if (
            not points.any()
            or points.min() < 0
            or np.allclose(points, totals)
            or (not bins and _figures(cell)[2:])
        ):
            continue
        figures, sums = _figures(cell), (totals + points)[given]
        beside = bool(places) and min(places) - 1 <= at <= max(places) + 1
        completes = settled(sums) > max(settled(totals[given]), 0.5) or (
            len(sums) and np.median(sums) == 100 > np.median(totals[given])
        )
        short = settled(totals[given]) < 1 or given.sum() < 3
        fits = (
            beside and short and np.median(totals[given]) < 99 and (sums < 100.5).mean() > 0.8
            if given.any()
            else False
        )
        on_edge = any(edge in figures for each in bins for edge in (each.low, each.high))
        if (bins and (completes or fits or on_edge)) or (len(figures) == 2 and figures[0] < figures[1]):
            question = (
                f'It is not clear whether "{cell.text}" is a bin: its numbers could be points. '
                "Say whether to keep it as one or leave it out."
            )
            ways = Declared.way("keep", cell), Declared.way("ignore", cell)
            raise Doubt("lost bin", cell.text, question, [cell], ways).refusal()


def _edges(cell: Cell, declared: bool) -> tuple[float, float] | None:
    text = name_key(cell.label()).translate(DASHES)

    def edge(spelled: str) -> float:
        value = parse_number(spelled, cell.decimal_comma)
        if value is None or abs(value) > LARGEST:
            raise cell.error(f'"{spelled}" in the bin "{cell.text}" is unclear or too large.', BIN_REMEDY)
        return value

    if (
        match := RANGE.fullmatch(text)
        or (declared and ANY_RANGE.fullmatch(text))
        or WORDED_RANGE.fullmatch(text)
    ):
        low, high = edge(match[1]), edge(match[2])
        if high - low < SMALLEST:
            raise cell.error(f'The bin "{cell.text}" does not run from lower to higher.', BIN_REMEDY)
        return low, high
    if match := OPEN_BELOW.fullmatch(text):
        return -math.inf, edge(match[1] or match[2])
    if match := OPEN_ABOVE.fullmatch(text):
        return edge(match[1] or match[2]), math.inf
    if BROKEN_BIN.fullmatch(text) and not declared:
        raise cell.error(
            f'The heading "{cell.text}" cannot be read as a bin.', BIN_REMEDY, Declared.way("ignore", cell)
        )
    return None
