import shutil

import numpy as np
import pytest

import calib
from calib.archive.register import register_file
from calib.day.showings import Showing, _fingerprints, _same_cases
from tests.archive.tampering import run_and_seal
from tests.sessions import STANDARD, par_session, rater

PRACTICE = 'title = "Morning"\ndate = 2027-03-12\npractice = true'
TEST = 'title = "Afternoon"\ndate = 2027-03-12'
OTHER = STANDARD[::-1]


def day(folder, settings, names=("Ann", "Bo"), standard=STANDARD):
    folder.parent.mkdir(exist_ok=True)
    people = {name: rater(at, standard=standard) for at, name in enumerate(names)}
    return par_session(folder, people, settings, standard)


@pytest.mark.parametrize("earlier", [PRACTICE, 'title = "Morning"\nshare_standard = true'])
def test_a_session_beside_it_showed_the_standard(tmp_path, cli, earlier):
    day(tmp_path / "morning", earlier)
    test = day(tmp_path / "afternoon", TEST, ["ann", "Cy"])
    [warning] = calib.reused_cases(test)
    assert warning.startswith("ann was shown the standard of all 30 PAR cases")
    assert warning in cli("check", test).err
    assert warning in cli("run", test, "--no-pdf", "--json").err
    assert calib.reused_cases(tmp_path / "morning") == []


@pytest.mark.parametrize(
    ("earlier", "names", "standard"),
    [
        (PRACTICE, ["Cy"], STANDARD),
        (PRACTICE, ["Ann"], OTHER),
        (PRACTICE.replace("03-12", "03-13"), ["Ann"], STANDARD),
        ('title = "Another test"', ["Ann"], STANDARD),
        ("practice = tr", ["Ann"], STANDARD),
    ],
    ids=["other people", "other cases", "practice came later", "nothing was shown", "unreadable"],
)
def test_no_warning(tmp_path, earlier, names, standard):
    day(tmp_path / "morning", earlier)
    assert calib.reused_cases(day(tmp_path / "afternoon", TEST, names, standard)) == []


def test_some_of_the_cases(tmp_path):
    day(tmp_path / "morning", PRACTICE)
    test = day(tmp_path / "afternoon", TEST, standard=np.r_[STANDARD[:10], STANDARD[10:] + 1])
    assert "10 of the 30 PAR cases" in calib.reused_cases(test)[0]


def test_the_session_that_it_was_made_from_may_lie_anywhere(tmp_path):
    morning = day(tmp_path / "here" / "morning", PRACTICE)
    calib.new_like(tmp_path / "there" / "a", morning, practice=False, pdf=False)
    made = calib.new_like(tmp_path / "yonder" / "b", tmp_path / "there" / "a", trainees=["Bo"], pdf=False)
    assert [note[:12] for note in made.notes] == ["Bo was shown"]


def test_practice_that_is_turned_into_a_test(tmp_path):
    folder = day(tmp_path / "a", PRACTICE, ["Ann"])
    calib.run(folder, pdf=False)
    day(folder, TEST, ["Ann", "Late"])
    for _ in range(2):
        assert [line[:13] for line in calib.run(folder, pdf=False).warnings] == ["Ann was shown"]


def test_the_register_knows_without_the_standard_and_archives_do_not_depend_on_it(tmp_path, monkeypatch):
    morning = day(tmp_path / "gone" / "morning", PRACTICE)
    run_and_seal(morning, tmp_path / "morning.zip")
    shutil.rmtree(morning)
    test = day(tmp_path / "afternoon", TEST)
    assert calib.reused_cases(test)[0].startswith("Ann and Bo were shown")
    archive, key = run_and_seal(test, tmp_path / "test.zip").path, calib.signing_key().public_key

    register = register_file()
    monkeypatch.setenv("CALIB_HOME", str(tmp_path / "auditor"))
    assert not calib.verify(archive, signer=key).faulty
    (tmp_path / "auditor").mkdir(exist_ok=True)
    shutil.copy(register, register_file())
    assert calib.reused_cases(test) == []  # even the right scores cannot be confirmed from the register alone
    calib.import_archives(tmp_path / "morning.zip", signer=key)
    assert calib.reused_cases(test)


@pytest.mark.parametrize("grades", [2, 5, 50])
def test_other_cases_under_the_same_numbers_are_not_taken_for_the_same(grades):
    rng = np.random.default_rng(grades)

    def cases():
        return {str(case): str(score) for case, score in enumerate(rng.integers(grades, size=30))}

    shown = cases()
    showing = Showing("id", "Morning", None, True, "PAR", [], _fingerprints(shown, b""))
    assert _same_cases(shown, showing) == 30
    assert not any(_same_cases(cases(), showing) for _ in range(300))
