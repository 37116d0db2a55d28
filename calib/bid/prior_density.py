"""The log density of `ItemPriors`, less its constant, and its gradient.

Every array, and every field of the prior, has independent copies on its last axis.
"""

from math import log

import numpy as np

from calib.arrays import Floats
from calib.bid.item_priors import (
    LOG_SPREAD,
    SPREAD_PER_LEVEL,
    STRAY_CHANCE,
    STRAY_WIDENING,
    TRUST_IN_EXPERTS,
    VAGUE_LEVEL_SD,
    ItemPriors,
)


def independent_density(prior: ItemPriors, g: Floats) -> tuple[Floats, Floats]:
    by_g = (prior.mean - g) / prior.sd**2
    return (by_g * (g - prior.mean)).sum(axis=0) / 2, by_g


class PooledDensity:
    """An item is like the others, or a stray, such as a reverse-keyed one: as large, but of either sign."""

    def __init__(self, prior: ItemPriors, membership: Floats) -> None:
        self.prior, self.membership = prior, membership
        self.least_variance, self.level_variance = prior.sd**2, prior.level_sd**2
        self.log_trust = np.log(TRUST_IN_EXPERTS / prior.level_sd)

    def __call__(
        self, level: Floats, log_spread: Floats, g: Floats
    ) -> tuple[Floats, Floats, Floats, Floats, Floats]:
        """The log density, its gradient in each argument, and the chance that each item is a stray."""
        spread = np.exp(2 * log_spread)
        growth = SPREAD_PER_LEVEL**2 * spread * level
        excess = spread + growth * level
        item_level = self.membership.T.dot(level)
        variance = self.least_variance * self.membership.T.dot(1 + excess)
        stray_variance = STRAY_WIDENING**2 * (variance + item_level * item_level)
        gap = g - self.prior.pattern * item_level
        pull, stray_pull = gap / variance, g / stray_variance
        items, stray = _either(
            log(1 - STRAY_CHANCE) - (pull * gap + np.log(variance)) / 2,
            log(STRAY_CHANCE) - (stray_pull * g + np.log(stray_variance)) / 2,
        )
        alike = 1 - stray
        # Each of these is twice the derivative.
        by_stray = STRAY_WIDENING**2 * stray * (stray_pull * stray_pull - 1 / stray_variance)
        by_variance = alike * (pull * pull - 1 / variance) + by_stray
        by_excess = self.membership.dot(by_variance * self.least_variance)
        pull *= alike

        levels, by_level = self._level(level)
        by_level += (
            self.membership.dot(pull * self.prior.pattern + by_stray * item_level) + by_excess * growth
        )
        spread_gap = log_spread - LOG_SPREAD[0]
        spread_pull = spread_gap / LOG_SPREAD[1] ** 2
        height = items.sum(axis=0) + (levels - spread_pull * spread_gap / 2).sum(axis=0)
        return height, by_level, by_excess * excess - spread_pull, -pull - stray * stray_pull, stray

    def _level(self, level: Floats) -> tuple[Floats, Floats]:
        """The panel may be wrong as a whole. The sign is arbitrary, as that of a domain's loadings is."""
        gap = level - np.copysign(self.prior.level_mean, level)
        pull, vague_pull = gap / self.level_variance, level / VAGUE_LEVEL_SD**2
        height, wrong = _either(
            self.log_trust - pull * gap / 2,
            log(2 * (1 - TRUST_IN_EXPERTS) / VAGUE_LEVEL_SD) - vague_pull * level / 2,
        )
        return height, wrong * (pull - vague_pull) - pull


def _either(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """The logarithm of a mixture, from those of its parts, and the second's share of it."""
    total = np.logaddexp(first, second)
    return total, np.exp(second - total)
