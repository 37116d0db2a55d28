"""PyMC's model and sampler as a second opinion on calib's."""

import numpy as np
import pytest

from calib.bid import item_priors
from calib.bid.answers import standardise
from calib.bid.development import Instrument, develop
from calib.bid.nuts import pytensor_settings
from calib.bid.posterior import Posterior


@pytest.mark.parametrize("priors", ["robust", "paper"])
@pytest.mark.parametrize("domain_of", [[0] * 5, [1, 0, 2, 1, 1, 3, 0, 2, 3, 3, 0, 2, 1]])
def test_the_density_and_its_gradient_are_those_of_the_pymc_model(priors, domain_of):
    rng, domain_of = np.random.default_rng(0), np.array(domain_of)
    items = len(domain_of)
    complete = rng.standard_normal((40, 1)) + rng.standard_normal((40, items))
    blanks = np.where(rng.random(complete.shape) < 0.1, np.nan, complete)
    with pytensor_settings():
        from calib.bid.model import participant_model

        for answers, has_experts in ((complete, True), (blanks, False)):
            posterior = Posterior(standardise(answers), domain_of)
            prior = item_priors.without_experts(posterior.membership, priors)
            if has_experts:
                panel = rng.uniform(0.2, 1, items), rng.uniform(0.1, 0.4, items)
                prior = item_priors.from_experts(*panel, posterior.membership, priors)
            model = participant_model(posterior, prior)
            pymc = model.compile_fn(
                [model.logp(), model.dlogp()], inputs=model.value_vars, point_fn=False, mode="FAST_COMPILE"
            )
            positions = rng.normal(0.2, 0.8, (len(posterior.position_of(prior.mean, prior)), 6))
            expected = [pymc(*filter(len, posterior.split(position))) for position in positions.T]
            heights, slopes = posterior.density([prior] * 6)(positions)
            assert np.diff(heights) == pytest.approx(np.diff([height for height, _ in expected]), rel=1e-8)
            assert pytest.approx(np.array([slope for _, slope in expected]), rel=1e-7) == slopes.T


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
    assert (len(own.main.draws.g), len(pymc.main.draws.g)) == (16, 4)
    assert moments(pymc.main) == pytest.approx(moments(own.main), abs=0.01)
