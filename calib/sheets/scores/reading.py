"""Score sheets in any layout, as one entry for each cell in which a score belongs.

A sheet is cut into tables (blocks), each table's labels are told from its values (keys, crossing,
orientation) and read (lines), and what holds no scores is set aside (sifting). What the labels leave open
comes from the titles and the names of the tab and file (surroundings, owners, indexing). Then each index's
scores from all sheets form one table (raters, room), in which the rules of precedence say what each line is,
or raise a doubt (items, standards, questions).
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from operator import attrgetter
from pathlib import PurePath

from calib.errors import InputError
from calib.memory import without_collecting
from calib.remedies import UseSetting, Way
from calib.sheets.cells import Cell, heading_key, name_key
from calib.sheets.entries import (
    AS_ASKED,
    EVERY_SHEET,
    INSTRUCTIONS,
    NO_SCORES,
    Entry,
    IndexWords,
    ScoresRead,
    SheetHint,
)
from calib.sheets.grids import Sheet
from calib.sheets.roles.doubts import Doubt
from calib.sheets.roles.precedence import STANDARD
from calib.sheets.scores import questions
from calib.sheets.scores.account import describe, note_roles
from calib.sheets.scores.blocks import find_blocks, is_header
from calib.sheets.scores.indexing import find_indices
from calib.sheets.scores.labels import Vocabulary
from calib.sheets.scores.orientation import orient
from calib.sheets.scores.owners import Part, find_owners, refuse_entered_names, standards_items
from calib.sheets.scores.range_lines import with_range_lines
from calib.sheets.scores.raters import RaterLine, match_cases, rater_lines
from calib.sheets.scores.room import CASE, ITEM, TRAINEE, RoomTable
from calib.sheets.scores.scope import Scope
from calib.sheets.scores.sifting import sift
from calib.sheets.scores.standards import doubt_standard, find_standard
from calib.sheets.scores.surroundings import surroundings
from calib.sheets.scores.words import has_digit, names_case
from calib.sheets.summaries import PEOPLE_HEADING, PEOPLE_TAB, is_instructions_tab, is_notes_tab
from calib.sheets.table import filled


def no_hints(sheet: Sheet) -> SheetHint:
    return SheetHint()


@without_collecting()
def read_scores(
    sheets: Sequence[Sheet],
    indices: Sequence[IndexWords],
    hint: Callable[[Sheet], SheetHint] = no_hints,
    *,
    any_index: str | None = None,
    listed: Callable[[str], bool] = lambda name: False,
) -> ScoresRead:
    """Values are not judged and duplicates are kept. `any_index` is the index of sheets that name none.

    `listed` says whether a name is on the roster.
    """
    scopes = _scopes(sheets, indices, hint, any_index)
    by_file: dict[str, list[Part]] = defaultdict(list)
    with _answering_alike(scopes):
        for scope in scopes:
            by_file[scope.sheet.file] += _parts(scope)
    headings = standards_items([part for in_file in by_file.values() for part in in_file])
    parts = [part for in_file in by_file.values() for part in find_owners(in_file, headings)]
    refuse_entered_names(parts)
    find_indices(parts)
    items: dict[str, str] = {}
    lines = with_range_lines([rater_lines(part, items) for part in parts])
    by_index: dict[str, list[RaterLine]] = defaultdict(list)
    for line in chain(*lines):
        by_index[line.index].append(line)
    for own in by_index.values():
        match_cases(own)
    known = {index.name: index for index in indices}
    usual = replace(known.get(any_index or "", IndexWords("")), components={})
    rooms = [
        RoomTable(own, known.get(name, replace(usual, name=name)), listed) for name, own in by_index.items()
    ]
    with _answering_alike(scopes):
        doubts = [doubt for room in rooms for doubt in _settle(room)]

    entries: list[Entry] = []
    for part, own in zip(parts, lines, strict=True):
        kept = [line for line in own if line.role in (STANDARD, TRAINEE) and line.cells]
        found = list(chain(*(line.entries(standard=line.role == STANDARD) for line in kept)))
        beside = part.scores.long and any(line.name for line in part.scores.series)
        entries += _once_each_standard(found) if beside else found
        describe(part, kept)
        doubts += [*questions.rival_names(part), *questions.rival_scores(part)]
    for scope in scopes:
        if not scope.layouts:
            scope.pass_over("The whole sheet", _reason_to_skip(scope) or NO_SCORES)
    named = [line for line in chain(*lines[::-1]) if line.role == STANDARD]
    standards = {line.index: line.name for line in sorted(named, key=lambda line: not line.blank)}
    sealed = any(scope.hint.sealed is not None for scope in scopes)
    return ScoresRead(entries, [scope.reading() for scope in scopes], [] if sealed else doubts, standards)


@contextmanager
def _answering_alike(scopes: Sequence[Scope]) -> Iterator[None]:
    """What a column is need be said only once for all the sheets that have the same headings."""
    try:
        yield
    except InputError as error:
        headings = {scope.key: [c.text for row in scope.sheet.rows[:1] for c in row] for scope in scopes}

        def shared(way: Way) -> Way:
            if not isinstance(way, UseSetting) or way.key not in ("columns", "ignore") or not way.table:
                return way
            own = headings.get(way.table[1], [])
            alike = any(own[1:]) and list(headings.values()).count(own) > 1
            return replace(way, table=("sheet", EVERY_SHEET)) if alike else way

        error.ways = tuple(map(shared, error.ways))
        raise


def _scopes(
    sheets: Sequence[Sheet],
    indices: Sequence[IndexWords],
    hint: Callable[[Sheet], SheetHint],
    any_index: str | None,
) -> list[Scope]:
    tabs = Counter(sheet.file for sheet in sheets if sheet.rows)
    hints = list(map(hint, sheets))
    vocabulary = Vocabulary(indices, [word for said in hints if said.cases[1:] for word in said.cases])
    stages = vocabulary.has_stages(f"{sheet.name or ''} {sheet.file}" for sheet in sheets)
    scopes = []
    for sheet, said in zip(sheets, hints, strict=True):
        tidy = _tidied(sheet, said, vocabulary.categories)
        scopes.append(
            Scope(tidy, said, vocabulary, any_index, tabs[sheet.file] > 1, stages and said.sealed is None)
        )
    return scopes


def _tidied(sheet: Sheet, hint: SheetHint, categories: set[str]) -> Sheet:
    """Less an export's extra headings, SPSS's dots for blanks, and hidden cells that are to be skipped."""
    rows = sheet.rows
    if rows[2:] and rows[2][0].text.startswith('{"ImportId"'):  # Qualtrics: codes, questions, then this
        pairs = zip(rows[0], rows[1], strict=True)
        coded = not any(names_case(cell.text) for cell in rows[0])
        rows = [[asked if coded and code.text[1:2].isdigit() else code for code, asked in pairs], *rows[3:]]
    dot = "." if hint.sealed is None and "." not in categories else ""
    skip = hint.hidden == "skip"
    if skip or (dot and any(dot in map(attrgetter("value"), row) for row in rows)):
        rows = [
            [
                c._replace(value=None, concealed="") if c.value == dot or (skip and c.concealed) else c
                for c in row
            ]
            for row in rows
        ]
    return replace(sheet, rows=rows)


def _settle(room: RoomTable) -> list[Doubt]:
    """Gives each of an index's raters, cases and items its role, and returns what is left in doubt."""
    room.check_items()
    find_standard(room)
    doubts = list(room.cast_raters())
    if about_standard := list(doubt_standard(room)):  # then nobody is to blame for being unrelated to it
        doubts = about_standard + [
            doubt for doubt in doubts if doubt.rule not in ("unrelated", "bookkeeping")
        ]
    doubts += [
        *room.cast_labels(0, CASE),
        *room.cast_labels(1, ITEM),
        *questions.concealed(room),
        *questions.other_units(room),
    ]
    asked = {doubt.subject for doubt in doubts}
    copies = list(questions.second_copies(room))
    # One question about a name is enough, and the one that also holds its original comes first.
    wider = {doubt.subject for doubt in copies if len(doubt.people or ()) > 1}
    doubts = [d for d in doubts if d.subject not in wider or d.people is None]
    doubts += [doubt for doubt in copies if doubt.subject in wider or doubt.subject not in asked]
    note_roles(room)
    for line in room.lines if room.set_aside else ():
        pairs = [pair for pair in zip(line.slots, line.cells, strict=True) if room.keeps(pair[0])]
        line.slots, line.cells = [slot for slot, _ in pairs], [cell for _, cell in pairs]
    return doubts


