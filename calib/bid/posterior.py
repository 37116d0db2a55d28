"""The participant stage's log density for one data set, and the meaning of its parameters."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from calib.arrays import Floats, Ints
from calib.bid.answers import AnswerPatterns, membership_of, reduce_answers
from calib.bid.item_priors import LOG_SPREAD, ItemPriors
from calib.bid.likelihood import Likelihood
from calib.bid.modes import Density
from calib.bid.prior_density import PooledDensity, independent_density
from calib.bid.vine import Correlations, vine_of


class Variables(NamedTuple):
    """The parts of a position, in order. Only a pooled prior has levels, spreads and scales."""

    partials: Floats  # the log-odds of the domains' partial correlations
    level: Floats  # by domain
    log_spread: Floats  # by domain
    g: Floats  # by item
    log_scale: Floats  # by item


class Posterior:
    def __init__(self, standardised: Floats, domain_of: Ints) -> None:
        self.answers = reduce_answers(standardised)
        self.domain_of, self.membership = domain_of, membership_of(domain_of)
        self.participants = len(standardised)
        self.domains, self.items = self.membership.shape
        self.vine = vine_of(self.domains)
        self.pairs = len(self.vine.shapes)

    def density(self, priors: Sequence[ItemPriors], *, likelihood_only: bool = False) -> Density:
        """The log density of columns that have a prior each, all pooled or all not, or that share one."""
        prior, likelihood = _side_by_side(priors), Likelihood(self.answers_under(priors[0]), self.domain_of)
        pooled = PooledDensity(prior, self.membership) if prior.pooled else None

        def evaluate(position: Floats) -> tuple[Floats, Floats]:
            at, slope = self.split(position), np.zeros(position.shape)
            by = self.split(slope)
            vine = Correlations(at.partials, self.vine) if self.pairs else None
            height, by.g[:], by_log_scale, by_matrix = likelihood(
                at.g, at.log_scale if pooled else 0.0, vine.matrices if vine else None
            )
            if pooled:
                by.log_scale[:] = by_log_scale
            if vine and by_matrix is not None:
                by.partials[:] = vine.by_log_odds(by_matrix)
            if likelihood_only:
                return height, slope
            if pooled:
                items, by.level[:], by.log_spread[:], by_g, _ = pooled(at.level, at.log_spread, at.g)
            else:
                items, by_g = independent_density(prior, at.g)
            by.g[:] += by_g
            if vine:
                pairs, by_partials = vine.log_prior()
                height += pairs
                by.partials[:] += by_partials
            return height + items, slope

        return evaluate

    def answers_under(self, prior: ItemPriors) -> AnswerPatterns:
        """The items' means use up one person, which matters once their SDs are estimated."""
        return self.answers._replace(people=(1 - prior.pooled / self.participants) * self.answers.people)

    def stray_chances(self, prior: ItemPriors, columns: Floats) -> Floats:
        """Items by columns. Independent items have no strays, so every column counts the same."""
        at = self.split(columns)
        if not prior.pooled:
            return np.ones(at.g.shape)
        return PooledDensity(_side_by_side([prior]), self.membership)(at.level, at.log_spread, at.g)[-1]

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
        g, vine = variables.g.T, Correlations(variables.partials, self.vine)
        correlations = vine.matrices.transpose(2, 0, 1)
        lean = np.tanh(g) * (1 if facing is None else np.tanh(facing)) @ self.membership.T
        signs = np.where(lean < 0, -1.0, 1.0)
        return g * (signs @ self.membership), correlations * signs[:, :, None] * signs[:, None, :]


def _side_by_side(priors: Sequence[ItemPriors]) -> ItemPriors:
    return ItemPriors(*map(np.column_stack, zip(*priors, strict=True)))
