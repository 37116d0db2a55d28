"""Acceptable ranges that come as two raters would: in two rows or tabs, or under unknown headings."""

from collections.abc import Iterator
from itertools import chain, product

import numpy as np

from calib.sheets.cells import heading_key
from calib.sheets.entries import A_SUMMARY, NOT_SCORES
from calib.sheets.roles.doubts import Doubt
from calib.sheets.roles.precedence import STANDARD
from calib.sheets.scores.ranges import ENDS, is_about_standard, range_cell, shared_words
from calib.sheets.scores.raters import RaterLine
from calib.sheets.scores.room import TRAINEE, RoomTable

FEWEST_SPANS = 6


def with_range_lines(by_part: list[list[RaterLine]]) -> list[list[RaterLine]]:
    """Each pair such as `Standard min` and `Standard max` becomes one line, the standard."""
    lines = [line for line in chain(*by_part) if not line.part.scope.any_index]
    joined: set[RaterLine] = set()
    for low, high in product(*([line for line in lines if _is_end(line, end)] for end in ENDS)):
        scope, rest = low.part.scope, shared_words(low.name, high.name, low.part.scope)
        declared = scope.declared(low.name) == "least" and high.part.scope.declared(high.name) == "greatest"
        alike = (low.index, low.round, set(low.slots)) == (high.index, high.round, set(high.slots))
        if alike and high not in joined and (declared or (rest and is_about_standard(rest, scope))):
            greatest = dict(zip(high.slots, high.cells, strict=True))
            pairs = zip(low.slots, low.cells, strict=True)
            low.cells = [range_cell(cell, greatest[slot], None) for slot, cell in pairs]
            scope.read.append(f'"{low.name}" to "{high.name}" is the range of acceptable scores')
            low.name, low.aside = "Standard", ""
            joined.add(high)
    return [[line for line in own if line not in joined] for own in by_part]


def _is_end(line: RaterLine, end: str) -> bool:
    scope = line.part.scope
    worded = ENDS[end].search(heading_key(line.name)) is not None and scope.hint.sealed is None
    return scope.declared(line.name) == end or (worded and not scope.declared(line.name))


def doubt_range(room: RoomTable) -> Iterator[Doubt]:
    """Two lines next to a standard of items, which always enclose it, may be its acceptable range."""
    has_items = any(slot[1] for slot in room.slots)
    for at in room.rows(STANDARD) if has_items and room.scope.any_index is None else ():
        for low, high in ((at + 1, at + 2), (at - 1, at + 1), (at - 2, at - 1)):
            pair = room.lines[max(low, 0) : high + 1 : high - low]
            if low < 0 or not pair[1:] or not all(_is_unknown(one, room.lines[at], room) for one in pair):
                continue
            least, standard, greatest = room.values[[low, at, high]]
            encloses = not ((standard < least) | (standard > greatest)).any()
            if encloses and ((least < greatest) & ~np.isnan(standard)).sum() >= FEWEST_SPANS:
                names, scope = [one.name for one in pair], pair[0].part.scope
                question = f'Are "{names[0]}" and "{names[1]}" the least and greatest acceptable score?'
                ways = (
                    scope.way_to_declare(dict(zip(ENDS, names, strict=True))),
                    *scope.ways("trainees", names),
                )
                why, labels = "The standard always lies between them.", [one.label for one in pair]
                yield Doubt("standard", names[0], f"{question} {why}", labels, ways, None, (pair[0].index,))


def _is_unknown(line: RaterLine, standard: RaterLine, room: RoomTable) -> bool:
    """Neither the roster, the settings nor arithmetic says what it is."""
    guessed = line.role == TRAINEE or line.aside in (A_SUMMARY, NOT_SCORES)
    known = room.listed(line.name) or line.part.scope.declared(line.name)
    return line.part is standard.part and guessed and not known
