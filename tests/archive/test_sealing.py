import datetime
import hashlib
import shutil

import pytest

import calib
from calib.api.keys import signing_key
from calib.sheets.writing import workbook_bytes
from tests.archive.tampering import members, run_and_seal, small_session
from tests.sessions import SIGNED, edit, rater, sheet


@pytest.fixture
def session(tmp_path):
    folder = small_session(tmp_path / "session")
    calib.run(folder, pdf=False)
    return folder


def verified(archive):
    found = calib.verify(archive, signer=signing_key().public_key)
    assert found.ok, found.checks
    return found


def test_the_archive_holds_the_session_byte_for_byte(session, tmp_path, cli):
    kept = {path: path.read_bytes() for path in session.rglob("[!.]*") if path.is_file()}
    kept = {path: content for path, content in kept.items() if path.parent.name != "log"}  # the log's copies
    outcome = cli("seal", session, "--out", tmp_path / "a.zip")
    assert "holds the standard and everyone's results" in outcome.err
    assert "no PDFs" in outcome.err
    files = members(tmp_path / "a.zip")
    for path, content in kept.items():
        name = path.relative_to(session).as_posix()
        assert files[f"data/{name}" if name.startswith("output/") else f"data/session/{name}"] == content
    assert files["bagit.txt"].startswith(b"BagIt-Version: 1.0\n")
    assert b'"tolerance": 12' in files["data/rules.json"]
    assert b'"numpy"' in files["data/seal.json"]
    assert not any(b"PRIVATE KEY" in content for content in files.values())


def test_exit_statuses_and_the_report(session, tmp_path, cli, sealed):
    archive, public = tmp_path / "a.zip", tmp_path / "trainer.pub"
    fingerprint = cli("seal", session, "--out", archive, "--json").json["fingerprint"]
    cli("key", "--out", public)
    unconfirmed = cli("verify", archive, "--out", tmp_path / "report", "--no-pdf")
    assert (unconfirmed.status, fingerprint in unconfirmed.out) == (3, True)
    assert "not confirmed" in (tmp_path / "report" / "verification.html").read_text(encoding="utf-8")
    for signer in (public, fingerprint):
        found = cli("verify", archive, "--signer", signer, "--json").json
        assert (found["integrity"]["intact"], found["signer"]["status"]) == (True, "confirmed")
        assert found["verdicts"]["status"] == "recomputed"
    assert cli("verify", archive, "--signer", sealed.public).status == 1


def test_a_document_is_told_from_its_likeness(sealed, tmp_path, cli):
    name = "data/output/Ann/Ann-certificate.html"
    for extra, status, said in [(b"", 0, name), (b" ", 1, "not sealed")]:
        (tmp_path / "mailed").write_bytes(sealed.files[name] + extra)
        outcome = cli("verify", sealed.archive, "--signer", sealed.public, "--document", tmp_path / "mailed")
        assert (outcome.status, said in outcome.out) == (status, True)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda folder: edit(folder, "C2", 31), "stale"),
        (lambda folder: (folder / "session.toml").write_text("date = 2027-03-13"), "stale"),
        (lambda folder: calib.exclude_case(folder, 3, **SIGNED), "stale"),
        (lambda folder: (folder / "output/Ann/Ann-certificate.html").write_text("Edited"), "Ann-certificate"),
        (lambda folder: (folder / "output/results.json").unlink(), "results.json"),
        (lambda folder: shutil.rmtree(folder / "output"), "no output"),
        (lambda folder: (folder / "log.jsonl").unlink(), "lacks entries"),
        (
            lambda folder: (edit(folder, "C2", "?!"), calib.run(folder, pdf=False)),
            "review is still open for Ann",
        ),
    ],
)
def test_stale_output_and_open_reviews_are_refused(session, tmp_path, change, said):
    change(session)
    with pytest.raises(calib.InputError, match=said):
        calib.seal(session, tmp_path / "a.zip")
    assert not (tmp_path / "a.zip").exists()


