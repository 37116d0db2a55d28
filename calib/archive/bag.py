"""A BagIt 1.0 bag (RFC 8493) whose tag manifest is signed.

The signature covers the tag manifest, which covers the payload manifest, which covers data/.
"""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from calib.archive.signature import fingerprint, sign, signer_of
from calib.archive.verification import Integrity
from calib.errors import InputError
from calib.files import sha256

DECLARATION, INFO = "bagit.txt", "bag-info.txt"
MANIFEST, TAG_MANIFEST = "manifest-sha256.txt", "tagmanifest-sha256.txt"
SIGNATURE = f"{TAG_MANIFEST}.sig"
PAYLOAD = "data/"
REQUIRED = (DECLARATION, INFO, MANIFEST, TAG_MANIFEST, SIGNATURE)
MANIFEST_LINE = re.compile(r"([0-9a-f]{64})[ \t]+(.+)")


@dataclass(frozen=True)
class Bag:
    files: dict[str, bytes]  # all that could be read, by their path in the bag
    hashes: dict[str, str]  # as the manifests give them
    integrity: Integrity
    signer: str | None  # the fingerprint of the key that signed the tag manifest


def bagged(files: Mapping[str, bytes], info: Mapping[str, str], key: Ed25519PrivateKey) -> dict[str, bytes]:
    """`files` has the payload under data/, and any further tag files."""
    payload = {name: content for name, content in files.items() if name.startswith(PAYLOAD)}
    labels = {**info, "Payload-Oxum": f"{sum(map(len, payload.values()))}.{len(payload)}"}
    tags = {
        DECLARATION: b"BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n",
        INFO: "".join(f"{label}: {' '.join(text.split())}\n" for label, text in labels.items()).encode(),
        **{name: content for name, content in files.items() if name not in payload},
        MANIFEST: _manifest(payload),
    }
    tag_manifest = _manifest(tags)
    return {**tags, TAG_MANIFEST: tag_manifest, SIGNATURE: sign(tag_manifest, key), **payload}


def _manifest(files: Mapping[str, bytes]) -> bytes:
    """With two spaces, as sha256sum reads it."""
    return "".join(f"{sha256(files[name])}  {name}\n" for name in sorted(files)).encode()


def check_bag(members: Mapping[str, bytes | None], file: str) -> Bag:
    """`members` are a zip's, with None for those that cannot be read."""
    root = _root(members, file)
    found = {
        name.removeprefix(root) if name.startswith(root) else f"../{name}": members[name] for name in members
    }
    files = {name: content for name, content in found.items() if content is not None}
    tags, payload = _listed(files.get(TAG_MANIFEST)), _listed(files.get(MANIFEST))
    hashes = (payload or {}) | (tags or {})

    changed = {name for name, content in found.items() if content is None}
    changed |= {name for name in hashes.keys() & files.keys() if sha256(files[name]) != hashes[name]}
    changed |= {
        n for n, listed in ((TAG_MANIFEST, tags), (MANIFEST, payload)) if listed is None and n in found
    }
    # Without its manifest, nothing can be said of a file either way.
    unlisted = found.keys() - hashes.keys() - {TAG_MANIFEST, SIGNATURE}
    added = {name for name in unlisted if (payload if name.startswith(PAYLOAD) else tags) is not None}
    missing = {*hashes, *REQUIRED} - found.keys()

    key = signer_of(files.get(TAG_MANIFEST, b""), files.get(SIGNATURE, b""))
    unsigned = key is None and not {TAG_MANIFEST, SIGNATURE} & missing
    problems = (f"{SIGNATURE} does not fit {TAG_MANIFEST}: one of them was changed.",) if unsigned else ()
    integrity = Integrity(len(found), sorted(changed), sorted(missing), sorted(added), problems)
    return Bag(files, hashes, integrity, fingerprint(key) if key else None)


def _root(members: Mapping[str, object], file: str) -> str:
    """The folder that holds the bag, whatever it has been renamed to."""
    places = Counter(name.removesuffix(last) for name in members if (last := name.split("/")[-1]) in REQUIRED)
    if not places:
        raise InputError("This zip is not a calib archive.", "Give the file that sealing made.", file=file)
    return places.most_common(1)[0][0]


def _listed(manifest: bytes | None) -> dict[str, str] | None:
    """None if it is absent, or has a line that is malformed or repeats a name."""
    if manifest is None:
        return None
    lines = [MANIFEST_LINE.fullmatch(line.decode(errors="replace")) for line in manifest.splitlines()]
    hashes = {line[2]: line[1] for line in lines if line}
    return hashes if hashes and len(hashes) == len(lines) else None
