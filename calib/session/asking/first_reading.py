"""What the first release saw in a file, where this calib sees something else."""

import datetime
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from calib.files import sha256
from calib.session.folder import Session
from calib.session.log import LogEntry
from calib.session.settings import SETTINGS_FILE
from calib.sheets.cells import Cell, Fault, name_key
from calib.sheets.entries import AS_ASKED
from calib.sheets.grids import Sheet, read_sheets

NO_TABS = "The first release found no tabs in this workbook, which is in Excel's Strict format"
SPLIT_NAMES = "The first release cut the names in this list at their commas"
NOT_IGNORED = "The first release read this file, although the settings leave it out"
EMPTY_DUPLICATE = "The first release took an empty cell beside a score for a second score"
ESCAPED = "The first release kept the code for a line break in a text"
COVERED = "The first release read a value that lies unseen under a merged cell"
UNCALCULATED = "The first release took a formula that was never calculated for 0"
ERROR = "The first release took a cell with an error for a value"
DATE = "The first release took a date or time for a number or text"
NO_VALUE = (UNCALCULATED, ERROR, DATE)


class Reread(NamedTuple):
    cause: str
    file: str
    then: Cell | None = None
    now: Cell | None = None


def files_of_first_release(session: Session) -> frozenset[str]:
    """Those that it logged, and that are as they were."""
    return frozenset(
        name for name, digest in _logged(session).items() if digest == sha256(session.files.get(name, b""))
    )


def as_first_read(session: Session) -> Session:
    lost = {name: session.version(name, _logged(session)[name]) or b"" for name in _once_read(session)}
    earlier = session.holding(session.files | lost) if lost else session
    return replace(earlier, first_read=files_of_first_release(earlier))


def undisturbed_rulings(session: Session) -> list[LogEntry]:
    """Those of the first release since which no file or score has changed."""
    rulings = [entry for entry in session.log.in_force("ruling") if entry.format == 1]
    if not rulings or files_of_first_release(session) != session.files.keys():
        return []
    changes = ("input", "score", "repair", "standard", "exclude", "undo")
    last = max(entry.number for entry in session.log.entries if entry.kind in changes)
    return [entry for entry in rulings if entry.number > last]


def rereads(session: Session, files: frozenset[str], sheets: Sequence[Sheet] = ()) -> list[Reread]:
    """`sheets` spares reading those again."""
    found = [Reread(NOT_IGNORED, name) for name in _once_read(session)]
    for name in sorted(files.intersection(session.sheet_files)):
        if not name.lower().endswith((".csv", ".tsv")):
            now = [sheet for sheet in sheets if sheet.file == name]
            found += _in_workbook(name, session.files[name], now)
    if (roster := session.settings.roster) and roster in files:
        then, today = (replace(session, first_read=own).roster for own in (files, frozenset()))
        if [one.name for one in then] != [one.name for one in today]:
            found += list(_in_workbook(roster, session.named(roster), [])) or [Reread(SPLIT_NAMES, roster)]
    return found


def in_words(found: Sequence[Reread]) -> list[str]:
    """A sentence for each cause, with the first place where it shows."""
    first = {one.cause: one for one in found[::-1]}
    causes = dict.fromkeys(one.cause for one in found)
    return [
        f"{one.now.place if one.now else one.file}: {one.cause}." for one in map(first.__getitem__, causes)
    ]


def respelt(entry: LogEntry, found: Sequence[Reread]) -> LogEntry:
    """A decision of the first release, with the name and the old scores as they are read today."""
    pairs = [(one.then, one.now) for one in found if one.then and one.now] if entry.format == 1 else []
    if not pairs:
        return entry
    texts = {(then.place, then.text): now.text for then, now in pairs}
    names = (now.text for then, now in pairs if name_key(then.text) == name_key(entry.trainee or ""))
    changes = [
        one.model_copy(update={"old": texts.get((one.where, one.old), one.old)}) for one in entry.changes
    ]
    return entry.model_copy(update={"trainee": next(names, entry.trainee), "changes": tuple(changes)})


def _logged(session: Session) -> dict[str, str]:
    if session.log.method_version > 1:
        return {}
    latest = {entry.file or "": entry for entry in session.log.in_force("input")}
    return {name: entry.sha256 for name, entry in latest.items() if entry.sha256 and entry.format == 1}


def _once_read(session: Session) -> list[str]:
    """It missed a file to ignore if the accents in its name were stored apart from their letters."""
    left_out = [name for name in _logged(session) if session.skipped.get(name) == AS_ASKED]
    return left_out if left_out and SETTINGS_FILE in files_of_first_release(session) else []


def _in_workbook(name: str, content: bytes, sheets: Sequence[Sheet]) -> Iterator[Reread]:
    earlier = read_sheets(name, name, content, first_release=True)
    if not earlier:
        yield Reread(NO_TABS, name)
    for then, now in zip(earlier, sheets or read_sheets(name, name, content), strict=False):
        cells = {cell[2:4]: cell for row in now.rows for cell in row}
        for old in (cell for row in then.rows for cell in row if not cell.blank):
            new = cells.get(old[2:4], old._replace(value=None))
            if old.value != new.value and old.text != new.text:
                yield Reread(_cause(new), name, old, new)


def _cause(now: Cell) -> str:
    if isinstance(now.value, Fault):
        return UNCALCULATED if now.text.startswith("=") else ERROR
    if isinstance(now.value, datetime.date | datetime.time | datetime.timedelta):
        return DATE
    return COVERED if now.value is None else ESCAPED
