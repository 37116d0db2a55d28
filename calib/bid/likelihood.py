"""The likelihood of the answers and its gradient (Jiang et al. 2014, Equation 10, for any number of domains).

The factor scores are integrated out, so no matrix is larger than domains by domains. Every array that
depends on the parameters has independent copies on its last axis, one per chain.
"""

import numpy as np

from calib.arrays import Floats, Ints
from calib.bid.answers import AnswerPatterns


class Likelihood:
    """Multivariate normal, less its constant. A loading is tanh(g), and a residual SD is scale / cosh(g)."""

    def __init__(self, answers: AnswerPatterns, domain_of: Ints) -> None:
        sizes = np.bincount(domain_of)
        rank = np.tril(domain_of == domain_of[:, None], -1).sum(axis=1)
        # Each domain's items side by side, padded with zeros, so that one product serves all domains.
        self.items, used = np.zeros((2, len(sizes), sizes.max()), dtype=int)
        self.items[domain_of, rank], used[domain_of, rank] = np.arange(len(rank)), 1
        self.place = domain_of * sizes.max() + rank
        self.scores, self.answered, self.row_answered = (
            np.ascontiguousarray((table[:, self.items] * used).transpose(1, 0, 2))
            for table in (answers.scores, answers.answered, answers.answered[answers.pattern_of])
        )
        self.pattern_of, self.people = answers.pattern_of, answers.people
        self.answered_by = self.answered * answers.people[:, None]
        self.counts = (answers.people @ answers.answered)[:, None]
        self.squares = (answers.scores**2).sum(axis=0)[:, None]

    def __call__(
        self, g: Floats, log_scale: Floats | float, correlations: Floats | None
    ) -> tuple[Floats, Floats, Floats, Floats | None]:
        """Its logarithm, and the gradient in each argument. A single domain has no `correlations`.

        Of the gradient in `correlations`, only the cells off the diagonal mean anything.
        """
        sinh, cosh = np.sinh(g), np.cosh(g)
        sharpness = cosh * np.exp(-log_scale)
        weight, misfit = sinh * sharpness, self.squares * sharpness**2
        # What the answers say about a person's factor scores: domains by patterns, and domains by rows.
        precision = self.answered @ (sinh * sinh).take(self.items, axis=0)
        evidence = self.scores @ weight.take(self.items, axis=0)
        if correlations is None:
            determinant, by_correlation = 1 + precision[0], None
            variance = 1 / determinant
            mean = evidence * self._by_row(variance)
        else:
            covariance, determinant = _given_the_answers(correlations, precision)
            variance = np.einsum("iipc->ipc", covariance)
            mean = np.einsum("ijrc,jrc->irc", self._by_row(covariance), evidence)
            surprise = evidence - self._by_row(precision) * mean
            by_correlation = np.einsum("irc,jrc->ijc", surprise, surprise)
            by_correlation += np.einsum(
                "ipc,ijpc,jpc->ijc", precision * self.people[:, None], covariance, precision
            )
            by_correlation /= 2

        by_weight = self._by_item(self.scores.mT @ mean)
        second_moment = self._by_item(self.row_answered.mT @ (mean * mean) + self.answered_by.mT @ variance)
        explained = by_weight * weight
        by_log_sharpness = self.counts + explained - misfit
        by_g = by_log_sharpness * sinh / cosh + (by_weight * sharpness - second_moment * sinh) * cosh
        height = (self.counts * np.log(sharpness) + (explained - misfit) / 2).sum(axis=0)
        return height - self.people @ np.log(determinant) / 2, by_g, -by_log_sharpness, by_correlation

    def _by_row(self, by_pattern: Floats) -> Floats:
        return by_pattern if len(self.people) == 1 else by_pattern.take(self.pattern_of, axis=-2)

    def _by_item(self, by_domain: Floats) -> Floats:
        return by_domain.reshape(-1, by_domain.shape[-1]).take(self.place, axis=0)


def _given_the_answers(correlations: Floats, precision: Floats) -> tuple[Floats, Floats]:
    """The scores' covariance (Φ⁻¹ + A)⁻¹ and |I + ΦA|, for each pattern's diagonal precision A.

    A domain at a time, as in a Kalman filter, so that nothing is inverted and Φ may be singular.
    """
    covariance = correlations[:, :, None].repeat(precision.shape[1], axis=2)
    gains = np.empty(precision.shape)
    for domain, known in enumerate(precision):
        link = covariance[domain]
        gains[domain] = gain = 1 + known * link[domain]
        left = link / gain
        covariance -= link[:, None] * (left * known)
        covariance[domain] = covariance[:, domain] = left  # the same, without cancellation when gain is huge
    return covariance, gains.prod(axis=0)
