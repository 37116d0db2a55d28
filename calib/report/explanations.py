"""Rules, results and methods in plain words, for every document alike."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from calib.agreement.measured import Measured
from calib.arrays import Ints
from calib.session.criteria import Criterion
from calib.session.findings import cases_named
from calib.session.indices import POSITIVE, Index
from calib.session.results import IndexResult
from calib.session.rule.requirements import CRITERIA, Requirement
from calib.session.rule.tolerance import far_out_share, outliers_allowed
from calib.wording import count, decimals_apart, exact, listing, number, percent

THIRDS = ("low", "middle", "high")
Banded = Literal["tem", "bias"]
BANDED = {"tem": "TEM", "bias": "Bias"}


@dataclass(frozen=True)
class CriterionRow:
    asked: str
    result: str
    met: bool


def decimals(agreement: Measured) -> int:
    return decimals_for(agreement.tolerance or agreement.largest)


def decimals_for(difference: float) -> int:
    """About three figures of the differences that matter."""
    return max(0, 2 - math.floor(math.log10(difference or 1)))


def amount(index: Index, figure: str) -> str:
    return f"{figure} {index.unit}" if index.unit else figure


def thirds(agreement: Measured) -> list[Ints]:
    """The low, middle and high cases by their average score, as positions in the agreement's arrays."""
    return np.array_split(np.lexsort((agreement.difference, agreement.average)), 3)


def limits_inside(agreement: Measured, cases: Ints) -> int:
    share = agreement.limits.share_within(agreement.average[cases], agreement.tolerance or math.inf)
    return round(float(share) * len(cases))


def rule_in_words(index: Index) -> list[str]:
    return [requirement(index, one.name) for one in index.requirements]


def standard_in_words(index: Index) -> str:
    return f"the {index.standard} of the other raters" if index.standard else "the standard"


def rests_on_spread(index: Index) -> bool:
    """Whether the rule bounds how widely the cases' differences scatter, which is what limits describe."""
    return index.uses_tolerance or (index.max_rms, index.max_sd, index.max_difference) != (None, None, None)


def count_title(index: Index, name: str) -> str:
    grades = listing((index.categories[at] for at in index.counted[name]), 5)
    return f"{'Positive' if name == POSITIVE else name} ({grades})"


def own_criteria(result: IndexResult) -> list[tuple[Requirement, Criterion]]:
    """Those with a figure of their own, which leaves out a tolerance's and a short test's."""
    known = ((CRITERIA[one.name], one) for one in result.criteria if one.name in CRITERIA)
    return [(asked, one) for asked, one in known if not asked.of_tolerance]


def missed_in_words(result: IndexResult) -> list[str]:
    return [f"Missed “{row.asked}”. {row.result}." for row in criterion_rows(result) if not row.met]


def requirement(index: Index, name: str) -> str:
    limit, weighted = getattr(index, CRITERIA[name].setting), index.weighting != "unweighted"
    each = ", on each case by itself" if index.each_case and CRITERIA[name].by_case else ""
    return (CRITERIA[name].wording + each).format(
        limit=exact(limit),
        percent=exact(100 * limit),
        size=f"{exact(limit)} {'grade' if limit == 1 else 'grades'}"
        if index.graded
        else amount(index, exact(limit)),
        tolerance=amount(index, f"±{exact(index.tolerance)}"),
        or_close=", or differences that stay close throughout" if index.rule == "agreement" else "",
        within=_margins(index),
        critical=listing(index.critical_items, last="or"),
        weighted=f" with {index.weighting} weights" if weighted else "",
        gwet="AC2" if weighted else "AC1",
        on_lower_bound=", at the lower end of its 95% interval" if index.on_lower_bound else "",
        positive=listing(index.positive, last="or") or f"{index.cutoff_text} or more",
    )


def _margins(index: Index) -> str:
    margins = sorted({margin or 0 for margin in index.margins})
    if margins[1:]:
        return f"their item's margin ({listing(map(exact, margins), last='or')})"
    return count(int(margins[0]), "grade") if index.graded else amount(index, exact(margins[0]))


def criterion_rows(result: IndexResult, *, name_cases: bool = True) -> list[CriterionRow]:
    if result.stopped:
        return [_short_row(result.index, *result.stopped, criterion) for criterion in result.criteria]
    rows = []
    for criterion in result.criteria:
        outcome = _outcome(result, criterion)
        if result.index.each_case and CRITERIA[criterion.name].by_case:
            outcome = f"At worst {outcome}"
        if name_cases and (cases := result.missed_cases.get(criterion.name)):
            outcome += f". Not met on {cases_named(cases)}"
        rows.append(CriterionRow(requirement(result.index, criterion.name), outcome, criterion.met))
    return rows


def _short_row(index: Index, cases: int, of: int, criterion: Criterion) -> CriterionRow:
    tolerance = amount(index, f"±{exact(index.tolerance)}")
    if criterion.name == "short_rms":
        places = decimals_apart(criterion.value, criterion.limit, 1)
        asked = f"Typical difference at most {amount(index, number(criterion.limit, places))}, to stop early"
        return CriterionRow(asked, number(criterion.value, places), True)
    asked = f"No difference beyond {tolerance}, to stop early"
    if not criterion.met:
        asked = f"At most {count(int(criterion.limit), 'difference')} beyond {tolerance} in {of} cases"
    return CriterionRow(asked, f"{exact(criterion.value)} in the first {cases} cases", criterion.met)


