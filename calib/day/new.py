"""A new session's files: its settings, roster, blank sheets and seating plan."""

import secrets
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import Table

from calib.day.blanks import Blanks, Form
from calib.errors import InputError
from calib.files import write_whole
from calib.remedies import UseOption
from calib.report.pages import Written, environment, write_report
from calib.session.dates import refuse_impossible
from calib.session.folder import BLANK
from calib.session.indices import built_in
from calib.session.people import Trainee, indices_called
from calib.session.protocols import Protocol, thresholds_asked
from calib.session.settings import SETTINGS_FILE, check_settings
from calib.sheets.cells import name_key
from calib.sheets.roster import ID, NAME, SITS, Row
from calib.sheets.writing import workbook_bytes
from calib.wording import listing

STANDARD_FILE, ROSTER_FILE = "standard.xlsx", "roster.xlsx"
ORTHODONTIC = Protocol("", "", 30, {"PAR": {}, "ICON": {}}, {})
LISTED = ("items", "components")  # tables with a line for each entry


def roster_workbook(rows: Sequence[Row]) -> bytes:
    headings = list(dict.fromkeys(heading for row in rows for heading in row))
    filled = ([row.get(heading) or None for heading in headings] for row in rows)
    return workbook_bytes({"Roster": [headings, *filled]})


def titled(index: str, rater: str, rows: Sequence[Sequence[object]]) -> list[Sequence[object]]:
    """A tab that says whose scores it holds, since its own name may be cut short."""
    return [["Index:", index], ["Name:", rater], [], *rows]


def index_tables(
    start: Protocol, indices: Sequence[str] | Mapping[str, Mapping[str, Any]] | None, items: Sequence[str]
) -> dict[str, dict[str, Any]]:
    """Under a protocol, what is given is laid over its own indices, and `items` replace their items."""
    typed = indices if isinstance(indices, Mapping) else {name: {} for name in indices or ()}
    if start is ORTHODONTIC and indices is not None:
        return {name: dict(table) for key, table in typed.items() for name in _indices_meant(key, table)}
    tables = {name: dict(table) for name, table in start.index.items()}
    for name in tables if start is not ORTHODONTIC and items else ():
        tables[name]["items"] = {item: {} for item in items}
    for key, table in typed.items():
        own = [name for name in start.index if name_key(name) == name_key(key)]
        tables |= {name: tables.get(name, {}) | dict(table) for name in own or _indices_meant(key, table)}
    return tables


def _indices_meant(typed: str, table: Mapping[str, Any]) -> list[str]:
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

    own_rules = any("protocol" in table for table in given["index"].values())
    template = environment().overlay(autoescape=False).get_template("session/session.toml")
    return template.render(setting=setting, tables=lambda: _tables_text(rest), own_rules=own_rules)


def _tables_text(tables: dict[str, Any]) -> str:
    indices = tomlkit.table(is_super_table=True)
    for name, table in tables["index"].items():
        indices[name] = _index_table(table)
    return tomlkit.dumps(tables | {"index": indices})


def _index_table(given: Mapping[str, Any]) -> Table:
    """With a line to fill in for each threshold that its protocol leaves to the trainer."""
    table = tomlkit.table(is_super_table=False)
    for key in (key for key in given if key not in LISTED):
        table[key] = _inline(given[key])
    for key, meaning in thresholds_asked(given.get("protocol")).items():
        if key.partition(".")[0] not in given:
            table.add(tomlkit.comment(f"{key} =    # {meaning}"))
    for key in (key for key in given if key in LISTED):
        table[key] = tomlkit.table(is_super_table=False)
        table[key].update({name: _inline(entry) for name, entry in given[key].items()})
    return table


def _inline(value: Any) -> Any:
    if not isinstance(value, Mapping):
        return value
    table = tomlkit.inline_table()
    table.update({key: _inline(entry) for key, entry in value.items()})
    return table
