"""A trainee's pages. Each works by plain forms; the script sends the same forms and is answered in JSON."""

import os
from collections.abc import Mapping
from typing import Any

from flask import Blueprint, Response, abort, g, jsonify, make_response, render_template, request, url_for
from werkzeug.wsgi import wrap_file

from calib.room.interface import EntryRefused, OwnDocument, OwnSheet, Stamp, TraineeDesk

pages = Blueprint("own", __name__)
BEHIND, AHEAD = 2, 10  # screens that a phone keeps, to go on with if the network drops
# A session can bring its own templates, so its documents get no scripts, no forms and no origin.
DOCUMENT_POLICY = (
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
)


def by_script() -> bool:
    return request.headers.get("Accept") == "application/json"


def _own() -> TraineeDesk:
    return g.own


@pages.get("", strict_slashes=False)
def start() -> Response:
    if _own().handed_in:
        return _page("handed_in", results=_own().results())
    sheet = _own().sheet()
    return _case_page(sheet, sheet.resume) if sheet.resume else _review_page(sheet)


@pages.get("/case/<key>")
def case(key: str) -> Response:
    sheet = _own().sheet()
    return (
        _onward(url_for(".start")) if _own().handed_in or key not in sheet.places else _case_page(sheet, key)
    )


@pages.post("/case/<key>")
def save(key: str) -> Response:
    """With `go`, the trainee moves on. Without it, the script is saving as they type."""
    go = request.form.get("go", "" if by_script() else "next")
    try:
        _own().save(key, request.form, _stamp())
        if not go:
            return jsonify(saved=True)
        target = _own().go_on(key) if go == "next" else _beside(_own().sheet(), key, go)
    except EntryRefused as refusal:
        if by_script() or _own().handed_in or key not in (sheet := _own().sheet()).places:
            raise
        return _case_page(sheet, key, refusal)
    return _onward(url_for(".case", key=target) if target else url_for(".review"))


def _stamp() -> Stamp | None:
    phone, _, number = request.form.get("stamp", "").partition(":")
    return (phone[:32], int(number)) if number.isdecimal() and len(number) < 20 else None


def _beside(sheet: OwnSheet, key: str, go: str) -> str | None:
    step = {"back": -1, "skip": 1}.get(go)
    place = sheet.places[key] + step if step else -1
    return sheet.screens[place].key if 0 <= place < len(sheet.screens) else None


@pages.get("/case/<key>/nearby")
def nearby(key: str) -> Response:
    sheet = _own().sheet()
    place = sheet.places.get(key, 0)
    spare = () if _own().handed_in else sheet.screens[max(place - BEHIND, 0) : place + AHEAD + 1]
    return jsonify(
        {
            screen.key: render_template("screen.html", own=_own(), **_case_context(sheet, screen.key))
            for screen in spare
            if not (screen.locked or screen.media)
        }
    )


@pages.get("/case/<key>/<int:number>")
def medium(key: str, number: int) -> Response:
    file, kind = _own().medium(key, number) or abort(404)
    size = os.fstat(file.fileno()).st_size
    response = Response(wrap_file(request.environ, file), mimetype=kind, direct_passthrough=True)
    response.content_length = size
    response.call_on_close(file.close)
    try:
        response.make_conditional(request, accept_ranges=True, complete_length=size)
    except Exception:
        file.close()
        raise
    return response


@pages.get("/review")
def review() -> Response:
    return _onward(url_for(".start")) if _own().handed_in else _review_page(_own().sheet())


@pages.post("/review")
def hand_in() -> Response:
    try:
        _own().hand_in(request.form.get("version"))
    except EntryRefused as refusal:
        return _review_page(_own().sheet(), refusal)
    return _onward(url_for(".start"))


@pages.get("/<any(report, certificate):kind>.<any(html, pdf):suffix>")
def document(kind: OwnDocument, suffix: str) -> Response:
    content = _own().document(kind, pdf=suffix == "pdf") or abort(404)
    if suffix == "html":
        return Response(content, mimetype="text/html", headers={"Content-Security-Policy": DOCUMENT_POLICY})
    saved_as = {"Content-Disposition": f"attachment; filename={kind}.pdf"}
    return Response(content, mimetype="application/pdf", headers=saved_as)


def _case_context(sheet: OwnSheet, key: str, refusal: EntryRefused | None = None) -> dict[str, Any]:
    place = sheet.places[key]
    screen = sheet.screens[place]
    typed: Mapping[str, str] = request.form.to_dict() if refusal and not screen.locked else {}
    return {
        "sheet": sheet,
        "screen": screen,
        "number": place + 1,
        "before": _beside(sheet, key, "back"),
        "after": _beside(sheet, key, "skip"),
        "values": {**screen.values, **typed},
        "refusal": refusal,
        "feedback": _own().feedback(key),
    }


def _case_page(sheet: OwnSheet, key: str, refusal: EntryRefused | None = None) -> Response:
    return _page("case", **_case_context(sheet, key, refusal))


def _review_page(sheet: OwnSheet, refusal: EntryRefused | None = None) -> Response:
    return _page("review", sheet=sheet, refusal=refusal)


def _page(template: str, **context: Any) -> Response:
    refusal = context.get("refusal")
    status = 200 if refusal is None else 422 if refusal.faults else 409
    return make_response(render_template(f"{template}.html", own=_own(), **context), status)


def _onward(address: str) -> Response:
    return (
        jsonify(saved=True, next=address)
        if by_script()
        else Response(status=303, headers={"Location": address})
    )
