"""Who may use the app. It holds names, failures and the secret standard.

The token buys a cookie and the secret path under which the pages lie, and a page needs both. Browsers send
a cookie to every port of a host, but only under its path, which no other server on this computer knows.
"""

import re
from urllib.parse import quote, urlencode

from flask import Flask, Response, abort, current_app, g, make_response, redirect, render_template, request
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from calib.web.forms import Field, FieldError, typed
from calib.web.passes import Handover, Passes

OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?", re.IGNORECASE)
PAGE_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
# A session can bring its own templates, so its documents get no scripts, no forms and no origin.
DOCUMENT_POLICY = (
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'"
)
HEADERS = {
    "Content-Security-Policy": PAGE_POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
GUEST_PAGES = {"live.sitting", "live.roulette"}  # opening one hands the browser over
CODE = Field("trainer_code", "Code", hint="It is shown in the window in which calib runs.")


def protect(app: Flask, passes: Passes) -> None:
    app.extensions["passes"] = passes
    if passes.path:
        app.wsgi_app = DispatcherMiddleware(app.wsgi_app, {passes.path: app.wsgi_app})  # type: ignore[method-assign]
    app.before_request(_admit)
    app.after_request(_dress)


def _passes() -> Passes:
    return current_app.extensions["passes"]


def _admit() -> Response | None:
    if not OWN_HOST.fullmatch(request.headers.get("Host", "")):
        abort(403, "calib answers only at the address that it printed.")
    if request.endpoint == "static" or request.blueprint == "look":
        return None
    in_address, held = _passes().is_token(request.args.get("token")), request.cookies.get(_cookie(), "")
    if _from_elsewhere() and not (in_address and request.method == "GET"):
        abort(403, "This request came from another site, so calib did nothing.")
    if in_address:
        return _let_in(held, 307)
    g.own_form = request.method == "POST"
    if request.script_root != _passes().path or held not in _passes().held:
        abort(403, "Open the whole address that calib printed when it started. It changes at every start.")
    if handover := _passes().held[held]:
        return _keep_to(handover, held)
    g.trainers_pass = held
    return None


def _let_in(held: str, status: int) -> Response:
    """Moves on to the same page without the token, so that the Back button never leads to it."""
    query = urlencode([pair for pair in request.args.items(multi=True) if pair[0] != "token"])
    onward = f"{_passes().path}{quote(request.path)}?{query}".removesuffix("?")
    if _from_elsewhere():  # a redirect would count as coming from there too
        response = Response("Opening calib…", headers={"Refresh": f"0; url={onward}"})
    else:
        response = make_response(redirect(onward, status))
    _give(response, _passes().issue(held))
    return response


def _keep_to(handover: Handover, held: str) -> Response | None:
    if request.path in (handover.page, f"{handover.page}/picture"):
        return None
    if CODE.name in request.form:
        if handover.ends_with(typed(CODE.name)):
            return _let_in(held, 303)
        g.error, g.blamed = FieldError(CODE.name, "That is not the code."), CODE.name
    return make_response(render_template("web/handed_over.html", handover=handover, code=CODE), 403)


def _from_elsewhere() -> bool:
    """Another port of this computer counts as elsewhere."""
    own = request.host_url.rstrip("/")
    site = request.headers.get("Sec-Fetch-Site", "none")
    return site not in ("same-origin", "none") or request.headers.get("Origin", own) != own


def _cookie() -> str:
    """Cookies ignore ports, and two apps may run side by side."""
    return f"calib-{request.host.partition(':')[2]}"


def _give(response: Response, new: str) -> None:
    response.set_cookie(_cookie(), new, path=f"{_passes().path}/", httponly=True, samesite="Strict")


def _dress(response: Response) -> Response:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    if request.endpoint in GUEST_PAGES and response.status_code == 200 and "trainers_pass" in g:
        _give(response, _passes().hand_over(g.trainers_pass, request.path))
    return response
