import calib
from calib.api.register import find_certificates
from calib.archive.register.store import attempts
from tests.archive.tampering import run_and_seal
from tests.sessions import par_session, rater, verdicts

PEOPLE = {"Ann": rater(0), "Bo": rater(1, sd=9)}
DAY = 'id = "day"\ntitle = "Morning"\ndate = 2027-03-12\n'


def report(folder, name):
    done = calib.run(folder, pdf=False)
    return (done.folder / done.files[name]["report_html"]).read_text(encoding="utf-8")


def test_practice_gives_verdicts_and_the_standard_but_no_certificate(tmp_path):
    practice = par_session(tmp_path / "practice", PEOPLE, DAY + "practice = true")
    done = calib.run(practice, pdf=False)
    assert verdicts(done.assessment) == {"Ann": "pass", "Bo": "fail"}
    assert not list(done.folder.rglob("*certificate*"))
    assert not done.assessment.session.log.issued()
    page = report(practice, "Bo")
    shared = report(par_session(tmp_path / "shared", PEOPLE, DAY + "share_standard = true"), "Bo")
    secret = report(par_session(tmp_path / "secret", PEOPLE, DAY), "Bo")
    assert page.count("<td") == shared.count("<td") > secret.count("<td")
    assert "This was practice" in page
    assert "resit" not in page


def test_practice_leaves_no_attempt_in_a_register(tmp_path, monkeypatch):
    archive = run_and_seal(par_session(tmp_path / "a", PEOPLE, DAY + "practice = true"), tmp_path / "a.zip")
    assert (attempts(), find_certificates()) == ([], [])
    key = calib.signing_key().public_key
    monkeypatch.setenv("CALIB_HOME", str(tmp_path / "auditor"))
    assert [one.status for one in calib.import_archives(archive.path, signer=key)] == ["added"]
    assert (attempts(), find_certificates()) == ([], [])


def test_a_test_that_becomes_practice_takes_its_certificates_back(tmp_path):
    folder = par_session(tmp_path / "a", PEOPLE, DAY)
    run_and_seal(folder, tmp_path / "1.zip")
    (folder / "session.toml").write_text(DAY + "practice = true")
    assert "now for practice" in calib.run(folder, pdf=False).recalls[0]
    run_and_seal(folder, tmp_path / "2.zip")
    assert [one.status for one in find_certificates()] == ["superseded"]
    assert attempts() == []


def test_a_resit_of_practice_is_practice_and_uses_no_attempt(tmp_path):
    calib.new_resit(tmp_path / "b", par_session(tmp_path / "a", PEOPLE, DAY + "practice = true"), pdf=False)
    settings = calib.check(tmp_path / "b").settings
    assert settings.practice
    assert settings.resit.attempts == {"Bo": 1}


def test_the_command_starts_one(cli, tmp_path):
    assert cli("new", tmp_path / "a", "--practice", "--trainee", "Ann", "--no-pdf").status == 0
    assert "\npractice = true" in (tmp_path / "a" / "session.toml").read_text()
