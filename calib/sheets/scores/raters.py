"""Each rater's scores in each table, whatever the layout. These are the lines that the rules weigh."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, repeat
from operator import itemgetter

from calib.sheets.cells import Cell, heading_key, name_key
from calib.sheets.entries import Entry
from calib.sheets.scores.lines import SheetLine
from calib.sheets.scores.owners import Part
from calib.sheets.scores.scope import listed

Slot = tuple[str, str, str]  # case, item and component
CASE_WORD = re.compile(r"^[^\W\d]{2,}[ _.-]*0*(?=\d)")


@dataclass(eq=False)
class RaterLine:
    """One name's scores for one index and round, in one table."""

    part: Part
    index: str
    name: str
    round: int
    label: Cell  # where the name stands, or else the first score's heading
    aside: str = ""  # why its heading suggests that it is no rater
    named_by: list[SheetLine] = field(default_factory=list)
    slots: list[Slot] = field(default_factory=list)
    cells: list[Cell] = field(default_factory=list)
    role: str = ""

    @property
    def blank(self) -> bool:
        return all(cell.blank for cell in self.cells)

    def entries(self, *, standard: bool) -> list[Entry]:
        index, name, round = self.index, None if standard else self.name, self.round
        pairs = zip(self.slots, self.cells, strict=True)
        fields = [(index, name, case, item, part, round, cell) for (case, item, part), cell in pairs]
        return list(map(tuple.__new__, repeat(Entry), fields))  # twice as quick as calling Entry


def distinct_slots(lines: Sequence[RaterLine]) -> list[Slot]:
    first = lines[0].slots
    return list(dict.fromkeys(chain(first, *(line.slots for line in lines if line.slots != first))))


def rater_lines(part: Part, items: dict[str, str]) -> list[RaterLine]:
    """`items` has the first spelling of each item."""
    scores, found = part.scores, dict[tuple[str, str, int, str], RaterLine]()
    groups: dict[tuple[str, str, int | None], list[SheetLine]] = defaultdict(list)
    for case in scores.cases:
        groups[case.index, case.name, case.round].append(case)
    slots: dict[tuple[object, ...], list[Slot]] = {}  # shared between raters, to spare time and memory
    for key, cases in groups.items():
        rows = [scores.values[case.at] for case in cases]
        for series in scores.series + scores.doubted:
            index = series.index or key[0] or (part.index.text if part.index else "")
            name = series.name or key[1] or (part.owner.text if part.owner else "")
            round = series.round or key[2] or part.around.round or 1
            stage = series.stage or part.stage
            if (kind := (key, index, stage, series.item, series.component)) not in slots:
                slots[kind] = list(_slots(part, index, series, cases, stage, items))
            by_rows = bool(key[1]) and not series.name
            label = (cases[0].name_cell if by_rows else None) or series.label
            new = RaterLine(part, index, name, round, label, series.aside)
            line = found.setdefault((index, name, round, series.aside), new)
            line.named_by += cases if by_rows else [series]
            line.slots += slots[kind]
            line.cells += map(itemgetter(series.at), rows)
    spelt = {heading_key(one.component) for one in scores.series if one.component}
    for line in found.values() if spelt and part.scope.hint.sealed is None else ():
        _join_alternatives(line, spelt)
    return [line for line in found.values() if line.index]


def match_cases(lines: Sequence[RaterLine]) -> None:
    """`Cas 1` to `Cas 30` in one table are the standard's 1 to 30, and the reverse."""
    standards = [line for line in lines if line.part.scope.names_standard(line.name)]
    cases = {slot[0] for line in standards for slot in line.slots}
    spelt = {CASE_WORD.sub("", case): case for case in cases}
    with_standard = {id(line.part) for line in standards}
    for line in lines if len(spelt) == len(cases) > 2 else ():
        if id(line.part) in with_standard or line.part.scope.hint.sealed is not None:
            continue
        if cases.isdisjoint(slot[0] for slot in line.slots):
            own = {slot[0]: CASE_WORD.sub("", slot[0]) for slot in line.slots}
            bare = spelt.keys() == cases or all(case == short for case, short in own.items())
            if (
                bare
                and len(own) == len(set(own.values()))
                and len(spelt.keys() & own.values()) >= 0.8 * len(cases)
            ):
                line.slots = [(spelt.get(own[case], case), item, part) for case, item, part in line.slots]


def _slots(
    part: Part, index: str, series: SheetLine, cases: Sequence[SheetLine], stage: str, items: dict[str, str]
) -> Iterator[Slot]:
    for case in cases:
        item, when = series.item or case.item, case.stage or stage
        yield (
            f"{case.case} {when}" if when else case.case,
            item and items.setdefault(name_key(item), item),
            (series.component or case.component) and _component(part, index, series, case),
        )


def _component(part: Part, index: str, series: SheetLine, case: SheetLine) -> str:
    line = series if series.component else case
    if name := part.scope.vocabulary.component(index, line.component):
        return name
    indices = part.scope.vocabulary.indices
    known = [name for words in indices if words.name == index for name in words.components]
    raise line.label.error(
        f'"{line.component}" is not a component of {index}, which has {listed(known) or "none"}.',
        "Correct it, or leave it out.",
        *part.scope.ways("ignore", [line.label.text]),
    )


def _join_alternatives(line: RaterLine, spelt: set[str]) -> None:
    """Where `Crowding or spacing` is given as two columns, the higher counts."""
    for name in {component for _, _, component in line.slots}:
        sides = heading_key(name).split(" or ")
        alone = [
            {text for text in spelt if [side in text for side in sides] == [s == one for s in sides]}
            for one in sides
        ]
        if len(sides) == 2 and all(alone):
            given: dict[tuple[Slot, int], list[Cell]] = defaultdict(list)
            for at, (slot, cell) in enumerate(zip(line.slots, line.cells, strict=True)):
                given[slot, cell.row if slot[2] == name else -at].append(cell)
            line.slots = [key[0] for key in given]
            line.cells = [max(cells, key=_height) for cells in given.values()]


def _height(cell: Cell) -> float:
    """What is no number comes highest, so that it is reported."""
    return -1.0 if cell.blank else (cell.number() or 0.0) if cell.numeric else float("inf")
