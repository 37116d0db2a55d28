import numpy as np

import calib
from calib.day.documents.pages import Documents
from calib.day.documents.trainer import overview
from tests.sessions import STANDARD, edit, par_session, rater, write_session


def test_a_held_sheet_does_not_make_cases_look_hard(tmp_path):
    room = {"Ana": rater(0), "Ben": rater(1)}
    without, beside = (
        overview(calib.check(par_session(tmp_path / name, trainees)), "PAR").room.hardest
        for name, trainees in (("a", room), ("b", room | {"Cy": np.roll(rater(2), 9)}))
    )
    assert len(beside) == 6
    assert beside == without


def test_a_copy_of_the_standard_is_pointed_out(tmp_path):
    assessment = calib.check(par_session(tmp_path, {"Ana": rater(0), "Dr Roe": STANDARD}))
    [(name, remark)] = overview(assessment, "PAR").remarks
    assert (name, "not a copy" in remark) == ("Dr Roe", True)


def test_the_columns_are_the_criteria(examples):
    shown = overview(calib.check(examples / "probing-depth"), "Probing depth")
    assert shown.columns == [one.title for one in shown.index.requirements]
    assert {len(figures) for _, _, figures in shown.rows} == {len(shown.columns)}


def test_the_printed_report_lists_only_sheets_with_something_left_out(tmp_path):
    def printed():
        return Documents(calib.check(tmp_path)).trainer_report({}, in_full=False)

    par_session(tmp_path, {"Ana": rater(0)})
    assert "scores.xlsx" not in printed()
    edit(tmp_path, "D1", "Notes")
    assert "Column D" in printed()


def test_the_map_shows_errors_in_any_round_without_a_tolerance(tmp_path):
    rows = [
        [case, at, 70 + 4 * case, 70.3 + 4 * case, 70 + 4 * case + (-1) ** case * (3 if at == 2 else 0.2)]
        for at in (1, 2)
        for case in range(1, 11)
    ]
    tabs = {"Height": [["Case", "Round", "Standard", "Ana", "Ben"], *rows]}
    assessment = calib.check(write_session(tmp_path, tabs, "[index.Height]\nmax_bias = 0.4"))
    [chart] = overview(assessment, "Height").room.maps
    assert {mark.label: np.round(mark.y0).tolist() for mark in chart.marks} == {
        "High": [1] * 5,
        "Low": [1] * 5,
    }
