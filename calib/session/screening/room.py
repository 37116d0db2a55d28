"""Every finding about one index: each trainee's own, and what only the whole room can show."""

from collections.abc import Container, Iterator
from dataclasses import replace

import numpy as np

from calib.agreement.room import find_copying, find_doubtful_cases
from calib.arrays import Floats
from calib.session.criteria import Judgement
from calib.session.findings import Finding, places
from calib.session.marks.frame import Frame, IndexScores
from calib.session.people import Trainee
from calib.session.rule.method import METHOD_VERSION
from calib.session.screening.suspicions import Suspect, Suspicion
from calib.session.team import imprecise_supervisor


def screen(
    scores: IndexScores, judgement: Judgement, dismissed: Container[str], method_version: int = METHOD_VERSION
) -> list[Finding]:
    """A likely slip holds its trainee if its repair would turn a fail into a pass."""
    standard, totals = judgement.totals
    tolerance = screening_tolerance(scores.frame, standard)
    findings: list[Finding] = []
    suspected: list[tuple[int, Suspicion]] = []
    for rater, (trainee, own) in enumerate(scores.trainees.items()):
        findings += [finding for finding in own.findings if finding.kind != "total_mismatch"]
        suspect = Suspect(scores.frame, trainee.name, own, standard, totals[rater], method_version)
        suspected += [(rater, suspicion) for suspicion in suspect.suspicions(tolerance, dismissed)]
    if suspected:
        repaired = judgement.rescored(
            [rater for rater, _ in suspected], np.array([one.repaired for _, one in suspected])
        )
        by_sums = scores.frame.index.graded and scores.frame.has_items
        for at, (rater, suspicion) in enumerate(suspected):
            holds = bool(repaired.passed[at] and not judgement.passed[rater])
            # Sums of grades can fit another order by chance, which the grades themselves then show.
            if holds or not (
                by_sums and repaired.grades.exact_agreement[at] < judgement.grades.exact_agreement[rater]
            ):
                findings += [replace(finding, holds=holds) for finding in suspicion.findings]
    findings += imprecise_supervisor(scores)
    return [*findings, *_doubtful(scores, judgement, tolerance), *_copied(scores, judgement)]


def same_throughout(scores: IndexScores, trainee: Trainee) -> Finding | None:
    """One answer for every case shows no skill, even on cases so alike that it meets the rule."""
    frame, own = scores.frame, scores.trainees[trainee]
    given, standard = own.values[0] + 0 * scores.truth, scores.truth + 0 * own.values[0]
    cases = np.flatnonzero(~np.isnan(given).all(axis=1)).tolist()
    along = 0 if cases[1:] else None  # a single case can only be told apart by its items

    def varies(values: Floats) -> bool:
        return bool((np.fmax.reduce(values, axis=along) > np.fmin.reduce(values, axis=along)).any())

    if varies(given) or not varies(standard):
        return None
    cells = frame.cells(own.paper, cases)
    message = (
        f"{places(cells)}: {trainee.name} gave every {'case' if cases[1:] else 'item'} the same "
        f"{'scores' if cases[1:] and frame.has_items else 'score'}, though the standard varies. That meets "
        "the rule, but shows no skill. Test them on cases that differ more, or dismiss this to let them pass."
    )
    return Finding("same_score", trainee.name, frame.name, cells, message, holds=True)


def screening_tolerance(frame: Frame, standard: Floats) -> float:
    """The size of a difference that matters, also where the rule has no tolerance."""
    index = frame.index
    typical = index.max_rms or index.max_sd or (index.within or 0) * len(frame.items) ** 0.5
    scored = standard[~np.isnan(standard)]
    return (
        index.tolerance or index.max_difference or 2 * typical or (scored.size and float(scored.std())) or 1
    )


def _as_errors(judgement: Judgement) -> tuple[Floats, Floats]:
    """Totals in which a score that is acceptable counts as the standard itself."""
    standard, given = judgement.totals
    return standard, given if judgement.acceptable is None else standard + judgement.differences


def _doubtful(scores: IndexScores, judgement: Judgement, tolerance: float) -> Iterator[Finding]:
    frame, index = scores.frame, scores.frame.index
    if index.standard:
        return
    standard, given = _as_errors(judgement)
    if index.graded:
        given = (scores.truth + judgement.items.differences).reshape(len(given), -1)
        standard, tolerance = scores.truth.ravel(), 1
    for doubt in find_doubtful_cases(standard, given, tolerance, ordered=not index.nominal):
        case, item = divmod(doubt.case, len(frame.items)) if index.graded else (doubt.case, 0)
        spot = frame.spots(case)[0]._replace(item=frame.items[item] if index.graded else "")
        cells = scores.standard.paper.cells.get(spot) or frame.cells(scores.standard.paper, [case])
        side = {1: "higher than", -1: "lower than", 0: "differently from"}[doubt.direction]
        typical = np.floor(doubt.room_median) if index.graded else doubt.room_median
        message = (
            f"{places(cells)}: {doubt.disagreeing} of {doubt.raters} trainees scored {spot} clearly {side} "
            f"the standard of {frame.shown(doubt.standard)}, typically as {frame.shown(typical)}. "
            "Look at the case again, then correct the standard or exclude the case if need be."
        )
        yield Finding("doubtful_standard", None, frame.name, cells, message, str(spot))


def _copied(scores: IndexScores, judgement: Judgement) -> Iterator[Finding]:
    trainees = list(scores.trainees)
    for copying in find_copying(*_as_errors(judgement)):
        first, second = (trainees[rater] for rater in copying.raters)
        cases = list(copying.shared_errors)
        cells = [
            cell for one in (first, second) for cell in scores.frame.cells(scores.trainees[one].paper, cases)
        ]
        message = (
            f"{places(cells)}: {first.name} and {second.name} make {'nearly ' if copying.margin else ''}"
            f"the same error on {len(cases)} of {copying.compared} cases, where working apart would give "
            f"about {copying.expected:.0f}. One may have copied, or one sheet was entered twice. "
            "No verdict is changed."
        )
        yield Finding("copied", first.name, scores.frame.name, cells, message, second.name)
