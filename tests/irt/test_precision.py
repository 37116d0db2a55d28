import numpy as np
import pytest
from pytest import approx
from scipy.special import softmax
from scipy.stats import chi2
from statsmodels.tools.numdiff import approx_fprime, approx_hess3

from calib.irt.class_tests import bootstrap_test, likelihood_ratio, vlmr_p, weighted_chi_square_tail
from calib.irt.fitting import fit_mixture, fit_one_class
from calib.irt.model import BLANK, GradedModel, TraitGrid
from calib.irt.posterior import log_likelihood
from calib.irt.precision import Curvature, curvature, standard_errors


def one_and_two(truth, people, seed):
    random = np.random.default_rng(seed)
    codes = truth.sample(people, random)
    codes[random.random(codes.shape) < 0.03] = BLANK
    one = fit_one_class(codes, truth.categories)
    return codes, one, fit_mixture(codes, one.model, 2, random, starts=2)


def test_standard_errors_agree_with_r_mirt(case):
    # mirt 1.46.1: coef(mirt(x, 1, "graded", SE = TRUE, TOL = 1e-6), IRTpars = TRUE, printSE = TRUE)
    data = case("bfi_neuroticism")
    model = fit_one_class(data.codes, data.categories).model
    errors = standard_errors(model, curvature(data.codes, model).covariance)
    assert errors.slopes[0, 0] == approx(0.12836, rel=1e-3)
    assert errors.thresholds[0, 0] == approx([0.032044, 0.026316, 0.027181, 0.033860, 0.048398], rel=1e-3)


def test_a_mixtures_derivatives_agree_with_finite_differences(make_model):
    codes, _, fit = one_and_two(make_model(items=5, shares=(0.4, 0.6), seed=3), 500, seed=1)
    table = np.dstack([fit.model.slopes, fit.model.intercepts])
    real, grid = np.isfinite(table), TraitGrid.even(0.25, reach=5)

    def loglik(values, rows=slice(None)):
        items = table.copy()
        items[real] = values[:-1]
        model = GradedModel(items[..., 0], items[..., 1:], softmax([values[-1], 0]))
        return log_likelihood(codes[rows], model, grid)

    estimate = np.append(table[real], np.log(fit.model.shares[0] / fit.model.shares[1]))
    peak = curvature(codes, fit.model)
    assert np.linalg.inv(peak.covariance) == approx(-approx_hess3(estimate, loglik), abs=0.03)
    assert peak.casewise[0] == approx(approx_fprime(estimate, loglik, args=(slice(1),)), abs=1e-3)


@pytest.mark.parametrize("value", [2, 12, 21, 80])
def test_equal_weights_give_the_chi_square(value):
    assert weighted_chi_square_tail(value, np.ones(12)) == approx(chi2.sf(value, 12), rel=1e-3)


def test_weights_of_both_signs_agree_with_simulation():
    random = np.random.default_rng(0)
    weights = random.normal(0.5, 1, 30)
    sums = random.chisquare(1, (100_000, 30)) @ weights
    for value in (-5, 10, 35):
        assert weighted_chi_square_tail(value, weights) == approx(np.mean(sums > value), abs=0.006)


def test_vlmr_is_the_usual_chi_square_for_regular_nested_models():
    # Vuong (1989), Corollary 7.3: the weights are then 1 for each extra parameter, and 0 otherwise.
    gradients = np.random.default_rng(0).normal(size=(200, 9))
    fewer, more = (Curvature(g, np.linalg.inv(g.T @ g)) for g in (gradients[:, :4], gradients))
    assert vlmr_p(11.07, fewer, more) == approx(0.05, abs=0.001)


def test_both_tests_see_real_classes(make_model):
    codes, one, two = one_and_two(make_model(shares=(0.5, 0.5)), 500, seed=2)
    peaks = curvature(codes, one.model), curvature(codes, two.model)
    assert vlmr_p(likelihood_ratio(one, two), *peaks) < 0.01
    assert bootstrap_test(codes, one, two, 9, np.random.SeedSequence(0), workers=1).p == 0.1


def test_the_bootstrap_sees_no_classes_where_there_are_none(make_model):
    codes, one, two = one_and_two(make_model(items=6), 300, seed=3)
    assert bootstrap_test(codes, one, two, 9, np.random.SeedSequence(0), workers=1).p > 0.1
