"""What one index asks of a trainee: the boxes of each case, and what may be typed into them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from calib.day.blanks import Form
from calib.day.scoring.state import IndexForm
from calib.errors import InputError
from calib.room.interface import BoxGroup, ScoreBox
from calib.session.gathering import Paper, Papers, Spot
from calib.session.marks.frame import IndexScores
from calib.session.marks.scores import read_index
from calib.session.marks.values import read_value
from calib.session.people import Trainee
from calib.sheets.cells import Cell, case_id, case_order, name_key, parse_number

LONGEST_NUMBER = 20


def form_for(papers: Papers, blank: Form | None) -> IndexForm:
    """As the blank sheets ask, or else as the standard and any sheets so far were scored."""
    index = papers.index
    spots = [spot for paper in (papers.standard, *papers.trainees.values()) for spot in paper.filled()]
    components = blank.components if blank else any(spot.component for spot in spots)
    rounds = blank.rounds if blank else len({spot.round for spot in spots})
    needed = 1 if index.max_tem is None and index.min_repeat_kappa is None else 2
    return IndexForm(components=components and bool(index.components), rounds=max(rounds, needed))


@dataclass(frozen=True)
class IndexBoxes:
    papers: Papers
    form: IndexForm
    blank: Form | None

    @cached_property
    def items(self) -> dict[str, list[str]]:
        """Each case's. One that the standard leaves blank does not apply, like a missing tooth."""
        papers, index = self.papers, self.papers.index
        given = () if index.standard else papers.standard.filled()
        rows = [(s.case, s.item) for s in given if not index.means_missing(papers.standard.text(s))]
        if not rows and self.blank:
            items = self.blank.items or list(index.items) or [""]
            rows = [(case_id(case), item) for case in self.blank.cases for item in items]
        if not rows:
            every = (papers.standard, *papers.trainees.values())
            rows = [(spot.case, spot.item) for paper in every for spot in paper.cells]
        found: dict[str, list[str]] = {}
        for case, item in sorted(dict.fromkeys(rows), key=lambda row: case_order(row[0])):
            if case not in papers.excluded:
                found.setdefault(case, []).append(item)
        return found

    @property
    def columns(self) -> Sequence[str]:
        return list(self.papers.index.components) if self.form.components else [""]

    def field(self, item: str, component: str) -> str:
        return "|".join([self.papers.name, name_key(item), component])

    @cached_property
    def groups(self) -> dict[str, list[BoxGroup]]:
        return {case: list(self._groups(items)) for case, items in self.items.items()}

    @cached_property
    def fields(self) -> dict[str, dict[str, tuple[str, str]]]:
        """By case: each box's item and component."""
        return {
            case: {self.field(item, column): (item, column) for item in items for column in self.columns}
            for case, items in self.items.items()
        }

    def _groups(self, items: list[str]) -> Iterator[BoxGroup]:
        name, index = self.papers.name, self.papers.index
        if self.form.components:
            for item in items:
                boxes = [self._component_box(item, column) for column in self.columns]
                yield BoxGroup(f"{name}, {item}" if item else name, boxes, index.constant)
            return
        alone = f"{name} {'grade' if index.graded else 'score'}"
        boxes = [
            ScoreBox(
                self.field(item, ""),
                item or alone,
                index.categories,
                (item in index.items and index.items[item].range) or index.range,
                unit=index.unit or "",
            )
            for item in items
        ]
        yield BoxGroup(name, boxes, 0 if items[1:] and not index.graded else None)

    def _component_box(self, item: str, name: str) -> ScoreBox:
        index = self.papers.index
        part = index.components[name]
        factor = part.weight if index.already_weighted else 1
        ends = part.range and (part.range[0] * factor, part.range[1] * factor)
        return ScoreBox(
            self.field(item, name), name, (), ends, factor if part.whole else None, part.weight / factor
        )

    def checked(self, item: str, component: str, typed: str) -> str:
        """The entry in one spelling. Raises InputError if a sheet could not hold it as a score."""
        index, text = self.papers.index, typed.strip()
        if not text:
            return ""
        if not index.graded:
            # A phone's keypad may offer only a comma, and nobody types thousands on one.
            number = parse_number(text.replace(",", ".")) if len(text) <= LONGEST_NUMBER else None
            if number is None:
                raise InputError("Give a number.")
            text = f"{number + 0:.15g}"
        value = read_value(index, component, self._cell(text), item)
        if math.isnan(value):
            raise InputError("That stands for a case that was not scored. Leave the box empty instead.")
        return index.categories[int(value)] if index.graded else text

    def stored(self, text: str) -> str | float | None:
        """As a sheet holds it."""
        return None if not text else text if self.papers.index.graded else float(text)

    def _cell(self, text: str) -> Cell:
        return Cell("", None, 1, 1, self.stored(text))

    def read_as_sheet(self, trainee: Trainee, entries: Mapping[str, Mapping[str, str]]) -> IndexScores | None:
        """`entries` by case and box, read by the code that will judge them. None without a standard."""
        if self.papers.index.standard or not self.papers.standard.filled():
            return None
        cells = {
            Spot(case, item, component, 1): [self._cell(values[name])]
            for case, values in entries.items()
            for name, (item, component) in self.fields[case].items()
            if values.get(name)
        }
        standard = replace(self.papers.standard)  # reading it renumbers its rounds
        return read_index(replace(self.papers, standard=standard, trainees={trainee: Paper(cells)}))
