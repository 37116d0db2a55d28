"""`calib bid` against the paper's model in JAGS, and `calib simulate bid` against the paper's own timing."""

import json
import os
import shutil
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np

from benchmarks.timing import PEERS, Result, calib, fails, faster, growth, process, seconds, skipped

PEER = PEERS / "bid_jags.R"
BURN_IN, DRAWS = 2000, 10_000  # the paper's, for each of three chains
PAPER_SECONDS_PER_CELL = 300
WANTED_ESS = 2000


def write_instrument(folder: Path, people: int, items: int) -> tuple[object, ...]:
    """Simulated answers on five points, and six experts. Returns the arguments of `calib bid`."""
    rng = np.random.default_rng([people, items])
    rho, names = rng.permutation(np.linspace(0.4, 0.8, items)), [f"item{number}" for number in range(items)]
    latent = rng.standard_normal((people, 1)) * rho + rng.standard_normal((people, items)) * np.sqrt(
        1 - rho**2
    )
    opinions = np.tanh(np.arctanh(rho) + rng.normal(0, 0.25, (6, items)))
    tables = {
        "respondent": np.digitize(latent, [-1.3, -0.5, 0.5, 1.3]),
        "expert": np.digitize(opinions, [0.25, 0.5, 0.75]),
    }
    paths = [folder / f"{who}-{people}x{items}.csv" for who in tables]
    for path, (who, values) in zip(paths, tables.items(), strict=True):
        rows = np.column_stack([np.arange(len(values)), values]) + 1
        np.savetxt(path, rows, fmt="%d", delimiter=",", header=",".join([who, *names]), comments="")
    return paths[0], "--experts", paths[1], "--json"


def has_jags() -> bool:
    return bool(shutil.which("Rscript")) and not fails("Rscript", "-e", "library(rjags)")


def jags_seconds(responses: object, shortened: int) -> float:
    """The whole process. Of a shortened run, only the iterations are scaled up."""
    printed = []
    whole = seconds(
        lambda: printed.append(process("Rscript", PEER, responses, BURN_IN // shortened, DRAWS // shortened)),
        1,
    )
    return whole + (shortened - 1) * float(printed[0].split()[1])


def against_jags(folder: Path, people: int, items: int, target: float, shortened: int) -> list[Result]:
    arguments, size = write_instrument(folder, people, items), f"bid, {people:,} × {items}"
    document = json.loads(calib("bid", *arguments))
    ess = min(fit["convergence"]["ess"] for fit in (document, document["data_only"], document["other_cuts"]))
    results = [
        Result(f"{size}: least effective sample size", f"{ess:,.0f}", f"≥ {WANTED_ESS:,}", ess >= WANTED_ESS)
    ]
    ours = seconds(lambda: calib("bid", *arguments))
    job = f"{size}: three fits against one in JAGS" + (
        f" (1/{shortened} of its run, scaled)" if shortened > 1 else ""
    )
    if not has_jags():
        return [*results, Result(size, f"{ours:.3g} s"), skipped(job, "Rscript with rjags is not on PATH")]
    return [*results, faster(job, ours, jags_seconds(arguments[0], shortened), target)]


def first_run() -> list[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        arguments = write_instrument(Path(scratch), 60, 10)
        with mock.patch.dict(os.environ, HOME=scratch, XDG_CACHE_HOME=scratch):
            cold, warm = (seconds(lambda: calib("bid", *arguments), tries) for tries in (1, 2))
        job = "bid, 60 × 10: the first run, in an empty home folder"
        if not has_jags():
            return [Result(job, f"{cold:.3g} s"), Result("Any later run", f"{warm:.3g} s")]
        theirs = jags_seconds(arguments[0], 1)
    return [
        faster(f"{job}. Three fits against one in JAGS", cold, theirs, 1),
        faster("Any later run, against the same", warm, theirs, 2),
    ]


def measure() -> list[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        results = against_jags(folder, 1000, 24, target=40, shortened=20)
        inputs = (write_instrument(folder, people, 10) for people in (60, 600))
        times = (seconds(lambda one=one: calib("bid", *one), 2) for one in inputs)
        results.append(growth("bid, 60 to 600 respondents", *times))
    few, paper = (
        seconds(lambda r=r: calib("simulate", "bid", "--replicates", r, "--json")) for r in (100, 1000)
    )
    job = "simulate bid: all 33 cells at 8 items, against the paper's time for one"
    return [
        *results,
        faster(job, paper, PAPER_SECONDS_PER_CELL, 1),
        growth("simulate bid, 100 to 1,000 replicates", few, paper),
    ]
