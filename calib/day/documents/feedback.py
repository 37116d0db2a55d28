"""What a trainee may see. The trainee's templates get these words and charts, and never the results.

A trainee knows their own scores, so any value of a single case would give its standard away. Unless the
session shares the standard, nothing here names a case, and everything is a summary of several.
"""

from dataclasses import dataclass, field, replace

from calib.agreement.measured import Measured
from calib.day.documents.advice import advice
from calib.day.documents.debrief import to_revisit
from calib.day.documents.details import CaseDetails, case_details, component_rows, item_rows
from calib.day.documents.mistakes import FEWEST_FOR_FIGURES, Mistakes
from calib.day.documents.outcomes import about_the_limits, limits_chart, rule_rows
from calib.report import explanations as explain
from calib.report.charts import THIRD, Chart
from calib.session.people import Trainee
from calib.session.results import Assessment, IndexResult, TraineeResult, Verdict
from calib.wording import count, exact, listing, long_date, number

WITH_ALL_CASES = {
    "pass": "With all the cases, you would pass.",
    "fail": "With all the cases, you would not pass.",
    "incomplete": "With all the cases, your scores would be incomplete.",
    "review": "With all the cases, your sheet would need a second look.",
}


@dataclass(frozen=True)
class IndexFeedback:
    name: str
    title: str
    verdict: Verdict
    notes: list[str]
    taken: str = ""  # as the standard, the trainee and the cases, naming no other trainee and no case
    criteria: list[explain.CriterionRow] = field(default_factory=list)
    advice: list[tuple[str, str]] = field(default_factory=list)  # a lead-in and its sentence
    chart: Chart | None = None
    components: list[list[str]] = field(default_factory=list)
    items: list[list[str]] = field(default_factory=list)
    method: str = ""
    practise: bool = False  # whether the advice has something to practise
    shared: CaseDetails | None = None  # only if the session shows the standard
    revisit: list[list[str]] = field(default_factory=list)  # likewise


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
    # Not its code, which can follow from the sheets and so differ where the errors are the same.
    summary = ["You have earned a certificate."] if result.certificate else []
    if settings.practice:
        summary.append("It gives no certificate, and does not count as an attempt.")
    elif settings.resit and trainee.attempt > 1:
        seen = " You have seen these cases before." if settings.resit.same_cases else ""
        summary.append(f"This is attempt {trainee.attempt}.{seen}")
    indices = [_index_feedback(assessment, trainee, one) for one in result.indices.values()]
    return Feedback(
        name=trainee.name,
        occasion=" · ".join(filter(None, [trainee.id and f"ID {trainee.id}", occasion(assessment, trainee)])),
        verdict=result.verdict,
        headline="This was practice. " * settings.practice + _headline(result),
        summary=summary,
        next_steps=settings.next_steps if settings.practice else _next_steps(indices, settings.next_steps),
        indices=indices,
        glossary=_glossary(result, indices),
    )


def occasion(assessment: Assessment, trainee: Trainee | None = None, *, title: bool = True) -> str:
    settings = assessment.session.settings
    day = (trainee and trainee.date) or settings.date
    date = day and long_date(day)
    parts = title and settings.title, settings.practice and "Practice", date, settings.trainer
    return " · ".join(part for part in parts if part)


def _next_steps(indices: list[IndexFeedback], own_words: str | None) -> str | None:
    failed = [one for one in indices if one.verdict == "fail"]
    steps = []
    if any(one.verdict == "incomplete" for one in indices):
        steps.append("Ask your trainer whether you may complete your scores.")
    if own_words and (failed or steps):
        steps.append(own_words)
    elif failed and all(one.practise for one in failed):
        steps.append("Practise the points below, then ask your trainer about a resit.")
    elif failed:
        steps.append("Go over your scores with your trainer, then ask about a resit.")
    return " ".join(steps) or None


