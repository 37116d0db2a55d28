"""Putting files into a session. None is overwritten in silence, and none is ever deleted."""

import datetime
import itertools
import unicodedata
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple

from pathvalidate import sanitize_filename

from calib.day.new import STANDARD_FILE
from calib.errors import InputError
from calib.files import locked, move, remove, sha256, write_whole
from calib.session.folder import open_session, walk_session
from calib.session.gathering import ignored_tabs
from calib.session.places import OUTPUT
from calib.sheets.entries import Entry, SheetHint
from calib.sheets.grids import SUFFIXES, is_sheet_file, read_content, read_sheets
from calib.sheets.limits import MAX_FILE_BYTES
from calib.sheets.scores.reading import read_scores
from calib.wording import count, listing

SHEETS = "sheets"
# Each holds a folder per file, with the file inside it under its path in the session.
WAITING, SET_ASIDE = ".waiting", ".set-aside"
LONGEST_PART, DEEPEST = 120, 3


class Upload(NamedTuple):
    name: str  # as the sender gave it, perhaps with folders
    content: bytes


class Held(NamedTuple):
    """A file that is kept with the session, but not read."""

    id: str
    name: str
    path: Path

    def beside_its_namesake(self, folder: Path) -> tuple[str, str]:
        """Whose scores the session's file of this name holds, and whose this one does."""
        return whose(folder, self.name, folder / self.name), whose(folder, self.name, self.path)


@dataclass
class Receipt:
    added: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    waiting: list[str] = field(default_factory=list)  # another file has the name, so the trainer must choose
    refused: list[str] = field(default_factory=list)  # each with its reason
    took_blanks_place: bool = False  # of the standard's workbook, which nobody had filled in


def editing(folder: Path) -> AbstractContextManager[None]:
    return locked(folder / ".edit.lock")


def safe_path(name: str) -> PurePosixPath:
    """A relative path that is legal on every system. The words stay, since they may name the trainee."""
    *folders, file = unicodedata.normalize("NFC", name).replace("\\", "/").split("/")
    stem, suffix = PurePosixPath(file).stem, PurePosixPath(file).suffix[:8]
    parts = [*filter(None, map(_safe_part, folders[1 - DEEPEST :])), _safe_part(stem) or "unnamed"]
    return PurePosixPath(*parts[:-1], sanitize_filename(parts[-1] + suffix, platform="universal"))


def _safe_part(part: str) -> str:
    legal = sanitize_filename(part, platform="universal", max_len=LONGEST_PART, fs_encoding="utf-8")
    return legal.strip(". ")


def input_files(folder: Path) -> list[str]:
    """The session's spreadsheets. Unlike opening the session, this works while its settings are broken."""
    files = walk_session(folder, folder / OUTPUT)
    found = (f.relative_to(folder).as_posix() for f in files if is_sheet_file(f) and not f.is_symlink())
    return sorted(found, key=str.casefold)


def input_file(folder: Path, name: str) -> Path:
    if name not in input_files(folder):
        raise InputError("The session has no such file.", "It may have been set aside.", file=name)
    return folder / name


def add_sheets(folder: Path, uploads: Iterable[Upload]) -> Receipt:
    receipt = Receipt()
    with editing(folder):
        namesakes: dict[str, list[str]] = {}
        for name in input_files(folder):
            for form in {name.removeprefix(f"{SHEETS}/"), PurePosixPath(name).name}:
                namesakes.setdefault(form.casefold(), []).append(name)
        for upload in uploads:
            if why := _unusable(upload):
                receipt.refused.append(f"{upload.name} was not added: {why}")
                continue
            path = safe_path(upload.name).as_posix().removeprefix(f"{SHEETS}/")
            earlier = namesakes.setdefault(path.casefold(), [])
            if same := [name for name in earlier if read_content(folder / name) == upload.content]:
                receipt.unchanged += same[:1]
            elif earlier == [STANDARD_FILE] and standard_is_blank(folder):
                _put(folder, STANDARD_FILE, upload.content)
                receipt.added += earlier
                receipt.took_blanks_place = True
            elif earlier:
                held = sha256(earlier[0].encode() + upload.content)[:12]
                write_whole(folder / WAITING / held / earlier[0], upload.content)
                receipt.waiting.append(earlier[0])
            else:
                write_whole(_free(folder, f"{SHEETS}/{path}"), upload.content)
                earlier.append(f"{SHEETS}/{path}")
                receipt.added += earlier
    return receipt


