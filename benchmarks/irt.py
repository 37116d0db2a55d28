"""Item response models against R's mirt, and adaptive tests against the PyPI package mirt.

R's mirt needs Rscript on the PATH, and its three-class start takes a minute or two. The PyPI package is
looked for in this Python, or in the one that CALIB_PEERS_PYTHON names.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import tracemalloc
from pathlib import Path

import numpy as np

from benchmarks.timing import (
    PEERS,
    PEERS_PYTHON,
    ROOT,
    Result,
    calib,
    fails,
    faster,
    growth,
    process,
    seconds,
    skipped,
)
from calib import analyse_items
from calib.analyses.irt.answers import read_sample
from calib.api.bank import open_bank
from calib.irt.adaptive import AdaptiveTest, StoppingRules, opening_item
from calib.irt.fitting import fine_log_likelihood, fit_mixture, fit_one_class
from calib.irt.model import GradedModel

EXAMPLE = ROOT / "example_sessions" / "item-bank"
TESTS = 10_000
WHOLE_SEARCH = "--classes", "1-3", "--starts", 20, "--json"

PYPI_MIRT = """
import json, sys, timeit
import numpy as np
from mirt.cat import CATEngine
from mirt.models import GradedResponseModel
slopes, thresholds, tests = json.loads(sys.argv[1])
model = GradedResponseModel(n_items=len(slopes), n_categories=len(thresholds[0]) + 1)
model.set_parameters(discrimination=np.array(slopes), thresholds=np.array(thresholds))
model._is_fitted = True
engine = CATEngine(model, se_threshold=0.2, max_items=10, seed=1)
theta = np.random.default_rng(1).standard_normal(tests)
print(min(timeit.repeat(lambda: engine.run_batch_simulation(theta), number=1, repeat=3)))
"""


def measure() -> list[Result]:
    with tempfile.TemporaryDirectory() as folder:
        return growth_with_respondents(Path(folder))


def against_peers() -> list[Result]:
    with tempfile.TemporaryDirectory() as folder:
        return [*against_r(write_mixture(Path(folder, "responses.csv"))), against_pypi()]


def beside_another_program() -> list[Result]:
    with tempfile.TemporaryDirectory() as folder:
        responses = write_mixture(Path(folder, "responses.csv"))
        alone = seconds(lambda: calib("irt", responses, *WHOLE_SEARCH), 2)
        with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as other:
            try:
                beside = seconds(lambda: calib("irt", responses, *WHOLE_SEARCH), 2)
            finally:
                other.kill()
    job = "`calib irt`, 1,660 × 36 with 1–3 classes, while another program holds a core, against alone"
    measured = f"{beside / alone:.2f}× the time ({beside:.3g} s against {alone:.3g} s)"
    return [Result(job, measured, "≤ 2×", beside <= 2 * alone)]


def mixture(classes: int, items: int) -> GradedModel:
    """Items of five categories, whose slopes and thresholds differ between the classes."""
    rng = np.random.default_rng(36)
    slopes = rng.uniform(1.5, 3, items) * rng.lognormal(0, 0.2, (classes, items))
    middles = rng.normal(0, 0.4, (items, 1)) + rng.normal(0, 0.4, (classes, items, 1))
    shares = np.arange(2, classes + 2)
    return GradedModel.from_thresholds(slopes, middles + np.linspace(-1.3, 1.3, 4), shares / shares.sum())


def write_mixture(path: Path) -> Path:
    codes = mixture(3, 36).sample(1660, np.random.default_rng(1))
    return _write(path, [f"item{number}" for number in range(1, 37)], codes)


def against_r(responses: Path) -> list[Result]:
    if not shutil.which("Rscript") or fails("Rscript", "-e", "library(mirt)"):
        return [skipped("Item response fits against R mirt", "Rscript with mirt is not on the PATH")]
    theirs = {k: json.loads(process("Rscript", PEERS / "irt_mirt.R", responses, k)) for k in (1, 3)}
    codes = read_sample(responses).codes

    def one_class():
        return fit_one_class(codes, codes.max(0) + 1)

    def one_start():
        return fit_mixture(codes, one_class().model, 3, np.random.default_rng(1), starts=1)

    whole, single = seconds(lambda: calib("irt", responses, *WHOLE_SEARCH), 1), theirs[3]["seconds"]
    reached = f"{fine_log_likelihood(codes, one_start().model):.1f} against {theirs[3]['loglik']:.1f}"
    return [
        faster("One class, 1,660 × 36, against R mirt", seconds(one_class), theirs[1]["seconds"], 50),
        faster("One three-class start against R mirt", seconds(one_start), single, 100),
        Result("The log-likelihood of that start, against what mirt reports on its coarser grid", reached),
        faster("`calib irt`, 1–3 classes and 20 starts, against mirt's one start", whole, single, 8),
    ]


def against_pypi() -> Result:
    job = f"{TESTS:,} simulated adaptive tests against PyPI mirt"
    if fails(PEERS_PYTHON, "-c", "import mirt"):
        return skipped(job, "the PyPI package mirt is not installed")
    model = mixture(1, 36)

    def simulate():
        codes = model.sample(TESTS, np.random.default_rng(1))
        return AdaptiveTest(model, StoppingRules(opening_item(model))).replay(codes)

    settings = json.dumps([model.slopes[0].tolist(), model.thresholds[0].tolist(), TESTS])
    return faster(job, seconds(simulate), float(process(PEERS_PYTHON, "-c", PYPI_MIRT, settings)), 5)


def write_responses(path: Path, people: int) -> Path:
    """Simulated from the example bank."""
    bank = open_bank(EXAMPLE / "bank.json")
    return _write(path, bank.names, bank.model.sample(people, np.random.default_rng(1)))


def _write(path: Path, items: list[str], codes) -> Path:
    rows = np.column_stack([np.arange(len(codes)), codes + 1])
    np.savetxt(path, rows, "%d", ",", header=",".join(["respondent", *items]), comments="")
    return path


def growth_with_respondents(folder: Path) -> list[Result]:
    files = [write_responses(folder / f"{people}.csv", people) for people in (1660, 16_600)]

    def timed(*command, options=files):
        return [seconds(lambda option=option: calib(*command, option), repeats=1) for option in options]

    small, large = map(peak_megabytes, files)
    memory = f"{large / small:.1f}× the memory at 10× the size ({small:.0f} MB, {large:.0f} MB)"
    simulation = timed("simulate", "cat", "--json", "--datasets", 10, "--people", options=(1000, 10_000))
    return [
        growth("`calib irt`, 1,660 and 16,600 respondents", *timed("irt", "--json"), most=12),
        Result("Peak memory of that analysis", memory, "≤ 12×", large / small <= 12),
        growth(
            "`calib cat`, replaying those",
            *timed("cat", EXAMPLE / "bank.json", "--json", "--responses"),
            most=12,
        ),
        growth("`calib simulate cat`, 10 data sets of 1,000 and 10,000", *simulation, most=12),
    ]


def peak_megabytes(responses: Path) -> float:
    tracemalloc.start()
    analyse_items(responses, starts=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6
