"""The compiled model bound to one data set, and the meaning of its parameters."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from calib.arrays import Floats, Ints
from calib.bid.answers import reduce_answers
from calib.bid.compiled import compiled_density
from calib.bid.item_priors import ItemPriors
from calib.bid.modes import Density
from calib.bid.vine import correlation_matrices, vine_of


class Posterior:
    """A position is the log-odds of the domains' partial correlations, then each item's g."""

    def __init__(self, standardised: Floats, domain_of: Ints) -> None:
        self.answers = reduce_answers(standardised, domain_of)
        self.membership = self.answers.membership
        self.participants = len(standardised)
        self.domains = len(self.membership)
        self.vine = vine_of(self.domains)
        self.pairs = len(self.vine.shapes)
        self._compiled = compiled_density()

    def density(self, priors: Sequence[ItemPriors], *, likelihood_only: bool = False) -> Density:
        """The log density of as many columns as there are priors."""
        fixed = np.array(float(not likelihood_only)), *self.prior_columns(priors), *self.answers, *self.vine
        compiled, pairs = self._compiled, self.pairs

        def evaluate(position: Floats) -> tuple[Floats, Floats]:
            position = np.ascontiguousarray(position)
            return compiled(position[:pairs], position[pairs:], *fixed)

        return evaluate

    def prior_columns(self, priors: Sequence[ItemPriors]) -> Floats:
        return np.stack([np.concatenate([prior.weights, prior.means, prior.sds]) for prior in priors], axis=2)

    def split(self, position: Floats) -> list[Floats]:
        """Into the model's variables."""
        return [position[: self.pairs], position[self.pairs :]]

    def position_of(self, g: Floats) -> Floats:
        """With uncorrelated domains."""
        return np.concatenate([np.zeros(self.pairs), g])

    def read(self, positions: Floats, facing: Floats | None = None) -> tuple[Floats, Floats]:
        """g and the domains' correlation matrix for each row of `positions`.

        Reversing a whole domain fits equally well, so each is turned until its loadings sum positive,
        or until they point the way of the g in `facing`.
        """
        g = positions[:, self.pairs :]
        shares = expit(positions[:, : self.pairs].T).clip(1e-12, 1 - 1e-12)
        correlations = correlation_matrices(shares, self.vine, self.domains).transpose(2, 0, 1)
        lean = np.tanh(g) * (1 if facing is None else np.tanh(facing)) @ self.membership.T
        signs = np.where(lean < 0, -1.0, 1.0)
        return g * (signs @ self.membership), correlations * signs[:, :, None] * signs[:, None, :]
