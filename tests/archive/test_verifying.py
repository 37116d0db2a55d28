"""Several archives, two keys, a certificate that was taken back, and a score that was changed."""

import io
import json
import shutil
from types import SimpleNamespace

import openpyxl
import pytest

import calib
from calib.api.keys import signing_key
from calib.archive.keys import PublicKey
from tests.archive.tampering import STRANGER, run_and_seal, small_session, write_zip
from tests.sessions import SIGNED

OTHER, SCORES = PublicKey.of(STRANGER.public_key()), "data/session/scores.xlsx"


@pytest.fixture(scope="module")
def revoked(tmp_path_factory):
    """Ann's certificate is sealed in 1.zip, and revoked in 2.zip."""
    root = tmp_path_factory.mktemp("revoked")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CALIB_HOME", str(root / "home"))
        session, archives = small_session(root / "session"), root / "archives"
        code = calib.run(session).assessment.trainee("Ann").certificate.code
        pdf = shutil.copy(next(session.rglob("Ann-certificate.pdf")), root)
        calib.seal(session, archives / "1.zip")
        calib.revoke_certificate(session, code, **SIGNED)
        run_and_seal(session, archives / "2.zip")
        return SimpleNamespace(archives=archives, pdf=pdf, code=code, key=signing_key().public_key)


def test_a_revoked_certificate_is_called_that_wherever_it_can_be_known(revoked, cli):
    def checked(archive):
        outcome = cli("verify", revoked.archives / archive, "--signer", revoked.key, "--pdf", revoked.pdf)
        return outcome.status, f"{revoked.code} is revoked" in outcome.out

    assert checked("1.zip") == (0, False)
    assert checked("2.zip") == checked(".") == (1, True)
    calib.import_archives(revoked.archives, signer=revoked.key)
    assert checked("1.zip") == (1, True)
    [document] = calib.verify(revoked.archives / "1.zip", documents=[revoked.pdf]).to_json()["documents"]
    assert (document["sealed"], document["withdrawn"]["reason"].endswith(SIGNED["reason"])) == (True, True)


def test_each_archive_gets_a_line_and_the_worst_status_counts(sealed, tmp_path, cli):
    folder = tmp_path / "all"
    folder.mkdir()
    assert cli("verify", folder).status == 2
    for name in ("a.zip", "b.ZIP"):
        shutil.copy(sealed.archive, folder / name)
    assert [cli("verify", folder, *key).status for key in ([], ["--signer", sealed.public])] == [3, 0]
    changed = write_zip(folder / "c.zip", sealed.files | {"README.html": b""})
    assert cli("verify", sealed.archive, changed).status == 1
    (folder / "0.zip").write_bytes(b"damaged")
    outcome = cli("verify", folder, "--signer", sealed.public, "--out", tmp_path / "out", "--no-pdf")
    lines = [line for line in outcome.out.splitlines() if line.startswith(str(folder))]
    assert (outcome.status, ["is verified" in line for line in lines]) == (2, [False, True, True, False])
    assert "Changed: README.html" in (tmp_path / "out" / "verification.html").read_text(encoding="utf-8")
    listed = json.loads(cli("verify", folder, "--json").out)["archives"]
    assert [one["exit_status"] for one in listed] == [2, 3, 3, 1]
    assert listed[1] == json.loads(cli("verify", folder / "a.zip", "--json").out)


def test_a_document_must_be_in_one_of_the_archives(sealed, revoked):
    keys, first = f"{sealed.public}\n{revoked.key}", revoked.archives / "1.zip"
    assert calib.verify_archives([sealed.archive, first], signer=keys, documents=[revoked.pdf]).ok
    assert calib.verify_archives([sealed.archive], signer=keys, documents=[revoked.pdf]).exit_status == 1


def test_a_key_and_a_fingerprint_must_agree(sealed, cli):
    own = PublicKey.of(sealed.private.public_key()).fingerprint
    assert calib.verify(sealed.archive, signer=[own, sealed.public]).ok
    assert calib.verify(sealed.archive, signer=f"{sealed.public}\nFingerprint: {own}").ok
    for command in (["verify"], ["register", "import"]):
        outcome = cli(*command, sealed.archive, "--signer", OTHER.fingerprint, "--signer", sealed.public)
        assert (outcome.status, "do not match" in outcome.err) == (2, True)
    with pytest.raises(calib.InputError, match="do not match"):
        calib.verify(sealed.archive, signer=f"{sealed.public}\nFingerprint: {OTHER.fingerprint}")


def with_score(files, value):
    book, content = openpyxl.load_workbook(io.BytesIO(files[SCORES])), io.BytesIO()
    book["PAR"]["D2"] = value
    book.save(content)
    return files | {SCORES: content.getvalue()}


def test_a_changed_score_is_named_by_its_cell(sealed, forged, tmp_path, cli):
    files = with_score(sealed.files, 7)
    outcome = cli("verify", write_zip(tmp_path / "a.zip", files))
    [said] = forged(files).edits
    assert said.endswith("D2 (under “Bo”, beside “1”) was “30”, and is now “7”.")
    assert (outcome.status, said in outcome.out) == (1, True)
    assert "figures in the results of Bo do not recompute" in outcome.out
    assert "agreement." not in outcome.out


def test_without_a_true_copy_no_cell_is_named(sealed, forged):
    files = {name: content for name, content in sealed.files.items() if "/history/" not in name}
    assert "no true copy" in forged(with_score(files, 7)).edits[0]


def test_a_changed_setting_is_shown(sealed, forged):
    name = "data/session/session.toml"
    [said] = forged(sealed.files | {name: sealed.files[name].replace(b"= 24", b"= 60")}).edits
    assert "was “valid_months = 24”, and is now “valid_months = 60”" in said


def test_a_later_archive_and_a_withdrawal_are_each_told_once(revoked):
    def line():
        found = calib.verify_archives(revoked.archives, signer=revoked.key, documents=[revoked.pdf])
        return found.archives[0].line

    assert (line().count("2.zip"), line().count(" revoked.")) == (1, 1)
    calib.import_archives(revoked.archives, signer=revoked.key)
    assert (line().count("2.zip"), line().count("superseded")) == (1, 1)
