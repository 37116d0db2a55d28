"""From `calib new --protocol`, through its blank sheets, to verdicts and a resit."""

import openpyxl
import pytest

import calib
from calib import InputError
from calib.day.blanks import current_blanks
from tests.sessions import SIGNED, verdicts

NAMES = ["Ana", "Ben", "Cy"]
SCORES = {
    "caries": lambda case, column: "AABAD"[(case * case + column) % 5],
    "anthropometry": lambda case, column: 60 + 3 * case + (case * case) % 7,
    "rating-scale": lambda case, column: (case + column) % 5,
}
RULES = {
    "caries": {"min_kappa": 0.7, "min_repeat_kappa": 0.7},
    "anthropometry": {"max_tem": 1},
    "rating-scale": {"within": 0, "min_percent_within": 80},
}


def fill(blank, target, score):
    book = openpyxl.load_workbook(blank)
    for tab in (tab for tab in book if tab.sheet_state == "visible"):
        headings = [cell.value for cell in tab[5]]
        for row in tab.iter_rows(min_row=6):
            line = dict(zip(headings, row, strict=True))
            for heading in set(line) - {"Round", "Case", "Item"}:
                item = line["Item"].value.split()[1] if "Item" in line else heading.replace("Score", "0")
                line[heading].value = score(line["Case"].value, int(item))
    book.save(target)


@pytest.mark.parametrize("protocol", list(SCORES))
def test_no_verdict_until_the_trainer_chooses_thresholds(cli, tmp_path, protocol):
    day = tmp_path / "day"
    assert cli("new", day, "--protocol", protocol, "--trainee", "Ana", "--no-pdf").status == 0
    fill(day / "standard.xlsx", day / "standard.xlsx", SCORES[protocol])
    fill(day / "blank" / "Ana.xlsx", day / "Ana.xlsx", SCORES[protocol])
    with pytest.raises(InputError, match="no pass rule yet"):
        calib.check(day)
    text = (day / "session.toml").read_text("utf-8")
    for key, value in RULES[protocol].items():
        text = text.replace(f"# {key} = ", f"{key} = {value}")
    (day / "session.toml").write_text(text, "utf-8")
    assert verdicts(calib.check(day)) == {"Ana": "pass"}


def test_an_unknown_protocol_leaves_no_folder(tmp_path):
    with pytest.raises(InputError, match="rating-scale"):
        calib.new_session(tmp_path / "day", protocol="vision")
    assert not (tmp_path / "day").exists()


def test_each_item_keeps_its_range_on_blank_sheets_and_in_corrections(tmp_path):
    items = {"Item 1": {}, "Item 2": {"range": [0, 2]}}
    rule = {"Rating scale": {"items": items, **RULES["rating-scale"]}}
    calib.new_session(tmp_path, protocol="rating-scale", indices=rule, trainees=["Ana"], pdf=False)
    checks = openpyxl.load_workbook(tmp_path / "blank" / "Ana.xlsx")["Rating scale"].data_validations
    assert {one.formula2: str(one.sqref) for one in checks.dataValidation} == {
        "4": "C6 C8 C10",
        "2": "C7 C9 C11",
    }
    assert openpyxl.load_workbook(tmp_path / "standard.xlsx")["Rating scale"]["C6"].number_format == "@"
    fill(tmp_path / "standard.xlsx", tmp_path / "standard.xlsx", lambda case, item: case - 1)
    fill(tmp_path / "blank" / "Ana.xlsx", tmp_path / "Ana.xlsx", lambda case, item: max(case - 1, 1))
    assert verdicts(calib.check(tmp_path)) == {"Ana": "fail"}
    with pytest.raises(InputError, match="0 to 2"):
        calib.correct_score(tmp_path, None, 1, "1 to 3", item="Item 2", **SIGNED)
    with pytest.raises(InputError, match="not a number"):
        calib.correct_score(tmp_path, "Ana", 1, "0 to 1", item="Item 2", **SIGNED)
    calib.correct_score(tmp_path, None, 1, "0 to 1", item="2", **SIGNED)
    assert verdicts(calib.check(tmp_path)) == {"Ana": "pass"}


def test_a_room_needs_no_standard_and_its_resit_is_held_to_those_who_passed(cli, tmp_path):
    (tmp_path / "rules.toml").write_text('[index.Height]\nstandard = "median"\nmax_bias = 4')
    day, people = tmp_path / "day", [f"--trainee={name}" for name in [*NAMES, "Dee"]]
    said = cli("new", day, "--settings", tmp_path / "rules.toml", "--cases", 10, *people, "--no-pdf")
    assert "No standard is needed" in said.out and not (day / "standard.xlsx").exists()
    for name, bias in zip([*NAMES, "Dee"], (0, 1, 2, 9), strict=True):
        fill(day / "blank" / f"{name}.xlsx", day / f"{name}.xlsx", lambda c, _, b=bias: 7 * c + c * c % 5 + b)
    calib.correct_score(day, "Dee", 1, 18, **SIGNED)
    calib.new_resit(tmp_path / "resit", day, pdf=False)
    truth = calib.check(tmp_path / "resit").scores["Height"].truth
    assert truth.ravel().tolist() == [7 * case + case * case % 5 + 1 for case in range(1, 11)]


@pytest.mark.parametrize(
    ("example", "failed"),
    [
        ("caries", ["Chloé Lefèvre", "Elif Yıldız"]),
        ("anthropometry", ["Hugo Almeida", "José Núñez"]),
        ("rating-scale", ["Katarzyna Wójcik", "Oscar Dubois"]),
    ],
)
def test_an_example_fails_the_planted_raters_and_its_resit_keeps_everything(tmp_path, example, failed):
    before = calib.check(calib.copy_example(tmp_path / "first", example))
    assert {name: one for name, one in verdicts(before).items() if one != "pass"} == dict.fromkeys(
        failed, "fail"
    )
    calib.new_resit(tmp_path / "resit", tmp_path / "first", pdf=False)
    after, forms = calib.check(tmp_path / "resit"), current_blanks(tmp_path / "resit").forms
    assert after.scores
    for name, scores in after.scores.items():
        old = before.scores[name]
        assert after.indices[name] == before.indices[name]
        assert (scores.truth.tolist(), scores.standard.ranges) == (old.truth.tolist(), old.standard.ranges)
        assert forms[name].rounds == len(old.frame.rounds)
        assert list(forms[name].again) == list("12345") * (example == "caries")