def _glossary(result: TraineeResult, indices: list[IndexFeedback]) -> list[str]:
    shown = [result.indices[one.name].index for one in indices if one.criteria]
    with_chart = any(one.chart for one in indices)
    used = {
        "A difference is your score minus the standard.": any(not index.graded for index in shown),
        "Your limits, the 95% limits of agreement, are the range in which 19 of 20 of your differences are "
        "expected to fall.": with_chart or any(index.uses_tolerance for index in shown),
        "The tolerance is how far from the standard a score may be, and still be clinically acceptable.": any(
            index.tolerance for index in shown
        ),
        "Lean is scoring high or low throughout, slope is stretching or squeezing the scale, and scatter is "
        "the rest.": with_chart,
        "Kappa is agreement on grades after allowing for chance: 1 is perfect, and 0 is no better than "
        "guessing.": any(index.min_kappa is not None for index in shown),
        "Gwet's AC is agreement on grades after allowing for chance, where 1 is perfect.": any(
            index.min_gwet is not None for index in shown
        ),
        "Sensitivity is the share of the standard's positives that you found, and specificity the share of "
        "its negatives that you left negative.": any(
            (index.min_sensitivity, index.min_specificity) != (None, None) for index in shown
        ),
        "Limits of a count are the range in which 19 of 20 of its differences are expected to fall.": any(
            result.indices[one.name].counts for one in indices if one.criteria
        ),
        "The technical error is how much your own scores of one case usually vary.": any(
            index.max_tem is not None for index in shown
        ),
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
    if result.sat:
        cases = count(len(assessment.scores[result.name].frame.cases), "case")
        standard = assessment.standard_of(result.name)
        bare = replace(
            bare, taken=f'Read "{standard}" as the standard, "{trainee.name}" as you, and {cases}.'
        )
    agreement, share = result.agreement, assessment.session.settings.shows_standard
    if result.verdict == "review" or not result.sat:
        return bare
    scores = assessment.scores[result.name]
    mistakes = Mistakes(scores, trainee)
    compared = agreement.n if agreement else 0
    figures = share or (compared >= FEWEST_FOR_FIGURES and not mistakes.transparent)
    if result.why_incomplete and not figures:
        return bare
    said = advice(mistakes, result, figures=figures, secret=not share)
    feedback = replace(
        bare,
        criteria=explain.criterion_rows(result) if share else rule_rows(result, mistakes),
        advice=said.lines + _between_rounds(result) + _bands(result),
        practise=bool(said.practise),
    )
    if not figures:
        why = "Some figures are left out, because with your own scores they could give away the standard."
        return replace(feedback, method=why)
    if (
        isinstance(agreement, Measured)
        and compared >= FEWEST_FOR_FIGURES
        and explain.rests_on_spread(result.index)
    ):
        method = about_the_limits(agreement, result.index.method)
        feedback = replace(feedback, chart=limits_chart(result, agreement), method=method)
    return replace(
        feedback,
        notes=bare.notes + _about_the_figures(result),
        components=component_rows(result),
        items=item_rows(mistakes, result, secret=not share),
        shared=case_details(mistakes, result, width=THIRD, who="You") if share else None,
        revisit=to_revisit(mistakes) if share else [],
    )


def _between_rounds(result: IndexResult) -> list[tuple[str, str]]:
    if twice := result.duplicates:
        kappa = number(twice.kappa[result.index.weighting].value)
        return [
            (
                "Duplicates",
                f"You gave the same grade again {twice.exact} times in {twice.n}, a kappa of {kappa}.",
            )
        ]
    if result.repeats is None:
        return []
    apart = explain.amount(result.index, number(result.repeats.rater.repeatability))
    return [
        ("Between rounds", f"When you score the same thing twice, you are within {apart} 19 times in 20.")
    ]


def _bands(result: IndexResult) -> list[tuple[str, str]]:
    names = {"tem": "technical error", "bias": "mean difference"}
    graded = [f"Your {names[figure]} is graded “{band}”." for figure, band in result.bands.items() if band]
    return [("Bands", " ".join(graded))] * bool(graded)


def _notes(result: IndexResult) -> list[str]:
    notes = []
    if result.ruling:
        computed = result.computed_verdict.replace("review", "held for review")
        notes.append(f"This verdict is a ruling by {result.ruling.by}. The computed verdict was: {computed}.")
    elif result.verdict == "review":
        return ["Something on the sheet needs a second look, so there is no verdict yet. This is not a fail."]
    notes.append(result.why_incomplete)
    if result.index.standard:
        notes.append(
            f"The standard here is {explain.standard_in_words(result.index)}, without your own scores."
        )
    if result.stopped:
        notes.append("This was a short test, settled after {} of its {} cases.".format(*result.stopped))
    if result.unscored and not result.why_incomplete:
        notes.append("You left some cases unscored, and were judged on the rest.")
    if result.with_all_cases:
        many = len(result.excluded)
        left_out = (
            f"{many} cases were left out for everyone." if many > 1 else "One case was left out for everyone."
        )
        notes.append(f"{left_out} {WITH_ALL_CASES[result.with_all_cases.verdict]}")
    if result.corrections:
        notes.append(
            f"Your trainer corrected {result.corrections} entries on your sheet."
            if result.corrections > 1
            else "Your trainer corrected 1 entry on your sheet."
        )
    return list(filter(None, notes))


def _about_the_figures(result: IndexResult) -> list[str]:
    if result.why_incomplete:
        return ["The figures below are for the cases that you scored."]
    if not explain.fails_with_no_difference_outside(result):
        return []
    return [
        f"Every difference here is within ±{exact(result.index.tolerance)}, yet the rule is not met. "
        "These cases are only a sample, and over many more you would be too far out too often."
    ]
