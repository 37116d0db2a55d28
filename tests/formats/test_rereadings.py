"""Sessions and archives in whose files the first release saw other cells. README.md describes them."""

import json
import shutil
import unicodedata
from pathlib import Path

import pytest

import calib
from calib.archive import recomputing
from tests.sessions import SIGNED

SAMPLES = Path(__file__).parent / "release-1" / "reread"
RELEASED = json.loads((SAMPLES / "verdicts.json").read_text())
UNFOUNDED = {"uncalculated": "Cy", "ods-error": "Ana"}
# A word of the cause, and what differs from the release's verdicts once the question is dismissed.
CHANGES = {
    "line-break": ("line break", {"Cy_x000D_ Roe": None, "Cy Roe": "pass"}),
    "strict": ("Strict", {"Cy": "pass"}),
    "uncalculated": ("never calculated", {"Cy": "review"}),
    "corrected-date": ("date or time", {}),
    "commas": ("commas", {"Roe": None, "Roe, Cy": "incomplete"}),
    "decomposed": ("leave it out", {"Zoë": None}),
    "empty-duplicate": ("empty cell", {}),
    "ods-error": ("an error", {"Ana": "review"}),
    "ods-time": ("date or time", {"Ana": "review"}),
    "ods-covered": ("merged cell", {"Ana": "incomplete"}),
}


def verified(name):
    return calib.verify(SAMPLES / f"{name}.zip", signer=SAMPLES / "signer.pub")


def copied(name, tmp_path):
    folder = shutil.copytree(SAMPLES / name, tmp_path / name)
    for path in folder.glob("Zo*"):  # git on a Mac composes the name
        path.rename(path.with_name(unicodedata.normalize("NFD", path.name)))
    return folder


def verdicts(assessment):
    return {unicodedata.normalize("NFC", one.name): one.verdict for one in assessment.trainees}


@pytest.mark.parametrize("name", RELEASED)
def test_an_archive_verifies_with_a_note_unless_a_verdict_rests_on_no_score(name):
    found, cause = verified(name), CHANGES[name][0]
    assert any(cause in note for note in found.verdicts.notes)
    assert found.exit_status == (name in UNFOUNDED)
    if name in UNFOUNDED:
        [fault] = found.verdicts.differences
        assert f"verdict of {UNFOUNDED[name]}." in fault
        assert cause in fault


@pytest.mark.parametrize("name", ["strict", "line-break", "empty-duplicate"])
def test_the_earlier_reading_excuses_no_other_verdict(name, monkeypatch):
    """As if the holder of the key had signed results that the sheets never gave."""
    honest = recomputing.Contents.document

    def forged(contents, path):
        document = json.loads(json.dumps(honest(contents, path)))
        if path == recomputing.RESULTS:
            document["trainees"][-1]["indices"]["PAR"]["verdict"] = "fail"
        return document

    monkeypatch.setattr(recomputing.Contents, "document", forged)
    found = verified(name)
    assert found.exit_status == 1
    assert any('sealed as "fail"' in line for line in found.verdicts.differences)


@pytest.mark.parametrize("name", RELEASED)
def test_a_session_is_asked_about_before_it_is_judged_anew(name, tmp_path):
    folder, (cause, changes) = copied(name, tmp_path), CHANGES[name]
    released = {unicodedata.normalize("NFC", who): verdict for who, verdict in RELEASED[name].items()}
    now = calib.check(folder)
    questions = [one for one in now.open_findings if one.kind == "question"]
    assert [cause in one.message for one in questions] == [True] * (name != "corrected-date")
    for who, verdict in verdicts(now).items():
        assert verdict == released[who] if who not in changes else verdict in ("review", "incomplete")
    for question in questions:
        calib.dismiss_finding(folder, question.id, **SIGNED)
    after = calib.run(folder, pdf=False).assessment
    assert verdicts(after) == {who: verdict for who, verdict in (released | changes).items() if verdict}
    if "review" not in changes.values():
        calib.seal(folder, tmp_path / "again.zip")
        assert not calib.verify(tmp_path / "again.zip").verdicts.differences


def test_a_ruling_on_an_empty_duplicate_stands_until_a_score_changes(tmp_path):
    folder = copied("empty-duplicate", tmp_path)
    now = calib.check(folder)
    assert now.trainee("Cy").certificate.code in now.session.log.outstanding()
    sheet = folder / "Cy - PAR.csv"
    sheet.write_text(sheet.read_text().rpartition(",")[0] + ",1")
    with pytest.raises(calib.InputError, match="no longer fits"):
        calib.check(folder)


REJUDGED = SAMPLES.with_name("rejudged")


def questions_in(assessment):
    return [one for one in assessment.open_findings if one.kind == "question"]


@pytest.mark.parametrize(
    ("name", "subject", "meanwhile"),
    [
        ("child-column", "Child", {"Ana": "pass"}),
        ("redcap", "par_complete", {"ana": "pass", "ben": "pass"}),
        ("site-column", "Ana", {"Ana": "review"}),
    ],
)
def test_a_result_that_the_same_files_no_longer_give_is_asked_about(name, subject, meanwhile, tmp_path):
    folder = shutil.copytree(REJUDGED / name, tmp_path / name)
    [question] = questions_in(calib.check(folder))
    assert f'"{subject}"' in question.message
    for _ in range(2):  # the first run replaces the release's results
        now = calib.run(folder, pdf=False).assessment
        assert [one.id for one in questions_in(now)] == [question.id]
        assert verdicts(now) == meanwhile
    assert len(now.session.log.in_force("reread")) == 1
    calib.dismiss_finding(folder, question.id, **SIGNED)
    assert set(verdicts(calib.run(folder, pdf=False).assessment).values()) == {"pass"}
    calib.seal(folder, tmp_path / "again.zip")
    assert not calib.verify(tmp_path / "again.zip").verdicts.differences


def test_someone_who_is_gone_is_asked_about_after_an_edit_and_comes_back_when_declared(tmp_path):
    folder = shutil.copytree(REJUDGED / "child-column", tmp_path / "session")
    sheet = folder / "s.csv"
    sheet.write_text(sheet.read_text().replace("2,2,5,3,3", "2,2,5,3,4"))
    [question] = questions_in(calib.run(folder, pdf=False).assessment)
    [way] = question.ways
    with (folder / "session.toml").open("a") as settings:
        settings.write(f'\n[sheet."{way.table[1]}"]\n{way.key} = {way.example}\n')
    now = calib.check(folder)
    assert (verdicts(now)["Child"], questions_in(now)) == ("fail", [])
