"""One rater's part of the agreement report, and how a coefficient is written."""

import math
from dataclasses import dataclass, replace

import numpy as np

from calib.agreement.coefficients import Coefficient
from calib.agreement.graded import Graded
from calib.agreement.icc import Correlation
from calib.agreement.measured import Measured
from calib.agreement.repeats import Repeatability
from calib.analyses.agree.comparison import RaterComparison
from calib.report import explanations as explain
from calib.report.agreement_charts import confusion_chart, measured_figures
from calib.report.charts import Chart
from calib.report.figures_in_full import graded_facts, measured_facts, why_this_method
from calib.report.rows import Rows
from calib.session.indices import Index
from calib.session.marks.frame import Frame
from calib.wording import NO_VALUE, exact, interval, number, percent, signed

CHART_HEIGHT = 160  # so that two raters fit a page


@dataclass(frozen=True)
class RaterDetail:
    name: str
    summary: str
    facts: list[tuple[str, str]]
    charts: list[Chart]
    items: Rows | None


def summary(index: Index, agreement: Measured | Graded) -> str:
    if isinstance(agreement, Graded):
        kind = "kappa" if index.nominal else f"{index.weighting} kappa"
        same = f"the same grade as the standard {percent(agreement.exact_agreement)} of the time"
        return f"{same}; {kind} is {estimate_text(agreement.kappa[index.weighting])}."
    flat = agreement.method in ("constant", "percentile")
    return (
        f"mean difference from the standard {signed(agreement.bias, explain.decimals(agreement))}; "
        f"95% limits of agreement {explain.limits_text(agreement)}{'' if flat else ' at the mean score'}."
    )


def figures_against_standard(index: Index, rater: RaterComparison) -> dict[str, str]:
    one = rater.agreement
    figures = {"n": str(one.n)}
    if isinstance(one, Measured):
        places = explain.decimals(one)
        figures |= {"Bias": signed(one.bias, places), "SD": number(one.sd, places)}
        figures |= {"95% limits": explain.limits_text(one), "Method": one.method}
        if one.tolerance is not None:
            figures[f"Cases in ±{exact(one.tolerance)}"] = str(one.cases_within)
    else:
        weighted = "" if index.nominal else f", {index.weighting}"
        kappa = one.kappa[index.weighting]
        figures |= {"Exact": percent(one.exact_agreement), f"Kappa{weighted}": value_text(kappa.value)}
        figures |= {
            "95% interval": bounds_text(kappa.ci),
            f"Gwet's AC{weighted}": value_text(one.gwet[index.weighting].value),
        }
        if one.ordered:
            figures["Higher, lower"] = f"{one.higher}, {one.lower}"
    if rater.items and not index.nominal:
        figures[f"Scores ±{exact(rater.items.within)}"] = f"{number(rater.items.percent_within, 1)}%"
    return figures


def figures_against_self(index: Index, own: Repeatability | Graded) -> dict[str, str]:
    if isinstance(own, Graded):
        kappa = own.kappa[index.weighting]
        figures = {"n": str(own.n), "Same in both": percent(own.exact_agreement)}
        return figures | {
            f"Kappa, {index.weighting}": value_text(kappa.value),
            "95% interval": bounds_text(kappa.ci),
        }
    places = max(0, 2 - math.floor(math.log10(own.tem or 1)))
    return {
        "n": str(own.cases),
        "TEM": number(own.tem, places),
        "95% interval": interval(own.tem_ci, places),
        "% of mean": number(own.relative_tem, 1),
        "Repeatability": number(own.repeatability, places),
    }


def detail(frame: Frame, width: int, name: str, rater: RaterComparison) -> RaterDetail:
    one = rater.agreement
    if isinstance(one, Graded):
        leaning = f"{name} grades {one.direction} than the standard more often than chance explains."
        chart = confusion_chart(one, frame.index.categories, "Rater")
        return RaterDetail(
            name,
            leaning * (one.direction != "none"),
            graded_facts(one),
            [chart],
            _items(frame, rater),
        )
    facts = measured_facts(one)
    if rater.concordance:
        facts.append(("Lin's concordance", estimate_text(rater.concordance, 3)))
    return RaterDetail(
        name,
        why_this_method(one),
        facts,
        [replace(chart, height=CHART_HEIGHT) for chart in measured_figures(one, width=width, who="Rater")],
        _items(frame, rater),
    )


def _items(frame: Frame, rater: RaterComparison) -> Rows | None:
    items = rater.items
    if items is None or frame.index.nominal:
        return None
    rows = [
        [
            "All scores",
            f"{number(items.percent_within, 1)}%",
            interval(items.percent_within_ci, 1),
            NO_VALUE,
        ]
    ]
    if frame.has_items:
        columns = (
            frame.items,
            items.item_percent_within,
            items.item_percent_within_ci,
            items.item_bias,
        )
        for name, share, bounds, bias in zip(*columns, strict=True):
            rows.append([name, percent(share / 100), bounds_text(bounds, 0), signed(bias)])
    header = [
        "Item",
        f"Within {exact(items.within)}",
        "95% interval (bootstrap over cases)",
        "Mean difference",
    ]
    return Rows(header, rows)


def value_text(value: float, places: int = 2) -> str:
    return "undefined" if math.isnan(value) else number(value, places)


def bounds_text(bounds: tuple[float, float], places: int = 2) -> str:
    return NO_VALUE if np.isnan(bounds).all() else interval(bounds, places)


def estimate_cells(one: Coefficient | Correlation) -> list[str]:
    return [value_text(one.value, 3), bounds_text(one.ci, 3)]


def estimate_text(one: Coefficient | Correlation, places: int = 2) -> str:
    bounds = "" if np.isnan(one.ci).all() else f" (95% interval {interval(one.ci, places)})"
    return value_text(one.value, places) + bounds
