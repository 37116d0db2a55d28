"""Findings, corrections, rulings and the log."""

from flask import Blueprint, Response, g

from calib.api import records
from calib.day.records import preview_repair
from calib.errors import InputError
from calib.report.explanations import criterion_rows
from calib.session.log import Log, LogEntry
from calib.session.people import resembling
from calib.session.record.keeping import lacks_entries
from calib.web.announcing import SIGNATURE, announced, edited, signer, take_up_proposal
from calib.web.forms import Field, FieldError, read, typed
from calib.web.views import BOTH, changed, page, paged, standing, submitted
from calib.workspace import editing, rosters
from calib.workspace.excerpts import finding_excerpts, finding_spot

pages = Blueprint("records", __name__)
pages.before_app_request(take_up_proposal)
ROUND = Field("round", "Round", "whole")


def _page(template: str, **context: object) -> Response:
    return page(template, signature=SIGNATURE, signer=signer(), **context)


def _logged(endpoint: str, entry: LogEntry, **values: str) -> str:
    return changed(endpoint, f"Logged as entry {entry.number}. {entry.summary.rstrip('.')}.", **values)


def _needed(name: str) -> str:
    return Field(name, name, required=True).read()


@pages.get("/findings")
def findings() -> Response:
    assessment = standing().verdicts
    listed = sorted(assessment.findings if assessment else [], key=lambda one: one.dismissal is not None)
    return page("findings", findings=paged(listed, 50))


@pages.route("/findings/<id>", methods=BOTH)
def finding(id: str) -> Response:
    if response := edited(lambda: _settle(id)):
        return response
    assessment = standing().verdicts
    one = next((one for one in assessment.findings if one.id == id), None) if assessment else None
    if assessment is None or one is None:
        return page("settled")
    before = assessment.trainee(one.trainee).indices.get(one.index or "") if one.trainee else None
    after = preview_repair(assessment, id) if one.repair else None
    everyone = (result.trainee for result in assessment.trainees if result.name != one.trainee)
    others = [other for other in everyone if other.listed or one.kind == "similar_name"]
    return _page(
        "finding",
        finding=one,
        excerpts=finding_excerpts(assessment.session, one),
        results=[
            (label, result, criterion_rows(result) if result.sat else [])
            for label, result in (("As it stands", before), ("After the repair", after))
            if result
        ],
        spot=finding_spot(assessment, one),
        others=[other.name for other in others],
        meant=one.about if one.kind == "similar_name" else resembling(one.trainee or "", others),
    )


def _settle(id: str) -> str:
    action = Field(
        "do", "", choices=dict.fromkeys(("accept", "dismiss", "enrol", "rename"), ""), required=True
    ).read()
    if action in ("accept", "dismiss"):
        settle = records.accept_repair if action == "accept" else records.dismiss_finding
        return _logged(".findings", settle(g.folder, id, **read(SIGNATURE)))
    name = standing().judged().finding(id).trainee or ""
    if action == "enrol":
        rosters.add_to_roster(g.folder, name)
        return changed(".findings", f"{name} is on the roster.")
    editing.change_settings(g.folder, {name: _needed("meant")}, ("names",))
    return changed(".findings", f"{name} is read as {typed('meant')}.")


@pages.route("/corrections", methods=BOTH)
def corrections() -> Response:
    then = ".findings" if typed("then") == "findings" else ".corrections"
    if response := announced(lambda: _logged(then, _amend())):
        return response
    now = standing()
    indices, issued = now.settings.known_indices(), now.session.log.outstanding() if now.session else {}
    frames = [one.frame for one in now.assessment.scores.values()] if now.assessment else []
    return _page(
        "corrections",
        round=ROUND,
        components=[part for name in now.index_names for part in indices[name].components],
        certificates=Field.listed({code: f"{entry.trainee}: {code}" for code, entry in issued.items()})
        if issued
        else {},
        has_items=not frames or any(frame.has_items for frame in frames),
        has_rounds=not frames or any(frame.rounds[1:] for frame in frames),
    )


def _amend() -> LogEntry:
    signed, index = read(SIGNATURE), typed("index") or None
    match typed("form"):
        case "score" | "standard" as whose:
            trainee = _needed("trainee") if whose == "score" else None
            if bool(typed("value")) == bool(typed("blank")):
                raise FieldError("value", "Give the right score, or tick the box to leave it blank.")
            place = {"component": typed("component"), "item": typed("item"), "round": ROUND.read()}
            return records.correct_score(
                g.folder, trainee, _needed("case"), typed("value"), index=index, **place, **signed
            )
        case "exclude":
            return records.exclude_case(g.folder, _needed("case"), index=index, **signed)
        case "ruling":
            verdict = Field("verdict", "Verdict", required=True).read()
            return records.decide(g.folder, _needed("trainee"), _needed("index"), verdict, **signed)
        case "revoke":
            return records.revoke_certificate(g.folder, _needed("code"), **signed)
    raise InputError("There is no such correction.")


@pages.route("/log", methods=BOTH)
def log() -> Response:
    def undo() -> str:
        number = Field("entry", "Entry", "whole", required=True).read()
        return _logged(".log", records.undo(g.folder, number, **read(SIGNATURE)))

    def restore() -> str:
        return _logged(".log", records.restore_log(g.folder, **read(SIGNATURE)))

    if response := submitted(restore) if typed("form") == "restore" else announced(undo):
        return response
    whole = Log(records.log_entries(g.folder))
    decisions, undone = whole.amendments(), {entry.undoes for entry in whole.entries}
    in_force = {
        str(entry.number): f"{entry.number}. {entry.summary[:110]}"
        for entry in decisions[::-1]
        if entry.number not in undone and entry.kind not in ("undo", "restore")
    }
    entries = paged((whole.entries if typed("all") else decisions)[::-1])
    return _page(
        "log", entries=entries, lacking=lacks_entries(g.folder), in_force=in_force and Field.listed(in_force)
    )
