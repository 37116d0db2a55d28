"""Starting a session: its settings, blank sheets and seating plan, afresh, like another, or as a resit."""

import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from calib.analyses.options import Columns, declared_columns
from calib.day.blanks import Blanks, Form
from calib.day.carrying import (
    carried_files,
    carried_forms,
    carried_settings,
    copy_cases,
    left_behind,
    overridden,
    sparing,
    standard_rows,
)
from calib.day.cases import case_ids, duplicated
from calib.day.new import (
    ORTHODONTIC,
    STANDARD_FILE,
    index_tables,
    titled,
    unused_folder,
    write_session,
)
from calib.day.resits import further_columns, resit_settings, room_as_standard, still_to_pass
from calib.day.showings import note_origin
from calib.errors import InputError
from calib.remedies import UseOption
from calib.report.pages import Written
from calib.session.folder import Session, open_session
from calib.session.gathering import Papers, gather
from calib.session.people import People, Trainee
from calib.session.protocols import protocol_called
from calib.session.settings import Settings, check_settings
from calib.sheets.cells import name_key
from calib.sheets.roster import Row, read_roster
from calib.sheets.writing import workbook_bytes


def new_session(
    folder: Path | str,
    *,
    protocol: str | None = None,
    indices: Sequence[str] | Mapping[str, Mapping[str, Any]] | None = None,
    cases: int | Sequence[str] | None = None,
    trainees: Sequence[str] = (),
    roster: Path | str | None = None,
    column: Columns = (),
    components: bool = False,
    items: Sequence[str] = (),
    rounds: int | None = None,
    duplicates: int | None = None,
    pdf: bool = True,
    **settings: Any,
) -> Written:
    """`indices` are built-in names, or tables as in session.toml. `settings` are its top-level keys.

    The default is PAR and ICON on 30 cases, scored once. A `protocol` (caries, anthropometry or rating-scale)
    brings its own indices, cases and rounds, but no threshold: give those as `indices={"Caries": {...}}`,
    or later. `duplicates` is how many of the cases come again in later rounds. `column` says what the
    roster's headings mean, such as `{"trainee": ["Prénom", "Nom"], "case": "Matricule"}`.
    """
    folder, start = unused_folder(folder), protocol_called(protocol) if protocol else ORTHODONTIC
    tables = index_tables(start, indices, items)
    given = {key: value for key, value in settings.items() if value is not None} | {"index": tables}
    checked = check_settings(given)
    if not checked.index:
        raise InputError("A session needs an index.", "Name at least one, such as PAR.")
    people, further = _people(checked, trainees, roster, column)
    ids = case_ids(start.cases if cases is None else cases)
    rounds = rounds or (2 if duplicates else start.rounds)
    again = duplicated(ids, rounds, duplicates, start.duplicates)
    forms = dict.fromkeys(checked.index, Form(ids, components, items, rounds, again))
    standard = Blanks(checked, people, forms).standard_workbook()
    files = {STANDARD_FILE: standard} if standard else {}
    return write_session(folder, given, people, forms, files, pdf, further)


def _people(
    settings: Settings, trainees: Sequence[str], roster: Path | str | None, column: Columns
) -> tuple[list[Trainee], dict[str, Row]]:
    """And the roster's other columns, by name."""
    if twice := [name for name, n in Counter(map(name_key, trainees)).items() if n > 1]:
        raise InputError(f'Two trainees are called "{twice[0]}".', "Add an initial to one of the names.")
    listed = (
        read_roster(roster, said={"columns": declared_columns(column)}, spelt=_as_option) if roster else []
    )
    people = People(settings, listed, filter(str.strip, trainees)).everyone
    return people, {one.name: one.others for one in listed}


def _as_option(way: UseOption, _file: str) -> UseOption | None:
    """There are no settings yet. Any question but that of the columns is answered in the file itself."""
    headings = (shlex.quote(f"trainee={one}") for one in shlex.split(way.example))
    return UseOption.repeated("column", headings) if way.name == "column" else None


def new_like(
    folder: Path | str,
    earlier: Path | str,
    *,
    trainees: Sequence[str] = (),
    roster: Path | str | None = None,
    column: Columns = (),
    pdf: bool = True,
    **settings: Any,
) -> Written:
    """Start the next course with an earlier one's settings, corrected standard, pictures and templates.

    It has none of the earlier people, date or log, and an ID of its own. `settings` replace the earlier ones.
    """
    folder, session = unused_folder(folder), open_session(earlier)
    papers = gather(session).papers
    carried = carried_settings(session.settings, {name: own.index for name, own in papers.items()})
    if session.settings.resit and "title" in carried:
        carried["title"] = session.settings.resit.of
    if "ignore" in carried:
        carried["ignore"] = sparing(carried["ignore"], STANDARD_FILE)
    given, forms = overridden(carried, settings), carried_forms(session, papers)
    people, further = _people(check_settings(given), trainees, roster, column)
    written = _write_later(folder, session, papers, given, people, forms, pdf, further)
    notes = [*left_behind(session, papers, given), *written.notes]
    if session.settings.shows_standard and not (people or given.get("practice")):
        notes.append("The earlier session shows the standard of these cases. Test only others on them.")
    return replace(written, notes=notes)


def new_resit(folder: Path | str, earlier: Path | str, *, pdf: bool = True, **settings: Any) -> Written:
    """Take over an earlier session's rules and standard, for the trainees and indices not passed."""
    from calib.session.assessment import assess

    folder, assessment = unused_folder(folder), assess(open_session(earlier))
    people, session = still_to_pass(assessment), assessment.session
    given = overridden(resit_settings(assessment, people), settings)
    papers = {name: own for name, own in gather(session).papers.items() if name in given["index"]}
    forms = carried_forms(session, papers)
    notes = []
    for name in [name for name, own in papers.items() if own.index.standard]:
        papers[name] = room_as_standard(assessment, papers[name])
        del given["index"][name]["standard"]
        notes.append(
            f"Those who resit cannot be each other's standard, so that of {name} is the earlier room's."
        )
    written = _write_later(folder, session, papers, given, people, forms, pdf, further_columns(session))
    return replace(written, notes=[*notes, *written.notes])


def _write_later(
    folder: Path,
    earlier: Session,
    papers: Mapping[str, Papers],
    given: dict[str, Any],
    people: Sequence[Trainee],
    forms: Mapping[str, Form],
    pdf: bool,
    further: Mapping[str, Row],
) -> Written:
    from calib.api.run import reused_cases  # slow to import, and a fresh session needs none of it

    files = carried_files(earlier, given)
    if tabs := {
        name: titled(name, "Standard", standard_rows(own, forms[name]))
        for name, own in papers.items()
        if not own.index.standard
    }:
        files[STANDARD_FILE] = workbook_bytes(tabs)
    written = write_session(folder, given, people, forms, files, pdf, further)
    copy_cases(earlier, folder)
    note_origin(folder, earlier.path)
    return replace(written, notes=[*written.notes, *reused_cases(folder)])
