"""What the second version of the method changed, and that a session keeps the version it began under."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import calib
from tests.sessions import STANDARD, kinds, par_session, rater, sheet, verdicts, write_session

RELEASED = Path(__file__).parents[2] / "formats" / "release-1" / "sessions"
ANA = '[sheet."scores.xlsx"]\ntrainees = ["Ana"]'  # whose second round may be flawless
HEIGHTS = np.arange(70.0, 110, 4)


def heights(folder, standard, ana, settings=""):
    rows = [
        [case + 1, number + 1, height + standard[number], height + ana[number]]
        for number in range(2)
        for case, height in enumerate(HEIGHTS)
    ]
    tabs = {"Height": [["Case", "Round", "Standard", "Ana"], *rows]}
    result = calib.check(write_session(folder, tabs, f"{settings}[index.Height]\nmax_bias = 0.4\n{ANA}"))
    return result.trainee("Ana").indices["Height"]


@pytest.mark.parametrize(
    ("standard", "ana", "bias", "verdict"),
    [((0, 0), (0.3, 1), 0.65, "fail"), ((0, 0), (0.6, 0), 0.3, "pass"), ((0, 1), (0.3, 1), 0.15, "pass")],
)
def test_bias_is_over_every_round(tmp_path, standard, ana, bias, verdict):
    result = heights(tmp_path / "day", standard, ana)
    assert (result.verdict, result.criteria[0].value) == (verdict, pytest.approx(bias))
    assert result.agreement.bias == pytest.approx(bias)
    first = heights(tmp_path / "earlier", standard, ana, "method_version = 1\n")
    assert first.criteria[0].value == pytest.approx(ana[0])


def test_bias_in_grades_is_over_every_round(tmp_path):
    rows = [[case, number, case % 3 + 1, case % 3 + number] for number in (1, 2) for case in range(1, 13)]
    tabs = {"DHC": [["Case", "Round", "Standard", "Ana"], *rows]}
    day = write_session(tmp_path / "day", tabs, "[index.DHC]\nmax_bias = 0.4\n")
    result = calib.check(day).trainee("Ana").indices["IOTN DHC"]
    assert (result.verdict, result.agreement.mean_difference) == ("fail", 0.5)


@pytest.fixture
def one_sheet_short(tmp_path):
    icon = STANDARD[::-1] + 20
    tabs = {
        "PAR": sheet({"Ana": rater(0), "Ben": rater(1)}),
        "ICON": sheet({"Ben": rater(2, standard=icon)}, icon),
    }
    return write_session(tmp_path / "day", tabs)


@pytest.mark.parametrize(("listed", "verdict"), [("", "incomplete"), ("PAR", "pass")])
def test_someone_on_the_roster_sits_every_index_unless_it_says_otherwise(one_sheet_short, listed, verdict):
    (one_sheet_short / "roster.csv").write_text(f"Name,Indices\nAna,{listed}\nBen,\n")
    (one_sheet_short / "session.toml").write_text('roster = "roster.csv"\n')
    assessment = calib.check(one_sheet_short)
    assert verdicts(assessment) == {"Ana": verdict, "Ben": "pass"}
    assert kinds(assessment) == [("missing", "Ana")] * (not listed)
    if not listed:
        calib.new_resit(resit := one_sheet_short.parent / "resit", one_sheet_short, pdf=False)
        assert [(one.name, list(one.indices)) for one in calib.check(resit).trainees] == [("Ana", ["ICON"])]


def test_without_a_roster_it_says_who_lacks_an_index(one_sheet_short):
    [finding] = calib.check(one_sheet_short).findings
    assert (finding.kind, finding.trainee, finding.index) == ("missing", "Ana", "ICON")


def test_a_new_session_stays_under_the_new_method_once_it_has_a_log(tmp_path):
    day = par_session(tmp_path / "day", {"Ana": rater(0)})
    calib.run(day, pdf=False)
    assessment = calib.check(day)
    assert (assessment.to_json()["method_version"], assessment.indices["PAR"].rule) == (2, "agreement")


def test_a_released_session_keeps_its_method_through_a_new_seal_until_the_trainer_raises_it(tmp_path):
    day = shutil.copytree(RELEASED / "rounds", tmp_path / "day")
    before = calib.run(day, pdf=False).assessment
    assert before.to_json()["method_version"] == 1
    calib.seal(day, tmp_path / "day.zip")
    assert calib.verify(tmp_path / "day.zip", signer=calib.signing_key().public_key).ok

    settings = day / "session.toml"
    settings.write_text("method_version = 2\n" + settings.read_text("utf-8"), "utf-8")
    after = calib.run(day, pdf=False).assessment
    assert [one.trainee("Ben Silva").indices["Height"].verdict for one in (before, after)] == ["pass", "fail"]
    calib.seal(day, tmp_path / "again.zip")
    assert calib.verify(tmp_path / "again.zip", signer=calib.signing_key().public_key).ok
