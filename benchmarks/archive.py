"""Sealing, verifying and the register, each as a whole process, at one and ten times the size."""

import itertools
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from unittest import mock

import calib as api
from benchmarks import stock
from benchmarks.classes import settled
from benchmarks.timing import Result, calib, growth, seconds

MOST_VERIFY_TO_RUN = 1.5


def measure() -> list[Result]:
    with tempfile.TemporaryDirectory() as name:
        return [*_archives(Path(name), api.signing_key().fingerprint), *_register(Path(name), stock.signer())]


def _archives(scratch: Path, signer: str) -> Iterator[Result]:
    days, serial = [settled(scratch / f"day{size}", size, pdf=True) for size in (30, 300)], itertools.count()
    archives = [api.seal(day, day.with_suffix(".zip")).path for day in days]
    sealing = [
        seconds(lambda d=d: calib("seal", d, "--out", scratch / f"{next(serial)}.zip"), 1) for d in days
    ]
    verifying = [seconds(lambda a=a: calib("verify", a, "--signer", signer), 2) for a in archives]

    def run() -> None:
        shutil.rmtree(days[0] / "output")
        calib("run", days[0], "--no-pdf")

    running = seconds(run, 2)
    ratio = verifying[0] / running
    yield Result(
        "`calib verify` of 30 trainees with their PDFs, against `calib run --no-pdf`",
        f"{ratio:.2f}× the time ({verifying[0]:.3g} s against {running:.3g} s)",
        f"≤ {MOST_VERIFY_TO_RUN}×",
        ratio <= MOST_VERIFY_TO_RUN,
    )
    yield growth("`calib seal`, 30 trainees", *sealing)
    yield growth("`calib verify`, 30 trainees", *verifying)


def _register(scratch: Path, signer: str) -> Iterator[Result]:
    few, many = stock.archives(scratch / "few", 5), stock.archives(scratch / "many", 50)

    def both(job: str, command: Callable[[Path], list[object]], repeats: int = 1) -> Result:
        times = []
        for folder in (few, many):
            with mock.patch.dict(os.environ, CALIB_HOME=f"{folder}-home"):
                times.append(seconds(lambda folder=folder: calib("register", *command(folder)), repeats))
        return growth(f"`calib register {job}`, 5 sessions of 30", *times)

    yield both("import", lambda folder: ["import", folder, "--signer", signer], 1)
    yield both("list", lambda _: ["list"])
    yield both("show", lambda _: ["show", "T0-17"])
    yield both("show --out", lambda folder: ["show", "T0-17", "--out", f"{folder}-record"], 1)
    yield both("export", lambda folder: ["export", f"{folder}.xlsx"], 1)
