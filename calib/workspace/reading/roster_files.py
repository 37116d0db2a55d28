"""A list of trainees from a spreadsheet, as it is read."""

from collections.abc import Mapping, Sequence
from typing import Any

from calib.errors import InputError
from calib.sheets.cells import name_key
from calib.sheets.grids import Sheet
from calib.sheets.roster import Person, read_roster, split_indices
from calib.workspace.reading.previews import HEADING, IGNORED, Choices, FilePreview, Roles, tab_preview
from calib.workspace.reading.statements import RoleStatement, answers, declared_as

PEOPLE = Choices(
    {"columns.trainee": "Names", "columns.case": "IDs", "columns.index": "Indices", "ignore": "Leave out"},
    {"trainees": "A person", "ignore": "Leave out"},
    names={"case": "ID", "label": "Kept"},
)


def roster_tab(sheets: Sequence[Sheet], said: Mapping[str, Any]) -> Sheet:
    wanted = [name_key(said["tab"])] if said.get("tab") else ["roster", "trainees"]
    return next((sheet for sheet in sheets if name_key(sheet.name or "") in wanted), sheets[0])


def roster_preview(sheets: Sequence[Sheet], said: Mapping[str, Any], key: str = "") -> FilePreview:
    """`key` names one that lies in a session, whose tab is not the user's to choose."""
    sheet, roles, problem = roster_tab(sheets, said), Roles(), None
    try:
        roles = _roles(sheet, read_roster(sheet, said=said), said)
    except InputError as error:
        problem = error
    others = [RoleStatement("tab", (one.name or "",)) for one in sheets if one is not sheet and not key]
    offered = answers(problem.ways) if problem else []
    return FilePreview(sheet.file, [tab_preview(sheet, roles, said, key)], PEOPLE, problem, offered, others)


def _roles(sheet: Sheet, people: Sequence[Person], said: Mapping[str, Any]) -> Roles:
    if not people:
        return Roles()
    by_row = {person.cell.row: person for person in people}
    *_, header = [sheet.rows[0], *(row for row in sheet.rows if row[0].row < min(by_row))]
    theirs = [(by_row[row[0].row], row) for row in sheet.rows if row[0].row in by_row]
    columns = {}
    for at, heading in enumerate(header):
        texts = [(person, row[at].label()) for person, row in theirs if not row[at].blank]
        if heading.text in people[0].others:
            columns[heading.column] = "label"
        elif not texts or declared_as(said, heading.text) == "ignore":
            columns[heading.column] = IGNORED
        elif all(text == person.id for person, text in texts):
            columns[heading.column] = "case"
        elif all(split_indices(text) == person.indices for person, text in texts):
            columns[heading.column] = "index"
        else:
            columns[heading.column] = "name" if texts[0][1] in texts[0][0].name else "label"
    return Roles({header[0].row: HEADING} | dict.fromkeys(by_row, "trainee"), columns)
