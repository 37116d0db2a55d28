"""Finding and opening a session: its settings, its files and its log."""

import datetime
import json
import os
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from calib.errors import InputError
from calib.files import sha256
from calib.session.dates import refuse_impossible
from calib.session.log import Log
from calib.session.places import CASES, HISTORY, MEDIA_TYPES, OUTPUT, OUTPUT_MANIFEST
from calib.session.record.keeping import whole_log
from calib.session.settings import SETTINGS_FILE, Settings, parse_settings
from calib.sheets.cells import name_key
from calib.sheets.entries import AS_ASKED
from calib.sheets.grids import SUFFIXES, is_sheet_file, read_content, read_sheets
from calib.sheets.roster import Person, read_roster
from calib.wording import listing

BLANK, TEMPLATES = "blank", "templates"
MISNAMED_SETTINGS = re.compile(r"(session|settings).*\.toml(\.\w+)?", re.IGNORECASE)  # Notepad adds .txt
# calib's own files, and what systems and editors leave about.
NOBODYS_SCORES = re.compile(
    r"(~\$|\.).*|session\.toml|log.*\.jsonl|readme\.md|thumbs\.db|desktop\.ini", re.IGNORECASE
)


@dataclass(frozen=True)
class Session:
    """A session as it stood at one moment. Each file is read once, so every step sees the same bytes."""

    path: Path  # the folder, or one bare sheet file
    settings: Settings  # with its id, and any date or trainer given for this run
    files: dict[str, bytes]  # settings, sheets, named files and templates, by their path in the session
    sheet_files: tuple[str, ...]
    skipped: dict[str, str]  # files that were not read, and why
    log: Log
    records: Path  # the folder of the log and the history
    output: Path
    given: tuple[datetime.date | None, str | None] = (None, None)  # the date and trainer for this run
    archived: Mapping[str, bytes] | None = None  # stands in for the folder of the history
    # In an archive of the first release: what each file and tab was read as, as declarations.
    sealed_sheets: Mapping[tuple[str, str | None], Mapping[str, Any]] | None = None
    first_read: frozenset[str] = frozenset()  # files whose cells are taken as the first release saw them

    @property
    def folder(self) -> Path:
        return self.path if self.path.is_dir() else self.path.parent

    @cached_property
    def state(self) -> str:
        """A hash of all that the results depend on."""
        files = {name: sha256(content) for name, content in self.files.items()}
        decisions = [entry.hash for entry in self.log.decisions()]
        return sha256(json.dumps([files, self.settings.model_dump_json(), decisions]).encode())

    @cached_property
    def roster(self) -> list[Person]:
        name, said = self.settings.roster, {"sealed": self.sealed_sheets is not None}
        if not name:
            return []
        content, said = self.named(name), said_of_roster(self.settings) | said
        earlier = (
            read_sheets(name, name, content, first_release=True)
            if in_session(name) in self.first_read
            else []
        )
        return read_roster(earlier[0], said=said) if len(earlier) == 1 else read_roster(name, content, said)

    def named(self, name: str) -> bytes:
        """The content of a file that the settings name."""
        return self.files[in_session(name)]

    def version(self, name: str, digest: str) -> bytes | None:
        """A file as the log once recorded it, unless the history has lost that."""
        if name in self.files and sha256(self.files[name]) == digest:
            return self.files[name]
        copy = history_name(name, digest)
        if self.archived is not None:
            content = self.archived.get(copy, b"")
        else:
            content = read_content(self.records / copy) if (self.records / copy).is_file() else b""
        return content if sha256(content) == digest else None

    def afresh(self) -> "Session":
        return open_session(self.path, out=self.output, date=self.given[0], trainer=self.given[1])

    def holding(self, files: dict[str, bytes]) -> "Session":
        """The same session with other files, such as their earlier versions."""
        settings = parse_settings(files.get(SETTINGS_FILE, b""), self.log.method_version)
        settings = settings.model_copy(update={"id": self.settings.id})
        return replace(self, settings=settings, files=files, sheet_files=sheets_among(files, settings))


