"""Reference values: shared/reference/bid (independent quadrature), and Polit, Beck & Owen's kappa by hand."""

import json

import numpy as np
import pytest
from scipy.special import ndtr

from calib.bid.content import content_validity
from calib.bid.experts import pool_experts
from calib.bid.item_priors import panel_sd

ROBUST = "sigma_halfnormal_0.5_and_g_prior_mean_0.5_sd_0.5"
CASES = ["sociability_n60", "conscientiousness_reversed_n60", "abilities_3factor_n145"]


def assert_moments(opinion, expected):
    assert opinion.g_mean == pytest.approx(expected["g_mean"], abs=1e-3)
    assert opinion.g_sd == pytest.approx(expected["g_sd"], abs=1e-3)


def test_content_validity_by_hand():
    found = content_validity(
        np.array([[4] * 7 + [2, 1], [3] * 5 + [np.nan] * 4, [3, 3, 4, 2] + [np.nan] * 5])
    )
    assert found.i_cvi == pytest.approx([7 / 9, 1, 0.75])
    assert found.modified_kappa == pytest.approx([(7 / 9 - 36 / 512) / (1 - 36 / 512), 1, 2 / 3])
    assert found.acceptable.tolist() == [True, True, False]
    assert (found.s_cvi_ave, found.s_cvi_ua) == pytest.approx(((7 / 9 + 1.75) / 3, 1 / 3))


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("cuts", ["equal", "cohen"])
def test_panels_match_the_reference(reference, case, cuts):
    folder = reference / "bid" / case
    ratings = np.genfromtxt(folder / "experts.csv", delimiter=",", skip_header=1)[:, 1:]
    expected = json.loads((folder / "expected.json").read_text())["expert_stage"][cuts]
    paper = pool_experts(ratings, cuts, "paper")
    assert_moments(paper, expected["quadrature"])
    assert paper.rho_mean == pytest.approx(expected["quadrature"]["rho_mean"], abs=1e-3)
    assert_moments(pool_experts(ratings, cuts, "robust"), expected["other_readings"][ROBUST])


def test_degenerate_panels_match_the_reference(reference):
    panels = json.loads((reference / "bid" / "expert_edge_cases.json").read_text())
    del panels["note"]
    assert len(panels) == 7
    for panel in panels.values():
        ratings = np.array(panel["ratings"], dtype=float)
        assert_moments(pool_experts(ratings, "cohen", "paper"), panel["paper"])
        assert_moments(pool_experts(ratings, "cohen", "robust"), panel[ROBUST])


def test_quadrature_agrees_with_weighted_draws_from_the_prior():
    rng = np.random.default_rng(1)
    g, sigma = rng.normal(0.5, 0.5, (2, 400_000)), np.abs(rng.normal(0, 0.5, 400_000))
    ratings, edges = [[2, 3, 4], [1, 2, 2]], [*np.arctanh([0, 0.25, 0.5, 0.75]), np.inf]
    weights = np.prod(
        [
            ndtr((edges[rating] - g[item]) / sigma) - ndtr((edges[rating - 1] - g[item]) / sigma)
            for item in range(2)
            for rating in ratings[item]
        ],
        axis=0,
    )
    opinion = pool_experts(np.array(ratings, dtype=float), "equal", "robust")
    assert opinion.g_mean == pytest.approx(np.average(g, axis=1, weights=weights), abs=0.005)
    assert opinion.g_sd**2 == pytest.approx(np.diag(np.cov(g, aweights=weights)), abs=0.002)


def test_a_large_panel_recovers_what_it_believes():
    rng = np.random.default_rng(2)
    g = rng.uniform(0.5, 0.9, 100)
    ratings = np.digitize(np.tanh(g[:, None] + rng.normal(0, 0.15, (100, 100))), [0.25, 0.5, 0.75]) + 1.0
    opinion = pool_experts(ratings, "equal", "paper")
    assert np.std((opinion.g_mean - g) / opinion.g_sd) == pytest.approx(1, abs=0.2)


def test_only_the_robust_prior_caps_a_unanimous_panel():
    ratings, raters = np.full((10, 6), 3.0), np.full(10, 6)
    worth = {
        priors: panel_sd(pool_experts(ratings, "cohen", priors), raters, priors) ** -2
        for priors in ("paper", "robust")
    }
    assert worth["robust"] == pytest.approx(30)
    assert worth["paper"].min() > 200
