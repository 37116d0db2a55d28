"""A trainee must not be able to rebuild the standard from their report."""

import re

import numpy as np
import pytest

import calib
from calib.day.documents.feedback import feedback
from calib.day.documents.pages import Documents
from calib.report.marks import RED, Boxes
from tests.sessions import ERRORS, STANDARD, par_session, rater, sheet, write_session


def words(page):
    return re.sub(r"<(style|svg).*?</\1>|<.*?>", " ", page, flags=re.DOTALL)


def report(folder):
    assessment = calib.check(folder)
    return Documents(assessment).trainee_report(assessment.trainees[0])


def settings_for(kind):
    return {
        "measured": "[index.Own]\ntolerance = 6\nmax_difference = 5\nmax_bias = 1\n"
        "cutoff = 30\nmin_sensitivity = 0.8",
        "graded": "[index.Own]\ncategories = [1, 2, 3, 4, 5]\ngrade_letters = true\nmin_kappa = 0.7",
        "components": "[index.Own]\ntolerance = 9\ncomponents.Edge = { weight = 2 }\ncomponents.Neck = {}",
        "items": "[index.Own]\nwithin = 1\nmin_percent_within = 80\nmin_percent_within_item = 70",
        "rounds": "[index.Own]\ntolerance = 6\nmax_tem = 2\nmax_bias = 1",
    }[kind]


def simulated_sheet(kind, standard, errors):
    """Both are [cases, 2], of which the measured and graded kinds use the first column."""
    cases, given = range(101, 101 + len(standard)), standard + errors
    if kind == "graded":
        standard, given = (
            [[f"{grade}{'acdhx'[grade - 1]}"] for grade in side[:, 0].clip(1, 5)]
            for side in (standard, given)
        )
    else:
        standard, given = standard.tolist(), given.tolist()
    rows = list(zip(cases, standard, given, strict=True))
    if kind in ("measured", "graded"):
        return [["Case", "Standard", "Ana"], *([case, truth[0], own[0]] for case, truth, own in rows)]
    column, names = {
        "components": ("Component", ["Edge", "Neck"]),
        "items": ("Item", ["Sleep", "Appetite"]),
        "rounds": ("Round", [1, 2]),
    }[kind]
    body = [[case, name, truth[at], own[at]] for case, truth, own in rows for at, name in enumerate(names)]
    return [["Case", column, "Standard", "Ana"], *body]


@pytest.mark.parametrize("kind", ["measured", "graded", "components", "items", "rounds"])
@pytest.mark.parametrize("seed", range(4))
def test_the_same_errors_on_other_cases_of_the_same_standard_give_the_same_report(tmp_path, kind, seed):
    random = np.random.default_rng(seed)
    level = random.permutation(np.repeat(np.arange(1, 6), 6))
    standard = np.column_stack([level, level]) * (1 if kind == "graded" else 10)
    spread = 0.6 if kind == "graded" else 1 + level[:, None] * seed / 4
    errors = (random.normal(seed / 6, 1, (30, 2)) * spread).round().astype(int)
    moved = errors.copy()
    for one in range(1, 6):
        moved[level == one] = random.permutation(errors[level == one])
    assert (moved[:, 0] != errors[:, 0]).sum() > 3

    first, second = (
        report(
            write_session(
                tmp_path / name,
                {"Own": simulated_sheet(kind, standard, own)},
                'title = "Day"\n' + settings_for(kind),
            )
        )
        for name, own in (("a", errors), ("b", moved))
    )
    assert "Against the standard" in first
    assert first == second
    assert not re.search(r"\b1[0-3]\d\b(?!%)", words(first)), "it names a case"