def _reason_to_skip(scope: Scope) -> str:
    tab = scope.sheet.name or ""
    if name_key(tab) in map(name_key, scope.hint.ignore) or (
        scope.sheet.hidden and scope.hint.hidden == "skip"
    ):
        return AS_ASKED
    if is_instructions_tab(tab) and not scope.vocabulary.parse(tab).indices:
        return INSTRUCTIONS  # whose table, if any, is an example
    if scope.any_index is None and _lists_people(scope):
        return "a list of people, which has not been named as the roster"
    return "notes" if is_notes_tab(tab) and not any(map(is_header, scope.sheet.rows)) else ""


def _lists_people(scope: Scope) -> bool:
    """A tab such as Results or Delegates, with a row for each person and no column for any case."""
    if not PEOPLE_TAB.fullmatch(heading_key(scope.sheet.name or PurePath(scope.sheet.file).stem)):
        return False
    header = next((filled(row) for row in scope.sheet.rows if filled(row)[1:]), [])
    names = any(PEOPLE_HEADING.fullmatch(cell.text) for cell in header)
    cases = any(has_digit(cell.text) or not cell.text[1:] for cell in header)
    return names and not cases and not any(map(is_header, scope.sheet.rows))


def _parts(scope: Scope) -> Iterator[Part]:
    if _reason_to_skip(scope):
        return
    around = None
    for block in find_blocks(scope):
        grid = orient(block, scope)
        scores = sift(grid, scope) if grid.values[0] else None
        if scores and scores.cases and scores.series:
            around = surroundings(block.titles, scope, earlier=around)
            part = Part(scope, scores, around)
            scope.mark(part.numbers(scores.cases, rows=not grid.across), CASE, column=grid.across)
            scope.mark(part.numbers(scores.series, rows=grid.across), "score", column=not grid.across)
            yield part


def _once_each_standard(entries: list[Entry]) -> list[Entry]:
    """A long table may repeat the standard beside each trainee's score. Only disagreements are duplicates."""
    beside = {entry.cell.row for entry in entries if entry.trainee is not None}
    seen: dict[tuple[object, ...], list[Entry]] = defaultdict(list)
    kept = []
    for entry in entries:
        if entry.trainee is None and entry.cell.row in beside:
            seen[entry[:-1]].append(entry)
        else:
            kept.append(entry)
    for repeats in seen.values():
        distinct = {_value(entry.cell): entry for entry in repeats[::-1] if not entry.cell.blank}
        kept += sorted(distinct.values(), key=lambda entry: entry.cell.row) or repeats[:1]
    return kept


def _value(cell: Cell) -> object:
    return cell.number() if cell.numeric else name_key(cell.text)
