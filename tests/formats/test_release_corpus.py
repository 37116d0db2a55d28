"""What the first release stored still gives what it gave then. README.md describes the samples."""

import json
import shutil
from pathlib import Path

import pytest

import calib

RELEASE = Path(__file__).parent / "release-1"
SIGNER = RELEASE / "archives" / "signer.pub"
SESSIONS, MISREAD = (sorted((RELEASE / group).glob("*.jsonl")) for group in ("sessions", "misread"))
ARCHIVES = sorted((RELEASE / "archives").glob("*.zip"))


def each(name, paths):
    return pytest.mark.parametrize(name, paths, ids=[path.stem for path in paths])


def lines(record):
    return [json.loads(line) for line in record.read_text("utf-8").splitlines()]


def copied(record, tmp_path):
    """The session as the release was given it: a folder, or one bare workbook."""
    folder = shutil.copytree(record.with_suffix(""), tmp_path / record.stem)
    bare = folder / f"{record.stem}.xlsx"
    return bare if bare.exists() else folder


def assert_holds(now, then, where):
    """Keys may have been added since. Figures agree as closely as `verify` demands."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_holds(now[key], value, f"{where}: {key}")
    elif isinstance(then, list):
        assert len(now) == len(then), where
        for pair in zip(now, then, strict=True):
            assert_holds(*pair, where)
    else:
        assert now == (pytest.approx(then, rel=1e-6, abs=1e-9) if isinstance(then, float) else then), where


def assert_as_released(results, record):
    now = {(one["name"], None): one for one in results["trainees"]}
    now |= {(one["name"], name): each for one in results["trainees"] for name, each in one["indices"].items()}
    then = {
        (line.pop("trainee"), line.pop("index", None)): line for line in lines(record) if "verdict" in line
    }
    assert now.keys() == then.keys()
    assert_holds(now, then, record.stem)

    # The log names a finding by its ID. A later release may find more, but not lose these.
    findings = {finding["id"]: finding | {"dismissed": False} for finding in results["findings"]}
    findings |= {finding["id"]: finding | {"dismissed": True} for finding in results["dismissed_findings"]}
    assert_holds(
        findings, {line.pop("finding"): line for line in lines(record) if "finding" in line}, "findings"
    )


def assert_runs_as_released(record, tmp_path):
    session = copied(record, tmp_path)
    logged = calib.log_entries(session)
    assert_as_released(calib.check(session).to_json(), record)
    assert_as_released(calib.run(session, pdf=False).to_json(), record)
    assert calib.log_entries(session) == logged, "nothing is issued, withdrawn or seen to have changed"


@each("record", SESSIONS)
def test_a_stored_session_gives_the_same_verdicts_figures_and_codes(record, tmp_path):
    assert_runs_as_released(record, tmp_path)


@each("record", MISREAD)
def test_a_session_that_was_misread_does_not_change_in_silence(record, tmp_path):
    if record.stem == "two-rounds":  # its fault lay in the method, which it keeps
        assert_runs_as_released(record, tmp_path)
        return
    now = calib.check(copied(record, tmp_path))
    questions = [finding for finding in now.findings if finding.kind == "question" and finding.holds]
    then = {line["trainee"]: line for line in lines(record) if "certificate_code" in line}
    assert questions
    for one in now.trainees:
        same = one.name in then and one.verdict == then[one.name]["verdict"]
        assert same or (one.verdict, one.certificate) == ("review", None)
    for gone in then.keys() - {one.name for one in now.trainees}:
        assert any(gone in question.message for question in questions)


@each("archive", ARCHIVES)
def test_a_sealed_archive_verifies(archive, cli):
    verified = cli("verify", archive, "--signer", SIGNER)
    assert verified.status == 0, verified.out + verified.err


def test_the_corpus_is_whole_and_has_each_criterion_met_and_missed():
    assert (len(SESSIONS), len(MISREAD), len(ARCHIVES)) == (12, 9, 13)
    sheets = [line for record in SESSIONS for line in lines(record) if "criteria" in line]
    assert {sheet["verdict"] for sheet in sheets} == {"pass", "fail", "review", "incomplete"}
    outcomes = {(criterion["name"], criterion["met"]) for sheet in sheets for criterion in sheet["criteria"]}
    names = {name for name, _ in outcomes}
    assert len(names) == 14
    assert outcomes == {(name, met) for name in names for met in (True, False)}
