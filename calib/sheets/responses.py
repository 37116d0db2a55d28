"""A table of respondents by items, as numbers."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from calib.arrays import Bools, Floats
from calib.remedies import UseOption
from calib.sheets.cells import Cell, heading_key, name_key
from calib.sheets.coding import Coding
from calib.sheets.declared import Declared, taken
from calib.sheets.roles import patterns
from calib.sheets.roles.precedence import LABEL, SUMMARY
from calib.sheets.roles.scales import MOST_STEPS, column_roles
from calib.sheets.summaries import is_remark
from calib.sheets.table import ARRAY, Source, Table
from calib.wording import listing

ID_HEADING = re.compile(
    r"(respondent|person|participant|subject|student|trainee|patient|case)( ?(id|no|number|code|name))?"
    r"|((record|response) ?)?id|(full |your )?name"
)
TOTAL_HEADING = re.compile(r"(total|sum|mean|average)( score)?")
MANY_ITEMS = 20
ROW_NAMES = ("", "unnamed 0")  # as R and pandas head them
TIME = re.compile(r"\d+[-/.]\d+[-/.]\d+([ T].*)?|.*\d:\d\d.*")


@dataclass(frozen=True)
class Responses:
    file: str
    sheet: str | None
    people: list[str]
    items: list[str]
    values: Floats  # people by items; NaN for no answer
    cells: list[list[Cell]]  # the same shape as `values`
    item_cells: list[Cell]
    person_cells: list[Cell]  # the ID of each row, or else its first cell
    ignored: tuple[str, ...]  # what was taken and left out, in words, to be shown as notes

    def cell(self, person: int, item: int) -> Cell:
        return self.cells[person][item]


def read_responses(
    source: Source,
    coding: Coding | None = None,
    declared: Declared | None = None,
    known: Collection[str] = (),
) -> Responses:
    """A row per respondent, or per answer. `known` names the items, where a bank says which they are."""
    coding, declared = coding or Coding(), declared or Declared()
    table = declared.widened(declared.table(source, "responses", "answers"), _headed_ids)
    if not table.rows:
        raise table.error("There are no answers.", "Give a row per respondent.")
    values, unread = coding.numbers(table.rows)
    ids = None if table.file == ARRAY else _id_column(table, values, unread, declared, known)
    notes, columns = list(table.ignored), [at for at in range(len(table.header)) if at != ids]
    labels = table.column(ids or 0)
    rows = declared.below_headings(table, ids, unread | np.isnan(values), unread, notes)
    if table.file != ARRAY and rows:
        # Summary rows would hide a derived column, and bookkeeping columns a derived row.
        plain = _on_the_usual_scale(values[rows], columns)
        named = [
            labels[at] if ids is not None or unread[at, 0] else labels[at]._replace(value=None) for at in rows
        ]
        rows = [rows[at] for at in declared.rows(named, values[np.ix_(rows, plain)], "respondent", notes)]
        answers = values[np.ix_(rows, plain)]
        if ids is None and rows[patterns.ENOUGH :] and plain[1:]:
            _refuse_footer(labels[rows[-1]], answers)
        elif ids is not None and not known and "responses" not in declared.layouts:
            _refuse_sideways(table, *answers.shape)
    body = replace(table, rows=[table.rows[at] for at in rows])
    values, unread = values[rows], unread[rows]
    if rows and columns:
        columns = _item_columns(body, columns, values, unread, declared, known, notes)
    if not rows or not columns:
        raise table.error(
            "There are no answers.", "Give a row per respondent: an ID, then a column per item."
        )
    item_cells, person_cells = [table.header[at] for at in columns], body.column(ids or 0)
    items = distinct_names(item_cells, "item")
    if table.file == ARRAY:
        items = [f"item{item}" for item in items]
    cells = body.only(columns).rows
    for row, column in np.argwhere(unread[:, columns]):
        coding.answer(cells[row][column])  # raises, with the cell's own address
    numbered = [str(n + 1) for n in range(len(rows))]
    people = numbered if ids is None else distinct_names(person_cells, "respondent")
    line = taken(len(rows), "respondent", None if ids is None else table.header[ids], items, "item")
    return Responses(
        table.file,
        table.sheet,
        people,
        items,
        values[:, columns],
        cells,
        item_cells,
        person_cells,
        (line, *notes),
    )


def _refuse_footer(start: Cell, answers: Floats) -> None:
    """With no IDs, a row of counts has no label to give it away."""
    if patterns.counted(answers[-1]) > 1 and np.nanmin(answers[-1]) > 2 * np.fmax.reduce(answers[:-1], None):
        raise start.error(
            "The last row lies far beyond everyone's answers, as a row of counts would.",
            "Remove it, or if its numbers mean that no answer was given, say so.",
            UseOption("missing"),
        )


def _refuse_sideways(table: Table, people: int, items: int) -> None:
    if items >= max(3 * people, MANY_ITEMS) and people > 2 and not _headed_ids(table):
        raise table.header[0].error(
            "There are far more columns than rows, so it is unclear which are the respondents.",
            "Say whether they run across or down.",
            UseOption("layout", "responses=across"),
            UseOption("layout", "responses=down"),
        )


def _headed_ids(table: Table) -> list[int]:
    headed = (at for at, text in enumerate(table.headings) if ID_HEADING.fullmatch(heading_key(text)))
    return [at for at in headed if not all(row[at].blank for row in table.rows)]


def _id_column(
    table: Table, values: Floats, unread: Bools, declared: Declared, known: Collection[str]
) -> int | None:
    if found := declared.find(table, "case", "trainee") or _headed_ids(table):
        return found[0]
    first, *others = (re.sub(r"\d+", "#", heading_key(heading)) for heading in table.headings)
    if declared.keeps(table.header[0]) or name_key(table.headings[0]) in known:
        return None
    row_names = heading_key(table.headings[0]) in ROW_NAMES
    given = values[:, 0][~np.isnan(values[:, 0])]
    numeric = len(given) > unread[:, 0].sum() and not is_remark(first) and [first] != others[:1]
    if numeric and not row_names and _are_ids(given, values[:, 1:]):
        return 0
    for at in np.flatnonzero(unread.mean(axis=0) >= 0.5).tolist():
        texts = [cell.text for cell in table.column(at)]
        distinct = len(set(texts)) > len(texts) / 2 if at == 0 else len(set(texts) - {""}) == len(texts)
        if distinct and not is_remark(table.headings[at]) and not TIME.fullmatch(texts[len(texts) // 2]):
            before = ~np.isnan(values[:, int(row_names) : at])
            if not before.any() or (not row_names and " " not in "".join(texts)):
                return at
    return 0 if row_names else None


def _are_ids(given: Floats, rest: Floats) -> bool:
    """Where the answers are as varied as IDs, these must also rise or lie apart from them."""
    distinct = len(set(given)) / len(given)
    if distinct <= 0.5 or (given % 1).any():
        return False
    if not rest.size or not given[1:].size or (np.diff(given) > 0).mean() > 0.9:
        return True
    graded = np.median([len(np.unique(column)) for column in rest.T]) <= MOST_STEPS
    return patterns.outside(given, rest) or bool(graded and distinct > 0.9)


def _on_the_usual_scale(values: Floats, columns: list[int]) -> list[int]:
    own = (patterns.counted(values.T) > 0) & ~patterns.counts_rows(values.T)
    numeric = [at for at in columns if own[at]]
    fractions = patterns.average(np.ceil(values[:, numeric].T % 1)) > 0.3
    return numeric if fractions.sum() >= len(numeric) / 2 else np.array(numeric)[~fractions].tolist()


def _item_columns(
    table: Table,
    columns: list[int],
    values: Floats,
    unread: Bools,
    declared: Declared,
    known: Collection[str],
    notes: list[str],
) -> list[int]:
    given, clues = patterns.counted(values.T), []
    for at in columns:
        heading = table.header[at]
        key, worded = heading_key(heading.text), ""
        if not given[at] and table.file != ARRAY:
            texts = [table.rows[row][at].text for row in np.flatnonzero(unread[:, at])]
            free = len(set(texts)) > min(len(texts) / 2, MOST_STEPS) or len(set(texts)) == 1
            if (
                is_remark(key)
                or not key
                or (texts and given[columns].any() and (free or TIME.fullmatch(texts[0])))
            ):
                worded = LABEL
        if ID_HEADING.fullmatch(key) or (at == 0 and key in ROW_NAMES):
            worded = LABEL
        role = "item" * (name_key(heading.text) in known or table.file == ARRAY)
        clues.append(
            declared.clues(heading, "item", role, SUMMARY if TOTAL_HEADING.fullmatch(key) else worded)
        )
    headings = [table.header[at] for at in columns]
    if listed := [at for at, clue in zip(columns, clues, strict=True) if clue.known and table.file != ARRAY]:
        if others := [table.headings[at] for at in columns if at not in listed]:
            notes.append(f"Columns that are not in the bank were left out: {listing(others, 8)}")
        return listed
    for heading, at in zip(headings, columns, strict=True):
        if not clues[columns.index(at)].worded and unread[:, at].sum() > given[at] and given[columns].any():
            cell = table.rows[int(unread[:, at].argmax())][at]
            if not declared.keeps(heading) and not cell.fault and not cell.numeric:
                raise cell.error(
                    f'"{cell.text[:60]}" is not a number or a category, nor is most of "{heading.text}".',
                    "If the column is no item, leave it out. If the answers are words, list them in order.",
                    declared.way("ignore", heading),
                    UseOption("categories"),
                )
    cast = column_roles(values[:, columns].T, [cell.text for cell in headings], clues, "item")
    return [columns[at] for at in declared.settle(headings, cast, "item", notes)]


def distinct_names(cells: list[Cell], what: str) -> list[str]:
    seen: dict[str, Cell] = {}
    for cell in cells:
        if not cell.label():
            raise cell.error(f"The {what} has no name or ID.", "Type one, or remove the values beside it.")
        first = seen.setdefault(name_key(cell.text), cell)
        if first is not cell:
            raise cell.error(
                f'The {what} "{cell.text}" is also in {first.address}.',
                f"Give each {what} a different name or ID, or remove one.",
            )
    return [cell.text for cell in cells]
