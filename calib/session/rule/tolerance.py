"""The default rule: how raters' differences stand against a tolerance."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from calib.agreement.limits import LimitsFit, at_most, deviation_index
from calib.arrays import Bools, Floats
from calib.session.indices import Index

# Logs of very low scores can give wide limits to a rater who was never far out.
NEVER_FAR_OUT = 2 / 3
# So many differences, all inside the tolerance, show with 95% confidence that 90% would be.
ENOUGH_CASES = 29
MetBy = Literal["limits_fit", "never_far_out", "close_throughout"]


def outliers_allowed(index: Index, cases: int) -> int:
    return math.floor(index.max_outliers * cases + 1e-9)


def far_out_share(index: Index, cases: int) -> float:
    """The share of the tolerance that no difference may exceed, for a rater to be never far out."""
    return 1 if index.rule == "agreement" and cases >= ENOUGH_CASES else NEVER_FAR_OUT


@dataclass(frozen=True)
class AgainstTolerance:
    """Each array has a value for every rater."""

    index: Index
    each: Callable[[Callable[[LimitsFit], ArrayLike]], Floats]
    tolerance: float
    constant: bool = False  # use constant limits, whatever the checks say

    @cached_property
    def share_within(self) -> Floats:
        def share(fit: LimitsFit) -> Floats:
            limits = fit.constant_limits if self.constant else fit.limits
            return limits.share_within(fit.average, self.tolerance)

        return self.each(share)

    @cached_property
    def share_beyond(self) -> Floats:
        return self.each(lambda fit: (~at_most(np.abs(fit.difference), self.tolerance)).mean(axis=1))

    @cached_property
    def ways(self) -> dict[MetBy, Bools]:
        """Any one of these meets the limits criterion."""
        reach = self.each(lambda fit: fit.largest / far_out_share(self.index, fit.difference.shape[1]))
        ways: dict[MetBy, Bools] = {
            "limits_fit": at_most(self.index.min_share, self.share_within),
            "never_far_out": at_most(reach, self.tolerance),
        }
        if self.index.rule == "agreement":
            deviation = self.each(lambda fit: deviation_index(fit, self.tolerance))
            ways["close_throughout"] = at_most(deviation, self.tolerance)
        return ways

    @property
    def passed(self) -> Bools:
        return np.any(list(self.ways.values()), axis=0) & at_most(self.share_beyond, self.index.max_outliers)
