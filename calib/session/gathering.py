"""From a session's files to each rater's cells, with the logged corrections laid over them."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from calib.errors import InputError
from calib.files import sha256
from calib.remedies import UseSetting
from calib.session.asking.first_reading import (
    EMPTY_DUPLICATE,
    Reread,
    files_of_first_release,
    rereads,
    respelt,
)
from calib.session.folder import Session
from calib.session.indices import Index
from calib.session.log import LOG_FILE, Change, LogEntry
from calib.session.marks.joint import sheet_words
from calib.session.people import People, Trainee, indices_called
from calib.session.settings import SETTINGS_FILE, Settings
from calib.sheets.cells import Cell, name_key
from calib.sheets.entries import AS_ASKED, EVERY_SHEET, Entry, SheetHint, SheetReading
from calib.sheets.grids import Sheet, read_sheets
from calib.sheets.roles.doubts import Doubt
from calib.sheets.scores.reading import read_scores
from calib.wording import listing

HEADING_DEPTH = 30  # rows
EVERY_FILE = "*!"  # before the name of a tab that is ignored wherever it comes


class Spot(NamedTuple):
    """Where a score belongs, whatever the layout."""

    case: str
    item: str
    component: str
    round: int

    def __str__(self) -> str:
        parts = f"case {self.case}", self.item, self.component, self.round > 1 and f"round {self.round}"
        return ", ".join(part for part in parts if part)


@dataclass
class Paper:
    """All that one rater wrote for one index. A spot has several cells if it was filled in twice."""

    cells: dict[Spot, list[Cell]] = field(default_factory=dict)
    corrected: set[Spot] = field(default_factory=set)
    uncorrected: dict[Spot, list[Cell]] = field(default_factory=dict)  # what the sheets hold at those
    final_totals: set[Spot] = field(default_factory=set)  # corrected totals, which overrule components
    passed_over: list[Cell] = field(default_factory=list)  # empty cells at a spot that has another

    def add(self, spot: Spot, cell: Cell) -> None:
        """An empty cell is no claim on a score. It only keeps the place until a filled one comes."""
        cells = self.cells.get(spot)
        if not cells:
            self.cells[spot] = [cell]
        elif cell.blank:
            self.passed_over.append(cell)
        elif cells[0].blank:
            self.passed_over.append(cells[0])
            self.cells[spot] = [cell]
        else:
            cells.append(cell)

    def filled(self) -> list[Spot]:
        return [spot for spot, cells in self.cells.items() if not cells[0].blank]

    def text(self, spot: Spot) -> str:
        return " | ".join(cell.text for cell in self.cells.get(spot, ()))

    def change(self, spot: Spot, new: str) -> Change:
        where = "; ".join(cell.place for cell in self.cells.get(spot, ()))
        return Change(**spot._asdict(), where=where, old=self.text(spot), new=new)

    def correct(self, entry: LogEntry) -> None:
        for change in entry.changes:
            spot = Spot(change.case, change.item, change.component, change.round)
            # Earlier logs list the empty cells too.
            if (now := self.text(spot)) not in (
                change.old,
                " | ".join(filter(None, change.old.split(" | "))),
            ):
                raise entry.no_longer_fits(f'{spot} held "{change.old}" then, and the sheet has "{now}" now')
            self.uncorrected.setdefault(spot, self.cells.get(spot, []))
            cell = self.cells.get(spot, [Cell(LOG_FILE, None, entry.number, 1, None)])[0]
            self.cells[spot] = [cell._replace(value=change.new, decimal_comma=False)]
            self.corrected.add(spot)
            self.final_totals.discard(spot._replace(component=""))
            if entry.kind != "repair" and not spot.component:
                self.final_totals.add(spot)


@dataclass
class Papers:
    """One index's papers."""

    name: str
    index: Index
    standard: Paper = field(default_factory=Paper)
    trainees: dict[Trainee, Paper] = field(default_factory=dict)
    excluded: dict[str, LogEntry] = field(default_factory=dict)
    places: set[tuple[str, str | None]] = field(default_factory=set)  # each file and tab, even an empty one

    def cases(self) -> set[str]:
        return {spot.case for paper in (self.standard, *self.trainees.values()) for spot in paper.cells}


