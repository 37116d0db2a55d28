"""Changing a session's settings and roster. Comments stay, and a change that would not load is refused."""

from collections.abc import Iterator, Mapping, MutableMapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any

import tomlkit

from calib.day.documents.pages import LOGO_TYPES
from calib.day.new import ROSTER_FILE, as_rows, roster_workbook
from calib.errors import InputError
from calib.files import sha256, write_whole
from calib.session.folder import open_session
from calib.session.gathering import Gathered, Papers, gather
from calib.session.indices import Index
from calib.session.log import Log
from calib.session.people import People
from calib.session.settings import SETTINGS_FILE, Settings, check_settings, parse_settings
from calib.sheets.cells import name_key
from calib.sheets.grids import read_content, read_sheets
from calib.sheets.roster import read_roster
from calib.sheets.writing import tab_names
from calib.wording import listing
from calib.workspace.uploads import (
    SET_ASIDE,
    Upload,
    bring_back,
    editing,
    input_files,
    put,
    safe_path,
    set_aside,
)

Table = MutableMapping[str, Any]
Rows = Sequence[Sequence[str]]
ITS_SETTINGS = ".sheet.toml"  # beside a file that was set aside


def settings_text(folder: Path) -> str:
    path = folder / SETTINGS_FILE
    return read_content(path).decode("utf-8-sig", "replace").replace("\r\n", "\n") if path.exists() else ""


def version(content: object) -> str:
    """Given back with a change, it shows whether something else changed the same thing meanwhile."""
    return sha256(repr(content).encode())[:16]


def refuse_if_changed(content: object, seen: str) -> None:
    if version(content) != seen:
        raise InputError(
            "This was changed elsewhere after you opened the page, so nothing was saved.",
            "Open the page in a new tab to see the latest, and make your change there.",
        )


def replace_settings(folder: Path, text: str, seen: str) -> None:
    """`seen` is the `version` of the text that was edited."""
    with editing(folder):
        refuse_if_changed(settings_text(folder), seen)
        parse_settings(text.encode())
        write_whole(folder / SETTINGS_FILE, text)


def change_settings(folder: Path, changes: Mapping[str, Any], table: Sequence[str] = ()) -> None:
    """Set keys at the top of the file, or in a `table` such as ("sheet", "a.xlsx"). None removes a key."""
    with _changing(folder) as document:
        _update(document, table, changes)


def change_rule(folder: Path, index: str, changes: Mapping[str, Any]) -> None:
    with _changing(folder) as document:
        _update(document, ("index", _spellings(document).get(index, index)), changes)


def add_index(folder: Path, index: str, rule: Mapping[str, Any]) -> None:
    with _changing(folder) as document:
        if name_key(index) in map(name_key, document.get("index", ())):
            raise InputError(f"The session has {index} already.", "Change its rule instead.", value=index)
        _update(document, ("index", index), rule)
        tab = tab_names([index])[0]
        for key, table in document.unwrap().get("sheet", {}).items():
            if name_key(key).endswith(name_key(f"!{tab}")) and table == {"ignore": [tab]}:
                del document["sheet"][key]  # as remove_index left it


def remove_index(folder: Path, index: str) -> None:
    """Only one that no trainee has scored. Its empty tabs and its standard stay, but are not read."""
    with _changing(folder) as document:
        session = open_session(folder)
        gathered = gather(session)
        papers = gathered.named(index)
        index, tab = papers.name, tab_names([papers.name])[0]
        _refuse_if_in_use(papers, gathered, session.log)
        raters = papers.standard, *papers.trainees.values()
        places = {(c.file, c.sheet) for paper in raters for cells in paper.cells.values() for c in cells}
        for file, sheet in sorted(places, key=str):
            if name_key(sheet or "") != name_key(tab):
                remedy = "On the file's page, set it aside or leave that part out."
                raise InputError(f"{index} is in this file, and not on a tab of its own.", remedy, file=file)
            _update(document, ("sheet", f"{file}!{sheet}"), {"ignore": [tab]})
        if index in _spellings(document):
            _update(document, ("index",), {_spellings(document)[index]: None})


def _refuse_if_in_use(papers: Papers, gathered: Gathered, log: Log) -> None:
    name = papers.name
    if len(gathered.papers) == 1:
        raise InputError("A session needs an index.", "Add the other one first.")
    if scored := [
        trainee.name
        for trainee, paper in papers.trainees.items()
        if any(not cell.blank for cells in paper.cells.values() for cell in cells)
    ]:
        raise InputError(f"{name} was scored by {listing(scored, 3)}.", "Set their sheets aside first.")
    if expected := [trainee.name for trainee in gathered.people.everyone if name in trainee.indices]:
        remedy = "Take it off their lines under Settings first."
        raise InputError(f"The list of trainees has {listing(expected, 3)} down for {name}.", remedy)
    for entry in log.in_force("score", "repair", "standard", "exclude", "ruling"):
        if entry.index == name:
            raise InputError(f"Entry {entry.number} of the log is about {name}.", "Withdraw it first.")


