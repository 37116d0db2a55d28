"""Entering an archive in the register, once it has been verified."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from calib.archive import keys
from calib.archive.container import read_archive
from calib.archive.register import store
from calib.archive.verification import FAILED, UNCONFIRMED, UNUSABLE, VERIFIED, worst
from calib.archive.verifying import verify_archive
from calib.remedies import Notice, TakeStep, UseOption
from calib.strict_json import plain

EXIT_STATUSES = {"unusable": UNUSABLE, "failed": FAILED, "unconfirmed": UNCONFIRMED}


@dataclass(frozen=True)
class Imported:
    file: str
    status: Literal["added", "known", "unconfirmed", "failed", "unusable"]
    message: str

    def to_json(self) -> dict[str, Any]:
        return plain(self)


def import_archive(path: Path, supplied: list[keys.PublicKey], trusted: list[keys.PublicKey]) -> Imported:
    file = str(path)
    verification, contents = verify_archive(read_archive(path), file, supplied=supplied, trusted=trusted)
    if verification.faulty:
        faults = " ".join(check.summary for check in verification.checks if check.tone == "bad")
        return Imported(
            file, "failed", Notice(f"Not imported. {faults} Verifying it says more.", TakeStep("verify"))
        )
    if verification.signer.status != "confirmed":
        problem = f"Not imported: {verification.signer.fingerprint} signed it. Give the trainer's public key."
        return Imported(file, "unconfirmed", Notice(problem, UseOption("signer")))
    if not store.add(verification, contents):
        return Imported(file, "known", "It is in the register already.")
    if verification.verdicts.status == "other_method":
        return Imported(file, "added", "Imported as sealed. Its verdicts come from another method version.")
    return Imported(file, "added", "Imported.")


def exit_status(outcomes: Sequence[Imported]) -> int:
    return worst(EXIT_STATUSES.get(outcome.status, VERIFIED) for outcome in outcomes)
