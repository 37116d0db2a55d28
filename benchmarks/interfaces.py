"""Each analysis with its PDF, and sealing and verifying, as a command, from Python and in the web app."""

import itertools
import os
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from unittest import mock

import calib as api
from benchmarks.archive import settled
from benchmarks.bid import write_instrument
from benchmarks.classes import class_rows, write_class
from benchmarks.irt import EXAMPLE, write_responses
from benchmarks.priors import RESULT, write_panel
from benchmarks.timing import Result, calib, seconds
from calib.analyses.catalogue import ANALYSES
from calib.progress import silent
from calib.report.pages import write_report
from tests.web.pages import TOKEN, file, finished, plain_app, send

Ways = dict[str, Callable[[], object]]


def measure() -> list[Result]:
    with tempfile.TemporaryDirectory() as name, mock.patch.dict(os.environ, CALIB_HOME=f"{name}/home"):
        scratch = Path(name)
        client = plain_app(scratch).test_client()
        client.get(f"/?token={TOKEN}")
        small, large = (dict(_jobs(scratch, client, scale)) for scale in (1, 10))
        return [Result(job, "; ".join(_times(small[job], large[job]))) for job in small]


def _times(small: Ways, large: Ways) -> Iterator[str]:
    for way in small:
        yield f"{way} {seconds(small[way], 2):.2f} s, {seconds(large[way], 1):.2f} s"


def _jobs(scratch: Path, client, scale: int) -> Iterator[tuple[str, Ways]]:
    analysis = partial(_analysis, scratch, client)
    ratings = (
        write_class(scratch / f"ratings{scale}", {"PAR": class_rows(8 * scale, 40)["PAR"]}) / "scores.xlsx"
    )
    responses, _, experts, _ = write_instrument(scratch, 80 * scale, 14)
    answers = write_responses(scratch / f"answers{scale}.csv", 700 * scale)
    panel = write_panel(scratch / f"panel{scale}.csv", 40 * scale)
    yield "`agree`, 8 and 80 raters", analysis("agree", "source", source=ratings, tolerance=12)
    yield "`plan`, 20 and 200 cases", analysis("plan", None, index="PAR", cases=20 * scale)
    yield "`bid`, 80 and 800 respondents", analysis("bid", "responses", responses=responses, experts=experts)
    yield "`priors`, 40 and 400 experts", analysis("priors", "answers", answers=panel, **RESULT)
    yield "`irt`, 700 and 7,000 respondents", analysis("irt", "responses", responses=answers)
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
        _expect(
            "Report (PDF)",
            finished(client, send(client, f"/analyses/new/{kind}", "ask", fields).request.path),
        )

    return {"command": lambda: calib(kind, *words, "--out", scratch / "out"), "Python": python, "web": web}


def _auditing(scratch: Path, client, day: Path) -> Iterator[tuple[str, Ways]]:
    archive, signer = api.seal(day, day.with_suffix(".zip")).path, api.signing_key().fingerprint
    names = (scratch / f"{day.name}-{number}.zip" for number in itertools.count())
    address, state = f"/sessions/{day.name}/seal", api.check(day).state

    def seal_on_the_web() -> None:
        client.post(address, data={"form": "seal", "state": state, "by": "Lead"})
        _expect("is not encrypted", finished(client, address))

    def verify_on_the_web() -> None:
        handed_in = file(archive.name, archive.read_bytes())
        _expect("is verified", send(client, "/verify", "verify", archive=handed_in, signer=signer))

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
    yield "`seal`, 20 and 200 trainees", sealing
    yield "`verify`, the same", verifying


def _expect(words: str, page) -> None:
    if words not in page.text:
        raise RuntimeError(f'{page.request.path} does not say "{words}"')
