"""What follows a case in a practice session: the standard, the differences and the trainer's note."""

import math
from collections.abc import Iterator, Mapping

from calib.day.scoring.boxes import IndexBoxes
from calib.room.interface import CaseFeedback
from calib.session.marks.frame import IndexScores
from calib.session.people import Trainee
from calib.sheets.cells import case_id
from calib.wording import exact

Line = tuple[str, str, str, str]


def case_feedback(boxes: IndexBoxes, trainee: Trainee, case: str, values: Mapping[str, str]) -> CaseFeedback:
    scores = boxes.read_as_sheet(trainee, {case: values})
    notes = {case_id(typed): note for typed, note in boxes.papers.index.notes.items()}
    rows = list(_lines(scores, trainee, case)) if scores else []
    return CaseFeedback(boxes.papers.name, rows, notes.get(case, ""))


def _lines(scores: IndexScores, trainee: Trainee, case: str) -> Iterator[Line]:
    frame, own, index = scores.frame, scores.trainees[trainee], scores.frame.index
    at, nearest = frame.cases.index(case), scores.standard_for(trainee)
    for place, item in enumerate(frame.items):
        if math.isnan(score := own.values[0, at, place]):
            continue
        parts = zip(
            frame.columns[1:], own.components[at, place], scores.standard.components[at, place], strict=True
        )
        for name, mine, standard in parts:
            if name in index.components and not math.isnan(mine + standard):
                weight = 1 if index.already_weighted else index.components[name].weight
                yield _measured(f"{item} {name}".strip(), mine / weight, standard / weight)
        ends = scores.standard.ranges.get((at, place)) or [nearest[at, place]]
        difference = score - nearest[at, place]
        yield (
            item or ("Grade" if index.graded else "Total"),
            frame.shown(score),
            " to ".join(map(frame.shown, ends)),
            "differs" if index.nominal and difference else exact(difference, signed=True),
        )
    if frame.has_items and not index.graded:
        standard, mine = scores.totals(trainee)
        yield _measured("Total", mine[at], standard[at])


def _measured(name: str, mine: float, standard: float) -> Line:
    return name, exact(mine), exact(standard), exact(mine - standard, signed=True)
