"""A short test's order, its stop, and what it costs."""

import numpy as np
import pytest
from scipy.stats import chi2

import calib
from benchmarks.rules import STANDARD as DEMO
from calib.analyses.plan.short import try_short_test
from calib.analyses.plan.simulation import Course
from calib.errors import InputError
from calib.session.indices import built_in
from calib.session.settings import check_settings
from calib.session.short_test import ShortTest
from tests.sessions import SIGNED, STANDARD, par_session, rater

SETTINGS = "short_test = true\n"
ROOM = {"Ana": rater(0), "Ben": rater(1, 14), "Cy": rater(2), "Dee": rater(3)}


@pytest.fixture
def blocks(tmp_path):
    scores = calib.check(par_session(tmp_path / "day", ROOM, SETTINGS)).scores["PAR"]
    return {trainee.name: ShortTest(scores).blocks(trainee) for trainee in scores.trainees}


def only(scores, blocks):
    return [score if any(at in block for block in blocks) else None for at, score in enumerate(scores)]


def test_cases_come_in_threes_from_each_third_in_an_order_of_each_trainees_own(blocks):
    third = np.argsort(np.argsort(STANDARD)) // 10
    for own in blocks.values():
        assert sorted(np.ravel(own)) == list(range(30))
        assert all(sorted(third[block]) == [0, 1, 2] for block in own)
        assert len({tuple(third[block]) for block in own}) > 1
    assert len({repr(own) for own in blocks.values()}) == 4


def test_a_trainee_stops_only_on_the_first_cases_of_their_own_order(tmp_path, blocks):
    room = {name: only(scores, blocks[name][:4]) for name, scores in ROOM.items()}
    room |= {"Cy": only(ROOM["Cy"], blocks["Cy"][1:5]), "Dee": only(ROOM["Dee"], blocks["Dee"][:3])}
    day = par_session(tmp_path / "day", room, SETTINGS)
    done = calib.run(day, pdf=False)
    got = {one.name: (one.verdict, one.indices["PAR"].stopped) for one in done.assessment.trainees}
    assert got == {
        "Ana": ("pass", (12, 30)),
        "Ben": ("fail", (12, 30)),
        "Cy": ("incomplete", None),
        "Dee": ("incomplete", None),
    }
    assert "settled after 12 of its 30 cases" in (day / "output/Ana/Ana-report.html").read_text("utf-8")
    assert "Stopped after" in done.report.read_text("utf-8")
    bound = done.assessment.trainee("Ana").indices["PAR"].criteria[1].limit
    assert 12 * bound**2 == pytest.approx(chi2.ppf(0.008, 12) * (12 / 1.645) ** 2)
    assert "on 12 of 30 cases" in (done.folder / done.files["Ana"]["certificate_html"]).read_text("utf-8")

    calib.correct_score(day, None, int(STANDARD.argmin()) + 1, 7, **SIGNED)
    assert calib.run(day, pdf=False).assessment.trainee("Ana").verdict == "pass"
    calib.seal(day, tmp_path / "day.zip")
    assert calib.verify(tmp_path / "day.zip", signer=calib.signing_key().public_key).ok


@pytest.mark.parametrize("sd", [3, 4, 6, 8])
def test_it_is_shorter_and_nearly_always_gives_the_full_verdict(sd):
    course = Course(built_in()["PAR"], np.sort(DEMO)[:, None], 1, assumed=False)
    tried = try_short_test(course, "even", 0, sd, 30, 12_000, seed=0)
    assert tried.same_verdict >= 0.98
    assert tried.mean_cases <= 16 or sd > 4
    assert tried.chance <= 0.065 or sd < 8


def test_the_planner_shows_the_cost_and_the_risk():
    [plan] = calib.plan(index="PAR", short=True).to_json()["plans"].values()
    assert [one["kind"] for one in plan["short"]] == ["good", "scattered", "biased", "growing"]
    assert plan["short"][0]["mean_cases"] < 17


@pytest.mark.parametrize(
    "tables",
    [
        {"short_test": True, "index": {"PAR": {"max_bias": 2}}},
        {"short_test": True, "index": {"DHC": {}}},
        {"index": {"DHC": {"short_test": True}}},
        {"index": {"PAR": {"short_test": True, "rule": "limits"}}},
        {"index": {"PAR": {"short_test": True, "max_outliers": 0}}},
    ],
)
def test_it_is_refused_for_a_rule_that_it_cannot_serve(tables):
    with pytest.raises(InputError, match="short test"):
        check_settings(tables)
