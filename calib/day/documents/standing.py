"""Charts of where each trainee stands: one for each figure that the rule asks for."""

from collections.abc import Sequence

import numpy as np

from calib.agreement.graded import Graded
from calib.agreement.measured import Measured
from calib.report import explanations as explain
from calib.report.agreement_charts import tolerance_band
from calib.report.charts import FULL, HALF, Axis, Chart
from calib.report.marks import DASHED, DOTTED, GREEN, GREY, INK, ORANGE, RED, Mark, Points, Rule, Segments
from calib.session.results import IndexResult
from calib.session.rule.requirements import Requirement
from calib.wording import exact

ROW_HEIGHT = 13
BANDS: dict[str, explain.Banded] = {"max_tem": "tem", "max_bias": "bias"}


def standing(results: dict[str, IndexResult]) -> list[Chart]:
    sat = {name: result for name, result in results.items() if result.sat}
    if not sat:
        return []
    index = next(iter(sat.values())).index
    own = [one for one in index.requirements if not one.of_tolerance and one.shown != "count"]
    measured = {name: one.agreement for name, one in sat.items() if isinstance(one.agreement, Measured)}
    charts = [_limits(measured, index.tolerance)] if index.uses_tolerance and measured else []
    return charts + [_criterion(one, sat, HALF if own[1:] else FULL) for one in own]


def _criterion(requirement: Requirement, results: dict[str, IndexResult], width: int) -> Chart:
    index, rows = next(iter(results.values())).index, np.arange(len(results))
    criteria = [next(c for c in one.criteria if c.name == requirement.name) for one in results.values()]
    scale = 100 if requirement.shown == "share" else 1
    values, met = scale * np.array([c.value for c in criteria]), np.array([c.met for c in criteria])
    limit = scale * criteria[0].limit
    suffix = "%" if requirement.shown in ("share", "percent") else ""
    needed = f"{'At most' if requirement.is_ceiling else 'At least'} {exact(limit)}{suffix}"
    marks: list[Mark] = [Rule(x=limit, colour=GREEN, dash=DASHED, label=needed)]
    if (figure := BANDS.get(requirement.name)) and (bands := index.bands.get(figure)):
        marks += [
            Rule(x=x, colour=GREY, dash=DOTTED, label="Bands" * (not at))
            for at, x in enumerate(bands.values())
        ]
    if intervals := _intervals(requirement, list(results.values())):
        low, high = np.transpose(intervals)
        marks.append(Segments(low, high, rows, rows, label="95% interval"))
    marks.append(Points(values[met], rows[met], "diamond", colour=INK, label="Met"))
    marks.append(Points(values[~met], rows[~met], "cross", 2.8, colour=RED, label="Not met"))
    unsigned = ", either way" * (requirement.name in ("max_bias", "max_count_bias"))
    worst = unsigned + ", on the worst case" * (index.each_case and requirement.by_case)
    # One wild sheet must not squeeze everyone else into a line.
    far = requirement.is_ceiling and limit > 0 and bool((values > 4 * limit).any())
    axis = Axis(low=0 if requirement.is_ceiling else None, high=4 * limit if far else None, suffix=suffix)
    caption = "A mark at the right edge lies further out." * far
    height = 30 + ROW_HEIGHT * len(rows)
    return Chart(
        requirement.title + worst, axis, Axis(categories=list(results)), marks, caption, width, height
    )


def _intervals(requirement: Requirement, results: Sequence[IndexResult]) -> list[tuple[float, float]]:
    index, graded = results[0].index, [one.agreement for one in results if isinstance(one.agreement, Graded)]
    if index.each_case or len(graded) < len(results):
        return []
    of_each = (
        {
            "min_kappa": one.kappa[index.weighting].ci,
            "min_gwet": one.gwet[index.weighting].ci,
            "min_sensitivity": one.sensitivity_ci,
            "min_specificity": one.specificity_ci,
        }
        for one in graded
    )
    return [known[requirement.name] for known in of_each if requirement.name in known]


def _limits(measured: dict[str, Measured], tolerance: float | None) -> Chart:
    rows, limits = np.arange(len(measured)), [one.limits.at(one.average) for one in measured.values()]
    widest = np.transpose([(lower.min(), upper.max()) for lower, upper in limits])
    typical = np.transpose([(lower.mean(), upper.mean()) for lower, upper in limits])
    marks = [
        *tolerance_band(tolerance, upright=True),
        Rule(x=0, colour=GREY, width=0.8),
        Segments(widest[0], widest[1], rows, rows, colour=ORANGE, width=1, label="Limits at their widest"),
        Segments(typical[0], typical[1], rows, rows, colour=ORANGE, width=5, label="At the mean score"),
        Points([one.bias for one in measured.values()], rows, "diamond", colour=INK, label="Mean difference"),
    ]
    # One wild sheet must not squeeze everyone else into a line.
    reach = min(1.05 * max(np.abs(widest).max(), tolerance or 0), 3 * (tolerance or np.inf)) or 1
    axes = Axis("Trainee − standard", -reach, reach), Axis(categories=list(measured))
    height = 44 + ROW_HEIGHT * len(rows)
    return Chart("Everyone's 95% limits of agreement", *axes, marks, width=FULL, height=height)
