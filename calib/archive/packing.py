"""A finished session to the bytes of a signed archive."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from calib.archive import contents as places
from calib.archive import software
from calib.archive.bag import bagged
from calib.archive.container import zipped
from calib.archive.names import portable, unfit_names
from calib.archive.rules import SealedRules
from calib.archive.seal_record import SealRecord, SessionFacts
from calib.archive.signature import NAMESPACE
from calib.errors import InputError
from calib.files import sha256
from calib.report.explanations import rule_in_words
from calib.report.pages import render
from calib.session.folder import Session
from calib.session.results import Assessment


@dataclass(frozen=True)
class Packed:
    content: bytes
    seal: SealRecord


def pack(
    assessment: Assessment,
    documents: Mapping[str, bytes],
    key: Ed25519PrivateKey,
    *,
    by: str | None,
    folder: str,
) -> Packed:
    """`documents` are the output folder's files. `folder` is what the zip unpacks to."""
    session, now = assessment.session, datetime.datetime.now(datetime.UTC).replace(microsecond=0)
    kept = session.files | _history(session)
    stored = {name: portable(name) for name in kept}
    if problem := next(unfit_names(stored.values()), None):
        raise InputError(problem, "Rename it, and run the session again.")
    seal = _seal(session, by, now, {new: name for name, new in stored.items() if new != name})
    guide = render(
        "archive/guide.html",
        seal=seal,
        assessment=assessment,
        rules={name: rule_in_words(index) for name, index in assessment.indices.items()},
        documents=documents,
        namespace=NAMESPACE,
    )
    files = {
        places.GUIDE: guide.encode(),
        places.SEAL: seal.model_dump_json(indent=1).encode(),
        places.RULES: SealedRules.of(session.settings).model_dump_json(indent=1).encode(),
        places.LOG: session.log.content,
        **{places.SESSION + stored[name]: content for name, content in kept.items()},
        **{places.OUTPUT + name: content for name, content in documents.items()},
    }
    info = {
        "Bagging-Date": now.date().isoformat(),
        "Bag-Software-Agent": f"calib {seal.software['calib']}",
        "External-Description": f"The record of the calibration session {seal.session.name}",
    }
    return Packed(zipped(bagged(files, info, key), folder, now), seal)


def _seal(session: Session, by: str | None, now: datetime.datetime, renamed: dict[str, str]) -> SealRecord:
    return SealRecord(
        format=places.FORMAT,
        session=SessionFacts.model_validate(dict(session.settings)),
        sealed_at=now,
        sealed_by=by or session.settings.trainer,
        method_version=session.settings.method_version,
        log_head=session.log.entries[-1].hash if session.log.entries else None,
        supersedes=places.predecessors(session.log),
        software=software.in_use(),
        renamed=renamed,
    )


def _history(session: Session) -> dict[str, bytes]:
    """A version that was lost cannot be brought back, and must not keep the rest from being sealed."""
    current = {sha256(content): content for content in session.files.values()}
    kept = {}
    for name, entry in places.versions(session.log).items():
        path = session.records / name
        content = current.get(entry.sha256 or "") or (path.read_bytes() if path.is_file() else b"")
        if sha256(content) == entry.sha256:
            kept[name] = content
    return kept
