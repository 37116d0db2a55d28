"""One index's scores as arrays, with the cases, items and rounds that label them."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from calib.agreement.items import case_totals
from calib.arrays import Bools, Floats
from calib.session.criteria import Judgement
from calib.session.findings import Finding
from calib.session.gathering import Paper, Spot
from calib.session.indices import Index
from calib.session.marks.joint import joint_components
from calib.session.marks.standards import acceptable_scores, room_standard
from calib.session.people import Trainee
from calib.sheets.cells import Cell
from calib.wording import exact


@dataclass(frozen=True)
class RaterScores:
    """One rater on one index. NaN is missing, and a grade is its position on the scale."""

    paper: Paper
    values: Floats  # [rounds, cases, items]
    components: Floats  # [cases, items, parts]: the first round's weighted parts, then sums of two
    written: Floats  # `values`, but with the written total where it disagrees with its components
    faulty: Bools  # [cases]: the first round has a cell that cannot be used
    findings: list[Finding]
    ranges: dict[tuple[int, int], tuple[float, float]] = field(
        default_factory=dict
    )  # a standard's, by case and item


@dataclass(frozen=True)
class Frame:
    """The cases, items and rounds of one index, in order."""

    name: str
    index: Index
    cases: list[str]
    items: list[str]
    rounds: list[int]
    excluded: frozenset[str]

    @cached_property
    def counted(self) -> Bools:
        return np.array([case not in self.excluded for case in self.cases], dtype=bool)

    @property
    def has_items(self) -> bool:
        return len(self.items) > 1

    @cached_property
    def columns(self) -> list[str]:
        """The total, the components, then the sums of two that may stand in for them."""
        return ["", *self.index.components, *joint_components(self.index)]

    @cached_property
    def slots(self) -> dict[Spot, tuple[int, int, int, int]]:
        """Each spot's round, case, item and column, where column 0 is the total."""
        return {
            Spot(case, item, component, number): (r, c, i, k)
            for r, number in enumerate(self.rounds)
            for c, case in enumerate(self.cases)
            for i, item in enumerate(self.items)
            for k, component in enumerate(self.columns)
        }

    def spots(self, case: int) -> list[Spot]:
        """All first-round spots of the case at this position."""
        return [
            Spot(self.cases[case], item, part, self.rounds[0]) for item in self.items for part in self.columns
        ]

    def cells(self, paper: Paper, cases: list[int]) -> list[Cell]:
        return [cell for case in cases for spot in self.spots(case) for cell in paper.cells.get(spot, ())]

    def shown(self, value: float) -> str:
        """A score or a grade as people write it."""
        return (
            self.index.categories[int(value)] if self.index.graded and not np.isnan(value) else exact(value)
        )


@dataclass(frozen=True)
class IndexScores:
    frame: Frame
    standard: RaterScores  # as the sheets give it, which counts only if the room is not its own standard
    trainees: dict[Trainee, RaterScores]

    @cached_property
    def reference(self) -> Floats:
        """The standard [rounds, cases, items]: the sheets', or the whole room's."""
        index = self.frame.index
        return room_standard(index, self.rounds) if index.standard else self.standard.values

    @cached_property
    def truth(self) -> Floats:
        """The standard [cases, items], NaN for excluded cases. A trainee is held to `standard_for`."""
        return np.where(self.frame.counted[:, None], self.reference[0], np.nan)

    @cached_property
    def acceptable(self) -> Floats | None:
        return acceptable_scores(self.frame.index, self.standard.values[0], self.standard.ranges, self.rounds)

    @cached_property
    def judgement(self) -> Judgement:
        counted = np.where(self.frame.counted[:, None], self.rounds, np.nan)
        return Judgement(self.frame.index, self.truth, counted, self.reference, self.acceptable)

    @property
    def with_all_cases(self) -> Judgement:
        return Judgement(self.frame.index, self.reference[0], self.rounds, self.reference, self.acceptable)

    @cached_property
    def rounds(self) -> Floats:
        """[trainees, rounds, cases, items]"""
        return np.array([scores.values for scores in self.trainees.values()])

    @cached_property
    def _places(self) -> dict[Trainee, int]:
        return {trainee: place for place, trainee in enumerate(self.trainees)}

    def standard_for(self, trainee: Trainee) -> Floats:
        """[cases, items]: the nearest acceptable score, or what the rest of the room gave."""
        return self.truth if self.acceptable is None else self.judgement.nearest[self._places[trainee]]

    def totals(self, trainee: Trainee) -> tuple[Floats, Floats]:
        return case_totals(self.standard_for(trainee), self.trainees[trainee].values[0])
