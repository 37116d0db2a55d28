"""From answers to the panel that counts: filters, groups, weights and who is left out."""

import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from calib.analyses.options import about
from calib.analyses.priors.answers import MOST_NAMED, ExpertAnswers, bounded_number, unanswered
from calib.arrays import Bools, Floats
from calib.errors import InputError
from calib.priors.analysis import Survey
from calib.priors.beliefs import QUARTILES, Beliefs, Form, Histograms, NormalBeliefs, fit_quartiles
from calib.priors.panel import MOST_LEVELS, Attribute, levels
from calib.priors.pieces import Normals
from calib.priors.result import LeftOut, QuartileFit
from calib.sheets.cells import Cell, heading_key, parse_number
from calib.sheets.declared import label_key
from calib.sheets.summaries import is_remark
from calib.sheets.table import Table
from calib.wording import listing

CONDITION = re.compile(r"(.+?)(<=|>=|!=|==?|<|>)(.+)")
ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
NOT_ATTRIBUTES = {"", "total", "sum", "total points", "weight", "weights", "id", "name"}


@dataclass(frozen=True)
class Selection:
    survey: Survey
    quartile_fits: tuple[QuartileFit, ...]
    left_out: tuple[LeftOut, ...]
    notes: tuple[str, ...]


def select(
    answers: ExpertAnswers,
    *,
    where: Sequence[str] = (),
    group: str | None = None,
    weights: str | None = None,
    form: Form | None = None,
) -> Selection:
    table, notes = answers.table, list(answers.notes)
    reasons = _reasons(answers, where, form)
    with about("weights"):
        weighting = table.require(weights) if weights else None
    weight = np.ones(len(table.rows))
    if weighting is not None:
        weight[reasons == ""] = [_weight(row[weighting]) for row in _kept_rows(table, reasons == "")]
        reasons[weight == 0] = "has a weight of 0"
        notes.append(f'The pools are weighted by "{weights}". The description of the panel is not.')
    elif table.find("weight", "weights") is not None:
        notes.append("Every expert counts equally: the weights in the sheet are used only when asked for.")
    kept = reasons == ""
    if not kept.any():
        why = listing(dict.fromkeys(reasons.tolist()), 3, "or")
        raise table.error(f"No expert is left to pool: each {why}.", "Give at least one complete answer.")

    names = [name for name, keep in zip(answers.names, kept, strict=True) if keep]
    with about("group"):
        grouping = table.require(group) if group else table.find("group")
    attributes = _attributes(answers, kept, grouping, weighting, notes)
    numbers = {name: rows[kept] for name, rows in answers.numbers.items() if not np.isnan(rows[kept]).all()}
    beliefs = Beliefs({name: _form(answers, name, rows) for name, rows in numbers.items()})
    by = None if grouping is None else table.headings[grouping]
    if begun := [f"{answers.names[at]} ({cell})" for at, cell in answers.unfinished.items() if kept[at]]:
        notes.append(f"Answers with an empty cell were not used: {listing(begun, MOST_NAMED)}.")
    return Selection(
        Survey(names, beliefs, weight[kept], attributes, by if by in attributes else None),
        _fits(names, numbers["quartiles"]) if "quartiles" in numbers else (),
        tuple(LeftOut(answers.names[at], reasons[at]) for at in np.flatnonzero(~kept)),
        tuple(notes),
    )


def _kept_rows(table: Table, kept: Bools) -> list[list[Cell]]:
    return [table.rows[at] for at in np.flatnonzero(kept)]


def _reasons(answers: ExpertAnswers, where: Sequence[str], form: Form | None) -> Attribute:
    """Why each expert is left out; "" for one who is not."""
    gave = {name: ~np.isnan(rows[:, 0]) for name, rows in answers.numbers.items()}
    reasons = np.full(len(answers.names), "", dtype=object)
    if form:
        reasons[~gave[form] if form in gave else slice(None)] = f"gave no answer in the form {form}"
    for condition in where:
        with about("where"):
            reasons[~_meets(answers.table, condition)] = f"did not meet {condition}"
    for at in np.flatnonzero(~np.any(list(gave.values()), axis=0)).tolist():
        reasons[at] = (
            f"left {answers.unfinished[at]} empty" if at in answers.unfinished else "left the form blank"
        )
    return reasons


