"""The room's Flask app: who is let in, and what every answer carries."""

import logging
from typing import Any

import jinja2
from flask import Flask, Response, abort, g, jsonify, make_response, render_template, request
from werkzeug.exceptions import HTTPException

from calib.files import bundled
from calib.room.interface import EntryRefused, RoomDesk
from calib.room.limits import MOST_BODY_BYTES, RoomLimits
from calib.room.pages import by_script, pages
from calib.wording import count, exact

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; media-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Robots-Tag": "noindex",
    "Cache-Control": "no-store",
}
EXPLAINED = {
    404: "This link does not work. The room may be closed, or your link replaced. Ask your trainer.",
    413: f"That is too much at once. The limit is {MOST_BODY_BYTES // 1000} kB.",
    429: "Too many requests came at once. Wait a few seconds, and try again.",
    500: "That could not be done. What was saved before is safe. Try again, or tell your trainer.",
}


def create_room(desk: RoomDesk) -> Flask:
    templates = bundled("templates") / "room"
    app = Flask(__name__, template_folder=templates, static_folder=templates / "static")
    app.config.update(MAX_CONTENT_LENGTH=MOST_BODY_BYTES, SEND_FILE_MAX_AGE_DEFAULT=600)
    app.jinja_options = {"undefined": jinja2.StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters.update(exact=exact, count_of=count)
    limits = RoomLimits()

    @app.url_value_preprocessor
    def take_token(endpoint: str | None, values: dict[str, Any] | None) -> None:
        g.token = values.pop("token", "") if values else ""

    @app.url_defaults
    def give_token(endpoint: str, values: dict[str, Any]) -> None:
        if endpoint != "static":
            values["token"] = g.token

    @app.before_request
    def admit() -> None:
        address = request.remote_addr or ""
        if request.endpoint == "static":
            allowed = limits.styles.allows(address)
        elif own := desk.admit(g.token):
            g.own, allowed = own, limits.links.allows(g.token)
        else:
            abort(404 if limits.strangers.allows(address) else 429)
        if not allowed:
            abort(429)
        if (request.content_length or 0) > MOST_BODY_BYTES:
            abort(413)

    app.after_request(_dress)
    app.register_error_handler(Exception, _refuse)
    app.register_blueprint(pages, url_prefix="/s/<token>")
    return app


def _dress(response: Response) -> Response:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    return response


def _refuse(error: Exception) -> Response:
    """A session's own errors may quote the standard, and Flask's log would quote the link."""
    if isinstance(error, EntryRefused):
        status, message = 422 if error.faults else 409, error.message
    else:
        status = (error.code if isinstance(error, HTTPException) else None) or 500
        message = EXPLAINED.get(status, "This request cannot be used.")
    if status == 500:
        logging.getLogger(__name__).error("A trainee's request failed.", exc_info=error)
    faults = dict(error.faults) if isinstance(error, EntryRefused) else {}
    body = (
        jsonify(problem=message, faults=faults)
        if by_script()
        else render_template("refused.html", message=message)
    )
    return make_response(body, status, {"Retry-After": "2"} if status == 429 else {})
