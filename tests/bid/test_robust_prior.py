"""The default prior, against a second implementation of the manual's formulas and against known truths."""

import numpy as np
import pytest
from scipy import stats

from calib.bid import item_priors
from calib.bid.answers import standardise
from calib.bid.development import Instrument, develop
from calib.bid.participants import fit_participants
from calib.bid.posterior import Posterior
from calib.bid.sampler import Effort
from scripts.measure_bid_reliability import study


def answers(people, loadings, seed=0):
    rng, loadings = np.random.default_rng(seed), np.array(loadings)
    noise = rng.standard_normal((people, len(loadings)))
    return rng.standard_normal((people, 1)) * loadings + noise * np.sqrt(1 - loadings**2)


def developed(values, ratings=None):
    items, experts = values.shape[1], [] if ratings is None else [*"uvwxyz"]
    instrument = Instrument(
        [*map(str, range(items))], ["all"], np.zeros(items, int), experts, ratings, values
    )
    return develop(instrument, "equal", "robust", 0)


def drawn_from_the_prior(view, count, rng):
    """Three items' g, and which are strays. `view` is the panel's means and SDs, or None."""
    level, pattern = rng.normal(0, 0.7, (count, 1)), 1
    if view:
        means, sds = view
        expected = rng.normal(means.mean(), np.sqrt(np.mean(sds**2) * (1 / 4 + 1 / 3)), (count, 1))
        level = np.where(rng.random((count, 1)) < 0.8, expected, level)
        pattern = 1 + (means / means.mean() - 1) / (1 + 16 * sds**2)
    variance = 0.08 / 3 * (1 + rng.lognormal(-0.5, 1, (count, 1)) ** 2 * (1 + 16 * level**2))
    stray = rng.random((count, 3)) < 0.07
    sd = np.where(stray, 1.8 * np.sqrt(variance + level**2), np.sqrt(variance))
    return rng.normal(np.where(stray, 0, level * pattern), sd).clip(-8, 8), stray


@pytest.mark.parametrize("view", [None, (np.array([1.0, 0.7, 0.4]), np.array([0.2, 0.2, 0.3]))])
def test_draws_match_draws_from_the_prior_weighted_by_the_likelihood(view):
    rng, z, count = np.random.default_rng(1), standardise(answers(20, [0.8, 0.7, 0.4], seed=2)), 600_000
    g, stray = drawn_from_the_prior(view, count, rng)
    rho, log_sd = np.tanh(g), rng.normal(0.03, 0.2, (count, 3))
    implied = rho[:, :, None] * rho[:, None] + (1 - rho**2)[:, None] * np.eye(3)
    covariance = implied * np.exp(log_sd[:, :, None] + log_sd[:, None])
    misfit = 19 * np.linalg.slogdet(covariance)[1] + np.einsum(
        "nij,ij->n", np.linalg.inv(covariance), z.T @ z
    )
    weights = np.exp(-misfit / 2 - stats.norm.logpdf(log_sd, 0.03, 0.2).sum(axis=1))
    entire = 1 - (1 - rho**2).prod(axis=1) / np.linalg.det(implied)

    posterior = Posterior(z, np.zeros(3, dtype=int))
    membership = posterior.membership
    prior = (
        item_priors.from_experts(*view, membership, "robust")
        if view
        else item_priors.without_experts(membership, "robust")
    )
    # An item is seldom a stray, so its own estimate needs many draws to be this exact.
    draws = fit_participants(posterior, prior, np.ones(3), rng, efforts=[Effort(300, 1500, 0.9, chains=64)])
    assert draws.convergence.reliable
    assert (draws.rho**2).mean(axis=(0, 1)) == pytest.approx(np.average(rho**2, 0, weights), abs=0.01)
    assert draws.entire_reliability.mean() == pytest.approx(np.average(entire, 0, weights), abs=0.01)
    assert draws.entire_reliability.std() == pytest.approx(np.cov(entire, aweights=weights) ** 0.5, abs=0.01)
    own = np.average(rho[:, 2] ** 2, 0, weights * stray[:, 2])
    assert (np.tanh(draws.own_g[..., 2]) ** 2).mean() == pytest.approx(own, abs=0.02)


@pytest.mark.parametrize(("truth", "items"), [(0.6, 20), (0.9, 10)])
def test_thirty_people_give_the_true_reliability(truth, items):
    mean, _, low, high = study(truth, 30, items, "equal", "no", sets=20, seed=1)
    assert mean.mean() == pytest.approx(truth, abs=0.06)
    assert np.mean((low < truth) & (truth < high)) >= 0.85


@pytest.mark.parametrize("panel", ["no", "glowing"])
def test_random_answers_are_not_reliable_whatever_the_experts_say(panel):
    assert study(0, 30, 20, "equal", panel, sets=5, seed=1)[0].max() < 0.6


def test_good_experts_save_participants():
    alone, joined = (study(0.9, 30, 10, "uneven", panel, sets=5, seed=1)[1] for panel in ("no", "good"))
    assert np.median(30 * ((alone / joined) ** 2 - 1)) > 5


def test_good_items_and_glowing_experts_hide_neither_a_backward_item_nor_a_useless_one():
    result = developed(answers(40, [-0.6, 0, *[0.6] * 10]), np.tile([3.0, 4.0], (12, 3)))
    assert [item.name for item in result.items if item.looks_reversed] == ["0"]
    assert result.fits.main.rho[0].ci[1] < 0
    assert result.items[1].advice != "keep"
