"""Around a course: its blank sheets, the next course, mail, who is qualified, and the programme report."""

import itertools
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import calib as api
from benchmarks import stock
from benchmarks.classes import settled
from benchmarks.interfaces import expect, in_each_way, waited_for, web_client
from benchmarks.timing import Result, calib, faster, growth, seconds
from calib.report.pdf import ENGINES
from tests.web.pages import send

FRESH = map(str, itertools.count())  # names that no folder has yet


def _names(trainees: int) -> list[str]:
    return [f"Trainee {number}" for number in range(1, trainees + 1)]


def _new(scratch: Path, trainees: int, *options: object) -> None:
    calib("new", scratch / next(FRESH), *options, *(f"--trainee={name}" for name in _names(trainees)))


def starting() -> list[Result]:
    with tempfile.TemporaryDirectory() as name, web_client(Path(name)) as client:
        scratch, results = Path(name), []
        for engine in ENGINES:
            times = (
                seconds(partial(_new, scratch, size, f"--pdf-engine={engine}"), repeats)
                for size, repeats in ((30, 2), (300, 1))
            )
            results.append(growth(f"`calib new --pdf-engine {engine}`, 30 trainees", *times))
        typed = "\n".join(_names(30))
        ways = {
            "Python": lambda: api.new_session(scratch / next(FRESH), trainees=_names(30)),
            "web": lambda: expect("is ready", send(client, "/new", "new", title=next(FRESH), trainees=typed)),
        }
        results.append(in_each_way("A new session of 30", ways))
        for protocol in ("caries", "anthropometry", "rating-scale"):
            taken = seconds(partial(_new, scratch, 8, "--protocol", protocol), 1)
            results.append(Result(f"`calib new --protocol {protocol}`, 8 trainees", f"{taken:.2f} s"))
        return results


def following() -> list[Result]:
    with tempfile.TemporaryDirectory() as name, web_client(Path(name)) as client:
        scratch = Path(name)
        return [*_after_a_day(scratch, client), *_qualified(scratch, client)]


def _after_a_day(scratch: Path, client) -> Iterator[Result]:
    day, typed = settled(scratch / "day", 30, pdf=True), "\n".join(_names(30))
    like = {
        "command": lambda: _new(scratch, 30, "--like", day),
        "Python": lambda: api.new_like(scratch / next(FRESH), day, trainees=_names(30)),
        "web": lambda: expect(
            "is ready", send(client, "/sessions/day/next", "next", title=next(FRESH), trainees=typed)
        ),
    }
    yield in_each_way("`new --like`, 30 trainees", like, 1)
    mail = {
        "command": lambda: calib("mail", day, "--out", scratch / next(FRESH)),
        "Python": lambda: api.draft_mail(day, scratch / next(FRESH)),
        "web": lambda: expect("Trainee-30.eml", client.get("/sessions/day/mail/drafts.zip")),
    }
    yield in_each_way("`mail`, 30 trainees", mail)


def _qualified(scratch: Path, client) -> Iterator[Result]:
    ways = {
        "command": lambda: calib("register", "qualified"),
        "Python": api.find_qualified,
        "web": lambda: expect("Trainee", client.get("/register/qualified")),
    }
    for courses in (4, 40):
        api.import_archives(stock.archives(scratch / next(FRESH), courses), signer=stock.signer())
        yield in_each_way(f"`register qualified`, {courses} courses of 30", ways)


def _programme_seconds(archives: Path, out: Path) -> float:
    return seconds(partial(calib, "programme", archives, "--signer", stock.signer(), "--out", out), 1)


def programme() -> list[Result]:
    signer = stock.signer()
    with tempfile.TemporaryDirectory() as name:
        archives = stock.archives(Path(name, "root", "archives"), 40)
        together, tenth = _programme_seconds(archives, Path(name, "out")), sorted(archives.iterdir())[::10]
        apart = 10 * seconds(lambda: [calib("verify", one, "--signer", signer) for one in tenth], 1)
        with web_client(archives.parent) as client:

            def web() -> None:
                send(client, "/programme/", "programme", signer=signer)
                expect("Course 39", waited_for(client, "/programme/"))

            ways = {"Python, with no report": lambda: api.programme(archives, signer=signer), "web": web}
            elsewhere = in_each_way("The same archives", ways, 1)
    job = "`calib programme` with its PDF on 40 archives of 30 trainees"
    return [
        faster(f"{job}, against `calib verify` on each (4 timed, and scaled)", together, apart, 1),
        elsewhere,
    ]


def large_programme() -> list[Result]:
    with tempfile.TemporaryDirectory() as name:
        folders = [stock.archives(Path(name, str(count)), count) for count in (40, 400)]
        times = (_programme_seconds(folder, Path(name, "out")) for folder in folders)
        return [growth("`calib programme`, 40 and 400 archives of 30 trainees", *times, most=12)]
