"""Pools and updates against brute-force integration of scipy.stats densities, and the SCUT paper."""

from itertools import pairwise

import numpy as np
import pytest
from scipy import stats
from scipy.integrate import cumulative_trapezoid

from calib.priors import appraisal
from calib.priors.beliefs import Beliefs, Histograms, NormalBeliefs, fit_quartiles, lowest_tenth
from calib.priors.mixture import blend, histogram, normal, update
from calib.priors.overlap import overlap
from calib.priors.pieces import Estimate, Normals, Steps

STEP = 1 / 2000
X = np.arange(-60_000, 60_000) * STEP + STEP / 2  # midpoints, so that no bin edge falls inside a cell
EDGES = np.array([-3, -2, -0.5, 0, 0.25, 1, 3])


def random_panel(seed):
    """Beliefs in mixed forms, with weights, and each expert's density worked out separately."""
    rng = np.random.default_rng(seed)
    means, sds = rng.normal(0, 1.5, 7), rng.uniform(0.1, 1.2, 7)
    shares = rng.dirichlet(np.full(6, 0.7), 7)
    uses_bins = rng.random(7) < (0, 0.5, 1)[seed % 3]
    flats = np.array([stats.uniform.pdf(X, low, high - low) for low, high in pairwise(EDGES)])
    densities = np.where(uses_bins[:, None], shares @ flats, stats.norm.pdf(X, means[:, None], sds[:, None]))
    curves = NormalBeliefs(Normals(np.where(uses_bins, np.nan, means), sds))
    beliefs = Beliefs({"normal": curves, "bins": Histograms(Steps(EDGES[:-1], EDGES[1:]), shares)})
    return beliefs, rng.uniform(0.2, 3, 7), densities, Estimate(rng.normal(0, 2), rng.uniform(0.1, 1))


def assert_same(distribution, density):
    mass = density / density.sum()
    mean = mass @ X
    summary = appraisal.summarise(distribution, null=0.3)
    assert (summary.mean, summary.sd) == pytest.approx((mean, np.sqrt(mass @ (X - mean) ** 2)), abs=1e-5)
    assert summary.p_below == pytest.approx(mass[X < 0.3].sum(), abs=1e-5)
    points = [summary.interval[0], summary.median, summary.interval[1]]
    assert np.interp(points, X + STEP / 2, mass.cumsum()) == pytest.approx([0.025, 0.5, 0.975], abs=1e-5)
    assert distribution.density(X[::97]) == pytest.approx(mass[::97] / STEP, rel=1e-4, abs=1e-9)


@pytest.mark.parametrize("seed", range(12))
def test_pools_updates_and_conflict_match_integration(seed):
    beliefs, weights, densities, data = random_panel(seed)
    likelihood, below = stats.norm.pdf(data.value, X, data.se), stats.norm.cdf(data.value, X, data.se)
    means = densities @ X * STEP
    assert beliefs.means_and_sds()[0] == pytest.approx(means, abs=1e-6)
    tails = densities @ below * STEP
    assert beliefs.conflict_ps(data) == pytest.approx(2 * np.minimum(tails, 1 - tails), abs=1e-6)
    for own in (np.ones(7), weights, weights * (np.arange(7) < 3), lowest_tenth(means)):
        prior, density = beliefs.pool(own), own @ densities / own.sum()
        assert_same(prior, density)
        assert_same(update(prior, data), density * likelihood)
        tail = density @ below * STEP
        assert appraisal.conflict_p(prior, data) == pytest.approx(2 * min(tail, 1 - tail), abs=1e-6)


@pytest.mark.parametrize("seed", range(9))
def test_robust_update_and_overlap_match_integration(seed):
    beliefs, weights, densities, data = random_panel(seed)
    prior, density = beliefs.pool(weights), weights @ densities / weights.sum()
    mean, sd = prior.mean_and_sd()
    mixed = 0.7 * density + 0.3 * stats.norm.pdf(X, mean, 10 * max(sd, data.se))
    assert_same(
        update(appraisal.robust(prior, data, 0.3), data), mixed * stats.norm.pdf(data.value, X, data.se)
    )
    other, _, others, _ = random_panel(seed + 1)
    expected = np.minimum(density, others.mean(axis=0)).sum() * STEP
    assert overlap(prior, other.pool(np.ones(7))) == pytest.approx(expected, abs=1e-5)


