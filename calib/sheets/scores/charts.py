"""A chart has a case in each row and its items across: an index's own items, or teeth."""

import re
from dataclasses import replace

from calib.sheets.cells import Cell, heading_key
from calib.sheets.scores import words
from calib.sheets.scores.blocks import Block, Row
from calib.sheets.scores.keys import KeyColumn, Keys, Strip, mostly, sample
from calib.sheets.scores.scope import Scope, listed
from calib.sheets.scores.words import Role
from calib.sheets.summaries import is_remark, is_summary
from calib.sheets.table import filled

SURFACE = "[modblpvi]{1,2}"
TOOTH = re.compile(rf"(?:tooth )?(?:[1-4][1-8]|[5-8][1-5]|[ul][lr] ?[1-8a-e])(?: ?{SURFACE})?")
TOOTH_COUNT = re.compile("(?:total )?(?:d3?[me]?f|[dmf])[ts]?")
FEWEST_TEETH = 4


def is_tooth(text: str) -> bool:
    return TOOTH.fullmatch(heading_key(text)) is not None


def with_surfaces(block: Block) -> Block:
    """A row of surfaces under the teeth is a heading, although B and D may be codes too."""
    row = block.body[0]
    if not row[0].blank:
        return block
    surfaces = [re.fullmatch(SURFACE, heading_key(cell.text)) is not None for cell in filled(row)]
    teeth = [is_tooth(cell.text) for cell in filled(block.header)]
    if all(surfaces) and mostly(teeth) and block.body[1:] and not block.below:
        return replace(block, below=[row], body=block.body[1:])
    return block


def item_rows(block: Block, keys: Keys, first: int, scope: Scope) -> list[Row]:
    """The rows of headings that name items. There are two where surfaces stand under their tooth."""
    roles = {key.role for key in keys.values()}
    if scope.any_index or scope.hint.sealed is not None or scope.hint.layout == "cases-across":
        return []
    stack = [*block.above, block.header, *block.below]
    texts = [
        [c.text for at, c in enumerate(row) if at not in keys and at != first and c.text] for row in stack
    ]
    if down := [at for at, key in keys.items() if key.role is Role.ITEM and sample(block, at)]:
        _refuse_misnamed_item(block, keys, down, scope)
        return []
    if stack[1:] and mostly([re.fullmatch(SURFACE, heading_key(text)) is not None for text in texts[-1]]):
        return stack[-2:] if mostly(list(map(is_tooth, texts[-2]))) else []
    headings = texts[-1]
    named = [text for text in headings if scope.vocabulary.is_item(text)]
    worded = sum(not text.isdecimal() for text in named) > 1
    if any(scope.names_standard(text) for text in headings if text not in named):
        return []
    if worded:
        return stack[-1:]
    if named[1:] and 2 * len(named) > len(headings) and _is_whole_index(named, scope):
        return stack[-1:]
    teeth = list(map(is_tooth, headings))
    if sum(teeth) < FEWEST_TEETH or not mostly(teeth) or Role.CASE not in roles:
        return []
    # A run of cases numbered 11 to 30 has a 19 and a 20, and rows of names are raters.
    numbers = all(is_tooth(text) for text in headings if text.isdecimal())
    side = [cell.text for cell in sample(block, min(at for at in keys if keys[at].role is Role.CASE))]
    raters = any(scope.names_standard(t) or words.NUMBERED_RATER.fullmatch(heading_key(t)) for t in side)
    cases = Role.RATER in roles or (mostly(list(map(words.has_digit, side))) and not raters)
    return stack[-1:] if numbers and cases else []


def _refuse_misnamed_item(block: Block, keys: Keys, columns: list[int], scope: Scope) -> None:
    """Here the cell with the name is still known. Later checks can point only to its scores."""
    vocabulary, at = scope.vocabulary, columns[0]
    if columns[1:] or any(index.declared and not index.items for index in vocabulary.indices):
        return
    rows = [row for row in block.body if not row[at].blank and row[at].text != block.header[at].text]
    strays = [row for row in rows if not vocabulary.is_item(row[at].text)]
    for row in strays if 2 * len(strays) < len(rows) else ():
        labels, values = [row[key] for key in keys], [c for other, c in enumerate(row) if other not in keys]
        aside = any(is_summary(c.text) or is_remark(c.text) or scope.told_to_ignore(c) for c in labels)
        if not aside and any(map(vocabulary.is_score, values)):
            items = listed(item for index in vocabulary.indices for item in index.items)
            raise row[at].error(
                f'"{row[at].text}" is not an item of this index. Its items are {items}.',
                "Correct the name, or leave the row out.",
                *scope.ways("ignore", [row[at].text]),
            )


def _is_whole_index(named: list[str], scope: Scope) -> bool:
    """Numbers could be another index's cases, unless they are just about all the items of one."""
    sizes = [len(index.items) for index in scope.vocabulary.indices if index.items]
    others = any(index.declared and not index.items for index in scope.vocabulary.indices)
    return not others or len(set(named)) in sizes


def is_one_case(block: Block, keys: Keys, scope: Scope, *, chart: bool) -> bool:
    """No column is headed as the cases, and a rater or one of the index's items tells the rows apart."""
    roles = {at: key.role for at, key in keys.items()}
    if Role.CASE in roles.values() or scope.any_index is not None or scope.hint.sealed is not None:
        return False
    items = [cell.text for at in roles if roles[at] is Role.ITEM for cell in sample(block, at)]
    labels = [tuple(row[at].text for at in keys) for row in block.body]
    told_apart = Role.RATER in roles.values() if chart else mostly(list(map(scope.vocabulary.is_item, items)))
    return told_apart and len(set(labels)) > 0.75 * len(labels)


def unnamed_case(block: Block, keys: Keys, scope: Scope) -> Keys:
    """Where each rater of a chart has several rows, a column before the items says which case each is."""
    roles = {key.role for key in keys.values()}
    at = next((at for at in range(len(block.header)) if at not in keys), 0)
    heading = block.header[at]
    if Role.CASE in roles or Role.RATER not in roles or scope.vocabulary.is_item(heading.text):
        return {}
    return {} if is_tooth(heading.text) else {at: KeyColumn(Role.CASE, 0, heading)}


def only_case(block: Block, at: int, scope: Scope) -> Strip:
    """The one case of a table, which its title may name."""
    titles = [cell.text for row in block.titles for cell in filled(row)]
    found = (words.NAMED_CASE.search(text) for text in (*titles, scope.sheet.name or "", scope.sheet.file))
    case = next((named[1] for named in found if named), "1")
    cells: list[Cell] = [row[at]._replace(value=case) for row in block.body]
    return Strip(Role.CASE, cells, block.header[at], f"the sheet as a whole, taken as case {case}")
