"""The prior on each item's g = atanh(correlation) that the participant stage starts from.

Reliability adds up the items' squares. Independent priors put no weight on "they are all weak", so in a
small sample every item's doubt would add to it. The robust prior therefore pools a domain's items: they share
a level and a spread, which the answers teach. docs/instruments.md gives the formulas and how well they do.
"""

from typing import NamedTuple

import numpy as np

from calib.arrays import Floats, Ints
from calib.bid.experts import ExpertOpinion, Priors

PAPER_VAGUE_SD = 3.0
PARTICIPANTS_PER_EXPERT = 5
TRUST_IN_EXPERTS = 0.8
SHARED_ERROR = 0.25  # of the variance of the panel's view of an item, this much does not average out
USUAL_DIFFERENCE = 0.25  # the SD of items' g, against which the panel's ranking of them is weighed
VAGUE_LEVEL_SD = 0.7
# Shared out among a domain's items, so that their number alone adds nothing to reliability.
# Shared any thinner, the chains would stick where the items coincide.
LEAST_VARIANCE, MOST_SHARES = 0.08, 25
LOG_SPREAD = (-0.5, 1.0)  # mean and SD
SPREAD_PER_LEVEL = 4  # stronger items differ more
STRAY_CHANCE, STRAY_WIDENING = 0.07, 1.8


class ItemPriors(NamedTuple):
    """`prior_density` says what they mean. Where items are independent, no domain has a level."""

    mean: Floats  # by item
    sd: Floats  # by item
    pattern: Floats  # by item: its multiple of the level
    level_mean: Floats  # by domain: what the experts expect
    level_sd: Floats  # by domain

    @property
    def pooled(self) -> bool:
        return len(self.level_mean) > 0


def independent(means: Floats, sds: Floats) -> ItemPriors:
    return ItemPriors(means, sds, np.zeros(len(means)), np.zeros(0), np.zeros(0))


def _pooled(membership: Floats, pattern: Floats, level_mean: Floats, level_sd: Floats) -> ItemPriors:
    least = LEAST_VARIANCE / np.minimum(membership.sum(axis=1) @ membership, MOST_SHARES)
    return ItemPriors(np.zeros(len(pattern)), np.sqrt(least), pattern, level_mean, level_sd)


def without_experts(membership: Floats, priors: Priors) -> ItemPriors:
    domains, items = membership.shape
    if priors == "paper":
        return independent(np.zeros(items), np.full(items, PAPER_VAGUE_SD))
    return _pooled(membership, np.ones(items), np.zeros(domains), np.full(domains, VAGUE_LEVEL_SD))


def panel_sd(opinion: ExpertOpinion, raters: Ints, priors: Priors) -> Floats:
    """The paper takes the panel at its word; `robust` caps its worth."""
    if priors == "paper":
        return opinion.g_sd
    return np.maximum(opinion.g_sd, (PARTICIPANTS_PER_EXPERT * np.maximum(raters, 1)) ** -0.5)


def from_experts(means: Floats, sds: Floats, membership: Floats, priors: Priors) -> ItemPriors:
    """Under `robust` the panel says how strong a domain is, and which of its items are the stronger."""
    if priors == "paper":
        return independent(means, sds)
    sizes = membership.sum(axis=1)
    level, variance = membership @ means / sizes, membership @ sds**2 / sizes
    heed = USUAL_DIFFERENCE**2 / (USUAL_DIFFERENCE**2 + sds**2)
    pattern = 1 + heed * (means / (level @ membership) - 1)
    return _pooled(membership, pattern, level, np.sqrt(variance * (SHARED_ERROR + 1 / sizes)))
