"""What every benchmark shares. Targets are printed in the terminal, and stay out of the manual."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[1]
PEERS = ROOT / "benchmarks" / "peers"
PEERS_PYTHON = os.environ.get("CALIB_PEERS_PYTHON", sys.executable)  # their pins clash with calib's


@dataclass(frozen=True)
class Result:
    job: str
    measured: str
    target: str = ""
    met: bool | None = None  # None where there is no target, or nothing could be measured


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The best wall time of several tries."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def process(*command: object) -> str:
    return subprocess.run([str(word) for word in command], check=True, capture_output=True, text=True).stdout


def fails(*command: str) -> bool:
    return subprocess.run(command, capture_output=True).returncode != 0


def calib(*arguments: object) -> str:
    """A whole process, start-up included."""
    return process(sys.executable, "-m", "calib", *arguments)


def faster(job: str, ours: float, theirs: float, target: float) -> Result:
    ratio = theirs / ours
    return Result(
        job, f"{ratio:.1f}× ({ours:.3g} s against {theirs:.3g} s)", f"≥ {target:g}×", ratio >= target
    )


def growth(job: str, small: float, large: float, most: float | None = None) -> Result:
    """How the time grows when the input is ten times larger."""
    ratio = large / small
    measured = f"{ratio:.1f}× the time at 10× the size ({small:.3g} s, {large:.3g} s)"
    return Result(job, measured, f"≤ {most:g}×", ratio <= most) if most else Result(job, measured)


def skipped(job: str, reason: str) -> Result:
    return Result(job, f"not measured: {reason}")