def figure(criterion: Criterion) -> str:
    """With enough decimals never to seem to contradict whether it is met."""
    if math.isnan(criterion.value):
        return "undefined"
    if (shown := CRITERIA[criterion.name].shown) == "count":
        return exact(criterion.value)
    if shown != "number":
        value, limit = ((100 if shown == "share" else 1) * one for one in (criterion.value, criterion.limit))
        return f"{number(value, decimals_apart(value, limit, 0))}%"
    least = max(2, 1 - math.floor(math.log10(criterion.limit or 1)))
    return number(criterion.value, decimals_apart(criterion.value, criterion.limit, least))


def shown_as(asked: Requirement, value: float) -> str:
    """A figure that is not itself held to a limit, such as a group's median."""
    if asked.shown in ("count", "number"):
        return exact(value) if asked.shown == "count" else number(value)
    return percent(value if asked.shown == "share" else value / 100)


def _lean(result: IndexResult, criterion: Criterion) -> float:
    """The signed figure, where a criterion bounds only its size. Otherwise 0."""
    agreement = result.agreement
    if result.index.each_case or not agreement:
        return 0
    if criterion.name == "max_bias":
        return agreement.bias if isinstance(agreement, Measured) else agreement.mean_difference
    return result.counts[POSITIVE].bias if criterion.name == "max_count_bias" and result.counts else 0


def with_sign(result: IndexResult, criterion: Criterion) -> str:
    lean, shown = _lean(result, criterion), figure(criterion)
    return ("+" if lean > 0 else "−") + shown if abs(lean) > 0 and float(shown) else shown


def _outcome(result: IndexResult, criterion: Criterion) -> str:
    agreement, shown = result.agreement, figure(criterion)
    if isinstance(agreement, Measured) and criterion.name == "limits":
        return _limits_outcome(result.index, agreement, criterion)
    if isinstance(agreement, Measured) and criterion.name == "outliers":
        allowed = outliers_allowed(result.index, agreement.n)
        return (
            f"{round(criterion.value * agreement.n)} of {agreement.n} ({shown}); {allowed or 'none'} allowed"
        )
    if criterion.value and abs(lean := _lean(result, criterion)) > 0:
        shown += " high" if lean > 0 else " low"
    if criterion.name == "critical":
        return count(int(criterion.value), "miss", "misses") if criterion.value else "None missed"
    if criterion.met or math.isnan(criterion.value):
        return shown
    gap = abs(criterion.value - criterion.limit)
    side = "over" if criterion.value > criterion.limit else "short"
    places = 1 if CRITERIA[criterion.name].shown == "percent" else 2
    return f"{shown}: {number(gap, decimals_apart(gap, 0, places))} {side}"


def _limits_outcome(index: Index, agreement: Measured, criterion: Criterion) -> str:
    """Which way the criterion was met or, if none, where the limits went out."""
    tolerance = agreement.tolerance or math.inf
    if criterion.met_by == "never_far_out":
        near = round(far_out_share(index, agreement.n) * tolerance, decimals(agreement) + 1)
        return f"Never far out: no score is more than {amount(index, exact(near))} from the standard"
    if criterion.met_by == "close_throughout":
        return (
            "Close throughout: the typical difference is small enough on both the lower and the higher cases"
        )
    if agreement.method in ("constant", "percentile"):
        over = max(-agreement.limits.lower.intercept, agreement.limits.upper.intercept) - tolerance
        beyond = f": {number(over, decimals_apart(over, 0, decimals(agreement)))} beyond"
        return (
            f"The limits fit: {limits_text(agreement)}"
            if criterion.value
            else limits_text(agreement) + beyond
        )
    if criterion.met:
        return f"The limits fit {'all along' if criterion.value == 1 else 'along nearly all of'} the scale"
    parts = zip(THIRDS, thirds(agreement), strict=True)
    outside = [name for name, cases in parts if len(cases) and limits_inside(agreement, cases) < len(cases)]
    return f"The limits go outside on {listing(outside)} cases"


def limits_text(agreement: Measured, cases: Ints | None = None) -> str:
    """The limits, averaged over the given cases or all of them."""
    average = agreement.average if cases is None else agreement.average[cases]
    return " to ".join(
        against_tolerance(agreement, float(side.mean())) for side in agreement.limits.at(average)
    )


def against_tolerance(agreement: Measured, value: float, *, sign: bool = True) -> str:
    places = decimals_apart(abs(value), agreement.tolerance or math.inf, decimals(agreement))
    return number(value, places, signed=sign)


def fails_with_no_difference_outside(result: IndexResult) -> str:
    agreement = result.agreement
    missed = any(criterion.name == "limits" and not criterion.met for criterion in result.criteria)
    if not (missed and isinstance(agreement, Measured) and agreement.cases_within == agreement.n):
        return ""
    return (
        f"Every difference here is within ±{exact(agreement.tolerance)}, yet the rule is not met. The limits "
        "predict how far out 95% of future cases would be, and differences this scattered or this one-sided "
        "would go beyond the tolerance too often."
    )
