"""The compiled model bound to one data set, and the meaning of its parameters."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from calib.arrays import Floats, Ints
from calib.bid.answers import AnswerPatterns, reduce_answers
from calib.bid.compiled import compiled_density
from calib.bid.item_priors import LOG_SPREAD, ItemPriors
from calib.bid.modes import Density
from calib.bid.vine import Vine, correlation_matrices, vine_of


class Variables(NamedTuple):
    """The parts of a position, in order. Only a pooled prior has levels, spreads and scales."""

    partials: Floats  # the log-odds of the domains' partial correlations
    level: Floats  # by domain
    log_spread: Floats  # by domain
    g: Floats  # by item
    log_scale: Floats  # by item


class Posterior:
    def __init__(self, standardised: Floats, domain_of: Ints) -> None:
        self.answers = reduce_answers(standardised, domain_of)
        self.membership = self.answers.membership
        self.participants = len(standardised)
        self.domains, self.items = self.membership.shape
        self.vine = vine_of(self.domains)
        self.pairs = len(self.vine.shapes)
        self._compiled = compiled_density()

    def density(self, priors: Sequence[ItemPriors], *, likelihood_only: bool = False) -> Density:
        """The log density of as many columns as there are priors, which are all pooled or all not."""
        prior, answers, vine = self.inputs(priors)
        fixed = np.array(float(not likelihood_only)), *prior, *answers, *vine

        def evaluate(position: Floats) -> tuple[Floats, Floats]:
            return self._compiled(*self.split(np.ascontiguousarray(position)), *fixed)

        return evaluate

    def inputs(self, priors: Sequence[ItemPriors]) -> tuple[ItemPriors, AnswerPatterns, Vine]:
        """What `model.participant_model` takes."""
        # The items' means use up one person, which matters once their SDs are estimated.
        kept = 1 - priors[0].pooled / self.participants
        answers = self.answers._replace(people=kept * self.answers.people, counts=kept * self.answers.counts)
        return ItemPriors(*map(np.column_stack, zip(*priors, strict=True))), answers, self.vine

    def split(self, columns: Floats) -> Variables:
        levels = self.domains if len(columns) > self.pairs + self.items else 0
        level, g = self.pairs, self.pairs + 2 * levels
        spread, scale = level + levels, g + self.items
        return Variables(
            columns[:level], columns[level:spread], columns[spread:g], columns[g:scale], columns[scale:]
        )

    def position_of(self, g: Floats, prior: ItemPriors, partials: Floats | None = None) -> Floats:
        """A place to start from. Without `partials`, the domains are uncorrelated."""
        partials = np.zeros(self.pairs) if partials is None else partials
        if not prior.pooled:
            return np.concatenate([partials, g])
        level = self.membership @ g / self.membership.sum(axis=1)
        return np.concatenate(
            [partials, level, np.full(self.domains, LOG_SPREAD[0] + 1), g, np.zeros(self.items)]
        )

    def read(self, positions: Floats, facing: Floats | None = None) -> tuple[Floats, Floats]:
        """g and the domains' correlation matrix for each row of `positions`.

        Reversing a whole domain fits equally well, so each is turned until its loadings sum positive,
        or until they point the way of the g in `facing`.
        """
        variables = self.split(positions.T)
        g, shares = variables.g.T, expit(variables.partials).clip(1e-12, 1 - 1e-12)
        correlations = correlation_matrices(shares, self.vine, self.domains).transpose(2, 0, 1)
        lean = np.tanh(g) * (1 if facing is None else np.tanh(facing)) @ self.membership.T
        signs = np.where(lean < 0, -1.0, 1.0)
        return g * (signs @ self.membership), correlations * signs[:, :, None] * signs[:, None, :]
