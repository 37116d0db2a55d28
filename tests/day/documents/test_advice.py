"""The advice must be true of the errors that were made."""

import numpy as np
import pytest

import calib
from calib.day.documents.feedback import feedback
from calib.day.documents.mistakes import split_error
from calib.day.documents.trainer import overview
from tests.sessions import ERRORS, STANDARD, par_session, sheet, write_session

GRADES = [1, 2, 3, 4, 5] * 6
OWN_RULE = "[index.MADRS]\nwithin = 1\nmin_percent_within = 80\nmin_cases = 3\n"


def told(folder, name=None, index=0):
    assessment = calib.check(folder)
    result = assessment.trainee(name) if name else assessment.trainees[0]
    return dict(feedback(assessment, result).indices[index].advice)


def graded(folder, own, standard=GRADES, settings=None):
    return told(write_session(folder, {"DHC": sheet({"Ana": own}, standard)}, settings))


def under_rates_an_item(folder, settings=OWN_RULE):
    rows = [
        [case, item, score, score - 2 * (item == "Suicidal")]
        for score, case in enumerate("ABC", 2)
        for item in ("Sadness", "Sleep", "Suicidal")
    ]
    return write_session(folder, {"MADRS": [["Case", "Item", "Standard", "Ana"], *rows]}, settings)


@pytest.mark.parametrize("seed", range(5))
def test_the_parts_are_a_least_squares_line_and_add_up(seed):
    errors = seed - 2 + (seed - 1) * 0.1 * STANDARD + ERRORS[seed]
    split = split_error(STANDARD, errors)
    (gradient, _), (residual,), *_ = np.polyfit(STANDARD, errors, 1, full=True)
    assert (split.gradient, split.parts["scatter"]) == pytest.approx((gradient, residual / 30))
    assert sum(split.parts.values()) == pytest.approx(np.mean(errors**2))


@pytest.mark.parametrize(
    ("errors", "advice"),
    [
        (9 * ERRORS[0], "The largest part of your error is scatter."),
        (10 + 3 * ERRORS[0], "You score too high overall."),
        (-10 + 3 * ERRORS[0], "You score too low overall."),
        (-0.5 * (STANDARD - 30) + 3 * ERRORS[0], "You squeeze the scale"),
        (0.5 * (STANDARD - 30) + 3 * ERRORS[0], "You stretch the scale"),
    ],
)
def test_the_advice_is_on_the_largest_part(tmp_path, errors, advice):
    practise = told(par_session(tmp_path, {"Ana": STANDARD + 30 + errors}, None, STANDARD + 30))["Practise"]
    assert practise.startswith(advice)
    assert practise.count(".") == 2


@pytest.mark.parametrize("index", [0, 1])
def test_the_examples_dafydd_squeezes_the_scale(examples, index):
    assert told(examples / "par-icon-day", "Dafydd Pritchard", index)["Practise"].startswith("You squeeze")


def test_a_missed_mean_difference_is_advised_on_though_scatter_is_larger(tmp_path):
    folder = par_session(tmp_path, {"Ana": STANDARD + 2 + 3 * ERRORS[0]}, "[index.PAR]\nmax_bias = 1")
    assert "is scatter" in told(folder)["Practise"]
    assert "too high overall" in told(folder)["Practise"]


def test_a_lean_on_one_item_is_blamed_on_that_item_alone(tmp_path, examples):
    assert told(under_rates_an_item(tmp_path)) == {
        "Practise": "Suicidal is your weakest item, and you score it too low."
    }
    practise = told(examples / "probing-depth", "Quentin Marsh")["Practise"]
    assert practise == "Distolingual is your weakest item, and you score it too low."


@pytest.mark.parametrize(("slips", "named"), [(2, False), (3, True)])
def test_a_confusion_is_named_from_three_cases(tmp_path, slips, named):
    own = [4 if grade == 3 and at < 5 * slips else grade for at, grade in enumerate(GRADES)]
    assert graded(tmp_path, own).get("Practise") == (
        "Your usual slip is to give grade 4 where the standard has grade 3." if named else None
    )


def test_a_confusion_is_kept_back_if_it_would_point_to_the_cases(tmp_path):
    standard, own = [1, 2, 3, 5] * 5, [1, 2, 4, 5] * 3 + [1, 2, 3, 5] * 2
    assert "Practise" not in graded(tmp_path, own, standard)
    assert "give grade 4" in graded(tmp_path, own, standard, "share_standard = true")["Practise"]


def test_the_letter_names_the_trait_that_is_graded_wrongly(tmp_path):
    standard = ["1", "2d", "3d", "4d", "5a", "3a", "4a"] * 3
    own = [1, 3, 2, 3, 5, 3, 4] + [1, 2, 3, 4, 5, 3, 4] * 2
    assert graded(tmp_path, own, standard)["Practise"] == (
        "Your wrong grades gather on cases with the letter d (displaced contact points)."
    )


def test_a_wrong_letter_on_a_right_grade_is_pointed_out(tmp_path):
    standard, own = ["1", "2a", "3d", "4.c", "5 I"] * 4, ["1", "2a", "3d", "4(d)", "5i"] * 4
    assert graded(tmp_path, own, standard)["Practise"] == (
        "You tend to record d (displaced contact points) where the standard records c (crossbite)."
    )


def test_a_fail_with_no_point_to_practise_is_not_told_to_practise_them(tmp_path):
    own = [2, 3, *GRADES[2:]]
    folder = write_session(tmp_path, {"DHC": sheet({"Ana": own}, GRADES)}, "[index.DHC]\nmin_kappa = 1")
    assessment = calib.check(folder)
    assert feedback(assessment, assessment.trainees[0]).next_steps.startswith("Go over your scores")


def test_the_trainers_words_follow_the_part_that_is_pointed_to(tmp_path, examples):
    settings = OWN_RULE + 'advice = { suicidal = "Ask directly.", Sleep = "Count hours.", Slep = "?" }'
    folder = under_rates_an_item(tmp_path / "items", settings)
    assert told(folder)["From your trainer"] == "Ask directly."
    assert overview(calib.check(folder), "MADRS").unused_advice == ["Slep"]
    own = [4 if grade == 3 else grade for grade in GRADES]
    settings = '[index.DHC.advice]\n3 = "Measure it."\n5 = "Look for clefts."'
    assert graded(tmp_path / "grades", own, GRADES, settings)["From your trainer"] == "Measure it."
    assert "ruler" in told(examples / "own-sheets", "Dafydd Pritchard")["From your trainer"]


def test_the_trainers_words_change_no_certificate(tmp_path):
    first, second = (
        calib.check(par_session(tmp_path, {"Ana": STANDARD + ERRORS[0]}, settings)).trainees[0].certificate
        for settings in ("[index.PAR]", '[index.PAR.advice]\nOJ = "Use the ruler."')
    )
    assert first.code == second.code


@pytest.mark.parametrize(("last", "leans"), [((1, 1), True), ((1, -1), True), ((-1, -1), False)])
def test_a_lean_in_grades_does_not_say_that_every_slip_went_that_way(tmp_path, last, leans):
    own = np.array(GRADES)
    own[[0, 1, 2, 3, 6, 7]] += 1, 1, 1, 1, *last
    assert ("You tend to grade too high." in graded(tmp_path, own.tolist()).get("Practise", "")) == leans
