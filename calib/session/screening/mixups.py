"""Scores that were written under the wrong index, as when the PAR and ICON columns change places."""

from collections.abc import Iterable, Iterator

import numpy as np

from calib.session.criteria import Judgement
from calib.session.findings import Finding, places
from calib.session.marks.frame import IndexScores

# So that two indices with much the same standard, such as left and right, are not taken for each other.
TIMES_CLOSER = 2.5
FEWEST_CASES = 5


def wrong_index(
    scores: IndexScores, judgement: Judgement, others: Iterable[IndexScores]
) -> Iterator[Finding]:
    """A failing sheet that lies far closer to another index's standard is held, if it would pass there."""
    frame, trainees = scores.frame, list(scores.trainees.items())
    for other in others:
        if other is scores or (other.frame.cases, other.frame.items) != (frame.cases, frame.items):
            continue
        if any(one.index.graded or one.index.standard for one in (frame, other.frame)):
            continue
        both = ~np.isnan(scores.truth + other.truth + scores.rounds[:, 0])
        own, theirs = (
            np.where(both, np.abs(scores.rounds[:, 0] - truth), 0).sum(axis=(1, 2))
            for truth in (scores.truth, other.truth)
        )
        enough = both.any(axis=2).sum(axis=1) >= FEWEST_CASES
        for rater in np.flatnonzero(enough & (TIMES_CLOSER * theirs < own) & ~judgement.passed):
            trainee, sheet = trainees[rater]
            cells = frame.cells(sheet.paper, list(range(len(frame.cases))))
            message = (
                f"{places(cells)}: these {frame.name} scores fit the standard of {other.frame.name} far "
                "better. If they are under the wrong index, correct the heading or the worksheet's name."
            )
            holds = bool(Judgement(other.frame.index, other.truth, scores.rounds[[rater]]).passed[0])
            yield Finding("wrong_index", trainee.name, frame.name, cells, message, other.frame.name, holds)
