"""The item response methods against mirt, lavaan and MASS, on the simulated data in tests/r_answers."""

import numpy as np
import pytest
from pytest import approx

from calib.irt.adaptive import AdaptiveTest, StoppingRules, opening_item
from calib.irt.comparison import Search, compare
from calib.irt.dif import dif
from calib.irt.dimension import check_dimension
from calib.irt.fitting import fine_log_likelihood, fit_one_class
from calib.irt.model import GradedModel
from calib.irt.posterior import score
from calib.irt.precision import curvature, standard_errors
from tests.r_answers import answers, columns, table, whole_numbers

R = answers("irt")
CODES, MIXED = whole_numbers(table("one_class")), whole_numbers(table("two_classes"))


def numbers(rows):
    return np.array(rows, dtype=float)


def side_by_side(parameters):
    """Class, item, then the slope and the thresholds, as mirt prints them."""
    return np.dstack([parameters.slopes, parameters.thresholds])


def mirts_model(items, shares):
    items = numbers(items)
    return GradedModel.from_thresholds(items[..., 0], items[..., 1:], numbers(shares))


@pytest.fixture(scope="module")
def fit():
    return fit_one_class(CODES, CODES.max(0) + 1)


def test_the_graded_response_model(fit):
    expected = R["one_class"]
    assert fit.converged
    assert fit.loglik == approx(expected["loglik"], abs=0.005)
    assert (fit.parameters, fit.bic) == approx((expected["parameters"], expected["bic"]), abs=0.01)
    assert side_by_side(fit.model)[0] == approx(numbers(expected["items"]), abs=0.005, nan_ok=True)


def test_standard_errors(fit):
    errors = standard_errors(fit.model, curvature(CODES, fit.model).covariance)
    expected = numbers(R["one_class"]["standard_errors"])
    assert side_by_side(errors)[0] == approx(expected, rel=1e-3, nan_ok=True)


def test_scores():
    scores = score(CODES[:20], mirts_model([R["one_class"]["items"]], [1]))
    expected = numbers(R["one_class"]["first_scores"])
    assert np.column_stack([scores.theta, scores.se]) == approx(expected, abs=1e-5)


def test_the_search_finds_the_mixture_that_mirt_reaches_from_the_truth():
    chosen, expected = compare(MIXED, MIXED.max(0) + 1, Search(classes=(1, 2))).chosen, R["mixture"]
    assert chosen.classes == 2
    assert chosen.fit.loglik == approx(expected["loglik"], abs=0.005)
    assert (chosen.fit.parameters, chosen.fit.bic) == approx(
        (expected["parameters"], expected["bic"]), abs=0.01
    )
    assert chosen.fit.model.shares == approx(expected["shares"], abs=0.002)
    assert side_by_side(chosen.fit.model) == approx(numbers(expected["items"]), abs=0.005)


def test_likelihood_classes_and_scores_under_mirts_mixture():
    expected = R["mixture"]
    model = mirts_model(expected["items"], expected["shares"])
    scores = score(MIXED, model)
    assert fine_log_likelihood(MIXED, model) == approx(expected["loglik"], abs=0.001)
    assert scores.entropy == approx(expected["entropy"], abs=1e-5)
    assert scores.class_probabilities[:20] == approx(numbers(expected["first_memberships"]), abs=1e-5)
    assert np.column_stack([scores.theta, scores.se])[:20] == approx(
        numbers(expected["first_scores"]), abs=1e-5
    )


def test_adaptive_tests_ask_the_same_items_and_stop_at_the_same_point():
    model, expected = mirts_model([R["one_class"]["items"]], [1]), R["adaptive"]
    rules = StoppingRules(opening_item(model), expected["target_se"], expected["max_items"])
    traces = AdaptiveTest(model, rules).replay(CODES[: len(expected["people"])])
    assert traces.lengths.min() < traces.lengths.max() == rules.max_items
    for row, (person, length) in enumerate(zip(expected["people"], traces.lengths, strict=True)):
        assert (traces.items[row, :length] + 1).tolist() == person["items"]
        assert traces.theta_after[row, :length] == approx(person["theta"], abs=1e-5)
        assert traces.se_after[row, :length] == approx(person["se"], abs=1e-5)


def test_differential_item_functioning():
    people = columns("one_class_people")
    items = dif(CODES, people["theta"], whole_numbers(people["group"]))
    for found, expected in zip(items, R["dif"]["items"], strict=True):
        assert found.n == expected["n"]
        assert found.logliks == approx(expected["logliks"], abs=1e-4)
        for part in ("uniform", "nonuniform", "total"):
            assert getattr(found, part).delta_r2 == approx(expected[part]["delta_r2"], abs=1e-6)
            assert getattr(found, part).p == approx(expected[part]["p"], rel=1e-3, abs=0)


def test_polychoric_correlations_and_the_one_factor_model():
    found, expected = check_dimension(whole_numbers(table("two_factors"))), R["dimension"]
    for name in ("correlations", "eigenvalues", "loadings"):
        assert getattr(found, name) == approx(numbers(expected[name]), abs=1e-4), name
    indices = {name: getattr(found.indices, name) for name in expected["indices"]}
    assert indices == approx(expected["indices"], rel=1e-4)
