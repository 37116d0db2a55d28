"""Prior elicitation: how the cost grows with the panel, and PreliZ on the same quartiles."""

import csv
import json
import tempfile
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np

from benchmarks.timing import PEERS_PYTHON, Result, calib, fails, faster, growth, process, seconds, skipped
from calib import pool_priors

RESULT = {"estimate": -0.009, "se": 0.039, "benefit": "below", "n": 500}
BINS = [f"{low / 10:g} to {high / 10:g}" for low, high in pairwise(range(-5, 6))]
PRELIZ = """
import json, sys, timeit
import preliz
fit = lambda: [preliz.quartile(preliz.Normal(), *row, plot=False) for row in json.loads(sys.argv[1])]
print(min(timeit.repeat(fit, number=1, repeat=3)))
"""


def write_panel(path: Path, experts: int) -> Path:
    """The hardest case: every expert gives all three forms, and no two answers are alike."""
    rng = np.random.default_rng(experts)
    with path.open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["expert", "group", "years", "mean", "sd", "q25", "q50", "q75", *BINS])
        for number in range(experts):
            mean, sd = rng.normal(-0.1, 0.1), rng.uniform(0.05, 0.3)
            answers = np.round([mean, sd, mean - 0.6 * sd, mean, mean + 0.7 * sd], 5)
            points = rng.multinomial(100, np.full(10, 0.1))
            rows.writerow([f"E{number}", "AB"[number % 2], rng.integers(40), *answers, *points])
    return path


def against_preliz() -> Result:
    job = "Priors: 100 experts' quartiles, against PreliZ's fits alone"
    if fails(PEERS_PYTHON, "-c", "import preliz"):
        return skipped(job, "needs preliz, pytensor<2.38 and matplotlib<3.11")
    import pandas as pd

    quartiles = np.random.default_rng(0).normal(size=(100, 1)) + np.array([-0.6, 0, 0.7])
    frame = pd.DataFrame(quartiles, columns=["q25", "q50", "q75"])
    theirs = float(process(PEERS_PYTHON, "-c", PRELIZ, json.dumps(quartiles.tolist())))
    return faster(job, seconds(partial(pool_priors, frame, **RESULT)), theirs, 2)


def measure(largest: int = 10_000) -> list[Result]:
    options = [word for name, value in RESULT.items() for word in (f"--{name}", value)]
    with tempfile.TemporaryDirectory() as folder:
        small, middle, large = (
            write_panel(Path(folder, f"{n}.csv"), n) for n in (largest // 100, largest // 10, largest)
        )
        analysis = [seconds(partial(pool_priors, path, **RESULT)) for path in (middle, large)]
        report = [
            seconds(partial(calib, "priors", path, *options, "--out", folder)) for path in (small, middle)
        ]
    return [
        growth(f"Priors: read, pool and update {largest // 10:,} and {largest:,} experts", *analysis, 12),
        growth(f"`calib priors` with its PDF, {largest // 100:,} and {largest // 10:,} experts", *report),
        against_preliz(),
    ]
