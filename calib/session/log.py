"""log.jsonl: every correction, ruling, change of input and certificate, each entry chained to the last."""

import datetime
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from calib.errors import InputError
from calib.files import sha256
from calib.remedies import TakeStep
from calib.session.record.printed import Printed
from calib.session.rule.method import METHOD_VERSION

LOG_FILE = "log.jsonl"
FORMAT = 2

Kind = Literal[
    "score", "repair", "standard", "dismiss", "exclude", "ruling", "revoke", "undo", "restore",  # by people
    "edit",  # a change to the files: by a person in the web app, or as a run found it
    "input", "issued", "withdrawn", "sealed", "reread",  # by calib
]  # fmt: skip


class Change(BaseModel):
    """One score, as it stood and as it now stands. Empty text is a blank."""

    model_config = ConfigDict(frozen=True)

    case: str
    item: str = ""
    component: str = ""
    round: int = 1
    where: str = ""  # the cell at the time, for people to read
    old: str
    new: str


class LogEntry(BaseModel):
    model_config = ConfigDict(frozen=True)

    kind: Kind
    summary: str  # the entry in words
    by: str | None = None  # None for what calib logs by itself
    reason: str | None = None
    index: str | None = None
    trainee: str | None = None
    case: str | None = None
    changes: tuple[Change, ...] = ()
    finding: str | None = None
    verdict: Literal["pass", "fail"] | None = None
    basis: str | None = None  # a hash of what a ruling was made on
    undoes: int | None = None
    file: str | None = None
    sha256: str | None = None  # of the file; None when it is gone
    code: str | None = None  # a certificate's
    printed: Printed | None = None  # and what it says, unless it was issued in format 1
    scores: tuple[str, ...] = ()  # hashes of the sheets of a revoked certificate's holder
    details: tuple[str, ...] = ()  # each old and new value of an edit, or why a certificate is withdrawn
    versions: dict[str, tuple[str | None, str | None]] = {}  # each edited file's hash before and after
    origin: str | None = None  # its hash in the other copy of the log from which it was restored
    lost: tuple[str, ...] = ()  # copies of the log that could not be read when it was restored
    session: str | None = None  # in the first entry: the session's ID

    # Set when the entry is appended.
    format: int = FORMAT
    number: int = 0
    time: str = ""
    previous: str | None = None
    hash: str = ""
    method_version: int | None = None  # in the first entry: the one under which the session began

    def no_longer_fits(self, why: str) -> InputError:
        return InputError(
            f"Entry {self.number} ({self.summary}) no longer fits: {why}.",
            "Withdraw it.",
            TakeStep("undo", str(self.number)),
            file=LOG_FILE,
        )


@dataclass(frozen=True)
class Log:
    entries: tuple[LogEntry, ...] = ()
    content: bytes = b""

    @property
    def method_version(self) -> int:
        """Logs that do not say were begun under the first."""
        return (self.entries[0].method_version or 1) if self.entries else METHOD_VERSION

    def in_force(self, *kinds: Kind) -> list[LogEntry]:
        """Entries of these kinds that have not been undone, oldest first."""
        undone = {entry.undoes for entry in self.entries}
        return [entry for entry in self.entries if entry.kind in kinds and entry.number not in undone]

    def decisions(self) -> list[LogEntry]:
        """Everything that a person entered, undone or not."""
        return [entry for entry in self.entries if entry.by and entry.kind != "sealed"]

    def amendments(self) -> list[LogEntry]:
        """The decisions, and changes to the files that nobody signed."""
        return [e for e in self.entries if e.kind == "edit" or (e.by and e.kind != "sealed")]

    def inputs(self) -> dict[str, str]:
        """Each file's hash as last recorded."""
        latest = {entry.file or "": entry.sha256 for entry in self.in_force("input")}
        return {name: digest for name, digest in latest.items() if digest}

    def issued(self) -> dict[str, LogEntry]:
        """Every certificate that was ever issued, by code."""
        return {entry.code or "": entry for entry in self.in_force("issued")}

    def outstanding(self) -> dict[str, LogEntry]:
        """Those that were not since withdrawn."""
        latest = {entry.code or "": entry for entry in self.in_force("issued", "withdrawn")}
        return {code: entry for code, entry in latest.items() if entry.kind == "issued"}

    def extended(self, new: Sequence[LogEntry]) -> "Log":
        entries, content = list(self.entries), self.content.rstrip() + b"\n" if self.entries else b""
        for entry in new:
            record = {
                "format": FORMAT,
                "number": len(entries) + 1,
                "time": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
                **entry.model_dump(mode="json", exclude_defaults=True),
                **({} if entries else {"method_version": METHOD_VERSION}),
                "previous": entries[-1].hash if entries else None,
            }
            record["hash"] = _hash(record)
            entries.append(LogEntry.model_validate(record))
            content += json.dumps(record, ensure_ascii=False).encode() + b"\n"
        return Log(tuple(entries), content)


def _hash(record: dict[str, Any]) -> str:
    hashed = {key: value for key, value in record.items() if key != "hash"}
    return sha256(json.dumps(hashed, sort_keys=True, separators=(",", ":")).encode())


def read_log(folder: Path) -> Log:
    path = folder / LOG_FILE
    return parse_log(path.read_bytes()) if path.exists() else Log()


def parse_log(content: bytes) -> Log:
    entries: list[LogEntry] = []
    for number, line in enumerate(content.strip().splitlines(), 1):
        try:
            record = json.loads(line)
            if record["format"] > FORMAT:
                raise InputError(f"A newer calib wrote entry {number}.", "Update calib.", file=LOG_FILE)
            previous = entries[-1].hash if entries else None
            if (record["previous"], record["hash"]) != (previous, _hash(record)):
                raise _broken(number)
            entries.append(LogEntry.model_validate(record))
        except (ValueError, KeyError, TypeError, ValidationError) as error:
            raise _broken(number) from error
    return Log(tuple(entries), content)


def intact_entries(content: bytes) -> Iterator[tuple[LogEntry, bytes]]:
    """Each line that is an entry as calib wrote it, whatever stands around it."""
    for line in content.splitlines():
        with suppress(ValueError, KeyError, TypeError, AttributeError):
            if (record := json.loads(line))["hash"] == _hash(record):
                yield LogEntry.model_validate(record), line


def _broken(number: int) -> InputError:
    return InputError(
        f"Line {number} was edited, or a line before it was removed.",
        "Move the file out of the folder and restore the log. An entry is taken back by withdrawing it.",
        TakeStep("restore"),
        TakeStep("undo", "NUMBER"),
        file=LOG_FILE,
    )
