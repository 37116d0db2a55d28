"""Withdrawing a change to the session's files, by putting back what history/ has."""

import tomllib
from collections.abc import Mapping, MutableMapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import tomlkit

from calib.errors import InputError
from calib.files import remove, sha256, write_whole
from calib.remedies import TakeStep
from calib.session.folder import history_name, inside, open_session
from calib.session.log import Log, LogEntry
from calib.session.record.comparison import Version
from calib.session.record.history import keep_inputs, unrecorded
from calib.session.settings import SETTINGS_FILE, parse_settings


def revert(folder: Path, log: Log, edit: LogEntry) -> list[LogEntry]:
    """Returns the entries that record the files before and after. Nothing is written unless all can be."""
    wanted = {inside(folder, name): _earlier(folder, edit, name) for name in edit.versions}
    entries: list[LogEntry] = []
    with suppress(InputError):  # the change may be what keeps the session from opening
        entries += unrecorded(Version(open_session(folder)))
    for name, content in wanted.items():
        if content is not None:
            write_whole(folder / name, content)
    with suppress(InputError):
        # A file that the change brought in goes, unless the earlier settings leave it unread anyway.
        for name in (n for n in open_session(folder).files if n in wanted and wanted[n] is None):
            remove(folder / name)
        entries += keep_inputs(replace(open_session(folder), log=log.extended(entries)))
    return entries


def _earlier(folder: Path, edit: LogEntry, name: str) -> bytes | None:
    old, new = edit.versions[name]
    path = folder / inside(folder, name)
    now = path.read_bytes() if path.is_file() else None
    digest = None if now is None else sha256(now)
    if digest == old:
        return now
    if digest == new:
        _kept(folder, name, new)  # what is replaced must not be lost
        return _kept(folder, name, old)
    if name != SETTINGS_FILE or now is None:
        raise _changed_again(name, edit)
    parse_settings(now)
    document = tomlkit.parse(now.decode("utf-8-sig"))
    was, became = (tomllib.loads((_kept(folder, name, one) or b"").decode("utf-8-sig")) for one in (old, new))
    _put_back(document, was, became, edit)
    parse_settings(content := tomlkit.dumps(document).encode())
    return content


def _put_back(
    table: MutableMapping[str, Any], old: Mapping[str, Any], new: Mapping[str, Any], edit: LogEntry
) -> None:
    """Key by key, so that later changes to other settings stay."""
    for key in (key for key in {**old, **new} if old.get(key) != new.get(key)):
        now = table.get(key)
        if isinstance(now, dict) and all(isinstance(one.get(key, {}), dict) for one in (old, new)):
            _put_back(now, old.get(key, {}), new.get(key, {}), edit)
            if not now and key not in old:
                del table[key]
        elif now not in (new.get(key), old.get(key)):
            raise _changed_again(f"The setting {key}", edit)
        elif key in old:
            table[key] = old[key]
        else:
            table.pop(key, None)


def _kept(folder: Path, name: str, digest: str | None) -> bytes | None:
    if digest is None:
        return None
    path = folder / history_name(name, digest)
    if not path.is_file() or sha256(content := path.read_bytes()) != digest:
        raise InputError(f"The history has lost a version of {name}.", "Change the file itself instead.")
    return content


def _changed_again(what: str, edit: LogEntry) -> InputError:
    problem = f"{what} was changed again after entry {edit.number}."
    return InputError(problem, "Withdraw the later change first.", TakeStep("log"))
