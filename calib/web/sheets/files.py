"""A session's files: adding them, seeing how they were read, and typing one in."""

from collections import defaultdict
from dataclasses import replace

from flask import Blueprint, Response, g, make_response, redirect, request, url_for

from calib.day.blanks import has_blanks
from calib.errors import InputError
from calib.session.findings import Finding
from calib.session.indices import built_in
from calib.sheets.entries import SheetReading
from calib.sheets.grids import read_content, read_sheets
from calib.web import session_fields as fields
from calib.web.announcing import edited
from calib.web.forms import Field, FieldError, given, read, typed, uploads
from calib.web.sheets.saying import statements
from calib.web.views import BOTH, Confirmation, changed, download, page, paged, standing
from calib.wording import count, listing
from calib.workspace import downloads, editing, typed_sheets
from calib.workspace import uploads as files
from calib.workspace.reading import score_sheets
from calib.workspace.reading.statements import Answer, answers

pages = Blueprint("sheets", __name__)
MOST_ASKED = 10
PAPERS = {"": "What the session's sheets have", "on": "Components", "off": "Totals"}
GRID = [
    Field("round", "Round", "whole", default="1", more=True),
    Field("first_case", "First case on the paper", hint="Left empty, it follows the seating plan."),
    Field("cases", "Cases", "whole", "Used only if the session has no cases yet.", default="30", more=True),
    Field("components", "The paper has", "choice", choices=PAPERS),
]
SETTLED = {
    "replace": "The new file is in use, and the earlier one is set aside.",
    "both": "Both files are in use.",
    "discard": "The earlier file stays in use, and the new one is set aside.",
}


def add_files() -> str:
    sent = uploads("files")
    if not sent:
        raise FieldError("files", "Choose at least one file.")
    receipt = files.add_sheets(g.folder, sent)
    lines = [f"Added {count(len(receipt.added), 'file')}."] * bool(receipt.added)
    lines += ["The blank workbook for the standard is set aside."] * receipt.took_blanks_place
    lines += [f"Here already, and unchanged: {listing(receipt.unchanged, 5)}."] * bool(receipt.unchanged)
    return changed("room.verdicts", Confirmation(lines, receipt.refused, receipt.added))


def _act() -> str:
    match typed("do"):
        case "replace" | "both" | "discard" as choice:
            editing.forget_lost_tabs(g.folder, files.settle(g.folder, typed("held"), choice))
            return changed("room.verdicts", SETTLED[choice])
        case "aside":
            editing.remove_file(g.folder, typed("file"))
            return changed(".all_files", f"{typed('file')} is set aside. You can bring it back below.")
        case "back":
            editing.restore_file(g.folder, typed("held"))
            return changed(".all_files", "The file is back.")
    return add_files()


def readings_by_file() -> dict[str, list[SheetReading]]:
    readings = defaultdict(list)
    for reading in standing().readings:
        readings[reading.file].append(reading)
    return readings


@pages.route("/sheets", methods=BOTH)
def all_files() -> Response:
    if response := edited(_act):
        return response
    return page(
        "sheets",
        files=paged(files.input_files(g.folder), 50),
        readings=readings_by_file(),
        set_aside=files.held_files(g.folder, files.SET_ASIDE),
        handouts=has_blanks(g.folder),
    )


@pages.route("/sheets/file", methods=BOTH)
def one_file() -> Response:
    name, tab = request.args.get("name", ""), request.args.get("tab", "")
    path, key = files.input_file(g.folder, name), f"{name}!{tab}" if tab else name

    def settle() -> str:
        if typed("form") == "roles":
            score_sheets.save(g.folder, statements())
        else:
            editing.change_settings(g.folder, read(fields.SHEET, changed=True), ("sheet", key))
        return changed(".one_file", "Saved. The sheet was read again.", name=name, tab=tab or None)

    if response := edited(settle):
        return response
    unsaved = statements()
    now = score_sheets.tried(standing(), unsaved)
    preview, hint = score_sheets.file_preview(now, name, tab), standing().settings.sheet.get(key)
    problem = now.problem if now.problem and (unsaved or now.problem.file == name) else None
    findings = now.assessment.open_findings if now.assessment else []
    return page(
        "sheet",
        name=name,
        chosen=tab,
        tabs=[sheet.name for sheet in read_sheets(path, name) if sheet.name] if preview.tabs else [],
        preview=replace(preview, problem=problem if problem and problem.file == name else None),
        problem=problem if unsaved else None,
        questions=[one for one in findings if one.kind == "question" and _is_about(one, name)][:MOST_ASKED],
        unsaved=unsaved,
        left_out=score_sheets.left_out_by(now.settings, name),
        outcome=now.verdicts,
        fields=fields.SHEET,
        hint=hint.model_dump() if hint else {},
    )


def _is_about(finding: Finding, file: str) -> bool:
    return any(cell.file == file for cell in finding.cells)


def session_answers(said: Finding | InputError) -> list[Answer]:
    return answers(said.ways, list(standing().settings.index) or list(built_in()))


@pages.route("/sheets/answer", methods=BOTH)
def answer() -> Response:
    """For the buttons beside a question, on whichever page it is shown."""

    def save() -> str:
        score_sheets.save(g.folder, statements())
        return changed("room.verdicts", "Saved. The sheets were read again.")

    response = edited(save)
    if "error" in g:
        raise g.error
    return response or make_response(redirect(url_for("room.verdicts")))


@pages.get("/sheets/original")
def original() -> Response:
    path = files.input_file(g.folder, request.args.get("name", ""))
    return download(downloads.Download(path.name, read_content(path)))


@pages.route("/type", methods=BOTH)
def type_in() -> Response:
    """The address says whose sheet it is, and the form holds the scores."""
    if "index" not in request.args:
        return page("whose", fields=GRID, problem=None)
    try:
        trainee = None if typed("whose") == "standard" else typed("trainee")
        options = read(GRID) | {"components": {"on": True, "off": False}.get(typed("components"))}
        grid = typed_sheets.grid_for(g.folder, typed("index"), trainee, **given(options))
    except InputError as error:
        if request.method == "POST":
            raise  # its page keeps the scores, to be sent again
        return page("whose", fields=GRID, problem=error)
    names = {spot: "|".join(spot[:3]) for spot in grid.spots}
    scores = {spot: typed(f"score|{name}") for spot, name in names.items()}

    def save() -> str:
        sent = (
            name.removeprefix("score|") for name in request.form if name.startswith("score|") and typed(name)
        )
        if lost := sorted(set(sent) - set(names.values())):
            problem = (
                f"Nothing was saved: the grid has changed, and has no place for {count(len(lost), 'score')}."
            )
            raise InputError(problem, "Go back to see what you typed, and check the session's cases.")
        typed_sheets.save_grid(g.folder, grid, scores, typed("seen"))
        blank = sum(not score for score in scores.values())
        warnings = [f"{count(blank, 'score')} left blank."] * bool(blank)
        said = f"Saved {grid.name} for {grid.trainee or 'the standard'}."
        return changed(".type_in", Confirmation([said], warnings), last=grid.name)

    return edited(save) or page(
        "grid", grid=grid, names=names, faults=grid.faults(scores) if "error" in g else {}
    )
