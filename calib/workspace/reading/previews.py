"""The first rows of a file, with the role that each row and column was given."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from calib.errors import InputError
from calib.sheets.cells import Cell, column_letters
from calib.sheets.entries import RoleSpan, SheetReading
from calib.sheets.grids import Sheet
from calib.sheets.table import header_position
from calib.workspace.reading.statements import Answer, RoleStatement, declared_as

FIRST_ROWS, LAST_ROWS, MOST_ODD_ROWS, MOST_COLUMNS, MOST_TABS = 8, 2, 6, 60, 4
UNKNOWN, IGNORED, HEADING = "unknown", "ignored", "heading"
SET_ASIDE = (IGNORED, "summary")
NAMING = ("case", "trainee", "name", "label")


class Roles(NamedTuple):
    """By the number of the row or column. A sheet that could not be read has none."""

    rows: Mapping[int, str] = {}
    columns: Mapping[int, str] = {}

    @classmethod
    def of(cls, reading: SheetReading | None) -> "Roles":
        return cls(_by_number(reading.rows), _by_number(reading.columns)) if reading else cls()


@dataclass(frozen=True)
class Choices:
    """The declarations that a reader takes for a column and for a row, with their words."""

    columns: Mapping[str, str]
    rows: Mapping[str, str]
    layouts: Mapping[str, str] = field(default_factory=dict)
    names: Mapping[str, str] = field(default_factory=dict)  # its own words for some roles


@dataclass(frozen=True)
class PreviewLine:
    place: str  # a column's letters or a row's number
    label: str  # by which it can be declared; empty if it has none
    role: str
    declared: str


@dataclass(frozen=True)
class TabPreview:
    name: str | None
    key: str  # what a statement about it names
    columns: list[PreviewLine]
    rows: list[tuple[PreviewLine, list[tuple[Cell, str]]]]  # each cell with the role whose colour it takes
    size: tuple[int, int]
    said: Mapping[str, Any]
    reading: SheetReading | None
    layout: str = ""  # the direction in which it was read, if that is known

    @property
    def roles(self) -> list[str]:
        lines = (*self.columns, *(line for line, _ in self.rows))
        return list(dict.fromkeys(line.role for line in lines))


@dataclass(frozen=True)
class FilePreview:
    name: str
    tabs: list[TabPreview]
    choices: Choices
    problem: InputError | None = None
    answers: Sequence[Answer] = ()
    other_tabs: Sequence[RoleStatement] = ()  # where only one is read, the choice of another
    tabs_can_go: str | None = None  # where all are read, what a statement that leaves one out names


def tab_preview(
    sheet: Sheet, roles: Roles, said: Mapping[str, Any], key: str = "", reading: SheetReading | None = None
) -> TabPreview:
    def role(found: Mapping[int, str], number: int) -> str:
        return found.get(number, IGNORED if found else UNKNOWN)

    def line(place: object, label: str, role: str) -> PreviewLine:
        return PreviewLine(str(place), label, role, declared_as(said, label) if label else "")

    if not sheet.rows:
        return TabPreview(sheet.name, key, [], [], (0, 0), said, reading)
    headings = [row for row in sheet.rows if roles.rows.get(row[0].row) == HEADING]
    headings = headings[:3] or [sheet.rows[header_position(sheet.rows)]]
    uses = Counter(cell.text for row in headings for cell in row)
    columns = [
        line(column_letters(cells[0].column), _label(cells, uses), role(roles.columns, cells[0].column))
        for cells in list(zip(*headings, strict=True))[:MOST_COLUMNS]
    ]
    naming = next((at for at, column in enumerate(columns) if column.role in NAMING), 0)
    rows = []
    for row in _telling(sheet.rows, lambda row: roles.rows.get(row[0].row) in (*SET_ASIDE, "standard")):
        below = row[0].row > headings[0][0].row and row not in headings
        own = line(row[0].row, row[naming].text * below, role(roles.rows, row[0].row))
        cells = zip(row, columns, strict=False)
        rows.append((own, [(cell, _colour(own.role, column.role)) for cell, column in cells]))
    size = len(sheet.rows), len(sheet.rows[0])
    layout = reading.layout.split(",")[0].replace(" ", "-") if reading else ""
    return TabPreview(sheet.name, key, columns, rows, size, said, reading, layout)


def _by_number(spans: Sequence[RoleSpan]) -> dict[int, str]:
    return {number: span.role for span in spans for number in range(span.first, span.last + 1)}


def _label(cells: Sequence[Cell], uses: Counter[str]) -> str:
    """Of stacked headings, the one that the fewest other columns share."""
    return min((cell.text for cell in cells[::-1] if cell.text), key=uses.__getitem__, default="")


def _telling(rows: list[list[Cell]], is_odd: Callable[[list[Cell]], bool]) -> list[list[Cell]]:
    """Summaries gather at the end, and a row that was set aside may be anywhere."""
    rest = rows[FIRST_ROWS:]
    odd = list(filter(is_odd, rest[:-LAST_ROWS]))[:MOST_ODD_ROWS]
    return [*rows[:FIRST_ROWS], *odd, *rest[-LAST_ROWS:]]


def _colour(row: str, column: str) -> str:
    for role in (*SET_ASIDE, "standard"):
        if role in (row, column):
            return role
    return row if (row, column) == ("trainee", "case") else column
