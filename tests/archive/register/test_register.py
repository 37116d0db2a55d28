import datetime
import io
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import openpyxl
import pytest

import calib
from calib.api.keys import signing_key
from calib.api.register import find_certificates, find_people, import_archives, register_workbook
from calib.archive.register.report import drift_charts
from calib.archive.register.store import attempts, register_file
from calib.report.explanations import limits_text
from tests.archive.tampering import members, run_and_seal, small_session, write_zip
from tests.sessions import SIGNED, STANDARD, par_session, rater, sheet, write_session

TODAY = datetime.date(2028, 2, 20)


def day(folder, date, people, more=""):
    """`people` has each name's roster ID and scores. Every day has the same title."""
    settings = f'title = "Calibration"\ndate = {date}\nvalid_months = 12\nroster = "roster.csv"\n{more}'
    par_session(folder, {name: scores for name, (_, scores) in people.items()}, settings)
    rows = "".join(f"{name},{own_id}\n" for name, (own_id, _) in people.items())
    (folder / "roster.csv").write_text(f"Name,ID\n{rows}", encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def years(tmp_path_factory):
    """A day that was corrected after sealing, its resit, and the next year's day."""
    root = tmp_path_factory.mktemp("years")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CALIB_HOME", str(root / "home"))
        people = {"Ann Lee": ("A1", rater(0)), "Bo": ("B2", rater(1, sd=9)), "=Cy": ("", rater(2))}
        spring = day(root / "spring", "2027-03-12", people | {"Di": ("D4", rater(3)), "Ed": ("E5", rater(4))})
        run_and_seal(spring, root / "archives" / "1.zip")
        calib.revoke_certificate(spring, calib.check(spring).trainee("Di").certificate.code, **SIGNED)
        calib.decide(spring, "Ed", "PAR", "fail", **SIGNED)
        run_and_seal(spring, root / "archives" / "2.zip")
        resit = '[resit]\nof = "Calibration"\nsession = "Calibration"\nattempts = { B2 = 2 }'
        run_and_seal(
            day(root / "resit", "2027-06-01", {"Bo": ("B2", rater(5))}, resit), root / "archives" / "3.zip"
        )
        people = {"Ann Ray": ("a1", rater(6, bias=3)), "Bo": ("Z9", rater(7)), "=Cy": ("", rater(8))}
        run_and_seal(day(root / "next", "2028-02-01", people), root / "archives" / "4.zip")
        return root, signing_key().public_key


@pytest.fixture
def filled(years, calib_home):
    shutil.copy(years[0] / "home" / "register.sqlite", calib_home)


def names(**conditions):
    return [certificate.name for certificate in find_certificates(today=TODAY, **conditions)]


def test_finding_by_person_code_and_date(filled):
    assert len(names()) == 8
    assert names(person="A1") == names(person="ann") == ["Ann Lee", "Ann Ray"]
    assert names(person="' OR 1=1 --") == names(person="%") == []
    code = find_certificates(person="Ray")[0].code
    assert names(code=code.lower().replace("-", " ").replace("0", "O")) == ["Ann Ray"]
    assert names(since=datetime.date(2027, 6, 1), until=datetime.date(2027, 6, 1)) == ["Bo"]


def test_expiry(filled):
    assert (names(expiring=20), names(expiring=21)) == ([], ["=Cy"])  # A1 has recertified
    for date, status in [(12, "valid"), (13, "expired")]:
        assert find_certificates(person="Lee", today=datetime.date(2028, 3, date))[0].status == status


def test_a_later_archive_revokes_and_supersedes(filled):
    [di], [ed] = find_certificates(status="revoked"), find_certificates(status="superseded")
    assert (di.name, di.indices, di.archive, ed.name) == ("Di", ("PAR",), "2.zip", "Ed")
    assert "Course lead" in di.reason
    assert di.reason.endswith("Checked on paper")
    assert [(one.verdict, one.ruled) for one in find_people("E5")[0].attempts] == [("fail", True)]


def test_an_id_links_attempts_and_a_name_only_suggests(filled):
    first, namesake = find_people("Bo")
    assert [(one.attempt, one.verdict, one.resit_of) for one in first.attempts] == [
        (1, "fail", None),
        (2, "pass", "Calibration"),
    ]
    assert (namesake.id, "possible match" in first.notes[0], "ID Z9" in first.notes[0]) == ("Z9", True, True)
    assert [len(person.attempts) for person in find_people("=Cy")] == [1, 1]
    [cy] = find_people("=Cy", same_name=True)
    assert (len(cy.attempts), "by name" in cy.notes[0]) == (2, True)
    assert len(find_people("Bo", same_name=True)) == 2
    assert "Ann Lee and Ann Ray" in find_people("A1")[0].notes[0]


def test_a_persons_record_in_the_terminal(filled, cli):
    assert re.search(
        r"2027-06-01, Calibration\n +PAR +attempt 2 \(resit\) +pass", cli("register", "show", "B2").out
    )
    assert "--same-name" in cli("register", "show", "=Cy").err


def test_output_to_a_windows_pipe_keeps_its_minus_signs(filled):
    command = [sys.executable, "-m", "calib", "register", "show", "B2"]
    shown = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "limits −" in shown.decode()


def test_drift(filled, cli, tmp_path):
    [ann] = find_people(find_certificates(person="Lee")[0].code)
    expected = [np.mean(scores - STANDARD) for scores in (rater(0), rater(6, bias=3))]
    [chart] = drift_charts(ann)
    assert next(mark.y for mark in chart.marks if mark.label == "Mean difference") == pytest.approx(expected)
    assert cli("register", "show", "A1", "--out", tmp_path, "--no-pdf").status == 0
    assert "PAR across sessions" in (tmp_path / "rater.html").read_text(encoding="utf-8")


def test_drift_on_a_graded_index(tmp_path):
    grades = [1, 2, 3, 4, 5] * 4
    for year, scores in [(2027, grades), (2028, grades[::-1])]:
        folder = write_session(
            tmp_path / str(year), {"DHC": sheet({"Ann": scores}, grades)}, f"date = {year}-01-01"
        )
        calib.run(folder, pdf=False)
        if calib.check(folder).trainees[0].verdict == "review":
            calib.decide(folder, "Ann", "DHC", "fail", **SIGNED)
        run_and_seal(folder, tmp_path / f"{year}.zip")
    [chart] = drift_charts(find_people("Ann", same_name=True)[0])
    # Reversed grades differ by 2.4 on average, and by 1.6 by chance: 1 − 2.4/1.6.
    assert next(mark.y for mark in chart.marks if mark.label == "Kappa") == pytest.approx([1, -0.5])


def test_it_is_rebuilt_from_the_archives_in_any_order(filled, years):
    before = find_certificates(), attempts()
    register_file().unlink()
    archives = sorted((years[0] / "archives").iterdir(), reverse=True)
    assert {one.status for one in import_archives(archives, signer=years[1])} == {"added"}
    assert {one.status for one in import_archives(years[0] / "archives", signer=years[1])} == {"known"}
    assert (find_certificates(), attempts()) == before


def test_an_archive_that_was_zipped_again_is_the_same_archive(years, tmp_path):
    first, second = (years[0] / "archives" / name for name in ("1.zip", "2.zip"))
    copy = write_zip(tmp_path / "copy.zip", members(first))
    outcomes = import_archives([copy, second, first], signer=years[1])
    assert [one.status for one in outcomes] == ["added", "added", "known"]
    assert (names(status="revoked"), names(status="valid")) == (["Di"], ["=Cy", "Ann Lee"])
    assert "superseded, by 2.zip" in calib.verify(copy).notes[0]


def test_the_latest_archive_alone_knows_what_was_revoked(years):
    import_archives(years[0] / "archives" / "2.zip", signer=years[1])
    assert (names(status="revoked"), names(status="valid")) == (["Di"], ["=Cy", "Ann Lee"])


def test_only_verified_archives_are_imported(sealed, tmp_path, cli):
    changed = write_zip(tmp_path / "changed.zip", sealed.files | {"README.html": b""})
    assert cli("register", "import", sealed.archive).status == 3
    assert cli("register", "import", changed, "--signer", sealed.public).status == 1
    assert cli("register", "import", sealed.archive, "--signer", signing_key().public_key).status == 1
    assert cli("register", "list", "--json").json == {"certificates": []}
    cli("key", "--trust", sealed.public)
    assert cli("register", "import", tmp_path / "absent.zip", sealed.archive).status == 2
    assert "Ann: PAR" in cli("register", "list", "--date", "2027-03-12").out


def test_the_export_keeps_text_as_text(filled, cli, tmp_path):
    book = openpyxl.load_workbook(io.BytesIO(register_workbook(today=TODAY)))
    assert (book["Certificates"].max_row, book["Attempts"].max_row) == (9, 10)
    assert (book["Certificates"]["B2"].value, book["Certificates"]["B2"].data_type) == ("=Cy", "s")
    assert [cli("register", "export", tmp_path / "r.xlsx").status for _ in range(2)] == [0, 2]


def test_a_damaged_register_does_not_stop_a_seal(tmp_path, cli):
    register_file().write_bytes(os.urandom(4096))
    sealed = run_and_seal(small_session(tmp_path / "session"), tmp_path / "a.zip")
    assert any("not in the register" in note for note in sealed.notes)
    assert "import the archives again" in cli("register", "list").err
    register_file().unlink()
    assert cli("register", "import", tmp_path).status == 0


def test_a_register_of_the_first_format_opens_and_a_newer_one_does_not():
    shutil.copyfile(Path(__file__).parents[2] / "formats" / "register-1.sqlite", register_file())
    assert (names(), [one.verdict for one in attempts()]) == (["Ann"], ["pass", "fail"])
    with closing(sqlite3.connect(register_file())) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(calib.InputError, match="newer calib"):
        names()


def test_the_search_is_forgiving_and_the_export_follows_it(filled):
    code = find_certificates(person="Ray")[0].code
    assert names(person="ráy, ann") == names(code=code[:6]) == names(person=code[:6]) == ["Ann Ray"]
    assert find_people("Lee, Ann")[0].id == "A1"

    def exported(**conditions):
        book = openpyxl.load_workbook(io.BytesIO(register_workbook(today=TODAY, **conditions)))
        return [c.value for c in book["Certificates"]["B"][1:]], [c.value for c in book["Attempts"]["A"][1:]]

    assert exported(person="B2") == (["Bo"], ["Bo", "Bo"])
    assert exported(person="B2", since=datetime.date(2027, 4, 1)) == (["Bo"], ["Bo"])
    assert exported(status="revoked") == (["Di"], ["Di"])


def test_sloping_limits_are_those_of_the_trainers_report_also_after_a_migration(tmp_path):
    scores = np.round(STANDARD * (1.25 + np.random.default_rng(1).normal(0, 0.1, len(STANDARD))))
    folder = par_session(tmp_path / "day", {"Ann": scores}, '[index.PAR]\nmethod = "regression"')
    archive = run_and_seal(folder, tmp_path / "a.zip").path
    reported = limits_text(calib.check(folder).trainee("Ann").indices["PAR"].agreement)
    assert attempts()[0].row()[-1].endswith(f"limits {reported}")

    with closing(sqlite3.connect(register_file())) as database:
        database.executescript(
            "DROP TABLE middle_case_limits; UPDATE results SET lower = -1, upper = 2; PRAGMA user_version = 1"
        )
    assert attempts()[0].row()[-1].endswith("limits −1.0 to +2.0 at the middle case")
    assert import_archives(archive)[0].status == "known"
    assert attempts()[0].row()[-1].endswith(f"limits {reported}")
