"""What a trainee can enter, by plain forms, and the sheet that it becomes."""

import numpy as np
import pytest

import calib
from calib.day.scoring import desk
from calib.sheets.writing import workbook_bytes
from tests.room.phones import Phone, room_session
from tests.sessions import SIGNED, STANDARD, kinds, par_session, rater, verdicts

PARTS = [
    "Upper anterior",
    "Lower anterior",
    "Right buccal",
    "Left buccal",
    "Overjet",
    "Overbite",
    "Centreline",
]
WEIGHTS = [1, 1, 1, 1, 6, 2, 4]
BY_PARTS = np.random.default_rng(3).integers(0, 3, (12, 7)).tolist()
PARTS_TAB = {"PAR": [["Case", *PARTS], *([case, *row] for case, row in enumerate(BY_PARTS, 1))]}


def scores_of(folder, name, index="PAR"):
    assessment = calib.check(folder)
    return assessment.scores[index].trainees[assessment.people.named(name)].values


def test_phones_give_what_the_same_scores_give_on_a_sheet(opened, folder, tmp_path):
    scores = {"Ana": rater(0), "Ben": rater(1, 12), "Cy": rater(2, 3)}
    orders = [Phone(link).finish(scores[name]) for name, link in opened().items()]
    assert orders == [[*range(start, 31), *range(1, start)] for start in (1, 11, 21)]
    phones, paper = calib.check(folder), calib.check(par_session(tmp_path / "paper", scores))
    assert verdicts(phones) == {"Ana": "pass", "Ben": "fail", "Cy": "pass"}
    for ours, theirs in zip(phones.trainees, paper.trainees, strict=True):
        assert ours.indices["PAR"].to_json() == theirs.indices["PAR"].to_json()
    assert kinds(phones) == kinds(paper)


@pytest.mark.parametrize("name", ["Expert", "Gold", "<b>Zoë</b> O'Neil", "PAR", "101", "王芳"])
def test_any_name_and_any_scores_raise_no_question(opened, folder, name):
    phone = Phone(opened([name, "Ben"])[name])
    assert name in phone.text
    phone.finish(np.random.default_rng(1).integers(0, 60, 30))
    assessment = calib.check(folder)
    assert verdicts(assessment) == {name: "fail", "Ben": "incomplete"}
    assert not {"question", "unread_file", "unlisted"} & {kind for kind, _ in kinds(assessment)}


def test_back_skip_review_and_one_hand_in(opened, folder):
    phone = Phone(opened()["Ana"])
    assert phone.press("Skip").case == 2
    assert phone.press("Back", {"PAR score": "12,5"}).case == 1
    assert phone.press("Save and next", {"PAR score": " 7 "}).value("PAR score") == "12.5"
    address = phone.controls.action
    assert phone.open().case == 3
    assert "28 cases are not fully scored" in phone.press("Review").text
    earlier = phone.controls
    phone.follow("Case 2").press("Review", {"PAR score": "13"})
    assert "has changed" in phone.open(earlier.action, {"version": earlier.inputs[0]["value"]}).text
    phone.press("Hand in")
    [sheet] = (folder / "phones").iterdir()
    content = sheet.read_bytes()
    assert "You have handed in" in phone.open(earlier.action, {}).text
    assert phone.open(address, {"PAR||": "14"}).status == 409
    assert sheet.read_bytes() == content
    np.testing.assert_array_equal(scores_of(folder, "Ana")[0, :3, 0], [7, 13, np.nan])


def test_nothing_to_hand_in(opened, folder):
    assert "not scored any case" in Phone(opened()["Ana"]).press("Review").press("Hand in").text
    assert not (folder / "phones").exists()


def test_an_impossible_value_is_refused_and_shown_again(opened):
    phone = Phone(opened(settings="missing_codes = [99]")["Ana"])
    phone.press("Save and next", {"PAR score": "5"}).press("Back")
    for typed in ("129", "-1", "1O", "nan", "1e999", "99", "1,2,3", '"><b>', "9" * 500):
        phone.press("Save and next", {"PAR score": typed})
        assert (phone.status, phone.case, phone.value("PAR score")) == (422, 1, typed)
        assert phone.controls.field("PAR score")["aria-invalid"] == "true"
    assert phone.open(phone.controls.action).value("PAR score") == "5"


