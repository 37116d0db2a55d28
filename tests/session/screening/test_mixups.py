import numpy as np

import calib
from tests.sessions import SIGNED, STANDARD, kinds, rater, sheet, verdicts, write_session

ICON = (np.roll(STANDARD, 7) * 1.5 + 15).round()


def day(folder, par, icon):
    return write_session(folder, {"PAR": sheet(par), "ICON": sheet(icon, ICON)}, "")


def test_scores_under_each_others_index_are_held_until_dismissed(tmp_path):
    par, icon = np.maximum(rater(1), 7).tolist(), rater(2, standard=ICON)
    day(tmp_path, {"Ana": rater(0), "Ben": icon}, {"Ana": rater(3, standard=ICON), "Ben": par})
    assessment = calib.check(tmp_path)
    assert [one.verdict for one in assessment.trainee("Ben").indices.values()] == ["review", "review"]
    assert verdicts(assessment)["Ana"] == "pass"
    for finding in assessment.findings:
        if finding.kind == "wrong_index":
            calib.dismiss_finding(tmp_path, finding.id, **SIGNED)
    assert verdicts(calib.check(tmp_path))["Ben"] == "fail"


def test_a_lone_sheet_with_the_wrong_name_is_held(tmp_path):
    day(tmp_path, {"Ana": rater(0), "Ben": rater(2, standard=ICON)}, {"Ana": rater(3, standard=ICON)})
    assert ("wrong_index", "Ben") in kinds(calib.check(tmp_path))


def test_a_poor_rater_is_not_excused_by_an_index_with_a_like_standard(tmp_path):
    trainees = {f"T{n}": rater(n, sd=9) for n in range(40)}
    tabs = {"PAR": sheet(trainees), "Other": sheet(trainees, STANDARD + 2)}
    assessment = calib.check(write_session(tmp_path, tabs, "[index.Other]\ntolerance = 40"))
    assert "fail" in verdicts(assessment).values()
    assert "wrong_index" not in {kind for kind, _ in kinds(assessment)}
