"""Whether to keep, revise or drop an item, and whether experts and data can both be right."""

import numpy as np
from scipy.special import ndtr

from calib.arrays import Floats
from calib.bid.result import Advice, Reason

USEFUL_CORRELATION = 0.3
LIKELY = 0.8
SURE_SIGN = 0.95
CLEARLY_NEGATIVE = -0.2
CONFLICT_P = 0.01
MINORITY = 0.5


def looks_reversed(item: Floats, domain: Floats) -> bool:
    """From draws of rho by the data alone. Unless another item surely runs forwards, signs mean nothing."""
    backwards = (item < 0).mean() >= SURE_SIGN and item.mean() < CLEARLY_NEGATIVE
    return bool(backwards and (domain > 0).mean(axis=(0, 1)).max() >= SURE_SIGN)


def conflict_p(data_only_g: Floats, prior_mean: float, prior_sd: float) -> float:
    """Two-sided chance that the experts' g and the data's g lie the other way round."""
    above = ndtr((data_only_g - prior_mean) / prior_sd).mean()
    return float(2 * np.minimum(above, 1 - above))


def reasons_from_data(rho: Floats, data_only: Floats, own: Floats, domain: Floats) -> list[Reason]:
    """From an item's draws with the experts, without them, and on its own evidence alone.

    Neither the experts nor the other items can condemn or rescue it by themselves.
    """
    if looks_reversed(own, domain):
        return ["reversed"]
    useful = (rho > USEFUL_CORRELATION).mean()
    if max(useful, (own > USEFUL_CORRELATION).mean()) < 1 - LIKELY:
        return ["weak"]
    if useful >= LIKELY and data_only.mean() < USEFUL_CORRELATION:
        return ["experts_only"]
    return ["uncertain"] if useful < LIKELY or own.mean() < USEFUL_CORRELATION else []


def reasons_from_experts(i_cvi: float, acceptable: bool) -> list[Reason]:
    return [] if acceptable else ["not_relevant"] if i_cvi < MINORITY else ["relevance_doubted"]


def advise(reasons: list[Reason], has_data: bool) -> Advice:
    """An item that the experts reject is only revised if it works well with participants."""
    unsupported = not has_data or "uncertain" in reasons or "experts_only" in reasons
    if "weak" in reasons or ("not_relevant" in reasons and unsupported):
        return "drop"
    return "revise" if reasons else "keep"
