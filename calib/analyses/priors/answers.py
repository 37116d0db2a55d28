"""A sheet with one row per expert, read as names, numbers and cells that describe them."""

from dataclasses import dataclass, replace

import numpy as np

from calib.analyses.priors.columns import Columns, find_columns
from calib.analyses.priors.options import LARGEST, SMALLEST
from calib.analyses.reading import reading_notes
from calib.arrays import Floats
from calib.priors.beliefs import Form
from calib.priors.pieces import Steps
from calib.sheets.cells import Cell, heading_key, name_key
from calib.sheets.coding import NO_ANSWER
from calib.sheets.declared import HEADING_ROWS, Declared, taken
from calib.sheets.roles.patterns import as_numbers
from calib.sheets.table import Source, Table
from calib.wording import exact, listing

NAMES = ("expert", "name", "expert name", "trainer", "respondent", "id", "expert id", "respondent id")
UNANSWERED = {"", "-", "–", "—", *NO_ANSWER}
MOST_NAMED = 8


@dataclass(frozen=True)
class ExpertAnswers:
    table: Table
    names: list[str]
    numbers: dict[Form, Floats]  # a row per expert, all NaN where they did not give the form
    bins: Steps
    unfinished: dict[int, str]  # by row: the empty cell of a form that was begun
    describing: list[int]  # the columns that hold neither answers nor names
    notes: list[str]


def read_answers(source: Source, declared: Declared | None = None, who: str = "expert") -> ExpertAnswers:
    declared = declared or Declared()
    table = declared.widened(declared.table(source, "answers", "expectations", "priors"), _headed_names)
    columns = find_columns(table, declared)
    answering = [at for positions in columns.forms.values() for at in positions]
    naming = (*declared.find(table, "trainee", "case"), _name_column(table, answering))[0]
    table = _experts(table, naming, answering, declared)
    names = _names(table, naming)
    numbers, unfinished = _numbers(table, columns)
    headings = [table.headings[at] for at in answering]
    line = taken(len(names), who, None if naming is None else table.header[naming], headings, "answer column")
    notes = reading_notes(table.file, [line, *table.ignored]) + columns.notes
    if "bins" in numbers:
        notes += _normalised(names, numbers["bins"].sum(axis=1))
    describing = [at for at in range(len(table.header)) if at != naming and at not in answering]
    return ExpertAnswers(table, names, numbers, columns.bins, unfinished, describing, notes)


def unanswered(cell: Cell) -> bool:
    return cell.value is None or (isinstance(cell.value, str) and cell.text.lower() in UNANSWERED)


def bounded_number(cell: Cell) -> float:
    """NaN for no answer."""
    value = None if unanswered(cell) else cell.number()
    if value and not SMALLEST <= abs(value) <= LARGEST:
        if abs(value) < SMALLEST:
            return 0.0
        raise cell.error(f"{cell.text} is beyond calib's limit of {LARGEST:g}.", "Use larger units.")
    return np.nan if value is None else value


def _headed_names(table: Table) -> list[int]:
    return [] if (at := table.find(*NAMES)) is None else [at]


def _name_column(table: Table, answering: list[int]) -> int | None:
    at = table.find(*NAMES)
    if at is not None or 0 in answering or table.find("group") == 0:
        return at
    first = table.column(0)
    labels = [cell.text for cell in first]
    counts_up = labels == [str(number) for number in range(1, len(labels) + 1)]
    distinct_words = len(set(labels)) == len(labels) and not any(cell.numeric for cell in first)
    return 0 if counts_up or distinct_words or not heading_key(table.headings[0]) else None


def _experts(table: Table, naming: int | None, answering: list[int], declared: Declared) -> Table:
    """Without further rows of headings, and rows that sum up the others."""
    if not table.rows:
        return table
    values, ignored = as_numbers([table.column(at) for at in answering]).T, list(table.ignored)
    words = np.zeros((len(values), len(table.header)), dtype=np.bool_)
    for at, row in enumerate(table.rows[:HEADING_ROWS]):
        cells = [row[column] for column in answering]
        words[at, answering] = [not (unanswered(c) or c.numeric or c.text.endswith("%")) for c in cells]
    empty = np.ones_like(words)
    empty[:, answering] = np.isnan(values)
    rows = declared.below_headings(table, naming, empty, words, ignored)
    labels = [table.rows[at][naming or 0] for at in rows]
    if naming is None:
        labels = [cell if not cell.numeric else cell._replace(value=None) for cell in labels]
        labels = [cell._replace(value=None) for cell in labels[:-1]] + labels[-1:]
    kept = declared.rows(labels, values[rows], "expert", ignored)
    return replace(table, rows=[table.rows[rows[at]] for at in kept], ignored=tuple(ignored))


def _names(table: Table, naming: int | None) -> list[str]:
    seen: dict[str, Cell] = {}
    for cell in [] if naming is None else table.column(naming):
        first = seen.setdefault(name_key(cell.label()), cell)
        if first is not cell and not cell.blank:
            raise cell.error(
                f'"{cell.text}" is also the expert in {first.address}.',
                "Put all of one expert's answers in one row, or tell the two apart.",
            )
    return [(naming is not None and row[naming].text) or f"Row {row[0].row}" for row in table.rows]


def _numbers(table: Table, columns: Columns) -> tuple[dict[Form, Floats], dict[int, str]]:
    numbers: dict[Form, Floats] = {}
    unfinished: dict[int, str] = {}
    for form, positions in columns.forms.items():
        numbers[form] = np.full((len(table.rows), len(positions)), np.nan)
        for place, row in enumerate(table.rows):
            cells = [row[at] for at in positions]
            empty = [cell for cell in cells if unanswered(cell)]
            if len(empty) == len(cells):
                continue
            values = READERS[form](cells)
            if form != "bins" and empty:
                unfinished[place] = empty[0].address
            elif form != "bins" or any(values):
                numbers[form][place] = values
    return numbers, unfinished


def _normal(cells: list[Cell]) -> list[float]:
    mean, sd = map(bounded_number, cells)
    if sd <= 0:
        raise cells[1].error(
            f"The SD is {cells[1].text}, but an SD must be above zero.",
            "Ask the expert how far out their best guess could be.",
        )
    return [mean, sd]


def _points(cells: list[Cell]) -> list[float]:
    points = []
    for cell in cells:
        in_percent = isinstance(cell.value, str) and cell.text.endswith("%")
        value = bounded_number(cell._replace(value=cell.text[:-1]) if in_percent else cell)
        if value < 0:
            raise cell.error(
                f"The bin has {cell.text} points, but points cannot be negative.", "Type 0 or more."
            )
        points.append(value if value > 0 else 0.0)
    return points


def _quartiles(cells: list[Cell]) -> list[float]:
    values = [bounded_number(cell) for cell in cells]
    for at in (1, 2):
        if values[at] <= values[at - 1]:
            before = cells[at - 1]
            raise cells[at].error(
                f"The quartiles are out of order: {cells[at].text} is not above {before.text} "
                f"in {before.address}.",
                "They must rise from q25 to q50 to q75.",
            )
    return values


READERS = {"normal": _normal, "bins": _points, "quartiles": _quartiles}


def _normalised(names: list[str], totals: Floats) -> list[str]:
    off = [f"{names[at]} ({exact(totals[at])})" for at in np.flatnonzero(np.abs(totals - 100) > 1e-6)]
    return [f"Points that did not add to 100 were normalised: {listing(off, MOST_NAMED)}."] if off else []
