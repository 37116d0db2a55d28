"""Each case's history, and each rater's lean over their sittings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import chdtrc

from calib.agreement.crossed import CrossedFit, fit_crossed
from calib.archive.programme.changes import CaseSet
from calib.archive.programme.courses import standard_in_words
from calib.arrays import Floats
from calib.session.people import Trainee
from calib.sheets.cells import case_order, name_key

FEWEST_RATERS = 5
CLEAR = 3  # standard errors
MATTERS = 1 / 4  # of a large difference; half of one where it is a share of nominal items
WILD = 3  # large differences, beyond which one slip would outweigh a room
ERRATIC, FEWEST_FOR_SCATTER = 1.75, 20  # times the scatter of cases with a like score
DRIFT_LEVEL = 0.005
SET_SIZE = 30

Advice = Literal["keep", "rescore", "retire"]


@dataclass(frozen=True)
class CaseHistory:
    index: str
    set: int
    case: str
    standard: str
    level: float
    used: int  # at so many courses
    shown: int  # with its standard, to trainees
    raters: int  # under its latest standard, as are the figures
    offset: float  # how far raters put it above its standard, beyond their own lean
    offset_ci: tuple[float, float]
    difficulty: float  # 1 is the scatter that its raters usually show
    advice: Advice
    why: str


@dataclass(frozen=True)
class LeanAtCourse:
    course: str
    lean: float
    se: float


@dataclass(frozen=True)
class Drift:
    index: str
    name: str
    id: str | None  # without one, the sittings are linked by name
    sittings: list[LeanAtCourse]
    p: float


@dataclass(frozen=True)
class SetHistory:
    index: str
    number: int
    matters: float
    cases: list[CaseHistory]
    recommended: list[str]
    leans: list[tuple[Trainee, LeanAtCourse]]


def history_of(cases: CaseSet) -> SetHistory:
    ids = sorted(cases.latest, key=case_order)
    course, latest = cases.uses[-1]
    nominal = course.rules[cases.index].nominal
    matters = latest.large * (0.5 if nominal else MATTERS)
    differences, levels = _table(cases, ids)
    if np.isnan(differences).all():
        return SetHistory(cases.index, cases.number, matters, [], [], [])
    fit = fit_crossed(np.clip(differences, -WILD * latest.large, WILD * latest.large))
    erratic = _erratic(fit, levels)
    histories = []
    for at, case in enumerate(ids):
        uses = [course for course, marked in cases.uses if case in marked.standard]
        shown, offset, se = sum(one.shown for one in uses), float(fit.offset[at]), float(fit.offset_se[at])
        advice: tuple[Advice, str] = "keep", ""
        if fit.raters[at] >= FEWEST_RATERS and (offset if nominal else abs(offset)) >= max(
            CLEAR * se, matters
        ):
            side = "differently from" if nominal else "above" if offset > 0 else "below"
            advice = "rescore", f"Raters keep scoring it {side} its standard."
        elif erratic[at]:
            advice = "retire", "Raters scatter far more on it than on cases like it."
        elif shown and not all(one.practice for one in uses):
            advice = "retire", "It is used in tests, and its standard has been shown to trainees."
        standard, interval = (
            standard_in_words(cases.latest[case][1]),
            (offset - 1.96 * se, offset + 1.96 * se),
        )
        facts = standard, float(levels[at]), len(uses), shown, int(fit.raters[at])
        histories.append(
            CaseHistory(
                cases.index, cases.number, case, *facts, offset, interval, float(fit.scatter[at]), *advice
            )
        )
    sitters = [(rater, course.name) for course, marked in cases.uses for rater in marked.raters]
    leans = [
        (rater, LeanAtCourse(course, lean, se))
        for (rater, course), lean, se in zip(sitters, fit.lean.tolist(), fit.lean_se.tolist(), strict=True)
        if not nominal and se > 0
    ]
    return SetHistory(cases.index, cases.number, matters, histories, _covering(histories), leans)


def _table(cases: CaseSet, ids: list[str]) -> tuple[Floats, Floats]:
    """Differences [sittings, cases] from each case's latest standard alone, and where the cases lie."""
    column, levels, rows = {case: at for at, case in enumerate(ids)}, np.full(len(ids), np.nan), []
    for _, marked in cases.uses:
        current = {
            at: column[case]
            for at, (case, own) in enumerate(marked.standard.items())
            if own == cases.latest[case][1]
        }
        rows.append(np.full((len(marked.raters), len(ids)), np.nan))
        rows[-1][:, list(current.values())] = marked.differences[:, list(current)]
        levels[list(current.values())] = marked.levels[list(current)]
    return np.vstack(rows), levels


def _erratic(fit: CrossedFit, levels: Floats) -> list[bool]:
    """Severe cases are harder for everyone, so scatter is held against its line along the scale."""
    known = (fit.raters >= FEWEST_FOR_SCATTER) & np.isfinite(fit.scatter + levels)
    if len(set(levels[known])) < 2:
        return [False] * len(levels)
    usual = np.maximum(np.polyval(np.polyfit(levels[known], fit.scatter[known], 1), levels), 1)
    return (known & (fit.scatter > ERRATIC * usual)).tolist()


def _covering(cases: list[CaseHistory]) -> list[str]:
    """Sound cases, as evenly spread along the scale as they allow."""
    left = sorted((one for one in cases if one.advice == "keep"), key=lambda one: one.level)
    while len(left) > SET_SIZE:
        gaps = [after.level - before.level for before, after in zip(left, left[2:], strict=False)]
        del left[1 + int(np.argmin(gaps))]
    return sorted((one.case for one in left), key=case_order)


def drifts(sets: Sequence[SetHistory]) -> Iterator[Drift]:
    """Raters whose leans differ between sittings by more than chance, and by enough to matter."""
    people: dict[tuple[str, bool, str], list[tuple[Trainee, LeanAtCourse, float]]] = defaultdict(list)
    for cases in sets:
        for rater, sitting in cases.leans:
            people[cases.index, bool(rater.id), name_key(rater.id or rater.name)].append(
                (rater, sitting, cases.matters)
            )
    for (index, *_), own in people.items():
        if own[1:]:
            sittings, (rater, _, matters) = [sitting for _, sitting, _ in own], own[-1]
            leans, weights = np.array([(one.lean, one.se**-2) for one in sittings]).T
            p = float(
                chdtrc(len(own) - 1, (weights * (leans - np.average(leans, weights=weights)) ** 2).sum())
            )
            if p < DRIFT_LEVEL and np.ptp(leans) >= matters:
                yield Drift(index, rater.name, rater.id, sittings, p)
