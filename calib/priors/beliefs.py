"""What each expert said, in each form, and the linear pools made from it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import ndtr, ndtri

from calib.arrays import Bools, Floats, Ints
from calib.priors.mixture import Prior, blend, histogram, normals
from calib.priors.pieces import Estimate, Normals, Steps

Form = Literal["normal", "bins", "quartiles"]
QUARTILES = np.array([0.25, 0.5, 0.75])
POOR_FIT = 0.05  # in probability, at any one quartile


@dataclass(frozen=True)
class NormalBeliefs:
    """One normal per expert: NaN for those who gave none."""

    pieces: Normals

    def moments(self) -> tuple[Floats, Floats]:
        return self.pieces.moments()

    def tails(self, data: Estimate) -> tuple[Floats, Floats]:
        return self.pieces.tails(data)

    def pool(self, weights: Floats) -> Prior:
        return normals(self.pieces, weights)


@dataclass(frozen=True)
class Histograms:
    """One row of shares per expert, adding to 1: NaN for those who gave none."""

    bins: Steps
    shares: Floats

    def moments(self) -> tuple[Floats, Floats]:
        centres, variances = self.bins.moments()
        means = self.shares @ centres
        return means, (self.shares * (variances + (centres - means[:, None]) ** 2)).sum(axis=1)

    def tails(self, data: Estimate) -> tuple[Floats, Floats]:
        below, above = self.bins.tails(data)
        return self.shares @ below, self.shares @ above

    def pool(self, weights: Floats) -> Prior:
        return histogram(self.bins, weights[weights > 0] @ self.shares[weights > 0])


def answered(answers: NormalBeliefs | Histograms) -> Bools:
    return ~np.isnan(answers.moments()[0])


@dataclass(frozen=True)
class Beliefs:
    """A panel in which each expert counts once, by the first of `forms` that they gave."""

    forms: Mapping[Form, NormalBeliefs | Histograms]

    def chosen(self) -> Ints:
        """For each expert, the position of the form that speaks for them."""
        return np.argmax([answered(answers) for answers in self.forms.values()], axis=0)

    def _each(self, pairs: list[tuple[Floats, Floats]]) -> Floats:
        return np.choose(self.chosen(), np.array(pairs))

    def means_and_sds(self) -> tuple[Floats, Floats]:
        means, variances = self._each([answers.moments() for answers in self.forms.values()])
        return means, np.sqrt(variances)

    def conflict_ps(self, data: Estimate) -> Floats:
        return np.minimum(1, 2 * self._each([form.tails(data) for form in self.forms.values()]).min(axis=0))

    def pool(self, weights: Floats) -> Prior:
        chosen = self.chosen()
        by_form = [(form, weights * (chosen == place)) for place, form in enumerate(self.forms.values())]
        return blend((form.pool(own), own.sum() / weights.sum()) for form, own in by_form if own.any())


def fit_quartiles(quartiles: Floats) -> tuple[Normals, Floats]:
    """Normals with each row's median and interquartile range, and the share each puts below its quartiles."""
    lower, median, upper = quartiles.T
    sds = (upper - lower) / (2 * ndtri(0.75))
    return Normals(median, sds), ndtr((quartiles - median[:, None]) / sds[:, None])


def tenth(experts: int) -> int:
    return math.ceil(experts / 10)


def lowest_tenth(means: Floats) -> Floats:
    """Each expert's part in the ⌈10%⌉ with the lowest means.

    Experts tied at the cut share the last places, so the order of the rows never matters.
    """
    places = tenth(len(means))
    cut = np.partition(means, places - 1)[places - 1]
    tied = np.abs(means - cut) <= 1e-12 * np.abs(means).max()
    inside = (means < cut) & ~tied
    return inside + tied * (places - inside.sum()) / tied.sum()
