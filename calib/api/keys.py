"""The trainer's key, and the keys that an auditor trusts."""

from pathlib import Path

from calib.archive import keys
from calib.archive.keys import PublicKey, SigningKey, export_public_key
from calib.errors import InputError
from calib.remedies import TakeStep


def signing_key(
    key: Path | str | None = None, *, out: Path | str | None = None, passphrase: str | None = None
) -> SigningKey:
    """calib's own key, made on first use, or the OpenSSH key file `key`. `out` gets the public half."""
    created = key is None and keys.make_own_key()
    path = Path(key).expanduser() if key else keys.own_key_file()
    public = PublicKey.of(keys.read_private_key(path, passphrase).public_key())
    if out is not None:
        export_public_key(Path(out), f"{public.line}\n".encode())
    return SigningKey(public.line, public.fingerprint, path, created)


def trust_key(signer: Path | str, name: str | None = None) -> list[PublicKey]:
    """Confirm this signer from now on without being given the key again. Returns the keys that were added."""
    added = keys.supplied_keys(signer)
    if not all(key.line for key in added):
        raise InputError("A fingerprint is not enough to keep.", "Give the public key itself.")
    if name:
        added = [key.named(name) for key in added]
    keys.change_trust(added, set())
    return added


def distrust_key(signer: Path | str) -> list[PublicKey]:
    """`signer` is a public key or its fingerprint. Returns the keys that were removed."""
    given = {key.fingerprint for key in keys.supplied_keys(signer)}
    removed = [key for key in keys.trusted_keys() if key.fingerprint in given]
    if not removed:
        raise InputError(
            "This key is not among those that you trust.",
            "Look at the list of them.",
            TakeStep("key", "--trusted"),
        )
    keys.change_trust([], given)
    return removed


def trusted_keys() -> list[PublicKey]:
    return keys.trusted_keys()
