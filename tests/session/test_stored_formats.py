"""A simulated session as the first release left it. Never regenerate it: add a folder for a new format."""

import json
import shutil
from pathlib import Path

import pytest

import calib
from calib.sheets.table import read_table
from tests.sessions import SIGNED, verdicts

SAMPLE = Path(__file__).parents[1] / "formats" / "session-1"
STORED = json.loads((SAMPLE / "output" / "results.json").read_text("utf-8"))


@pytest.fixture
def session(tmp_path):
    return shutil.copytree(SAMPLE, tmp_path / "day")


def test_its_settings_and_log_give_the_same_verdicts_and_certificates(session):
    now = calib.run(session, pdf=False).to_json()
    for key in ("name", "verdict", "certificate_code", "certificate_expires"):
        assert [one[key] for one in now["trainees"]] == [one[key] for one in STORED["trainees"]]
    assert (session / "log.jsonl").read_bytes() == (SAMPLE / "log.jsonl").read_bytes()
    kinds = [entry.kind for entry in calib.log_entries(session) if entry.by]
    assert kinds == ["score", "repair", "exclude", "undo", "exclude", "standard", "ruling"]


def test_its_output_is_still_known_as_calibs_own(session):
    certificate = session / "output" / "Cy" / "Cy-certificate.html"
    assert certificate.exists()
    [ruling] = (entry for entry in calib.log_entries(session) if entry.kind == "ruling")
    calib.undo(session, ruling.number, **SIGNED)
    assert verdicts(calib.run(session, pdf=False).assessment)["Cy"] == "fail"
    assert not certificate.exists()


def test_its_results_serve_as_a_later_sessions_prior(session, examples):
    shutil.copy(examples / "priors" / "expectations.csv", session)
    shutil.copy(SAMPLE / "output" / "results.json", session / "earlier.json")
    with (session / "session.toml").open("a", encoding="utf-8") as settings:
        settings.write('\n[priors]\nanswers = "expectations.csv"\nearlier = "earlier.json"\n')
    done = calib.run(session, pdf=False)
    assert done.notes == []
    assert "Earlier session" in done.report.read_text("utf-8")


def test_its_workbook_names_its_format():
    about = read_table(SAMPLE / "output" / "results.xlsx", "About")
    assert {key.text: value.value for key, value in about.rows}["Format"] == STORED["format"] == 1


def test_a_log_of_format_2_gives_the_same_certificates_and_its_edits_can_be_withdrawn(tmp_path):
    session = shutil.copytree(SAMPLE.with_name("log-2"), tmp_path / "elsewhere")
    logged = calib.log_entries(session)
    assert {"edit", "revoke", "restore", "withdrawn"} <= {entry.kind for entry in logged}
    issued = [entry for entry in logged if entry.kind == "issued" and entry.trainee == "Ana"]

    def codes():
        return [
            one.certificate and one.certificate.code
            for one in calib.run(session, pdf=False).assessment.trainees
        ]

    assert codes() == [issued[1].code, None]
    assert calib.log_entries(session) == logged
    calib.undo(session, next(e.number for e in logged if "valid_months: 24 → 6" in e.details), **SIGNED)
    assert codes() == [issued[0].code, None]
