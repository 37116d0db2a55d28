"""The list of sessions, and starting one."""

from collections.abc import Sequence
from typing import Any

from flask import Blueprint, Response, g, request

from calib.day.cases import cases_in
from calib.day.examples import DEFAULT_EXAMPLE
from calib.day.new import ROSTER_FILE
from calib.errors import InputError
from calib.session.protocols import Protocol, protocol_called, protocols
from calib.sheets.roster import Row
from calib.web import session_fields as fields
from calib.web.forms import FieldError, at_field, given, read, remember, typed
from calib.web.rules.form import RuleForm, offered
from calib.web.sheets.saying import chosen_roster, roster_is_taken
from calib.web.views import BOTH, Confirmation, app_state, changed, done, found, page, submitted
from calib.workspace import indices, rosters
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
    protocol = _protocol()
    return submitted(_start) or page(
        "new", fields=fields, rules=offered(protocol).values(), protocol=protocol, protocols=protocols()
    )


def _protocol() -> Protocol | None:
    return protocol_called(typed("protocol")) if typed("protocol") else None


def _start() -> str:
    roster, replaced = trainees()
    occasion, blanks = given(read(fields.THE_DAY)), given(read(fields.BLANKS))
    tables: dict[str, dict[str, Any]] = {}
    for rule in (rule for slot, rule in offered(_protocol()).items() if typed(f"use.{slot}")):
        name, table = rule.table()
        if name in tables:
            raise FieldError(f"{rule.slot}.name", f"{name} is ticked already.", "Give another name.")
        tables[name] = table
    if not tables:
        raise FieldError("use", "Tick at least one index.")
    blanks["cases"] = _cases()
    blanks["rounds"] = int(blanks.get("rounds", 1))
    try:
        key = app_state().workspace.start(roster=roster, indices=tables, **occasion, **blanks)
    except InputError as error:
        raise about_trainees(error) from error
    return done("room.verdicts", Confirmation(["The session is ready."], replaced), key=key)


def _cases() -> int | list[str]:
    return cases_in(typed("cases") or "30")


def trainees(earlier: Sequence[Row] = (), *, from_sheets: bool = False) -> tuple[list[Row], list[str]]:
    """Those typed, with the spreadsheet laid over them, and what it replaced.

    With `from_sheets`, the `earlier` names are no more than what the sheets say.
    """
    try:
        rows = rosters.from_text(typed(fields.TRAINEES.name), earlier)
    except InputError as error:
        raise about_trainees(error) from error
    replaced: list[str] = []
    upload, said, _ = chosen_roster()
    if upload:
        with at_field(fields.ROSTER.name):
            uploaded = rosters.roster_in(upload, said)
            if from_sheets:
                others = rosters.others_than(uploaded, earlier)
                rows = [row for row in rows if row in others or row not in earlier]
            rows, replaced = rosters.merged(rows, uploaded)
        remember(trainees=rosters.as_text(rows))
        roster_is_taken()
    return rows, replaced


def about_trainees(error: InputError) -> InputError:
    """The typed list is checked as a workbook, whose cells mean nothing to the person who typed it."""
    if error.file != ROSTER_FILE:
        return error
    return FieldError(fields.TRAINEES.name, error.problem, error.remedy)


@pages.post("/curve/<slot>")
def curve(slot: str) -> Response:
    return rule_curve(found(offered(_protocol()).get(slot)))


def rule_curve(rule: RuleForm) -> Response:
    """The chance of passing under the rule as it stands in the form."""
    from calib.analyses.plan.job import preview_rule
    from calib.analyses.plan.report import curve_chart, raters_table
    from calib.report.explanations import rule_in_words

    try:
        cases = asked if isinstance(asked := _cases(), int) else len(asked)
        table = rule.index.table() | rule.changes()
        index = indices.rule_as_index(rule.label, table)
        if index.protocol and not index.requirements:
            return page(
                "curve", problem="Type your protocol's thresholds. Until then, nobody gets a verdict."
            )
        curves, raters = preview_rule(index, cases)
        rates = raters and raters_table(index, raters)
        return page("curve", words=rule_in_words(index), curve=curve_chart(curves), rates=rates, problem=None)
    except InputError as error:
        return page("curve", problem=f"{error.problem} {error.remedy or ''}")
