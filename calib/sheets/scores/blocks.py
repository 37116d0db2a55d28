"""Finding the tables on a score sheet: one, or several below or beside each other."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from calib.sheets.cells import Cell, heading_key, name_key
from calib.sheets.scores import words
from calib.sheets.scores.labels import SURE, Vocabulary, standard_strength
from calib.sheets.scores.scope import Scope
from calib.sheets.scores.words import Role, has_digit, key_heading
from calib.sheets.summaries import is_remark, is_summary
from calib.sheets.table import filled, header_position

Row = list[Cell]
MOST_HEADER_ROWS = 4


@dataclass
class Block:
    titles: list[Row]
    header: Row  # the row with the heading `Case`, or its like
    body: list[Row] = field(default_factory=list)
    above: list[Row] = field(default_factory=list)  # more rows of headings
    below: list[Row] = field(default_factory=list)
    samples: dict[int, Row] = field(default_factory=dict)  # of each column, once the body is settled

    def columns(self, part: slice) -> "Block":
        def cut(rows: list[Row]) -> list[Row]:
            return [row[part] for row in rows if filled(row[part])]

        titles = cut(self.titles) or self.titles
        return Block(titles, self.header[part], cut(self.body), cut(self.above), cut(self.below))


def find_blocks(scope: Scope) -> list[Block]:
    """The tables, in order. In a session, a sheet of words has none."""
    vocabulary = scope.vocabulary
    rows = [
        row for row in scope.sheet.rows if not all(cell.blank for cell in row)
    ]  # an array keeps its empty rows
    said = (own for role, own in scope.hint.columns.items() if role not in ("least", "greatest"))
    named = {name_key(heading) for headings in said for heading in headings}
    declared = (
        at for at, row in enumerate(rows) if filled(row)[1:] and any(name_key(c.text) in named for c in row)
    )
    start = next(declared, None) if named else None
    if start is None:
        start = _first_header(rows, vocabulary, scope.any_index is not None)
    if start is None:
        return []
    stacked = [Block(rows[:start], rows[start])]
    for row in rows[start + 1 :]:
        block = stacked[-1]
        if _is_plainly_body(row, block.header):
            block.body.append(row)
        elif _is_later_header(row, block.header):
            shared = len(stacked) > 1 and block.header is stacked[-2].header
            if block.body or shared:
                stacked.append(Block(_take_titles(block.body, row, vocabulary), row))
            else:  # what looked like the header is the row above it
                stacked[-1] = Block([*block.titles, block.header], row)
        elif not _is_section(row, vocabulary):
            block.body.append(row)
        elif block.body:
            stacked.append(Block([row], block.header))
        else:
            block.titles.append(row)
    return [
        part for block in _with_headings(stacked, vocabulary) for part in _side_by_side(block) if part.body
    ]


def _with_headings(stacked: list[Block], vocabulary: Vocabulary) -> list[Block]:
    """Gathers each table's rows of headings. A section with no rows but remarks is a title or a footer."""
    blocks: list[Block] = []
    waiting: list[Row] = []
    for block in stacked:
        block.titles[:0], waiting = waiting, []
        if all(is_remark(filled(row)[0].text) for row in block.body):
            waiting = block.titles + block.body
            continue
        if blocks and blocks[-1].header is block.header:
            block.above, block.below = blocks[-1].above, blocks[-1].below
        else:
            _gather_headings(block, vocabulary)
        blocks.append(block)
    if blocks:
        blocks[-1].titles += waiting
    return blocks


def _first_header(rows: list[Row], vocabulary: Vocabulary, any_table: bool) -> int | None:
    for at, row in enumerate(rows):
        if is_header(row):
            earlier = rows[:at]
            return _plain_header(earlier, vocabulary) if _has_scores(earlier, vocabulary, 3) else at
    tabular = any_table and sum(len(filled(row)) > 1 for row in rows) > 2
    return _plain_header(rows, vocabulary) if tabular or _has_scores(rows[1:], vocabulary, 1) else None


def _plain_header(rows: list[Row], vocabulary: Vocabulary) -> int:
    """For a table whose headings are none of the usual words."""
    at = header_position(rows)
    second = rows[at + 1 : at + 2]
    repeats = second and _has_repeats(second[0]) and not any(map(vocabulary.is_score, second[0]))
    return at + 1 if repeats and rows[at][0].blank and second[0][0].blank else at


def _has_scores(rows: Sequence[Row], vocabulary: Vocabulary, least: int) -> bool:
    tabular = (cells for cells in map(filled, rows) if cells[1:] and not cells[0].text.endswith(":"))
    scored = (cells for cells in tabular if any(map(vocabulary.is_score, cells[1:])) or cells[0].numeric)
    return all(next(scored, None) for _ in range(least))


def is_header(row: Row) -> bool:
    cells = filled(row)
    if not cells[1:] or (cells[0].text.endswith(":") and heading_key(cells[0].text) != "case"):
        return False
    keys = (key_heading(cell.text) for cell in cells)
    roles = {key[0] for key in keys if key and key[1] != words.WEAK_CASE_RANK}
    if Role.CASE in roles or Role.ITEM in roles:
        return True
    if any(standard_strength(cell.text) == SURE for cell in cells[1:]):
        return not any(cell.numeric for cell in cells)
    numbered = [cell for cell in cells if isinstance(cell.value, str | int | float) and has_digit(cell.text)]
    return len(numbered) >= 2 and (
        bool(roles - {Role.ROUND}) or sum(words.names_case(cell.text) for cell in numbered) >= 2
    )


def _is_plainly_body(row: Row, header: Row) -> bool:
    """A quick look that settles most rows."""
    first, heading = row[0].value, header[0].value
    if first is None or heading is None or first == heading or len(row) < 2 or row[-1].blank:
        return False
    return not isinstance(first, str) or (":" not in first and bool(first.strip()) and not key_heading(first))


