"""Several archives, verified together."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from markupsafe import Markup

from calib.archive.verification import (
    FAILED,
    UNUSABLE,
    VERIFIED,
    Check,
    DocumentCheck,
    Tone,
    Verification,
    worst,
)
from calib.errors import InputError
from calib.report.pages import render
from calib.strict_json import plain
from calib.wording import count, listing


def archive_paths(archives: Path | str | Iterable[Path | str]) -> list[Path]:
    """A folder stands for every .zip under it, and must have one."""
    paths = []
    for given in map(Path, [archives] if isinstance(archives, Path | str) else archives):
        found = sorted(given.rglob("[!.]*.[zZ][iI][pP]")) if given.is_dir() else [given]
        if not found:
            raise _no_archive(str(given))
        paths += found
    if not paths:
        raise _no_archive(None)
    return list(dict.fromkeys(paths))


def _no_archive(folder: str | None) -> InputError:
    return InputError(
        "No archive was found.", "Give .zip files that sealing made, or their folder.", file=folder
    )


@dataclass(frozen=True)
class UnusableArchive:
    file: str
    error: InputError
    exit_status = UNUSABLE
    tone = "bad"

    @property
    def line(self) -> str:
        return f"It cannot be verified. {self.error.problem}"

    def to_json(self) -> dict[str, Any]:
        return {"format": 1, "ok": False, "exit_status": UNUSABLE, "file": self.file, "problem": self.line}


@dataclass(frozen=True)
class Verifications:
    archives: Sequence[Verification | UnusableArchive]
    unsealed: Sequence[DocumentCheck] = ()  # the documents that are in none of them

    @property
    def exit_status(self) -> int:
        return worst([*(one.exit_status for one in self.archives), *(FAILED for _ in self.unsealed)])

    @property
    def ok(self) -> bool:
        return self.exit_status == VERIFIED

    @property
    def tone(self) -> Tone:
        bad = self.unsealed or any(one.tone == "bad" for one in self.archives)
        return "good" if self.ok else "bad" if bad else "caution"

    @property
    def document_checks(self) -> list[Check]:
        return [document.in_words(intact=True) for document in self.unsealed]

    @property
    def headline(self) -> str:
        total = len(self.archives)
        if others := sum(one.exit_status != VERIFIED for one in self.archives):
            return f"{others} of {count(total, 'archive')} did not pass every check."
        if self.unsealed:
            return f"No archive holds {listing((one.file for one in self.unsealed), 3)}."
        return f"All {total} archives are verified." if total > 1 else "The archive is verified."

    def to_json(self) -> dict[str, Any]:
        archives = [one.to_json() for one in self.archives]
        facts = {"format": 1, "ok": self.ok, "exit_status": self.exit_status, "archives": archives}
        return plain(facts | {"unsealed_documents": self.unsealed})


def together(found: Sequence[Verification | UnusableArchive], documents: Sequence[str]) -> Verifications:
    """A document need be in only one archive, and a later archive speaks for those that it supersedes."""
    read = [one for one in found if isinstance(one, Verification)]
    checks = [document for one in read for document in one.documents]
    unsealed = []
    for file in documents:
        own = [check for check in checks if check.file == file] or [DocumentCheck(file, None)]
        if not any(check.sealed_as for check in own):
            unsealed.append(max(own, key=lambda check: check.withdrawn is not None))
    return Verifications(
        [_among(one, read) if isinstance(one, Verification) else one for one in found], unsealed
    )


def _among(one: Verification, others: Sequence[Verification]) -> Verification:
    one = replace(one, documents=[document for document in one.documents if document.sealed_as])
    if not (later := sorted(_successors(one, others), key=lambda pair: pair[0])):
        return one
    latest = later[-1][1]
    return one.superseded_by(f"The session was sealed again, as {Path(latest.file).name}.").knowing(
        latest.withdrawals
    )


def _successors(one: Verification, others: Sequence[Verification]) -> Iterator[tuple[int, Verification]]:
    """Each with its place among the session's archives. A stranger's archive has no say."""
    for other in others:
        believed = other.signer.status == "confirmed" or other.signer.fingerprint == one.signer.fingerprint
        earlier = other.seal.supersedes if other.seal and other.integrity.intact and believed else []
        if any(old.sha256 == one.sha256 for old in earlier):
            yield len(earlier), other


def section(found: Verifications, links: Sequence[str] = ()) -> Markup:
    """A line for each archive. With `links`, each leads to its details; without, they follow."""
    return render("archive/batch.html", found=found, links=links)