def _spellings(document: tomlkit.TOMLDocument) -> dict[str, str]:
    """The file may spell a built-in index another way, such as [index.par]."""
    return dict(zip(check_settings(document.unwrap()).index, document.get("index", ()), strict=True))


def rule_as_index(index: str, rule: Mapping[str, Any]) -> Index:
    """The index that this table would give in session.toml."""
    given = {key: value for key, value in rule.items() if value is not None}
    return next(iter(check_settings({"index": {index: given}}).index.values()))


def remove_file(folder: Path, name: str) -> None:
    """Set a file aside, together with the settings that were about it alone."""
    held = set_aside(folder, name)
    left = {name_key(PurePosixPath(other).name) for other in input_files(folder)}
    gone = {name_key(name), name_key(PurePosixPath(name).name)} - left
    if about := [key for key in _settings(folder).sheet if name_key(key.partition("!")[0]) in gone]:
        with _changing(folder) as document:
            tables: Any = document["sheet"]
            own = {key: tables.pop(key).unwrap() for key in about}
            write_whole(folder / SET_ASIDE / held / ITS_SETTINGS, tomlkit.dumps(own))


def restore_file(folder: Path, held: str) -> None:
    """Bring back a file that was set aside, to be read as it was before."""
    if bring_back(folder, held) and (kept := folder / SET_ASIDE / held / ITS_SETTINGS).exists():
        change_settings(folder, tomlkit.parse(kept.read_bytes()).unwrap(), ("sheet",))


def forget_lost_tabs(folder: Path, name: str) -> None:
    """After a file was replaced, drop the settings about tabs that the new one lacks."""
    with suppress(InputError):  # the session's problem says what is wrong with either file
        tabs = {name_key(f"{name}!{sheet.name}") for sheet in read_sheets(folder / name)}
        about = (key for key in _settings(folder).sheet if name_key(key).startswith(name_key(f"{name}!")))
        if lost := [key for key in about if name_key(key) not in tabs]:
            change_settings(folder, dict.fromkeys(lost), ("sheet",))


def roster_rows(folder: Path) -> list[list[str]]:
    """Each person's name, ID and indices."""
    name = _settings(folder).roster
    return as_rows(read_roster(folder / name)) if name else []


def roster_in(upload: Upload) -> list[list[str]]:
    sheets = read_sheets(upload.name, content=upload.content)
    named = (sheet for sheet in sheets if name_key(sheet.name or "") in ("roster", "trainees"))
    return as_rows(read_roster(next(named, sheets[0])))


def set_roster(folder: Path, rows: Rows) -> None:
    """The roster before it is set aside. With no rows, the session has no roster."""
    settings, content = _settings(folder), roster_workbook(rows)
    if rows:
        People(settings, read_roster(read_sheets(ROSTER_FILE, content=content)[0]), [])
        put(folder, ROSTER_FILE, content)
    change_settings(folder, {"roster": ROSTER_FILE if rows else None})
    # Left in place, an old roster would be read as a score sheet.
    if settings.roster and (not rows or name_key(settings.roster) != ROSTER_FILE):
        set_aside(folder, settings.roster)


def add_to_roster(folder: Path, name: str) -> None:
    set_roster(folder, [*roster_rows(folder), [name, "", ""]])


def set_logo(folder: Path, upload: Upload) -> None:
    suffix = safe_path(upload.name).suffix.lower()
    if suffix not in LOGO_TYPES:
        raise InputError("This cannot be a logo.", "Give a PNG, JPEG or SVG file.", file=upload.name)
    name = f"logo{suffix}"
    put(folder, name, upload.content)
    change_settings(folder, {"logo": name})


def _settings(folder: Path) -> Settings:
    return parse_settings(settings_text(folder).encode())


@contextmanager
def _changing(folder: Path) -> Iterator[tomlkit.TOMLDocument]:
    with editing(folder):
        before = _settings(folder)
        document = tomlkit.parse(settings_text(folder))
        yield document
        if before.id is None and document.get("title") != before.title:
            # With no id, certificate codes rest on the title, and a new title would void them.
            document["id"] = before.title or folder.resolve().name
        text = tomlkit.dumps(document)
        parse_settings(text.encode())
        write_whole(folder / SETTINGS_FILE, text)


def _update(table: Table, path: Sequence[str], changes: Mapping[str, Any]) -> None:
    for depth, key in enumerate(path, 1):
        if key not in table:
            table[key] = (
                {} if isinstance(table, tomlkit.items.InlineTable) else tomlkit.table(depth < len(path))
            )
        table = table[key]
    for key, value in changes.items():
        if value is None:
            table.pop(key, None)
        else:
            table[key] = value