@dataclass(frozen=True)
class Gathered:
    people: People
    papers: dict[str, Papers]
    sheets: list[SheetReading]
    doubts: list[Doubt]
    standards: dict[str, str]  # the name under which each index's standard was found
    reread: list[Reread]  # what the first release, which logged these files, saw otherwise

    def named(self, typed: str | None) -> Papers:
        """The index that a user means. They need not say if there is only one."""
        indices = {name: papers.index for name, papers in self.papers.items()}
        names = list(indices) if typed is None else indices_called(typed, indices)
        if len(names) != 1:
            problem = "Say which index." if typed is None else f'No one index is called "{typed}".'
            raise InputError(problem, f"This session has {listing(indices)}.", value=typed)
        return self.papers[names[0]]


def gather(session: Session) -> Gathered:
    settings, indices = session.settings, session.settings.known_indices()
    sheets = [
        sheet
        for name in session.sheet_files
        for sheet in read_sheets(name, name, session.files[name], first_release=name in session.first_read)
    ]
    old_files = frozenset[str]() if session.first_read else files_of_first_release(session)
    reread = rereads(session, old_files, sheets) if old_files else []
    words = [sheet_words(name, index, declared=name in settings.index) for name, index in indices.items()]
    hints = _hints(session, sheets)
    roster = session.roster
    expected = People(settings, roster, settings.names.values())
    reading = read_scores(
        sheets,
        words,
        lambda sheet: hints[sheet.file, sheet.name],
        listed=lambda name: bool(expected.find(name)),
    )

    typed = dict.fromkeys(entry.trainee for entry in reading.entries if entry.trainee is not None)
    people = People(settings, roster, typed)
    used = {entry.index for entry in reading.entries} | set(settings.index)
    used.update(name for trainee in people.everyone for name in trainee.indices)
    papers = {name: Papers(name, index) for name, index in indices.items() if name in used}
    sort_entries(reading.entries, papers, people, session.first_read)
    every = (paper for own in papers.values() for paper in (own.standard, *own.trainees.values()))
    empty = (cell for paper in every for cell in paper.passed_over if cell.file in old_files)
    reread += [Reread(EMPTY_DUPLICATE, cell.file, None, cell) for cell in empty]
    for entry in session.log.in_force("score", "repair", "standard", "exclude"):
        _apply(respelt(entry, reread), papers, people)

    skipped = [
        SheetReading(name, None, "", (), (line := f"Not read: {why}",), left_out=(line,) * (why != AS_ASKED))
        for name, why in session.skipped.items()
    ]
    return Gathered(people, papers, reading.sheets + skipped, reading.doubts, reading.standards, reread)


def sort_entries(
    entries: Iterable[Entry], papers: dict[str, Papers], people: People, first_read: Collection[str] = ()
) -> None:
    piles: dict[tuple[str, str | None], list[Entry]] = defaultdict(list)
    for entry in entries:
        piles[entry.index, entry.trainee].append(entry)
    spots: dict[tuple[object, ...], Spot] = {}  # shared between raters, to spare memory
    spellings = {name: dict[str, str]() for name in papers}
    for (index, typed), pile in sorted(piles.items(), key=lambda pile: pile[0][1] is not None):
        paper = papers[index].standard
        if typed is not None:
            paper = papers[index].trainees.setdefault(people.named(typed), Paper())
        papers[index].places.update(entry.cell[:2] for entry in pile)
        for entry in pile:
            if (spot := spots.get(key := (index, *entry[2:6]))) is None:
                item = papers[index].index.item_called(entry.item) or entry.item
                item = spellings[index].setdefault(name_key(item), item)
                spot = spots[key] = Spot(entry.case, item, entry.component, entry.round)
            if entry.cell.file in first_read:  # to that release an empty cell was a claim too
                paper.cells.setdefault(spot, []).append(entry.cell)
            else:
                paper.add(spot, entry.cell)


