"""What verifying an archive found, and how to say it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from markupsafe import Markup

from calib.archive.seal_record import SealRecord
from calib.report.pages import render
from calib.session.log import LogEntry
from calib.session.rule.method import METHOD_VERSION
from calib.strict_json import plain
from calib.wording import count, listing

VERIFIED, FAILED, UNUSABLE, UNCONFIRMED = 0, 1, 2, 3  # exit statuses
LEFT_BY_BROWSING = re.compile(r"(^|/)(__MACOSX/|(\.DS_Store|Thumbs\.db|desktop\.ini)$)")
Tone = Literal["good", "bad", "caution"]


def worst(statuses: Iterable[int]) -> int:
    return min(statuses, key=[UNUSABLE, FAILED, UNCONFIRMED, VERIFIED].index, default=VERIFIED)


@dataclass(frozen=True)
class Check:
    """One answer, in words."""

    title: str
    word: str
    tone: Tone
    summary: str
    details: Sequence[str] = ()


@dataclass(frozen=True)
class Integrity:
    files: int
    changed: Sequence[str] = ()
    missing: Sequence[str] = ()
    added: Sequence[str] = ()
    problems: Sequence[str] = ()  # with the signature, or with the zip itself

    @property
    def intact(self) -> bool:
        return not (self.changed or self.missing or self.added or self.problems)

    def in_words(self) -> Check:
        if self.intact:
            summary = f"All {count(self.files, 'file')} are as they were signed, and none was added."
            return Check("Integrity", "intact", "good", summary)
        kinds = {"Changed": self.changed, "Missing": self.missing, "Added": self.added}
        details = [*self.problems, *(f"{kind}: {name}" for kind, names in kinds.items() for name in names)]
        if len(details) == sum(bool(LEFT_BY_BROWSING.search(name)) for name in self.added):
            details.insert(
                0, "A file browser leaves such files in an unpacked copy. Verify the original zip."
            )
        summary = "The archive is not as it was signed." if self.files else "The zip is not safe to unpack."
        return Check("Integrity", "broken", "bad", summary, details)


@dataclass(frozen=True)
class Signer:
    status: Literal["confirmed", "unconfirmed", "other", "invalid", "not_checked"]
    fingerprint: str | None = None
    name: str = ""  # from the auditor's copy of the key, never from the archive
    against: Literal["supplied", "trusted"] | None = None
    expected: Sequence[str] = ()

    def in_words(self) -> Check:
        if self.status == "confirmed":
            key = "the key that you supplied" if self.against == "supplied" else "a key that you trust"
            named = f" ({self.name})" if self.name else ""
            return Check(
                "Signer", "confirmed", "good", f"Signed with {key}{named}.", [f"Key: {self.fingerprint}"]
            )
        if self.status == "unconfirmed":
            summary = (
                "Anyone can sign an archive. Get the trainer's public key or its fingerprint from them, "
                "not with the archive, and verify against that."
            )
            return Check("Signer", "not confirmed", "caution", summary, [f"Key: {self.fingerprint}"])
        if self.status == "other":
            details = [f"Signed with: {self.fingerprint}", f"Supplied: {listing(self.expected, 3)}"]
            return Check(
                "Signer", "another key", "bad", "The key that you supplied did not sign this.", details
            )
        if self.status == "invalid":
            return Check("Signer", "no valid signature", "bad", "Nobody can be shown to have signed this.")
        return Check("Signer", "not checked", "caution", "The zip was not opened.")


@dataclass(frozen=True)
class Recomputation:
    status: Literal["recomputed", "differ", "other_method", "not_checked"]
    method_version: int | None = None  # the sealed one
    compared: int = 0  # verdicts
    differences: Sequence[str] = ()
    notes: Sequence[str] = ()

    def in_words(self) -> Check:
        details = [*self.differences, *(f"Note: {note}" for note in self.notes)]
        if self.status == "recomputed":
            summary = (
                f"The sealed sheets, rules and log give the same {count(self.compared, 'verdict')}, "
                "figures and certificate codes."
            )
            return Check("Verdicts", "recomputed", "good", summary, details)
        if self.status == "other_method":
            summary = (
                f"The archive was sealed under method version {self.method_version}, and this calib knows "
                f"those up to {METHOD_VERSION}. Update calib, which can verify every earlier version."
            )
            return Check("Verdicts", "another method version", "caution", summary, details)
        if self.status == "differ":
            summary = "What the archive says does not follow from its sheets, rules and log."
            return Check("Verdicts", "do not recompute", "bad", summary, details)
        return Check("Verdicts", "not checked", "caution", "The zip was not opened.")


@dataclass(frozen=True)
class Withdrawal:
    status: str  # revoked or superseded
    holder: str
    reason: str


@dataclass(frozen=True)
class DocumentCheck:
    file: str
    sealed_as: str | None  # its path in the archive
    code: str | None = None  # if it is a certificate
    withdrawn: Withdrawal | None = None

    def in_words(self, intact: bool) -> Check:
        tone: Tone
        if self.sealed_as is None:
            word, tone, summary = "not sealed", "bad", f"{self.file} is none of the archive's files."
            summary += "" if self.withdrawn else " A scan or a copy saved anew never matches."
        elif not intact:
            word, tone, summary = "not shown", "caution", f"{self.file} is listed, but the archive is broken."
        else:
            word, tone = "sealed", "good"
            summary = f"{self.file} is, byte for byte, the archive's {self.sealed_as}."
        if gone := self.withdrawn:
            said = f"This is certificate {self.code} of {gone.holder}. {gone.reason.rstrip('.')}."
            return Check("Document", gone.status, "bad", f"{said} {summary}")
        later = (
            f"Certificate {self.code} stood when this was sealed. Only a later archive can show a revocation."
        )
        return Check("Document", word, tone, summary, [later] if self.code and tone == "good" else [])


@dataclass(frozen=True)
class Verification:
    file: str
    sha256: str
    seal: SealRecord | None  # None if it cannot be read
    integrity: Integrity
    signer: Signer
    verdicts: Recomputation
    documents: Sequence[DocumentCheck] = ()
    decisions: Sequence[LogEntry] = ()  # the corrections and rulings in the sealed log
    notes: list[str] = field(default_factory=list)
    edits: Sequence[str] = ()  # each cell or setting that is not as the history has it
    withdrawals: Mapping[str, Withdrawal] = field(default_factory=dict)  # in the sealed log, by code
    superseded: bool = False

    def superseded_by(self, note: str) -> "Verification":
        """The register and a later archive may both tell of it, and once is enough."""
        return self if self.superseded else replace(self, notes=[*self.notes, note], superseded=True)

    def knowing(self, withdrawals: Mapping[str, Withdrawal]) -> "Verification":
        """With each document marked whose certificate is among these."""
        marked = [replace(d, withdrawn=withdrawals.get(d.code or "", d.withdrawn)) for d in self.documents]
        return replace(self, documents=marked)

    @property
    def checks(self) -> list[Check]:
        documents = [document.in_words(self.integrity.intact) for document in self.documents]
        summary = "These differ from the copies in the archive's own history."
        edited = [Check("Sheets and settings", "changed", "bad", summary, self.edits)] if self.edits else []
        return [
            self.integrity.in_words(),
            *edited,
            self.signer.in_words(),
            self.verdicts.in_words(),
            *documents,
        ]

    @property
    def faulty(self) -> bool:
        """Something is wrong, as opposed to not shown."""
        return any(check.tone == "bad" for check in self.checks)

    @property
    def exit_status(self) -> int:
        if self.faulty or self.verdicts.status != "recomputed":
            return FAILED
        return VERIFIED if self.signer.status == "confirmed" else UNCONFIRMED

    @property
    def ok(self) -> bool:
        return self.exit_status == VERIFIED

    @property
    def tone(self) -> Tone:
        return "good" if self.ok else "bad" if self.faulty else "caution"

    @property
    def headline(self) -> str:
        if self.faulty:
            gone = (f" Certificate {d.code} is {d.withdrawn.status}." for d in self.documents if d.withdrawn)
            return "The verification failed." + "".join(dict.fromkeys(gone))
        if self.verdicts.status == "other_method":
            return "The archive is intact, but its verdicts come from another version of the method."
        return (
            "The archive is verified."
            if self.ok
            else "The archive is intact, but its signer is not confirmed."
        )

    @property
    def line(self) -> str:
        """All that matters, for a list of archives."""
        standing = replace(self, documents=[one for one in self.documents if not one.withdrawn])
        faults = [f"{check.title}: {check.word}." for check in standing.checks if check.tone == "bad"]
        held = [f"It holds {document.file}." for document in self.documents if document.sealed_as]
        return " ".join([self.headline, *dict.fromkeys(faults), *self.edits[:1], *held, *self.notes])

    def to_json(self) -> dict[str, Any]:
        document = {
            "format": 1,
            "ok": self.ok,
            "exit_status": self.exit_status,
            "file": self.file,
            "sha256": self.sha256,
            "seal": self.seal.model_dump(mode="json") if self.seal else None,
            "integrity": {"intact": self.integrity.intact, **plain(self.integrity)},
            "edits": self.edits,
            "signer": self.signer,
            "verdicts": {**plain(self.verdicts), "this_method_version": METHOD_VERSION},
            "documents": [{"sealed": d.sealed_as is not None, **plain(d)} for d in self.documents],
            "decisions": [entry.model_dump(mode="json", exclude_defaults=True) for entry in self.decisions],
            "notes": self.notes,
        }
        return plain(document)


def section(verification: Verification) -> Markup:
    return render("archive/verification.html", verification=verification)
