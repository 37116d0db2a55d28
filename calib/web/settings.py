"""A session's details, trainees and pass rules, and session.toml itself."""

from contextlib import suppress

from flask import Blueprint, Response, g, request

from calib.day.cases import cases_in, cases_text
from calib.errors import InputError
from calib.sheets.roster import Row
from calib.web import session_fields as fields
from calib.web.announcing import edited
from calib.web.forms import WAS, Field, at_field, read, typed, uploads
from calib.web.home import about_trainees, rule_curve, trainees
from calib.web.rules.form import RuleForm, offered
from calib.web.views import BOTH, Confirmation, changed, done, found, page, standing
from calib.wording import count, listing
from calib.workspace import cases, editing, indices, logos, rosters
from calib.workspace.summaries import HIDDEN, hide
from calib.workspace.uploads import put

pages = Blueprint("settings", __name__)


@pages.route("/settings", methods=BOTH)
def details() -> Response:
    if response := edited(_save):
        return response
    text, listed = editing.settings_text(g.folder), cases.listed_cases(g.folder)
    return page(
        "settings",
        fields=fields,
        text=text,
        seen=editing.version(text),
        roster=rosters.as_text(_roster()),
        pictures={key: logos.preview(g.folder, standing().settings, key) for key in logos.PICTURES},
        cases=listed and cases_text(listed),
        hidden=(g.folder / HIDDEN).exists(),
    )


def _roster() -> list[Row]:
    """A first list starts with everyone who has a sheet."""
    with suppress(InputError):  # the page says why, as the session's problem
        if standing().session or standing().settings.roster:
            return rosters.roster_rows(g.folder) or rosters.named(standing().names)
    return []


def _save() -> str:
    match typed("form"):
        case "details":
            return changed(".details", _save_details())
        case "statement":
            editing.change_settings(g.folder, read(fields.STATEMENT, changed=True), ("statement",))
        case "trainees":
            return changed(".details", _save_trainees())
        case "cases":
            return changed(".details", _save_cases())
        case "text":
            with at_field("text"):
                editing.replace_settings(g.folder, f"{typed('text')}\n", typed("seen"))
        case "hide":
            hide(g.folder, True)
            return done("home.sessions", "The session is now under Hidden sessions.")
        case "show":
            hide(g.folder, False)
            return done("home.sessions", "The session is listed again.")
        case _:
            raise InputError("Nothing was saved, since this page is out of date.", "Open it again.")
    return changed(".details", "Saved.")


def _save_details() -> Confirmation:
    changes, before, files = read(fields.DETAILS, changed=True), standing().settings, {}
    for key, removal in fields.REMOVALS.items():
        if removal.read():
            changes[key] = None
        for picture in uploads(key)[:1]:
            with at_field(key):
                changes[key] = logos.logo_file(picture, key)
            files[changes[key]] = picture.content
    warnings = []
    if before.signature and before.trainer and "trainer" in changes and "signature" not in changes:
        changes["signature"] = None
        warnings.append("The signature is removed, since the trainer changed. Add it again if it is theirs.")
    editing.change_settings(g.folder, changes)
    for name, content in files.items():
        put(g.folder, name, content)
    return Confirmation(["Saved."], warnings)


def _save_trainees() -> Confirmation:
    before, first = _roster(), not standing().settings.roster
    editing.refuse_if_changed(rosters.as_text(before), editing.version(typed(f"{WAS}trainees")))
    rows, warnings = trainees(before, from_sheets=first)
    try:
        rosters.set_roster(g.folder, rows)
    except InputError as error:
        raise about_trainees(error) from error
    g.pop("standing")
    gathered = standing().gathered
    if rows and gathered and (unlisted := [one.name for one in gathered.people.everyone if not one.listed]):
        warnings.append(f"On a sheet, but not on the list: {listing(unlisted, 5)}. Findings asks about each.")
    return Confirmation([f"Saved. The list has {count(len(rows), 'trainee')}."], warnings)


def _save_cases() -> Confirmation:
    with at_field(fields.CASES.name):
        editing.refuse_if_changed(
            cases_text(cases.listed_cases(g.folder)), editing.version(typed(f"{WAS}cases"))
        )
        cases.set_cases(g.folder, cases_in(fields.CASES.read()))
    size = count(len(cases.listed_cases(g.folder)), "case")
    said = f"The blank sheets have {size}. Fetch them again under Sheets."
    return Confirmation([said], ["Any new case needs its standard score."] * bool(standing().with_standard))


def _rules() -> dict[str, RuleForm]:
    known = standing().settings.known_indices()
    in_use = {name: RuleForm(name, known[name]) for name in standing().index_names}
    return in_use | {slot: rule for slot, rule in offered().items() if slot not in in_use}


@pages.route("/rules", methods=BOTH)
def rules() -> Response:
    def save() -> str:
        rule = _rules()[Field("slot", "Index", choices=Field.named(_rules()), required=True).read()]
        if typed("do") == "remove":
            aside = indices.remove_index(g.folder, rule.slot)
            said = [f"{rule.slot} is removed, and no tab of that name is read. You can add it again below."]
            said += ["Its typed standard is set aside, and can be brought back under Sheets."] * bool(aside)
            return changed(".rules", Confirmation(said))
        if rule.slot in standing().index_names:
            indices.change_rule(g.folder, rule.slot, rule.changes())
        else:
            indices.add_index(g.folder, *rule.table())
        return changed(".rules", "The rule is saved, and applies to everyone.")

    assessment = standing().assessment
    sizes = (
        {name: int(one.frame.counted.sum()) for name, one in assessment.scores.items()} if assessment else {}
    )
    sizes = dict.fromkeys(standing().index_names, len(cases.listed_cases(g.folder))) | sizes
    return edited(save) or page("rules", rules=_rules().values(), cases=sizes)


@pages.post("/curve")
def curve() -> Response:
    return rule_curve(found(_rules().get(request.args.get("slot", ""))))
