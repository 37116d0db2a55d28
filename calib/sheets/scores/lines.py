"""What the labels of each row and column of a table say about its values."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from calib.remedies import Way
from calib.sheets.cells import Cell, case_id, heading_key
from calib.sheets.entries import A_SUMMARY, AS_ASKED, NOT_SCORES
from calib.sheets.scores import words
from calib.sheets.scores.keys import Strip
from calib.sheets.scores.labels import Label
from calib.sheets.scores.scope import Scope
from calib.sheets.scores.words import Role, key_heading
from calib.sheets.summaries import is_remark, is_summary, is_sure_summary

LONGEST_INITIALS = 3


@dataclass(slots=True)
class SheetLine:
    """A row or a column. Empty fields are those that its labels leave open."""

    at: int
    label: Cell  # the one to quote in messages
    labelled: bool = False
    index: str = ""
    name: str = ""
    case: str = ""
    item: str = ""
    component: str = ""
    round: int | None = None
    stage: str = ""  # before or after treatment, which makes two cases of one ID
    total: bool = False
    name_cell: Cell | None = None
    case_cell: Cell | None = None
    aside: str = ""  # why it holds no scores


def read_lines(
    strips: Sequence[Strip], firsts: Sequence[Cell], scope: Scope, *, cases: bool
) -> list[SheetLine]:
    """`firsts` has a cell of each line. With `cases`, an unknown word is a case ID and not a name."""
    lines = [SheetLine(at, cell) for at, cell in enumerate(firsts)]
    for position, strip in enumerate(strips):
        cells = _spread(strip, strips[position + 1 :], len(strips))
        reader = _Reader(strip.role, cells, scope, cases)
        for line, cell in zip(lines, cells, strict=True):
            if not line.aside and (text := cell.text):
                reader.read(line, text, cell)
                line.label, line.labelled = cell, True
    return lines


def _spread(strip: Strip, inner: Sequence[Strip], strips: int) -> Sequence[Cell]:
    """Carries a label that is merged, or written once for a group, over the rest of its group."""
    cells = strip.cells
    blanks = sum(cell.value is None for cell in cells)
    heading = strip.role in (Role.ANY, Role.CHART)
    if heading:
        grouped = bool(inner)
    else:
        filled_twice = any(a.value is not None and a.value == b.value for a, b in pairwise(cells))
        grouped = strips > 1 and blanks >= len(cells) / 3 and not filled_twice
    if not blanks or not grouped:
        return cells
    spread, last = [], None
    for at, cell in enumerate(cells):
        inside = not heading or not all(other.cells[at].blank for other in inner)
        last = (last if inside else None) if cell.blank else cell
        spread.append(last or cell)
    return spread


class _Reader:
    """Reads the labels of one strip. Whether `AC` is an index or a person depends on its neighbours."""

    def __init__(self, role: Role, cells: Sequence[Cell], scope: Scope, cases: bool) -> None:
        self.role, self.cells, self.scope, self.cases = role, cells, scope, cases
        self.indices = self.components = self.stages = self.rounds = False
        if role is Role.ANY:
            self._choose_words([text for text in dict.fromkeys(cell.text for cell in cells) if text])

    def _choose_words(self, texts: list[str]) -> None:
        stages = self.scope.vocabulary.has_stages(t for t in texts if not self.scope.is_declared_trainee(t))
        self.stages = stages and not self.cases and self.scope.hint.sealed is None
        self.rounds = self._are_rounds(texts)
        labels = {
            text: self.scope.vocabulary.parse(text, components=True, stages=self.stages) for text in texts
        }
        known = [label for label in labels.values() if label.indices or label.component]
        named = [
            text
            for text, label in labels.items()
            if label.rest and label not in known and not self._is_incidental(text, label.rest)
        ]
        # "Aesthetic component" alone is an index; only other components make it one of them.
        parts = (label.component for text, label in labels.items() if not self.scope.vocabulary.index(text))
        components = set(map(heading_key, filter(None, parts)))
        spelt_out = any(len(component) > LONGEST_INITIALS for component in components)
        self.components = len(named) < len(components) and (spelt_out or len(components) > 1)
        # In `Top, Bottom, OJ, OB, Total` the unknown ones are components too, and must not become trainees.
        totalled = any(label.total and not label.rest for label in labels.values())
        self.components |= totalled and len(components) > 1 and not any(map(self.scope.names_standard, texts))
        spelt_out = any(len(text) > 2 and self.scope.vocabulary.index(text) for text in texts)
        indexed = [label for label in known if label.indices]
        self.indices = self.components or spelt_out or len(named) < len(indexed) or not named

    def _are_rounds(self, texts: list[str]) -> bool:
        """`1, 2` under each name, where every rule has the cases measured twice."""
        own = [index for index in self.scope.vocabulary.indices if index.declared]
        if self.cases or self.scope.hint.sealed is not None or not own or not all(i.repeated for i in own):
            return False
        numbers = {str(words.ORDINALS.get(heading_key(text), text)) for text in texts}
        return numbers in ({"1", "2"}, {"1", "2", "3"}) and len(self.cells) >= 2 * len(texts)

    def _is_incidental(self, text: str, rest: str) -> bool:
        ignored = self.scope.declared(text) == "ignore"
        return ignored or bool(self._aside(text)) or is_summary(rest) or self.scope.names_standard(rest)

    def _aside(self, text: str) -> str:
        if self.scope.declared(text) or self.scope.is_hinted_standard(text):
            return ""
        if words.BOOKKEEPING.fullmatch(text):
            return NOT_SCORES
        if is_remark(text) or words.FORM_EXTRA.fullmatch(text):
            return "" if words.NAMED_CASE.search(text) and not _beside_answer(text) else NOT_SCORES
        return NOT_SCORES if words.ABOUT_THE_CASE.fullmatch(heading_key(text)) else ""

    def read(self, line: SheetLine, text: str, cell: Cell) -> None:
        role = self.role
        if self.scope.told_to_ignore(cell):
            line.aside = AS_ASKED
        elif type(cell.value) is not str and cell.fault:
            raise cell.fault
        elif role is Role.CASE:
            self._case(line, text)
            line.case_cell = cell
        elif role is Role.STAGE:
            line.stage = self.scope.vocabulary.stage_of(text) or case_id(text)
        elif role is Role.RATER:
            line.name_cell = cell
            line.name = f"{line.name} {text}" if line.name else text
        elif role is Role.INDEX:
            line.index = self.scope.vocabulary.index(text) or self._unknown_index(text, cell)
        elif role is Role.ROUND:
            line.round = read_round(text, cell)
        elif role is Role.ITEM:
            self._item(line, text)
        elif role is Role.CHART:
            known = line.item or self.scope.vocabulary.is_item(text)
            line.aside = "" if known else self._aside(text) or A_SUMMARY * is_summary(text)
            self._item(line, text)
        elif role is Role.COMPONENT:
            label = self.scope.vocabulary.parse(text, components=True)
            line.component, line.total = label.component or label.rest, label.total
        else:
            self._heading(line, text, cell)

    def _case(self, line: SheetLine, text: str) -> None:
        if (
            len(text) > 2 and text not in self.scope.hint.cases
        ):  # N and SD may be lettered cases, which the other cases will show
            if is_summary(text):
                line.aside = A_SUMMARY
            elif is_remark(text) or words.UNDER_HEADINGS.fullmatch(heading_key(text)):
                line.aside = NOT_SCORES
        line.case = case_id(text)

    def _item(self, line: SheetLine, text: str) -> None:
        if heading_key(text) in ("total", "total score", "sum", "mean", "average"):
            line.aside = A_SUMMARY
        numbered = words.NAMED_ITEM.fullmatch(text)
        item = case_id(numbered[1] if numbered else text) if numbered or text.isdecimal() else text
        line.item = f"{line.item} / {item}" if line.item else item

    def _heading(self, line: SheetLine, text: str, cell: Cell) -> None:
        vocabulary = self.scope.vocabulary
        label = vocabulary.parse(text, indices=self.indices, components=self.components, stages=self.stages)
        line.aside = "" if label.component or vocabulary.index(text) else self._aside(text)
        if line.aside:
            line.name = "" if self.cases else text
            return
        line.stage = label.stage or line.stage
        line.index = label.indices[0] if len(label.indices) == 1 else line.index
        line.component = label.component or line.component
        line.round = label.round or line.round
        line.total = label.total or line.total
        rest = self._without_item(line, label)
        if self.cases and rest:
            self._case_heading(line, text, rest, cell)
            line.case_cell = cell
        elif self.rounds and line.name and not line.round:
            line.round = read_round(text, cell)
        elif rest and not _names_group(rest):
            self._name(line, rest, cell)

    def _without_item(self, line: SheetLine, label: Label) -> str:
        if item := words.NAMED_ITEM.search(label.rest):
            self._item(line, item[0])
            return label.rest.replace(item[0], " ").strip(" _-:,[]()")
        return label.rest

    def _case_heading(self, line: SheetLine, text: str, rest: str, cell: Cell) -> None:
        named = words.NAMED_CASE.search(rest)
        if named and not re.fullmatch(r" [^\W\d]+", rest.removeprefix(named[0])):
            line.case = case_id(named[1])
        elif line.case and not named:
            line.aside = A_SUMMARY if is_summary(rest) else ""
            line.index = line.index if line.aside else self._unknown_index(rest, cell)
        elif not key_heading(rest):
            self._case(line, rest if self.indices and rest != text else text)

    def _name(self, line: SheetLine, rest: str, cell: Cell) -> None:
        """Of two unknown words above one column, the upper can only be an index."""
        if line.name and not is_sure_summary(rest):
            if self.scope.names_standard(line.name) or line.index:
                raise cell.error(
                    f'This column is headed both "{line.name}" and "{rest}".',
                    "If the lower headings are separate cases, such as before and after treatment, say so. "
                    "Otherwise correct one of them, or leave the column out.",
                    *self._ways_to_part_cases(),
                    *self.scope.ways("ignore", [cell.text]),
                )
            line.index = self._unknown_index(line.name, line.label)
        line.name = rest

    def _unknown_index(self, name: str, cell: Cell) -> str:
        if self.scope.any_index is None:
            error = self.scope.unknown_index(name, cell)
            error.ways += self._ways_to_part_cases()
            raise error
        return name

    def _ways_to_part_cases(self) -> tuple[Way, ...]:
        """For two or three words that come again under each name."""
        texts = list(dict.fromkeys(cell.text for cell in self.cells if cell.text))
        repeated = self.role is Role.ANY and len(texts) in (2, 3) and len(self.cells) >= 2 * len(texts)
        return (
            self.scope.ways("cases", texts)
            if repeated and not any(map(self.scope.names_standard, texts))
            else ()
        )


def _beside_answer(text: str) -> bool:
    key = heading_key(text)
    return words.FORM_EXTRA.fullmatch(text) is not None or bool(
        re.search("comment|note|remark|feedback", key)
    )


def _names_group(rest: str) -> bool:
    """True for `Trainees` spanning their names."""
    return re.fullmatch(f"({words.RATER_WORDS}|name)s( scores)?", heading_key(rest)) is not None


def read_round(text: str, cell: Cell) -> int:
    if not (found := words.round_number(text)):
        raise cell.error(f'"{cell.text}" is not the number of a round.', "Number the rounds 1, 2, 3.")
    return found
