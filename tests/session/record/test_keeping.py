import shutil
from pathlib import Path

import pytest

import calib
from calib import InputError
from tests.archive.tampering import run_and_seal
from tests.sessions import SIGNED, par_session, rater

FORMATS = Path(__file__).parents[2] / "formats"


def holders(folder):
    return [one.name for one in calib.run(folder, pdf=False).assessment.trainees if one.certificate]


@pytest.fixture
def day(tmp_path):
    folder = par_session(tmp_path / "day", {"Ana": rater(0), "Ben": rater(1)})
    calib.run(folder, pdf=False)
    return folder


def revoke(folder, name):
    return calib.revoke_certificate(folder, calib.check(folder).trainee(name).certificate.code, **SIGNED)


@pytest.mark.parametrize("older", [True, False])
def test_an_older_or_deleted_log_stops_everything_until_it_is_restored(day, cli, older):
    log = day / "log.jsonl"
    early = log.read_bytes()
    revoke(day, "Ana")
    assert holders(day) == ["Ben"]
    whole = log.read_bytes()
    log.write_bytes(early) if older else log.unlink()
    shutil.rmtree(day / "output")
    for command in ("run", "check"):
        stopped = cli(command, day)
        assert (stopped.status, "--restore-log" in stopped.err) == (2, True)
    with pytest.raises(InputError, match="lacks entries"):
        calib.exclude_case(day, 1, **SIGNED)
    assert cli("amend", day, "--restore-log", "--by", "Lead", "--reason", "Sync").status == 0
    assert log.read_bytes().startswith(whole)
    assert holders(day) == ["Ben"]
    with pytest.raises(InputError, match="lacks nothing"):
        calib.restore_log(day, **SIGNED)


@pytest.mark.parametrize("name", ["log (conflicted copy).jsonl", "log.sync-conflict-2027.jsonl", None])
def test_two_computers_entries_are_both_kept(day, tmp_path, name):
    other = shutil.copytree(day, tmp_path / "other")
    calib.undo(other, calib.exclude_case(other, 1, **SIGNED).number, **SIGNED)
    revoke(other, "Ana")
    calib.exclude_case(day, 2, **SIGNED)
    if name:
        shutil.copy(other / "log.jsonl", day / name)
    else:
        shutil.copytree(other / "history", day / "history", dirs_exist_ok=True)
    with pytest.raises(InputError, match="lacks entries"):
        calib.check(day)
    assert "3 entries were missing" in calib.restore_log(day, **SIGNED).summary
    assert holders(day) == ["Ben"]
    assert calib.check(day).trainee("Ben").indices["PAR"].excluded == ("2",)
    run_and_seal(day, tmp_path / "a.zip")


def test_a_copy_that_adds_nothing_stops_nothing(day):
    shutil.copy(day / "log.jsonl", day / "log 2.jsonl")
    revoke(day, "Ana")
    assert holders(day) == ["Ben"]


def test_a_shorter_log_of_the_first_release_is_noticed_by_its_output(tmp_path):
    folder = shutil.copytree(FORMATS / "release-1" / "sessions" / "amended", tmp_path / "amended")
    log = folder / "log.jsonl"
    log.write_bytes(b"".join(log.read_bytes().splitlines(keepends=True)[:8]))
    with pytest.raises(InputError, match="has fewer now"):
        calib.run(folder, pdf=False)
    assert "goes on without" in calib.restore_log(folder, **SIGNED).summary
    assert holders(folder)
