import weakref

import numpy as np
import pytest

from calib.report.explanations import figure
from calib.session.criteria import Criterion, Judgement, judge
from calib.session.indices import Index, built_in
from tests.sessions import STANDARD, rater

PAR = built_in()["PAR"]


def outcome(index, standard, scores):
    return {c.name: (c[0].value, c[0].met) for c in judge(index, standard, [scores]).criteria}


def test_missing_the_severe_cases_is_not_a_pass():
    standard = [*np.random.default_rng(0).integers(0, 9, 27), 38, 40, 43]
    result = outcome(PAR, standard, [4] * 30)
    assert result["outliers"] == (0.1, False)


@pytest.mark.parametrize("method", [None, "constant", "log", "regression", "percentile"])
def test_a_rater_never_more_than_three_out_passes_by_any_method(method):
    random = np.random.default_rng(1)
    standard = np.r_[random.integers(1, 9, 15), random.integers(15, 55, 15)]
    scores = np.maximum(standard + random.integers(-3, 4, (200, 30)), 1)
    assert judge(PAR.model_copy(update={"method": method}), standard, scores).passed.all()


def test_exactly_on_a_bound_is_within_it():
    standard = np.arange(1, 31) / 10
    index = Index(tolerance=0.3, max_bias=0.3, max_rms=0.3, max_sd=0, max_difference=0.3)
    assert all(met for _, met in outcome(index, standard, standard + 0.3).values())
    assert not judge(index, standard, [standard + 0.3001]).passed[0]


def test_the_other_criteria_by_hand():
    # d = 2, 1, −1, 3, −2
    index = Index(max_bias=0.5, max_rms=2, max_sd=2, max_difference=3, within=1, min_percent_within=40)
    assert outcome(index, [0, 4, 10, 20, 30], [2, 5, 9, 23, 28]) == {
        "max_bias": (pytest.approx(0.6), False),
        "max_rms": (pytest.approx(3.8**0.5), True),
        "max_sd": (pytest.approx(4.3**0.5), False),
        "max_difference": (3, True),
        "min_percent_within": (40, True),
    }


@pytest.mark.parametrize(("beyond", "met"), [(1, True), (2, False)])
def test_one_outlier_in_thirty_is_allowed(beyond, met):
    scores = STANDARD + np.r_[[13] * beyond, [12], [0] * (29 - beyond)]
    assert outcome(PAR, STANDARD, scores)["outliers"] == (beyond / 30, met)


def test_a_cut_off_on_a_measured_index():
    index = built_in()["ICON"].model_copy(update={"min_sensitivity": 0.7, "min_specificity": 0.7})
    result = outcome(index, [44, 50, 60, 70, 43, 20], [43, 44, 60, 70, 44, 20])
    assert (result["min_sensitivity"], result["min_specificity"]) == ((0.75, True), (0.5, False))


def test_kappa_on_the_estimate_or_its_lower_bound():
    standard, scores = [0, 1, 1, 4, 4, 0], [0, 1, 4, 4, 1, 1]
    index = Index(categories=[1, 2, 3, 4, 5], min_kappa=0.3)
    assert outcome(index, standard, scores)["min_kappa"] == (pytest.approx(0.322581, abs=1e-6), True)
    assert not judge(index.model_copy(update={"on_lower_bound": True}), standard, [scores]).passed[0]


def test_technical_error_is_dahlbergs():
    first, second = np.array([1.0, 2, 3, 4]), np.array([2.0, 2, 1, 4])
    judgement = Judgement(Index(max_tem=0.8), first[:, None], np.array([[first, second]])[..., None])
    assert judgement.criteria[0][0] == Criterion("max_tem", pytest.approx((5 / 8) ** 0.5), 0.8, True)


def test_borderline_names_the_change_that_reverses_the_verdict():
    errors = np.subtract(rater(sd=4), STANDARD)
    errors = (errors - errors.mean()) / errors.std(ddof=1) / 1.96
    index = PAR.model_copy(update={"method": "constant"})
    judgement = judge(index, STANDARD, [STANDARD + reach * errors for reach in (6, 11.5, 12.5, 20)])
    assert judgement.passed.tolist() == [True, True, False, False]
    changes = [judgement.borderline(at) for at in range(4)]
    assert changes == [(), ("a tolerance of ±10.8",), ("a tolerance of ±13.2",), ()]


@pytest.mark.parametrize(
    ("name", "value", "limit", "shown"),
    [
        ("max_rms", 12.004, 12, "12.004"),
        ("max_rms", 12, 12, "12.00"),
        ("min_kappa", 0.59996, 0.6, "0.59996"),
        ("outliers", 15 / 299, 0.05, "5.02%"),
        ("min_percent_within", 89.7, 90, "89.7%"),
    ],
)
def test_a_printed_figure_never_contradicts_its_verdict(name, value, limit, shown):
    assert figure(Criterion(name, value, limit, False)) == shown


def test_a_judgement_is_freed_without_waiting_for_the_collector():
    judgement = judge(Index(tolerance=3), [10, 20, 30, 40], [[11, 19, 31, 40]])
    assert judgement.passed.all()
    left = weakref.ref(judgement)
    del judgement
    assert left() is None