def standard_is_blank(folder: Path) -> bool:
    entries = _read_alone(folder, STANDARD_FILE, folder / STANDARD_FILE)
    return bool(entries) and all(entry.cell.blank for entry in entries)


def whose(folder: Path, name: str, path: Path) -> str:
    """Whose scores the file at `path` would give as the session's file `name`."""
    entries = _read_alone(folder, name, path)
    filled = [entry for entry in entries if not entry.cell.blank]
    raters = listing(dict.fromkeys(entry.trainee or "the standard" for entry in filled or entries), 6)
    if filled:
        indices = listing(dict.fromkeys(entry.index for entry in filled))
        return f"{count(len(filled), f'{indices} score')}, for {raters}"
    return f"an empty sheet for {raters}" if entries else "no scores that calib can read from it alone"


def _read_alone(folder: Path, name: str, path: Path) -> list[Entry]:
    """Another file in the same pile may be unreadable."""
    try:
        settings = open_session(folder).settings
        words = [
            one.words(key, declared=key in settings.index) for key, one in settings.known_indices().items()
        ]
        sheets = read_sheets(name, name, read_content(path))
        return read_scores(sheets, words, lambda tab: SheetHint(ignore=ignored_tabs(settings, tab))).entries
    except InputError:
        return []


def _unusable(upload: Upload) -> str | None:
    name = PurePosixPath(upload.name.replace("\\", "/"))
    if name.suffix.lower() not in SUFFIXES:
        return f"calib reads only {', '.join(SUFFIXES)}."
    if not is_sheet_file(name):
        return "it is a hidden file, or the lock file of an open workbook."
    if not upload.content:
        return "it is empty. Save or copy it again."
    if len(upload.content) > MAX_FILE_BYTES:
        return f"it is larger than {MAX_FILE_BYTES // 10**6} MB."
    return None


def held_files(folder: Path, where: str) -> list[Held]:
    """`where` is WAITING or SET_ASIDE."""
    return [
        Held(own.name, path.relative_to(own).as_posix(), path)
        for own in sorted((folder / where).glob("*"))
        for path in own.rglob("[!.]*")
        if path.is_file()
    ]


def settle(folder: Path, held: str, choice: Literal["replace", "both", "discard"]) -> str:
    """Decide about a waiting file, and return its name. The one that loses is set aside."""
    with editing(folder):
        file = _held(folder, WAITING, held)
        if choice == "discard":
            move(file.path, _aside(folder, file.name))
        elif choice == "both":
            # In a folder of its own, because a changed file name could be read as another trainee's.
            name = file.name.removeprefix(f"{SHEETS}/")
            places = (folder / SHEETS / (f"{SHEETS}/" * depth) / name for depth in itertools.count())
            move(file.path, next(place for place in places if not place.exists()))
        else:
            _put(folder, file.name, file.path.read_bytes())
            remove(file.path)
    return file.name


def set_aside(folder: Path, name: str) -> str:
    """Returns its ID as a held file."""
    with editing(folder):
        move(input_file(folder, name), aside := _aside(folder, name))
    return aside.relative_to(folder / SET_ASIDE).parts[0]


def bring_back(folder: Path, held: str) -> bool:
    """False if its place is taken, so that it waits like any upload of that name."""
    with editing(folder):
        file = _held(folder, SET_ASIDE, held)
        taken = (folder / file.name).exists()
        move(file.path, folder / WAITING / held / file.name if taken else folder / file.name)
    return not taken


def put(folder: Path, name: str, content: bytes) -> None:
    """Write a file that the trainer means to replace. The earlier one is set aside."""
    with editing(folder):
        _put(folder, name, content)


def _put(folder: Path, name: str, content: bytes) -> None:
    if (folder / name).exists():
        write_whole(_aside(folder, name), read_content(folder / name))
    write_whole(folder / name, content)


def _free(folder: Path, name: str) -> Path:
    path = folder / name
    if path.exists() or not path.resolve().is_relative_to(folder.resolve()):
        raise InputError("Something else is in this file's place.", "Rename the file.", file=name)
    return path


def _held(folder: Path, where: str, held: str) -> Held:
    for file in held_files(folder, where):
        if file.id == held:
            return file
    raise InputError("That file was dealt with already, perhaps in another tab.")


def _aside(folder: Path, name: str) -> Path:
    return folder / SET_ASIDE / f"{datetime.datetime.now():%Y-%m-%d %H.%M.%S.%f}" / name
