"""A new session's files: its settings, roster, blank sheets and seating plan."""

import secrets
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import tomlkit

from calib.day.blanks import Blanks, Form
from calib.errors import InputError
from calib.files import write_whole
from calib.remedies import UseOption
from calib.report.pages import Written, environment, write_report
from calib.session.dates import refuse_impossible
from calib.session.folder import BLANK
from calib.session.indices import built_in
from calib.session.people import Trainee, indices_called
from calib.session.settings import SETTINGS_FILE, check_settings
from calib.sheets.roster import ID, NAME, SITS, Row
from calib.sheets.writing import workbook_bytes
from calib.wording import listing

STANDARD_FILE, ROSTER_FILE = "standard.xlsx", "roster.xlsx"


def roster_workbook(rows: Sequence[Row]) -> bytes:
    headings = list(dict.fromkeys(heading for row in rows for heading in row))
    filled = ([row.get(heading) or None for heading in headings] for row in rows)
    return workbook_bytes({"Roster": [headings, *filled]})


def titled(index: str, rater: str, rows: Sequence[Sequence[object]]) -> list[Sequence[object]]:
    """A tab that says whose scores it holds, since its own name may be cut short."""
    return [["Index:", index], ["Name:", rater], [], *rows]


def indices_meant(typed: str, table: Mapping[str, Any]) -> list[str]:
    names = indices_called(typed, built_in())
    if not names and not table:
        remedy = f"Choose from {listing(built_in())}, or give a file that defines it."
        raise InputError(f'There is no built-in index "{typed}".', remedy, UseOption("settings"), value=typed)
    return names if len(names) == 1 or not table else [typed]


def unused_folder(folder: Path | str) -> Path:
    folder = Path(folder)
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError("The folder is not empty.", "Name a new folder for the session.", file=str(folder))
    return folder


def write_session(
    folder: Path,
    given: dict[str, Any],
    people: Sequence[Trainee],
    forms: Mapping[str, Form],
    files: dict[str, bytes],
    pdf: bool,
    further: Mapping[str, Row],
) -> Written:
    """`further` has the roster's other columns, by name."""
    given = {"title": folder.resolve().name} | given | ({"roster": ROSTER_FILE} if people else {})
    settings = check_settings(given)
    refuse_impossible(settings.date)
    blanks = Blanks(settings, people, forms)
    files |= {f"{BLANK}/{name}": content for name, content in blanks.workbooks().items()}
    if people:
        files[ROSTER_FILE] = roster_workbook(
            [
                {NAME: one.name, ID: one.id or "", SITS: ", ".join(one.indices)} | further.get(one.name, {})
                for one in people
            ]
        )
    files[SETTINGS_FILE] = _settings_text(given).encode()
    for name, content in files.items():
        write_whole(folder / name, content)

    printed = [write_report(folder / BLANK, stem, page, pdf=pdf) for stem, page in blanks.pages().items()]
    written = [folder / name for name in files] + [path for one in printed for path in one.files]
    return Written(written, list(dict.fromkeys(note for one in printed for note in one.notes)))


def _settings_text(given: dict[str, Any]) -> str:
    """The commented template, with what was given in place of its examples."""
    rest = {"id": secrets.token_hex(8)} | given

    def setting(key: str, example: str) -> str:
        return f"{key} = {tomlkit.item(rest.pop(key)).as_string()}" if key in rest else f"# {key} = {example}"

    template = environment().overlay(autoescape=False).get_template("session/session.toml")
    return template.render(setting=setting, tables=lambda: tomlkit.dumps(rest))
