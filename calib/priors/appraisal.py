"""What a prior says, what it says after the data, and what it means for planning a study."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import ndtri

from calib.priors.mixture import Distribution, Prior, blend, normal, predictive_tails
from calib.priors.pieces import Estimate, Normals

Side = Literal["below", "above"]
LEVEL = 0.95
Z = float(ndtri((1 + LEVEL) / 2))
CONFLICT = 0.05
VAGUENESS = 10
LARGEST_GRID = 4000


@dataclass(frozen=True)
class Summary:
    mean: float
    sd: float
    median: float
    interval: tuple[float, float]  # 95%, with equal tails
    p_below: float  # the chance that the quantity lies below the value that means no effect
    side: Side | None  # where the whole interval lies; None if it holds that value

    def chance(self, side: Side) -> float:
        return self.p_below if side == "below" else 1 - self.p_below


def summarise(distribution: Distribution, null: float = 0.0) -> Summary:
    low, median, high = distribution.quantiles([(1 - LEVEL) / 2, 0.5, (1 + LEVEL) / 2]).tolist()
    side: Side | None = "below" if high < null else "above" if low > null else None
    p_below = float(distribution.cdf(np.array([null]))[0])
    return Summary(*distribution.mean_and_sd(), median, (low, high), p_below, side)


def conflict_p(prior: Prior, data: Estimate) -> float:
    """The two-sided tail area of the result in the prior predictive distribution."""
    return min(1.0, 2 * min(predictive_tails(prior, data)))


def robust(prior: Prior, data: Estimate, doubt: float) -> Prior:
    """The prior with a share `doubt` moved to a vague normal, which takes over if the data conflict."""
    mean, sd = prior.mean_and_sd()
    return blend([(prior, 1 - doubt), (normal(mean, VAGUENESS * max(sd, data.se)), doubt)])


@dataclass(frozen=True)
class Worth:
    """A prior's information, as an amount of data."""

    share_of_study: float | None
    observations: float | None  # by its variance
    observations_elir: float | None  # by its expected local information


def worth(prior: Prior, data: Estimate | None, unit_sd: float | None) -> Worth:
    """`unit_sd` is the standard error that one observation would give."""
    sd = prior.mean_and_sd()[1]
    share = (data.se / sd) ** 2 if data else None
    if unit_sd is None:
        return Worth(share, None, None)
    information = local_information(prior)
    return Worth(share, (unit_sd / sd) ** 2, information and unit_sd**2 * information)


def local_information(prior: Prior) -> float | None:
    """E[−(log p)″] = ∫ p′²/p. None for a histogram, whose edges make it infinite, or too spiky a pool."""
    curves = [(pieces, weights) for pieces, weights in prior.parts if isinstance(pieces, Normals)]
    if len(curves) < len(prior.parts):
        return None
    low, high = prior.bounds()
    step = min(pieces.sds.min() for pieces, _ in curves) / 4
    if (high - low) / step > LARGEST_GRID:
        return None
    total = 0.0
    for x in np.array_split(np.arange(low, high, step), 32):
        density, slope = np.zeros((2, len(x)))
        for pieces, weights in curves:
            heights = pieces.density(x)
            density += heights @ weights
            slope += (heights * (pieces.means - x[:, None])) @ (weights / pieces.sds**2)
        total += (slope[density > 0] ** 2 / density[density > 0]).sum()
    return float(total * step)


@dataclass(frozen=True)
class StudySize:
    """A study sized to detect the prior's mean by a two-sided test at 5%."""

    effect: float
    power: float
    observations: int  # in all arms together
    assurance: float  # the chance of a significant result on that side, allowing for the prior's spread
    study_power: float | None  # of the study already done, against the same effect


def plan(prior: Prior, null: float, unit_sd: float, power: float, data: Estimate | None) -> StudySize | None:
    """None if the prior expects no effect, which no study could detect."""
    mean, sd = prior.mean_and_sd()
    effect = mean - null
    if abs(effect) <= 1e-9 * sd:
        return None

    def chance_of_significance(belief: Prior, se: float) -> float:
        below, above = predictive_tails(belief, Estimate(null + math.copysign(Z * se, effect), se))
        return above if effect > 0 else below

    observations = 2 * math.ceil(((Z + ndtri(power)) * unit_sd / effect) ** 2 / 2)
    assurance = chance_of_significance(prior, unit_sd / math.sqrt(observations))
    study_power = chance_of_significance(normal(mean, 0.0), data.se) if data else None
    return StudySize(effect, power, observations, assurance, study_power)
