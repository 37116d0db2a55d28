"""The trainer's signing key, and the public keys that an auditor supplies or trusts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from calib.archive.allowed_signers import allows
from calib.archive.signature import fingerprint, public_line
from calib.errors import InputError
from calib.files import cannot_change, clear_partials, data_home, locked, write_whole
from calib.remedies import TakeStep
from calib.session.settings import SETTINGS_FILE
from calib.sheets.grids import read_content
from calib.strict_json import plain
from calib.wording import listing

OWNER_ONLY, OWNERS_FOLDER = 0o600, 0o700
# As in a .pub file or, after a principal and any options, in an allowed_signers file.
KEY_LINE = re.compile(
    r'(?:(?P<principal>"[^"]*"|\S+)\s+(?P<options>.*?)\s*)??'
    r"(?P<key>ssh-ed25519\s+AAAAC3[A-Za-z0-9+/]{62})\s*(?P<comment>.*)"
)
OTHER_KEY = re.compile(r"(ssh-rsa|ssh-dss|ecdsa-sha2-\S+|sk-\S+)\s+AAAA")
FINGERPRINT = re.compile(r"SHA256:[A-Za-z0-9+/]{43}")
MAKE_ONE = "Make an Ed25519 key with ssh-keygen, or give none and calib makes its own."
Signers = Path | str | Sequence[Path | str] | None


class PassphraseNeeded(InputError):
    """A front end can ask for it and try again."""


@dataclass(frozen=True)
class PublicKey:
    fingerprint: str
    name: str = ""  # the key's comment
    line: str = ""  # as in a .pub file; empty if only the fingerprint is known

    @classmethod
    def of(cls, key: Ed25519PublicKey) -> "PublicKey":
        return cls(fingerprint(key), line=public_line(key))

    def named(self, name: str) -> "PublicKey":
        words = name.split()
        return PublicKey(self.fingerprint, " ".join(words), " ".join([*self.line.split()[:2], *words]))


def own_key_file() -> Path:
    return data_home() / "keys" / "signing_key"


def make_own_key() -> bool:
    """Returns whether there was none before."""
    path = own_key_file()
    refuse_inside(path, [folder for folder in path.resolve().parents if (folder / SETTINGS_FILE).is_file()])
    with locked(data_home() / ".keys.lock"):
        if path.exists():
            return False
        try:
            path.parent.mkdir(OWNERS_FOLDER, exist_ok=True)  # Windows heeds this mode, but not a file's
        except OSError as error:
            raise cannot_change(path, error) from error
        clear_partials(path)
        key = Ed25519PrivateKey.generate().private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.OpenSSH, serialization.NoEncryption()
        )
        write_whole(path, key, mode=OWNER_ONLY)
    return True


def refuse_inside(key: Path, sessions: list[Path]) -> None:
    if any(key.resolve().is_relative_to(folder.resolve()) for folder in sessions):
        remedy = "Whoever gets the folder could sign as you. Move the key, or CALIB_HOME, somewhere else."
        raise InputError("The private key must not be kept inside a session.", remedy, file=str(key))


def trusted_and_own_keys() -> list[PublicKey]:
    own = own_fingerprint()
    return [*trusted_keys(), *([PublicKey(own)] if own else [])]


def own_fingerprint() -> str | None:
    """Makes no key and asks for no passphrase."""
    try:
        return fingerprint(read_private_key(own_key_file()).public_key())
    except InputError:
        return None


def read_private_key(path: Path, passphrase: str | None = None) -> Ed25519PrivateKey:
    content, file = read_content(path, str(path)), str(path)
    if b"BEGIN OPENSSH PRIVATE KEY" not in content:
        if path.suffix == ".pub" or content.startswith(b"ssh-"):
            raise InputError("This is a public key.", "Give the private one, without .pub.", file=file)
        raise InputError("This is not a private key in OpenSSH's format.", MAKE_ONE, file=file)
    try:
        key = _opened(content, passphrase, file)
    except (ValueError, UnsupportedAlgorithm) as error:
        problem = f"The key is damaged, or of a kind that calib cannot use ({error})."
        raise InputError(problem, MAKE_ONE, file=file) from error
    if not isinstance(key, Ed25519PrivateKey):
        raise InputError(
            "This is not an Ed25519 key, the only kind that calib signs with.", MAKE_ONE, file=file
        )
    return key


def _opened(content: bytes, passphrase: str | None, file: str) -> object:
    try:
        return serialization.load_ssh_private_key(content, None)
    except TypeError:
        if not passphrase:
            remedy = "Run the command in a terminal, where calib asks for it."
            raise PassphraseNeeded("The key has a passphrase.", remedy, file=file) from None
    try:
        return serialization.load_ssh_private_key(content, passphrase.encode())
    except ValueError as error:
        raise InputError("The passphrase does not open the key.", "Try again.", file=file) from error


def agreed_keys(signer: Signers) -> list[PublicKey]:
    """A key and its fingerprint are given to check each other, so only a key that all name will do."""
    given = [supplied_keys(one) for one in ([signer] if isinstance(signer, Path | str) else signer or ())]
    named = [{key.fingerprint for key in keys} for keys in given]
    agreed = {
        key.fingerprint: key
        for key in sorted((key for keys in given for key in keys), key=lambda key: bool(key.line))
        if all(key.fingerprint in one for one in named)
    }
    if given and not agreed:
        raise _disagreement(set[str]().union(*named))
    return list(agreed.values())


def _disagreement(fingerprints: set[str]) -> InputError:
    problem = f"The keys and fingerprints that were given do not match: {listing(sorted(fingerprints), 4)}."
    return InputError(problem, "One of them is not the trainer's. Ask the trainer which is.")


def supplied_keys(signer: Path | str) -> list[PublicKey]:
    """From a .pub or allowed_signers file, the text of one, or a fingerprint."""
    if not str(signer).strip():
        raise InputError("The signer is empty.", "Give the trainer's public key, or leave the option out.")
    if isinstance(signer, str) and FINGERPRINT.fullmatch(signer.strip()):
        return [PublicKey(signer.strip())]
    if isinstance(signer, str) and re.search(r"\sAAAA|PRIVATE KEY", signer):
        return _checked_keys(signer, None)
    if str(signer).startswith("SHA256:"):
        raise InputError("The fingerprint is not whole.", "It has 43 characters after SHA256:.")
    return _checked_keys(_text(Path(signer)), str(signer))


def _checked_keys(text: str, file: str | None) -> list[PublicKey]:
    """A fingerprint that stands beside the key must be its own."""
    keys, beside = _public_keys(text, file), set(FINGERPRINT.findall(text))
    if beside and beside.isdisjoint(own := {key.fingerprint for key in keys}):
        raise _disagreement(beside | own)
    return keys


def _text(path: Path) -> str:
    """PowerShell saves `calib key > key.pub` as UTF-16."""
    from calib.sheets.formats.text import decode

    content = read_content(path, str(path))
    try:
        return decode(content, str(path))[0]
    except InputError:
        return ""  # what is not text holds no key


def _public_keys(text: str, file: str | None) -> list[PublicKey]:
    if "PRIVATE KEY" in text:
        remedy = "Keep it secret. Give out only the public half."
        raise InputError("This is a private key.", remedy, TakeStep("key", "--out FILE"), file=file)
    in_use = [line.strip() for line in text.splitlines() if not line.lstrip().startswith("#")]
    lines = [found for line in in_use if "ssh-ed25519" in line and (found := KEY_LINE.fullmatch(line))]
    if not lines:
        other = OTHER_KEY.search("\n".join(in_use))
        problem = f"This key is {other[1]}, not Ed25519." if other else "There is no whole public key here."
        remedy = "Ask the trainer for their public key. It starts with ssh-ed25519."
        raise InputError(problem, remedy, file=file)
    if not (allowed := [line for line in lines if allows(line["options"] or "")]):
        problem = f"What stands before the key does not let it sign archives today: {lines[0]['options']}"
        raise InputError(problem, "If you accept the key, give it alone, from ssh-ed25519 on.", file=file)
    return [
        _public_key(line["key"], file).named(line["comment"] or line["principal"] or "") for line in allowed
    ]


def _public_key(text: str, file: str | None) -> PublicKey:
    try:
        key = serialization.load_ssh_public_key(" ".join(text.split()).encode())
    except (ValueError, UnsupportedAlgorithm) as error:
        raise InputError("The key is damaged.", "Ask the trainer for it again.", file=file) from error
    assert isinstance(key, Ed25519PublicKey)
    return PublicKey.of(key)


def _trust_file() -> Path:
    return data_home() / "trusted.pub"


def trusted_keys() -> list[PublicKey]:
    path = _trust_file()
    return _public_keys(_text(path), str(path)) if path.exists() and path.stat().st_size else []


def change_trust(add: list[PublicKey], remove: set[str]) -> None:
    """`remove` holds fingerprints."""
    with locked(data_home() / ".keys.lock"):
        keys = {key.fingerprint: key for key in trusted_keys() + add if key.fingerprint not in remove}
        write_whole(_trust_file(), "".join(f"{key.line}\n" for key in keys.values()))


@dataclass(frozen=True)
class SigningKey:
    """The public half of a key, and where the private half is."""

    public_key: str  # as in a .pub file
    fingerprint: str
    private_key_file: Path
    created: bool  # just now

    def to_json(self) -> dict[str, Any]:
        return plain(self)


def export_public_key(out: Path, line: bytes) -> None:
    # A slip of the hand could otherwise put the public key in place of the private one.
    if out.exists() and (out.is_dir() or out.read_bytes() != line):
        raise InputError(
            "This exists already, and calib will not replace it.", "Name a new file.", file=str(out)
        )
    write_whole(out, line)
