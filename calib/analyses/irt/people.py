"""Tables that describe the respondents: known groups, covariates and class probabilities.

Each has the respondents' IDs in one of its columns.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from calib.analyses.reading import reading_notes
from calib.arrays import Floats
from calib.irt.analysis import Grouping
from calib.irt.model import BLANK
from calib.remedies import UseOption
from calib.sheets.cells import Cell, case_id, case_order, name_key
from calib.sheets.coding import NO_ANSWER
from calib.sheets.declared import Declared, label_key
from calib.sheets.roles.patterns import as_numbers
from calib.sheets.roles.precedence import LABEL
from calib.sheets.roles.scales import column_roles
from calib.sheets.summaries import is_remark
from calib.sheets.table import Source, Table
from calib.wording import count, exact, listing

MOST_LEVELS, SMALLEST_GROUP = 10, 10
PEOPLE_PER_COVARIATE = 10


@dataclass(frozen=True)
class _Column:
    heading: Cell
    cells: list[Cell | None]  # one for each respondent; None where nothing is known


def read_groups(
    source: Source, people: Sequence[str], declared: Declared
) -> tuple[list[Grouping], list[str]]:
    """One grouping for each column, and notes."""
    table = _read(source, "groups", people, declared)
    table = (
        table.only([0, *chosen])
        if (chosen := declared.find(table, "group"))
        else _facts(table, people, declared, "grouping")
    )
    groupings, notes = [], reading_notes(table.file, table.ignored)
    for column in _columns(table, people):
        name, labels = column.heading.text, _labels(column)
        sizes = Counter(label for label in labels if label)
        levels = sorted((level for level in sizes if sizes[level] >= SMALLEST_GROUP), key=case_order)
        if len(levels) < 2:
            raise column.heading.error(
                f'"{name}" does not have two groups of {SMALLEST_GROUP} or more respondents.',
                "Merge small groups, or leave the column out.",
                Declared.way("ignore", column.heading),
            )
        members = np.array([levels.index(label) if label in levels else BLANK for label in labels])
        groupings.append(Grouping(name, tuple(levels), members))
        if outside := int(np.sum(members == BLANK)):
            notes.append(
                f"The comparison by {name} leaves out {count(outside, 'respondent')} "
                f"with no group, or in a group of fewer than {SMALLEST_GROUP}."
            )
    return groupings, notes


def read_covariates(
    source: Source, people: Sequence[str], declared: Declared
) -> tuple[dict[str, Floats], list[str]]:
    """Numbers stay numbers. A column of words becomes one 0/1 covariate for each word but the commonest."""
    table = _facts(_read(source, "covariates", people, declared), people, declared, "covariate")
    covariates = {
        name: values for column in _columns(table, people) for name, values in _terms(column).items()
    }
    design = np.column_stack([np.ones(len(people)), *covariates.values()])
    design = design[np.isfinite(design).all(1)]
    if len(design) < PEOPLE_PER_COVARIATE * design.shape[1]:
        raise table.error(
            f"Only {count(len(design), 'respondent')} have a value for every covariate.",
            "Fill in the blanks, or use fewer covariates.",
        )
    design /= np.linalg.norm(design, axis=0) + 1e-300
    for terms, name in enumerate(covariates, 2):
        if np.linalg.matrix_rank(design[:, :terms], tol=1e-8) < terms:
            raise table.error(
                f'"{name}" never varies, or follows from the columns before it.',
                "Leave that column out.",
                UseOption("ignore"),
            )
    lacking = len(people) - len(design)
    note = f"The regression on covariates leaves out {count(lacking, 'respondent')} with a value missing."
    return covariates, reading_notes(table.file, table.ignored) + ([note] if lacking else [])


def read_class_probabilities(
    source: Source, people: Sequence[str], classes: int, declared: Declared
) -> Floats:
    """From columns headed Class 1, Class 2 and so on, as in the workbook of an item analysis."""
    table = _read(source, "people", people, declared)
    places = [table.require(f"Class {k + 1}") for k in range(classes)]
    known = []
    for person, row in zip(people, _rows(table, people), strict=True):
        if row is None:
            raise table.error(f'There is no row for the respondent "{person}".', "Add one.")
        chances = np.array([row[at].number() or 0.0 for at in places])
        if chances.min() < 0 or abs(chances.sum() - 1) > 0.02:
            raise row[places[0]].error(
                f"The class probabilities are {listing(map(exact, chances))}.",
                "Give numbers from 0 to 1 that add up to 1.",
            )
        known.append(chances / chances.sum())
    return np.array(known)


def _read(source: Source, tab: str, people: Sequence[str], declared: Declared) -> Table:
    """The table with its IDs first: the column that is declared or headed so, or else names most people."""
    table, wanted = declared.table(source, tab, facts=True), set(map(case_id, people))
    columns = range(len(table.header))
    ids = (*declared.find(table, "case", "trainee"), table.find("respondent", "respondent id", "id"))[0]
    if ids is None:
        ids = max(columns, key=lambda at: len(wanted.intersection(case_id(c.text) for c in table.column(at))))
    return table.only([ids, *(at for at in columns if at != ids)])


def _facts(table: Table, people: Sequence[str], declared: Declared, usual: str) -> Table:
    """Without the columns of remarks, of row numbers, or that were worked out from others."""
    theirs = {id(row) for row in _rows(table, people)}
    values = as_numbers([row[1:] for row in table.rows if id(row) in theirs]).T
    clues = [
        declared.clues(table.header[at], usual, worded=LABEL * _holds_remarks(table, at))
        for at in range(1, len(table.header))
    ]
    notes = list(table.ignored)
    cast = column_roles(values, table.headings[1:], clues, usual, scaled=False)
    kept = declared.settle(table.header[1:], cast, usual, notes)
    return replace(table.only([0, *(at + 1 for at in kept)]), ignored=tuple(notes))


def _holds_remarks(table: Table, at: int) -> bool:
    """A column headed Time may hold each form's time stamp, but also "before" and "after"."""
    if not is_remark(table.headings[at]):
        return False
    sizes = Counter(name_key(cell.text) for cell in table.column(at) if not cell.blank)
    return not (2 <= len(sizes) <= MOST_LEVELS and sizes.total() > len(table.rows) / 2)


