"""Reading and adding to the log so that no entry is lost unnoticed, as when a sync puts back an older file.

Each addition is also kept in history/log/, in a file of its own that never changes.
"""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from calib.errors import InputError
from calib.files import PARTIAL_SUFFIX, clear_partials, locked, remove, sha256, write_whole
from calib.remedies import TakeStep
from calib.session.log import FORMAT, LOG_FILE, Log, LogEntry, intact_entries, parse_log, read_log
from calib.session.places import HISTORY, OUTPUT, OUTPUT_MANIFEST
from calib.wording import count, listing

COPIES = Path(HISTORY, "log")
COPY_NAME = re.compile(r"\d+-([0-9a-f]{16})\.jsonl")  # the number and hash of its last entry


def whole_log(folder: Path) -> Log:
    """The log, unless anything beside it shows that it lacks entries."""
    log, problem = _shortfall(folder)
    if problem:
        remedy = "Restore the missing entries. None that is there now will be lost."
        raise InputError(problem, remedy, TakeStep("restore"), file=LOG_FILE)
    return log


def lacks_entries(folder: Path) -> bool:
    return _shortfall(folder)[1] is not None


def _shortfall(folder: Path) -> tuple[Log, str | None]:
    # Looked at before the log, since another program may be adding to it.
    copies, length = _copies(folder), _length_at_last_run(folder)
    log = _own_log(folder)
    if beside := [path.name for path in _beside(folder) if _lacking(log, [path])]:
        return log, f"The log lacks entries that are in {listing(beside, 3)}, as after a conflict in syncing."
    if set(copies.values()) - _accounted_for(log):
        return log, "The log lacks entries that it once had. An older copy may have been put back."
    if not copies and length > len(log.entries):
        return log, f"The log had {count(length, 'entry', 'entries')} at the last run, and has fewer now."
    return log, None


@contextmanager
def appending(folder: Path) -> Iterator[tuple[Log, list[LogEntry]]]:
    """The log as it stands, and a list to add entries to. Other writers wait until the block ends."""
    with locked(folder / ".log.lock"):
        clear_partials(folder / LOG_FILE)
        log, new = whole_log(folder), list[LogEntry]()
        yield log, new
        _store(folder, log.extended(new) if new else log)


def _store(folder: Path, log: Log) -> None:
    path = folder / LOG_FILE
    if log.entries and not (path.exists() and path.read_bytes() == log.content):
        # Replacing the file keeps every earlier byte, and cannot leave half a line.
        write_whole(path, log.content)
    for partial in (folder / COPIES).glob(f".*{PARTIAL_SUFFIX}"):
        remove(partial)
    numbers = {entry.hash[:16]: entry.number for entry in log.entries}
    copied = max((numbers.get(digest, 0) for digest in _copies(folder).values()), default=0)
    if lines := log.content.strip().splitlines()[copied:]:
        last = log.entries[-1]
        with suppress(InputError):  # the entries are logged, and the next addition copies them
            write_whole(
                folder / COPIES / f"{last.number:05}-{last.hash[:16]}.jsonl", b"\n".join([*lines, b""])
            )


def restore(folder: Path, signature: dict[str, str]) -> LogEntry:
    """Give the log every entry that a copy has. Those of another branch follow its own, with new numbers."""
    with locked(folder / ".log.lock"):
        log = start = _own_log(folder)
        if not lacks_entries(folder):
            raise InputError("The log lacks nothing.")
        sources = [*sorted(_copies(folder)), *_beside(folder)]
        found = {entry.hash: entry for path in sources for entry, _ in intact_entries(path.read_bytes())}
        while lacking := _lacking(log, sources):
            log = _joined(log, lacking, {**found, **{entry.hash: entry for entry in log.entries}})
        restored = len(log.entries) - len(start.entries)
        summary = (
            f"The log is restored: {count(restored, 'entry was', 'entries were')} missing"
            if restored
            else "The log is shorter than it was, and goes on without the entries of which no copy was found"
        )
        lost = tuple(sorted(set(_copies(folder).values()) - _accounted_for(log)))
        log = log.extended(
            [LogEntry(kind="restore", summary=summary, lost=lost).model_copy(update=signature)]
        )
        _store(folder, log)
    return log.entries[-1]


def _joined(log: Log, lacking: list[tuple[LogEntry, bytes]], found: dict[str, LogEntry]) -> Log:
    """With one more entry: as written if it follows the log's last, or else the earliest, renumbered."""
    head = log.entries[-1].hash if log.entries else None
    for entry, line in lacking:
        if entry.previous == head:
            return parse_log(b"\n".join([*log.content.strip().splitlines(), line, b""]))
    entry = min((entry for entry, _ in lacking), key=lambda entry: entry.number)
    undone: LogEntry | None = entry
    while undone and undone.number != entry.undoes:
        undone = found.get(undone.previous or "")
    number = next((e.number for e in log.entries if undone and _origin(e) == _origin(undone)), None)
    fresh = {"format": FORMAT, "number": 0, "hash": "", "previous": None, "undoes": number}
    return log.extended([entry.model_copy(update=fresh | {"origin": _origin(entry)})])


def _origin(entry: LogEntry) -> str:
    return entry.origin or entry.hash


def _hashes(log: Log) -> set[str]:
    return {digest for entry in log.entries for digest in (entry.hash, _origin(entry))}


def _accounted_for(log: Log) -> set[str]:
    return {digest[:16] for digest in _hashes(log)}.union(*(entry.lost for entry in log.entries))


def _lacking(log: Log, paths: list[Path]) -> list[tuple[LogEntry, bytes]]:
    known = _hashes(log)
    lines = (line for path in paths for line in intact_entries(path.read_bytes()))
    return [(entry, line) for entry, line in lines if _origin(entry) not in known]


def _copies(folder: Path) -> dict[Path, str]:
    named = ((path, COPY_NAME.fullmatch(path.name)) for path in (folder / COPIES).glob("*"))
    return {path: name[1] for path, name in named if name}


def _beside(folder: Path) -> list[Path]:
    """Each sync program has its own way to name a conflict copy."""
    return sorted(path for path in folder.glob("*log*.jsonl*") if path.name != LOG_FILE and path.is_file())


def _length_at_last_run(folder: Path) -> int:
    for manifest in (folder / OUTPUT_MANIFEST, folder / OUTPUT / OUTPUT_MANIFEST):
        with suppress(OSError, ValueError, LookupError, TypeError):  # a run says what is wrong with it
            return int(json.loads(manifest.read_bytes())["log_entries"])
    return 0


def _own_log(folder: Path) -> Log:
    """A workbook that was run alone and then moved into a folder of its name carries on its log."""
    if not (folder / LOG_FILE).exists():
        with suppress(InputError, OSError, ValueError):
            bare = read_log(folder.resolve().with_name(f"{folder.resolve().name}-output"))
            if all(sha256((folder / name).read_bytes()) == own for name, own in bare.inputs().items()):
                return bare
    return read_log(folder)
