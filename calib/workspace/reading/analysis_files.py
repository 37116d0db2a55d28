"""The files of an analysis as its own readers take them, without running it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from calib.analyses.agree.options import AgreeOptions
from calib.analyses.options import declared_layouts
from calib.errors import InputError
from calib.sheets.cells import Cell, name_key
from calib.sheets.coding import Coding
from calib.sheets.declared import Declared
from calib.sheets.grids import Sheet, is_sheet_file, read_sheets
from calib.sheets.responses import read_responses
from calib.sheets.roles.precedence import Casting
from calib.sheets.table import Source, Table
from calib.workspace.reading.previews import (
    HEADING,
    IGNORED,
    MOST_TABS,
    UNKNOWN,
    Choices,
    FilePreview,
    Roles,
    tab_preview,
)
from calib.workspace.reading.score_sheets import SCORES
from calib.workspace.reading.statements import RoleStatement, Said, answers

RATINGS = replace(
    SCORES,
    layouts={**SCORES.layouts, "counts": "Counts of raters in each category"},
    names={"trainee": "Rater"},
)
TABLE = Choices(
    {
        "keep": "Keep",
        "columns.case": "Names or IDs",
        "columns.item": "Names of items",
        "columns.score": "Answers",
        "columns.group": "Groups",
        "ignore": "Leave out",
    },
    {"keep": "Keep", "ignore": "Leave out"},
)
ONE_ROW_EACH = {"answers": "expert"} | dict.fromkeys(("experts", "bank", "domains", "questions"), "item")


class WatchedReading(Declared):
    """Notes each role as a reader gives it, so that even a refused table shows how far it was read."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.taken: Table | None = None
        self.tab_name = ""  # by which a tab is chosen for this table
        self.labels: dict[Cell, str] = {}

    def table(self, source: Source, name: str, *prefer: str, facts: bool = False) -> Table:
        self.tab_name = name
        self.taken = super().table(source, name, *prefer, facts=facts)
        return self.taken

    def settle(
        self, labels: Sequence[Cell], cast: Sequence[Casting], usual: str, notes: list[str]
    ) -> list[int]:
        pairs = zip(labels, cast, strict=True)
        self.labels |= {label: UNKNOWN if one.doubtful else one.role for label, one in pairs}
        return super().settle(labels, cast, usual, notes)

    @property
    def turned(self) -> bool:
        return self.layouts.get(self.tab_name) == "across"

    def row(self, cell: Cell) -> int:
        """In the table as its reader has it."""
        return cell.column if self.turned else cell.row

    def column(self, cell: Cell) -> int:
        return cell.row if self.turned else cell.column

    def roles(self, rest: Roles) -> Roles:
        """In the file. `rest` has the roles of lines that no rule was asked about, as the reader has them."""
        if not self.taken:
            return Roles()
        corner, firsts = self.taken.header[0], self.taken.column(0)
        rows = {at: rest.rows.get(at, rest.rows[0]) for at in map(self.row, firsts)}
        columns = {at: rest.columns.get(at, rest.columns[0]) for at in map(self.column, self.taken.header)}
        for label, role in self.labels.items():
            if self.row(label) == self.row(corner):
                columns[self.column(label)] = role
            elif rest.rows[0] != "answer":
                rows[self.row(label)] = role
        if self.turned:
            rows, columns = columns, rows | {corner.column: "label"}
        top = min(rows) if self.turned else corner.row
        return Roles(rows | {top: HEADING}, columns)


def previews(
    kind: str, files: Mapping[str, Path], said: Said, options: Mapping[str, Any]
) -> list[FilePreview]:
    """`files` are by option, and `options` are the others that bear on reading."""
    shown: list[FilePreview] = []
    known: dict[str, Sequence[str]] = {"items": (), "people": ()}  # from the answers, for the other tables
    for name, path in files.items():
        if not is_sheet_file(path):
            continue
        try:
            sheets = read_sheets(path)
        except InputError as error:
            shown.append(FilePreview(path.name, [], TABLE, error))
            continue
        if kind == "agree":
            shown.append(_ratings(sheets, AgreeOptions(path, **options), said))
        else:
            shown.append(_table(sheets, name, path, said, options, known))
    return shown


def _ratings(sheets: list[Sheet], options: AgreeOptions, said: Said) -> FilePreview:
    from calib.analyses.agree.job import entries_to_compare, read_ratings_file

    readings, categories, problem = {}, list[str](), None
    try:
        reading, categories = read_ratings_file(sheets, options)
        readings = {one.sheet: one for one in reading.sheets}
        entries_to_compare(reading, sheets[0], options)
    except InputError as error:
        problem = error
    tabs = [
        tab_preview(
            sheet,
            _counts(sheet, categories) or Roles.of(readings.get(sheet.name)),
            said,
            "",
            readings.get(sheet.name),
        )
        for sheet in sheets[: 3 * MOST_TABS]
    ]
    offered = answers(problem.ways) if problem else []
    return FilePreview(sheets[0].file, tabs, RATINGS, problem, offered, (), "" if sheets[1:] else None)