def _rows(table: Table, people: Sequence[str]) -> list[list[Cell] | None]:
    # 01 and 1 are one person, unless the answers themselves tell them apart.
    key = case_id if len({case_id(person) for person in people}) == len(people) else name_key
    rows: dict[str, list[Cell]] = {}
    for row in (row for row in table.rows if row[0].label()):
        first = rows.setdefault(key(row[0].text), row)
        if first is not row:
            raise row[0].error(
                f'The respondent "{row[0].text}" is also in {first[0].address}.',
                "The first column must hold each respondent's ID, once.",
            )
    matched = [rows.get(key(person)) for person in people]
    if not any(matched) or len(table.header) < 2:
        raise table.error(
            "This table describes none of the respondents.",
            f"Put their IDs ({listing(people, most=3)}) in the first column, and what is known beside them.",
        )
    return matched


def _columns(table: Table, people: Sequence[str]) -> list[_Column]:
    rows = _rows(table, people)
    for heading in table.header[1:]:
        if not heading.label():
            raise heading.error("The column has no heading.", "Type one, or remove the column.")
        table.find(heading.text)  # refuses a repeated heading
    return [
        _Column(
            heading,
            [row[at] if row and row[at].label().lower() not in {"", *NO_ANSWER} else None for row in rows],
        )
        for at, heading in enumerate(table.header[1:], 1)
    ]


def _labels(column: _Column) -> list[str]:
    """Each respondent's level, in its first spelling; empty where unknown."""
    spellings: dict[str, str] = {}
    texts = ("" if c is None else exact(c.number()) if c.numeric else c.text for c in column.cells)
    labels = [spellings.setdefault(label_key(text), text) for text in texts]
    if len(set(labels) - {""}) > MOST_LEVELS:
        raise column.heading.error(
            f'"{column.heading.text}" has more than {MOST_LEVELS} different values.',
            "Gather them into a few groups, or leave the column out.",
            Declared.way("ignore", column.heading),
        )
    return labels


def _terms(column: _Column) -> dict[str, Floats]:
    name, filled = column.heading.text, [cell for cell in column.cells if cell]
    if sum(cell.numeric for cell in filled) >= len(filled) / 2:
        return {name: np.array([cell and cell.number() for cell in column.cells], dtype=float)}
    labels = np.array(_labels(column))
    commonest, *others = (str(label) for label, _ in Counter(labels[labels != ""]).most_common())
    return {
        f"{name}: {level} (against {commonest})": np.where(labels == "", np.nan, labels == level)
        for level in sorted(others) or [commonest]
    }
