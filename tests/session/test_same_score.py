import pytest

import calib
from tests.session.test_protocols import ITEMS, SCALE, long_table, results
from tests.sessions import SIGNED, kinds, par_session, verdicts

ALIKE = [20 + case % 5 for case in range(30)]
ROOM = {"Ana": [22] * 30, "Ben": [score + case % 3 - 1 for case, score in enumerate(ALIKE)], "Cy": [50] * 30}


def checked(folder, settings, standard):
    par_session(folder, ROOM, f'roster = "roster.csv"\n{settings}', standard)
    (folder / "roster.csv").write_text("\n".join(["Name", *ROOM]))
    return calib.check(folder)


def test_one_score_for_every_case_does_not_pass_until_the_trainer_says_so(tmp_path):
    assessment = checked(tmp_path, "", ALIKE)
    assert verdicts(assessment) == {"Ana": "review", "Ben": "pass", "Cy": "fail"}
    [finding] = [one for one in assessment.findings if one.kind == "same_score"]
    calib.dismiss_finding(tmp_path, finding.id, **SIGNED)
    assert verdicts(calib.check(tmp_path))["Ana"] == "pass"


def test_not_under_the_first_method_or_where_the_standard_is_the_same_too(tmp_path):
    assert verdicts(checked(tmp_path, "method_version = 1", ALIKE))["Ana"] == "pass"
    assert ("same_score", "Ana") not in kinds(checked(tmp_path, "", [21] * 30))


@pytest.mark.parametrize(
    ("standard", "same"), [([[2, 1, 0, 1]], [[1] * 4]), ([[3, 1, 0, 1], [4, 1, 1, 2]], [[3, 1, 1, 1]] * 2)]
)
def test_the_same_answers_on_items(tmp_path, standard, same):
    got = results(tmp_path, long_table("Scale", ITEMS, {"Standard": standard, "Ana": same}), SCALE)
    assert got["Ana"].verdict == "review"
    assert ("same_score", "Ana") in kinds(calib.check(tmp_path))
