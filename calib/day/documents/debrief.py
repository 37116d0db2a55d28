"""What the trainer goes over with one trainee in person. It names cases, so it is for the trainer alone."""

from dataclasses import dataclass

import numpy as np

from calib.day.documents.advice import advice
from calib.day.documents.mistakes import Mistakes
from calib.report import explanations as explain
from calib.session.findings import cases_named
from calib.session.results import Assessment, IndexResult, TraineeResult
from calib.wording import exact

USUAL_TO_REVISIT, MOST_TO_REVISIT = 5, 10


@dataclass(frozen=True)
class Debrief:
    result: IndexResult
    notes: list[str]
    advice: list[tuple[str, str]]
    revisit: list[list[str]]  # with a header; empty if no case is out


def debriefs(assessment: Assessment, trainee: TraineeResult) -> list[Debrief]:
    shown = []
    for name, result in trainee.indices.items():
        scores = assessment.scores.get(name)
        own = scores and scores.trainees.get(trainee.trainee)
        if result.verdict == "review":
            shown.append(
                Debrief(result, ["Settle the findings about this sheet before the debrief."], [], [])
            )
        elif not (scores and own and result.agreement):
            shown.append(
                Debrief(result, [result.why_incomplete or "There are no scores to go over."], [], [])
            )
        else:
            mistakes = Mistakes(scores, own)
            lines = advice(mistakes, result, figures=True, secret=False).lines
            shown.append(Debrief(result, _notes(result), lines, to_revisit(mistakes)))
    return shown


def _notes(result: IndexResult) -> list[str]:
    rows = [] if result.why_incomplete else explain.criterion_rows(result)
    notes = [f"Missed “{row.asked}”. {row.result}." for row in rows if not row.met]
    return notes + [f"There is no score for {cases_named(result.unscored, 12)}."] * bool(result.unscored)


def to_revisit(mistakes: Mistakes) -> list[list[str]]:
    """The furthest cases first, each in its worst round. Every one beyond the tolerance, up to a pageful."""
    frame, errors = mistakes.scores.frame, np.nan_to_num(mistakes.by_round)
    index = frame.index
    by_round = (errors != 0).sum(axis=2) if index.nominal else np.abs(errors).sum(axis=2)
    sizes, rounds = by_round.max(axis=0), by_round.argmax(axis=0)
    beyond = (
        int((sizes > index.tolerance).sum()) if index.tolerance else int(index.graded * (sizes > 0).sum())
    )
    ranked = np.argsort(-sizes, kind="stable")[: min(max(beyond, USUAL_TO_REVISIT), MOST_TO_REVISIT)]
    letters = mistakes.letters(mistakes.scores.standard), mistakes.letters(mistakes.own)
    rows = [_row(mistakes, int(rounds[case]), int(case), letters) for case in ranked if sizes[case]]
    header = ["Case to revisit", "Standard", "Trainee", "Difference", "Furthest out"]
    columns = 5 if any(row[4] for row in rows) else 4
    return [row[:columns] for row in [header, *rows]] if rows else []


def _row(mistakes: Mistakes, at: int, case: int, letters: tuple[np.ndarray, np.ndarray]) -> list[str]:
    """A case with items is shown by its furthest item."""
    frame, errors = mistakes.scores.frame, np.nan_to_num(mistakes.by_round[at, case])
    item = int(np.abs(errors).argmax())
    given, error = mistakes.own.values[at, case, item], errors[item]
    grades = (
        frame.shown(value) + ("" if at else side[case, item])
        for value, side in zip((given - error, given), letters, strict=True)
    )
    where = [frame.cases[case], frame.items[item] * frame.has_items]
    where.append(f"round {frame.rounds[at]}" * (len(frame.rounds) > 1))
    parts = np.nan_to_num(mistakes.own.components - mistakes.scores.standard.components)[case, item]
    parts, part = parts[: len(frame.index.components)], ""  # without the sums of pairs
    if not at and parts.any():
        furthest = int(np.abs(parts).argmax())
        part = f"{list(frame.index.components)[furthest]} {exact(parts[furthest], signed=True)}"
    difference = "differs" if frame.index.nominal else exact(error, signed=True)
    return [", ".join(filter(None, where)), *grades, difference, part]
