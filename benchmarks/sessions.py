"""Start-up, each layout, and each session command, on a class and on one ten times its size."""

import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import calib as api
from benchmarks.classes import class_rows, write_class
from benchmarks.timing import Result, calib, growth, process, seconds
from tests import layouts

PEAK_MEMORY = "import resource, sys, calib; calib.check(sys.argv[1]); print(resource.getrusage(0).ru_maxrss)"
SIGNED = "--by", "Lead", "--reason", "Timing"


def measure() -> list[Result]:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        helped, bare = (
            seconds(lambda: calib("--help"), 5),
            seconds(lambda: process(sys.executable, "-c", ""), 5),
        )
        start = Result("`calib --help`", f"{helped:.2f} s, of which Python's own start is {bare:.2f} s")
        return [start, *_commands(scratch), _among_others(scratch / "courses")]


def reading() -> list[Result]:
    with tempfile.TemporaryDirectory() as name:
        return [*_layouts(Path(name)), *_large(Path(name))]


def _among_others(root: Path) -> Result:
    """A run looks beside its folder for sessions that showed its trainees the standard."""
    day = write_class(root / "day", class_rows(30, 30))
    calib("run", day, "--no-pdf")
    alone = seconds(lambda: calib("run", day, "--no-pdf"), 2)
    for seed in range(20):
        write_class(root / str(seed), class_rows(30, 30, seed), "share_standard = true")
    among = seconds(lambda: calib("run", day, "--no-pdf"), 2)
    job = "A re-run with `--no-pdf`, alone and beside 20 sessions that shared their standard"
    return Result(job, f"{alone:.3g} s and {among:.3g} s")


def _commands(scratch: Path) -> Iterator[Result]:
    days = [write_class(scratch / f"day{size}", class_rows(size, 30, seed=23)) for size in (30, 300)]

    def both(job: str, work: Callable[[Path], object], repeats: int = 1) -> Result:
        return growth(job, *(seconds(lambda day=day: work(day), repeats) for day in days))

    def afresh(day: Path) -> Path:
        shutil.rmtree(day / "output", ignore_errors=True)
        return day

    yield both("`calib check`, 30 trainees", lambda day: calib("check", day))
    yield both("`calib.check` in Python", lambda day: api.check(day), 2)
    yield both("`calib run --no-pdf`", lambda day: calib("run", afresh(day), "--no-pdf"))
    yield both("`calib.run(pdf=False)` in Python", lambda day: api.run(afresh(day), pdf=False), 2)
    yield both("`calib run` with every PDF", lambda day: calib("run", afresh(day)))
    yield both("`calib run` with nothing changed", lambda day: calib("run", day))
    yield both("`calib amend`", lambda day: calib("amend", day, "--index=PAR", "--exclude=3", *SIGNED))
    yield both("`calib log`", lambda day: calib("log", day))


def _layouts(scratch: Path) -> Iterator[Result]:
    """The slowest and the worst-growing of every layout in .xlsx, and the plain one in every format."""
    times = {}
    forms = [(layout, "xlsx") for layout in layouts.LAYOUTS] + [("plain", form) for form in layouts.FORMATS]
    for layout, form in dict.fromkeys(forms):
        pair = []
        for size in (25, 250):  # an .xls sheet has 256 columns
            folder = scratch / f"{layout}-{form}-{size}"
            layouts.write_class(layouts.make_class(5, size, 30), layout, folder, form)
            pair.append(seconds(lambda folder=folder: api.check(folder), 2))
        times[f"{layout.replace('_', ' ')}, .{form}"] = pair
    slowest = max(times, key=lambda name: times[name][1])
    steepest = max(times, key=lambda name: times[name][1] / times[name][0])
    yield growth("`calib.check`, 25 trainees, plain .xlsx", *times["plain, .xlsx"])
    yield growth(f"The slowest of {len(times)} layouts and formats ({slowest})", *times[slowest])
    yield growth(f"The one that grows most ({steepest})", *times[steepest])


def _large(scratch: Path) -> Iterator[Result]:
    small, large = (write_class(scratch / f"wide{size}", class_rows(size, 300)) for size in (100, 1000))
    times = (seconds(lambda day=day: calib("check", day), 1) for day in (small, large))
    yield growth("Reading and screening 100 trainees × 300 cases × 2 indices", *times, most=12)
    megabytes = int(process(sys.executable, "-c", PEAK_MEMORY, large)) / 1024
    yield Result("Peak memory at 1,000 trainees", f"{megabytes:.0f} MB", "< 1 GB", megabytes < 1000)
