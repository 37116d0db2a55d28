"""A session's details, trainees and pass rules, and session.toml itself."""

from contextlib import suppress
from pathlib import Path

from flask import Blueprint, Response, g, request

from calib.errors import InputError
from calib.web import session_fields as fields
from calib.web.forms import WAS, Field, FieldError, at_field, read, typed, uploads
from calib.web.home import about_trainees, roster_text, rule_curve, trainees
from calib.web.rules import RuleForm, offered
from calib.web.views import BOTH, changed, found, page, standing, submitted
from calib.workspace import editing

pages = Blueprint("settings", __name__)


@pages.route("/settings", methods=BOTH)
def details() -> Response:
    if response := submitted(_save):
        return response
    text = editing.settings_text(g.folder)
    return page("settings", fields=fields, text=text, seen=editing.version(text), roster=_roster(g.folder))


def _roster(folder: Path) -> str:
    with suppress(InputError):  # the page says why, as the session's problem
        return roster_text(editing.roster_rows(folder))
    return ""


def _save() -> str:
    match typed("form"):
        case "details":
            editing.change_settings(g.folder, read(fields.DETAILS, changed=True))
        case "logo":
            if not (logos := uploads("logo")):
                raise FieldError("logo", "Choose a picture.")
            editing.set_logo(g.folder, logos[0])
        case "statement":
            editing.change_settings(g.folder, read(fields.STATEMENT, changed=True), ("statement",))
        case "trainees":
            rows = trainees()
            editing.refuse_if_changed(_roster(g.folder), editing.version(typed(f"{WAS}trainees")))
            try:
                editing.set_roster(g.folder, rows)
            except InputError as error:
                raise about_trainees(error) from error
        case "text":
            with at_field("text"):
                editing.replace_settings(g.folder, f"{typed('text')}\n", typed("seen"))
    return changed(".details", "Saved.")


def _rules() -> dict[str, RuleForm]:
    known = standing().settings.known_indices()
    in_use = {name: RuleForm(name, known[name]) for name in standing().index_names}
    return in_use | {slot: rule for slot, rule in offered().items() if slot not in in_use}


@pages.route("/rules", methods=BOTH)
def rules() -> Response:
    def save() -> str:
        rule = _rules()[Field("slot", "Index", choices=Field.named(_rules()), required=True).read()]
        if typed("do") == "remove":
            editing.remove_index(g.folder, rule.slot)
            return changed(".rules", f"{rule.slot} is removed. You can add it again below.")
        if rule.slot in standing().index_names:
            editing.change_rule(g.folder, rule.slot, rule.changes())
        else:
            editing.add_index(g.folder, *rule.table())
        return changed(".rules", "The rule is saved, and applies to everyone.")

    assessment = standing().assessment
    cases = (
        {name: int(one.frame.counted.sum()) for name, one in assessment.scores.items()} if assessment else {}
    )
    return submitted(save) or page("rules", rules=_rules().values(), cases=cases)


@pages.post("/curve")
def curve() -> Response:
    return rule_curve(found(_rules().get(request.args.get("slot", ""))))
