"""Which columns of a sheet hold experts' answers, and which bin each heading means."""

import math
import re
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from calib.analyses.priors.options import LARGEST, SMALLEST
from calib.priors.beliefs import Form
from calib.priors.pieces import Steps
from calib.sheets.cells import DASHES, Cell, name_key, parse_number
from calib.sheets.table import Table

MOST_BINS = 200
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


def find_columns(table: Table) -> Columns:
    bins, notes = _bins(table)
    found: dict[Form, list[int]] = {
        "normal": _named(table, "normal"),
        "bins": [each.at for each in bins],
        "quartiles": _named(table, "quartiles"),
    }
    if not any(found.values()):
        raise table.error(
            f"No column holds an answer. The headings are: {', '.join(table.headings[:12])}.",
            'Head the columns "mean" and "sd"; or with bins such as "-0.2 to -0.1"; or "q25", "q50", "q75".',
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
            "Add that column or correct its heading. If this one is no answer, rename it.",
        )
    return present


def _bins(table: Table) -> tuple[list[_Bin], list[str]]:
    header = table.header
    bins = sorted(_Bin(*edges, at) for at, cell in enumerate(header) if (edges := _edges(cell)))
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


def _edges(cell: Cell) -> tuple[float, float] | None:
    text = name_key(cell.label()).translate(DASHES)
    remedy = 'Head each bin with its two ends, lower first, like "-0.2 to -0.1".'

    def edge(spelled: str) -> float:
        value = parse_number(spelled, cell.decimal_comma)
        if value is None or abs(value) > LARGEST:
            raise cell.error(f'"{spelled}" in the bin "{cell.text}" is unclear or too large.', remedy)
        return value

    if match := RANGE.fullmatch(text):
        low, high = edge(match[1]), edge(match[2])
        if high - low < SMALLEST:
            raise cell.error(f'The bin "{cell.text}" does not run from lower to higher.', remedy)
        return low, high
    if match := OPEN_BELOW.fullmatch(text):
        return -math.inf, edge(match[1] or match[2])
    if match := OPEN_ABOVE.fullmatch(text):
        return edge(match[1] or match[2]), math.inf
    if BROKEN_BIN.fullmatch(text):
        raise cell.error(f'The heading "{cell.text}" cannot be read as a bin.', remedy)
    return None
