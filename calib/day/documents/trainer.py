"""What the trainer's report shows."""

from collections import Counter
from dataclasses import dataclass

from calib.agreement.graded import Graded
from calib.agreement.measured import Measured
from calib.day.documents import tables
from calib.day.documents.advice import unused_advice
from calib.day.documents.debrief import Debrief, debriefs
from calib.day.documents.details import CaseDetails, case_details, component_rows, item_rows
from calib.day.documents.mistakes import Mistakes, has_limits
from calib.day.documents.room import RoomCharts, room
from calib.report import explanations as explain
from calib.report.figures_in_full import why_this_method
from calib.report.rows import Rows
from calib.session.indices import Index
from calib.session.results import Assessment, IndexResult, TraineeResult, Verdict
from calib.wording import NO_VALUE, count, listing


@dataclass(frozen=True)
class IndexOverview:
    name: str
    index: Index
    rule: list[str]
    columns: list[str]
    rows: list[tuple[str, IndexResult, list[str]]]
    remarks: list[tuple[str, str]]  # a trainee, and what to know about their verdict
    room: RoomCharts | None
    unused_advice: list[str]
    groups: Rows | None
    counts: Rows | None
    team: tuple[list[tuple[str, str]], Rows] | None


@dataclass(frozen=True)
class IndexDetail:
    result: IndexResult
    criteria: list[explain.CriterionRow]
    remarks: list[str]
    method: str
    components: list[list[str]]
    items: list[list[str]]
    cases: CaseDetails | None
    debrief: Debrief


def tally(assessment: Assessment) -> str:
    counts = Counter(result.verdict for result in assessment.trainees)
    words: dict[Verdict, str] = {
        "pass": "passed",
        "fail": "did not pass",
        "incomplete": "incomplete",
        "review": "held for review",
    }
    parts = [f"{counts[verdict]} {word}" for verdict, word in words.items() if counts[verdict]]
    return f"{count(len(assessment.trainees), 'trainee')}: {listing(parts)}."


def marked(result: IndexResult) -> str:
    return "ruled" if result.ruling else "borderline" if result.borderline else ""


def overview(assessment: Assessment, name: str) -> IndexOverview:
    index, scores = assessment.indices[name], assessment.scores.get(name)
    results = {
        trainee.name: trainee.indices[name] for trainee in assessment.trainees if name in trainee.indices
    }
    rows = {who: tables.figures(result) if result.sat else {} for who, result in results.items()}
    columns = list(dict.fromkeys(name for row in rows.values() for name in row if row[name] != NO_VALUE))
    has_room = scores and scores.trainees and scores.frame.counted.any()
    team = assessment.teams.get(name)
    return IndexOverview(
        name,
        index,
        explain.rule_in_words(index),
        columns,
        [
            (who, result, [rows[who].get(name, NO_VALUE) for name in columns])
            for who, result in results.items()
        ],
        [
            (who, " ".join(said))
            for who, result in results.items()
            if (said := _reasons(result) + remarks(result))
        ],
        room(scores, results) if scores and has_room else None,
        unused_advice(scores.frame) if scores else [],
        tables.group_rows(index, results, {one.name: one.trainee.group for one in assessment.trainees}),
        tables.count_rows(index, results),
        (tables.team_facts(index, team), tables.team_rows(index, team)) if team else None,
    )


def _reasons(result: IndexResult) -> list[str]:
    if result.computed_verdict != "fail":
        return []
    missed = explain.missed_in_words(result)
    if (
        result.index.uses_tolerance
        and isinstance(result.agreement, Measured)
        and result.agreement.method != "constant"
    ):
        missed.append(why_this_method(result.agreement, result.index.method))
    return missed


def remarks(result: IndexResult) -> list[str]:
    """What the trainer should know before defending this verdict."""
    said = [result.why_incomplete, explain.fails_with_no_difference_outside(result)]
    if result.computed_verdict == "review" and not result.ruling:
        said.append("Held until its findings are settled.")
    if result.borderline:
        other = "fail" if result.computed_verdict == "pass" else "pass"
        said.append(f"Borderline: it would {other} under {listing(result.borderline, last='or')}.")
    if ruling := result.ruling:
        said.append(
            f"Computed: {result.computed_verdict}. Ruled {ruling.verdict} by {ruling.by}: {ruling.reason}"
        )
    if result.with_all_cases and result.with_all_cases.verdict != result.computed_verdict:
        said.append(f"With the excluded cases back in, the result would be {result.with_all_cases.verdict}.")
    if (
        isinstance(result.agreement, Measured)
        and result.agreement.largest == 0
        and not (result.items and result.items.percent_exact < 100)
    ):
        said.append("Every score is exactly the standard's. Check that this is not a copy of it.")
    if isinstance(result.agreement, Graded) and result.agreement.no_spread:
        said.append("The cases have no spread, so kappa says little about skill.")
    return list(filter(None, said))


def details(assessment: Assessment, trainee: TraineeResult) -> list[IndexDetail]:
    shown = []
    for (name, result), debrief in zip(trainee.indices.items(), debriefs(assessment, trainee), strict=True):
        scores, agreement = assessment.scores.get(name), result.agreement
        sat = Mistakes(scores, trainee.trainee) if scores and trainee.trainee in scores.trainees else None
        shown.append(
            IndexDetail(
                result,
                explain.criterion_rows(result) if result.sat else [],
                remarks(result),
                why_this_method(agreement, result.index.method)
                if isinstance(agreement, Measured) and sat and has_limits(sat.scores.frame)
                else "",
                component_rows(result),
                item_rows(sat, result) if sat else [],
                case_details(sat, result) if sat else None,
                debrief,
            )
        )
    return shown
