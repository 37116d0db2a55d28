"""Score sheets in any layout, as one entry for each cell in which a score belongs.

A sheet is cut into tables (blocks), each table's labels are told from its values (keys, orientation) and
read (lines), and what holds no scores is set aside (sifting). What the labels leave open comes from the
titles and the names of the tab and file (surroundings, owners, indexing, standards).
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import PurePath

from calib.sheets.cells import Cell, heading_key, name_key
from calib.sheets.entries import AS_ASKED, INSTRUCTIONS, Entry, IndexWords, ScoresRead, SheetHint
from calib.sheets.grids import Sheet
from calib.sheets.scores.blocks import find_blocks, is_header
from calib.sheets.scores.indexing import find_indices
from calib.sheets.scores.labels import Vocabulary
from calib.sheets.scores.lines import SheetLine
from calib.sheets.scores.orientation import orient
from calib.sheets.scores.owners import Part, find_owners
from calib.sheets.scores.scope import Scope, listed
from calib.sheets.scores.sifting import sift
from calib.sheets.scores.standards import find_standards
from calib.sheets.scores.surroundings import surroundings
from calib.sheets.scores.words import Role, has_digit
from calib.sheets.summaries import PEOPLE_HEADING, PEOPLE_TAB, is_instructions_tab, is_notes_tab
from calib.sheets.table import filled


def no_hints(sheet: Sheet) -> SheetHint:
    return SheetHint()


def read_scores(
    sheets: Sequence[Sheet],
    indices: Sequence[IndexWords],
    hint: Callable[[Sheet], SheetHint] = no_hints,
    *,
    any_index: str | None = None,
) -> ScoresRead:
    """Values are not judged and duplicates are kept. `any_index` is the index of sheets that name none."""
    vocabulary = Vocabulary(indices)
    scopes = [Scope(sheet, hint(sheet), vocabulary, any_index) for sheet in sheets]
    by_file: dict[str, list[Part]] = defaultdict(list)
    for scope in scopes:
        by_file[scope.sheet.file] += _parts(scope)
    parts = [part for in_file in by_file.values() for part in find_owners(in_file)]
    find_indices(parts)
    entries: list[Entry] = []
    items: dict[str, str] = {}
    for part, standard in zip(parts, find_standards(parts), strict=True):
        found = list(_entries(part, standard, items))
        found = _once_each_standard(found) if part.scores.long else found
        _describe(part, found)
        entries += found
    for scope in scopes:
        if not scope.layouts:
            scope.ignored.append(f"The whole sheet: {_reason_to_skip(scope) or 'no scores were found'}")
    return ScoresRead(entries, [scope.reading() for scope in scopes])


def _reason_to_skip(scope: Scope) -> str:
    tab = scope.sheet.name or ""
    if name_key(tab) in map(name_key, scope.hint.ignore):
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
    for block in find_blocks(scope.sheet.rows, scope.vocabulary, any_table=scope.any_index is not None):
        grid = orient(block, scope)
        scores = sift(grid, scope) if grid.values[0] else None
        if scores and scores.cases and scores.series:
            around = surroundings(block.titles, scope, earlier=around)
            yield Part(scope, scores, around)


def _entries(part: Part, standard: set[str], items: dict[str, str]) -> Iterator[Entry]:
    """`standard` has the table's names for the standard; `items` the first spelling of each item."""
    scores = part.scores
    owner = part.owner.text if part.owner else ""
    default_index = part.index.text if part.index else ""
    for case in scores.cases:
        cells = scores.values[case.at]
        for series in scores.series:
            index = series.index or case.index or default_index
            name = series.name or case.name or owner
            item = series.item or case.item
            yield Entry(
                index,
                None if name in standard else name,
                case.case,
                item and items.setdefault(name_key(item), item),
                (series.component or case.component) and _component(part, index, series, case),
                series.round or case.round or part.around.round or 1,
                cells[series.at],
            )


def _component(part: Part, index: str, series: SheetLine, case: SheetLine) -> str:
    line = series if series.component else case
    if name := part.scope.vocabulary.component(index, line.component):
        return name
    known = [
        name for words in part.scope.vocabulary.indices if words.name == index for name in words.components
    ]
    raise line.label.error(
        f'"{line.component}" is not a component of {index}, which has {listed(known) or "none"}.',
        "Correct it, or leave it out.",
        *part.scope.ways("ignore", [line.label.text]),
    )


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


def _describe(part: Part, entries: list[Entry]) -> None:
    scope, scores = part.scope, part.scores
    indices, trainees, cases, items, components, rounds = (
        list(dict.fromkeys(entry[field] for entry in entries)) for field in range(6)
    )
    whose = "one rater's sheet" if part.owner else "one score a row" if scores.long else "raters side by side"
    scope.layouts.append(f"cases {'across' if scores.grid.across else 'down'}, {whose}")
    if scope.sheet.note:
        scope.read.append(scope.sheet.note)
    if scope.sheet.hidden:
        scope.read.append("The sheet is hidden, and was read like any other")
    source = f", from {part.index.source}" if part.index and part.index.source else ""
    scope.read.append(f"Index: {listed(map(str, indices))}{source}")
    source = f", from {part.owner.source}" if part.owner else ""
    if first := next((entry.cell for entry in entries if entry.trainee is None), None):
        scope.read.append(f"Standard: starts at {first.address}{source if trainees == [None] else ''}")
    if names := [str(name) for name in trainees if name is not None]:
        scope.read.append(f"{'Trainees' if names[1:] else 'Trainee'}: {listed(names)}{source}")
    strip = next((s.heading for s in scores.grid.row_strips if s.role is Role.CASE), "the headings")
    scope.read.append(f"Cases: {len(cases):,}, from {strip}")
    for title, found in (("Items", items), ("Components", components)):
        if any(found):
            scope.read.append(f"{title}: {listed(str(one) or 'the total' for one in found)}")
    if rounds != [1]:
        scope.read.append(f"Rounds: {listed(map(str, rounds))}")
