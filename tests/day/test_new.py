import openpyxl
import pytest

import calib
from calib import InputError
from tests.sessions import SIGNED, STANDARD, par_session, rater, verdicts


def fill(blank, target, scores):
    book = openpyxl.load_workbook(blank)
    for case, score in book["PAR"].iter_rows(min_row=6):
        score.value = scores[case.value - 1]
    book.save(target)


def test_blank_sheets_follow_the_seating_plan_and_read_back(cli, tmp_path):
    day = tmp_path / "day"
    people = [word for name in ("Ana", "Ben", "Cy") for word in ("--trainee", name)]
    assert cli("new", day, "--index", "par", *people, "--title", 'The "spring" day', "--no-pdf").status == 0
    starts = [
        openpyxl.load_workbook(day / "blank" / f"{name}.xlsx")["PAR"]["A6"].value for name in people[1::2]
    ]
    assert starts == [1, 11, 21]
    assert set(verdicts(calib.check(day)).values()) == {"incomplete"}

    fill(day / "standard.xlsx", day / "standard.xlsx", STANDARD)
    fill(day / "blank" / "Ben.xlsx", day / "returned.xlsx", rater(1))
    assessment = calib.check(day)
    assert verdicts(assessment) == {"Ana": "incomplete", "Ben": "pass", "Cy": "incomplete"}
    assert assessment.settings.title == 'The "spring" day'


def test_every_commented_setting_is_a_real_one(tmp_path):
    from calib.session.settings import parse_settings

    calib.new_session(tmp_path, pdf=False)
    lines = (tmp_path / "session.toml").read_text("utf-8").splitlines()
    uncommented = "\n".join(line.removeprefix("# ") if " = " in line else line for line in lines)
    assert parse_settings(uncommented.replace("  max_", "# max_").encode()).valid_months == 24


def test_a_resit_takes_over_rules_standard_and_those_who_did_not_pass(tmp_path):
    first = par_session(
        tmp_path / "first",
        {"Ana": rater(0), "Ben": rater(1, bias=14)},
        "date = 2027-03-12\n[index.PAR]\nmax_rms = 5",
    )
    calib.correct_score(first, None, 1, STANDARD[0] + 1, **SIGNED)
    calib.exclude_case(first, 30, **SIGNED)
    for attempt, (earlier, name) in enumerate([("first", "second"), ("second", "third")], 2):
        resit = tmp_path / name
        calib.new_resit(resit, tmp_path / earlier, pdf=False)
        blank = openpyxl.load_workbook(resit / "blank" / "Ben.xlsx")["PAR"]
        assert {cell.value for cell in blank["B"][5:]} <= {None, ""}
        fill(resit / "blank" / "Ben.xlsx", resit / "Ben.xlsx", rater(2, bias=14))
        done = calib.run(resit, pdf=False)
        assert verdicts(done.assessment) == {"Ben": "fail"}
        assert (done.assessment.indices["PAR"].max_rms, done.assessment.settings.date) == (5, None)
        assert done.assessment.scores["PAR"].truth.ravel().tolist() == [STANDARD[0] + 1, *STANDARD[1:29]]
        page = (done.folder / done.files["Ben"]["report_html"]).read_text("utf-8")
        assert f"This is attempt {attempt}. You have seen these cases before." in page


@pytest.mark.parametrize("example", ["own-sheets", "probing-depth"])
def test_a_resit_keeps_components_items_and_the_users_own_index(tmp_path, example):
    first = calib.copy_example(tmp_path / "first", example)
    for finding in calib.check(first).findings:
        if finding.holds:
            with pytest.raises(InputError, match="Settle"):
                calib.new_resit(tmp_path / "resit", first, pdf=False)
            calib.dismiss_finding(first, finding.id, **SIGNED)
    calib.new_resit(tmp_path / "resit", first, pdf=False)
    before, after = calib.check(first), calib.check(tmp_path / "resit")
    assert after.scores
    for name, scores in after.scores.items():
        assert after.indices[name] == before.indices[name]
        assert scores.truth.tolist() == before.scores[name].truth.tolist()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"indices": ["Caries"]}, "no built-in index"),
        ({"cases": ["1", "01"]}, "twice"),
        ({"trainees": ["Ana", "ana"]}, "initial"),
    ],
)
def test_a_mistake_leaves_no_folder(tmp_path, options, words):
    with pytest.raises(InputError, match=words):
        calib.new_session(tmp_path / "day", pdf=False, **options)
    assert not (tmp_path / "day").exists()


def test_a_folder_in_use_is_refused(cli, tmp_path):
    (tmp_path / "session.toml").write_text("mine")
    assert cli("new", tmp_path).status == cli("demo", tmp_path).status == 2
    assert (tmp_path / "session.toml").read_text() == "mine"
