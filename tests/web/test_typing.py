"""Typing paper sheets into the grid."""

import pytest
from PIL import Image
from playwright.sync_api import expect

import calib
from calib.api.demo import copy_example
from tests.sessions import SIGNED, STANDARD, rater, verdicts, write_session
from tests.web.pages import at_fault, click, form, press, send, text
from tests.web.test_changes import hand_in, start
from tests.web.test_forms import grid

DAY = "/sessions/day"
ANA, THE_STANDARD = f"{DAY}/type?index=PAR&trainee=Ana", f"{DAY}/type?index=PAR&whose=standard"


def boxes(client, address):
    """Each box's case, item and component."""
    return [name.split("|")[1:] for name in form(client.get(address), "grid") if name.startswith("score|")]


def cases(client, address):
    return list(dict.fromkeys(case for case, *_ in boxes(client, address)))


def scores_of(folder, name):
    judged = calib.check(folder)
    return judged.scores["PAR"].trainees[judged.trainee(name).trainee].values.ravel().tolist()


@pytest.mark.parametrize(("case", "value"), [(3, "20"), (3, ""), (29, "20")])
def test_a_correction_outlives_retyping_and_can_still_be_withdrawn(client, root, case, value):
    start(client)
    send(client, THE_STANDARD, "grid", grid(STANDARD))
    send(client, ANA, "grid", grid(rater(0)[:28]))
    entry = calib.correct_score(root / "day", "Ana", str(case), value, index="PAR", **SIGNED)
    box = f"score|{case}||"
    assert form(client.get(ANA), "grid")[box] == value
    assert at_fault(send(client, ANA, "grid", {box: "77"})) == [box]
    assert "Saved PAR" in send(client, ANA, "grid", {"score|30||": "9"}).text
    now = scores_of(root / "day", "Ana")
    assert (now[case - 1], now[29]) == pytest.approx((float(value or "nan"), 9), nan_ok=True)
    calib.undo(root / "day", entry.number, **SIGNED)
    assert scores_of(root / "day", "Ana")[:28] == rater(0)[:28]


def test_a_typed_standard_takes_no_notice_of_the_blank_workbook(client, root):
    start(client, trainees="Ana")
    send(client, THE_STANDARD, "grid", grid(STANDARD[:25]))
    send(client, ANA, "grid", grid(rater(0)[:25]))
    entry = calib.correct_score(root / "day", None, "3", str(STANDARD[2] + 1), index="PAR", **SIGNED)
    assert [(change.old, "standard.xlsx" in change.where) for change in entry.changes] == [
        (f"{STANDARD[2]:g}", False)
    ]
    assert "Saved PAR" in send(client, THE_STANDARD, "grid").text
    result = calib.check(root / "day").trainee("Ana").indices["PAR"]
    assert (result.verdict, result.agreement.n) == ("pass", 25)


def test_an_empty_tab_leaves_its_paper_to_be_typed(client, root):
    start(client)
    hand_in(client, root)
    send(client, f"{DAY}/type?index=ICON&whose=standard", "grid", grid(STANDARD + 20))
    send(client, f"{DAY}/type?index=ICON&trainee=Ana", "grid", grid(rater(0, standard=STANDARD + 20)))
    assert calib.check(root / "day").trainee("Ana").indices["ICON"].verdict == "pass"
    assert "already" in text(client.get(ANA))


def test_a_new_index_has_the_sessions_cases(client, root):
    start(client, cases="A1-A12, 7")
    send(client, f"{DAY}/rules", "rule IOTN AC")
    assert cases(client, f"{DAY}/type?index=IOTN AC&whose=standard") == [
        *(f"A{n}" for n in range(1, 13)),
        "7",
    ]
    write_session(
        root / "own", {"PAR": [["Case", "Standard", "Ana"], *([n, n, n] for n in (41, 45, 52))]}, ""
    )
    send(client, "/sessions/own/rules", "rule ICON")
    assert cases(client, "/sessions/own/type?index=ICON&whose=standard") == ["41", "45", "52"]


def test_the_grid_is_laid_out_as_the_trainees_paper(client, root):
    start(client, components="on")
    ben = f"{DAY}/type?index=PAR&trainee=ben"
    assert cases(client, ben) == [str(case) for case in (*range(16, 31), *range(1, 16))]
    assert cases(client, f"{ben}&first_case=4")[0] == "4"
    assert [len(boxes(client, f"{ben}&components={asked}")) for asked in ("", "off")] == [30 * 7, 30]
    copy_example(root / "own", "own-sheets")
    assert all(component for *_, component in boxes(client, "/sessions/own/type?index=PAR&trainee=Dev"))


def test_scores_for_cases_that_went_meanwhile_are_not_dropped(client):
    start(client)
    opened = client.get(THE_STANDARD)
    send(client, f"{DAY}/settings", "cases", cases="25")
    assert "no place for 5 scores" in text(send(client, opened, "grid", grid(STANDARD)))


def paste(page, case, lines):
    page.evaluate("text => navigator.clipboard.writeText(text)", "".join(f"{line}\r\n" for line in lines))
    page.get_by_label(f"Case {case}", exact=True).press("ControlOrMeta+v")


def test_a_column_is_pasted_whole_or_not_at_all(page, look, served, root):
    folder = root / "day"
    calib.new_session(folder, indices=["PAR"], trainees=["Ana", "Ben"], pdf=False)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(served.origin + THE_STANDARD)
    paste(page, 2, STANDARD)
    expect(page.get_by_text("Nothing was pasted")).to_be_visible()
    expect(page.get_by_label("Case 2", exact=True)).to_have_value("")
    paste(page, 1, STANDARD)
    press(page, "Save the sheet")
    page.get_by_label("Trainee", exact=True).fill("Ben")
    look("whose-paper")
    press(page, "Open the grid")
    paste(page, 16, [f"{case}\t{score:g}" for case, score in enumerate(rater(0), 1)])
    expect(page.get_by_text("Pasted 30 scores, each beside its case.")).to_be_visible()
    press(page, "Save the sheet")
    expect(page.get_by_text("Saved PAR for Ben")).to_be_visible()
    assert (scores_of(folder, "Ben"), verdicts(calib.check(folder))["Ben"]) == (rater(0), "pass")

    calib.correct_score(folder, "Ben", "17", "3", **SIGNED)
    page.goto(f"{served.origin}{DAY}/type?index=PAR&trainee=Ben")
    paste(page, 16, [1, 2])
    expect(page.get_by_text("case 17 has a correction")).to_be_visible()
    look("grid-corrected")

    Image.new("RGB", (300, 80), "teal").save(root.parent / "crest.png")
    click(page, "Settings")
    page.get_by_label("Logo", exact=True).set_input_files(root.parent / "crest.png")
    press(page, "Save the details")
    expect(page.get_by_alt_text("The session's logo")).to_be_visible()
    look("settings-with-logo")
