"""Starting a session: its settings, blank sheets and seating plan, afresh or as a resit."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from calib.day.blanks import Blanks, Form
from calib.day.cases import case_ids
from calib.day.new import (
    STANDARD_FILE,
    indices_meant,
    titled,
    unused_folder,
    write_session,
)
from calib.day.resits import further_columns, resit_settings, standard_rows, still_to_pass
from calib.errors import InputError
from calib.report.pages import Written
from calib.session.assessment import assess
from calib.session.folder import TEMPLATES, open_session
from calib.session.people import People
from calib.session.settings import check_settings
from calib.sheets.cells import name_key
from calib.sheets.roster import read_roster
from calib.sheets.writing import workbook_bytes


def new_session(
    folder: Path | str,
    *,
    indices: Sequence[str] | Mapping[str, Mapping[str, Any]] = ("PAR", "ICON"),
    cases: int | Sequence[str] = 30,
    trainees: Sequence[str] = (),
    roster: Path | str | None = None,
    components: bool = False,
    items: Sequence[str] = (),
    rounds: int = 1,
    pdf: bool = True,
    **settings: Any,
) -> Written:
    """`indices` are built-in names, or tables as in session.toml. `settings` are its top-level keys."""
    folder = unused_folder(folder)
    typed = indices if isinstance(indices, Mapping) else {name: {} for name in indices}
    tables = {name: dict(table) for key, table in typed.items() for name in indices_meant(key, table)}
    given = {key: value for key, value in settings.items() if value is not None} | {"index": tables}
    checked = check_settings(given)
    if not checked.index:
        raise InputError("A session needs an index.", "Name at least one, such as PAR.")
    if twice := [name for name, n in Counter(map(name_key, trainees)).items() if n > 1]:
        raise InputError(f'Two trainees are called "{twice[0]}".', "Add an initial to one of the names.")
    listed = read_roster(roster) if roster else []
    people = People(checked, listed, filter(str.strip, trainees)).everyone
    forms = dict.fromkeys(checked.index, Form(case_ids(cases), components, items, rounds))
    files = {STANDARD_FILE: Blanks(checked, people, forms).standard_workbook()}
    return write_session(folder, given, people, forms, files, pdf, {one.name: one.others for one in listed})


def new_resit(folder: Path | str, earlier: Path | str, *, pdf: bool = True, **settings: Any) -> Written:
    """Take over an earlier session's rules and standard, for the trainees and indices not passed."""
    folder, assessment = unused_folder(folder), assess(open_session(earlier))
    people = still_to_pass(assessment)
    given = resit_settings(assessment, people) | {
        key: value for key, value in settings.items() if value is not None
    }
    forms = {}
    for name in given["index"]:
        frame = assessment.scores[name].frame
        cases = [case for case in frame.cases if case not in frame.excluded]
        by_parts = any(spot.component for spot in assessment.scores[name].standard.paper.cells)
        forms[name] = Form(cases, by_parts, frame.items if frame.has_items else (), len(frame.rounds))
    session = assessment.session
    files = {name: content for name, content in session.files.items() if name.startswith(f"{TEMPLATES}/")}
    if session.settings.logo:
        files[session.settings.logo] = session.named(session.settings.logo)
    tabs = {name: titled(name, "Standard", standard_rows(assessment.scores[name])) for name in forms}
    files[STANDARD_FILE] = workbook_bytes(tabs)
    return write_session(folder, given, people, forms, files, pdf, further_columns(session))