def _counts(sheet: Sheet, categories: Sequence[str]) -> Roles | None:
    header = next((row for row in sheet.rows if {*categories} <= {cell.text for cell in row}), None)
    if not (categories and header):
        return None
    columns = {header[0].column: "case"} | {c.column: "count" for c in header if c.text in categories}
    below = (row[0].row for row in sheet.rows if row[0].row > header[0].row)
    return Roles({header[0].row: HEADING} | dict.fromkeys(below, "case"), columns)


def _table(
    sheets: list[Sheet],
    name: str,
    path: Path,
    said: Said,
    options: Mapping[str, Any],
    known: dict[str, Sequence[str]],
) -> FilePreview:
    columns, tabs = said.get("columns", {}), options.get("tab", ())
    ignore, keep, layouts = (
        said.get("ignore", ()),
        said.get("keep", ()),
        declared_layouts(said.get("layout", ())),
    )
    watched = WatchedReading(ignore, keep, columns, said.get("hidden"), tabs, layouts)
    rest, problem = Roles({0: UNKNOWN}, {0: UNKNOWN}), None
    try:
        rest = _read(name, path, watched, options, known)
    except InputError as error:
        problem = error
    wanted = watched.taken.sheet if watched.taken else problem and problem.sheet
    sheet = next((one for one in sheets if one.name == wanted), sheets[0])
    others = [
        RoleStatement("tab", (one.name or "",), watched.tab_name)
        for one in sheets
        if sheets[1:] and (one is not sheet or not watched.taken)
    ]
    offered = [one for one in answers(problem.ways) if one.statements[0].key != "tab"] if problem else []
    table, each = watched.tab_name, ONE_ROW_EACH.get(name, "respondent")
    tab = tab_preview(sheet, watched.roles(rest), {**said, "layout": layouts.get(table)}, table)
    found = "" if problem else "across" if rest.rows[0] == "expert" != each else "down"
    directions = {"down": f"A row for each {each}", "across": f"A column for each {each}"}
    choices = (
        TABLE if rest.rows[0] == "answer" and table not in layouts else replace(TABLE, layouts=directions)
    )
    return FilePreview(sheet.file, [replace(tab, layout=found)], choices, problem, offered, others)


def _read(
    name: str,
    path: Path,
    watched: WatchedReading,
    options: Mapping[str, Any],
    known: dict[str, Sequence[str]],
) -> Roles:
    """The roles that the result shows. Number 0 stands for every other line."""
    from calib.analyses.bid.ratings import read_ratings
    from calib.analyses.irt import bank_files, people
    from calib.analyses.priors.answers import read_answers

    row, column = watched.row, watched.column
    match name:
        case "responses":
            coding = Coding(options.get("categories", ()), options.get("missing", ()))
            read = read_responses(path, coding, watched, known.get("bank", ()))
            known.update(items=read.items, people=read.people)
            ids = {column(read.person_cells[0]): "name"}
            if watched.taken and row(read.item_cells[0]) != row(watched.taken.header[0]):  # a row per answer
                cells = {column(read.item_cells[0]): "item"} | {column(c): "score" for c in read.cells[0][:1]}
                return Roles({0: "answer"}, {0: IGNORED} | ids | cells)
            return Roles({0: IGNORED} | {row(c): "respondent" for c in read.person_cells}, {0: IGNORED} | ids)
        case "experts":
            ratings = read_ratings(path, known["items"], watched)
            across = len(set(map(row, ratings.items))) == 1 < len(ratings.items)
            return Roles({0: "expert" if across else "item"}, {0: "label"})
        case "answers":
            given = read_answers(path, watched)
            header, names = given.table.header, set(given.names)
            naming = (at for at in range(len(header)) if names <= {c.text for c in given.table.column(at)})
            roles = {column(header[at]): "group" for at in given.describing}
            return Roles({0: "expert"}, {0: "score"} | {column(header[at]): "name" for at in naming} | roles)
        case "bank":
            known["bank"] = [name_key(item.name) for item in bank_files.read_bank(path, watched).items]
            return Roles({0: "item"}, {0: "read"})
        case "groups" | "covariates" if known["people"]:
            read_facts = people.read_groups if name == "groups" else people.read_covariates
            read_facts(path, known["people"], watched)
            return Roles({0: "respondent"}, {0: "name"})
        case "domains" | "questions":
            watched.table(path, name, "items")
            return Roles({0: "item"}, {0: "read"})
    watched.table(path, "people" if name == "class_probabilities" else name, facts=True)
    return Roles({0: "respondent"}, {0: "read"})
