"""Item response models against R's mirt, and adaptive tests against the PyPI package mirt.

R's mirt needs Rscript on the PATH, and its three-class start takes a minute or two. The PyPI package is
looked for in this Python, or in the one that CALIB_PEERS_PYTHON names.
"""

import json
import shutil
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

REFERENCE = PEERS.parent / "reference" / "irt"
PAPER_SIZE = REFERENCE / "mix3_paper_size"
EXAMPLE = ROOT / "example_sessions" / "item-bank"
TESTS = 10_000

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
        return [*against_r(), against_pypi(), *growth_with_respondents(Path(folder))]


def against_r() -> list[Result]:
    job, responses = "Item response fits against R mirt", PAPER_SIZE / "responses.csv"
    if not (responses.exists() and (PEERS / "irt_mirt.R").exists()):
        return [skipped(job, "the reference data or the peer script is absent")]
    if not shutil.which("Rscript") or fails("Rscript", "-e", "library(mirt)"):
        return [skipped(job, "Rscript with the mirt package is not on the PATH")]
    theirs = {
        k: json.loads(process("Rscript", PEERS / "irt_mirt.R", responses, k))["seconds"] for k in (1, 3)
    }

    codes = read_sample(responses).codes
    categories = codes.max(0) + 1

    def one_class():
        return fit_one_class(codes, categories)

    def one_start(seed=1):
        return fit_mixture(codes, one_class().model, 3, np.random.default_rng(seed), starts=1)

    whole = seconds(lambda: calib("irt", responses, "--classes", "1-3", "--starts", 20, "--json"))
    return [
        faster("One class, 1,660 × 36, against R mirt", seconds(one_class), theirs[1], 50),
        faster("One three-class start against R mirt", seconds(one_start), theirs[3], 100),
        faster("`calib irt`, 1–3 classes and 20 starts, against that one start", whole, theirs[3], 8),
        no_lower(codes, one_class().model),
        no_lower(codes, one_start().model),
    ]


def no_lower(codes, model: GradedModel) -> Result:
    """mirt's own figure comes from a coarse grid, so the reference holds its default fit's on a fine one."""
    fits = json.loads((PAPER_SIZE / "expected.json").read_text())["r_mirt_own_fits"]
    theirs = next(
        fit["loglik_on_fine_grid"]
        for fit in fits
        if (fit["classes"], fit["start"]) == (model.classes, "default")
    )
    ours = fine_log_likelihood(codes, model)
    job = f"Log-likelihood of that {model.classes}-class fit on a fine grid"
    return Result(job, f"{ours:.2f}", f"≥ {theirs:.2f} (R mirt)", ours >= theirs)


def against_pypi() -> Result:
    job = f"{TESTS:,} simulated adaptive tests against PyPI mirt"
    bank = REFERENCE / "cat_trace" / "bank.csv"
    if not bank.exists():
        return skipped(job, "the reference data is absent")
    if fails(PEERS_PYTHON, "-c", "import mirt"):
        return skipped(job, "the PyPI package mirt is not installed")
    model = open_bank(bank).model

    def simulate():
        codes = model.sample(TESTS, np.random.default_rng(1))
        return AdaptiveTest(model, StoppingRules(opening_item(model))).replay(codes)

    settings = json.dumps([model.slopes[0].tolist(), model.thresholds[0].tolist(), TESTS])
    return faster(job, seconds(simulate), float(process(PEERS_PYTHON, "-c", PYPI_MIRT, settings)), 5)


def write_responses(path: Path, people: int) -> Path:
    """Simulated from the example bank."""
    bank = open_bank(EXAMPLE / "bank.json")
    rows = np.column_stack([np.arange(people), bank.model.sample(people, np.random.default_rng(1)) + 1])
    np.savetxt(path, rows, "%d", ",", header=",".join(["respondent", *bank.names]), comments="")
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