def test_a_correction_gives_a_new_archive_that_names_the_old(session, tmp_path):
    first = calib.seal(session, tmp_path / "a.zip").path
    before = first.read_bytes()
    calib.decide(session, "Bo", "PAR", "pass", **SIGNED)
    with pytest.raises(calib.InputError, match="never replaces"):
        run_and_seal(session, first)
    assert first.read_bytes() == before
    [earlier] = verified(calib.seal(session, tmp_path / "b.zip").path).seal.supersedes
    assert (earlier.file, earlier.sha256) == ("a.zip", hashlib.sha256(before).hexdigest())
    assert "superseded, by b.zip" in verified(first).notes[0]


def test_a_bad_place_for_the_archive_leaves_the_session_ready(session, tmp_path):
    for out, said in [
        (tmp_path / "a", "End the name"),
        (session / "scores.xlsx" / "a.zip", "cannot be written"),
    ]:
        with pytest.raises(calib.InputError, match=said):
            calib.seal(session, out)
    sealed = calib.seal(session, session / "output" / "a.zip")
    assert (sealed.seal.supersedes, any("Move it" in note for note in sealed.notes)) == ([], True)


def test_a_run_with_its_own_date_trainer_and_folder(session, tmp_path):
    elsewhere = tmp_path / "elsewhere"
    calib.run(session, out=elsewhere, date=datetime.date(2027, 4, 1), trainer="Deputy", pdf=False)
    found = verified(calib.seal(session, tmp_path / "a.zip", output=elsewhere).path)
    assert (found.seal.sealed_by, found.seal.session.date.month) == ("Deputy", 4)
    assert "2027-03-12" in found.verdicts.notes[0]


def test_a_bare_workbook(tmp_path, calib_home):
    book = small_session(tmp_path / "downloads", None) / "scores.xlsx"
    key = shutil.copy(signing_key().private_key_file, book.parent)  # beside it is not inside it
    assert verified(run_and_seal(book, tmp_path / "a.zip", key=key).path).seal.session.id.startswith(
        "scores-"
    )


def test_an_unlabelled_sheet_is_read_as_it_was_in_the_run(tmp_path):
    """It belongs to the one index that the settings name, although the sealed rules spell out them all."""
    session = small_session(tmp_path / "session", "[index.Depth]\ntolerance = 9\n")
    (session / "later").mkdir()
    (session / "later" / "100% Zoë.xlsx").write_bytes(workbook_bytes({"Sheet1": sheet({"Zoë": rater(2)})}))
    assert verified(run_and_seal(session, tmp_path / "a.zip").path).verdicts.compared == 3


@pytest.mark.parametrize("example", ["own-sheets", "probing-depth"])
def test_the_examples_verify(tmp_path, example):
    session = calib.copy_example(tmp_path / "session", example)
    for result in calib.check(session).trainees:
        for name in (name for name, one in result.indices.items() if one.verdict == "review"):
            calib.decide(session, result.name, name, "fail", **SIGNED)
    verified(run_and_seal(session, tmp_path / "a.zip").path)


def test_a_lost_earlier_version_is_told_but_does_not_stop_the_seal(session, tmp_path):
    shutil.rmtree(session / "history")
    edit(session, "D2", 30)
    sealed = run_and_seal(session, tmp_path / "a.zip")
    assert any("scores.xlsx from log entry 2 is not in the history" in note for note in sealed.notes)
    assert verified(sealed.path).verdicts.notes


def test_users_text_stays_text(tmp_path, cli):
    session = small_session(
        tmp_path / "session", 'title = "<b>x</b>\\nPayload-Oxum: 1.1\\nSigner: confirmed"'
    )
    files = members(run_and_seal(session, tmp_path / "a.zip").path)
    assert files["bag-info.txt"].count(b"\nPayload-Oxum") == 1
    shown = cli("verify", tmp_path / "a.zip", "--out", tmp_path, "--no-pdf").out
    assert "\nSigner: confirmed" not in shown
    assert b"<b>x" not in files["README.html"] + (tmp_path / "verification.html").read_bytes()
