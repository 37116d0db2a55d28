"""The report of an item analysis."""

import numpy as np
from markupsafe import Markup

from calib.analyses.irt import charts, summary
from calib.irt.analysis import DifTable, ItemAnalysis
from calib.irt.dif import LARGE, MODERATE
from calib.irt.dimension import Dimension
from calib.irt.model import BLANK
from calib.report.pages import render, report_page
from calib.report.rows import Rows
from calib.wording import NO_VALUE, bare_p, beside, count, number, percent, signed

WORST_SHOWN = 8


def section(result: ItemAnalysis, *, level: int = 2) -> Markup:
    """The body of the report, with its headings from `level` down."""
    dimension = result.dimension
    return render(
        "irt/section.html",
        result=result,
        level=level,
        model=result.chosen.fit.model,
        reading=summary,
        draw=charts,
        residual_pairs=_residual_pairs(dimension, result.names) if dimension else [],
        fit=_fit_rows(result),
        counts=_count_rows(result),
        worst_pairs=_worst_pairs(result),
        overview=_overview(result),
        parameters=[_parameters(result, k) for k in range(result.chosen.classes)],
        dif=[(table, _dif_rows(table, result.names)) for table in result.dif],
        class_means=_class_means(result),
    )


def page(result: ItemAnalysis) -> Markup:
    sample = result.sample
    size = f"{count(len(sample.people), 'respondent')}, {count(len(sample.items), 'item')}"
    return report_page("Item analysis", section(result), f"{sample.source}: {size}")


def _residual_pairs(dimension: Dimension, names: list[str]) -> list[str]:
    return [
        f"{names[i]} with {names[j]} ({signed(dimension.residuals[i, j])})"
        for i, j in dimension.large_residuals
    ]


def _fit_rows(result: ItemAnalysis) -> Rows:
    header = [
        "Classes",
        "Likelihood ratio",
        "Reliability",
        "Large residuals: items",
        "Large residuals: pairs",
    ]
    rows = [
        [
            str(candidate.classes),
            number(candidate.ratio, 1),
            number(candidate.scores.reliability),
            percent(candidate.margins.singles.share_large, 1),
            percent(candidate.margins.pairs.share_large, 1),
        ]
        for candidate in result.comparison.candidates
    ]
    return Rows(header, rows)


def _count_rows(result: ItemAnalysis) -> Rows:
    singles, rows = result.chosen.margins.singles, []
    for at, (item, p) in enumerate(zip(result.sample.items, singles.p, strict=True)):
        cells = zip(item.categories, singles.observed[at], singles.predicted[at], strict=False)
        counts = " · ".join(
            f"{answer}:\u00a0{seen:.0f}\u00a0({expected:.0f})" for answer, seen, expected in cells
        )
        rows.append([item.name, counts, number(singles.chi_square[at], 1), bare_p(p)])
    return Rows(["Item", "Answer: observed (predicted)", "χ²", "p"], rows)


def _worst_pairs(result: ItemAnalysis) -> Rows:
    pairs, rows = result.chosen.margins.pairs, []
    p = pairs.p
    for at in np.argsort(p)[: min(WORST_SHOWN, int(np.sum(pairs.df > 0)))]:
        first, second = (result.sample.items[item] for item in pairs.items[at])
        cell = np.unravel_index(np.nanargmax(np.abs(pairs.residuals[at])), pairs.residuals[at].shape)
        rows.append(
            [
                f"{first.name} and {second.name}",
                f"{number(pairs.chi_square[at], 1)} ({pairs.df[at]})",
                bare_p(p[at]),
                f"{first.categories[cell[0]]} and {second.categories[cell[1]]}",
                f"{pairs.observed[at][cell]:.0f} ({pairs.predicted[at][cell]:.0f})",
            ]
        )
    return Rows(["Pair", "χ² (df)", "p", "Answers furthest out", "Observed (predicted)"], rows)


def _overview(result: ItemAnalysis) -> Rows:
    answered = (result.sample.codes != BLANK).sum(0)
    explained = result.chosen.fit.model.explained_variance
    rows = [
        [
            name,
            f"{answered[at]:,}",
            number(result.dimension.loadings[at]) if result.dimension else NO_VALUE,
            " · ".join(percent(share) for share in explained[:, at]),
        ]
        for at, name in enumerate(result.names)
    ]
    by_class = ", by class" if len(explained) > 1 else ""
    return Rows(["Item", "Answers", "One-factor loading", f"Explained variance{by_class}"], rows)


def _parameters(result: ItemAnalysis, k: int) -> Rows:
    model, errors = result.chosen.fit.model, result.chosen.errors
    values = np.column_stack([model.slopes[k], model.thresholds[k]])
    spread = np.column_stack([errors.slopes[k], errors.thresholds[k]]) if errors else values * np.nan
    rows = [[name, *map(_with_error, values[at], spread[at])] for at, name in enumerate(result.names)]
    return Rows(["Item", "Slope a", *(f"b{cut}" for cut in range(1, values.shape[1]))], rows)


def _with_error(value: float, error: float) -> str:
    if np.isnan(value) or np.isnan(error):
        return number(value)
    return f"{number(value)} ({number(error) if error < 10 else '> 10'})"


def _dif_rows(table: DifTable, names: list[str]) -> Rows:
    """The largest first."""
    header = ["Item", "Size", "ΔR² in all", "Uniform ΔR²", "p", "Non-uniform ΔR²", "p"]
    tested = [(name, item) for name, item in zip(names, table.items, strict=True) if item]
    rows = [
        [
            name,
            item.size,
            beside(item.total.delta_r2, LARGE if item.total.delta_r2 > 0.05 else MODERATE, 3),
            number(item.uniform.delta_r2, 3),
            bare_p(item.uniform.p),
            number(item.nonuniform.delta_r2, 3),
            bare_p(item.nonuniform.p),
        ]
        for name, item in sorted(tested, key=lambda pair: -pair[1].total.delta_r2)
    ]
    untested = [name for name, item in zip(names, table.items, strict=True) if item is None]
    return Rows(header, rows + [[name, "not testable", *[NO_VALUE] * 5] for name in untested])


def _class_means(result: ItemAnalysis) -> Rows:
    header = ["Mean, or share", "Everyone", *(f"Class {k + 1}" for k in range(result.chosen.classes))]
    effects = result.covariates.items()
    return Rows(header, [[name, number(e.mean), *map(number, e.class_means)] for name, e in effects])
