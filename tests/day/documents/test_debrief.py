import numpy as np

import calib
from calib.day.documents.debrief import debriefs
from calib.day.documents.pages import Documents
from tests.sessions import STANDARD, par_session, rater, sheet, write_session


def first(folder):
    assessment = calib.check(folder)
    return debriefs(assessment, assessment.trainees[0])[0]


def test_the_furthest_cases_come_first(tmp_path):
    errors = np.resize([1, -1], 30)
    errors[[4, 9, 20]] = 3, -5, 4
    rows = first(par_session(tmp_path, {"Ana": STANDARD + 10 + errors}, None, STANDARD + 10)).revisit
    assert [(row[0], row[3]) for row in rows[1:4]] == [("10", "−5"), ("21", "+4"), ("5", "+3")]


def test_grades_keep_their_letters(tmp_path):
    standard = ["1", "2a", "3d", "4c", "5i"] * 3
    folder = write_session(tmp_path, {"DHC": sheet({"Ana": ["1", "3 D", *standard[2:]]}, standard)})
    assert first(folder).revisit[1:] == [["2", "2a", "3d", "+1"]]


def test_unscored_cases_are_named_and_a_held_sheet_waits(tmp_path):
    assert first(par_session(tmp_path, {"Ana": [None, *rater()[1:]]})).notes == [
        "There is no score for case 1."
    ]
    assert not first(par_session(tmp_path, {"Ana": np.roll(rater(), 5)})).revisit


def test_debriefs_are_in_the_trainers_reports_alone(tmp_path):
    documents = Documents(calib.check(par_session(tmp_path, {"Ana": rater(0), "Ben": rater(1)})))
    for in_full in (False, True):
        assert documents.trainer_report({}, in_full=in_full).count("Case to revisit") == 2
    assert not [page for page in documents.trainee_pages.values() if "revisit" in page]
