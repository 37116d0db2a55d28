"""Clerical slips on one trainee's sheet, each with the repair that would undo it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from calib.agreement.error_models import ErrorModel, GradedErrors, MeasuredErrors
from calib.agreement.graded import MISSING
from calib.agreement.reorderings import Reordering, rotations, shifts, swaps
from calib.agreement.typos import find_typos
from calib.arrays import Floats

Model = TypeVar("Model", bound=ErrorModel)
Search = Callable[[Floats, Floats, Model], Iterator[Reordering]]

FEWEST_CASES = 5
MOST_REORDERINGS = 6
# A repair must make the sheet this many times likelier, for each repair of its kind that was on offer.
ODDS = {"rotated": 20, "shifted": 20, "swapped": 1.4}


@dataclass(frozen=True)
class Slip:
    """`repaired` is the whole sheet after this repair and all before it, with NaN for a score not known."""

    kind: Literal["rotated", "shifted", "swapped", "slip"]
    cases: tuple[int, ...]  # positions whose score the repair moves, changes or takes away
    repaired: Floats
    offset: int = 0  # rows by which rotated or shifted scores were written too far down (up, if negative)
    has_repair: bool = True  # False for a score that is far out but could be meant: `repaired` keeps it
    sources: tuple[int, ...] = ()  # for each of `cases`, the row that holds its score, or LOST


def find_slips(
    standard: ArrayLike,
    scores: ArrayLike,
    tolerance: float,
    valid_range: tuple[float, float] | None = None,
    *,
    any_shift: bool = False,
) -> list[Slip]:
    """Screen a measured index. Cases are in the order of their IDs, with NaN for missing.

    With `any_shift`, a shift may rest on the one score that it gets rid of.
    """
    truth, given = np.asarray(standard, dtype=float), np.asarray(scores, dtype=float)
    if _compared(truth, given) < FEWEST_CASES:
        return []
    model = MeasuredErrors.of(truth, given, tolerance)
    slips = _reorder(truth, given, model, (rotations, shifts if any_shift else _borne_out_shifts, swaps))
    given = slips[-1].repaired if slips else given
    for case, meant in find_typos(truth, given, model, valid_range or (-np.inf, np.inf)).items():
        written, given = given[case], given.copy()
        given[case] = meant
        slips.append(Slip("slip", (case,), given, has_repair=bool(meant != written)))
    return slips


def find_graded_slips(
    standard: ArrayLike, ratings: ArrayLike, n_categories: int, *, ordered: bool = True
) -> list[Slip]:
    """Screen a graded index for rotations and shifts; a few grades cannot show a swap or a typing slip.

    Ratings are positions on the scale, with −1 or NaN for missing. `repaired` has NaN.
    """
    truth, given = (np.where(np.equal(grades, MISSING), np.nan, grades) for grades in (standard, ratings))
    if _compared(truth, given) < FEWEST_CASES:
        return []
    return _reorder(truth, given, GradedErrors.of(given, n_categories, ordered), (rotations, shifts))


def _borne_out_shifts(standard: Floats, scores: Floats, model: ErrorModel) -> Iterator[Reordering]:
    """Any short shift gets rid of a wild score, so the scores that it moves must speak for it too."""
    for option in shifts(standard, scores, model):
        others = np.where(np.isin(np.arange(len(scores)), option.source), scores, np.nan)
        if _gain(standard, others, model, option) > np.log(ODDS["shifted"]):
            yield option


def _reorder(standard: Floats, scores: Floats, model: Model, searches: Sequence[Search[Model]]) -> list[Slip]:
    slips: list[Slip] = []
    while len(slips) < MOST_REORDERINGS:
        options = [option for search in searches for option in search(standard, scores, model)]
        best = _most_convincing(standard, scores, model, options)
        if best is None:
            break
        scores = best.apply(scores)
        cases, sources = (tuple(rows.tolist()) for rows in (best.cases, best.source[best.cases]))
        slips.append(Slip(best.kind, cases, scores, best.offset, sources=sources))
    return slips


def _most_convincing(
    standard: Floats, scores: Floats, model: ErrorModel, options: list[Reordering]
) -> Reordering | None:
    convincing = [option for option in options if _gain(standard, scores, model, option) > _bar(option)]
    return max(
        convincing,
        key=lambda option: _whole_sheet_fit(standard, scores, model, option) - _bar(option),
        default=None,
    )


def _bar(option: Reordering) -> float:
    return float(np.log(ODDS[option.kind] * option.rivals))


def _gain(standard: Floats, scores: Floats, model: ErrorModel, option: Reordering) -> float:
    """On the cases scored both before and after, so that merely losing a bad score earns nothing."""
    repaired = option.apply(scores)
    kept = ~np.isnan(standard + scores + repaired)
    if kept.sum() < FEWEST_CASES:
        return -np.inf
    return model.log_likelihood(standard[kept], repaired[kept]) - model.log_likelihood(
        standard[kept], scores[kept]
    )


def _whole_sheet_fit(standard: Floats, scores: Floats, model: ErrorModel, option: Reordering) -> float:
    """Accounts for every written score, so that repairs which lose different cases can be compared."""
    repaired = option.apply(scores)
    kept = ~np.isnan(standard + repaired)
    strays = np.concatenate([option.strays(scores), repaired[~kept & ~np.isnan(repaired)]])
    return model.log_likelihood(standard[kept], repaired[kept]) + model.log_stray(strays)


def _compared(standard: Floats, scores: Floats) -> int:
    return int((~np.isnan(standard + scores)).sum())
