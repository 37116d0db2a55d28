"""Agreement among a panel of raters, none of whom is taken to be right."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from calib.agreement.coefficients import (
    Coefficient,
    Weighting,
    gwet_scale,
    ratio,
    room_above_chance,
    weightings,
    weights,
    with_intervals,
)
from calib.agreement.graded import MISSING
from calib.agreement.icc import Correlation, intraclass, intraclass_over_items
from calib.arrays import Bools, Floats, Ints
from calib.strict_json import plain


@dataclass(frozen=True)
class Coverage:
    """How much of the table was filled in."""

    raters: int
    cases: int  # with at least one rating
    complete_cases: int  # the two-way ICCs use these
    paired_cases: int  # rated at least twice; the other coefficients use these
    missing_ratings: int

    @property
    def crossed(self) -> bool:
        """Whether the same raters scored most of the cases, as the two-way ICCs assume."""
        return 2 * self.complete_cases > self.paired_cases


@dataclass(frozen=True)
class Panel:
    """Holds the coefficients that suit the scale; the others are empty or NaN."""

    coverage: Coverage
    level: str  # nominal, ordinal or interval
    alpha: dict[str, float]  # Krippendorff's, by level
    icc: dict[str, Correlation] = field(default_factory=dict)
    fleiss: dict[Weighting, Coefficient] = field(default_factory=dict)
    gwet: dict[Weighting, Coefficient] = field(default_factory=dict)
    fleiss_complete_cases: float = np.nan
    exact_agreement: float = np.nan  # between two raters of one case

    @property
    def fleiss_kappa(self) -> float:
        return self.fleiss["unweighted"].value if self.fleiss else np.nan

    @property
    def krippendorff_alpha(self) -> float:
        return self.alpha[self.level]

    def to_json(self) -> dict[str, Any]:
        return plain(self) | plain(
            {"fleiss_kappa": self.fleiss_kappa, "krippendorff_alpha": self.krippendorff_alpha}
        )


def measured_panel(scores: Floats) -> Panel:
    """For scores [raters, cases] with NaN for missing."""
    return Panel(_coverage(~np.isnan(scores)), "interval", {"interval": _alpha(scores)}, intraclass(scores))


def graded_panel(ratings: Ints, n_categories: int, *, ordered: bool = True, items: int = 1) -> Panel:
    """For positions on the scale [raters, cases] with −1 for missing. Incomplete cases are kept.

    With `items`, that many columns in a row are one case's, and the intervals let them go wrong together.
    """
    given = ratings > MISSING
    owners = np.flatnonzero(given.any(axis=0)) // items
    counts = _category_counts(ratings, n_categories)
    credits = {name: weights(n_categories, name) for name in weightings(ordered)}
    positions = np.where(given, ratings, np.nan)
    alpha = {"nominal": _nominal_alpha(counts)}
    if ordered:
        alpha["ordinal"] = _alpha(np.where(given, _midranks(counts)[ratings], np.nan))
        alpha["interval"] = _alpha(positions)
    matches = _case_agreement(counts, credits["unweighted"])
    return Panel(
        coverage=_coverage(given),
        level="ordinal" if ordered else "nominal",
        alpha=alpha,
        icc=intraclass_over_items(positions, items) if ordered else {},
        fleiss={name: _fleiss(counts, credit, owners) for name, credit in credits.items()},
        gwet={name: _gwet(counts, credit, owners) for name, credit in credits.items()},
        fleiss_complete_cases=_fleiss(
            counts[counts.sum(axis=1) == len(ratings)], credits["unweighted"]
        ).value,
        exact_agreement=float(ratio(np.nansum(matches), np.isfinite(matches).sum())),
    )


def _coverage(given: Bools) -> Coverage:
    raters, per_case = len(given), given.sum(axis=0)
    cases = int((per_case > 0).sum())
    return Coverage(
        raters=raters,
        cases=cases,
        complete_cases=int((per_case == raters).sum()),
        paired_cases=int((per_case > 1).sum()),
        missing_ratings=raters * cases - int(given.sum()),
    )


def _category_counts(ratings: Ints, n_categories: int) -> Ints:
    """[cases, categories], without the cases that no one rated."""
    cases = ratings.shape[1]
    cell = (np.arange(cases) * n_categories + ratings)[ratings > MISSING]
    counts = np.bincount(cell, minlength=cases * n_categories).reshape(cases, n_categories)
    return counts[counts.any(axis=1)]


def _case_agreement(counts: Ints, credit: Floats) -> Floats:
    """The mean credit over the pairs of ratings of each case; NaN for a case rated once."""
    raters = counts.sum(axis=1)
    return ratio((counts * (counts @ credit - 1)).sum(axis=1), raters * (raters - 1))


def _fleiss(counts: Ints, credit: Floats, owners: Ints | None = None) -> Coefficient:
    return _corrected(counts, credit, lambda prevalence: credit @ prevalence, owners, ddof=1)


def _gwet(counts: Ints, credit: Floats, owners: Ints) -> Coefficient:
    """The variance is divided by n, as for one rater against the standard."""
    return _corrected(
        counts, credit, lambda prevalence: gwet_scale(credit) * (1 - prevalence), owners, ddof=0
    )


def _corrected(
    counts: Ints, credit: Floats, chance_of: Callable[[Floats], Floats], owners: Ints | None, ddof: int
) -> Coefficient:
    """A chance-corrected coefficient with Gwet's (2014) linearised variance.

    `chance_of` gives each category's chance agreement from the categories' prevalence.
    `owners` gives each row's case, where the rows are items.
    """
    agreement = _case_agreement(counts, credit)
    n, paired = len(counts), np.isfinite(agreement).sum()
    if paired == 0:
        return Coefficient(np.nan, np.nan, (np.nan, np.nan))
    shares = counts / counts.sum(axis=1, keepdims=True)
    case_chance = shares @ chance_of(shares.mean(axis=0))
    chance = case_chance.mean()
    room = room_above_chance(chance)
    by_case = np.nan_to_num(agreement - chance) * n / paired / room
    value = by_case.mean()
    influence = by_case - value - 2 * (1 - value) * (case_chance - chance) / room
    cases = n if owners is None else len(np.unique(owners))
    if owners is not None and cases < n:
        influence, ddof = np.bincount(owners, influence), 1
    variance = influence @ influence / n**2 * cases / (cases - ddof) if cases > 1 else np.nan
    return with_intervals(np.array([value]), np.array([variance]))[0]


def _alpha(scores: Floats) -> float:
    """Krippendorff's alpha for squared distances, from sums of squares rather than a coincidence table."""
    scores = scores[:, (~np.isnan(scores)).sum(axis=0) > 1]
    if scores.size == 0 or np.nanmin(scores) == np.nanmax(scores):
        return np.nan
    raters = (~np.isnan(scores)).sum(axis=0)
    observed = (raters * np.nanvar(scores, axis=0, ddof=1)).sum() / raters.sum()
    return float(1 - observed / np.nanvar(scores, ddof=1))


def _nominal_alpha(counts: Ints) -> float:
    counts = counts[counts.sum(axis=1) > 1]
    same, raters = np.eye(counts.shape[1]), counts.sum(axis=1)
    observed = ratio(raters @ (1 - _case_agreement(counts, same)), raters.sum())
    expected = 1 - _case_agreement(counts.sum(axis=0, keepdims=True), same)[0]
    return float(1 - ratio(observed, expected))


def _midranks(counts: Ints) -> Floats:
    """Krippendorff's ordinal distance is the squared difference of these."""
    totals = counts[counts.sum(axis=1) > 1].sum(axis=0)
    return totals.cumsum() - totals / 2
