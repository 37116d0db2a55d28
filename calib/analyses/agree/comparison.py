"""Every statistic that suits a table of ratings, with no verdicts."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from calib.agreement.graded import MISSING, Graded, grade
from calib.agreement.icc import Correlation, concordance
from calib.agreement.items import ItemAgreement, case_totals
from calib.agreement.measured import Measured
from calib.agreement.panel import Panel, graded_panel, measured_panel
from calib.agreement.repeats import Repeatability, Repeats, compare_repeats, repeatability
from calib.analyses.agree.ratings import Ratings
from calib.arrays import Floats, Ints
from calib.frames import Rows, Tabular
from calib.remedies import Notice, UseOption
from calib.session.criteria import Judgement
from calib.session.findings import Finding, cases_named
from calib.session.indices import Index
from calib.session.marks.frame import Frame, IndexScores
from calib.session.screening.room import screen
from calib.sheets.entries import SheetReading
from calib.strict_json import plain
from calib.wording import count, listing

SLIPS = ("rotated", "shifted", "swapped", "slip", "total_mismatch")
MOST_PAIRED = 10  # raters, for whom every pair is listed
FEW_STEPS = 10  # whole numbers that span no more than this may be grades
FEW_CASES = 10


@dataclass(frozen=True)
class RaterComparison:
    """One rater against the standard."""

    agreement: Measured | Graded
    concordance: Correlation | None
    items: ItemAgreement | None
    repeats: Repeats | None
    dropped: tuple[str, ...]  # cases that the rater or the standard did not score

    def to_json(self) -> dict[str, Any]:
        extras = {name: getattr(self, name) for name in ("concordance", "items", "repeats", "dropped")}
        return plain(self.agreement.to_json() | extras)


@dataclass(frozen=True)
class Pair:
    raters: tuple[str, str]
    concordance: Correlation


@dataclass(frozen=True)
class Comparison(Tabular):
    frame: Frame
    raters: dict[str, RaterComparison]  # empty without a standard
    panel: Panel  # everyone, the standard included
    scores: dict[str, Floats]  # what the panel's statistics were computed from
    pairs: list[Pair]
    repeatability: dict[str, Repeatability | Graded]  # each rater against themself
    findings: list[Finding]
    notes: list[str]
    sheets: list[SheetReading]
    taken: str  # as the standard, the raters and the cases

    def rows(self) -> Rows:
        """One for each rater: against the standard, if there is one, and against themself."""
        for name in self.raters or self.scores:
            against = self.raters[name].to_json() if self.raters else {}
            yield {"rater": name, **against, "repeatability": self.repeatability.get(name)}

    def to_json(self) -> dict[str, Any]:
        frame = self.frame
        return plain(
            {
                "format": 1,
                "cases": frame.cases,
                "items": frame.items if frame.has_items else [],
                "rounds": frame.rounds,
                "categories": frame.index.categories,
                "tolerance": frame.index.tolerance,
                "raters": {name: rater.to_json() for name, rater in self.raters.items()},
                "panel": self.panel.to_json() | {"members": list(self.scores), "pairs": self.pairs},
                "repeatability": self.repeatability,
                "findings": [finding.to_json() for finding in self.findings],
                "notes": self.notes,
                "sheets": self.sheets,
                "taken": self.taken,
            }
        )


def compare(ratings: Ratings, sheets: list[SheetReading], taken: str) -> Comparison:
    frame, index = ratings.frame, ratings.frame.index
    values = {name: own.values for name, own in ratings.everyone.items() if not np.isnan(own.values).all()}
    table = _panel_table(frame, np.array([own[0] for own in values.values()]))
    scores = dict(zip(values, table, strict=True))
    if index.graded:
        panel = graded_panel(
            _positions(table), len(index.categories), ordered=not index.nominal, items=len(frame.items)
        )
    else:
        panel = measured_panel(table)
    raters, findings = _against_standard(ratings)
    with_self = {name: own for name, rounds in values.items() if (own := _with_self(frame, rounds))}
    if ratings.standard and not np.nansum(np.abs(np.diff(ratings.standard.values, axis=0))):
        with_self.pop("Standard", None)  # written out again for each round, not scored again
    paired = [] if index.graded or len(scores) > MOST_PAIRED else combinations(scores, 2)
    return Comparison(
        frame=frame,
        raters=raters,
        panel=panel,
        scores=scores,
        pairs=[Pair((one, other), concordance(scores[one], scores[other])) for one, other in paired],
        repeatability=with_self,
        findings=findings,
        notes=[*_rater_notes(ratings, raters), *_panel_notes(frame, table, panel)],
        sheets=sheets,
        taken=taken,
    )


def _panel_table(frame: Frame, first_round: Floats) -> Floats:
    """[raters, units]: each case's total on a measured scale, and each item of each case on a graded one."""
    if frame.index.graded:
        return first_round.reshape(len(first_round), -1)
    return case_totals(np.fmax.reduce(first_round), first_round)[1]


def _positions(grades: Floats) -> Ints:
    return np.nan_to_num(grades, nan=MISSING).astype(np.int64)


def _by_round(values: Floats) -> Floats:
    """[rounds, cases, items] as [scores, rounds]."""
    return values.reshape(len(values), -1).T


