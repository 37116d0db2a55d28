import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from cryptography.hazmat.primitives import serialization as ser
from cryptography.hazmat.primitives.asymmetric import ec

import calib
from calib.api.keys import signing_key
from calib.archive.keys import PassphraseNeeded
from tests.archive.tampering import STRANGER, run_and_seal, small_session


def key_file(path, key=STRANGER, passphrase=None):
    builder = ser.PrivateFormat.OpenSSH.encryption_builder().kdf_rounds(1)
    lock = builder.build(passphrase.encode()) if passphrase else ser.NoEncryption()
    path.write_bytes(key.private_bytes(ser.Encoding.PEM, ser.PrivateFormat.OpenSSH, lock))
    return path


def test_one_key_is_made_and_only_its_owner_can_read_it(calib_home):
    with ThreadPoolExecutor(4) as pool:
        keys = list(pool.map(lambda _: signing_key(), range(4)))
    assert (len({key.public_key for key in keys}), sum(key.created for key in keys)) == (1, 1)
    assert keys[0].private_key_file.is_relative_to(calib_home)
    if os.name == "posix":
        assert keys[0].private_key_file.stat().st_mode & 0o777 == 0o600


def test_the_command_prints_only_the_public_key_and_replaces_no_file(cli):
    own = signing_key()
    assert cli("key").out == f"{own.public_key}\n"
    assert cli("key", "--out", own.private_key_file).status == 2
    assert signing_key() == signing_key(own.private_key_file)


def test_a_passphrase_is_asked_for(tmp_path, cli, monkeypatch):
    locked = key_file(tmp_path / "locked", passphrase="pässword")
    with pytest.raises(PassphraseNeeded):
        signing_key(locked)
    with pytest.raises(calib.InputError, match="does not open"):
        signing_key(locked, passphrase="wrong")
    session = small_session(tmp_path / "session")
    calib.run(session, pdf=False)
    monkeypatch.setattr("typer.prompt", lambda *_, **__: "pässword")
    sealed = cli("seal", session, "--out", tmp_path / "a.zip", "--key", locked, "--json").json
    assert sealed["fingerprint"] == signing_key(key_file(tmp_path / "plain")).fingerprint


def test_keys_that_cannot_sign_say_why(tmp_path):
    signing_key(out=tmp_path / "key.pub")
    (tmp_path / "putty.ppk").write_text("PuTTY-User-Key-File-3: ssh-ed25519")
    (tmp_path / "cut").write_bytes(key_file(tmp_path / "whole").read_bytes()[:200])
    key_file(tmp_path / "ecdsa", ec.generate_private_key(ec.SECP256R1()))
    expected = {
        "key.pub": "public",
        "putty.ppk": "OpenSSH's format",
        "cut": "damaged",
        "ecdsa": "not an Ed25519",
    }
    for name, said in expected.items():
        with pytest.raises(calib.InputError, match=said):
            signing_key(tmp_path / name)


def test_a_key_inside_the_session_is_refused(tmp_path, monkeypatch):
    session = small_session(tmp_path / "session")
    with pytest.raises(calib.InputError, match="inside a session"):
        run_and_seal(session, tmp_path / "a.zip", key=key_file(session / "key"))
    monkeypatch.setenv("CALIB_HOME", str(session / "home"))
    for job in (lambda: calib.seal(session, tmp_path / "a.zip"), signing_key):
        with pytest.raises(calib.InputError, match="inside a session"):
            job()
    assert not list(session.rglob("signing_key"))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("{}\r\n", "utf-16"),
        ("{} Zoë's laptop", "cp1252"),
        ("{}", "utf-8-sig"),
        ('# Trainers\nlead@example.org namespaces="calib" {}\n', "utf-8"),
    ],
)
def test_a_public_key_as_people_save_it(sealed, tmp_path, text, encoding):
    (tmp_path / "key.txt").write_bytes(text.format(sealed.public).encode(encoding))
    assert calib.verify(sealed.archive, signer=tmp_path / "key.txt").ok


def test_a_signer_that_is_no_public_key_is_unusable(sealed, tmp_path):
    (tmp_path / "struck.pub").write_text(f"# {sealed.public}\n")
    signers = {
        key_file(tmp_path / "private"): "private key",
        tmp_path / "struck.pub": "no whole public key",
        shutil.copy(sealed.archive, tmp_path): "no whole public key",
        sealed.public[:-5]: "no whole public key",
        "ssh-rsa AAAAB3NzaC1yc2E": "not Ed25519",
        "SHA256:abc": "not whole",
        "": "empty",
    }
    for signer, said in signers.items():
        with pytest.raises(calib.InputError, match=said):
            calib.verify(sealed.archive, signer=signer)


def test_a_trusted_key_confirms_until_it_is_distrusted(sealed, cli):
    cli("key", "--trust", signing_key().public_key)
    assert cli("verify", sealed.archive).status == 3
    cli("key", "--trust", sealed.public, "--name", "Dr Lead")
    signer = cli("verify", sealed.archive, "--json").json["signer"]
    assert (signer["name"], signer["against"]) == ("Dr Lead", "trusted")
    assert cli("verify", sealed.archive, "--signer", signing_key().public_key).status == 1
    assert len(cli("key", "--distrust", signer["fingerprint"], "--json").json["trusted"]) == 1
    assert cli("verify", sealed.archive).status == 3
