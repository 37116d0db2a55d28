"""The default rule: how raters' differences stand against a tolerance."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from calib.agreement.limits import LimitsFit, at_most
from calib.arrays import Bools, Floats
from calib.session.indices import Index

# Logs of very low scores can give wide limits to a rater who was never far out.
NEVER_FAR_OUT = 2 / 3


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

    @property
    def limits_met(self) -> Bools:
        never_far_out = at_most(self.each(lambda fit: fit.largest), NEVER_FAR_OUT * self.tolerance)
        return at_most(self.index.min_share, self.share_within) | never_far_out

    @property
    def passed(self) -> Bools:
        return self.limits_met & at_most(self.share_beyond, self.index.max_outliers)
