"""Which way round a table is, and the labels of its rows and columns."""

from dataclasses import dataclass

import numpy as np

from calib.errors import InputError
from calib.sheets.cells import Cell, heading_key
from calib.sheets.entries import AS_ASKED
from calib.sheets.roles import patterns
from calib.sheets.scores import words
from calib.sheets.scores.blocks import Block, Row
from calib.sheets.scores.charts import is_one_case, item_rows, only_case, unnamed_case, with_surfaces
from calib.sheets.scores.crossing import long_keys
from calib.sheets.scores.keys import (
    BY_ORDER,
    MOST_ROUNDS,
    SAMPLE,
    Keys,
    Strip,
    across_keys,
    down_keys,
    key_columns,
    mostly,
    sample,
    shared_keys,
)
from calib.sheets.scores.ranges import with_ranges
from calib.sheets.scores.scope import Scope
from calib.sheets.scores.unknown import form_keys, is_form, name_columns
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
    header_row: int
    other_words: list[tuple[Cell, Row]]  # each other column that starts with a word, under its heading

    @property
    def unlabelled(self) -> bool:
        """Whether only their order tells the rows apart."""
        return any(strip.heading == BY_ORDER for strip in self.row_strips)


def orient(block: Block, scope: Scope) -> OrientedTable:
    block = with_ranges(with_surfaces(block), scope)
    stack = [*block.above, block.header, *block.below]
    rows = [*stack, *block.body]
    used = [
        at for at, cell in enumerate(block.header) if not (cell.blank and all(row[at].blank for row in rows))
    ]
    wanted = [at for at in used if not scope.told_to_ignore(block.header[at])] or used
    wanted = [
        at
        for at in wanted
        if not words.BOOKKEEPING.fullmatch(block.header[at].text) or scope.key_of(block.header[at])
    ] or wanted
    keys, first = key_columns(block, wanted, scope), wanted[0]
    if block.header[0].numeric and not keys and scope.sheet.file != ARRAY:
        raise block.header[0].error(
            "The table has no row of headings.",
            "Add one, such as Case, Standard and the trainees' names, or leave the sheet out.",
            *scope.ways_to_skip(),
        )
    chart = item_rows(block, keys, first, scope)
    keys |= {} if chart else long_keys(block, keys, wanted, scope)
    across = not chart and _is_across(block, keys, first, scope)
    keys |= form_keys(block, keys, first, scope) if across else {}
    if not across and is_one_case(block, keys, scope, chart=bool(chart)):
        strips = shared_keys(block, keys) | {-1: only_case(block, first, scope)}
    else:
        keys |= unnamed_case(block, keys, scope) if chart else {}
        strips = across_keys(block, keys, first) if across else down_keys(block, keys, first, scope)
    for at in sorted(keys.keys() - strips.keys()):
        why = AS_ASKED if keys[at].role is Role.GROUP else "another column labels the rows"
        scope.ignore(keys[at].heading, why, column=True)
        scope.mark(
            [block.header[at].column], "group" if keys[at].role is Role.GROUP else "label", column=True
        )
    columns = [at for at in used if at not in strips and at not in keys]
    if (
        block.header[first].blank
        and first in columns[:1]
        and first + 1 in strips
        and _counts_rows(block, first)
    ):
        scope.ignore(block.header[columns.pop(0)], "a count of the rows", column=True)  # as R and pandas add
    for at, strip in strips.items():
        role = {Role.ANY: "trainee", Role.STAGE: "case"}.get(strip.role, strip.role.value)
        scope.mark([strip.label.column] * (at >= 0), role, column=True)
    scope.mark((row[0].row for row in stack), "heading")
    heads = [
        Strip(
            Role.CHART if row in chart else _head_role(row, first),
            _over(row, columns, row in block.above),
            row[first],
        )
        for row in stack
    ]
    values = [[row[at] for at in columns] for row in block.body]
    named = any(strip.role is Role.RATER for strip in strips.values())
    starts = {at: _start(block, at) for at in wanted if named and at not in strips}
    wordy = [at for at, cell in starts.items() if cell and not scope.vocabulary.is_score(cell)]
    other_words = [(block.header[at], [row[at] for row in block.body]) for at in wordy]
    return OrientedTable(across, list(strips.values()), heads, values, stack[-1][0].row, other_words)


def _start(block: Block, at: int) -> Cell | None:
    return next((row[at] for row in block.body[:20] if not row[at].blank), None)


def _counts_rows(block: Block, at: int) -> bool:
    ids = [cell.text for cell in sample(block, at)]
    return len(set(ids)) == len(ids) and all(map(str.isdecimal, ids))


def _over(row: Row, columns: list[int], spans: bool) -> Row:
    """The headings of `columns`. One that spans them may start further left, over the labels."""
    cells = [row[at] for at in columns]
    if spans and cells and cells[0].blank:
        left = [cell for cell in filled(row[: columns[0]]) if not key_heading(cell.text)]
        cells[:1] = left[-1:] or cells[:1]
    return cells


def _head_role(row: Row, first: int) -> Role:
    """A row of headings may say in its first cell what it holds, as `Round, 1, 1, 2, 2` does."""
    role = (key_heading(row[first].text) or (Role.ANY,))[0]
    alone = not any(key_heading(cell.text) for cell in row[first + 1 :])
    return role if alone and role in (Role.ROUND, Role.INDEX) else Role.ANY


