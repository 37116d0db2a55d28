"""Putting a late arrival on the roster."""

import datetime
from pathlib import Path
from typing import Any

import tomlkit

from calib.day.new import ROSTER_FILE, roster_workbook
from calib.day.scoring.handing_in import put_on_record
from calib.errors import InputError
from calib.files import locked, remove, write_whole
from calib.session.folder import Session, in_session, open_session, said_of_roster
from calib.session.gathering import gather
from calib.session.people import People
from calib.session.settings import SETTINGS_FILE
from calib.sheets.cells import name_key
from calib.sheets.roster import ID, NAME, read_roster
from calib.sheets.scores.labels import standard_strength


def add_person(folder: Path, name: str, id: str | None) -> None:
    """The earlier roster is set aside. A session without one gets one, with everyone who has a sheet."""
    name = " ".join(name.split())
    if not name or standard_strength(name):
        raise InputError("Give the trainee's name.", value=name)
    with locked(folder / ".edit.lock"):
        session = open_session(folder)
        old = session.settings.roster and in_session(session.settings.roster)
        rows = [person.row for person in session.roster]
        rows = rows or [{NAME: person.name} for person in gather(session).people.everyone]
        content = roster_workbook([*rows, {NAME: name, ID: (id or "").strip()}])
        declared = list(said_of_roster(session.settings).get("trainees", ()))
        try:
            listed = People(session.settings, read_roster(ROSTER_FILE, content, {"trainees": declared}), ())
        except InputError as error:
            raise InputError(error.problem, error.remedy, value=name) from error
        if len(listed.everyone) <= len(rows):
            raise InputError(f'"{name}" would be read as a heading or a note.', value=name)
        if name_key(old or "") != ROSTER_FILE and (folder / ROSTER_FILE).exists():
            raise InputError("This file is in the new roster's place.", "Rename it.", file=ROSTER_FILE)
        put_on_record(folder)
        if old:
            aside = folder / ".set-aside" / f"{datetime.datetime.now():%Y-%m-%d %H.%M.%S.%f}"
            write_whole(aside / old, session.named(old))
        write_whole(folder / ROSTER_FILE, content)
        write_whole(folder / SETTINGS_FILE, _settings(session, declared))
        if old and not (folder / old).samefile(folder / ROSTER_FILE):
            remove(folder / old)  # left in place, it would be read as a score sheet
        put_on_record(folder)


def _settings(session: Session, declared: list[str]) -> str:
    """What was said of the old roster's layout does not hold for the new one."""
    document: Any = tomlkit.parse(session.files.get(SETTINGS_FILE, b"").decode("utf-8-sig"))
    document["roster"] = ROSTER_FILE
    for key in list(document.get("sheet", ())):
        if name_key(key) == name_key(session.settings.roster or ""):
            del document["sheet"][key]
    if declared:
        document.setdefault("sheet", {})[ROSTER_FILE] = {"trainees": declared}
    return tomlkit.dumps(document)
