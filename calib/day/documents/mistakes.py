"""One trainee's errors on one index, and how much a summary of them would give away."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from calib.agreement.items import case_totals
from calib.arrays import Floats
from calib.session.frame import IndexScores, RaterScores
from calib.session.values import GRADE_AND_LETTER
from calib.sheets.cells import name_key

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


@dataclass(frozen=True)
class Mistakes:
    scores: IndexScores
    own: RaterScores

    @cached_property
    def by_round(self) -> Floats:
        """[rounds, cases, items]: trainee minus standard, NaN where either is missing or left out."""
        standard, truth = self.scores.standard.values, self.scores.truth
        return (self.own.values - np.where(np.isnan(standard + truth), truth, standard)).round(9)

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
        first = self.by_round[0][~np.isnan(self.by_round[0])]
        commonest = np.unique(first, return_counts=True)[1].max(initial=0)
        return self.cases < FEWEST_FOR_A_PATTERN or bool(first.size - commonest < FEWEST_FOR_A_PATTERN)

    @cached_property
    def split(self) -> ErrorSplit | None:
        """Over all rounds. None with no error, or too few cases to tell its kind."""
        scored, truth = ~np.isnan(self.totals), self.scores.truth
        if scored.any(axis=0).sum() < FEWEST_FOR_A_PATTERN or not self.totals[scored].any():
            return None
        standard = np.broadcast_to(case_totals(truth, truth)[0], scored.shape)[scored]
        order = np.lexsort((self.totals[scored], standard))  # so that not even rounding follows the IDs
        return split_error(standard[order], self.totals[scored][order])

    def letters(self, rater: RaterScores) -> np.ndarray:
        """[cases, items]: the letter after each first-round grade, as in 4d, or an empty string."""
        frame = self.scores.frame
        letters = np.full(self.scores.truth.shape, "")
        for spot, cells in rater.paper.cells.items() if frame.index.grade_letters else ():
            slot = frame.slots.get(spot)
            for written in (name_key(cell.text) for cell in cells):
                if slot and not slot[0] and GRADE_AND_LETTER.fullmatch(written) and not written[-1].isdigit():
                    letters[slot[1:3]] = written.rstrip(")")[-1]
        return letters
