"""An empty cell is no claim on a score, whichever file it is in."""

import pytest

import calib
from calib.session.gathering import Paper, Spot
from calib.session.log import LogEntry
from calib.sheets.cells import Cell
from calib.sheets.writing import workbook_bytes
from tests.sessions import STANDARD, kinds, par_session, rater, sheet, verdicts


@pytest.mark.parametrize("name", ["a.xlsx", "z.xlsx"])
def test_an_empty_copy_changes_nothing(tmp_path, name):
    folder = par_session(
        tmp_path, {"Ana": rater(0)[:25] + [None] * 5}, standard=[*STANDARD[:25], *[None] * 5]
    )
    (folder / name).write_bytes(workbook_bytes({"PAR": sheet({"Ana": [None] * 30}, [None] * 30)}))
    judged = calib.check(folder)
    assert (verdicts(judged), kinds(judged)) == ({"Ana": "pass"}, [])


def test_two_parts_of_a_paper_make_one_but_an_overlap_is_held(tmp_path):
    folder = par_session(tmp_path, {"Ana": rater(0)[:20] + [None] * 10})
    for first, verdict in ((20, "pass"), (19, "review")):
        rest = sheet({"Ana": [None] * first + rater(0)[first:]})
        (folder / "rest.xlsx").write_bytes(workbook_bytes({"PAR": rest}))
        assert verdicts(calib.check(folder)) == {"Ana": verdict}


@pytest.mark.parametrize(("old", "value"), [(" | 33", 33), ("33 | ", 33), (" | ", None)])
def test_a_stored_correction_that_lists_an_empty_cell_still_fits(old, value):
    paper, spot = Paper(), Spot("3", "", "", 1)
    paper.add(spot, Cell("a.xlsx", None, 1, 1, value))
    change = paper.change(spot, "34").model_copy(update={"old": old})
    paper.correct(LogEntry(kind="standard", summary="", changes=(change,)))
    assert paper.text(spot) == "34"
