"""One trainee on one index in full: for the trainer, and for the trainee only if the standard is shared."""

from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from calib.agreement.graded import Graded
from calib.agreement.items import ItemAgreement, case_totals
from calib.agreement.measured import Measured
from calib.day.documents.by_item import MOST_APART, worst_items
from calib.day.documents.mistakes import FEWEST_FOR_A_PATTERN, FEWEST_FOR_FIGURES, Mistakes, has_limits
from calib.report import explanations as explain
from calib.report.agreement_charts import confusion_chart, measured_figures
from calib.report.charts import HALF, Chart
from calib.report.figures_in_full import graded_facts, measured_facts
from calib.session.results import IndexResult
from calib.session.rule.figures import nearest_standard
from calib.wording import NO_VALUE, exact, interval, number, percent, signed

MOST_SCORES_LISTED = 300
LONGEST_IN_BLOCKS = 8  # letters that fit a cell when three blocks share the page


@dataclass(frozen=True)
class CaseDetails:
    facts: list[tuple[str, str]]
    charts: list[Chart]
    header: list[str]
    rows: list[list[str]]  # cases in side-by-side blocks, to save pages
    key: str  # what the marks in the table mean


def case_details(
    mistakes: Mistakes, result: IndexResult, *, width: int = HALF, who: str = "Trainee"
) -> CaseDetails:
    agreement, facts, charts = result.agreement, [], []
    if isinstance(agreement, Measured) and has_limits(mistakes.scores.frame):
        facts, charts = measured_facts(agreement), measured_figures(agreement, width=width, who=who)
    elif isinstance(agreement, Graded):
        facts, charts = (
            graded_facts(agreement),
            [confusion_chart(agreement, result.index.categories, who)],
        )
    if (items := result.items) and not result.index.nominal:
        bounds = f" (95% bootstrap interval {interval(items.percent_within_ci, 1)})" * (items.cases > 1)
        facts.append((f"Scores {_within(items).lower()}", f"{number(items.percent_within, 1)}%{bounds}"))
    for name, one in result.counts.items():
        apart = f"Mean difference {signed(one.bias)}, with 95% limits of {interval(one.constant_limits)}"
        facts.append((f"Count: {explain.count_title(result.index, name)}", apart))
    facts += [(f"{explain.BANDED[figure]} band", band) for figure, band in result.bands.items() if band]
    only_errors = mistakes.by_item and mistakes.by_round[0].size > MOST_SCORES_LISTED
    rows = _case_rows(mistakes, only_errors) or [[NO_VALUE] * 4]
    marks = {
        "*": "corrected",
        "!": f"beyond the {'margin' if mistakes.by_item else 'tolerance'}",
        "†": "excluded",
    }
    key = "  ".join(
        f"{mark} {meaning}" for mark, meaning in marks.items() if any(mark in "".join(row) for row in rows)
    )
    key += "  Only the scores that differ are listed." * only_errors
    narrow = max(len(cell) for row in rows for cell in row) <= LONGEST_IN_BLOCKS
    blocks = 2 if mistakes.by_item else 3 if narrow else 1
    height = -(-len(rows) // blocks)
    columns = [rows[start : start + height] for start in range(0, len(rows), height)]
    beside = [[cell for row in line for cell in row] for line in zip_longest(*columns, fillvalue=[""] * 4)]
    header = ["Case", "Standard", who, "Diff."] * len(columns)
    return CaseDetails(facts + repeat_facts(result), charts, header, beside, key)


def _within(items: ItemAgreement) -> str:
    return "Within their margin" if items.within is None else f"Within {exact(items.within)}"


def _case_rows(mistakes: Mistakes, only_errors: bool) -> list[list[str]]:
    """Items are shown each on its own, unless the rule is about their total. Excluded cases are there too."""
    scores, own = mistakes.scores, mistakes.own
    frame, index, corrected = scores.frame, scores.frame.index, {spot.case for spot in own.paper.corrected}
    given, apart = own.values[0], index.graded or mistakes.by_item or not frame.has_items
    standard = nearest_standard(scores.reference[0], mistakes.acceptable, given)
    if not apart:
        standard, given = (totals[:, None] for totals in case_totals(standard, given))
    differences, rows = (given - standard).round(9), []
    far = (
        mistakes.missed[0]
        if mistakes.by_item and any(index.margins)
        else np.abs(differences) > (index.tolerance or np.inf)
    )
    letters = [mistakes.letters(rater) for rater in (scores.standard, own)]
    for case, item in np.argwhere(np.abs(differences) > 0 if only_errors else np.ones_like(far)).tolist():
        name, difference = frame.cases[case], differences[case, item]
        right = mistakes.right_answer(0, case, item) if apart else frame.shown(standard[case, item])
        shown = ("differs" if difference else "same") if index.nominal else exact(difference, signed=True)
        rows.append(
            [
                f"{name} {frame.items[item] * apart}".strip() + " †" * (name in frame.excluded),
                right + letters[0][case, item],
                frame.shown(given[case, item]) + letters[1][case, item] + " *" * (name in corrected),
                NO_VALUE if np.isnan(difference) else "! " * bool(far[case, item]) + shown,
            ]
        )
    return rows


def component_rows(result: IndexResult) -> list[list[str]]:
    return [[part.name, signed(part.bias, 1), percent(part.share)] for part in result.components]


def item_rows(mistakes: Mistakes, result: IndexResult, *, secret: bool = False) -> list[list[str]]:
    """Each item's share within k and mean difference, over all the cases that have it.

    A `secret` table has no intervals, since their bootstrap follows the order of the cases.
    """
    items, scores = result.items, mistakes.scores
    if items is None or not scores.frame.has_items:
        return []
    # An item with no margin that is right on every case would give all its standards away.
    if result.index.nominal or scores.frame.items[MOST_APART:] or (secret and 0 in result.index.margins):
        return worst_items([mistakes], secret=secret)
    rows = [["Item", _within(items), "95% interval", "Mean difference"]]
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
                    signed(bias),
                ]
            )
    return [row[:2] + row[3:] if secret else row for row in rows] if rows[1:] else []


def repeat_facts(result: IndexResult) -> list[tuple[str, str]]:
    if twice := result.duplicates:
        kappa = twice.kappa[result.index.weighting]
        same = f"{twice.exact} of {twice.n} the same"
        return [("Duplicates", f"{same}. Kappa {number(kappa.value)} (95% interval {interval(kappa.ci)})")]
    if result.repeats is None:
        return []
    own, limits = result.repeats.rater, result.repeats.constant_truth.limits
    between = (
        f"Technical error {number(own.tem)} (95% interval {interval(own.tem_ci)}). Two scores of the "
        f"same thing differ by less than {number(own.repeatability)}, 95% of the time."
    )
    return [("Between rounds", between), ("Limits from all rounds", interval(limits))]
