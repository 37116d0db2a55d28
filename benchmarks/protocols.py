"""Large rating-scale and caries rooms beside the demo, in CPU time of the whole `calib check`."""

import os
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.timing import ROOT, Result, calib, growth
from calib.files import write_whole
from calib.sheets.writing import workbook_bytes

TEETH = [10 * quadrant + tooth for quadrant in range(1, 5) for tooth in range(1, 9)]
SURFACES = [f"{tooth}{side}" for tooth in TEETH for side in ("MODBL" if tooth % 10 > 3 else "MDBL")]
SCALE = "range = [1, 7]\nmin_cases = 1\nwithin = 1\nmin_percent_within = 80\neach_case = true"
CODES = """categories = ["A", "B", "C", "D", "E"]
nominal = true
positive = ["B", "C", "D", "E"]
min_kappa = 0.7
min_sensitivity = 0.8
max_count_bias = 3"""


def rating_room(folder: Path, raters: int) -> Path:
    """Three videos of thirty items, with a row for each rater and video."""
    random, items = np.random.default_rng(1), [f"Q{number}" for number in range(1, 31)]
    truth = random.integers(1, 8, (3, 30))
    given = np.clip(truth + random.normal(0, 0.7, (raters, 3, 30)), 1, 7).round().astype(int)
    return _write(folder, SCALE, items, [truth.tolist(), *given.tolist()], "Video")


def caries_room(folder: Path, examiners: int) -> Path:
    """Twenty-five children of 148 surfaces, with a row for each examiner and child."""
    random, shape = np.random.default_rng(2), (examiners, 25, len(SURFACES))
    truth = random.choice(5, shape[1:], p=[0.85, 0.08, 0.01, 0.04, 0.02])
    given = np.where(random.random(shape) < 0.02, random.integers(0, 5, shape), truth)
    return _write(folder, CODES, SURFACES, np.array([*"ABCDE"])[[truth, *given]].tolist(), "Child")


def _write(folder: Path, rule: str, items: list[str], sheets: list[list[list[object]]], case: str) -> Path:
    names = ["Standard", *(f"Rater {number}" for number in range(1, len(sheets)))]
    rows = [
        [name, at, *row] for name, own in zip(names, sheets, strict=True) for at, row in enumerate(own, 1)
    ]
    write_whole(folder / "scores.xlsx", workbook_bytes({"Sheet1": [["Rater", case, *items], *rows]}))
    listed = "".join(f"items.{item} = {{}}\n" for item in items)
    write_whole(folder / "session.toml", f"[index.Survey]\n{rule}\n{listed}")
    return folder


def cpu_seconds(folder: Path) -> float:
    times = []
    for _ in range(3):
        before = sum(os.times()[2:4])
        calib("check", folder)
        times.append(sum(os.times()[2:4]) - before)
    return min(times)


def measure() -> list[Result]:
    results, demo = [], cpu_seconds(ROOT / "example_sessions" / "par-icon-day")
    rooms = [
        ("200 raters × 3 videos × 30 items", rating_room, 200),
        ("20 examiners × 25 children × 148 surfaces", caries_room, 20),
    ]
    with tempfile.TemporaryDirectory() as scratch:
        for job, make, size in rooms:
            small, large = (cpu_seconds(make(Path(scratch, f"{size}-{n}"), n)) for n in (size, 10 * size))
            measured = f"{small / demo:.1f}× the demo's ({small:.2f} s against {demo:.2f} s)"
            results.append(Result(f"`calib check`, {job}", measured, "≤ 2×", small <= 2 * demo))
            results.append(growth("The same with ten times the raters", small, large, most=12))
    return results