def test_overlap_of_known_pairs():
    assert overlap(normal(0, 1), normal(0, 1)) == pytest.approx(1)
    assert overlap(normal(0, 1), normal(1, 1)) == pytest.approx(2 * stats.norm.cdf(-0.5), abs=1e-7)
    assert overlap(normal(0, 1e-4), normal(1e4, 1)) == pytest.approx(0, abs=1e-9)


def test_scut_pilot():
    """The paper's pilot prior, N(−0.09, 0.17²), updated by the main trial with the conjugate formulas."""
    prior, data = normal(-0.09, 0.17), Estimate(-0.009, 0.03903)
    after = appraisal.summarise(update(prior, data))
    assert (round(after.mean, 4), round(after.sd, 4), round(after.p_below, 3)) == (-0.0131, 0.0380, 0.634)
    assert round(appraisal.conflict_p(prior, data), 3) == 0.642


@pytest.mark.parametrize("distance", [40, 1e4, 1e9])
@pytest.mark.parametrize("sign", [-1, 1])
def test_far_from_every_bin_the_posterior_is_exponential_at_the_edge(distance, sign):
    prior = histogram(Steps(np.array([-1.0, 0]), np.array([0.0, 1])), np.ones(2))
    data = Estimate(sign * (1 + distance), 0.1)
    mean, sd = update(prior, data).mean_and_sd()
    assert sd == pytest.approx(0.01 / distance, rel=1e-4)
    assert mean == pytest.approx(sign * (1 - sd), abs=1e-8)
    assert appraisal.conflict_p(prior, data) == 0


def test_useless_data_leave_a_histogram_as_it_was():
    prior = histogram(Steps(EDGES[:-1], EDGES[1:]), np.arange(6.0))
    assert update(prior, Estimate(5, 1e9)).mean_and_sd() == pytest.approx(prior.mean_and_sd())


def test_the_tenth_rounds_up_and_ties_share_the_last_place():
    assert [lowest_tenth(np.arange(float(n))).sum() for n in (1, 10, 11, 30, 112)] == [1, 1, 2, 3, 12]
    assert lowest_tenth(np.array([1.0, 0, 1, *range(2, 10)]))[:4].tolist() == [0.5, 1, 0.5, 0]


def test_quartiles_of_a_normal_fit_exactly():
    fitted, shares = fit_quartiles(stats.norm.ppf([[0.25, 0.5, 0.75]], 2, 3))
    assert (fitted.means[0], fitted.sds[0], *shares[0]) == pytest.approx((2, 3, 0.25, 0.5, 0.75))


def test_worth_by_variance_and_by_local_information():
    single = appraisal.worth(normal(0, 0.5), Estimate(0, 0.25), unit_sd=2)
    assert (single.share_of_study, single.observations, single.observations_elir) == pytest.approx(
        (0.25, 16, 16)
    )
    density = 0.7 * stats.norm.pdf(X, 0, 0.9) + 0.3 * stats.norm.pdf(X, 1, 2)
    curvature = -np.gradient(np.gradient(np.log(density), STEP), STEP)
    prior = blend([(normal(0, 0.9), 0.7), (normal(1, 2), 0.3)])
    expected = cumulative_trapezoid(density * curvature, X)[-1]
    assert appraisal.local_information(prior) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("sign", [-1, 1])
def test_sample_size_is_the_textbook_63_an_arm_for_half_an_sd(sign):
    plan = appraisal.plan(normal(sign * 0.5, 0.3), 0, 2, 0.8, Estimate(0, 0.25))
    se = 2 / np.sqrt(126)
    assert plan.observations == 126
    assert plan.assurance == pytest.approx(stats.norm.sf(1.959964 * se, 0.5, np.hypot(0.3, se)))
    assert plan.study_power == pytest.approx(stats.norm.cdf(2 - 1.959964))
    assert appraisal.plan(normal(0, 1), 0, 2, 0.8, None) is None
