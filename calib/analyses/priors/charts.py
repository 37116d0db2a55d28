"""The curves and intervals of a priors result."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np

from calib.analyses.priors.summary import FLAT, FORMS, PriorsSummary
from calib.arrays import Floats
from calib.priors.mixture import Distribution, normal
from calib.report.charts import FULL, HALF, Axis, Chart
from calib.report.marks import BLUE, DASHES, GREY, INK, SERIES, Band, Line, Mark, Points, Rule, Segments

Named = tuple[str, Distribution]
POINTS = 90
BELIEF = Axis("Relative belief", low=0, ticks=())


def trace(distribution: Distribution, low: float, high: float) -> tuple[Floats, Floats]:
    """Points that catch a narrow peak, and both sides of each step."""
    mean, sd = distribution.mean_and_sd()
    jumps, nudge = distribution.jumps(), 1e-9 * (high - low)
    spread = [
        np.linspace(low, high, POINTS),
        mean + sd * np.linspace(-4, 4, 61),
        jumps - nudge,
        jumps + nudge,
    ]
    x = np.unique(np.clip(np.concatenate(spread), low, high))
    return x, distribution.density(x)


def _curves(
    reading: PriorsSummary, title: str, caption: str, curves: Sequence[Named], shaded: Named | None = None
) -> Chart:
    question = reading.result.question
    shown = [*curves, shaded] if shaded else curves
    ends = np.array([distribution.quantiles([0.004, 0.996]) for _, distribution in shown])
    low, high = min(ends.min(), question.null), max(ends.max(), question.null)
    low, high = low - 0.04 * (high - low), high + 0.04 * (high - low)
    marks: list[Mark] = [Rule(x=question.null, colour=GREY, width=0.8)]
    if shaded:
        x, height = trace(shaded[1], low, high)
        marks.append(Band(x, 0, height, colour=GREY, opacity=0.25, label=shaded[0]))
    for (label, distribution), colour, dash in zip(curves, cycle(SERIES), cycle(DASHES)):
        marks.append(Line(*trace(distribution, low, high), colour=colour, dash=dash, label=label))
    return Chart(title, Axis(question.quantity, low, high), BELIEF, marks, caption, HALF, 180)


def prior_charts(reading: PriorsSummary) -> list[Chart]:
    """The paper's Figures 1 and 2."""
    result = reading.result
    named = {
        kind: [(reading.label(p), p.prior) for p in result.pools if p.kind == kind]
        for kind in ("all", "extreme", "form", "group", "objective")
    }
    two_forms = [pool.name for pool in result.pools if pool.kind == "form"][:2]
    crossed = [
        (f"{name}: {FORMS[form]}", prior) for name, form, prior in result.forms_by_group if form in two_forms
    ]
    if named["group"]:
        curves = crossed if two_forms and len(named["group"]) == 2 else named["group"]
        first = _curves(
            reading,
            "What each group expected",
            "Curves that lie together mean that the groups agree.",
            curves,
        )
    else:
        caption = "The tenth at each end, beside the whole panel."
        first = _curves(reading, "The range of opinion", caption, named["all"] + named["extreme"])
    pooled = (named["form"] or named["all"]) + named["objective"]
    return [
        first,
        _curves(reading, "The pooled priors", "The wider a curve, the less sure the belief.", pooled),
    ]


def posterior_charts(reading: PriorsSummary) -> list[Chart]:
    """The paper's Figures 3 and 4."""
    result, everyone = reading.result, reading.result.pools[0]
    data = result.question.data
    if data is None or everyone.posterior is None:
        return []
    likelihood = ("Data alone", normal(data.value, data.se))
    steps = [("Before (prior)", everyone.prior), ("After (posterior)", everyone.posterior)]
    shown = [pool for pool in result.pools if pool.kind not in ("group", "robust") and pool.name != "normal"]
    posteriors = [(reading.label(pool), pool.posterior) for pool in shown if pool.posterior]
    return [
        _curves(
            reading,
            "How the data changed the pooled belief",
            "The posterior weighs the prior against the data.",
            steps,
            likelihood,
        ),
        _curves(
            reading,
            "The posterior from each prior",
            "Where the curves coincide, the prior hardly matters.",
            posteriors,
            likelihood,
        ),
    ]


def interval_chart(reading: PriorsSummary) -> Chart | None:
    result = reading.result
    if result.flat is None:
        return None
    rows = [(FLAT, result.flat), *((reading.label(pool), pool.after) for pool in result.pools if pool.after)]
    places = np.arange(len(rows))
    lows, highs = np.array([summary.interval for _, summary in rows]).T
    marks = [
        Rule(x=result.question.null, colour=INK, width=1, dash=DASHES[1]),
        Segments(lows, highs, places, places, colour=BLUE, width=1.8),
        Points([summary.mean for _, summary in rows], places, size=3),
    ]
    return Chart(
        "The conclusion under each prior",
        Axis(result.question.quantity),
        Axis(categories=[label for label, _ in rows]),
        marks,
        "Means with 95% credible intervals. One that crosses the dashed line leaves the direction open.",
        FULL,
        44 + 15 * len(rows),
    )
