import numpy as np
import pytest

import calib
from tests.session.test_protocols import HEIGHT, measured_twice
from tests.sessions import kinds, verdicts, write_session


def test_the_results_have_the_supervisor_and_the_team(tmp_path):
    raters, tabs = measured_twice(standard=True)
    assessment = calib.check(write_session(tmp_path, tabs, HEIGHT))
    team, supervisor = assessment.to_json()["teams"]["Height"], raters.pop("Standard")
    squares = [(np.diff(own, axis=0) ** 2).sum() / 20 for own in (supervisor, *raters.values())]
    assert team["supervisor"]["tem"] ** 2 == pytest.approx(squares[0])
    assert team["within_tem"] ** 2 == pytest.approx(np.mean(squares[1:]))
    assert team["raters"]["Ben"]["bias_from_supervisor"] == pytest.approx((raters["Ben"] - supervisor).mean())
    assert ("imprecise_standard", None) not in kinds(assessment)


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        (HEIGHT, 'the 0.6 that is still "acceptable"'),
        ("[index.Height]\nmax_tem = 1\n", "the 1 that trainees are allowed"),
        ("[index.Height]\nmax_bias = 1\n", "twice the team's"),
    ],
)
def test_an_imprecise_supervisor_is_pointed_out_until_the_median_is_taken(tmp_path, rule, words):
    tabs = measured_twice(standard=True)[1]
    for row in tabs["Height"][11:]:
        row[2] += 3 * (-1) ** row[0]
    assessment = calib.check(write_session(tmp_path, tabs, rule))
    [found] = [one.to_json() for one in assessment.findings if one.kind == "imprecise_standard"]
    assert words in found["message"]
    assert '"median"' in found["message"]
    assert "review" not in verdicts(assessment).values()
    by_median = calib.check(write_session(tmp_path, tabs, rule + 'standard = "median"'))
    assert ("imprecise_standard", None) not in kinds(by_median)
    assert by_median.teams["Height"].supervisor.tem > 2
