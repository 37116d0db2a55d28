"""The report on an instrument."""

from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from calib.analyses.bid import tables
from calib.analyses.bid.cautions import CUT_NAMES
from calib.analyses.bid.summary import BidSummary
from calib.bid.advice import USEFUL_CORRELATION
from calib.bid.experts import CUT_POINTS
from calib.bid.result import BidResult, PosteriorSummary, PriorSummary
from calib.report.charts import FULL, Axis, Chart
from calib.report.marks import BLUE, DASHED, GREY, INK, ORANGE, Boxes, Mark, Points, Rule, Segments, Shape
from calib.report.pages import render, report_page
from calib.wording import count

ITEMS_PER_CHART = 20
STYLES: dict[str, tuple[str, Shape]] = {
    "Experts (prior)": (ORANGE, "triangle"),
    "Answers alone (data)": (GREY, "square"),
    "Both (posterior)": (BLUE, "circle"),
}


def section(result: BidResult, *, level: int = 2) -> Markup:
    """The body of the report, with its headings from `level` down."""
    return render(
        "bid/section.html",
        result=result,
        reading=BidSummary(result),
        tables=tables,
        item_charts=_item_charts(result),
        level=level,
        cut_name=CUT_NAMES[result.cuts],
        other_cut_name=CUT_NAMES[result.other_cuts],
        cut_points=CUT_POINTS[result.cuts],
    )


def page(result: BidResult) -> Markup:
    parts = [count(len(result.items), "item")]
    parts += [count(result.fits.participants, "respondent")] if result.fits else []
    parts += [count(len(result.experts), "expert")] if result.experts else []
    return report_page("Instrument development", section(result), ", ".join(parts))


def _item_charts(result: BidResult) -> list[Chart]:
    """One per domain, and more where a domain would not fit on a page."""
    experts, alone, both = STYLES
    series: dict[str, Sequence[PosteriorSummary | PriorSummary]] = {}
    if result.content:
        series[experts] = [item.prior for item in result.items if item.prior]
    if result.fits:
        series[alone] = result.fits.data_only.rho
    if result.content and result.fits:
        series[both] = result.fits.main.rho
    lowest = min(0, *(value.ci[0] for values in series.values() for value in values))
    axis = Axis("Correlation with the domain", low=max(lowest - 0.03, -1), high=1)
    charts = []
    for domain in result.domains:
        members = np.flatnonzero([item.domain == domain for item in result.items])
        for shown in np.array_split(members, -(-len(members) // ITEMS_PER_CHART)):
            names = Axis(categories=[tables.item_label(result.items[at]) for at in shown])
            marks = _marks(
                {label: [values[at] for at in shown] for label, values in series.items()}, len(shown)
            )
            height = 40 + len(shown) * (12 + 5 * len(series))
            charts.append(
                Chart(
                    f"{domain}: estimates with 95% intervals", axis, names, marks, width=FULL, height=height
                )
            )
    return charts


def _marks(series: dict[str, list[PosteriorSummary | PriorSummary]], items: int) -> list[Mark]:
    rows = np.arange(items)
    marks: list[Mark] = [Boxes(-np.inf, np.inf, rows[::2] - 0.5, rows[::2] + 0.5, colour=GREY, opacity=0.07)]
    for place, (label, values) in enumerate(series.items()):
        colour, shape = STYLES[label]
        y = rows + (place - (len(series) - 1) / 2) * 0.27
        low, high = np.transpose([value.ci for value in values])
        marks.append(Segments(low, high, y, y, colour=colour, width=1.2))
        marks.append(Points([value.mean for value in values], y, shape, 2.6, colour=colour, label=label))
    rule = Rule(
        x=USEFUL_CORRELATION, colour=INK, dash=DASHED, width=0.8, label=f"Useful from {USEFUL_CORRELATION}"
    )
    return [*marks, rule]