def test_components_are_added_up(opened, folder):
    phone = Phone(opened(tabs=PARTS_TAB)["Ana"])
    assert "not a whole number" in phone.press("Save and next", {"Overjet": "1.5"}).text
    assert "Fill in the rest" in phone.press("Save and next", {"Overjet": "1"}).text
    for row in BY_PARTS:
        phone.press("Save and next", zip(PARTS, row, strict=True))
    totals = np.dot(BY_PARTS, WEIGHTS)
    assert f"Case 12 PAR total: {totals[-1]} " in phone.text
    phone.press("Hand in")
    np.testing.assert_array_equal(scores_of(folder, "Ana").ravel(), totals)


def test_two_indices_share_a_screen_in_the_order_of_the_printed_seats(opened, folder):
    calib.new_session(folder, indices=["PAR", "IOTN DHC"], cases=12, trainees=["Ana", "Ben"], pdf=False)
    grades = [1 + case % 5 for case in range(12)]
    tabs = {"PAR": STANDARD[:12].tolist(), "IOTN DHC": grades}
    tabs = {name: [["Case", "Standard"], *enumerate(own, 1)] for name, own in tabs.items()}
    (folder / "standard.xlsx").write_bytes(workbook_bytes(tabs))
    phone = Phone(opened()["Ben"])
    assert phone.case == 7
    assert phone.press("Save and next", {"IOTN DHC grade": "6"}).status == 422
    while case := phone.case:
        phone.press("Save and next", {"PAR score": rater()[case - 1], "IOTN DHC grade": grades[case - 1]})
    phone.press("Hand in")
    result = calib.check(folder).trainee("Ben")
    assert {name: one.verdict for name, one in result.indices.items()} == {"PAR": "pass", "IOTN DHC": "pass"}


def test_items_have_their_own_ranges_and_one_that_does_not_apply_is_not_asked(opened, folder):
    rule = "[index.Mood]\nmin_cases = 1\nrange = [0, 4]\nwithin = 0\nmin_percent_within = 80\n"
    rule += "items.Low = {}\nitems.Sleep = { range = [0, 2] }\nitems.Energy = {}"
    rows = [[1, "Low", "2 to 3"], [1, "Sleep", 1], [1, "Energy", 4], [2, "Low", 0], [2, "Sleep", 2]]
    phone = Phone(opened(settings=rule, tabs={"Mood": [["Case", "Item", "Standard"], *rows]})["Ana"])
    assert (
        "outside the range 0 to 2" in phone.press("Save and next", {"Low": 3, "Sleep": 3, "Energy": 4}).text
    )
    assert "Energy" not in phone.press("Save and next", {"Sleep": 1}).text
    phone.press("Save and next", {"Low": 0, "Sleep": 2}).press("Hand in")
    assert verdicts(calib.check(folder))["Ana"] == "pass"


def test_a_second_round_hides_the_first(opened, folder):
    phone = Phone(opened(settings="[index.PAR]\nmax_tem = 2")["Ana"])
    first, second = np.add(rater(0), 0.25), rater(0)
    phone.score(first, most=29)
    address = phone.controls.action
    phone.score(first, most=1)
    assert "Case 1, round 2" in phone.text
    assert ".25" not in phone.press("Review").text + phone.open(address).text
    assert phone.open(address, {"PAR||": "3"}).status == 409
    phone.open().finish(second)
    np.testing.assert_array_equal(scores_of(folder, "Ana")[..., 0], [first, second])


def test_a_room_can_be_its_own_standard(opened, folder):
    tables = {"PAR": {"standard": "median"}}
    calib.new_session(folder, indices=tables, trainees=["Ana", "Ben", "Cy", "Di"], pdf=False)
    for number, link in enumerate(opened().values()):
        Phone(link).finish(rater(number, 14 if number == 3 else 1))
    assert list(verdicts(calib.check(folder)).values()) == ["pass", "pass", "pass", "fail"]