def _apply(entry: LogEntry, all_papers: dict[str, Papers], people: People) -> None:
    papers = all_papers.get(entry.index or "")
    if papers is None:
        raise entry.no_longer_fits(f"there are no sheets for {entry.index}")
    if entry.case is not None and entry.kind == "exclude":
        if entry.case not in papers.cases():
            raise entry.no_longer_fits(f"there is no case {entry.case}")
        papers.excluded[entry.case] = entry
    elif entry.trainee is None:
        papers.standard.correct(entry)
    elif trainee := people.find(entry.trainee):
        papers.trainees.setdefault(trainee, Paper()).correct(entry)
    else:
        raise entry.no_longer_fits(f"there is no trainee {entry.trainee}")


def ignored_tabs(settings: Settings, sheet: Sheet) -> list[str]:
    """This tab's name, if the settings leave it out of every file."""
    tab = sheet.name or ""
    return [tab] * (name_key(EVERY_FILE + tab) in map(name_key, settings.ignore))


def _hints(session: Session, sheets: list[Sheet]) -> dict[tuple[str, str | None], SheetHint]:
    """A tab's own table adds to its file's."""
    settings, log = session.settings, session.log
    logged = {entry.file: entry.sha256 for entry in log.in_force("input")} if log.method_version == 1 else {}
    judged = {name for name, digest in logged.items() if digest == sha256(session.files.get(name or "", b""))}
    given = {name_key(name.replace("\\", "/")): table for name, table in settings.sheet.items()}
    hints, unused = {}, set(given) - {name_key(settings.roster or ""), EVERY_SHEET}
    for sheet in sheets:
        files = PurePosixPath(sheet.file).name, sheet.file
        keys = [name_key(name) for name in (EVERY_SHEET, *files, *(f"{file}!{sheet.name}" for file in files))]
        tables = [given[key].model_dump(exclude_defaults=True) for key in keys if key in given]
        if EVERY_SHEET in given and "columns" in tables[0]:  # only as far as it has those headings
            texts = {key for row in sheet.rows[:HEADING_DEPTH] for cell in row for key in _headings(cell)}
            columns = tables[0]["columns"].items()
            tables[0]["columns"] = {
                role: own for role, own in columns if texts.intersection(map(name_key, own))
            }
        if tabs := ignored_tabs(settings, sheet):
            tables.append({"ignore": tabs})
        said: dict[str, Any] = {"first_release": sheet.file in judged}
        for table in [*tables, (session.sealed_sheets or {}).get((sheet.file, sheet.name), {})]:
            for key, value in table.items():
                earlier = said.get(key)
                said[key] = (
                    (*earlier, *value)
                    if isinstance(earlier, tuple)
                    else earlier | value
                    if isinstance(earlier, dict)
                    else value
                )
        hints[sheet.file, sheet.name] = SheetHint(**said)
        unused -= set(keys)
    if unused:
        remedy = 'Write the name as "scores.xlsx" or "scores.xlsx!Tab", or remove the table.'
        raise InputError(f'[sheet."{min(unused)}"] matches no score sheet.', remedy, file=SETTINGS_FILE)
    _refuse_unknown_headings(settings, sheets)
    return hints


def _headings(cell: Cell) -> tuple[str, str]:
    """Its text, and the label in `Nom: Ana`."""
    return name_key(cell.text), name_key(cell.text.partition(":")[0])


def _refuse_unknown_headings(settings: Settings, sheets: list[Sheet]) -> None:
    """A misspelt heading would leave its column to be guessed at."""
    for name, table in settings.sheet.items():
        file = PurePosixPath(name.replace("\\", "/").partition("!")[0]).name
        own = [x for x in sheets if name_key(file) in (name_key(PurePosixPath(x.file).name), EVERY_SHEET)]
        for heading in (heading for headings in table.columns.values() for heading in headings):
            cells = (cell for sheet in own for row in sheet.rows for cell in row)
            if own and not any(name_key(heading) in _headings(cell) for cell in cells):
                way = UseSetting("columns", table=("sheet", name))
                raise InputError(
                    f'No column is headed "{heading}".', "Check its spelling.", way, file=own[0].file
                )
