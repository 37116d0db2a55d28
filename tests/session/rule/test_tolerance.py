"""The two default rules, against a plain restatement and the rates that the manual gives."""

import numpy as np
import pytest

from benchmarks.rules import STANDARD, lost_by_one_correction, simulated
from calib.report.explanations import criterion_rows
from calib.session.criteria import judge
from calib.session.indices import Index, own_table
from calib.session.settings import check_settings

FAIR, STRICT = (Index(tolerance=12, rule=rule) for rule in ("agreement", "limits"))


def passes_by_hand(standard, scores, limits_fit):
    sizes = [abs(score - truth) for truth, score in zip(standard, scores, strict=True)]
    middle = (min(standard) + max(standard)) / 2
    halves = [
        [
            min(size, 12) ** 2
            for size, truth in zip(sizes, standard, strict=True)
            if side * (truth - middle) >= 0
        ]
        for side in (-1, 1)
    ]
    close = all(1.96 * (sum(half) / len(half)) ** 0.5 <= 12 for half in halves)
    never_far = max(sizes) <= (12 if len(sizes) >= 29 else 8)
    return (limits_fit or never_far or close) and sum(size > 12 for size in sizes) <= 0.05 * len(sizes)


@pytest.mark.parametrize("cases", [12, 28, 29, 30])
def test_the_default_rule_is_as_the_manual_states_it(cases):
    standard, scores = STANDARD[:cases], simulated(5.5, 400, seed=cases)[:, :cases]
    judged = judge(FAIR, standard, scores)
    fits = judged.criteria[0].value >= 0.9
    expected = [passes_by_hand(standard, *one) for one in zip(scores, fits, strict=True)]
    assert judged.passed.tolist() == expected
    assert 0 < sum(expected) < 400
    assert not (judge(STRICT, standard, scores).passed & ~judged.passed).any()


@pytest.mark.parametrize(("sd", "least", "most"), [(4, 0.99, 1), (0.12 * STANDARD, 0.95, 1), (8, 0, 0.06)])
def test_pass_rates(sd, least, most):
    assert least <= judge(FAIR, STANDARD, simulated(sd, 20_000, seed=1)).passed.mean() <= most


def test_a_correction_hardly_ever_costs_a_pass():
    scores = np.vstack([simulated(sd, 1000, seed=sd) for sd in (5, 6, 7)])
    assert lost_by_one_correction(FAIR, scores) < 0.01 < 0.05 < lost_by_one_correction(STRICT, scores)


@pytest.mark.parametrize(
    ("table", "rule"),
    [
        ({}, "agreement"),
        ({"max_outliers": 0.1}, "agreement"),
        ({"method": "constant"}, "limits"),
        ({"min_share": 0.9}, "limits"),
        ({"min_share": 0.8, "rule": "agreement"}, "agreement"),
    ],
)
def test_which_rule_an_index_has_asked_for_and_keeps_when_copied(table, rule):
    index = check_settings({"index": {"PAR": table}}).index["PAR"]
    assert index.rule == rule
    assert check_settings({"index": {"PAR": own_table("PAR", index)}}).index["PAR"] == index


def test_the_report_says_which_way_the_rule_was_met():
    from calib.session.results import IndexResult

    judged, said = judge(FAIR, STANDARD, simulated(5.5, 300, seed=3)), {}
    for rater in np.flatnonzero(judged.passed).tolist():
        criteria = tuple(criterion[rater] for criterion in judged.criteria)
        result = IndexResult("PAR", FAIR, "pass", agreement=judged.agreement(rater), criteria=criteria)
        said.setdefault(criteria[0].met_by, set()).add(criterion_rows(result)[0].result[:13])
    assert said == {
        "limits_fit": {"The limits fi"},
        "never_far_out": {"Never far out"},
        "close_throughout": {"Close through"},
    }
