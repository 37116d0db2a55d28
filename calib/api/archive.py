"""Sealing a session into a signed archive, and verifying archives."""

import contextlib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from calib.archive import keys, sealing
from calib.archive.batch import UnusableArchive, Verifications, archive_paths, together
from calib.archive.container import read_archive
from calib.archive.packing import pack
from calib.archive.programme.reading import read_sources
from calib.archive.programme.result import Programme
from calib.archive.register import store
from calib.archive.sealing import CONFIDENTIAL, Sealed, enter_in_register, proved
from calib.archive.verification import Verification
from calib.archive.verifying import verify_archive
from calib.day.output import writing
from calib.errors import InputError
from calib.files import safe_names
from calib.progress import Progress, silent
from calib.remedies import TakeStep, UseOption
from calib.session.folder import open_session
from calib.session.places import OUTPUT_MANIFEST
from calib.session.record.keeping import appending
from calib.sheets.grids import read_content
from calib.wording import listing


def seal(
    session: Path | str,
    out: Path | str,
    *,
    key: Path | str | None = None,
    passphrase: str | None = None,
    by: str | None = None,
    output: Path | str | None = None,
) -> Sealed:
    """Write the signed archive `out` of a session that has been run, and enter it in the register.

    `key` is an OpenSSH private key; without it calib uses its own, made on first use. `by` names the
    sealer, who is otherwise the trainer. `output` is the folder that `run` was given as `out`, if any.
    """
    opened = open_session(session, out=output)
    out, records, folder = Path(out), opened.records, opened.output
    if out.suffix.lower() != ".zip":  # the register would overlook it when rebuilt from a folder
        raise InputError("An archive is a zip file.", "End the name with .zip.", file=str(out))
    if not (folder / OUTPUT_MANIFEST).exists():
        remedy = "Run the session first. If its output went elsewhere, name that folder."
        raise InputError(
            "There is no output to seal.", remedy, TakeStep("run"), UseOption("run_output"), file=str(folder)
        )
    key_file = Path(key).expanduser() if key else keys.own_key_file()
    keys.refuse_inside(key_file, [records, folder])

    with writing(folder) as written:
        left, created = sealing.settle(records), False
        with appending(records) as (_, new):  # no amendment can slip in between
            resumed = left is not None and left == out.resolve()
            if not resumed:
                sealing.refuse_existing(out)
            assessment, documents = sealing.ready_to_seal(session, written)
            if resumed:
                verification, contents = proved(read_archive(out), out)
            else:
                created = key is None and keys.make_own_key()
                private = keys.read_private_key(key_file, passphrase)
                packed = pack(assessment, documents, private, by=by, folder=safe_names([out.stem])[0])
                verification, contents = proved(packed.content, out)
                new.append(sealing.deposit(records, out, packed.content, packed.seal))
        notes = [CONFIDENTIAL, *verification.verdicts.notes, *enter_in_register(verification, contents)]
        sealing.finish(records)

    if not any(name.endswith(".pdf") for name in documents):
        notes.append("The last run made no PDFs, so the archive has the documents as HTML only.")
    if out.resolve().is_relative_to(folder.resolve()):
        notes.append("The archive lies in the output folder, which people delete. Move it somewhere safe.")
    if created:
        notes.append(f"A signing key was made, in {key_file}. Back it up, and keep it secret.")
    fingerprint = verification.signer.fingerprint or ""
    return Sealed(out, verification.sha256, fingerprint, verification.integrity.files, contents.seal, notes)


def verify(
    archive: Path | str, *, signer: keys.Signers = None, documents: Sequence[Path | str] = ()
) -> Verification:
    """Check an archive's files, signer and verdicts, and whether `documents` are among its files.

    `signer` is a public key: its file, its text or its fingerprint, or a list of these, which must agree.
    Without it, only a trusted key confirms. A failed check raises nothing: see `ok` and `exit_status`.
    """
    return _verifier(signer, documents)(archive)


def verify_archives(
    archives: Path | str | Iterable[Path | str],
    *,
    signer: keys.Signers = None,
    documents: Sequence[Path | str] = (),
    progress: Progress = silent,
) -> Verifications:
    """Verify each archive, or each .zip under a folder. One that cannot be read leaves the rest reported.

    `exit_status` is the worst of theirs. Each of `documents` must be in at least one of them.
    """
    paths, verified = archive_paths(archives), _verifier(signer, documents)
    found: list[Verification | UnusableArchive] = []
    for path in paths:
        try:
            found.append(verified(path))
        except InputError as error:
            found.append(UnusableArchive(str(path), error))
        progress("Archives", len(found), len(paths))
    return together(found, [str(path) for path in documents])


def programme(folder: Path | str, *, signer: keys.Signers = None, progress: Progress = silent) -> Programme:
    """Pass rates, each case's history, and every change and decision, over a folder of sessions or archives.

    Each archive is verified, against `signer` or else a trusted key or this computer's own. One that fails
    is named and left out: see `sources` and `exit_status`.
    """
    trusted = keys.trusted_and_own_keys()
    return Programme.of(read_sources(Path(folder), keys.agreed_keys(signer), trusted, progress))


def _verifier(signer: keys.Signers, documents: Sequence[Path | str]) -> Callable[[Path | str], Verification]:
    supplied, own = keys.agreed_keys(signer), keys.own_fingerprint()
    trusted = [] if supplied else keys.trusted_keys()
    contents = {str(path): read_content(path, str(path)) for path in documents}

    def verified(archive: Path | str) -> Verification:
        found, _ = verify_archive(
            read_archive(Path(archive)), str(archive), supplied=supplied, trusted=trusted, documents=contents
        )
        if found.signer.status == "unconfirmed" and found.signer.fingerprint == own:
            found.notes.append("The archive was signed with this computer's own key.")
        with contextlib.suppress(InputError):  # a damaged register says nothing against the archive
            if found.seal and (later := store.successors(found.seal.log_head)):
                found = found.superseded_by(
                    f"Your register shows that it is superseded, by {listing(later)}."
                )
            if found.seal and documents:
                return found.knowing(store.withdrawals({old.sha256 for old in found.seal.supersedes}))
        return found

    return verified
