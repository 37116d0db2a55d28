"""Which columns of a table hold labels, such as case IDs and names, instead of scores."""

from collections.abc import Sequence
from typing import NamedTuple

from calib.sheets.cells import Cell, case_id, column_letters, heading_key, name_key
from calib.sheets.scores import words
from calib.sheets.scores.blocks import Block, Row
from calib.sheets.scores.scope import Scope
from calib.sheets.scores.words import Role, has_digit, key_heading
from calib.sheets.summaries import is_remark, is_summary, is_sure_summary
from calib.sheets.table import ARRAY, filled

LONGEST_SCALE = 10  # more distinct values than this are IDs and not ratings
SAMPLE = 200  # cells enough to judge what a column holds


class Strip(NamedTuple):
    """A row or column of labels, with one cell for each line of the table that it crosses."""

    role: Role
    cells: Sequence[Cell]
    heading: str = ""


def role_of(heading: Cell) -> Role:
    return (key_heading(heading.text) or (Role.ANY, 0))[0]


def rank_of(heading: Cell) -> int:
    return (key_heading(heading.text) or (Role.ANY, 0))[1]


def sample(block: Block, at: int) -> list[Cell]:
    cells = (row[at] for row in block.body[:SAMPLE])
    return [cell for cell in cells if not cell.blank and not is_sure_summary(cell.text)]


def mostly(flags: Sequence[bool]) -> bool:
    return sum(flags) > len(flags) / 2


def key_columns(block: Block, used: list[int], scope: Scope) -> dict[int, Cell]:
    """The heading of each column of labels."""
    stack = [*block.below, *block.above, block.header]
    keys = {
        at: row[at]
        for at in used
        for row in stack
        if key_heading(row[at].text) and not scope.vocabulary.is_own_word(row[at].text)
    }
    others = filled([row[at] for row in stack for at in used if at not in keys])
    return {at: cell for at, cell in keys.items() if not _holds_scores(at, block, keys, others, scope)}


def _holds_scores(at: int, block: Block, keys: dict[int, Cell], others: Row, scope: Scope) -> bool:
    """Whether a column is scores despite its heading: `Case, Standard, Trainee`, or the initials NR."""
    heading = keys[at]
    scored = mostly([scope.vocabulary.is_score(cell) for cell in sample(block, at)])
    case = next((other for other in keys if role_of(keys[other]) is Role.CASE), 0)
    if role_of(heading) is Role.CASE:
        among_scores = at > case and any(cell.column < heading.column for cell in others)
        return scored and among_scores and rank_of(heading) == words.WEAK_CASE_RANK
    if role_of(heading) in (Role.ROUND, Role.INDEX):
        return scored and not others and at == max(keys)
    if role_of(heading) is not Role.RATER or at == case:
        return False
    labels = [scope.vocabulary.parse(c.text, components=True) for c in others if not is_remark(c.text)]
    labels = [label for label in labels if not scope.names_standard(label.rest)]
    no_other_keys = all(role_of(cell) in (Role.CASE, Role.RATER) for cell in keys.values())
    if no_other_keys and len({row[case].value for row in block.body}) <= len(block.body) / 2:
        return False  # each case comes once for each of its raters
    if others and not labels:  # beside the standard alone, even words are ratings
        return scored or at == max(keys)
    has_score_column = any(not label.rest and not label.total for label in labels)
    has_case_columns = len(labels) > 1 and mostly([has_digit(label.rest) for label in labels])
    return scored and not has_score_column and not has_case_columns


def _best(keys: dict[int, Cell], role: Role, block: Block) -> list[int]:
    """The columns of a role that hold something, the likeliest first."""
    found = [at for at, cell in keys.items() if role_of(cell) is role]
    return sorted([at for at in found if sample(block, at)], key=lambda at: rank_of(keys[at]))


def _strip(block: Block, at: int, role: Role) -> Strip:
    name = f'column {column_letters(block.header[at].column)} ("{block.header[at].text}")'
    return Strip(role, [row[at] for row in block.body], name.removesuffix(' ("")'))


