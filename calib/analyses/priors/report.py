"""The report on elicited priors, and one expert's view of their own answer."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from calib.analyses.priors.charts import BELIEF, interval_chart, posterior_charts, prior_charts
from calib.analyses.priors.summary import PriorsSummary, decimals_for
from calib.errors import InputError
from calib.priors.appraisal import Summary, summarise
from calib.priors.mixture import histogram
from calib.priors.panel import ExpertPanel
from calib.priors.pieces import Steps
from calib.priors.result import PriorsResult
from calib.report.charts import FULL, Axis, Chart
from calib.report.marks import DASHED, INK, Boxes, Rule
from calib.report.pages import render, report_page
from calib.wording import bare_p, chance, count, exact, interval, number, percent

MOST_ROWS = 40


def section(result: PriorsResult, *, level: int = 2) -> Markup:
    """The body of the report, with its headings from `level` down."""
    reading = PriorsSummary(result)
    return render(
        "priors/section.html",
        result=result,
        reading=reading,
        level=level,
        intervals=interval_chart(reading),
        prior_charts=prior_charts(reading),
        posterior_charts=posterior_charts(reading),
        overlaps=[
            [
                f"{reading.label(result.pool(each.first))} and {reading.label(result.pool(each.second))}",
                percent(each.area),
            ]
            for each in result.overlaps
        ],
        tests=_test_rows(result.panel, reading),
        poor_fits=sorted((fit for fit in result.quartile_fits if not fit.holds), key=lambda fit: -fit.error),
        most=MOST_ROWS,
    )


def page(result: PriorsResult) -> Markup:
    subtitle = f"{result.question.quantity}, {count(len(result.experts), PriorsSummary(result).who)}"
    return report_page("What the experts expected", section(result), subtitle)


def _test_rows(panel: ExpertPanel, reading: PriorsSummary) -> dict[str, list[list[str]]]:
    def against(group: str) -> str:
        return f"{group} against {panel.groups[1].name if len(panel.groups) == 2 else 'the rest'}"

    def mean(value: float) -> str:
        return number(value, 1) if abs(value) >= 10 else reading.figure(value)

    welch = [
        [
            each.measure,
            against(each.group),
            " against ".join(map(mean, each.means)),
            "Welch",
            bare_p(each.p),
        ]
        for each in panel.welch
    ]
    fisher = [
        [
            f"{each.attribute}: {each.level}",
            against(each.group),
            " against ".join(f"{part}/{whole}" for part, whole in zip(each.counts, each.totals, strict=True)),
            "Fisher",
            bare_p(each.p),
        ]
        for each in panel.fisher
    ]
    anova = [
        [
            each.response,
            each.attribute,
            str(each.experts),
            number(each.f),
            "{}, {}".format(*each.df),
            bare_p(each.p),
        ]
        for each in panel.anova
    ]
    return {"groups": welch + fisher, "anova": anova}


@dataclass(frozen=True)
class Roulette:
    chart: Chart
    summary: Summary
    facts: list[tuple[str, str]]  # for the `facts` macro


def roulette(
    bins: Sequence[tuple[float, float]],
    points: Sequence[float],
    *,
    quantity: str = "Effect",
    null: float = 0.0,
) -> Roulette:
    """The distribution that one expert states by placing `points` over `bins`, each (low, high), in order."""
    edges, placed = np.array(bins, dtype=float).reshape(-1, 2), np.array(points, dtype=float)
    lows, highs = edges.T
    if not (np.isfinite(edges).all() and (lows < highs).all() and (highs[:-1] <= lows[1:]).all()):
        raise InputError("The bins overlap or are out of order.", "Start each where the one before it ends.")
    if len(placed) != len(edges) or not ((placed >= 0) & (placed < 1e12)).all():
        raise InputError("Each bin needs a number of points, 0 or more.", "Correct the points.")
    if not placed.any():
        raise InputError("No points have been placed.", "Put points on the values that you find likely.")
    summary = summarise(histogram(Steps(lows, highs), placed), null)
    decimals, gap = decimals_for(summary.sd), 0.02 * (highs - lows)
    marks = [
        Boxes(lows + gap, highs - gap, 0, placed / placed.sum() / (highs - lows), opacity=0.6),
        Rule(x=summary.mean, colour=INK, dash=DASHED, label="Your average"),
    ]
    facts = [
        ("Points placed", exact(placed.sum())),
        ("Your average", number(summary.mean, decimals)),
        ("Your uncertainty (SD)", number(summary.sd, decimals)),
        ("You are 95% sure of", interval(summary.interval, decimals)),
        (f"Chance below {exact(null)}", chance(summary.chance("below"))),
        (f"Chance above {exact(null)}", chance(summary.chance("above"))),
    ]
    return Roulette(Chart("What your points say", Axis(quantity), BELIEF, marks, width=FULL), summary, facts)
