"""A form's times and names under headings that calib does not know, told by what they hold."""

import datetime
import re
from itertools import takewhile

from calib.sheets.cells import Cell, heading_key, name_key
from calib.sheets.scores.blocks import Block
from calib.sheets.scores.keys import (
    BY_CONTENT,
    SAMPLE,
    KeyColumn,
    Keys,
    mostly,
    mostly_scores,
    quoted,
    sample,
)
from calib.sheets.scores.scope import Scope
from calib.sheets.scores.words import Role, has_digit
from calib.sheets.summaries import is_remark

TIME = re.compile(r"\d[:时]\d\d")


def is_form(block: Block, first: int) -> bool:
    """Its rows start with the time at which each was sent."""
    return mostly([_is_time(cell) for cell in sample(block, first)])


def _is_time(cell: Cell) -> bool:
    return isinstance(cell.value, datetime.datetime) or TIME.search(cell.text) is not None


def _before_cases(block: Block, first: int) -> list[int]:
    return list(takewhile(lambda at: not has_digit(block.header[at].text), range(first, len(block.header))))


def name_columns(block: Block, keys: Keys, first: int, scope: Scope) -> list[int]:
    """Those of varied words, if numbered columns follow. Of two that are the same, the first."""
    before, found = _before_cases(block, first), dict[tuple[str, ...], int]()
    for at in before if len(before) + first < len(block.header) or is_form(block, first) else ():
        if at not in keys and _holds_names(block, at, scope):
            found.setdefault(tuple(name_key(cell.text) for cell in sample(block, at)), at)
    return list(found.values())


def form_keys(block: Block, keys: Keys, first: int, scope: Scope) -> Keys:
    """Where the cases run across, the names are the column of varied words, whatever comes before it."""
    if scope.hint.sealed is not None:
        return {}
    stamp = {} if first in keys else {first: KeyColumn(Role.CASE, BY_CONTENT, block.header[first])}
    if raters := [at for at, key in keys.items() if key.role is Role.RATER]:
        return stamp if raters[0] in _before_cases(block, first) and scope.declares("trainee") else {}
    found = name_columns(block, keys, first, scope)
    if found[:1] == [first] and (not found[1:] or any(block.header[at].blank for at in found)):
        return {}
    found.sort(key=lambda at: -len({cell.text for cell in sample(block, at)}))
    headings = [block.header[at] for at in found]
    if headings[1:]:
        ways = [way for cell in headings for way in scope.way_to_name("trainee", cell.text)]
        parts = not any(" " in cell.text for at in found for cell in sample(block, at))
        parts &= all(
            len({cell.text for cell in sample(block, at)}) > 0.75 * len(sample(block, at)) for at in found
        )
        parts &= {cell.text for cell in sample(block, found[0])}.isdisjoint(
            c.text for c in sample(block, found[1])
        )
        ways.insert(
            0 if parts else len(ways), *scope.way_to_name("trainee", [cell.text for cell in headings])
        )
        raise headings[0].error(
            f"{quoted(headings)} could each give the {scope.person}'s name, and they differ.",
            "Say which, or name both if they are parts of one name.",
            *ways,
        )
    mailed = any("mail" in heading_key(cell.text) for cell in block.header)
    if not (found or mailed or scope.any_index or scope.hint.trainee) and is_form(block, first):
        raise block.header[first].error(
            "The rows start with times, and no column seems to give the trainees' names.",
            "Add the names, or say which column has them.",
            *scope.way_to_name("trainee", "HEADING"),
        )
    names = {at: KeyColumn(Role.RATER, BY_CONTENT, block.header[at]) for at in found}
    return names and stamp | names


def _holds_names(block: Block, at: int, scope: Scope) -> bool:
    cells, heading = sample(block, at), block.header[at].text
    worded = mostly([not (_is_time(cell) or cell.numeric or "@" in cell.text) for cell in cells])
    worded &= not mostly_scores(block, at, scope)
    varied = len({cell.text for cell in cells}) > min(len(block.body), SAMPLE) / 2
    return worded and varied and not (is_remark(heading) or scope.declared(heading))
