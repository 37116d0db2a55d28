"""A session's files as they are read, or would be once the user's statements are saved."""

import glob
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

import tomlkit

from calib.errors import InputError
from calib.session.assessment import assess
from calib.session.folder import in_session, is_ignored, open_session
from calib.session.settings import Settings, parse_settings
from calib.sheets.cells import name_key
from calib.sheets.entries import EVERY_SHEET
from calib.sheets.grids import read_sheets
from calib.workspace.editing import changing, settings_text, update
from calib.workspace.reading.previews import MOST_TABS, Choices, FilePreview, Roles, tab_preview
from calib.workspace.reading.roster_files import roster_preview
from calib.workspace.reading.statements import (
    READ_FILE,
    SINGLES,
    WHOLE_FILE,
    RoleStatement,
    Said,
    stated,
    without,
)
from calib.workspace.sessions import Standing
from calib.workspace.uploads import input_file

EITHER_WAY = {"trainees": "One person's scores", "standard": "The standard", "cases": "One case"}
SCORES = Choices(
    EITHER_WAY
    | {
        "columns.case": "Names of cases",
        "columns.trainee": "Names of people",
        "columns.score": "Scores",
        "columns.item": "Names of items",
        "columns.round": "Rounds",
        "columns.index": "Names of indices",
        "columns.least": "Lowest right score",
        "columns.greatest": "Highest right score",
        "columns.group": "Groups",
        "ignore": "Leave out",
    },
    EITHER_WAY | {"ignore": "Leave out"},
    {"cases-down": "A row for each case", "cases-across": "A column for each case"},
)


def save(folder: Path, statements: Sequence[RoleStatement]) -> None:
    with changing(folder) as document:
        _write(document, statements)


def tried(now: Standing, statements: Sequence[RoleStatement]) -> Standing:
    """How the session would stand. Nothing is written."""
    if not statements:
        return now
    session = None
    try:
        document = tomlkit.parse(settings_text(now.folder)) if now.written else None
        if document is None:
            return now
        _write(document, statements)
        method = now.settings.method_version
        session = open_session(now.folder, settings=parse_settings(tomlkit.dumps(document).encode(), method))
        return Standing(now.folder, session, assess(session))
    except InputError as error:
        return Standing(now.folder, session, error=error)


def file_preview(now: Standing, name: str, tab: str = "") -> FilePreview:
    try:
        sheets = read_sheets(input_file(now.folder, name), name)
    except InputError as error:
        return FilePreview(name, [], SCORES, error)
    if name_key(name) == name_key(in_session(now.settings.roster or "")):
        return replace(roster_preview(sheets, said_of(now.settings, name), name), problem=None, answers=())
    readings = {reading.sheet: reading for reading in now.readings if reading.file == name}
    tabs = []
    for sheet in [sheet for sheet in sheets if tab in ("", sheet.name)][:MOST_TABS]:
        key, reading = f"{name}!{sheet.name}" if sheet.name else name, readings.get(sheet.name)
        tabs.append(tab_preview(sheet, Roles.of(reading), said_of(now.settings, key), key, reading))
    return FilePreview(name, tabs, SCORES, tabs_can_go=name if sheets[1:] else None)


def left_out_by(settings: Settings, name: str) -> list[str]:
    """The names and patterns for which this file is not read."""
    return [
        one for one in settings.ignore if is_ignored(name, settings.model_copy(update={"ignore": (one,)}))
    ]


def said_of(settings: Settings, sheet: str) -> Said:
    """A tab's own table adds to its file's."""
    said: Said = {}
    for key in _tables_about(settings.sheet, sheet):
        for name, value in settings.sheet[key].model_dump(exclude_defaults=True).items():
            earlier = said.get(name)
            joined = earlier + value if isinstance(earlier, tuple) else value
            said[name] = earlier | value if isinstance(earlier, dict) else joined
    return said


def _tables_about(tables: Mapping[str, Any], sheet: str) -> list[str]:
    """From the most general to the tab's own. A table may leave out the file's folder."""
    file, mark, tab = sheet.partition("!")
    files = PurePosixPath(file).name, file
    given = {name_key(in_session(key)): key for key in tables}
    wanted = dict.fromkeys(
        name_key(name) for name in (EVERY_SHEET, *files, *(name + mark + tab for name in files))
    )
    return [given[key] for key in wanted if key in given]


def _write(document: tomlkit.TOMLDocument, statements: Sequence[RoleStatement]) -> None:
    for statement in statements:
        settings = parse_settings(tomlkit.dumps(document).encode())
        if statement.key == WHOLE_FILE:
            _leave_unread(document, settings, statement.values)
            continue
        if statement.key == READ_FILE:
            update(
                document,
                (),
                {"ignore": [one for one in settings.ignore if one not in statement.values] or None},
            )
            continue
        about = _tables_about(settings.sheet, statement.sheet)
        own = next((key for key in about if name_key(key) == name_key(statement.sheet)), statement.sheet)
        for key in dict.fromkeys([*about, own]):
            old = settings.sheet[key].model_dump(mode="json", exclude_defaults=True) if key in about else {}
            if key == own or (statement.key in SINGLES and not statement.values):
                new = stated(old, statement)
            else:
                new = old if statement.key in SINGLES else without(old, statement.values)
            changes = {name: new.get(name) for name in old | new if old.get(name) != new.get(name)}
            if any(new.values()):
                update(document, ("sheet", key), changes)
            elif key in about:
                update(document, ("sheet",), {key: None})


def _leave_unread(document: tomlkit.TOMLDocument, settings: Settings, files: Sequence[str]) -> None:
    """What was said of such a file goes too, since a table must match a sheet."""
    patterns = [glob.escape(file) if set(file) & set("*?") else file for file in files]
    update(document, (), {"ignore": list(dict.fromkeys([*settings.ignore, *patterns]))})
    gone = set(map(name_key, files))
    if about := [key for key in settings.sheet if name_key(key.partition("!")[0]) in gone]:
        update(document, ("sheet",), dict.fromkeys(about))
