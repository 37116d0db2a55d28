"""The three checks of an archive: its files, its signer, and its verdicts."""

import contextlib
from collections.abc import Mapping, Sequence

from calib.archive.bag import Bag, check_bag
from calib.archive.container import Unsafe, unzipped
from calib.archive.contents import Contents
from calib.archive.documents import check_document, withdrawals
from calib.archive.edits import edits
from calib.archive.keys import PublicKey
from calib.archive.recomputing import recompute
from calib.archive.verification import Integrity, Recomputation, Signer, Verification
from calib.errors import InputError
from calib.files import sha256


def verify_archive(
    content: bytes,
    file: str,
    *,
    supplied: Sequence[PublicKey] = (),
    trusted: Sequence[PublicKey] = (),
    documents: Mapping[str, bytes] | None = None,
) -> tuple[Verification, Contents]:
    """A key that was `supplied` must be the signer. Without one, any `trusted` key will do."""
    try:
        bag = check_bag(unzipped(content, file), file)
    except Unsafe as unsafe:
        bag = Bag({}, {}, Integrity(0, problems=unsafe.args), None)
    contents, seal, newer, decisions = Contents(bag.files), None, False, []
    with contextlib.suppress(InputError):  # recomputing reports it
        newer = contents.is_newer
        seal = contents.seal
        decisions = contents.log.amendments()
    if newer and bag.integrity.intact:
        raise InputError("A newer calib sealed this archive.", "Update calib.", file=file)

    verification = Verification(
        file,
        sha256(content),
        seal,
        bag.integrity,
        _signer(bag, supplied, trusted),
        recompute(contents) if bag.files else Recomputation("not_checked"),
        [check_document(bag, contents, name, document) for name, document in (documents or {}).items()],
        decisions,
        edits=edits(contents, bag.hashes),
        withdrawals=withdrawals(contents),
    )
    return verification.knowing(verification.withdrawals), contents


def _signer(bag: Bag, supplied: Sequence[PublicKey], trusted: Sequence[PublicKey]) -> Signer:
    if bag.signer is None:
        return Signer("invalid" if bag.files else "not_checked")
    for key in supplied or trusted:
        if key.fingerprint == bag.signer:
            return Signer("confirmed", bag.signer, key.name, "supplied" if supplied else "trusted")
    if supplied:
        return Signer("other", bag.signer, expected=[key.fingerprint for key in supplied])
    return Signer("unconfirmed", bag.signer)
