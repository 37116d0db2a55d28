"""Asking for an analysis, waiting for it, and reading it."""

from collections.abc import Mapping
from typing import Any

from flask import Blueprint, Response, g, request, url_for

from calib.analyses.catalogue import ANALYSES
from calib.api.cat import next_question
from calib.errors import InputError
from calib.web.analysis_fields import form_fields, form_options
from calib.web.forms import Field, FieldError, blamed, given, posted, read, remember, typed, uploads, words
from calib.web.views import BOTH, app_state, download, found, page, submitted
from calib.workspace.analyses import Analysis, instrument_items, perform
from calib.workspace.downloads import Download
from calib.workspace.sittings import ANSWERS

pages = Blueprint("analyses", __name__, url_prefix="/analyses")
DOMAINS = Field(
    "domain_names", "Or name the domains here", "list", "With commas. Left empty, all items form one."
)


@pages.get("/")
def offers() -> Response:
    return page("analyses", offers=ANALYSES, analyses=app_state().analyses.all(), jobs=app_state().jobs)


def _fields(kind: str) -> list[Field]:
    files = {"": "Or choose one that calib has…"} | {key: key for key in app_state().analyses.shelf()}
    sessions = {"": "No session: a built-in rule"} | {
        one.key: one.title for one in app_state().workspace.sessions()
    }
    fields = form_fields(found(ANALYSES.get(kind)).options, {"file": files, "session": sessions})
    return [one for one in fields if one.name != "reverse"]  # the table of items has a tick for each


def _chosen_files(kind: str) -> dict[str, str]:
    """An upload goes on the shelf at once, so that it is still chosen if the form comes back."""
    names = [one.name for one in found(ANALYSES.get(kind)).options.described.values() if one.kind == "file"]
    kept = {name: app_state().analyses.shelve(file) for name in names for file in uploads(f"{name}.new")}
    remember(**kept)
    return {name: typed(name) for name in names if typed(name)} | kept


@pages.route("/new/<kind>", methods=BOTH)
def ask(kind: str) -> Response:
    if response := submitted(lambda: _begin(kind)):
        return response
    earlier = app_state().analyses.get(request.args.get("like", 0, type=int))
    return _form(kind, earlier.record.form if earlier else request.args)


def _form(kind: str, values: Mapping[str, str]) -> Response:
    fields, values = _fields(kind), posted() or values
    items = _items(values) if kind == "bid" else None
    return page(
        "ask", kind=kind, fields=fields, offer=ANALYSES[kind], values=values, domains=DOMAINS, items=items
    )


def _items(values: Mapping[str, str]) -> dict[str, Any]:
    """The items of the files chosen, and the domains to sort them into."""
    try:
        responses, experts = (
            app_state().analyses.file(key) if key else None
            for key in map(values.get, ("responses", "experts"))
        )
        lists = ("categories", "missing", "ignore", "keep", "column", "tab")
        said = {name: words(values.get(name, "")) for name in lists}
        names, problem = (
            instrument_items(responses, experts, hidden=values.get("hidden") or None, **said),
            None,
        )
    except InputError as error:
        names, problem = [], error
    domains = [] if values.get("domains") else words(values.get(DOMAINS.name, ""))
    return {"names": names, "domains": domains, "chosen": values, "problem": problem}


def _begin(kind: str) -> str:
    files, fields = _chosen_files(kind), _fields(kind)
    for one in fields:
        if one.kind == "file" and one.required and one.name not in files:
            raise FieldError(one.name, "Choose a file.")
    options = form_options(ANALYSES[kind].options, given(read(one for one in fields if one.kind != "file")))
    if kind == "bid":
        options |= _item_choices(by_file="domains" in files)
    if kind == "sitting":
        options[ANSWERS] = {}
        # A faulty bank is for the trainer to see, not the respondent.
        next_question(app_state().analyses.file(files["bank"]), **options)
    if "session" in options:
        options["session"] = str(app_state().workspace.folders()[options["session"]])
    form = {name: text for name, text in request.form.items() if name != "once"} | files
    analysis = app_state().analyses.add(kind, files, options, form)
    if kind == "sitting":
        return url_for("live.sitting", number=analysis.number)
    return start(analysis)


def _item_choices(*, by_file: bool) -> dict[str, Any]:
    def ticked(prefix: str) -> dict[str, str]:
        return {name.removeprefix(prefix): v for name, v in request.form.items() if name.startswith(prefix)}

    choices: dict[str, Any] = {"reverse": list(ticked("reverse|"))}
    if by_file or not DOMAINS.read():
        return choices
    domains = {item: name for item, name in ticked("domain|").items() if name in DOMAINS.read()}
    items = _items(posted())
    if items["problem"]:
        raise items["problem"]
    if not domains or domains.keys() != set(items["names"]):
        raise FieldError(DOMAINS.name, "Now say which domain each item belongs to.")
    return choices | {"domains": domains}


def start(analysis: Analysis) -> str:
    app_state().jobs.start(
        analysis.number, perform, analysis, app_state().analyses.arguments(analysis.record)
    )
    return url_for("analyses.result", number=analysis.number)


@pages.post("/items")
def items() -> Response:
    _chosen_files("bid")
    return page("items", items=_items(posted()))


@pages.route("/<int:number>", methods=BOTH)
def result(number: int) -> Response:
    analysis, job = found(app_state().analyses.get(number)), app_state().jobs.get(number)

    def act() -> str:
        if typed("do") != "cancel":
            return start(analysis)
        app_state().jobs.cancel(number)
        return url_for(".result", number=number)

    if response := submitted(act):
        return response
    record = analysis.record
    if job and job.state == "failed":
        g.error, g.posted = job.outcome, record.form | {"form": "ask"}
        g.blamed = blamed(job.outcome)
        return _form(record.kind, record.form)
    return page("analysis", analysis=analysis, offer=ANALYSES[record.kind], job=job)


@pages.get("/<int:number>/files/<name>")
def file(number: int, name: str) -> Response:
    analysis = found(app_state().analyses.get(number))
    found(name in analysis.downloads or None)
    return download(
        Download(f"{analysis.record.kind}-{number}-{name}", (analysis.folder / name).read_bytes())
    )
