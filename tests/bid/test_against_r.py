"""Both stages of BID against base R, JAGS and lavaan, on the simulated data in tests/r_answers."""

import numpy as np
import pytest
from pytest import approx

import calib
from calib.bid.classical import fit_classical
from calib.bid.experts import pool_experts
from tests.r_answers import answers, data_file, table

R = answers("bid")
PANELS = R["expert_stage"]["panels"]
DOMAIN_OF = {"one_domain": np.zeros(6, int), "three_domains": np.repeat([0, 1, 2], 4)}
MONTE_CARLO_ERRORS = 4


def ratings(panel):
    return np.array(PANELS[panel]["ratings"], dtype=float)


def assert_within_monte_carlo_error(means, sds, ess, sampled):
    error = MONTE_CARLO_ERRORS * np.array(sampled["sd"]) * np.sqrt(1 / ess + 1 / sampled["ess"])
    np.testing.assert_array_less(np.abs(np.subtract(means, sampled["mean"])), error)
    np.testing.assert_array_less(np.abs(np.subtract(sds, sampled["sd"])), error)


@pytest.mark.parametrize("panel", PANELS)
@pytest.mark.parametrize("cuts", ["equal", "cohen"])
@pytest.mark.parametrize("priors", ["paper", "robust"])
def test_the_expert_stage_against_integration(panel, cuts, priors):
    found = pool_experts(ratings(panel), cuts, priors)
    for name, expected in PANELS[panel][cuts][priors].items():
        assert getattr(found, name) == approx(expected, abs=1e-3), name


def test_the_expert_stage_against_jags():
    found = pool_experts(ratings("mixed"), "equal", "paper")
    assert_within_monte_carlo_error(found.g_mean, found.g_sd, np.inf, R["expert_stage_sampled"])


@pytest.mark.parametrize("study", DOMAIN_OF)
def test_the_participant_stage_against_jags(study):
    domains = {f"q{item}": f"domain {domain}" for item, domain in enumerate(DOMAIN_OF[study], 1)}
    result = calib.develop_instrument(
        data_file(f"{study}_answers"), experts=data_file(f"{study}_experts"), domains=domains, priors="paper"
    ).to_json()
    for name, fit in ("equal", result), ("cohen", result["other_cuts"]), ("data_only", result["data_only"]):
        figures = [item["rho"] for item in fit["items"]] + [fit["reliability"]]
        if study == "three_domains":
            figures += fit["domain_correlations"] + [domain["reliability"] for domain in fit["domains"]]
        means, sds = ([figure[moment] for figure in figures] for moment in ("mean", "sd"))
        assert fit["convergence"]["reliable"]
        assert_within_monte_carlo_error(
            means, sds, fit["convergence"]["ess"], R["participant_stage"][study][name]
        )


def classical(study):
    values = table(f"{study}_answers")
    return fit_classical(values[np.isfinite(values).all(axis=1)], DOMAIN_OF[study])


@pytest.mark.parametrize("study", DOMAIN_OF)
def test_the_classical_fit_against_lavaan(study):
    found, expected = classical(study), R["classical"][study]
    for name in ("loadings", "correlations", "entire_reliability"):
        assert getattr(found, name) == approx(np.array(expected[name]), abs=1e-4), name
    assert (found.total.alpha, found.total.omega) == approx((expected["alpha"], expected["omega"]), abs=1e-4)
    assert (found.test.chi_square, found.test.df) == approx(
        (expected["chi_square"], expected["df"]), abs=1e-3
    )


def test_bartletts_correction_against_factanal():
    assert classical("one_domain").test.p == approx(R["classical"]["one_domain"]["bartlett_p"], abs=1e-4)


def test_the_simulation_study():
    simulated, replicates = answers("bid_simulation"), 1000
    study = calib.simulate_bid(
        participants=50, items=6, experts=6, contaminated=2, replicates=replicates, workers=1
    )
    cells = {(cell["experts"], cell["biased_experts"]): cell for cell in study.to_json()["cells"]}
    errors = MONTE_CARLO_ERRORS * np.sqrt(1 + simulated["replicates"] / replicates)
    for expected in simulated["cells"]:
        found = cells[expected["experts"], expected["biased_experts"]]
        for name in ("mse", "bias"):
            assert found[name] == approx(expected[name], abs=errors * expected[f"{name}_se"]), name
