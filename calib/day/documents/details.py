"""One trainee on one index in full: for the trainer, and for the trainee only if the standard is shared."""

from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from calib.agreement.graded import Graded
from calib.agreement.items import case_totals
from calib.agreement.measured import Measured
from calib.day.documents.mistakes import FEWEST_FOR_A_PATTERN, FEWEST_FOR_FIGURES, Mistakes
from calib.report import explanations as explain
from calib.report.agreement_charts import confusion_chart, measured_figures
from calib.report.charts import HALF, Chart
from calib.session.frame import IndexScores
from calib.session.people import Trainee
from calib.session.results import IndexResult
from calib.wording import NO_VALUE, exact, interval, number, percent, signed

LONGEST_IN_BLOCKS = 8  # letters that fit a cell when three blocks share the page


@dataclass(frozen=True)
class CaseDetails:
    facts: list[tuple[str, str]]
    charts: list[Chart]
    header: list[str]
    rows: list[list[str]]  # cases in side-by-side blocks, to save pages
    key: str  # what the marks in the table mean


def case_details(
    scores: IndexScores, trainee: Trainee, result: IndexResult, *, width: int = HALF, who: str = "Trainee"
) -> CaseDetails:
    agreement, facts, charts = result.agreement, [], []
    if isinstance(agreement, Measured):
        facts, charts = explain.measured_facts(agreement), measured_figures(agreement, width=width, who=who)
    elif isinstance(agreement, Graded):
        facts, charts = (
            explain.graded_facts(agreement),
            [confusion_chart(agreement, result.index.categories, who)],
        )
    if items := result.items:
        bounds = interval(items.percent_within_ci, 1)
        share = f"{number(items.percent_within, 1)}% (95% bootstrap interval {bounds})"
        facts.append((f"Scores within {exact(items.within)}", share))
    rows = _case_rows(scores, trainee)
    marks = {"*": "corrected", "!": "beyond the tolerance", "†": "excluded"}
    key = "  ".join(
        f"{mark} {meaning}" for mark, meaning in marks.items() if any(mark in "".join(row) for row in rows)
    )
    blocks = 3 if max(len(cell) for row in rows for cell in row) <= LONGEST_IN_BLOCKS else 1
    height = -(-len(rows) // blocks)
    columns = [rows[start : start + height] for start in range(0, len(rows), height)]
    beside = [[cell for row in line for cell in row] for line in zip_longest(*columns, fillvalue=[""] * 4)]
    header = ["Case", "Standard", who, "Diff."] * len(columns)
    return CaseDetails(facts + repeat_facts(result), charts, header, beside, key)


def _case_rows(scores: IndexScores, trainee: Trainee) -> list[list[str]]:
    """Measured items are shown as their total, and graded ones each on its own."""
    frame, index, own = scores.frame, scores.frame.index, scores.trainees[trainee]
    corrected = {spot.case for spot in own.paper.corrected}
    standard, given = scores.standard.values[0], own.values[0]
    if not index.graded:
        standard, given = (totals[:, None] for totals in case_totals(standard, given))
    rows, letters = [], [Mistakes(scores, own).letters(rater).tolist() for rater in (scores.standard, own)]
    for case, *columns in zip(frame.cases, standard.tolist(), given.tolist(), *letters, strict=True):
        for item, truth, value, true_letter, letter in zip(frame.items, *columns, strict=False):
            difference = round(value - truth, 9)
            shown = ("differs" if difference else "same") if index.nominal else exact(difference, signed=True)
            rows.append(
                [
                    f"{case} {item * index.graded}".strip() + " †" * (case in frame.excluded),
                    frame.shown(truth) + true_letter,
                    frame.shown(value) + letter + " *" * (case in corrected),
                    NO_VALUE
                    if np.isnan(difference)
                    else "! " * (abs(difference) > (index.tolerance or np.inf)) + shown,
                ]
            )
    return rows


def component_rows(result: IndexResult) -> list[list[str]]:
    return [[part.name, signed(part.bias, 1), percent(part.share)] for part in result.components]


def item_rows(scores: IndexScores, result: IndexResult, *, secret: bool = False) -> list[list[str]]:
    """Each item's share within k and mean difference, over all the cases that have it.

    A `secret` table has no intervals, since their bootstrap follows the order of the cases.
    """
    items = result.items
    if items is None or not scores.frame.has_items:
        return []
    rows = [["Item", f"Within {exact(items.within)}", "95% interval", "Mean difference"]]
    columns = (
        scores.frame.items,
        items.item_n,
        items.item_percent_within,
        items.item_percent_within_ci,
        items.item_bias,
    )
    for name, n, share, bounds, bias in zip(*columns, strict=True):
        if n >= (FEWEST_FOR_FIGURES if secret else FEWEST_FOR_A_PATTERN):
            rows.append(
                [
                    name,
                    f"{number(share, 0)}%",
                    interval(bounds, 0),
                    NO_VALUE if result.index.nominal else signed(bias),
                ]
            )
    return [row[:2] + row[3:] if secret else row for row in rows] if rows[1:] else []


def repeat_facts(result: IndexResult) -> list[tuple[str, str]]:
    if result.repeats is None:
        return []
    own, limits = result.repeats.rater, result.repeats.constant_truth.limits
    between = (
        f"Technical error {number(own.tem)} (95% interval {interval(own.tem_ci)}). Two scores of the "
        f"same thing differ by less than {number(own.repeatability)}, 95% of the time."
    )
    return [("Between rounds", between), ("Limits from all rounds", interval(limits))]
