import pytest

import calib
from calib.session.short_test import ShortTest
from tests.room.phones import Phone
from tests.sessions import SIGNED, STANDARD, rater

SHORT = "short_test = true"


@pytest.mark.parametrize(("sd", "verdict"), [(1, "pass"), (20, "fail")])
def test_it_stops_where_the_verdict_does_and_says_only_that(opened, folder, sd, verdict):
    phone = Phone(opened(settings=SHORT)["Ana"])
    order = phone.finish(rater(0, sd))
    assessment = calib.check(folder)
    result = assessment.trainee("Ana")
    blocks = ShortTest(assessment.scores["PAR"]).blocks(result.trainee)
    assert order == [case + 1 for block in blocks for case in block][: len(order)]
    assert (result.verdict, result.indices["PAR"].stopped) == (verdict, (len(order), 30))
    assert len(order) < 30
    assert not any(word in page.lower() for page in phone.seen for word in ("pass", "fail"))


def test_no_answer_can_be_tried_against_the_stop(opened):
    links = opened(settings=SHORT)
    phone = Phone(links["Ana"])
    first = phone.controls.action
    assert "Hand in" not in phone.press("Skip").press("Skip").press("Skip").text
    assert "more cases" in phone.open(f"{phone.path}/review", {}).text
    phone.open().press("Skip").press("Skip")
    assert "go back and score" in phone.press("Save and next", {"PAR score": "20"}).text
    phone.open().score(STANDARD, most=3)
    assert "4 of at most 30" in phone.text
    assert phone.open(first, {"PAR||": "100"}).status == 409
    assert "4 of at most 30" in phone.open(first, {"go": "next"}).open().text

    other = Phone(links["Ben"])
    other.score(STANDARD, most=5)
    assert other.case not in [phone.open(first).case, phone.press("Next").case]
    assert phone.open(other.controls.action.replace(other.path, phone.path), {"PAR||": "1"}).status == 409


def test_a_reopened_test_goes_on_if_the_change_unsettles_it(opened, folder):
    phone = Phone(opened(settings=SHORT)["Ana"])
    order = phone.finish(STANDARD)
    calib.reopen_sheet(folder, "Ana", **SIGNED)
    phone.open().follow(f"Case {order[0]}").press("Review", {"PAR score": STANDARD[order[0] - 1] + 13})
    assert "more cases" in phone.press("Hand in").text
    assert len(order + phone.follow("Go on scoring").finish(STANDARD)) == 30
    result = calib.check(folder).trainee("Ana").indices["PAR"]
    assert (result.stopped, result.unscored) == (None, ())
