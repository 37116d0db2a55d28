"""The main job: score sheets in; verdicts, reports and certificates out."""

import datetime
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from calib.archive.register import register_file
from calib.day.output import writing
from calib.day.run import REPORT, Run, publish
from calib.day.showings import reuse_warnings, showings_nearby
from calib.errors import InputError
from calib.progress import Progress, silent
from calib.report.pdf import printers_starting
from calib.session.assessment import assess
from calib.session.folder import Session, open_session
from calib.session.record.history import record_run
from calib.session.results import Assessment


def check(path: Path | str, *, date: datetime.date | None = None, trainer: str | None = None) -> Assessment:
    """Read, screen and judge a session folder or one bare sheet file. Nothing is written."""
    return assess(open_session(path, date=date, trainer=trainer))


def run(
    path: Path | str,
    *,
    out: Path | str | None = None,
    date: datetime.date | None = None,
    trainer: str | None = None,
    pdf: bool = True,
    on_verdicts: Callable[[Assessment], None] | None = None,
    progress: Progress = silent,
) -> Run:
    """Judge a session and bring its output up to date. `on_verdicts` is called before any document."""
    assessment = assess(open_session(path, out=out, date=date, trainer=trainer))
    if on_verdicts:
        on_verdicts(assessment)
    with writing(assessment.session.output) as output:
        first_pdfs = pdf and not output.has(f"{REPORT}.pdf")
        with printers_starting(len(assessment.trainees) if first_pdfs else 0):
            done = publish(record_run(assessment), output, pdf, progress)
    return replace(done, warnings=reused_cases(assessment.session))


def reused_cases(session: Path | str | Session) -> list[str]:
    """Warnings that people in a test were shown the standard of its cases.

    It looks at the sessions that this one was made from, those in the same folder, and the register.
    """
    session = session if isinstance(session, Session) else open_session(session)
    if session.settings.practice:
        return []
    showings = list(showings_nearby(session))
    if register_file().exists():
        from calib.archive.register import store

        with suppress(InputError):  # no verdict waits for the register
            showings += store.showings()
    return reuse_warnings(session, showings)