def _is_later_header(row: Row, header: Row) -> bool:
    for cell, heading in zip(row, header, strict=True):
        if cell.value is not None:
            if not isinstance(cell.value, str):
                return False
            if cell.value == heading.value and not cell.numeric:
                return True
            key = key_heading(cell.text)
            if key and key[1] != words.WEAK_CASE_RANK:
                return is_header(row)
            return (
                heading.blank
                and cell.column != row[0].column
                and words.names_case(cell.text)
                and is_header(row)
            )
    return False


def labelled_values(row: Row) -> Iterator[tuple[str, str, Cell]]:
    """The label, value and cell of each `Name: Ana` in a row, whether in one cell or two."""
    cells = filled(row)
    for cell, following in zip(cells, [*cells[1:], None], strict=True):
        both = words.LABELLED.fullmatch(cell.text)
        if both and (both[2] or following is None or words.LABELLED.fullmatch(following.text)):
            yield both[1], both[2], cell
        elif following and (both or (cell is cells[0] and _is_bare_label(cells))):
            yield cell.text.rstrip(": "), following.text, following


def _is_bare_label(cells: Row) -> bool:
    """True for `Name, Ana` and `Name, Ana, Date, 12 March`, which lack their colons."""
    dated = len(cells) in (3, 4) and heading_key(cells[2].text) == "date" and not key_heading(cells[1].text)
    return key_heading(cells[0].text) is not None and (len(cells) == 2 or dated)


def _is_section(row: Row, vocabulary: Vocabulary) -> bool:
    """A line such as `ICON`, `Round 2` or `Name: Ben` between the rows of a table."""
    first = next(cell for cell in row if not cell.blank)
    if not isinstance(first.value, str) or first.numeric:
        return False
    if ":" in first.value:
        keys = (key_heading(label) for label, _, _ in labelled_values(row))
        return any(key and key[0] in (Role.RATER, Role.INDEX, Role.ROUND) for key in keys)
    label = vocabulary.parse(first.text)
    return bool(label.indices or label.round) and not label.rest and len(filled(row)) == 1


def _take_titles(body: list[Row], header: Row, vocabulary: Vocabulary) -> list[Row]:
    """Removes from the end of a table the rows that introduce the next."""
    titles: list[Row] = []
    while body and len(titles) < MOST_HEADER_ROWS:
        cells = filled(body[-1])
        spans = body[-1][header.index(filled(header)[0])].blank
        prose = not cells[1:] or cells[0].text.endswith(":")
        if any(map(vocabulary.is_score, cells)) or not (spans or prose):
            break
        titles.insert(0, body.pop())
    return titles


def _gather_headings(block: Block, vocabulary: Vocabulary) -> None:
    while block.body and len(block.below) < MOST_HEADER_ROWS and _continues_header(block, vocabulary):
        block.below.append(block.body.pop(0))
    while block.titles and len(block.above) < MOST_HEADER_ROWS and _groups_header(block, vocabulary):
        block.above.insert(0, block.titles.pop())


def _continues_header(block: Block, vocabulary: Vocabulary) -> bool:
    row = block.body[0]
    corner = row[block.header.index(filled(block.header)[0])]
    keys = key_heading(corner.text), key_heading(filled(block.header)[0].text)
    if keys[0] and keys[1] and keys[0][0] != keys[1][0] and keys[0][1] != words.WEAK_CASE_RANK:
        return True
    cells = filled(row)
    if not corner.blank or (any(map(vocabulary.is_score, cells)) and not _counts_up(cells)):
        return False
    last = (block.below or [block.header])[-1]
    spanned = any(heading.blank and not cell.blank for heading, cell in zip(last, row, strict=True))
    return (spanned or _has_repeats(last)) and len(cells) > 1


def _counts_up(cells: Row) -> bool:
    return [cell.text for cell in cells[:4]] == ["1", "2", "3", "4"]


def _groups_header(block: Block, vocabulary: Vocabulary) -> bool:
    """Whether the last title is really a row of headings that span several columns."""
    row = block.titles[-1]
    cells = filled(row)
    if any(words.LABELLED.fullmatch(cell.text) for cell in cells) or is_remark(cells[0].text):
        return False
    lower = [*block.above, block.header, *block.below]
    if key_heading(cells[0].text) and len(cells) > 2:
        return not _is_bare_label(cells)
    if len(cells) == 1:
        stages = vocabulary.has_stages(cell.text for cell in lower[0])
        return cells[0].column > filled(block.header)[0].column and (stages or _has_repeats(lower[0]))
    labels = [vocabulary.parse(cell.text) for cell in cells]
    if all(label.indices or label.round or vocabulary.stage_of(label.rest) for label in labels):
        return True
    spans = row[block.header.index(filled(block.header)[0])].blank
    return (spans and not next(labelled_values(row), None)) or _has_repeats(lower[0])


def _has_repeats(row: Row) -> bool:
    keys = [heading_key(cell.text) for cell in filled(row) if not is_summary(cell.text)]
    return len(set(keys)) < len(keys)


def _side_by_side(block: Block) -> list[Block]:
    """Splits where the first heading comes again."""
    first = heading_key(filled(block.header)[0].text)
    starts = [at for at, cell in enumerate(block.header) if heading_key(cell.text) == first]
    if len(starts) < 2 or not key_heading(first):
        return [block]
    parts = [block.columns(slice(*edges)) for edges in pairwise([0, *starts[1:], len(block.header)])]
    for part in parts:
        if all(len(filled(row)) == 1 for row in part.above):  # what stands alone above a table is its title
            part.titles, part.above = part.titles + part.above, []
    return parts
