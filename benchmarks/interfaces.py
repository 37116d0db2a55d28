"""Each analysis with its PDF, and sealing and verifying, as a command, from Python and in the web app."""

import itertools
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import calib as api
from benchmarks.bid import write_instrument
from benchmarks.classes import class_rows, settled, write_class
from benchmarks.irt import EXAMPLE, write_responses
from benchmarks.priors import RESULT, write_panel
from benchmarks.timing import Result, calib, seconds
from calib.analyses.catalogue import ANALYSES
from calib.progress import silent
from calib.report.pages import write_report
from tests.web.pages import TOKEN, file, plain_app, send

Ways = dict[str, Callable[[], object]]


def measure() -> list[Result]:
    """The first try in Python and in the web app loads the libraries, so the best is a later one."""
    with tempfile.TemporaryDirectory() as name, web_client(Path(name)) as client:
        return [_against_python(job, ways) for job, ways in _jobs(Path(name), client, 1)]


def larger() -> list[Result]:
    with tempfile.TemporaryDirectory() as name, web_client(Path(name)) as client:
        return [in_each_way(job, ways) for job, ways in _jobs(Path(name), client, 10)]


@contextmanager
def web_client(root: Path) -> Iterator:
    app = plain_app(root)
    client = app.test_client()
    client.get(f"/?token={TOKEN}")
    with closing(app.extensions["calib"].jobs):
        yield client


def waited_for(client, address: str):
    """Asks as often as the page's own script does."""
    pause = 0.06
    while "data-poll" in (page := client.get(address)).text:
        time.sleep(pause)
        pause = min(pause * 1.1, 0.6)
    return page


def in_each_way(job: str, ways: Ways, repeats: int = 2) -> Result:
    return Result(job, _listed(_times(ways, repeats)))


def _against_python(job: str, ways: Ways) -> Result:
    times = _times(ways, 3)
    ratio = times["web"] / times["Python"]
    return Result(job, f"{_listed(times)}, which is {ratio:.1f}× Python's", "≤ 1.5×", ratio <= 1.5)


def _times(ways: Ways, repeats: int) -> dict[str, float]:
    return {way: seconds(work, 1 if way == "command" else repeats) for way, work in ways.items()}


def _listed(times: dict[str, float]) -> str:
    return "; ".join(f"{way} {taken:.2f} s" for way, taken in times.items())


def _jobs(scratch: Path, client, scale: int) -> Iterator[tuple[str, Ways]]:
    analysis = partial(_analysis, scratch, client)
    ratings = (
        write_class(scratch / f"ratings{scale}", {"PAR": class_rows(8 * scale, 40)["PAR"]}) / "scores.xlsx"
    )
    responses, _, experts, _ = write_instrument(scratch, 80 * scale, 14)
    answers = write_responses(scratch / f"answers{scale}.csv", 700 * scale)
    panel = write_panel(scratch / f"panel{scale}.csv", 40 * scale)
    yield f"`agree`, {8 * scale} raters", analysis("agree", "source", source=ratings, tolerance=12)
    yield f"`plan`, {20 * scale} cases", analysis("plan", None, index="PAR", cases=20 * scale)
    yield (
        f"`bid`, {80 * scale} respondents",
        analysis("bid", "responses", responses=responses, experts=experts),
    )
    yield f"`priors`, {40 * scale} experts", analysis("priors", "answers", answers=panel, **RESULT)
    yield f"`irt`, {700 * scale:,} respondents", analysis("irt", "responses", responses=answers)
    yield "`cat`, the same", analysis("cat", "bank", bank=EXAMPLE / "bank.json", responses=answers)
    yield from _auditing(scratch, client, settled(scratch / f"day{scale}", 20 * scale, pdf=True))


def _analysis(scratch: Path, client, kind: str, positional: str | None, **arguments: object) -> Ways:
    words = [value if key == positional else f"--{key}={value}" for key, value in arguments.items()]

    def python() -> None:
        parts = ANALYSES[kind].parts()
        write_report(
            scratch / "out", kind, parts.page(parts.job(ANALYSES[kind].options(**arguments), silent))
        )

    def web() -> None:
        fields = dict(
            (f"{key}.new", file(value.name, value.read_bytes())) if isinstance(value, Path) else (key, value)
            for key, value in arguments.items()
        )
        expect(
            "Report (PDF)",
            waited_for(client, send(client, f"/analyses/new/{kind}", "ask", fields).request.path),
        )

    return {"command": lambda: calib(kind, *words, "--out", scratch / "out"), "Python": python, "web": web}


def _auditing(scratch: Path, client, day: Path) -> Iterator[tuple[str, Ways]]:
    archive, signer = api.seal(day, day.with_suffix(".zip")).path, api.signing_key().fingerprint
    names = (scratch / f"{day.name}-{number}.zip" for number in itertools.count())
    address, state = f"/sessions/{day.name}/seal", api.check(day).state

    def seal_on_the_web() -> None:
        client.post(address, data={"form": "seal", "state": state, "by": "Lead"})
        expect("is not encrypted", waited_for(client, address))

    def verify_on_the_web() -> None:
        handed_in = file(archive.name, archive.read_bytes())
        expect("is verified", send(client, "/verify", "verify", archive=handed_in, signer=signer))

    sealing: Ways = {
        "command": lambda: calib("seal", day, "--out", next(names)),
        "Python": lambda: api.seal(day, next(names)),
        "web": seal_on_the_web,
    }
    verifying: Ways = {
        "command": lambda: calib("verify", archive, "--signer", signer),
        "Python": lambda: api.verify(archive, signer=signer),
        "web": verify_on_the_web,
    }
    yield f"`seal`, {len(api.check(day).trainees)} trainees", sealing
    yield "`verify`, the same", verifying


def expect(words: str, page) -> None:
    if words.encode() not in page.data:
        raise RuntimeError(f'{page.request.path} does not say "{words}"')
