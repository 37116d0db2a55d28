"""What a trainee may see. The trainee's templates get these words and charts, and never the results.

A trainee knows their own scores, so any value of a single case would give its standard away. Unless the
session shares the standard, everything here is a summary of several cases.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from calib.agreement.measured import Measured
from calib.day.documents.advice import advice
from calib.day.documents.details import CaseDetails, case_details, component_rows, item_rows
from calib.report import explanations as explain
from calib.report.agreement_charts import tolerance_band
from calib.report.charts import THIRD, Axis, Chart
from calib.report.marks import GREY, INK, ORANGE, Boxes, Points, Rule
from calib.session.findings import cases_named
from calib.session.people import Trainee
from calib.session.results import Assessment, IndexResult, TraineeResult, Verdict
from calib.wording import count, listing, long_date

FEWEST_CASES = 9  # three to a group; fewer could be told apart


@dataclass(frozen=True)
class IndexFeedback:
    name: str
    title: str
    verdict: Verdict
    notes: list[str]
    criteria: list[explain.CriterionRow] = field(default_factory=list)
    advice: list[tuple[str, str]] = field(default_factory=list)  # a lead-in and its sentence
    chart: Chart | None = None
    components: list[list[str]] = field(default_factory=list)
    items: list[list[str]] = field(default_factory=list)
    method: str = ""
    shared: CaseDetails | None = None  # only with share_standard


@dataclass(frozen=True)
class Feedback:
    name: str
    occasion: str
    verdict: Verdict
    headline: str
    summary: list[str]
    next_steps: str | None
    indices: list[IndexFeedback]
    glossary: list[str]


def feedback(assessment: Assessment, result: TraineeResult) -> Feedback:
    settings, trainee = assessment.session.settings, result.trainee
    summary = [f"Your certificate's code is {result.certificate.code}."] if result.certificate else []
    if settings.resit and trainee.attempt > 1:
        seen = " You have seen these cases before." if settings.resit.same_cases else ""
        summary.append(f"This is attempt {trainee.attempt}.{seen}")
    return Feedback(
        name=trainee.name,
        occasion=" · ".join(filter(None, [trainee.id and f"ID {trainee.id}", occasion(assessment)])),
        verdict=result.verdict,
        headline=_headline(result),
        summary=summary,
        next_steps=_next_steps(result, settings.next_steps),
        indices=[_index_feedback(assessment, trainee, one) for one in result.indices.values()],
        glossary=_glossary(result),
    )


def occasion(assessment: Assessment, *, title: bool = True) -> str:
    settings = assessment.session.settings
    parts = title and settings.title, settings.date and long_date(settings.date), settings.trainer
    return " · ".join(part for part in parts if part)


def _next_steps(result: TraineeResult, own_words: str | None) -> str | None:
    verdicts = {one.verdict for one in result.indices.values()}
    steps = []
    if "incomplete" in verdicts:
        steps.append("Ask your trainer whether you may complete your scores.")
    if "fail" in verdicts or (steps and own_words):
        steps.append(own_words or "Practise the points below, then ask your trainer about a resit.")
    return " ".join(steps) or None


def _glossary(result: TraineeResult) -> list[str]:
    shown = [one.index for one in result.indices.values() if one.agreement and one.verdict != "review"]
    used = {
        "A difference is your score minus the standard. The 95% limits of agreement are the range in which "
        "19 of 20 of your differences are expected to fall.": any(not index.graded for index in shown),
        "The tolerance is the largest difference that is clinically acceptable.": any(
            index.tolerance for index in shown
        ),
        "Kappa is agreement on grades after allowing for chance: 1 is perfect, and 0 is no better than "
        "guessing.": any(index.min_kappa is not None for index in shown),
    }
    return [sentence for sentence, needed in used.items() if needed]


def _headline(result: TraineeResult) -> str:
    sentences = {
        "pass": "You passed {}.",
        "fail": "You did not pass {} this time.",
        "incomplete": "Your scores for {} are incomplete.",
        "review": "Your trainer must check your sheet for {} first.",
    }
    named = {
        verdict: [n for n, one in result.indices.items() if one.verdict == verdict] for verdict in sentences
    }
    return " ".join(sentences[verdict].format(listing(names)) for verdict, names in named.items() if names)


def _index_feedback(assessment: Assessment, trainee: Trainee, result: IndexResult) -> IndexFeedback:
    bare = IndexFeedback(result.name, result.index.title or "", result.verdict, _notes(result))
    agreement, share = result.agreement, assessment.session.settings.share_standard
    if result.verdict == "review" or agreement is None:
        return bare
    if agreement.n < FEWEST_CASES and not share:
        return replace(bare, criteria=[] if result.why_incomplete else explain.criterion_rows(result))
    scores = assessment.scores[result.name]
    measured = agreement if isinstance(agreement, Measured) else None
    return replace(
        bare,
        criteria=explain.criterion_rows(result),
        advice=advice(scores, trainee, result, agreement),
        chart=_grouped_chart(measured) if measured and measured.n >= FEWEST_CASES else None,
        components=component_rows(result),
        items=item_rows(scores, result),
        method=explain.why_this_method(measured, result.index.method) if measured else "",
        shared=case_details(scores, trainee, result, width=THIRD, who="You") if share else None,
    )


def _notes(result: IndexResult) -> list[str]:
    notes = []
    if result.ruling:
        computed = result.computed_verdict.replace("review", "held for review")
        notes.append(f"This verdict is a ruling by {result.ruling.by}. The computed verdict was: {computed}.")
    elif result.verdict == "review":
        return ["Something on the sheet needs a second look, so there is no verdict yet. This is not a fail."]
    gaps = [
        result.why_incomplete,
        f"You gave no score for {cases_named(result.unscored, 12)}." if result.unscored else "",
        "Any figures below are provisional." if result.why_incomplete else "",
    ]
    notes.append(" ".join(filter(None, gaps)))
    if result.with_all_cases:
        left_out = f"{count(len(result.excluded), 'case')} {'was' if len(result.excluded) == 1 else 'were'}"
        notes.append(
            f"{left_out} left out for everyone. "
            f"With all cases, the result would be: {result.with_all_cases.verdict}."
        )
    if result.corrections:
        notes.append(f"Your trainer corrected {count(result.corrections, 'entry', 'entries')} on your sheet.")
    return list(filter(None, [*notes, explain.fails_with_no_difference_outside(result)]))


def _grouped_chart(agreement: Measured) -> Chart:
    groups, at = explain.thirds(agreement), np.arange(3)
    lower, upper = (
        [side[cases].mean() for cases in groups] for side in agreement.limits.at(agreement.average)
    )
    marks = [
        *tolerance_band(agreement.tolerance),
        Rule(y=0, colour=GREY, width=0.8),
        Boxes(at - 0.16, at + 0.16, lower, upper, colour=ORANGE, opacity=0.55, label="Your 95% limits"),
        Points(
            at,
            [agreement.difference[cases].mean() for cases in groups],
            "diamond",
            3,
            colour=INK,
            label="Your mean",
        ),
    ]
    axes = Axis(categories=[f"{name.capitalize()} cases" for name in explain.THIRDS]), Axis("You − standard")
    return Chart("Your differences along the scale", *axes, marks, height=125)
