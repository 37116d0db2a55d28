"""The report on a simulation study of Bayesian Instrument Development."""

from collections.abc import Iterable
from itertools import product

from markupsafe import Markup

from calib.analyses.bid.tables import TextTable
from calib.bid.study import BidStudy, StudyCell
from calib.report.charts import THIRD, Axis, Chart
from calib.report.marks import DASHED, INK, SERIES, SHAPES, Line, Mark, Points, Rule
from calib.report.pages import render, report_page
from calib.wording import count, exact, interval, number, percent

MEASURES = {"mse": "Mean squared error", "squared_bias": "Squared bias"}
CLEAR = 2  # standard errors


def sentences(study: BidStudy) -> list[str]:
    lines = [
        f"Simulated data: {count(study.replicates, 'study', 'studies')} per setting. Every item correlates "
        f"{exact(study.truth)} with its domain; biased experts believe {exact(study.biased_belief)}."
    ]
    for scenario in ("unbiased", "biased", "contaminated"):
        if found := [_comparison(cell) for cell in study.cells if cell.scenario == scenario]:
            lines.append(
                f"With {scenario} panels, BID beats the classical fit in {found.count('better')} of "
                f"{count(len(found), 'setting')}, and loses in {found.count('worse')}."
            )
    return lines


def _comparison(cell: StudyCell) -> str:
    gap, error = cell.accuracy.mse_minus_classical, cell.accuracy.mse_minus_classical_se
    return "unclear" if abs(gap) <= CLEAR * error else "better" if gap < 0 else "worse"


def _panel(cell: StudyCell) -> str:
    if cell.scenario == "contaminated":
        return f"{cell.biased_experts} of {cell.experts} biased"
    return f"{cell.experts} {cell.scenario}" if cell.experts else "classical"


def accuracy_table(study: BidStudy) -> TextTable:
    def row(cell: StudyCell) -> list[str]:
        found = cell.accuracy
        share = found.mse / (found.mse - found.mse_minus_classical)
        errors = [number(value, 5) for value in (found.mse, found.mse_se, found.squared_bias)]
        against = f"{percent(share)}, {_comparison(cell)}" if cell.experts else ""
        return [str(cell.items), f"{cell.participants:,}", _panel(cell), *errors, against]

    header = ["Items", "n", "Experts", "MSE", "Its SE", "Bias²", "vs classical"]
    return TextTable(header, [row(cell) for cell in study.cells], (2, 6), (10, 10, 20, 10, 10, 10))


def break_even_table(study: BidStudy) -> TextTable:
    rows = [
        [f"{b.participants:,}", str(b.experts), number(b.bound, 6), interval(b.beliefs)]
        for b in study.break_even
    ]
    return TextTable(["n", "Experts", "Break-even bound", "Beliefs that still help"], rows, ())


def page(study: BidStudy) -> Markup:
    sizes = sorted({cell.participants for cell in study.cells})
    lengths = sorted({cell.items for cell in study.cells})
    body = render(
        "bid/simulation.html",
        sentences=sentences(study),
        by_experts=[
            _by_experts([cell for cell in study.cells if (cell.items, cell.participants) == (p, n)], measure)
            for measure, p, n in product(MEASURES, lengths, sizes)
        ],
        contaminated=[
            _contaminated([cell for cell in study.cells if cell.items == p], measure)
            for measure, p in product(MEASURES, lengths)
            if any(cell.scenario == "contaminated" for cell in study.cells)
        ],
        accuracy=accuracy_table(study),
        break_even=break_even_table(study),
    )
    return report_page(
        "When do experts help?", body, f"Simulation of Bayesian Instrument Development · seed {study.seed}"
    )


def _by_experts(cells: list[StudyCell], measure: str) -> Chart:
    classical = cells[0]
    groups = {
        name.capitalize(): [cell for cell in cells if cell.scenario == name]
        for name in ("unbiased", "biased")
    }
    rule = Rule(y=getattr(classical.accuracy, measure), colour=INK, dash=DASHED, width=1, label="Classical")
    title = f"{classical.participants:,} participants, {classical.items} items"
    marks = [*_curves(groups, "experts", measure), rule]
    return Chart(
        title,
        Axis("Experts", low=0, whole=True),
        Axis(MEASURES[measure], low=0),
        marks,
        width=THIRD,
        height=170,
    )


def _contaminated(cells: list[StudyCell], measure: str) -> Chart:
    groups: dict[str, list[StudyCell]] = {}
    for cell in cells:
        if cell.scenario in ("classical", "contaminated"):
            groups.setdefault(_panel(cell) if cell.experts else "Classical", []).append(cell)
    marks = list(_curves(groups, "participants", measure))
    return Chart(
        f"{cells[0].items} items", Axis("Participants", whole=True), Axis(MEASURES[measure], low=0), marks
    )


def _curves(groups: dict[str, list[StudyCell]], along: str, measure: str) -> Iterable[Mark]:
    for at, (label, cells) in enumerate(groups.items()):
        x, y = [getattr(cell, along) for cell in cells], [getattr(cell.accuracy, measure) for cell in cells]
        colour = SERIES[at % len(SERIES)]
        yield Line(x, y, colour=colour)
        yield Points(x, y, SHAPES[at % len(SHAPES)], colour=colour, label=label)
