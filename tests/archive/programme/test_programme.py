import re
import shutil
from pathlib import Path

import pytest

import calib
from benchmarks.programme import rates, simulated
from calib.archive.programme.report import page
from scripts.make_programme_example import write_course
from tests.sessions import SIGNED, STANDARD, rater


def course(folder, date, standard=STANDARD, **more):
    room = {1: rater(0), 2: rater(1), 3: rater(2, 12)}
    return write_course(folder, date, standard, room, **more)


def sealed(folder, out):
    calib.run(folder, pdf=False)
    return calib.seal(folder, out).path


@pytest.mark.parametrize("growing", [False, True])
def test_a_wrong_standard_is_found_and_sound_cases_and_steady_raters_are_left_alone(growing):
    found, drifted, cases, raters = rates(simulated(seed, growing) for seed in range(40))
    assert found >= 0.95
    assert drifted >= 0.8
    assert max(cases, raters) <= 0.02


def test_the_example_has_what_was_planted_in_it(cli, examples):
    found = cli("programme", examples / "programme", "--json").json
    assert [(one["case"], one["advice"]) for one in found["cases"] if one["advice"] != "keep"] == [
        ("7", "rescore")
    ]
    assert [one["id"] for one in found["drift"]] == ["T01"]
    [recommended] = found["recommended"]
    levels = [one["level"] for one in found["cases"] if one["case"] in recommended["cases"]]
    assert (len(levels), min(levels), max(levels)) == (30, 8, 52)


def test_changes_are_listed_in_order_of_time_and_a_practice_set_is_none(tmp_path):
    course(tmp_path / "z", "2025-03-01")
    course(tmp_path / "a", "2026-03-01", tolerance=25)
    calib.correct_score(tmp_path / "a", None, 7, STANDARD[6] + 2, **SIGNED)
    course(tmp_path / "p", "2025-06-01", STANDARD + 1, tolerance=30, more="practice = true")
    found = calib.programme(tmp_path).to_json()
    assert [[one[key] for key in ("index", "case", "setting", "old", "new")] for one in found["changes"]] == [
        ["PAR", None, "tolerance", 12, 25],
        ["PAR", "7", "standard", STANDARD[6], STANDARD[6] + 2],
    ]
    assert {(one["set"], one["used"], one["shown"]) for one in found["cases"]} == {(1, 2, 0), (2, 1, 1)}
    assert [one["kind"] for one in found["decisions"]] == ["standard"]
    assert (found["pass_rates"][0]["course"], found["pass_rates"][0]["judged"]) == (None, 6)


def test_archives_are_verified_and_each_course_counts_once(cli, tmp_path, monkeypatch):
    folder = tmp_path / "all"
    first = course(folder / "first", "2025-03-01")
    sealed(first, folder / "first-1.zip")
    calib.decide(first, "Trainee 02", "PAR", "fail", by="Lead", reason="<b>Copied</b>")
    sealed(first, folder / "first-2.zip")
    content = sealed(course(tmp_path / "second", "2026-03-01"), tmp_path / "second.zip").read_bytes()
    (folder / "damaged.zip").write_bytes(content[:-4000])

    found = calib.programme(folder)
    assert {one.file: one.status for one in found.sources} == {
        "damaged.zip": "failed",
        "first-1.zip": "superseded",
        "first-2.zip": "verified",
        "first": "superseded",
    }
    # Wilson's interval for 1 of 3, by hand.
    assert found.pass_rates[0].rate_ci == pytest.approx((0.06149, 0.79234), abs=1e-5)
    assert "&lt;b&gt;Copied" in page(found)
    shown = cli("programme", folder)
    assert (shown.status, "damaged.zip" in shown.out) == (1, True)

    (folder / "damaged.zip").unlink()
    key = calib.signing_key().public_key
    monkeypatch.setenv("CALIB_HOME", str(tmp_path / "auditor"))
    assert (cli("programme", folder).status, cli("programme", folder, "--signer", key).status) == (3, 0)


def test_a_resit_whose_first_attempt_is_missing_is_named(tmp_path):
    first = course(tmp_path / "all" / "first", "2025-03-01")
    calib.new_resit(tmp_path / "all" / "resit", first, pdf=False)
    assert calib.programme(tmp_path / "all").orphan_resits == []
    shutil.rmtree(first)
    assert len(calib.programme(tmp_path / "all").to_json()["resits_without_first_attempt"]) == 1


def test_every_kind_of_released_session_can_be_reported(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[2] / "formats/release-1/sessions", tmp_path / "all")
    found = calib.programme(folder)
    assert len(found.courses) == 12
    assert not re.search(r"\bnan\b", page(found), re.IGNORECASE)


def test_an_empty_folder_is_refused(tmp_path):
    with pytest.raises(calib.InputError, match="no session or archive"):
        calib.programme(tmp_path)


def test_an_edit_is_told_once(tmp_path):
    folder = course(tmp_path / "day", "2025-03-01")
    calib.run(folder, pdf=False)
    settings = folder / "session.toml"
    settings.write_text("hours = 6\n" + settings.read_text())
    calib.run(folder, pdf=False)
    assert page(calib.programme(tmp_path)).count("hours: none → 6") == 1