def _meets(table: Table, condition: str) -> Bools:
    """An expert who left the column blank meets no condition on it."""
    remedy = 'Write it like "role=specialist,fellow", "role!=resident" or "ulcers>=10".'
    parts = CONDITION.fullmatch(condition)
    if not parts:
        raise InputError(f'The filter "{condition}" cannot be read.', remedy)
    heading, relation, wanted = parts.groups()
    cells = table.column(table.require(heading))
    if relation in ORDERINGS:
        bound = parse_number(wanted)
        if bound is None:
            raise InputError(f'The filter "{condition}" needs a number after {relation}.', remedy)
        return ORDERINGS[relation](np.array([bounded_number(cell) for cell in cells]), bound)
    keys = [label_key(cell.label()) for cell in cells]
    values = {label_key(wanted)} if label_key(wanted) in keys else set(map(label_key, wanted.split(",")))
    if unknown := sorted(values - set(keys)):
        present = listing(sorted({cell.text for cell in cells} - {""}), MOST_LEVELS)
        raise table.error(f'No expert has "{unknown[0]}" under "{heading.strip()}".', f"It holds: {present}.")
    return np.array([bool(key) and (key in values) != (relation == "!=") for key in keys])


def _weight(cell: Cell) -> float:
    weight = bounded_number(cell)
    if not weight >= 0:
        raise cell.error("The weight is missing or negative.", "Give every expert a weight of 0 or more.")
    return weight


def _attributes(
    answers: ExpertAnswers, kept: Bools, grouping: int | None, weighting: int | None, notes: list[str]
) -> dict[str, Attribute]:
    table, rows = answers.table, _kept_rows(answers.table, kept)
    attributes: dict[str, Attribute] = {}
    for at in answers.describing:
        heading, cells = table.headings[at], [row[at] for row in rows]
        skipped = at in (grouping, weighting) or heading_key(heading) in NOT_ATTRIBUTES or is_remark(heading)
        if not skipped and not all(cell.blank for cell in cells):
            table.find(heading)  # refuses a heading that is used twice
            attributes[heading] = _attribute(heading, cells, notes)
    if grouping is not None:
        attributes |= _groups(table.header[grouping], [row[grouping] for row in rows], notes)
    return attributes


def _groups(heading: Cell, cells: list[Cell], notes: list[str]) -> dict[str, Attribute]:
    labels = _labels(cells)
    groups = len(levels(labels))
    if groups > MOST_LEVELS:
        raise heading.error(
            f'"{heading.text}" has more than {MOST_LEVELS} groups, which is calib\'s limit.',
            "Merge some, or group by another column.",
        )
    if groups == 1:
        notes.append(f'"{heading.text}" names only one group, so there are none to compare.')
    elif groups and (blank := [cell.address for cell in cells if cell.blank]):
        notes.append(
            f"No group is given in {listing(blank, MOST_NAMED)}: those answers are in no group's pool."
        )
    return {heading.text: labels} if groups > 1 else {}


def _attribute(heading: str, cells: list[Cell], notes: list[str]) -> Attribute:
    numeric = [cell.numeric for cell in cells]
    words = [cell for cell, number in zip(cells, numeric, strict=True) if not number and not unanswered(cell)]
    if sum(numeric) <= len(words):
        return _labels(cells)
    if words:
        places = listing([cell.address for cell in words], MOST_NAMED)
        notes.append(f'"{heading}" holds numbers, so the panel\'s tests take {places} as blank.')
    return np.array(
        [cell.number() if number else np.nan for cell, number in zip(cells, numeric, strict=True)]
    )


def _labels(cells: list[Cell]) -> Attribute:
    """Each label as it was first spelled."""
    spellings: dict[str, str] = {}
    return np.array(
        [spellings.setdefault(label_key(cell.label()), cell.text) for cell in cells], dtype=object
    )


def _form(answers: ExpertAnswers, form: Form, rows: Floats) -> NormalBeliefs | Histograms:
    if form == "bins":
        return Histograms(answers.bins, rows / rows.sum(axis=1, keepdims=True))
    return NormalBeliefs(Normals(*rows.T) if form == "normal" else fit_quartiles(rows)[0])


def _fits(names: list[str], quartiles: Floats) -> tuple[QuartileFit, ...]:
    shares = fit_quartiles(quartiles)[1]
    errors = np.abs(shares - QUARTILES).max(axis=1)
    return tuple(
        QuartileFit(names[at], tuple(quartiles[at].tolist()), tuple(shares[at].tolist()), float(errors[at]))
        for at in np.flatnonzero(~np.isnan(errors))
    )
