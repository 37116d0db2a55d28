"""PyMC's own sampler as a second opinion on calib's."""

import numpy as np
import pytest

from calib.bid.development import Instrument, develop


def test_both_samplers_give_the_same_posterior():
    rng = np.random.default_rng(0)
    domain_of = np.arange(8) // 4
    factors = rng.multivariate_normal([0, 0], [[1, 0.5], [0.5, 1]], 150)
    answers = 0.7 * factors[:, domain_of] + 0.7 * rng.standard_normal((150, 8))
    instrument = Instrument([*"abcdefgh"], ["x", "y"], domain_of, [], None, answers)
    own, pymc = (develop(instrument, "equal", "robust", 0, sampler=name).fits for name in ("hmc", "nuts"))

    def moments(fit):
        return np.array([(x.mean, x.sd) for x in fit.rho + fit.domain_reliability + fit.domain_correlations])

    assert pymc.reliable
    assert (len(own.main.draws.g), len(pymc.main.draws.g)) == (8, 4)
    assert moments(pymc.main) == pytest.approx(moments(own.main), abs=0.01)