def _shared_keys(block: Block, keys: dict[int, Cell]) -> dict[int, Strip]:
    strips = {at: _strip(block, at, Role.ITEM) for at in sorted(_best(keys, Role.ITEM, block))}
    for role in (Role.INDEX, Role.ROUND, Role.COMPONENT):
        strips |= {at: _strip(block, at, role) for at in _best(keys, role, block)[:1]}
    raters = _best(keys, Role.RATER, block)
    parts = [at for at in raters if words.NAME_PART.fullmatch(heading_key(keys[at].text))]
    parts.sort(key=lambda at: not heading_key(keys[at].text).startswith(("first", "given", "fore")))
    chosen = parts if raters[:1] and raters[0] in parts else raters[:1]
    return strips | {at: _strip(block, at, Role.RATER) for at in chosen}


def across_keys(block: Block, keys: dict[int, Cell], first: int) -> dict[int, Strip]:
    strips = _shared_keys(block, keys)
    if any(strip.role is Role.RATER for strip in strips.values()):
        return strips
    emails = [at for at, cell in enumerate(block.header) if "mail" in heading_key(cell.text)]
    if emails and any("@" in cell.text for cell in sample(block, emails[0])):
        return strips | {emails[0]: _strip(block, emails[0], Role.RATER)}
    if words.names_case(block.header[first].text) or any(is_remark(cell.text) for cell in block.header[:2]):
        return strips
    # The labels stand left of the first case, under no heading or under `Case`.
    labels = [at for at in range(first, len(block.header)) if at == first or block.header[at].blank]
    leading = [at for count, at in enumerate(labels) if at == first + count and at not in strips]
    return strips | {at: _strip(block, at, Role.ANY) for at in leading}


def down_keys(block: Block, keys: dict[int, Cell], first: int, scope: Scope) -> dict[int, Strip]:
    strips = _shared_keys(block, keys)
    cases = _best(keys, Role.CASE, block)
    items = [at for at, strip in strips.items() if strip.role is Role.ITEM]
    if cases or items:
        at = (cases or items)[0]
    elif len(strips) == 1 and first in strips and strips[first].role is Role.RATER:
        at = first  # `Name` or `Participant`, for the people who were scored
    else:
        at = next((at for at in range(first, len(block.header)) if at not in strips), first)
        if not _holds_case_ids(block, at, scope):
            return strips | {-1: _row_numbers(block, at, scope)}
    if at > first and first not in keys and block.header[first].blank:
        labels = [scope.vocabulary.parse(cell.text) for cell in sample(block, first)]
        if labels and all(label.indices or label.round for label in labels):
            strips[first] = _strip(block, first, Role.ANY)
    return strips | {at: _strip(block, at, Role.CASE)}


def _holds_case_ids(block: Block, at: int, scope: Scope) -> bool:
    """For a column whose heading is no usual word for a case."""
    heading = block.header[at]
    if scope.sheet.file == ARRAY:
        return False
    if scope.hint.layout:
        return True
    rest = scope.vocabulary.parse(heading.text).rest
    if not heading.blank and (not rest or words.NUMBERED_RATER.fullmatch(heading_key(rest))):
        return False
    if scope.names_standard(rest) and name_key(rest) not in ("reference", "ref", "key"):
        return False
    cells = [cell for cell in sample(block, at) if not is_summary(cell.text)]
    ids = list(dict.fromkeys(case_id(cell.text) for cell in cells))
    if heading.blank or not cells:
        return True
    if not mostly([scope.vocabulary.is_score(cell) for cell in cells]):
        return scope.any_index is None or len(ids) == len(cells) or len(ids) > LONGEST_SCALE
    if scope.any_index is not None and len(filled(block.header)) == 2:
        return False  # agreement takes two raters
    numbers = sorted(int(case) for case in ids if case.isdecimal())
    counts = len(numbers) == len(ids) and numbers[-1] - numbers[0] < 1.25 * len(ids)
    in_order = ids == list(map(str, numbers)) and len(ids) > LONGEST_SCALE
    return counts and (len(ids) == len(cells) or in_order)


def _row_numbers(block: Block, at: int, scope: Scope) -> Strip:
    """Position may stand for the case only where no other sheet is joined to this one."""
    if scope.any_index is None:
        raise block.header[at].error(
            "No column is headed Case, so the scores cannot be matched to the standard's.",
            "Head the column of case IDs Case, or leave the sheet out.",
            *scope.ways_to_skip(),
        )
    cells = [row[at]._replace(value=row[at].row - block.header[at].row) for row in block.body]
    return Strip(Role.CASE, cells, "the order of the rows, as no column is headed Case")
