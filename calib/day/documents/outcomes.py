"""How a trainee stands against the rule, in a clinician's words and with no figure of a single case."""

import math

import numpy as np

from calib.agreement.checks import ALPHA
from calib.agreement.limits import at_most
from calib.agreement.measured import Measured
from calib.day.documents.mistakes import FEWEST_FOR_A_PATTERN, FEWEST_FOR_FIGURES, Mistakes
from calib.report import explanations as explain
from calib.report.agreement_charts import tolerance_band
from calib.report.charts import Axis, Chart
from calib.report.marks import GREEN, GREY, INK, ORANGE, RED, Boxes, Mark, Points, Rule
from calib.session.criteria import Criterion
from calib.session.indices import POSITIVE
from calib.session.results import IndexResult
from calib.session.rule.requirements import CRITERIA
from calib.session.rule.tolerance import far_out_share
from calib.wording import exact

STEPS = 12  # to the tolerance, on the chart

IN_WORDS = {
    "max_difference": ("No score was that far out.", "At least one score was further out than that."),
    "min_sensitivity": ("You found enough of those cases.", "You missed too many of those cases."),
    "min_specificity": (
        "You scored few enough others that way.",
        "You scored too many others that way.",
    ),
    "critical": ("You missed none.", "You missed at least one."),
}
WITHHELD = "Your scores meet this.", "Your scores do not meet this."
TOO_WIDE = {
    (True, False, False): "Your scores can be too far out on low cases.",
    (False, True, False): "Your scores can be too far out on middle cases.",
    (False, False, True): "Your scores can be too far out on high cases.",
    (True, True, False): "Your scores can be too far out on low and middle cases.",
    (True, False, True): "Your scores can be too far out on low and high cases.",
    (False, True, True): "Your scores can be too far out on middle and high cases.",
    (True, True, True): "Your scores can be too far out all along the scale.",
}
LIMITS_ARE = {
    "constant": "Your differences are alike all along the scale, so one pair of limits describes them.",
    "log": "Your differences are judged in proportion to the score, so your limits widen along the scale.",
    "regression": "Your differences change along the scale, so your limits follow them.",
    "percentile": "Your differences do not follow a bell curve, so your limits come from their range.",
}


def rule_rows(result: IndexResult, mistakes: Mistakes) -> list[explain.CriterionRow]:
    rows = []
    for criterion, row in zip(result.criteria, explain.criterion_rows(result, name_cases=False), strict=True):
        if criterion.name == "limits" and isinstance(result.agreement, Measured):
            words = _limits(result, result.agreement, criterion, not mistakes.transparent)
        elif _tells_no_score(result, criterion, mistakes):
            words = row.result
        else:
            words = IN_WORDS.get(criterion.name, WITHHELD)[not criterion.met]
        rows.append(explain.CriterionRow(row.asked, words, row.met))
    return rows


def _tells_no_score(result: IndexResult, criterion: Criterion, mistakes: Mistakes) -> bool:
    """Whether the criterion's figure, with the trainee's own scores, leaves every case's standard open."""
    name, index, asked = criterion.name, result.index, CRITERIA.get(criterion.name)
    if name in ("outliers", "short_outliers", "max_tem", "min_repeat_kappa"):
        return True  # a count of far scores, or the trainee against themself
    if name in ("min_sensitivity", "min_specificity"):
        # A sensitivity of 1 says that every case scored negative is negative.
        table = mistakes.scores.judgement.grades.confusion[
            list(mistakes.scores.trainees).index(mistakes.trainee)
        ]
        positive = np.isin(np.arange(len(table)), index.counted.get(POSITIVE, [1]))
        of_kind = table[positive == (name == "min_sensitivity")]
        fewest = min(of_kind[:, positive].sum(), of_kind[:, ~positive].sum())
        return bool(fewest >= FEWEST_FOR_A_PATTERN) and not (mistakes.transparent or index.each_case)
    if name == "critical":
        return mistakes.cases >= FEWEST_FOR_FIGURES and criterion.value < mistakes.cases / 2
    if name.startswith("min_percent_within") and all(index.margins):
        return True  # a count of near scores tells none exactly, even if it is all of them
    one_case = bool(asked and asked.by_case and index.each_case)
    if asked and asked.shown == "percent" and mistakes.by_item:
        return mistakes.can_be_counted and not (one_case and criterion.value == 0)
    if name in ("min_kappa", "min_gwet") and mistakes.can_be_counted:
        return True
    if name == "max_count_bias" and not criterion.value and result.counts and not result.counts[POSITIVE].sd:
        return False
    return not (name == "max_difference" or one_case or mistakes.transparent)


