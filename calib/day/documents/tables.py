"""The room's tables for one index. Their columns come from its criteria."""

from collections.abc import Callable, Mapping

import numpy as np

from calib.agreement.graded import Graded
from calib.agreement.measured import Measured
from calib.report import explanations as explain
from calib.report.rows import Rows
from calib.session.indices import Index
from calib.session.results import IndexResult
from calib.session.team import Measurer, Team
from calib.wording import NO_VALUE, count, interval, number, percent, signed

Results = Mapping[str, IndexResult]  # by trainee
MISSED = "×"
NO_GROUP = "No group"


def figures(result: IndexResult) -> dict[str, str]:
    """One trainee's row, by heading: what the verdict rests on, then what helps to read it."""
    index, agreement, row = result.index, result.agreement, {}
    if isinstance(agreement, Measured) and index.uses_tolerance:
        row = {
            "Method": agreement.method,
            "Limits at mean": explain.limits_text(agreement),
            "Limits inside": next(
                (explain.figure(c) for c in result.criteria if c.name == "limits"), NO_VALUE
            ),
            "Mean difference": signed(agreement.bias, explain.decimals(agreement)),
            "Largest difference": explain.against_tolerance(agreement, agreement.largest, sign=False),
            "Cases within": f"{agreement.cases_within} of {agreement.n}",
        }
    for requirement, criterion in explain.own_criteria(result):
        row[requirement.title] = f"{MISSED} " * (not criterion.met) + explain.with_sign(result, criterion)
    for figure, band in result.bands.items():
        row[f"{explain.BANDED[figure]} band"] = band or NO_VALUE
    if result.stopped:
        row["Stopped after"] = count(result.stopped[0], "case")
    return row | {heading: text for heading, text in _context(result).items() if heading not in row}


def _context(result: IndexResult) -> dict[str, str]:
    agreement, row = result.agreement, {}
    if isinstance(agreement, Measured):
        shown = result.index.uses_tolerance or result.index.max_bias is not None
        of_totals = " in totals" * bool(result.items and len(result.items.item_n) > 1 and not shown)
        row[f"Mean difference{of_totals}"] = signed(agreement.bias, explain.decimals(agreement))
    if isinstance(agreement, Graded):
        row["Kappa"] = number(agreement.kappa[result.index.weighting].value)
        row["Exact agreement"] = percent(agreement.exact_agreement)
        if result.index.counted:
            row |= {
                "Sensitivity": number(agreement.sensitivity),
                "Specificity": number(agreement.specificity),
            }
        if agreement.ordered:
            row |= {"Higher": str(agreement.higher), "Lower": str(agreement.lower)}
    if result.duplicates:
        row["Duplicate kappa"] = number(result.duplicates.kappa[result.index.weighting].value)
    return row


def group_rows(index: Index, results: Results, groups: Mapping[str, str | None]) -> Rows | None:
    """Each group's verdicts, and its median of each figure of the rule."""
    if not any(groups[name] for name in results):
        return None
    members: dict[str, list[IndexResult]] = {}
    for name in sorted(results, key=lambda name: (not groups[name], (groups[name] or "").casefold())):
        members.setdefault(groups[name] or NO_GROUP, []).append(results[name])
    rows = []
    for group, own in members.items():
        passed, failed = (sum(one.verdict == verdict for one in own) for verdict in ("pass", "fail"))
        row = [group, *map(str, (len(own), passed, failed, len(own) - passed - failed))]
        judged = [c for one in own if one.computed_verdict in ("pass", "fail") for c in one.criteria]
        for requirement in index.requirements:
            values = [c.value for c in judged if c.name == requirement.name]
            row.append(explain.shown_as(requirement, float(np.median(values))) if values else NO_VALUE)
        rows.append(row)
    titles = [requirement.title for requirement in index.requirements]
    return Rows(["Group", "Trainees", "Passed", "Did not pass", "No verdict", *titles], rows)


def count_rows(index: Index, results: Results) -> Rows | None:
    def cell(one: Measured | None) -> str:
        return f"{signed(one.bias)} ({interval(one.constant_limits, 1)})" if one else NO_VALUE

    rows = [
        [who, *(cell(one.counts.get(n)) for n in index.counted)] for who, one in results.items() if one.counts
    ]
    return Rows(["Trainee", *(explain.count_title(index, n) for n in index.counted)], rows) if rows else None


def team_rows(index: Index, team: Team) -> Rows:
    places = _places(team)
    columns: dict[str, Callable[[Measurer], str]] = {
        "TEM": lambda one: _banded(index, "tem", one.tem, number(one.tem, places)),
        "Reliability": lambda one: number(one.reliability, 4),
        "Bias from the supervisor": lambda one: signed(one.bias_from_supervisor, places),
        "Bias from the median": lambda one: signed(one.bias_from_median, places),
    }
    people = [("Supervisor", team.supervisor)] if team.supervisor else []
    if not people:
        del columns["Bias from the supervisor"]
    rows = [
        [name, *(cell(one) for cell in columns.values())] for name, one in [*people, *team.raters.items()]
    ]
    return Rows(["Measurer", *columns], rows)


def team_facts(index: Index, team: Team) -> list[tuple[str, str]]:
    errors = {
        "The supervisor's own TEM": team.supervisor.tem if team.supervisor else np.nan,
        "TEM within observers": team.within_tem,
        "TEM between observers": team.between_tem,
        "Total TEM": team.total_tem,
    }
    facts = [
        (name, explain.amount(index, number(tem, _places(team)))) for name, tem in errors.items() if tem >= 0
    ]
    return [*facts, ("Reliability coefficient", number(team.reliability, 4))]


def _places(team: Team) -> int:
    return max(2, explain.decimals_for(float(np.nan_to_num(team.within_tem))) - 1)


def _banded(index: Index, figure: explain.Banded, value: float, text: str) -> str:
    return f"{text} ({index.band(figure, value)})" if figure in index.bands and value >= 0 else text