def _against_standard(ratings: Ratings) -> tuple[dict[str, RaterComparison], list[Finding]]:
    if ratings.standard is None or not ratings.raters:
        return {}, [finding for own in ratings.raters.values() for finding in own.findings]
    frame, index = ratings.frame, ratings.frame.index
    scores = IndexScores(frame, ratings.standard, ratings.raters)
    judgement = Judgement(index, scores.truth, scores.rounds, scores.standard.values)
    standard, totals = judgement.totals
    with_items = frame.has_items or (index.within is not None and not index.graded)
    raters = {}
    for at, (rater, own) in enumerate(ratings.raters.items()):
        if (agreement := judgement.agreement(at)) is None:
            continue
        repeats = (
            None
            if index.graded
            else compare_repeats(_by_round(ratings.standard.values), _by_round(own.values))
        )
        raters[rater.name] = RaterComparison(
            agreement=agreement,
            concordance=None if index.graded else concordance(standard, totals[at]),
            items=judgement.items[at] if with_items else None,
            repeats=repeats if repeats and repeats.rater.cases + repeats.standard.cases else None,
            dropped=tuple(frame.cases[case] for case in np.flatnonzero(np.isnan(standard + totals[at]))),
        )
    if index.tolerance is None:
        return raters, [finding for own in ratings.raters.values() for finding in own.findings]
    return raters, [finding for finding in screen(scores, judgement, {}) if finding.kind in SLIPS]


def _with_self(frame: Frame, values: Floats) -> Repeatability | Graded | None:
    """On a graded scale, the second round against the first."""
    index, rounds = frame.index, _by_round(values)
    if len(frame.rounds) < 2:
        return None
    if not index.graded:
        found = repeatability(rounds)
        return found if found.cases else None
    first, second = _positions(rounds).T[:2]
    graded = grade(first, second, len(index.categories), ordered=not index.nominal, items=len(frame.items))[0]
    return graded if graded.n else None


def _rater_notes(ratings: Ratings, raters: dict[str, RaterComparison]) -> Iterator[str]:
    frame = ratings.frame
    if ratings.standard is None:
        yield from _without_standard(frame.index, len(ratings.raters))
    for rater, own in ratings.raters.items():
        compared = raters.get(rater.name)
        if np.isnan(own.values).all():
            yield f"{rater.name} has no ratings, and is left out."
        elif compared is None and ratings.standard:
            yield f"{rater.name} shares too few cases with the standard to be compared with it."
        elif compared and compared.dropped:
            what = (
                "ratings are missing from"
                if frame.index.graded and frame.has_items
                else "left out for a missing rating:"
            )
            yield f"{rater.name}: {what} {cases_named(compared.dropped)}."
    graded = (rater.agreement for rater in raters.values() if isinstance(rater.agreement, Graded))
    if any(agreement.no_spread for agreement in graded):
        yield (
            "The cases have no spread: the standard puts them all in one category, so kappa is 0 or "
            "undefined however good the rater. Go by exact agreement and Gwet's AC."
        )


def _without_standard(index: Index, raters: int) -> Iterator[str]:
    remedy, way = "name one rater as the standard", UseOption("standard")
    if unused := [key for key in ("tolerance", "within", "cutoff") if getattr(index, key) is not None]:
        yield Notice(
            f"With no standard, nothing is done with {listing(unused, last='or')}. For that, {remedy}.", way
        )
    elif raters == 2:
        wanted = "Cohen's kappa" if index.graded else "limits of agreement"
        yield Notice(f"For the two raters' {wanted}, {remedy}.", way)


def _panel_notes(frame: Frame, table: Floats, panel: Panel) -> Iterator[str]:
    coverage, given = panel.coverage, ~np.isnan(table)
    if coverage.paired_cases and not coverage.crossed:
        icc = " Of the ICCs, ICC(1,1) suits this, and uses them all." if panel.icc else ""
        yield f"The cases have different raters. The coefficients keep every case that was rated twice.{icc}"
    elif coverage.missing_ratings and coverage.raters > 1:
        partial = (given.any(axis=0) & ~given.all(axis=0)).reshape(len(frame.cases), -1).any(axis=1)
        named = cases_named([frame.cases[case] for case in np.flatnonzero(partial)])
        use = "The two-way ICCs leave out what is incomplete. ICC(1,1) and the" if panel.icc else "The"
        yield (
            f"The panel lacks {count(coverage.missing_ratings, 'rating')}, in {named}. "
            f"{use} chance-corrected coefficients keep every case that was rated twice."
        )
    if len(frame.rounds) > 1:
        first = frame.rounds[0]
        yield f"Agreement uses round {first}. Repeatability and the bias from a standard use every round."
    if frame.has_items and not frame.index.graded:
        yield "Limits of agreement and the panel's coefficients are for each case's total over its items."
    if len(frame.cases) < FEW_CASES:
        yield f"With only {count(len(frame.cases), 'case')}, every estimate is rough."
    values = table[given]
    like_grades = values.size and np.ptp(values) <= FEW_STEPS and not (values % 1).any()
    if like_grades and not frame.index.graded and frame.index.tolerance is None:
        yield Notice(
            "The ratings were read as measurements. If they are grades, list them in order.",
            UseOption("categories"),
        )
