"""What makes item parameters usable, whichever kind of file they came from."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from calib.irt.bank import BankItem
from calib.irt.model import GradedModel
from calib.sheets.cells import name_key
from calib.wording import count, exact, listing

STEEPEST, FURTHEST_LOGIT, MOST_ITEMS, MOST_THRESHOLDS = 50, 250, 2000, 20
MOST_CHOICES = 10_001
REMEDY = "Correct the bank."


def item_problem(
    name: str, slope: float, thresholds: Sequence[float], categories: Sequence[int]
) -> str | None:
    if not 0 < abs(slope) <= STEEPEST:
        return f"The slope of {name} is {exact(slope)}. It must not be 0, or beyond ±{STEEPEST}."
    if not 1 <= len(thresholds) <= MOST_THRESHOLDS:
        return f"{name} has {len(thresholds)} thresholds, and needs 1 to {MOST_THRESHOLDS}."
    if any(abs(slope * threshold) > FURTHEST_LOGIT for threshold in thresholds):
        return f"A threshold of {name} is far outside the scale, on which nearly everyone lies within ±3."
    if any(slope * earlier >= slope * later for earlier, later in pairwise(thresholds)):
        way = "rise" if slope > 0 else "fall, since its slope is negative"
        return (
            f"The thresholds of {name} are out of order: {listing(map(exact, thresholds))}. They must {way}."
        )
    if len(categories) != len(thresholds) + 1 or list(categories) != sorted(set(categories)):
        return f"{name} needs {len(thresholds) + 1} categories in rising order, one more than its thresholds."
    return None


def scale_problem(item: BankItem) -> str | None:
    scale, words = item.scale, item.words
    if scale and (list(scale) != sorted(set(scale)) or not set(scale) >= set(item.categories)):
        return f"The scale of {item.name} must rise, and hold all of its categories."
    if len(item.choices) > MOST_CHOICES:
        return f"{item.name} has more than {MOST_CHOICES:,} answers to choose from."
    if words and len(words) != len(item.choices):
        answers = listing(map(str, item.choices), most=12)
        return f"{item.name} has {count(len(words), 'word')} for the answers {answers}."
    if not all(map(name_key, words)) or len(set(map(name_key, words))) < len(words):
        return f"A word of {item.name} is empty, or is given twice."
    return None


def shares_problem(shares: Sequence[float]) -> str | None:
    if min(shares) <= 0 or abs(sum(shares) - 1) > 0.02:
        return f"The class shares are {listing(map(exact, shares))}. They must be above 0 and add up to 1."
    return None


def build_model(
    shares: Sequence[float],
    slopes: Sequence[Sequence[float]],
    thresholds: Sequence[Sequence[Sequence[float]]],
) -> GradedModel:
    """`slopes` and `thresholds` are by class, then item."""
    cuts = max(map(len, thresholds[0]))
    padded = [[[*item, *[np.nan] * (cuts - len(item))] for item in items] for items in thresholds]
    return GradedModel.from_thresholds(np.array(slopes), np.array(padded), np.array(shares) / sum(shares))
