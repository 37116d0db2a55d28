"""What the trainer goes over with one trainee in person. It names cases, so it is for the trainer alone."""

from dataclasses import dataclass

import numpy as np

from calib.day.documents.advice import advice
from calib.day.documents.mistakes import Mistakes
from calib.report import explanations as explain
from calib.session.findings import cases_named
from calib.session.results import Assessment, IndexResult, TraineeResult
from calib.wording import exact

USUAL_TO_REVISIT, MOST_TO_REVISIT, MOST_ITEMS = 5, 10, 15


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
        if result.verdict == "review":
            shown.append(
                Debrief(result, ["Settle the findings about this sheet before the debrief."], [], [])
            )
        elif not (scores and result.sat):
            shown.append(
                Debrief(result, [result.why_incomplete or "There are no scores to go over."], [], [])
            )
        else:
            mistakes = Mistakes(scores, trainee.trainee)
            lines = advice(mistakes, result, figures=True, secret=False).lines
            shown.append(Debrief(result, _notes(result), lines, to_revisit(mistakes)))
    return shown


def _notes(result: IndexResult) -> list[str]:
    notes = [] if result.why_incomplete else explain.missed_in_words(result)
    return notes + [f"There is no score for {cases_named(result.unscored, 12)}."] * bool(result.unscored)


def to_revisit(mistakes: Mistakes) -> list[list[str]]:
    """The furthest cases first, each in its worst round. Every one beyond the tolerance, up to a pageful."""
    if mistakes.by_item:
        return _items_to_revisit(mistakes)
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


def _items_to_revisit(mistakes: Mistakes) -> list[list[str]]:
    """The first round's misses: critical items first, then the furthest out or the positives missed."""
    index, missed = mistakes.scores.frame.index, mistakes.missed[0]
    critical = np.array([item.critical for item in index.items.values()] or [False] * missed.shape[1])
    side, (cases, items) = mistakes.side[0][missed], np.nonzero(missed)
    sizes = np.abs(side) - side / 2 if index.nominal else np.abs(mistakes.by_round[0][missed])
    ranked = np.lexsort((-sizes, ~critical[items]))[:MOST_ITEMS]
    letters = mistakes.letters(mistakes.scores.standard), mistakes.letters(mistakes.own)
    rows = [
        _row(mistakes, 0, cases[at], letters, items[at])[:4] + ["Critical"] * int(critical[items[at]])
        for at in ranked
    ]
    heading = (
        f"To revisit: {len(rows)} of {len(cases)} misses"
        if cases[MOST_ITEMS:].size
        else "Case and item to revisit"
    )
    columns = max(map(len, rows), default=0)
    header = [heading, "Standard", "Trainee", "Difference", "Item"]
    return [[*row, ""][:columns] for row in [header, *rows]] if rows else []


def _row(
    mistakes: Mistakes, at: int, case: int, letters: tuple[np.ndarray, np.ndarray], item: int | None = None
) -> list[str]:
    """A case with items is shown by its furthest item, unless one is given."""
    frame, errors = mistakes.scores.frame, np.nan_to_num(mistakes.by_round[at, case])
    item = int(np.abs(errors).argmax()) if item is None else item
    given = mistakes.own.values[at, case, item]
    both = mistakes.right_answer(at, case, item), frame.shown(given)
    grades = (text + ("" if at else side[case, item]) for text, side in zip(both, letters, strict=True))
    where = [frame.cases[case], frame.items[item] * frame.has_items]
    where.append(f"round {frame.rounds[at]}" * (len(frame.rounds) > 1 and not mistakes.by_item))
    parts = np.nan_to_num(mistakes.own.components - mistakes.scores.standard.components)[case, item]
    parts, part = parts[: len(frame.index.components)], ""  # without the sums of pairs
    if not at and parts.any() and not frame.index.standard:
        furthest = int(np.abs(parts).argmax())
        part = f"{list(frame.index.components)[furthest]} {exact(parts[furthest], signed=True)}"
    return [", ".join(filter(None, where)), *grades, mistakes.difference(at, case, item), part]
