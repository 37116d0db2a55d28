"""One trainee's errors on one index, and how much a summary of them would give away."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from calib.agreement.items import case_totals
from calib.arrays import Bools, Floats
from calib.report.explanations import rests_on_spread
from calib.session.indices import POSITIVE
from calib.session.marks.frame import Frame, IndexScores, RaterScores
from calib.session.marks.values import GRADE_AND_LETTER
from calib.session.people import Trainee
from calib.session.rule.figures import nearest_standard
from calib.sheets.cells import name_key
from calib.wording import exact

FEWEST_FOR_A_PATTERN = 3  # fewer cases could be told apart
FEWEST_FOR_FIGURES = 9  # three to each third of the scale

Part = Literal["lean", "slope", "scatter"]


@dataclass(frozen=True)
class ErrorSplit:
    """The mean squared difference as the sum of three parts, by a straight line on the standard."""

    parts: dict[Part, float]
    mean: float
    gradient: float

    @property
    def largest(self) -> Part:
        return max(self.parts, key=self.parts.__getitem__)

    def share(self, part: Part) -> float:
        return self.parts[part] / (sum(self.parts.values()) or 1)


def split_error(standard: Floats, differences: Floats) -> ErrorSplit:
    """The line is on the standard: on the average of the two scores, scatter alone would give it a slope.

    >>> split_error(np.array([10.0, 20, 30]), np.array([4.0, 1, -2])).parts
    {'lean': 1.0, 'slope': 6.0, 'scatter': 0.0}
    """
    mean, along = float(differences.mean()), standard - standard.mean()
    gradient = float(along @ differences / (along @ along)) if np.ptp(standard) else 0.0
    lean, slope, scatter = (
        float(np.mean(np.square(part)))
        for part in (mean, gradient * along, differences - mean - gradient * along)
    )
    return ErrorSplit({"lean": lean, "slope": slope, "scatter": scatter}, mean, gradient)


def judged_by_item(frame: Frame) -> bool:
    """Whether each item's score is what matters, and not the case's total."""
    return frame.has_items and not rests_on_spread(frame.index)


def has_limits(frame: Frame) -> bool:
    """Limits of agreement for the totals of a few videos would say nothing."""
    return not frame.index.graded and not (judged_by_item(frame) and frame.counted.sum() < FEWEST_FOR_FIGURES)


@dataclass(frozen=True)
class Mistakes:
    scores: IndexScores
    trainee: Trainee

    @property
    def own(self) -> RaterScores:
        return self.scores.trainees[self.trainee]

    @property
    def by_item(self) -> bool:
        return judged_by_item(self.scores.frame)

    @cached_property
    def acceptable(self) -> Floats | None:
        """[2, cases, items]: the least and greatest right score for this trainee."""
        everyone = self.scores.acceptable
        return None if everyone is None else everyone[:, list(self.scores.trainees).index(self.trainee)]

    def right_answer(self, at: int, case: int, item: int) -> str:
        """In the round at this position. A range is shown as `2 to 3`."""
        if self.acceptable is None:
            own = self.scores.standard.values[:, case, item]
            return self.scores.frame.shown(own[0] if np.isnan(own[at]) else own[at])
        return " to ".join(dict.fromkeys(map(self.scores.frame.shown, self.acceptable[:, case, item])))

    def difference(self, at: int, case: int, item: int) -> str:
        error = self.by_round[at, case, item]
        if not self.scores.frame.index.nominal or np.isnan(error):
            return exact(error, signed=True)
        return {-1: "missed", 1: "false +"}.get(self.side[at, case, item], "differs" if error else "same")

    @cached_property
    def by_round(self) -> Floats:
        """[rounds, cases, items]: trainee minus standard, NaN where either is missing or left out."""
        standard, truth = self.scores.standard.values, self.scores.truth
        if self.acceptable is not None:
            return (self.own.values - nearest_standard(truth, self.acceptable, self.own.values)).round(9)
        return (self.own.values - np.where(np.isnan(standard + truth), truth, standard)).round(9)

    @cached_property
    def missed(self) -> Bools:
        """[rounds, cases, items]: beyond the item's margin or, where it has none, not the standard."""
        return np.abs(self.by_round) > np.array([margin or 0 for margin in self.scores.frame.index.margins])

    @cached_property
    def side(self) -> Floats:
        """1 for too high and −1 for too low. Among categories, for a false and a missed positive."""
        index, given = self.scores.frame.index, self.own.values
        if not index.nominal:
            return np.sign(self.by_round)
        positive = index.counted.get(POSITIVE, [])
        found, present = (np.isin(side, positive) for side in (given, given - self.by_round))
        return 1.0 * found - present + 0 * self.by_round

    @cached_property
    def totals(self) -> Floats:
        """[rounds, cases]"""
        return case_totals(self.scores.truth, self.by_round)[1].round(9)

    @property
    def cases(self) -> int:
        return int((~np.isnan(self.by_round[0])).any(axis=1).sum())

    @cached_property
    def transparent(self) -> bool:
        """Nearly every difference is the same, so their mean and the trainee's scores give the standard."""
        return self.cases < FEWEST_FOR_A_PATTERN or self._alike

    @property
    def can_be_counted(self) -> bool:
        """A count of right and wrong items tells no single one, even on one case."""
        return self.by_item and not self._alike and (~np.isnan(self.by_round[0])).sum() >= FEWEST_FOR_FIGURES

    @cached_property
    def _alike(self) -> bool:
        first = self.by_round[0][~np.isnan(self.by_round[0])]
        commonest = np.unique(first, return_counts=True)[1].max(initial=0)
        return bool(first.size - commonest < FEWEST_FOR_A_PATTERN)

    @cached_property
    def split(self) -> ErrorSplit | None:
        """Over all rounds. None with no error, or too few cases to tell its kind."""
        scored, truth = ~np.isnan(self.totals), self.scores.truth
        fewest = FEWEST_FOR_FIGURES if self.by_item else FEWEST_FOR_A_PATTERN
        if scored.any(axis=0).sum() < fewest or not self.totals[scored].any():
            return None
        standard = np.broadcast_to(case_totals(truth, truth)[0], scored.shape)[scored]
        order = np.lexsort((self.totals[scored], standard))  # so that not even rounding follows the IDs
        return split_error(standard[order], self.totals[scored][order])

    def letters(self, rater: RaterScores) -> np.ndarray:
        """[cases, items]: the letter after each first-round grade, as in 4d, or an empty string."""
        frame = self.scores.frame
        letters = np.full(self.scores.truth.shape, "")
        counts = frame.index.grade_letters and not (frame.index.standard and rater is self.scores.standard)
        for spot, cells in rater.paper.cells.items() if counts else ():
            slot = frame.slots.get(spot)
            for written in (name_key(cell.text) for cell in cells):
                if slot and not slot[0] and GRADE_AND_LETTER.fullmatch(written) and not written[-1].isdigit():
                    letters[slot[1:3]] = written.rstrip(")")[-1]
        return letters
