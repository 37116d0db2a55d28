"""Asking for an analysis, waiting for it, and reading it."""

from collections.abc import Mapping
from typing import Any

from flask import Blueprint, Response, g, request, url_for
from werkzeug.datastructures import ImmutableMultiDict

from calib.analyses.catalogue import ANALYSES
from calib.api.cat import next_question
from calib.errors import InputError
from calib.web.analysis_fields import form_fields, form_options, in_view, left_from
from calib.web.analysis_list import offers, state, subject
from calib.web.forms import (
    LOOK,
    READERS,
    Field,
    FieldError,
    blamed,
    given,
    posted,
    read,
    remember,
    typed,
    uploads,
    words,
)
from calib.web.sheets.analysis_files import READING, previews, restated
from calib.web.sheets.saying import CONTROL
from calib.web.views import BOTH, app_state, awaited, download, found, page, submitted
from calib.wording import listing
from calib.workspace.analyses import Analysis, instrument_items, perform
from calib.workspace.downloads import Download
from calib.workspace.sittings import ANSWERS

pages = Blueprint("analyses", __name__, url_prefix="/analyses")
DOMAINS = Field(
    "domain_names", "Or name the domains here", "list", "With commas. Left empty, all items form one."
)
UNSEEN = "unseen."  # before a choice that is kept while its item or domain is off the table
pages.add_url_rule("/", view_func=offers, methods=BOTH)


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
    if request.method == "POST":
        _take_statements(kind)
    if response := submitted(lambda: _begin(kind)):
        return response
    earlier = app_state().analyses.get(request.args.get("like", 0, type=int))
    if not earlier:
        return _form(kind, request.args)
    return _form(kind, earlier.record.form | ({"name": ""} if kind == "sitting" else {}))


def _take_statements(kind: str) -> None:
    """From here on, the form is as if the user had typed them into its fields."""
    form = request.form.to_dict() | restated(_fields(kind), request.form)
    form.pop(CONTROL, None)
    request.form = ImmutableMultiDict(form)
    vars(request).pop("values", None)
    if LOOK in form:
        _chosen_files(kind)


def _form(kind: str, values: Mapping[str, str]) -> Response:
    values = posted() or values
    fields, offer = in_view(_fields(kind), values), ANALYSES[kind]
    example = values.get("example", all(values.get(name) == text for name, text in offer.example.items()))
    items = _items(values) if kind == "bid" else None
    return page(
        "ask",
        kind=kind,
        fields=fields,
        offer=offer,
        values=values,
        domains=DOMAINS,
        items=items,
        previews=previews(kind, fields, values),
        follows=[one.name for one in fields if one.kind == "file" or one.name in READING],
        example=example,
    )


def _items(values: Mapping[str, str]) -> dict[str, Any]:
    """The items of the files chosen, and the domains to sort them into."""
    try:
        responses, experts = (
            app_state().analyses.file(key) if key else None
            for key in map(values.get, ("responses", "experts"))
        )
        lists = ("categories", "missing", "ignore", "keep", "column", "tab", "layout")
        said = {
            one.name: READERS[one.kind][0](values.get(one.name, ""))
            for one in form_fields(ANALYSES["bid"].options, {})
            if one.name in lists
        }
        names, problem = (
            instrument_items(responses, experts, hidden=values.get("hidden") or None, **said),
            None,
        )
    except InputError as error:
        names, problem = [], error
    domains = [] if values.get("domains") else words(values.get(DOMAINS.name, ""))
    chosen = {name.removeprefix(UNSEEN): text for name, text in values.items() if name.startswith(UNSEEN)}
    chosen |= {name: text for name, text in values.items() if name.startswith(("domain|", "reverse|"))}

    def on_table(choice: str, text: str) -> bool:
        what, _, item = choice.partition("|")
        return item in names and (what == "reverse" or text in domains)

    unseen = {choice: text for choice, text in chosen.items() if not on_table(choice, text)}
    return {"names": names, "domains": domains, "chosen": chosen, "unseen": unseen, "problem": problem}


def _begin(kind: str) -> str:
    files, fields = _chosen_files(kind), _fields(kind)
    if typed("example"):
        _clear_example(kind, fields)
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


def _clear_example(kind: str, fields: list[Field]) -> None:
    """The example's values must not be analysed as if they belonged to the user's own file."""
    files = (one.name for one in fields if one.kind == "file")
    names = left_from(ANALYSES[kind].example, posted(), files)
    if left := [one for one in fields if one.name in names]:
        remember(example="", **{one.name: one.default for one in left})
        labels = listing(f"“{one.label}”" for one in left)
        raise FieldError(
            left[0].name,
            f"You chose a file of your own, so the example's entries were cleared from {labels}.",
            "Fill in your own where they apply, and go on.",
        )


def _item_choices(*, by_file: bool) -> dict[str, Any]:
    items = _items(posted())

    def ticked(prefix: str) -> dict[str, str]:
        chosen = {
            name.removeprefix(prefix): v for name, v in items["chosen"].items() if name.startswith(prefix)
        }
        return {name: v for name, v in chosen.items() if items["problem"] or name in items["names"]}

    choices: dict[str, Any] = {"reverse": list(ticked("reverse|"))}
    if by_file or not DOMAINS.read():
        return choices
    domains = {item: name for item, name in ticked("domain|").items() if name in DOMAINS.read()}
    if items["problem"]:
        raise items["problem"]
    if not domains or domains.keys() != set(items["names"]):
        raise FieldError(DOMAINS.name, "Now say which domain each item belongs to.")
    return choices | {"domains": domains}


def start(analysis: Analysis) -> str:
    arguments = app_state().analyses.arguments(analysis.record)
    if analysis.record.stopped:
        analysis.mark(None)
    app_state().jobs.start(analysis.number, perform, analysis, arguments)
    return url_for("analyses.result", number=analysis.number)


@pages.post("/items")
def items() -> Response:
    _chosen_files("bid")
    return page("items", items=_items(posted()))


@pages.route("/<int:number>", methods=BOTH)
def result(number: int) -> Response:
    job, analysis = awaited(number), found(app_state().analyses.get(number))

    def act() -> str:
        if typed("do") != "cancel":
            return start(analysis)
        if job and job.running:
            job.cancel()
            analysis.mark("cancelled")
        return url_for(".result", number=number)

    if response := submitted(act):
        return response
    record = analysis.record
    if job and job.state == "failed":
        g.error, g.posted = job.outcome, record.form | {"form": "ask"}
        g.blamed = blamed(job.outcome)
        return _form(record.kind, record.form)
    return page(
        "analysis",
        analysis=analysis,
        offer=ANALYSES[record.kind],
        job=job,
        subject=subject(analysis),
        state=state(analysis),
    )


@pages.get("/<int:number>/files/<name>")
def file(number: int, name: str) -> Response:
    analysis = found(app_state().analyses.get(number))
    found(name in analysis.downloads or None)
    return download(
        Download(f"{analysis.record.kind}-{number}-{name}", (analysis.folder / name).read_bytes())
    )
