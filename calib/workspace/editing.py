"""Changing a session's settings. Comments stay, and a change that would not load is refused."""

from collections.abc import Iterator, Mapping, MutableMapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any

import tomlkit

from calib.errors import InputError
from calib.files import sha256, write_whole
from calib.remedies import UseSetting
from calib.session.dates import refuse_impossible
from calib.session.folder import in_session
from calib.session.settings import SETTINGS_FILE, Settings, parse_settings
from calib.sheets.cells import name_key
from calib.sheets.grids import read_content, read_sheets
from calib.workspace.uploads import (
    SET_ASIDE,
    bring_back,
    editing,
    input_files,
    set_aside,
)

Table = MutableMapping[str, Any]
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
        refuse_impossible(parse_settings(text.encode()).date, SETTINGS_FILE)
        write_whole(folder / SETTINGS_FILE, text)


def change_settings(folder: Path, changes: Mapping[str, Any], table: Sequence[str] = ()) -> None:
    """Set keys at the top of the file, or in a `table` such as ("sheet", "a.xlsx"). None removes a key."""
    with changing(folder) as document:
        update(document, table, changes)


def remove_file(folder: Path, name: str) -> None:
    """Set a file aside, together with the settings that were about it alone."""
    if name_key(name) in (name_key(in_session(one)) for one in current_settings(folder).named_files()):
        problem = "This is no score sheet: the session's settings rest on it."
        raise InputError(problem, "Change the settings instead.", UseSetting("roster"), file=name)
    held = set_aside(folder, name)
    left = {name_key(PurePosixPath(other).name) for other in input_files(folder)}
    gone = {name_key(name), name_key(PurePosixPath(name).name)} - left
    if about := [key for key in current_settings(folder).sheet if name_key(key.partition("!")[0]) in gone]:
        with changing(folder) as document:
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
        about = (
            key for key in current_settings(folder).sheet if name_key(key).startswith(name_key(f"{name}!"))
        )
        if lost := [key for key in about if name_key(key) not in tabs]:
            change_settings(folder, dict.fromkeys(lost), ("sheet",))


def current_settings(folder: Path) -> Settings:
    return parse_settings(settings_text(folder).encode())


@contextmanager
def changing(folder: Path) -> Iterator[tomlkit.TOMLDocument]:
    with editing(folder):
        current_settings(folder)  # says what is wrong with a file that cannot be read
        document = tomlkit.parse(settings_text(folder))
        yield document
        text = tomlkit.dumps(document)
        refuse_impossible(parse_settings(text.encode()).date, SETTINGS_FILE)
        write_whole(folder / SETTINGS_FILE, text)


def update(table: Table, path: Sequence[str], changes: Mapping[str, Any]) -> None:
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
