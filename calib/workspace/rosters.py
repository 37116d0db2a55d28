"""Editing the list of trainees, as text or from a spreadsheet. Every column of it is kept."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path

from calib.day.new import ROSTER_FILE, roster_workbook
from calib.errors import InputError
from calib.session.folder import said_of_roster
from calib.session.people import People, Trainee, resembling
from calib.sheets.cells import heading_key, name_key
from calib.sheets.grids import read_sheets
from calib.sheets.roster import ID, NAME, OWN_COLUMNS, Row, read_roster
from calib.workspace.editing import change_settings, current_settings
from calib.workspace.reading.roster_files import roster_tab
from calib.workspace.reading.statements import Said
from calib.workspace.uploads import Upload, put, set_aside


def roster_rows(folder: Path) -> list[Row]:
    settings = current_settings(folder)
    listed = read_roster(folder / settings.roster, said=said_of_roster(settings)) if settings.roster else []
    return [person.row for person in listed]


def named(names: Sequence[str]) -> list[Row]:
    return [dict.fromkeys(OWN_COLUMNS, "") | {NAME: name} for name in names]


def roster_in(upload: Upload, said: Said | None = None) -> list[Row]:
    sheet = roster_tab(read_sheets(upload.name, content=upload.content), said or {})
    return [person.row for person in read_roster(sheet, said=said)]


def as_text(rows: Sequence[Row]) -> str:
    """A line for each person. A line of headings comes first if there are more than the usual columns."""
    headings = list(dict.fromkeys([*OWN_COLUMNS, *(heading for row in rows for heading in row)]))
    lines = [[row.get(heading, "") for heading in headings] for row in rows]
    lines = [headings] * (len(headings) > len(OWN_COLUMNS)) + lines
    return "\n".join("; ".join(map(_quoted, line)).rstrip("; ") for line in lines)


def _quoted(text: str) -> str:
    return '"{}"'.format(text.replace('"', '""')) if set(text) & set(';"\n\t') else text


def from_text(text: str, earlier: Sequence[Row] = ()) -> list[Row]:
    """Without a line of headings, each person keeps the further columns that they had `earlier`."""
    reader = csv.reader(
        io.StringIO(text.replace("\t", ";")), delimiter=";", skipinitialspace=True, strict=True
    )
    try:
        lines = [[part.strip() for part in line] for line in reader if "".join(line).strip()]
    except csv.Error as error:
        remedy = "Put them around a whole entry, or leave them out."
        raise InputError("Quotation marks are out of place in the list.", remedy, file=ROSTER_FILE) from error
    if lines and heading_key(lines[0][0]) == heading_key(NAME):
        return _as_read([_under(lines[0], line) for line in lines[1:]])
    rows = _as_read([_under(OWN_COLUMNS, [*line[:2], ", ".join(filter(None, line[2:]))]) for line in lines])
    by_id, by_name = ({name_key(row[key]): row for row in earlier if row[key]} for key in (ID, NAME))
    return [(by_name.get(name_key(row[NAME])) or by_id.get(name_key(row[ID]), {})) | row for row in rows]


def _under(headings: Sequence[str], line: list[str]) -> Row:
    row = dict(zip(headings, line + [""] * len(headings), strict=False))
    if sum(map(bool, row.values())) < sum(map(bool, line)):
        problem = f"The line for {line[0]} has an entry with no heading of its own."
        raise InputError(problem, "Remove the entry, or add a heading to the first line.", file=ROSTER_FILE)
    return row


def _as_read(rows: list[Row]) -> list[Row]:
    """As a session would read them, so that nobody is saved who would then be passed over."""
    read = roster_in(Upload(ROSTER_FILE, roster_workbook(rows))) if rows else []
    if len(read) < len(rows):
        problem = "A line of the list would be read as a heading or a note."
        raise InputError(problem, "Give one person on each line, and nothing else.", file=ROSTER_FILE)
    return read


def merged(listed: Sequence[Row], uploaded: Sequence[Row]) -> tuple[list[Row], list[str]]:
    """Everyone of both lists, and what the uploaded one replaced. An ID is never replaced."""
    rows, replaced = {name_key(row[NAME]): row for row in listed}, []
    for new in uploaded:
        old = rows.get(key := name_key(new[NAME]), {NAME: new[NAME]})
        spellings, row = (
            {heading_key(heading): heading for one in rows.values() for heading in one},
            dict(old),
        )
        for given, text in new.items():
            heading = spellings.get(heading_key(given), given)
            if heading != NAME and text and row.get(heading, "") not in ("", text):
                if heading == ID:
                    problem = f"{old[NAME]} has the ID {old[ID]} in the list, and {text} in the spreadsheet."
                    raise InputError(problem, "Remove the wrong one, and choose the spreadsheet again.")
                replaced.append(f'{heading} of {old[NAME]} is now "{text}", in place of "{old[heading]}".')
            if heading != NAME:
                row[heading] = text or row.get(heading, "")
        rows[key] = row
    return list(rows.values()), replaced


def others_than(uploaded: Sequence[Row], on_sheets: Sequence[Row]) -> list[Row]:
    """A name on a sheet may be an uploaded person's ID or a misspelling, which Findings asks about."""
    people, ids = [Trainee(row[NAME]) for row in uploaded], {name_key(row[ID]) for row in uploaded}
    return [row for row in on_sheets if name_key(row[NAME]) not in ids and not resembling(row[NAME], people)]


def set_roster(folder: Path, rows: Sequence[Row]) -> None:
    """The roster before it is set aside. With no rows, the session has no roster."""
    settings, content = current_settings(folder), roster_workbook(rows)
    if rows:
        People(settings, read_roster(ROSTER_FILE, content, said_of_roster(settings)), [])
    change_settings(folder, {"roster": ROSTER_FILE if rows else None})
    if rows:
        put(folder, ROSTER_FILE, content)
    # Left in place, an old roster would be read as a score sheet.
    if (old := settings.roster) and (not rows or name_key(old) != ROSTER_FILE) and (folder / old).exists():
        set_aside(folder, old)


def add_to_roster(folder: Path, name: str) -> None:
    set_roster(folder, [*roster_rows(folder), *named([name])])
