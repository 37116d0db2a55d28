"""What all views share: the workspace, the jobs, and the way a form is acted on and a page is sent."""

import copy
import io
import math
import secrets
import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Generic, TypeVar
from urllib.parse import urlencode

from flask import (
    Response,
    abort,
    current_app,
    g,
    make_response,
    redirect,
    render_template,
    request,
    send_file,
    url_for,
)
from werkzeug.datastructures import ImmutableMultiDict

from calib.errors import InputError
from calib.files import sha256
from calib.web.effects import effects
from calib.web.forms import LOOK, blamed
from calib.web.guard import DOCUMENT_POLICY
from calib.web.jobs import Job, Jobs
from calib.workspace.analyses import Analyses
from calib.workspace.audits import Sealer
from calib.workspace.downloads import Download, make_documents
from calib.workspace.elicitation import Questions
from calib.workspace.rehearsal import Outlook
from calib.workspace.sessions import Standing, Workspace

BOTH = ("GET", "POST")
PATIENCE_SECONDS = 0.4
Row = TypeVar("Row")
Found = TypeVar("Found")


@dataclass(frozen=True)
class Confirmation:
    """What the next page says was done."""

    lines: Sequence[str]
    warnings: Sequence[str] = ()
    files: Sequence[str] = ()  # just added, so their reading is shown


@dataclass
class Submission:
    """One form with one content, however often its button is pressed."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    next_page: str | None = None


@dataclass(frozen=True)
class Proposal:
    """A form that waits while the trainer looks over what it would do."""

    path: str
    form: ImmutableMultiDict[str, str]
    files: list[tuple[str, str | None, bytes]]  # each field, file name and content
    state: str | None  # of the session on which it was tried
    outlook: Outlook


class AppState:
    def __init__(self, workspace: Workspace, key: Path | None, passphrase: str | None) -> None:
        self.workspace, self.jobs = workspace, Jobs()
        self.analyses, self.questions = Analyses(workspace.own), Questions(workspace.own / "questions")
        self.sealer, self.audits = Sealer(workspace.archives, key, passphrase), workspace.own / "audits"
        self.notices: dict[str, Confirmation] = {}
        self.submissions: dict[str, Submission] = {}
        self.proposals: dict[str, Proposal] = {}


def app_state() -> AppState:
    return current_app.extensions["calib"]


def found(thing: Found | None) -> Found:
    if thing is None:
        abort(404)
    return thing


def standing() -> Standing:
    """The session in the address, read once per request."""
    if "standing" not in g:
        g.standing = app_state().workspace.standing(g.folder)
    return g.standing


def submitted(action: Callable[[], str]) -> Response | None:
    """On a POST, act and go to the address returned. After an error the view draws its page again."""
    if request.method != "POST" or LOOK in request.form:
        return None
    submission = (
        app_state().submissions.setdefault(_content(), Submission())
        if "once" in request.form
        else Submission()
    )
    try:
        with submission.lock:
            g.before = g.key and app_state().workspace.standing(g.folder).verdicts
            submission.next_page = submission.next_page or action()
    except InputError as error:
        g.error, g.blamed = error, blamed(error)
        return None
    return make_response(redirect(submission.next_page, 303))


def sent_before() -> bool:
    earlier = app_state().submissions.get(_content())
    return bool(earlier and (earlier.next_page or earlier.lock.locked()))


def _content() -> str:
    files = []
    for _, file in request.files.items(multi=True):
        files.append((file.filename, sha256(file.read())))
        file.seek(0)
    return sha256(repr((request.path, list(request.form.items(multi=True)), files)).encode())


def done(endpoint: str, notice: Confirmation | str, **values: Any) -> str:
    key = secrets.token_hex(6)
    app_state().notices[key] = Confirmation([notice]) if isinstance(notice, str) else notice
    return url_for(endpoint, said=key, **values)


def changed(endpoint: str, notice: Confirmation | str, **values: Any) -> str:
    """As `done`, after a change to the session: its documents follow in the background."""
    g.pop("standing", None)
    notice = Confirmation([notice]) if isinstance(notice, str) else notice
    if "held_back" in g:
        g.held_back.append((endpoint, notice, values))
        return ""
    if now := standing().verdicts:
        notice = replace(notice, warnings=[*notice.warnings, *effects(g.before, now)])
        start_documents()
    else:
        app_state().jobs.cancel(g.folder)
    return done(endpoint, notice, **values)


def awaited(key: Hashable) -> Job | None:
    """A page that follows a job waits a little for it, and so shows its outcome the moment it ends."""
    job = app_state().jobs.get(key)
    if job and request.method == "GET":
        job.wait(PATIENCE_SECONDS)
        return as_it_stands(job)
    return job


def as_it_stands(job: Job | None) -> Job | None:
    """Take this before reading what the job makes. If it ends meanwhile, the page goes on asking after it."""
    return copy.copy(job)


def start_documents() -> None:
    app_state().jobs.start(g.folder, make_documents, g.folder, tag=standing().judged().state)


def page(template: str, **context: Any) -> Response:
    notice = app_state().notices.get(request.args.get("said", ""))
    html = render_template(f"web/{template}.html", notice=None if "error" in g else notice, **context)
    return make_response(html, 422 if "error" in g else 200)


def document(html: str | bytes) -> Response:
    response = make_response(html)
    response.headers["Content-Security-Policy"] = DOCUMENT_POLICY
    return response


def download(file: Download) -> Response:
    """A page opens in the browser, and anything else is saved."""
    if file.name.endswith(".html"):
        return document(file.content)
    response = send_file(io.BytesIO(file.content), as_attachment=True, download_name=file.name)
    response.headers["Cache-Control"] = "no-store"
    return response


@dataclass(frozen=True)
class Paged(Generic[Row]):
    rows: Sequence[Row]
    number: int
    pages: int
    total: int

    def link(self, number: int) -> str:
        query = {key: value for key, value in request.args.items() if key not in ("said", "token")}
        return f"?{urlencode(query | {'page': number})}"


def paged(rows: Sequence[Row], size: int = 100) -> Paged[Row]:
    pages = max(1, math.ceil(len(rows) / size))
    number = min(max(request.args.get("page", 1, type=int), 1), pages)
    return Paged(rows[(number - 1) * size : number * size], number, pages, len(rows))
