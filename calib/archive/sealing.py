"""When a session may be sealed, and putting its archive on disk and on record."""

import contextlib
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from calib.archive.container import read_archive
from calib.archive.contents import Contents
from calib.archive.register import store
from calib.archive.seal_record import SealRecord
from calib.archive.verification import Verification
from calib.archive.verifying import verify_archive
from calib.day.output import Output
from calib.day.run import RUN_AGAIN, as_last_run
from calib.errors import InputError
from calib.files import clear_partials, data_home, locked, remove, sha256, write_whole
from calib.remedies import TakeStep
from calib.session.log import LogEntry
from calib.session.record.keeping import appending
from calib.session.results import Assessment
from calib.strict_json import plain
from calib.wording import listing

PENDING = ".sealing.json"


def ready_to_seal(path: Path | str, output: Output) -> tuple[Assessment, dict[str, bytes]]:
    assessment, documents = as_last_run(path, output)
    if held := [result.name for result in assessment.trainees if result.verdict == "review"]:
        remedy = "Settle the findings, and run the session again."
        raise InputError(
            f"A review is still open for {listing(held, 5)}.", remedy, TakeStep("correct"), TakeStep("rule")
        )
    return assessment, documents


def refuse_existing(out: Path) -> None:
    if os.path.lexists(out):
        remedy = "Name a new file. It will supersede any earlier archive of this session."
        raise InputError("This exists already, and calib never replaces an archive.", remedy, file=str(out))


def deposit(records: Path, out: Path, content: bytes, seal: SealRecord) -> LogEntry:
    """Write the archive, and return the entry that the caller must log before calling `settle`.

    The archive and the log cannot be written in one step. A note is left first, so that an archive
    which a crash kept out of the log is still named by the next one.
    """
    entry = LogEntry(
        kind="sealed",
        summary=f"Sealed as {out.name}",
        by=seal.sealed_by,
        file=out.name,
        sha256=sha256(content),
        basis=seal.log_head,
    )
    with locked(data_home() / ".seal.lock"):  # two sessions might be sealed to one name
        refuse_existing(out)
        note = {"path": str(out.resolve()), "entry": entry.model_dump(mode="json", exclude_defaults=True)}
        write_whole(records / PENDING, json.dumps(note))
        try:
            write_whole(out, content)
        except InputError:
            remove(records / PENDING)  # it may name a place that cannot even be read
            raise
    return entry


def _unfinished(records: Path) -> tuple[Path, LogEntry] | None:
    """The archive that `deposit` wrote, if the seal was cut short after that."""
    with contextlib.suppress(FileNotFoundError):
        note = json.loads((records / PENDING).read_bytes())
        out, entry = Path(note["path"]), LogEntry.model_validate(note["entry"])
        clear_partials(out)
        if sha256(out.read_bytes()) == entry.sha256:
            return out, entry
    return None


def settle(records: Path) -> Path | None:
    """Log and register what a seal that was cut short left. Returns its archive if that is up to date."""
    with appending(records) as (log, new), locked(data_home() / ".seal.lock"):
        clear_partials(records / PENDING)
        out, entry = _unfinished(records) or (None, None)
        if entry and all(earlier.sha256 != entry.sha256 for earlier in log.in_force("sealed")):
            new.append(entry)
    if out:
        enter_in_register(*verify_archive(read_archive(out), str(out)))
    finish(records)
    own = [one.hash for one in log.entries if not (entry and one.sha256 == entry.sha256)]
    return out if entry and own[-1:] == [entry.basis] else None


def finish(records: Path) -> None:
    remove(records / PENDING)


CONFIDENTIAL = (
    "The archive holds the standard and everyone's results, and is not encrypted. Do not give it to trainees."
)


@dataclass(frozen=True)
class Sealed:
    path: Path
    sha256: str
    fingerprint: str  # of the signing key
    files: int
    seal: SealRecord
    notes: list[str]  # what the trainer must be told

    def to_json(self) -> dict[str, Any]:
        return plain({**vars(self), "seal": self.seal.model_dump(mode="json")})


def proved(content: bytes, out: Path) -> tuple[Verification, Contents]:
    """An archive that would fail its audit years from now is not written today."""
    verification, contents = verify_archive(content, str(out))
    if verification.faulty:
        faults = [line for check in verification.checks if check.tone == "bad" for line in check.details]
        raise InputError(f"The archive would not verify. {' '.join(faults[:3])}", *RUN_AGAIN)
    return verification, contents


def enter_in_register(verification: Verification, contents: Contents) -> list[str]:
    try:
        store.add(verification, contents)
    except InputError as error:
        return [f"The archive is sealed, but not in the register. {error.message}"]
    return []
