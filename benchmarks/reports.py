"""`calib run` against the ordinary way: pandas, scipy, statsmodels, matplotlib and WeasyPrint in a loop."""

import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.classes import class_rows, write_class
from benchmarks.timing import PEERS, Result, calib, faster, process, seconds

SHARED = "share_standard = true"


def measure() -> list[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        tabs = class_rows(30, 30)
        day = write_class(Path(scratch, "day"), tabs, SHARED)

        def afresh(option: str) -> float:
            shutil.rmtree(day / "output", ignore_errors=True)
            return seconds(lambda: calib("run", day, option), 1)

        def after_one_change() -> float:
            tabs["PAR"][5][4] += 1
            write_class(day, tabs, SHARED)
            return seconds(lambda: calib("run", day, "--pdf-engine=weasyprint"), 1)

        baseline = sys.executable, PEERS / "baseline_reports.py", day / "scores.xlsx", Path(scratch, "peer")
        theirs = seconds(lambda: process(*baseline), 1)
        no_pdf, pluto, weasy = (
            min(afresh(option) for _ in range(2))
            for option in ("--no-pdf", "--pdf-engine=plutoprint", "--pdf-engine=weasyprint")
        )
        again = min(after_one_change() for _ in range(2))
    job = "All HTML and PDFs for 30 trainees × 2 indices × 30 cases, with the standard shared"
    return [
        faster(f"{job}, against the baseline's. Both use WeasyPrint", weasy, theirs, 4),
        faster("The same with `--pdf-engine plutoprint`, against the same baseline", pluto, theirs, 10),
        Result("The same with `--no-pdf`", f"{no_pdf:.3g} s"),
        Result("A re-run with WeasyPrint after one changed cell", f"{again:.3g} s"),
    ]
