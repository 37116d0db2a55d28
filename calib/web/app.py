"""The Flask app, put together."""

from pathlib import Path
from typing import Any

import jinja2
from flask import Blueprint, Flask, Response, abort, g, make_response, render_template, send_file
from werkzeug.exceptions import HTTPException

from calib.day.documents.trainer import tally
from calib.errors import InputError
from calib.files import bundled
from calib.report.pages import FILTERS
from calib.report.pdf.typefaces import TYPEFACES
from calib.web import analyses, audit, home, live, programme, records, room, sealing, settings
from calib.web.courses import qualified, sessions
from calib.web.directions import pages_for, worded
from calib.web.forms import Field, Forms
from calib.web.guard import protect
from calib.web.passes import Passes
from calib.web.phones import board
from calib.web.sheets import files, saying
from calib.web.views import AppState, app_state, found, standing
from calib.workspace.reading.score_sheets import file_preview
from calib.workspace.reading.statements import declared_as
from calib.workspace.sessions import Workspace
from calib.workspace.uploads import WAITING, held_files, input_files

MOST_UPLOAD_BYTES, MOST_TYPED_BYTES, MOST_FORM_PARTS = 250_000_000, 8_000_000, 5000
EXPLAINED: dict[int, tuple[str, str | None]] = {
    403: ("calib cannot open this page", None),
    404: ("There is no such page", "The session or file may have been moved."),
    413: (
        "That is too much at once",
        f"Go back, and send up to {MOST_UPLOAD_BYTES // 10**6} MB or {MOST_FORM_PARTS:,} files at a time.",
    ),
    500: (
        "Something went wrong in calib",
        "Your files are safe. The window in which calib runs has the details.",
    ),
}

look = Blueprint("look", __name__, url_prefix="/look")


@look.get("/report.css")
def shared_style() -> Response:
    return send_file(bundled("templates") / "report.css")


@look.get("/<name>.ttf")
def font(name: str) -> Response:
    return send_file(found(TYPEFACES.get(name))[2], max_age=86400)


def create_app(
    root: Path | str, passes: Passes, key: Path | None = None, passphrase: str | None = None
) -> Flask:
    """The app for the sessions in `root`. `key` signs its archives."""
    templates = bundled("templates")
    app = Flask(__name__, template_folder=templates, static_folder=templates / "web" / "static")
    app.config.update(
        MAX_CONTENT_LENGTH=MOST_UPLOAD_BYTES,
        MAX_FORM_MEMORY_SIZE=MOST_TYPED_BYTES,
        MAX_FORM_PARTS=MOST_FORM_PARTS,
    )
    app.jinja_options = {"undefined": jinja2.StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters.update(FILTERS, worded=worded)
    app.jinja_env.globals.update(
        forms=Forms(),
        Field=Field,
        pages_for=pages_for,
        session_files=lambda: input_files(g.folder),
        tally=tally,
        encoded=saying.encoded,
        declared_as=declared_as,
        roster_panel=saying.roster_panel,
        session_answers=files.session_answers,
        file_preview=lambda name: file_preview(standing(), name),
        readings_by_file=files.readings_by_file,
        standing=standing,
        waiting_files=lambda: held_files(g.folder, WAITING),
    )
    app.extensions["calib"] = AppState(Workspace(root), key, passphrase)
    protect(app, passes)
    app.before_request(_find_session)
    app.url_value_preprocessor(_take_key)
    app.url_defaults(lambda endpoint, values: _give_key(app, endpoint, values))
    app.register_error_handler(HTTPException, _refused)
    app.register_error_handler(InputError, _unusable)
    for pages in (
        look,
        home.pages,
        analyses.pages,
        live.pages,
        audit.pages,
        qualified.pages,
        programme.pages,
    ):
        app.register_blueprint(pages)
    for pages in (
        room.pages,
        files.pages,
        records.pages,
        settings.pages,
        sealing.pages,
        sessions.pages,
        board.pages,
    ):
        app.register_blueprint(pages, url_prefix="/sessions/<key>")
    return app


def _take_key(endpoint: str | None, values: dict[str, Any] | None) -> None:
    g.key = values.pop("key", None) if values else None


def _give_key(app: Flask, endpoint: str, values: dict[str, Any]) -> None:
    if app.url_map.is_endpoint_expecting(endpoint, "key"):
        values.setdefault("key", g.key)


def _find_session() -> None:
    """A key is only ever looked up among the sessions, and never joined to a path."""
    if g.key is not None:
        g.folder = app_state().workspace.folders().get(g.key) or abort(404)


def _refused(error: HTTPException) -> Response:
    status = error.code or 500
    title, text = EXPLAINED.get(status, ("calib cannot show this", None))
    text = text or error.description
    return make_response(render_template("web/refused.html", title=title, text=text, status=status), status)


def _unusable(error: InputError) -> Response:
    html = render_template("web/refused.html", title="That could not be done", text=error, status=422)
    return make_response(html, 422)
