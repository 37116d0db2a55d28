"""`python -m benchmarks` measures everything and rewrites docs/performance.md. With names, it only prints."""

import importlib
import os
import platform
import re
import sys
from importlib.metadata import version
from pathlib import Path

from benchmarks.timing import ROOT, Result

MARKER = "<!-- python -m benchmarks writes the rest of this page. -->\n"
TITLES = {
    "reports": "Reports and certificates",
    "sessions": "Sessions",
    "protocols": "Rating scales and caries charts, in CPU time",
    "screening": "Screening",
    "agreement": "Agreement statistics and planning",
    "bid": "Instruments",
    "priors": "Priors",
    "irt": "Item analysis",
    "archive": "Archives and the register",
    "web": "The web app",
    "room": "Scoring on phones",
    "interfaces": "Each job with its PDF, as a command, from Python and in the web app",
}


def table(name: str, results: list[Result]) -> str:
    outcomes = {True: "met", False: "**missed**", None: ""}
    rows = [f"| {one.job} | {one.measured} | {one.target} | {outcomes[one.met]} |\n" for one in results]
    return f"\n## {TITLES[name]}\n\n| Job | Measured | Target | |\n|---|---|---|---|\n{''.join(rows)}"


def machine() -> str:
    details = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", details.read_text()) if details.exists() else None
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "weasyprint", "pymc"))
    processor = model[1] if model else platform.machine()
    software = f"{platform.system()}, Python {platform.python_version()}, {libraries}"
    return f"\n{os.cpu_count()} cores of {processor}; {software}.\n"


def main(names: list[str]) -> None:
    text = machine()
    for name in names or TITLES:
        part = table(name, importlib.import_module(f"benchmarks.{name}").measure())
        print(part, flush=True)
        text += part
    if not names:
        page = ROOT / "docs" / "performance.md"
        page.write_text(page.read_text("utf-8").partition(MARKER)[0] + MARKER + text, "utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
