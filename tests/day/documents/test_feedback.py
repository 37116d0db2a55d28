"""A trainee must not be able to rebuild the standard from their report."""

import re

import numpy as np
import pytest

import calib
from calib.day.documents.pages import Documents
from tests.sessions import ERRORS, STANDARD, par_session, rater, sheet, write_session


def report(folder):
    assessment = calib.check(folder)
    return Documents(assessment).trainee_report(assessment.trainees[0])


def test_two_different_standards_give_the_very_same_report(tmp_path):
    """The cases' standards differ, while the summaries of low, middle and high cases agree."""
    average = np.arange(30) * 2.0 + 30
    first = 4 * ERRORS[0]
    first[[0, 15, 29]] = 11, -10, 10.5  # the cases to revisit
    # Turn the differences about, within the directions that no summary can see.
    groups = np.repeat(np.eye(3), 10, axis=0)
    seen = np.column_stack([groups, average, np.eye(30)[:, [0, 15, 29]]])
    hidden = first - seen @ np.linalg.lstsq(seen, first)[0]
    second = first - 2 * hidden
    assert (np.abs(first - second) > 0.01).sum() == 27

    pages = []
    for name, difference in (("a", first), ("b", second)):
        settings = 'title = "Day"\n[index.PAR]\nmethod = "constant"'
        folder = par_session(
            tmp_path / name, {"Ana": average + difference / 2}, settings, average - difference / 2
        )
        pages.append(report(folder))
    assert "<svg" in pages[0]
    assert pages[0] == pages[1]


@pytest.mark.parametrize(
    "errors", [3 * ERRORS[0], 0.1 * STANDARD * ERRORS[1], 0.3 * (30 - STANDARD) + ERRORS[2]]
)
def test_moving_scores_between_cases_changes_only_the_cases_to_revisit(tmp_path, errors):
    order, scores = np.random.default_rng(0).permutation(30), STANDARD + errors
    pages = [
        report(par_session(tmp_path / name, {"Ana": scores[rows]}, 'title = "Day"', STANDARD[rows]))
        for name, rows in (("a", np.arange(30)), ("b", order))
    ]
    revisit = re.compile(r"Cases \d+ \(too \w+\), \d+ \(too \w+\) and \d+ \(too \w+\)\.")
    assert [len(revisit.findall(page)) for page in pages] == [1, 1]
    assert revisit.sub("", pages[0]) == revisit.sub("", pages[1])


def test_the_drawing_does_not_grow_with_the_cases(tmp_path):
    def strokes(cases):
        standard = np.resize(STANDARD, cases)
        page = report(
            par_session(tmp_path, {"Ana": standard + np.resize(3 * ERRORS[0], cases)}, None, standard)
        )
        return [path.count("M") for path in re.findall(r'<path d="([^"]*)" fill="#', page)]

    assert strokes(30) == strokes(300) == [1, 3, 3, 1, 1, 1]


def test_sharing_the_standard_adds_the_cases(tmp_path):
    trainees = {"Ana": rater(0), "Bartholomew": rater(1)}
    private, shared = (
        report(par_session(tmp_path, trainees, f"share_standard = {flag}")) for flag in ("false", "true")
    )
    assert ("Bland–Altman" in private, "Bland–Altman" in shared) == (False, True)
    assert "Bartholomew" not in private + shared


def test_a_graded_report_has_counts_and_no_table_of_grades(tmp_path):
    standard = [1, 2, 3, 4, 5] * 4
    page = report(write_session(tmp_path, {"DHC": sheet({"Ana": [2, 3, 2, *standard[3:]]}, standard)}))
    assert "17 of 20 are the same, 2 higher and 1 lower" in page
    assert "<svg" not in page


def test_a_held_trainee_is_not_shown_the_finding(tmp_path):
    page = report(par_session(tmp_path, {"Ana": np.roll(rater(0), 5)}))
    assert "This is not a fail" in page
    assert "rotated" not in page
    assert "Not met" not in page


def test_a_fail_with_every_difference_inside_the_tolerance_is_explained(tmp_path):
    scores = STANDARD + 20 + np.clip(8 * ERRORS[0], -11, 11)
    page = report(par_session(tmp_path, {"Ana": scores}, '[index.PAR]\nmethod = "constant"', STANDARD + 20))
    assert "Every difference here is within ±12, yet the rule is not met" in page


def test_an_unfinished_sheet_is_not_sent_to_a_resit(tmp_path):
    page = report(par_session(tmp_path, {"Ana": [None, *rater()[1:]]}))
    assert "complete your scores" in page
    assert "not scored. You gave no score for case 1. Any figures" in page
    assert "resit" not in page


def test_a_report_explains_only_the_words_that_it_uses(tmp_path):
    grades = [1, 2, 3, 4, 5] * 3
    graded = report(write_session(tmp_path / "a", {"DHC": sheet({"Ana": grades}, grades)}))
    measured = report(par_session(tmp_path / "b", {"Ana": rater()}))
    assert ("Kappa is" in graded, "The tolerance is" in graded) == (True, False)
    assert ("Kappa is" in measured, "The tolerance is" in measured) == (False, True)


def test_the_weakest_item_is_named(examples):
    assessment = calib.check(examples / "probing-depth")
    page = Documents(assessment).trainee_report(assessment.trainee("Quentin Marsh"))
    assert "Distolingual is your weakest item" in page


@pytest.mark.parametrize(
    ("scores", "advice"), [(rater(sd=9), "error is scatter"), (rater(bias=14), "You run high, so")]
)
def test_a_fail_on_totals_alone_still_says_what_to_practise(tmp_path, scores, advice):
    assert advice in report(par_session(tmp_path, {"Ana": scores}))