def history_name(name: str, digest: str) -> str:
    return f"{HISTORY}/{digest}{PurePosixPath(name).suffix.lower()}"


def sheets_among(files: Mapping[str, bytes], settings: Settings) -> tuple[str, ...]:
    """In the order of a walk through the folder: files, then subfolders."""
    named = {SETTINGS_FILE, *map(in_session, settings.named_files())}
    if lacking := named - {SETTINGS_FILE, *files}:
        raise InputError(f"The rules need {listing(sorted(lacking))}.")
    paths = (PurePosixPath(name) for name in files.keys() - named if not name.startswith(f"{TEMPLATES}/"))
    return tuple(map(str, sorted(paths, key=lambda path: (path.parent.parts, path.name))))


def recorded_id(settings: Settings, log: Log) -> str | None:
    """A log of format 1 has none, and its session goes by its title or else its folder's name."""
    return settings.id or (log.entries[0].session or settings.title if log.entries else None)


def _own_id(name: str, sheets: list[bytes]) -> str:
    """From the sheets and not by chance, so that a check, a run and a run with its output deleted agree."""
    return f"{name}-{sha256(json.dumps(sorted(map(sha256, sheets))).encode())[:10]}"


def said_of_roster(settings: Settings) -> dict[str, Any]:
    own = (
        table for name, table in settings.sheet.items() if name_key(name) == name_key(settings.roster or "")
    )
    return next((table.model_dump() for table in own), {})


def open_session(
    path: Path | str,
    *,
    out: Path | str | None = None,
    date: datetime.date | None = None,
    trainer: str | None = None,
    settings: Settings | None = None,
) -> Session:
    """`settings` stands in for session.toml, as when an archive is checked under its sealed rules."""
    path, sealed = _located(path), settings is not None
    _refuse_unread_settings(path)
    records = records_folder(path, out)
    log = whole_log(records)
    if path.is_dir():
        output = Path(out or path / OUTPUT)
        files = {SETTINGS_FILE: read_content(path / SETTINGS_FILE)} if (path / SETTINGS_FILE).exists() else {}
        settings = settings or parse_settings(files.get(SETTINGS_FILE, b""), log.method_version)
        named, sheet_files, skipped = _survey(path, settings, output, log)
        files |= {name: read_content(_on_disk(path, name), name) for name in [*named, *sheet_files]}
    else:
        output = records
        settings, sheet_files, skipped = (
            settings or Settings(method_version=log.method_version),
            [path.name],
            {},
        )
        files = {path.name: read_content(path)}
    if not sealed:
        refuse_impossible(date or settings.date, None if date else SETTINGS_FILE)
    name = settings.title or (path.resolve().name if path.is_dir() else path.stem)
    filled = {
        "id": recorded_id(settings, log)
        or (name if log.entries else _own_id(name, [files[sheet] for sheet in sheet_files])),
        "date": date or settings.date,
        "trainer": trainer or settings.trainer,
    }
    _refuse_garbled_names([*files, *skipped, str(filled["id"])])
    settings = settings.model_copy(update=filled)
    return Session(path, settings, files, tuple(sheet_files), skipped, log, records, output, (date, trainer))


def records_folder(path: Path | str, out: Path | str | None = None) -> Path:
    """Where a session's log is. A bare file has no folder of its own, so its log goes with its output."""
    path = _located(path)
    return path if path.is_dir() else Path(out or path.with_name(f"{path.stem}-output"))


def _located(path: Path | str) -> Path:
    path = Path(path)
    if not path.exists():
        raise InputError("There is no such file or folder.", "Check the path.", file=str(path))
    return path.parent if path.name == SETTINGS_FILE else path


def _refuse_unread_settings(path: Path) -> None:
    """Sheets must not get the default rules while the trainer's own lie close by."""
    if (path / SETTINGS_FILE).exists():
        return
    for folder in path.resolve().parents[:2]:
        if (folder / SETTINGS_FILE).exists():
            raise InputError(
                f"This is part of a session, whose {SETTINGS_FILE} would not apply to it alone.",
                f"Give the folder instead: {folder}",
                file=str(path),
            )
    for file in path.iterdir() if path.is_dir() else ():
        if MISNAMED_SETTINGS.fullmatch(file.name):
            remedy = f"Rename it to {SETTINGS_FILE}, with nothing after that, or move it away."
            raise InputError("Settings under this name would not be read.", remedy, file=str(file))


