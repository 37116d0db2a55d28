"""Reference values: shared/reference/bid/simulation.csv, the corrigendum, and SciPy's optimiser."""

import csv

import numpy as np
import pytest
from scipy import optimize, stats

from calib import simulate_bid
from calib.bid.answers import standardise
from calib.bid.modes import climb
from calib.bid.simulation import Batch, SimulatedPanel, equation_11
from calib.errors import InputError

SMALL = {"participants": 30, "items": 4, "experts": 2, "replicates": 300}


def test_the_papers_cells_are_within_monte_carlo_error_of_the_reference(reference):
    with (reference / "bid" / "simulation.csv").open() as file:
        expected = {
            (int(row["n"]), int(row["experts"]), int(row["biased_experts"])): row
            for row in csv.DictReader(file)
            if row["mode_scale"] != "fisher_z"
            and row["prior"] in ("none", "normal_var_1/(5K)", "mixture_var_1/30")
        }
    cells = simulate_bid(workers=1).to_json()["cells"]
    assert len(cells) == len(expected) == 33
    for cell in cells:
        row = expected[cell["participants"], cell["experts"], cell["biased_experts"]]
        for name in ("mse", "mse_minus_classical"):
            error = np.hypot(cell[f"{name}_se"], float(row[f"{name}_se"]))
            assert abs(cell[name] - float(row[name])) <= 4 * error
        # The root of the squared bias errs by no more than one item's mean does.
        error = np.sqrt(2 * cell["mse"] / 1000)
        assert cell["squared_bias"] ** 0.5 == pytest.approx(float(row["bias2"]) ** 0.5, abs=2 * error)


def test_the_mode_is_that_of_equation_11():
    rng = np.random.default_rng(0)
    z = standardise(rng.standard_normal((50, 1)) * 0.6 + rng.standard_normal((50, 4)))

    def loss(rho):
        implied = np.outer(rho, rho) + np.diag(1 - rho**2)
        sound, biased = (stats.norm.pdf(np.arctanh(rho), np.arctanh(r), 30**-0.5) for r in (0.5, 0.75))
        prior = (4 * sound + 2 * biased) / 6 / (1 - rho**2)
        return -stats.multivariate_normal.logpdf(z, cov=implied).sum() - np.log(prior).sum()

    expected = optimize.minimize(loss, np.full(4, 0.5), bounds=[(0, 0.95)] * 4, tol=1e-12).x
    batch = Batch(50, 4, 1, 0.5, 0.75, [], np.random.SeedSequence(0))
    mode, _ = climb(
        equation_11(np.corrcoef(z.T)[None], batch, SimulatedPanel(6, 2)), np.full((4, 1), 0.55), 50
    )
    assert np.tanh(mode[:, 0]) == pytest.approx(expected, abs=1e-4)


def test_the_break_even_bound_is_the_corrigendums():
    (found,) = simulate_bid(participants=77, experts=6, replicates=2).break_even
    assert found.bound == pytest.approx(0.079654, abs=1e-6)


def test_results_depend_on_neither_the_workers_nor_the_other_cells():
    alone = simulate_bid(**SMALL, workers=1).cells
    assert simulate_bid(**SMALL | {"participants": [30, 40]}, workers=2).cells[: len(alone)] == alone
    assert simulate_bid(**SMALL, workers=1, seed=1).cells != alone


def test_a_dask_cluster_gives_the_same_results():
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 1, "processes": False, "protocol": "tcp", "host": "127.0.0.1"}
    with distributed.LocalCluster(**options, dashboard_address=None) as cluster:
        assert simulate_bid(**SMALL, dask=cluster.scheduler_address) == simulate_bid(**SMALL, workers=1)


@pytest.mark.parametrize(
    "settings",
    [
        {"items": 2},
        {"participants": []},
        {"experts": 0},
        {"contaminated": 7},
        {"truth": float("nan")},
        {"biased_belief": 1},
        {"replicates": 1},
        {"replicates": 100_000, "items": 100},
    ],
)
def test_impossible_settings_are_refused(settings):
    with pytest.raises(InputError):
        simulate_bid(**settings)
