"""`python -m benchmarks [NAME…]` measures and rewrites those sections of docs/performance.md, or all."""

import compileall
import datetime
import os
import pkgutil
import platform
import re
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

from benchmarks.timing import ROOT, Result

PAGE = ROOT / "docs" / "performance.md"
MARKER = "<!-- python -m benchmarks writes the rest of this page. -->\n"
SECTIONS = {
    "reports": ("Reports and certificates", "reports:measure"),
    "new": ("Starting a session", "courses:starting"),
    "sessions": ("Sessions", "sessions:measure"),
    "layouts": ("Layouts, formats and large classes", "sessions:reading"),
    "protocols": ("Rating scales and caries charts, in CPU time", "protocols:measure"),
    "screening": ("Screening", "screening:measure"),
    "courses": ("The next course, mail and who is qualified", "courses:following"),
    "programme": ("The programme report", "courses:programme"),
    "programme-400": ("A large programme", "courses:large_programme"),
    "archive": ("Archives and the register", "archive:measure"),
    "agreement": ("Agreement statistics and planning", "agreement:measure"),
    "first-bid": ("An instrument on a new installation", "bid:first_run"),
    "bid": ("Instruments", "bid:measure"),
    "priors": ("Priors", "priors:measure"),
    "irt": ("Item analysis and adaptive tests", "irt:measure"),
    "mirt": ("Item analysis against mirt", "irt:against_peers"),
    "busy": ("Item analysis on a busy computer", "irt:beside_another_program"),
    "web": ("The web app", "web:measure"),
    "room": ("Scoring on phones", "room:measure"),
    "interfaces": ("Each job with its PDF, three ways", "interfaces:measure"),
    "large": ("The same on ten times the input", "interfaces:larger"),
}


def section(name: str, results: list[Result]) -> str:
    rows = "".join(f"| {one.job} | {one.measured} |\n" for one in results)
    source = f"`python -m benchmarks {name}`, {datetime.date.today()}, on {machine()}."
    return f"{SECTIONS[name][0]}\n\n| Job | Measured |\n|---|---|\n{rows}\n{source}\n"


def machine() -> str:
    details = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", details.read_text()) if details.exists() else None
    processor = model[1] if model else platform.machine()
    software = f"{platform.system()} and Python {platform.python_version()}"
    return f"{os.cpu_count()} cores of {processor} with {software}"


def rewrite(new_section: str) -> None:
    start, _, rest = PAGE.read_text("utf-8").partition(MARKER)
    parts = {part.partition("\n")[0]: part for part in [*rest.split("\n## "), new_section]}
    kept = (f"\n## {parts[title]}" for title, _ in SECTIONS.values() if title in parts)
    PAGE.write_text(start + MARKER + "".join(kept), "utf-8")


def measured(name: str) -> list[Result]:
    """With a signing key and a register of its own."""
    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, CALIB_HOME=home):
        os.environ.pop("CALIB_KEY", None)
        return pkgutil.resolve_name(f"benchmarks.{SECTIONS[name][1]}")()


def main(names: list[str]) -> None:
    if not set(names) <= SECTIONS.keys():
        sys.exit(f"The sections are: {' '.join(SECTIONS)}")
    compileall.compile_dir(ROOT / "calib", quiet=1)  # as an installation does
    for name in names or SECTIONS:
        start, results = time.perf_counter(), measured(name)
        rewrite(section(name, results))
        print(f"{name}, in {time.perf_counter() - start:.0f} s")
        for one in results:
            aim = f"  [{one.target}: {'met' if one.met else 'MISSED'}]" if one.target else ""
            print(f"  {one.job}: {one.measured}{aim}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
