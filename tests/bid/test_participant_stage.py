"""Checked against SciPy's densities, a brute-force integral, ArviZ and closed forms."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, logit

from calib.bid import item_priors, participants, reliability
from calib.bid.answers import standardise
from calib.bid.classical import fit_classical
from calib.bid.convergence import Convergence, check_convergence
from calib.bid.posterior import Posterior
from calib.bid.sampler import Effort, sample
from calib.bid.vine import Correlations, vine_of


def answers(people, loadings, seed=0):
    rng, loadings = np.random.default_rng(seed), np.array(loadings)
    noise = rng.standard_normal((people, len(loadings)))
    return rng.standard_normal((people, 1)) * loadings + noise * np.sqrt(1 - loadings**2)


@pytest.mark.parametrize("domains", [1, 2, 4])
def test_the_density_is_the_normal_density_of_the_answers_given(domains):
    rng = np.random.default_rng(domains)
    values = answers(60, [0.6] * 12)
    values[:25][rng.random((25, 12)) < 0.2] = np.nan
    values[:3, :4] = np.nan
    posterior = Posterior(values, np.arange(12) % domains)
    prior = item_priors.independent(np.full(12, 0.7), np.full(12, 0.2))

    def expected(position):
        shares, g = expit(position[: posterior.pairs]), position[posterior.pairs :]
        correlations = Correlations(position[: posterior.pairs, None], posterior.vine).matrices[..., 0]
        implied = reliability.implied_correlations(np.tanh(g), correlations, posterior.membership)
        total = stats.norm.logpdf(g, 0.7, 0.2).sum()
        total += (posterior.vine.shapes * np.log(shares * (1 - shares))).sum()
        for row, given in zip(values, np.isfinite(values), strict=True):
            total += stats.multivariate_normal.logpdf(row[given], cov=implied[np.ix_(given, given)])
        return total

    positions = rng.normal(0.4, 0.6, (posterior.pairs + 12, 2))
    density = posterior.density([prior] * 2)
    heights, slopes = density(positions)
    assert heights[0] - heights[1] == pytest.approx(expected(positions[:, 0]) - expected(positions[:, 1]))
    for slope, nudge in zip(slopes, 1e-6 * np.eye(len(positions))[..., None], strict=True):
        rise = density(positions + nudge)[0] - density(positions - nudge)[0]
        assert slope == pytest.approx(rise / 2e-6, abs=1e-4)


def test_each_domain_is_pooled_apart_from_the_others():
    """With uncorrelated domains, the density of the whole is that of its parts."""
    rng, z, domain_of = np.random.default_rng(0), standardise(answers(40, [0.6] * 9)), np.arange(9) % 2
    z[rng.random(z.shape) < 0.1] = np.nan
    means, sds = rng.uniform(0.3, 1, 9), rng.uniform(0.2, 0.4, 9)
    (level, log_spread), (g, log_scale) = rng.normal(0, 0.6, (2, 2, 2)), rng.normal(0.2, 0.4, (2, 9, 2))

    def rise(domains):
        items, partials = np.isin(domain_of, domains), np.zeros((len(domains) - 1, 2))
        posterior = Posterior(z[:, items], domain_of[items] - domains[0])
        prior = item_priors.from_experts(means[items], sds[items], posterior.membership, "robust")
        position = np.vstack([partials, level[domains], log_spread[domains], g[items], log_scale[items]])
        return np.diff(posterior.density([prior] * 2)(position)[0])

    assert rise([0, 1]) == pytest.approx(rise([0]) + rise([1]))


def test_domain_correlations_are_uniform_over_matrices():
    """Under LKJ(1) in four dimensions every correlation has variance 1/5."""
    vine = vine_of(4)
    shares = np.random.default_rng(0).beta(vine.shapes, vine.shapes, (40_000, 6)).T
    matrices = Correlations(logit(shares), vine).matrices
    assert matrices.var(axis=2) == pytest.approx((1 - np.eye(4)) / 5, abs=0.005)


def test_draws_match_a_brute_force_integral():
    z = standardise(answers(40, [0.8, 0.7, 0.5]))
    g = np.stack(np.meshgrid(*[np.linspace(-0.6, 3.6, 50)] * 3), axis=-1).reshape(-1, 3)
    rho = np.tanh(g)
    implied = rho[:, :, None] * rho[:, None] + (1 - rho**2)[:, None] * np.eye(3)
    fit = 40 * np.linalg.slogdet(implied)[1] + np.einsum("nij,ij->n", np.linalg.inv(implied), z.T @ z)
    weights = np.exp(-(fit + (g**2).sum(axis=1)) / 2)
    entire = 1 - (1 - rho**2).prod(axis=1) / np.linalg.det(implied)

    posterior, prior = Posterior(z, np.zeros(3, dtype=int)), item_priors.independent(np.zeros(3), np.ones(3))
    draws = participants.fit_participants(posterior, prior, np.ones(3), np.random.default_rng(0))
    assert draws.convergence.ample
    assert draws.rho.mean(axis=(0, 1)) == pytest.approx(np.average(rho, axis=0, weights=weights), abs=0.01)
    assert draws.rho.std(axis=(0, 1)) == pytest.approx(
        np.diag(np.cov(rho.T, aweights=weights)) ** 0.5, abs=0.01
    )
    assert draws.entire_reliability.mean() == pytest.approx(np.average(entire, weights=weights), abs=0.01)


def test_three_items_have_a_classical_fit_in_closed_form():
    values = answers(200, [0.8, 0.7, 0.5]) * [1, 10, 3]
    r, covariance = np.corrcoef(values.T), np.cov(values.T)
    loadings = np.sqrt(r[0, 1] * r[0, 2] * r[1, 2]) / [r[1, 2], r[0, 2], r[0, 1]]
    fit = fit_classical(values, np.zeros(3, dtype=int))
    assert fit.loadings == pytest.approx(loadings, abs=1e-4)
    assert fit.total.omega == pytest.approx(loadings.sum() ** 2 / r.sum(), abs=1e-4)
    assert fit.total.alpha == pytest.approx(1.5 * (1 - covariance.trace() / covariance.sum()))


def test_the_sampler_counts_divergences_at_a_cliff():
    def density(position):
        return np.where(position[0] > 1.5, -1e6, -(position**2).sum(axis=0) / 2), -position

    arguments = np.zeros(2), np.eye(2) / 10, Effort(100, 200, 0.8), np.random.default_rng(0)
    assert sample(density, *arguments, lambda *_: None)[1] > 20


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize(("memory", "apart"), [(0, 0), (0.9, 0), (-0.3, 0), (0.5, 1)])
def test_diagnostics_agree_with_arviz(memory, apart):
    import arviz

    chains = np.random.default_rng(0).standard_normal((8, 600))
    for draw in range(1, 600):
        chains[:, draw] += memory * chains[:, draw - 1]
    chains[0] += apart
    found = check_convergence(np.exp(chains)[..., None], 0, 1)
    assert found.r_hat == pytest.approx(float(arviz.rhat(np.exp(chains))), abs=1e-4)
    assert found.ess == pytest.approx(float(arviz.ess(np.exp(chains))), rel=0.03)


@pytest.mark.parametrize(("r_hat", "ess", "divergences"), [(1.02, 3000, 0), (1.0, 399, 0), (1.0, 3000, 5)])
def test_each_check_alone_makes_a_fit_unreliable(r_hat, ess, divergences):
    assert not Convergence(r_hat, ess, divergences, 4800, 3).reliable


def test_a_poor_fit_is_retried_until_it_is_ample(monkeypatch):
    monkeypatch.setattr(participants, "EFFORTS", (Effort(20, 20, 0.9), *participants.EFFORTS))
    posterior = Posterior(standardise(answers(200, [0.6] * 6)), np.zeros(6, dtype=int))
    prior = item_priors.without_experts(posterior.membership, "robust")
    found = participants.fit_participants(posterior, prior, np.ones(6), np.random.default_rng(0)).convergence
    assert (found.attempts, found.ample) == (2, True)


@pytest.mark.parametrize("domains", [1, 2])
def test_items_that_all_but_coincide_make_the_fit_unreliable(domains):
    values, domain_of = answers(40, [0.6] * 6), np.arange(6) % domains
    values[:, 2] = values[:, 0] + 1e-7 * values[:, 2]
    posterior, start = Posterior(standardise(values), domain_of), fit_classical(values, domain_of).position
    prior, rng = item_priors.without_experts(posterior.membership, "robust"), np.random.default_rng(0)
    draws = participants.fit_participants(posterior, prior, start, rng, efforts=[Effort(20, 20, 0.9)])
    assert draws.convergence.divergences and not draws.convergence.reliable