def test_no_grade_of_the_standard_follows_from_a_good_trainees_report(tmp_path):
    """For each case, another standard that differs there gives the very same report."""
    standard = np.array([1, 2, 2, 3, 3, 3, 4, 4, 5, 5] * 3)
    own = standard.copy()
    own[[3, 6, 7]] += -1, -1, 1

    def page(truth):
        tabs = {"DHC": sheet({"Ana": own.tolist()}, list(map(int, truth)))}
        return report(write_session(tmp_path, tabs, 'title = "Day"'))

    real, random, in_doubt = page(standard), np.random.default_rng(0), np.zeros(30, dtype=bool)
    for _ in range(400):
        other, cases = own.copy(), random.choice(30, 3, replace=False)
        other[cases] += random.choice([-1, 1], 3)
        if set(other) == set(standard) and (other != standard)[~in_doubt].any() and page(other) == real:
            in_doubt |= other != standard
    assert in_doubt.all()


@pytest.mark.parametrize("rule", ["", "max_difference = 10", "max_difference = 20", 'method = "percentile"'])
def test_the_largest_difference_is_never_given(tmp_path, rule):
    errors = (2 * ERRORS[0]).round()
    errors[[3, 17]] = 11.37
    page = words(report(par_session(tmp_path, {"Ana": STANDARD + errors}, f"[index.PAR]\n{rule}")))
    assert "Your mean difference" in page
    assert not re.search(r"11\.[34]|1\.37|[Ll]argest diff", page)


@pytest.mark.parametrize("errors", [2, [7] + [1] * 29, [7, -3] + [1] * 28])
def test_figures_are_withheld_where_nearly_every_difference_is_the_same(tmp_path, errors):
    page = report(par_session(tmp_path, {"Ana": STANDARD + errors}, "[index.PAR]\nmax_rms = 5"))
    assert "Your scores meet this." in page
    assert "<svg" not in page
    assert not re.search(r"\d\.\d", words(page))


def test_no_example_gives_the_standard_away(examples):
    assert not [
        file for file in examples.glob("*/session.toml") if "share_standard" in file.read_text("utf-8")
    ]


def test_a_report_has_no_jargon(examples):
    assessment = calib.check(examples / "par-icon-day")
    for result in assessment.trainees:
        page = words(Documents(assessment).trainee_report(result))
        assert not re.search("logarithm|regression|percentile|normally|must at|p [=<]", page)


@pytest.mark.parametrize(("reach", "missed"), [(11.99, False), (12.01, True)])
def test_the_nearest_miss_shows_on_the_chart(tmp_path, reach, missed):
    errors = (ERRORS[0] - ERRORS[0].mean()) / ERRORS[0].std(ddof=1) * reach / 1.96
    folder = par_session(
        tmp_path, {"Ana": STANDARD + 20 + errors}, '[index.PAR]\nmethod = "constant"', STANDARD + 20
    )
    assessment = calib.check(folder)
    marks = feedback(assessment, assessment.trainees[0]).indices[0].chart.marks
    red = [mark for mark in marks if isinstance(mark, Boxes) and mark.colour == RED]
    assert [np.abs(mark.y1 - mark.y0).tolist() for mark in red] == [[1] * 6] * missed


def test_a_trainee_is_told_which_way_the_rule_was_met(tmp_path):
    standard = STANDARD + 20
    room = {
        "fit inside the tolerance": 2 * ERRORS[0],
        "You were never far out": np.linspace(-11, 11, 30),
        "You stayed close throughout": np.where(
            standard == standard.max(), -13, -0.33 * (standard - 50) + 2 * ERRORS[1]
        ),
    }
    for way, errors in room.items():
        assert way in report(par_session(tmp_path, {"Ana": standard + errors}, None, standard))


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
    assert "17 of your 20 grades are the same as the standard." in page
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
    assert "1 of 30 cases was not scored." in page
    assert "case 1" not in page
    assert "resit" not in page


def test_a_report_explains_only_the_words_that_it_uses(tmp_path):
    grades = [1, 2, 3, 4, 5] * 3
    graded = report(write_session(tmp_path / "a", {"DHC": sheet({"Ana": grades}, grades)}))
    measured = report(par_session(tmp_path / "b", {"Ana": rater()}))
    assert ("Kappa is" in graded, "The tolerance is" in graded) == (True, False)
    assert ("Kappa is" in measured, "The tolerance is" in measured) == (False, True)