def test_sheets_and_phones_mix_and_the_room_follows_the_session(opened, folder, monkeypatch):
    links = opened()
    monkeypatch.setattr(desk, "LOOK_AGAIN_SECONDS", 0)
    phone = Phone(links["Ana"])
    rows = [["Case", "Ben"], *enumerate(rater(1), 1)]
    (folder / "paper.xlsx").write_bytes(workbook_bytes({"PAR": rows}))
    assert "You have handed in" in Phone(links["Ben"]).text
    calib.exclude_case(folder, 1, **SIGNED)
    assert phone.press("Save and next", {"PAR score": "50"}).status == 409
    monkeypatch.setattr(desk, "LOOK_AGAIN_SECONDS", 3600)
    assert phone.open().finish(rater(0)) == list(range(2, 31))
    assert verdicts(calib.check(folder)) == {"Ana": "pass", "Ben": "pass", "Cy": "incomplete"}


def test_an_entry_that_arrives_late_or_twice_changes_nothing(opened):
    phone = Phone(opened()["Ana"])
    address = phone.controls.action
    for value, stamp in [("1", "a:1"), ("12", "a:2"), ("1", "a:1"), ("12", "a:2")]:
        assert phone.open(address, {"PAR||": value, "stamp": stamp}, Accept="application/json").status == 200
    assert (phone.open().case, phone.value("PAR score")) == (1, "12")


def test_a_save_reads_no_sheet_and_judges_nobody(opened, monkeypatch):
    phone = Phone(opened()["Ana"])
    monkeypatch.setattr("calib.session.gathering.read_sheets", None)
    monkeypatch.setattr("calib.session.marks.frame.Judgement", None)
    assert len(phone.score(rater())) == 30


def test_pictures_are_shown_without_their_names(opened, folder):
    room_session(folder)
    (folder / "cases" / "2").mkdir(parents=True)
    for name in ("01 severe 47.JPG", "2/mild.mp4", "10.png", "nobody.png"):
        (folder / "cases" / name).write_bytes(b"0123456789")
    phone = Phone(opened()["Ana"])
    address = phone.controls.action
    assert (phone.page.count("<img"), phone.press("Skip").page.count("<video")) == (1, 1)
    assert (phone.open(f"{address}/0").content, phone.headers["Content-Type"]) == (
        b"0123456789",
        "image/jpeg",
    )
    assert (phone.open(f"{address}/0", Range="bytes=2-4").status, phone.content) == (206, b"234")
    assert phone.open(f"{address}/1").status == 404
    assert not any(word in page for page in phone.seen for word in ("severe", "mild", "JPG"))
    assert "nobody.png" in calib.room_board(folder).notes[0]
    assert "unread_file" not in dict(kinds(calib.check(folder)))


def test_practice_shows_the_standard_once_a_case_is_given_for_good(opened, folder):
    settings = 'practice = true\n[index.PAR.notes]\n01 = "Look at the <canine>."\n77 = "Stray"'
    phone = Phone(opened(settings=settings, tabs=PARTS_TAB)["Ana"])
    given = dict(zip(PARTS, BY_PARTS[0], strict=True))
    overjet, total = given["Overjet"], np.dot(BY_PARTS[0], WEIGHTS)
    assert "Standard" not in phone.press("Skip", given).press("Back").text
    phone.press("Save and compare", {"Overjet": overjet + 1})
    assert f"Overjet {overjet + 1} {overjet} +1 " in phone.text
    assert f"Total {total + 6} {total} +6 " in phone.text
    assert "Look at the <canine>." in phone.text
    assert phone.open(phone.controls.action, {"PAR||Overjet": overjet}).status == 409
    assert phone.press("Next").case == 2
    assert calib.room_board(folder).notes == ["PAR has no case 77, so your note on it is not shown."]
    assert "Open your report" in phone.press("Review").press("Hand in").text
