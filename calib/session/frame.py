"""One index's scores as arrays, with the cases, items and rounds that label them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from calib.agreement.items import case_totals
from calib.arrays import Bools, Floats
from calib.session.findings import Finding
from calib.session.gathering import Paper, Spot
from calib.session.indices import Index
from calib.session.people import Trainee
from calib.sheets.cells import Cell
from calib.wording import exact


@dataclass(frozen=True)
class RaterScores:
    """One rater on one index. NaN is missing, and a grade is its position on the scale."""

    paper: Paper
    values: Floats  # [rounds, cases, items]
    components: Floats  # [cases, items, components]: the first round's weighted parts
    written: Floats  # `values`, but with the written total where it disagrees with its components
    faulty: Bools  # [cases]: the first round has a cell that cannot be used
    findings: list[Finding]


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
    def slots(self) -> dict[Spot, tuple[int, int, int, int]]:
        """Each spot's round, case, item and column, where column 0 is the total."""
        return {
            Spot(case, item, component, number): (r, c, i, k)
            for r, number in enumerate(self.rounds)
            for c, case in enumerate(self.cases)
            for i, item in enumerate(self.items)
            for k, component in enumerate(["", *self.index.components])
        }

    def spots(self, case: int) -> list[Spot]:
        """All first-round spots of the case at this position."""
        components = ["", *self.index.components]
        return [
            Spot(self.cases[case], item, part, self.rounds[0]) for item in self.items for part in components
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
    standard: RaterScores
    trainees: dict[Trainee, RaterScores]

    @cached_property
    def truth(self) -> Floats:
        """The standard [cases, items], NaN for excluded cases."""
        return np.where(self.frame.counted[:, None], self.standard.values[0], np.nan)

    @cached_property
    def rounds(self) -> Floats:
        """[trainees, rounds, cases, items]"""
        return np.array([scores.values for scores in self.trainees.values()])

    def totals(self, trainee: Trainee) -> tuple[Floats, Floats]:
        return case_totals(self.truth, self.trainees[trainee].values[0])
