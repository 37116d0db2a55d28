"""The list of sessions, and starting one."""

from typing import Any

from flask import Blueprint, Response, g, request

from calib.day.examples import DEFAULT_EXAMPLE
from calib.day.new import ROSTER_FILE
from calib.errors import InputError
from calib.sheets.cells import name_key
from calib.web import session_fields as fields
from calib.web.forms import FieldError, at_field, given, read, remember, typed, uploads, words
from calib.web.rules import RuleForm, offered
from calib.web.views import BOTH, app_state, changed, done, found, page, submitted
from calib.workspace import editing
from calib.workspace.sessions import example_sessions

pages = Blueprint("home", __name__)


@pages.route("/", methods=BOTH)
def sessions() -> Response:
    workspace = app_state().workspace

    def open_example() -> str:
        key = workspace.open_example(typed("example"))
        return _enter(key, "This is an example. Its trainees and scores are simulated.")

    def adopt() -> str:
        key = workspace.adopt(request.form.getlist("file"))
        return _enter(key, f"This session works on a copy, in the folder {key}. The original stays as it is.")

    return submitted(adopt if typed("form") == "loose" else open_example) or page(
        "home",
        loose=workspace.loose_files(),
        sessions=workspace.sessions(),
        examples=example_sessions(),
        demo=DEFAULT_EXAMPLE,
        root=workspace.root,
    )


def _enter(key: str, notice: str) -> str:
    g.key, g.folder = key, app_state().workspace.folders()[key]
    return changed("room.verdicts", notice)


@pages.route("/new", methods=BOTH)
def new() -> Response:
    return submitted(_start) or page("new", fields=fields, rules=offered().values())


def _start() -> str:
    roster = trainees()
    occasion, blanks = given(read(fields.OCCASION)), given(read(fields.BLANKS))
    indices: dict[str, dict[str, Any]] = {}
    for rule in (rule for slot, rule in offered().items() if typed(f"use.{slot}")):
        name, table = rule.table()
        if name in indices:
            raise FieldError(f"{rule.slot}.name", f"{name} is ticked already.", "Give another name.")
        indices[name] = table
    if not indices:
        raise FieldError("use", "Tick at least one index.")
    blanks["cases"] = _cases()
    blanks["rounds"] = int(blanks.get("rounds", 1))
    try:
        key = app_state().workspace.start(roster=roster, indices=indices, **occasion, **blanks)
    except InputError as error:
        raise about_trainees(error) from error
    return done("room.verdicts", "The session is ready.", key=key)


def _cases() -> int | list[str]:
    """How many, or their IDs."""
    text = typed("cases") or "30"
    return int(text) if text.isdecimal() and len(text) < 10 else words(text)


def trainees() -> list[list[str]]:
    """Those typed, and then any others in the spreadsheet."""
    rows: list[list[str]] = fields.TRAINEES.read() or []
    for upload in uploads(fields.ROSTER.name):
        known = {name_key(row[0]) for row in rows}
        with at_field(fields.ROSTER.name):
            rows += [row for row in editing.roster_in(upload) if name_key(row[0]) not in known]
        remember(trainees=roster_text(rows))
    return rows


def roster_text(rows: list[list[str]]) -> str:
    return "\n".join("; ".join(row).rstrip("; ") for row in rows)


def about_trainees(error: InputError) -> InputError:
    """The typed list is checked as a workbook, whose cells mean nothing to the person who typed it."""
    if error.file != ROSTER_FILE:
        return error
    return FieldError(fields.TRAINEES.name, error.problem, error.remedy)


@pages.post("/curve/<slot>")
def curve(slot: str) -> Response:
    return rule_curve(found(offered().get(slot)))


def rule_curve(rule: RuleForm) -> Response:
    """The chance of passing under the rule as it stands in the form."""
    from calib.analyses.plan.job import preview_rule
    from calib.analyses.plan.report import curve_chart, raters_table
    from calib.report.explanations import rule_in_words

    cases = asked if isinstance(asked := _cases(), int) else len(asked)
    try:
        table = rule.index.table() | rule.changes()
        index = editing.rule_as_index(rule.label, table)
        curves, raters = preview_rule(index, cases)
        rates = raters and raters_table(index, raters)
        return page("curve", words=rule_in_words(index), curve=curve_chart(curves), rates=rates, problem=None)
    except InputError as error:
        return page("curve", problem=f"{error.problem} {error.remedy or ''}")
