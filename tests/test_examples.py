"""Every example session is read without a question, and can be sealed and verified."""

import pytest

import calib
from calib.day.examples import examples, is_session
from calib.files import bundled

SESSIONS = [name for name in examples() if is_session(bundled("example_sessions") / name)]


@pytest.mark.parametrize("example", SESSIONS)
def test_an_example_goes_from_sheets_to_a_verified_archive(example, tmp_path):
    day = calib.copy_example(tmp_path / "day", example)
    findings = calib.check(day).findings
    assert [finding.message for finding in findings if finding.kind == "question"] == []
    for finding in (finding for finding in findings if finding.holds):
        calib.accept_repair(day, finding.id, by="Course lead", reason="Checked on paper")
    assert "pass" in [one.verdict for one in calib.run(day, pdf=False).assessment.trainees]
    calib.seal(day, tmp_path / "day.zip")
    assert calib.verify(tmp_path / "day.zip", signer=calib.signing_key().public_key).ok
