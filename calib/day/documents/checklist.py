"""The appendix that goes through two reporting checklists. The wording of the items is calib's own.

Bland–Altman: Abu-Arafeh, Jordan and Drummond (2016), numbered as in Gerke (2020).
GRRAS: Kottner et al. (2011).
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version

import numpy as np

from calib.agreement.measured import Measured
from calib.day.documents.mistakes import has_limits
from calib.report.explanations import amount, rule_in_words, standard_in_words
from calib.session.marks.frame import IndexScores
from calib.session.results import Assessment
from calib.wording import count, exact, listing

IN_FULL = "Under each trainee, in the HTML report"


@dataclass(frozen=True)
class ChecklistItem:
    topic: str
    answer: str = ""  # what calib knows
    asks: tuple[str, ...] = ()  # the keys of [statement] that hold what only the trainer knows


@dataclass(frozen=True)
class Checklists:
    bland_altman: list[ChecklistItem]  # empty if no index has limits of agreement
    grras: list[ChecklistItem]
    stated: dict[str, str | None]


def checklists(assessment: Assessment) -> Checklists:
    sat = [scores for scores in assessment.scores.values() if scores.trainees]
    measured = [scores for scores in sat if has_limits(scores.frame)]
    return Checklists(
        _bland_altman(assessment, measured) if measured else [],
        _grras(assessment, sat),
        assessment.session.settings.statement.model_dump(),
    )


def _each(indices: list[IndexScores], describe: Callable[[IndexScores], str]) -> str:
    """Indices of which the same is true share a sentence."""
    names: dict[str, list[str]] = {}
    for scores in indices:
        names.setdefault(describe(scores), []).append(scores.frame.name)
    return " ".join(f"{listing(own)}: {said}." for said, own in names.items())


def _bland_altman(assessment: Assessment, measured: list[IndexScores]) -> list[ChecklistItem]:
    method = assessment.settings.method_version
    software = f"calib {version('calib-audit')} (method version {method}), NumPy {np.__version__}."
    return [
        ChecklistItem("Acceptable limits, fixed beforehand", _each(measured, _acceptable), ("tolerance",)),
        ChecklistItem("Structure of the data", _each(measured, _structure)),
        ChecklistItem("Repeatability", _each(measured, _repeatability)),
        ChecklistItem(
            "Plots, and checks of their shape", f"{IN_FULL}: scatter, Bland–Altman plot and histogram."
        ),
        ChecklistItem(
            "Transformation, if needed", _each(measured, lambda scores: _methods(assessment, scores))
        ),
        ChecklistItem("Bias, as a figure and drawn", "In each index's table, and in each Bland–Altman plot."),
        ChecklistItem("Precision of the bias", f"{IN_FULL}: the SD and a 95% t interval."),
        ChecklistItem(
            "Limits, as figures and drawn", f"{IN_FULL}, and with a tolerance in the index's table and chart."
        ),
        ChecklistItem("Precision of the limits", f"{IN_FULL}: 95% intervals, with their method."),
        ChecklistItem("Range of the cases", _each(measured, _range)),
        ChecklistItem("Dependence between scores", _each(measured, _dependence)),
        ChecklistItem("Software", software),
        ChecklistItem(
            "Assumptions", "Independent cases; normal differences, except for percentile limits. See Method."
        ),
    ]


def _grras(assessment: Assessment, sat: list[IndexScores]) -> list[ChecklistItem]:
    titles = [
        f"{name} ({index.title})" if index.title else name for name, index in assessment.indices.items()
    ]
    repeated = any(scores.frame.rounds[1:] for scores in sat)
    return [
        ChecklistItem(
            "What was studied", f"Each rater's agreement with a standard{', and repeat rounds' * repeated}."
        ),
        ChecklistItem("The instrument", f"{listing(titles)}.", ("standard",)),
        ChecklistItem("Population of cases", asks=("cases",)),
        ChecklistItem("Population of raters", asks=("raters",)),
        ChecklistItem("Background and purpose", asks=("background",)),
        ChecklistItem("Choice of sample size", asks=("sample_size",)),
        ChecklistItem("Sampling", asks=("sampling",)),
        ChecklistItem("How the rating was done", asks=("procedure",)),
        ChecklistItem("Independence and blinding", asks=("blinding",)),
        ChecklistItem("Statistical analysis", "See Method."),
        ChecklistItem("Numbers included", _each(sat, _structure)),
        ChecklistItem(
            "Who and what took part", "See items 3 and 4, and “What the cases cover” under each index."
        ),
        ChecklistItem("Estimates, with their uncertainty", f"{IN_FULL}, with 95% intervals."),
        ChecklistItem(
            "What follows in practice",
            "Feedback alone: the session was for practice, and certified nobody."
            if assessment.session.settings.practice
            else "The verdicts: a trainee is certified for the indices passed.",
        ),
        ChecklistItem("Detailed results", "results.xlsx and results.json, beside this report."),
    ]


def _acceptable(scores: IndexScores) -> str:
    index = scores.frame.index
    if index.tolerance is None:
        return "; ".join(rule[0].lower() + rule[1:] for rule in rule_in_words(index))
    return amount(index, f"±{exact(index.tolerance)}")


def _structure(scores: IndexScores) -> str:
    frame = scores.frame
    cases = count(int(frame.counted.sum()), "case")
    cases += f" of {len(frame.items)} items" if frame.has_items else ""
    cases += f" (after {len(frame.excluded)} excluded)" if frame.excluded else ""
    raters, rounds = count(len(scores.trainees), "rater"), count(len(frame.rounds), "round")
    standard = (
        f", each against {standard_in_words(frame.index)}" if frame.index.standard else " and one standard"
    )
    return f"{raters}{standard}, {cases}, {rounds}"


def _repeatability(scores: IndexScores) -> str:
    if scores.frame.rounds[1:]:
        return "the technical error between rounds is under each trainee who repeated cases"
    return "not estimated, since each case was scored once"


def _methods(assessment: Assessment, scores: IndexScores) -> str:
    results = (trainee.indices.get(scores.frame.name) for trainee in assessment.trainees)
    used = Counter(r.agreement.method for r in results if r and isinstance(r.agreement, Measured))
    return (
        listing(f"{method} limits for {count(n, 'rater')}" for method, n in used.most_common()) or "no limits"
    )


def _range(scores: IndexScores) -> str:
    truth, index = scores.truth[np.isfinite(scores.truth)], scores.frame.index
    if not truth.size:
        return "no case counts"
    scale = f", on a scale of {exact(index.range[0])} to {exact(index.range[1])}" if index.range else ""
    return f"the standard runs from {exact(truth.min())} to {exact(truth.max())}{scale}"


def _dependence(scores: IndexScores) -> str:
    frame = scores.frame
    return (
        f"limits rest on one {'total' if frame.has_items else 'score'} per case and rater"
        f"{', from the first round' * bool(frame.rounds[1:])}"
    )
