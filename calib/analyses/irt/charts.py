"""The charts of an item analysis."""

from typing import Any

import numpy as np

from calib.arrays import Floats, Ints
from calib.irt.analysis import ItemAnalysis
from calib.irt.dimension import Dimension
from calib.irt.model import GradedModel
from calib.report.charts import FULL, THIRD, Axis, Chart
from calib.report.marks import (
    BLUE,
    DASHED,
    DASHES,
    GREY,
    LIGHT,
    SERIES,
    SHAPES,
    Labels,
    Line,
    Mark,
    Points,
    Rule,
    Segments,
)

THETA = np.linspace(-3, 3, 61)
THETA_AXIS = Axis("Trait level θ", -3, 3)
MOST_DOTS = 1500
ITEMS_PER_CHART = 60  # as many as fit on a page


def class_line(x: Floats, y: Floats, k: int, classes: int, *, labelled: bool = True) -> Line:
    return Line(x, y, dash=DASHES[k % len(DASHES)], **_class_style(k, labelled and classes > 1))


def class_points(x: Floats, y: Floats | Ints, k: int, classes: int, **look: Any) -> Points:
    return Points(x, y, SHAPES[k % len(SHAPES)], **look, **_class_style(k, classes > 1))


def dots_by_class(x: Floats, y: Floats, membership: Ints, classes: int) -> list[Points]:
    """One dot per person, thinned evenly where there are too many to tell apart."""
    shown = np.arange(len(x)) % -(-len(x) // MOST_DOTS) == 0
    members = [shown & (membership == k) for k in range(classes)]
    return [
        class_points(x[rows], y[rows], k, classes, size=1.4, opacity=0.7) for k, rows in enumerate(members)
    ]


def scree(dimension: Dimension) -> Chart:
    values = dimension.eigenvalues[:12]
    order = np.arange(1, len(values) + 1)
    return Chart(
        "Scree plot",
        Axis("Factor", whole=True),
        Axis("Eigenvalue", low=0),
        [Line(order, values), Points(order, values)],
        "One tall point followed by a flat tail means one dimension.",
        height=170,
    )


def residual_correlations(dimension: Dimension) -> Chart:
    pairs = np.triu_indices(len(dimension.loadings), 1)
    worst = np.argsort(-np.abs(dimension.residuals[pairs]))[:MOST_DOTS]
    return Chart(
        "What one factor leaves unexplained",
        Axis("Polychoric correlation of a pair of items"),
        Axis("Residual correlation"),
        [
            *(Rule(y=bound, colour=GREY, dash=DASHED) for bound in (-0.2, 0.2)),
            Points(
                dimension.correlations[pairs][worst], dimension.residuals[pairs][worst], size=1.5, opacity=0.6
            ),
        ],
        "A pair outside the dashed lines shares something else.",
        height=170,
    )


def bic(result: ItemAnalysis) -> Chart:
    candidates = result.comparison.candidates
    classes = [candidate.classes for candidate in candidates]
    excess = np.array([candidate.fit.bic for candidate in candidates]) - result.chosen.fit.bic
    return Chart(
        "Comparison of models",
        Axis("Classes", ticks=classes),
        Axis("BIC above the chosen model's"),
        [Line(classes, excess), Points(classes, excess)],
        "Lower is better. A difference above 10 is strong evidence.",
    )


def score_shift(result: ItemAnalysis) -> Chart:
    scores = result.chosen.scores
    shift = result.comparison.one_class.scores.theta - scores.theta
    return Chart(
        "What ignoring the classes does to scores",
        Axis("Score allowing for the classes"),
        Axis("Change with one class"),
        [
            Rule(y=0, colour=GREY),
            *dots_by_class(scores.theta, shift, scores.membership, result.chosen.classes),
        ],
        "Each dot is a person. Above the line, one model for all scores them higher.",
    )


def information(model: GradedModel) -> list[Chart]:
    total = model.information(THETA).sum(1)

    def lines(curves: Floats) -> list[Line]:
        return [class_line(THETA, curve, k, model.classes) for k, curve in enumerate(curves)]

    return [
        Chart(
            "Test information",
            THETA_AXIS,
            Axis("Information", low=0),
            lines(total),
            "The higher the curve, the better the items tell people apart at that level.",
            height=170,
        ),
        Chart(
            "Precision of a score",
            THETA_AXIS,
            Axis("Standard error", low=0),
            lines(1 / np.sqrt(total + 1)),
            "With every item answered and the class known. An error of 0.32 is a reliability of 0.90.",
            height=170,
        ),
    ]


def explained_variance(model: GradedModel, names: list[str]) -> list[Chart]:
    """The paper's Figure 2."""
    charts = []
    for start in range(0, model.items, ITEMS_PER_CHART):
        part = slice(start, start + ITEMS_PER_CHART)
        shares, rows = 100 * model.explained_variance[:, part], np.arange(len(names[part]))
        guides = Segments(0, shares.max(0), rows, rows, colour=LIGHT, width=0.6)
        charts.append(
            Chart(
                "Explained item variance" + (", by class" if model.classes > 1 else ""),
                Axis("Share of the item's variance that the trait explains", 0, 100, suffix="%"),
                Axis(categories=names[part]),
                [guides, *(class_points(x, rows, k, model.classes, size=2.8) for k, x in enumerate(shares))],
                "Items further right count for more in the score."
                + (
                    " Marks far apart show an item that matters more in one class."
                    if model.classes > 1
                    else ""
                ),
                width=FULL,
                height=44 + 13 * len(rows),
            )
        )
    return charts


def item_curves(result: ItemAnalysis) -> list[Chart]:
    """With one class, the chance of each answer. With several, the average answer in each."""
    model = result.chosen.fit.model
    chances, charts = model.probabilities(THETA), []
    for at, item in enumerate(result.sample.items):
        curves = chances[:, at, : len(item.categories)]
        marks: list[Mark | Labels]
        if model.classes == 1:
            peaks = THETA[3:-3][curves[0, :, 3:-3].argmax(1)], curves[0, :, 3:-3].max(1) + 0.08
            marks = [Line(THETA, curve, colour=BLUE, width=1.1) for curve in curves[0]]
            marks.append(Labels(*peaks, [str(category) for category in item.categories]))
            axis = Axis("Chance", 0, 1.15, ticks=[0, 0.5, 1])
        else:
            means = np.array(item.categories) @ curves
            marks = [class_line(THETA, y, k, model.classes, labelled=at < 3) for k, y in enumerate(means)]
            axis = Axis("Average answer", item.choices[0], item.choices[-1], whole=True)
        charts.append(Chart(item.name, Axis("θ", -3, 3), axis, marks, width=THIRD, height=118))
    return charts


def _class_style(k: int, labelled: bool) -> dict[str, Any]:
    return {"colour": SERIES[k % len(SERIES)], "label": f"Class {k + 1}" if labelled else ""}
