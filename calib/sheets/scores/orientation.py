"""Which way round a table is, and the labels of its rows and columns."""

from dataclasses import dataclass

from calib.sheets.cells import Cell, heading_key
from calib.sheets.scores import words
from calib.sheets.scores.blocks import Block, Row
from calib.sheets.scores.keys import (
    Strip,
    across_keys,
    down_keys,
    key_columns,
    mostly,
    rank_of,
    role_of,
    sample,
)
from calib.sheets.scores.scope import Scope
from calib.sheets.scores.words import Role, has_digit, key_heading
from calib.sheets.summaries import is_remark, is_summary
from calib.sheets.table import ARRAY, filled


@dataclass(frozen=True)
class OrientedTable:
    """A table's values, with the labels of its rows and of its columns."""

    across: bool  # the cases are in the columns
    row_strips: list[Strip]
    column_strips: list[Strip]
    values: list[Row]


def orient(block: Block, scope: Scope) -> OrientedTable:
    stack = [*block.above, block.header, *block.below]
    used = [at for at in range(len(block.header)) if not all(row[at].blank for row in (*stack, *block.body))]
    wanted = [at for at in used if not scope.told_to_ignore(block.header[at])] or used
    keys, first = key_columns(block, wanted, scope), wanted[0]
    if block.header[0].numeric and not keys and scope.sheet.file != ARRAY:
        raise block.header[0].error(
            "The table has no row of headings.",
            "Add one, such as Case, Standard and the trainees' names, or leave the sheet out.",
            *scope.ways_to_skip(),
        )
    across = _is_across(block, keys, first, scope)
    strips = across_keys(block, keys, first) if across else down_keys(block, keys, first, scope)
    for at in sorted(keys.keys() - strips.keys()):
        scope.ignore(keys[at], "another column labels the rows", column=True)
    columns = [at for at in used if at not in strips and at not in keys]
    heads = [Strip(_head_role(row, first), _over(row, columns, row in block.above)) for row in stack]
    return OrientedTable(
        across, list(strips.values()), heads, [[row[at] for at in columns] for row in block.body]
    )


def _over(row: Row, columns: list[int], spans: bool) -> Row:
    """The headings of `columns`. One that spans them may start further left, over the labels."""
    cells = [row[at] for at in columns]
    if spans and cells and cells[0].blank:
        left = [cell for cell in filled(row[: columns[0]]) if not key_heading(cell.text)]
        cells[:1] = left[-1:] or cells[:1]
    return cells


def _head_role(row: Row, first: int) -> Role:
    """A row of headings may say in its first cell what it holds, as `Round, 1, 1, 2, 2` does."""
    role = role_of(row[first])
    alone = not any(key_heading(cell.text) for cell in row[first + 1 :])
    return role if alone and role in (Role.ROUND, Role.INDEX) else Role.ANY


def _is_across(block: Block, keys: dict[int, Cell], first: int, scope: Scope) -> bool:
    if scope.hint.layout:
        return scope.hint.layout == "cases-across"
    roles = {role_of(cell) for cell in keys.values() if rank_of(cell) != words.WEAK_CASE_RANK}
    if {Role.CASE, Role.RATER} <= roles or scope.sheet.file == ARRAY:
        return False
    headings = _value_headings(block, keys, first)
    if sum(words.names_case(cell.text) for cell in [*headings, block.header[first]]) >= 2:
        return True
    cells = sample(block, next((at for at, cell in keys.items() if role_of(cell) is Role.RATER), first))
    top, side = ([scope.vocabulary.parse(c.text, components=True).rest for c in x] for x in (headings, cells))
    if not any(top) or _are_raters(top, scope):
        return False
    if _are_raters(side, scope):
        return True
    top_numbered = mostly([has_digit(text) for text in top if text])
    if Role.RATER in roles:
        return top_numbered or not mostly([cell.numeric for cell in cells])
    if not top_numbered or mostly([words.names_case(text) for text in side]):
        return False
    if not mostly([has_digit(text) for text in side]):
        return True
    if Role.CASE in roles and (scope.any_index or not mostly([cell.numeric for cell in headings])):
        return False
    raise block.header[first].error(
        "Both the rows and the columns are numbered, so it is unclear which are the cases.",
        "Write Case before each case's number, or say which way the cases run.",
        *scope.ways("layout", "cases-down"),
        *scope.ways("layout", "cases-across"),
    )


def _are_raters(labels: list[str], scope: Scope) -> bool:
    numbered = [words.NUMBERED_RATER.fullmatch(heading_key(label)) is not None for label in labels]
    return mostly(numbered) or any(map(scope.names_standard, labels))


def _value_headings(block: Block, keys: dict[int, Cell], first: int) -> list[Cell]:
    rows = (*block.above, block.header, *block.below)
    cells = [cell for row in rows for at, cell in enumerate(row) if at not in keys and at != first]
    return [cell for cell in filled(cells) if not is_remark(cell.text) and not is_summary(cell.text)]