def _limits(result: IndexResult, agreement: Measured, criterion: Criterion, figures: bool) -> str:
    if criterion.met_by == "never_far_out":
        share = far_out_share(result.index, agreement.n)
        return (
            "You were never far out: every one of your scores is within the tolerance."
            if share == 1
            else "You were never far out: every one of your scores is well within the tolerance."
        )
    if criterion.met_by == "close_throughout":
        return (
            "You stayed close throughout: your usual difference is small enough on both low and high cases."
        )
    limits = explain.limits_text(agreement)
    # Percentile limits are all but the largest differences themselves.
    flat = figures and agreement.method == "constant"
    if criterion.met:
        return (
            f"Your limits, {limits}, fit inside the tolerance."
            if flat
            else "Your limits fit inside the tolerance."
        )
    if flat:
        return f"Your limits, {limits}, go beyond the tolerance."
    low, middle, high = (
        bool(len(cases) and explain.limits_inside(agreement, cases) < len(cases))
        for cases in explain.thirds(agreement)
    )
    return TOO_WIDE.get((low, middle, high), WITHHELD[1])


def about_the_limits(agreement: Measured, fixed: str | None) -> str:
    """What the checks found, without their names."""
    if fixed == agreement.method:
        return "Your course chose beforehand how everyone's limits are worked out."
    if agreement.method == "regression" and not agreement.checks.trend_p < ALPHA:
        return "Your scatter changes along the scale, so the width of your limits follows it."
    return LIMITS_ARE[agreement.method]


def limits_chart(result: IndexResult, agreement: Measured) -> Chart:
    """Each third's limits at their widest, since an average would hide where they go out.

    They are rounded outwards, which shows the nearest miss and hides the case at which they are widest.
    """
    groups, at, tolerance = explain.thirds(agreement), np.arange(3), agreement.tolerance
    step = (tolerance or 2 * agreement.rms or 1) / STEPS
    below, above = agreement.limits.at(agreement.average)
    lower = np.array([step * math.floor(round(below[cases].min() / step, 9)) for cases in groups])
    upper = np.array([step * math.ceil(round(above[cases].max() / step, 9)) for cases in groups])
    marks: list[Mark] = [
        *tolerance_band(tolerance),
        Rule(y=0, colour=GREY, width=0.8),
        Boxes(at - 0.16, at + 0.16, lower, upper, colour=ORANGE, opacity=0.45, label="Limits"),
    ]
    caption = ""
    if tolerance:
        marks += [Rule(y=side * tolerance, colour=GREEN, width=0.8) for side in (-1, 1)]
        ends = np.r_[lower, upper]
        out = ~at_most(np.r_[-lower, upper], tolerance)
        met = [one.met for one in result.criteria if one.name == "limits"]
        if out.any() and met == [False]:
            where = np.r_[at, at][out]
            starts = np.r_[np.minimum(upper, -tolerance), np.maximum(lower, tolerance)][out]
            marks.append(Boxes(where - 0.16, where + 0.16, starts, ends[out], colour=RED))
            marks.append(Points(where + 0.25, ends[out], "cross", 3, colour=RED, label="Too far"))
        elif out.any() and met:
            caption = f"A bar goes beyond ±{exact(tolerance)}, but you still meet that part of the rule."
    means = [agreement.difference[cases].mean() for cases in groups]
    marks.append(Points(at, means, "diamond", 3, colour=INK, label="Mean"))
    axes = Axis(categories=["Low cases", "Middle cases", "High cases"]), Axis("You − standard")
    return Chart("Your differences along the scale", *axes, marks, caption, height=125)