def in_session(name: str) -> str:
    return PurePosixPath(name.replace("\\", "/")).as_posix()


def _composed(name: str) -> str:
    """A Mac may store ë as e and two dots, while the settings have it as one letter."""
    return unicodedata.normalize("NFC", name)


def _on_disk(folder: Path, name: str) -> Path:
    for part in PurePosixPath(name).parts:
        others = () if (folder / part).exists() else folder.glob("*")
        folder = next((path for path in others if _composed(path.name) == _composed(part)), folder / part)
    return folder


def _refuse_garbled_names(names: list[str]) -> None:
    for name in names:
        if (legible := re.sub("[\ud800-\udfff]", "?", name)) != name:
            remedy = "Rename it, typing its accented letters again or leaving them out."
            raise InputError("The name has letters that this system cannot read.", remedy, file=legible)


def inside(folder: Path, name: str) -> str:
    path = PurePosixPath(in_session(name))
    if (
        path.is_absolute()
        or ".." in path.parts
        or not _on_disk(folder, str(path)).resolve().is_relative_to(folder.resolve())
    ):
        remedy = "Copy it into the folder and name the copy, so that the session's record is whole."
        raise InputError(f"{name} lies outside the session folder.", remedy, file=SETTINGS_FILE, value=name)
    return path.as_posix()


def _survey(
    folder: Path, settings: Settings, output: Path, log: Log
) -> tuple[list[str], list[str], dict[str, str]]:
    """The files that the settings use, the score sheets, and the other files, with why each is left out."""
    if output.resolve() == folder.resolve():
        raise InputError("The output cannot go into the session folder itself.", "Name a folder of its own.")
    named = [inside(folder, name) for name in settings.named_files()]
    named += sorted(f.relative_to(folder).as_posix() for f in (folder / TEMPLATES).rglob("*") if f.is_file())
    not_scores = {_on_disk(folder, name).resolve() for name in named}
    archives = {entry.file for entry in log.in_force("sealed")}
    sheets, skipped = [], {}
    for file in walk_session(folder, output):
        name = file.relative_to(folder).as_posix()
        if NOBODYS_SCORES.fullmatch(file.name) or file.name in archives or file.resolve() in not_scores:
            continue
        if name.casefold().startswith(f"{CASES}/") and file.suffix.lower() in MEDIA_TYPES:
            continue
        if is_ignored(name, settings):
            skipped[name] = AS_ASKED
        elif is_sheet_file(file):
            sheets.append(name)
        else:  # its name may have letters that nothing can show
            skipped[re.sub("[\ud800-\udfff]", "?", name)] = f"calib reads only {', '.join(SUFFIXES)}"
    return named, sheets, skipped


def is_ignored(name: str, settings: Settings) -> bool:
    path = PurePosixPath(_composed(name).casefold())
    forms = [path.name, *map(str, (path, *path.parents[:-1]))]
    patterns = [_composed(in_session(pattern)).casefold() for pattern in settings.ignore]
    return any(form == pattern or fnmatch(form, pattern) for form in forms for pattern in patterns)


def walk_session(folder: Path, output: Path) -> Iterator[Path]:
    reserved = {(folder / name).resolve() for name in (OUTPUT, HISTORY, BLANK, TEMPLATES)} | {
        output.resolve()
    }

    def holds_scores(inner: Path) -> bool:
        belongs_elsewhere = (inner / OUTPUT_MANIFEST).exists() or (inner / SETTINGS_FILE).exists()
        return not (
            inner.name.startswith((".", "__MACOSX")) or inner.resolve() in reserved or belongs_elsewhere
        )

    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if holds_scores(Path(parent, name)))
        yield from (Path(parent, name) for name in sorted(names))