def _is_across(block: Block, keys: Keys, first: int, scope: Scope) -> bool:
    if scope.hint.layout:
        return scope.hint.layout == "cases-across"
    roles = {key.role for key in keys.values() if key.rank != words.WEAK_CASE_RANK}
    if {Role.CASE, Role.RATER} <= roles or scope.sheet.file == ARRAY or scope.declares("case"):
        return False
    headings = _value_headings(block, keys, first)
    if sum(words.names_case(cell.text) for cell in [*headings, block.header[first]]) >= 2:
        return True
    worded_columns = [at for at in name_columns(block, keys, first, scope) if at != first]
    if sum(cell.numeric for cell in headings) < patterns.FEWEST:  # else they could be patients' names
        worded_columns = [
            at for at in worded_columns if _are_raters([c.text for c in sample(block, at)], scope)
        ]
    raters = [at for at, key in keys.items() if key.role is Role.RATER]
    cells = sample(block, [*raters, *worded_columns, first][0])
    top, side = ([scope.vocabulary.parse(c.text, components=True).rest for c in x] for x in (headings, cells))
    if not any(top) or _are_raters(top, scope):
        return False
    if Role.ITEM in roles and Role.RATER in roles and len(headings) == 1:
        return False  # `Item, Rater, Category`
    if _are_raters(side, scope) and _has_own_cases(block, keys, first, cells, scope):
        return False
    if _are_raters(side, scope) or (is_form(block, first) and not scope.any_index):
        return True
    top_numbered, side_numbered = (
        mostly([has_digit(text) for text in texts if text]) for texts in (top, side)
    )
    worded: bool | None
    if Role.RATER in roles:
        worded = top_numbered or not mostly([cell.numeric for cell in cells])
    elif not top_numbered or mostly([words.names_case(text) for text in side]):
        worded = False
    else:
        worded = True if not side_numbered else None
    if scope.any_index:
        return _across_by_numbers(
            block, keys, first, scope, worded, bare=mostly([c.numeric for c in headings])
        )
    rounds = len(headings) <= MOST_ROUNDS and len(cells) >= patterns.ENOUGH  # as in `Poids 1, Poids 2`
    if worded is None and (not (rounds or Role.CASE in roles) or mostly([cell.numeric for cell in headings])):
        raise _unclear(block.header[first], scope, "Both the rows and the columns are numbered")
    return bool(worded)


def _has_own_cases(block: Block, keys: Keys, first: int, raters: list[Cell], scope: Scope) -> bool:
    """As in `Measurer, Child, Height 1, Height 2`, where each rater has a row for every child."""
    cases = [at for at, key in keys.items() if key.role is Role.CASE and key.rank != words.WEAK_CASE_RANK]
    repeated = len({cell.text for cell in raters}) <= len(raters) / 2
    return scope.hint.sealed is None and repeated and any(at > first and sample(block, at) for at in cases)


def _across_by_numbers(
    block: Block, keys: Keys, first: int, scope: Scope, worded: bool | None, *, bare: bool
) -> bool:
    """With no standard to show the way: raters differ less than cases do. `bare` headings are numbers."""
    columns = [at for at in range(first + 1, len(block.header)) if at not in keys][:SAMPLE]
    values = patterns.as_numbers([[row[at] for at in columns] for row in block.body[:SAMPLE]])
    steps = [
        patterns.average(np.abs(np.diff(x, axis=0)))[patterns.counted(np.diff(x, axis=0)) > 0]
        for x in (values, values.T)
    ]
    down, along = (float(np.quantile(step, 0.25)) if len(step) else np.nan for step in steps)
    heading = block.header[first]
    far_wider = len(columns) >= max(3 * len(values), patterns.ENOUGH)
    plainly_down = along < down / 1.5 and not (far_wider and len(values) < patterns.FEWEST)
    if plainly_down or (first in keys and keys[first].role is Role.CASE and not (worded and bare)):
        return False
    if down < along / 2 and worded:
        return True
    if worded and (bare or words.SURE_RATER.fullmatch(heading_key(heading.text))):
        return True
    wide = len(columns) > len(values)
    if (down < along / 3 and (worded is None or len(columns) > 3)) or (worded and down < along):
        raise _unclear(heading, scope, "The rows are more like each other than the columns are", across=wide)
    if far_wider:
        raise _unclear(heading, scope, "There are far more columns than rows", across=True)
    return False


def _unclear(corner: Cell, scope: Scope, why: str, *, across: bool = False) -> InputError:
    ways = (*scope.ways("layout", "cases-down"), *scope.ways("layout", "cases-across"))
    return corner.error(
        f"{why}, so it is unclear which are the cases.",
        "Write Case before each case's number, or say which way the cases run.",
        *(ways[::-1] if across else ways),
    )


def _are_raters(labels: list[str], scope: Scope) -> bool:
    numbered = [words.NUMBERED_RATER.fullmatch(heading_key(label)) is not None for label in labels]
    return mostly(numbered) or any(map(scope.names_standard, labels))


def _value_headings(block: Block, keys: Keys, first: int) -> list[Cell]:
    rows = (*block.above, block.header, *block.below)
    cells = [cell for row in rows for at, cell in enumerate(row) if at not in keys and at != first]
    return [
        cell
        for cell in filled(cells)
        if not is_remark(cell.text)
        and not is_summary(cell.text)
        and not words.BOOKKEEPING.fullmatch(cell.text)
    ]
