import numpy as np
import pytest
from pytest import approx
from scipy.integrate import quad
from scipy.special import expit
from scipy.stats import norm

from calib.irt import fitting
from calib.irt.bank import BankItem
from calib.irt.cautions import cautions
from calib.irt.comparison import Search, compare
from calib.irt.fitting import fine_log_likelihood, fit_mixture, fit_one_class
from calib.irt.model import BLANK, GradedModel
from calib.irt.posterior import score


def notes_on(codes, **search):
    categories = codes.max(0) + 1
    items = [BankItem(f"q{at}", tuple(range(count))) for at, count in enumerate(categories)]
    comparison = compare(codes, categories, Search(**search))
    return comparison, " ".join(cautions(comparison, items))


@pytest.mark.parametrize("name", ["science", "bfi_neuroticism", "promis_anxiety"])
def test_one_class_agrees_with_r_mirt(case, name):
    data, expected = case(name), case(name).json()
    fit = fit_one_class(data.codes, data.categories)
    scores = score(data.codes, fit.model)
    assert fit.converged
    assert fit.loglik == approx(expected["loglik"], abs=0.005)
    assert (fit.parameters, fit.bic) == approx((expected["parameters"], expected["bic"]), abs=0.01)
    assert fit.model.slopes[0] == approx(expected["a"], abs=0.005)
    assert fit.model.thresholds[0] == approx(np.array(expected["b"]), abs=0.005)
    assert scores.theta[:20] == approx(expected["eap_first20"], abs=0.002)
    assert scores.se[:20] == approx(expected["eap_se_first20"], abs=0.002)


@pytest.mark.parametrize("name", ["mix2_small", "mix3_paper_size"])
def test_mixtures_reach_the_best_known_fits_and_bic_finds_the_truth(case, name):
    data, expected = case(name), case(name).json()
    comparison = compare(data.codes, data.categories, Search())
    assert comparison.chosen.classes == expected["true_classes"]
    for candidate in comparison.candidates[: expected["true_classes"]]:
        best = expected["fits"][str(candidate.classes)]
        assert candidate.fit.loglik == approx(best["best_loglik"], abs=0.05)
        assert candidate.fit.parameters == best["parameters"]
        assert candidate.fit.model.shares == approx(best["proportions_ascending"], abs=0.002)
        assert candidate.scores.entropy == approx(best["entropy"], abs=0.002)


def test_scores_at_the_true_mixture_agree_with_the_reference(case):
    data = case("mix3_paper_size")
    truth, expected = data.json("truth"), data.json()
    model = GradedModel.from_thresholds(*(np.array(truth[key]) for key in ("a", "b", "proportions")))
    scores = score(data.codes[:10], model)
    assert fine_log_likelihood(data.codes, model) == approx(expected["loglik_at_truth"], abs=0.01)
    assert scores.theta == approx(expected["eap_at_truth_first10"], abs=0.001)
    assert scores.se == approx(expected["posterior_sd_at_truth_first10"], abs=0.001)


def test_the_likelihood_is_the_integral_that_defines_it(make_model):
    model = make_model(items=4, shares=(0.3, 0.7))
    answers = [3, BLANK, 1, 0]

    def integrand(theta, k):
        chance = norm.pdf(theta)
        for a, b, answer in zip(model.slopes[k], model.thresholds[k], answers, strict=True):
            at_least = [1, *expit(a * (theta - b[np.isfinite(b)])), 0]
            chance *= 1 if answer == BLANK else at_least[answer] - at_least[answer + 1]
        return chance

    expected = sum(share * quad(integrand, -9, 9, args=k)[0] for k, share in enumerate(model.shares))
    assert fine_log_likelihood(np.array([answers]), model) == approx(np.log(expected), abs=1e-6)


def test_a_mixture_is_recovered_with_blanks_and_mixed_category_counts(make_model):
    truth, random = make_model(items=15, shares=(0.35, 0.65)), np.random.default_rng(1)
    codes = truth.sample(2500, random)
    codes[random.random(codes.shape) < 0.05] = BLANK
    fit = fit_mixture(codes, fit_one_class(codes, truth.categories).model, 2, random, starts=5)
    assert fit.loglik > fine_log_likelihood(codes, truth)
    assert fit.model.shares == approx(truth.shares, abs=0.04)
    assert np.nanmedian(np.abs(fit.model.thresholds - truth.thresholds)) < 0.07
    assert fit.recurred == fit.finished == 3


@pytest.mark.parametrize("seed", range(3))
def test_bic_finds_no_classes_where_there_are_none(make_model, seed):
    codes = make_model(seed=seed).sample(500, np.random.default_rng(seed))
    assert notes_on(codes, classes=(1, 2), starts=6)[0].chosen.classes == 1


def test_reversing_an_item_changes_only_its_sign(make_model):
    truth = make_model()
    codes = truth.sample(400, np.random.default_rng(2))
    before = fit_one_class(codes, truth.categories)
    codes[:, 0] = 3 - codes[:, 0]
    comparison, notes = notes_on(codes, classes=(1,))
    after = comparison.chosen.fit
    assert after.loglik == approx(before.loglik, abs=1e-3)
    assert after.model.slopes[0] == approx(before.model.slopes[0] * [-1, *[1] * 8], abs=0.01)
    assert "q0 fall as the others rise" in notes


def test_the_grid_narrows_for_a_long_steep_test():
    random = np.random.default_rng(3)
    thresholds = random.normal(0, 0.3, (1, 120, 1)) + np.array([-0.7, 0, 0.7])
    truth = GradedModel.from_thresholds(np.full((1, 120), 5.0), thresholds, np.ones(1))
    codes = truth.sample(400, random)
    fit = fit_one_class(codes, truth.categories)
    assert fit.loglik == approx(fine_log_likelihood(codes, fit.model), abs=0.1)


def test_too_small_a_sample_is_not_split_into_classes(make_model):
    comparison, notes = notes_on(make_model().sample(100, np.random.default_rng(4)), classes=(2, 3))
    assert [candidate.classes for candidate in comparison.candidates] == [1]
    assert comparison.not_fitted == (2, 3)
    assert "too small for 2 classes" in notes


def test_three_binary_items_cannot_identify_classes(make_model):
    codes = np.minimum(make_model(items=3).sample(900, np.random.default_rng(5)), 1)
    assert "too few items and categories to tell 2 classes apart" in notes_on(codes)[1]


def test_a_repeated_item_is_flagged_as_a_runaway_slope(make_model):
    codes = make_model().sample(300, np.random.default_rng(6))
    assert "Runaway slope in q0 and q9" in notes_on(np.column_stack([codes, codes[:, 0]]), classes=(1,))[1]


def test_a_category_that_one_class_never_uses_leaves_finite_thresholds(make_model):
    truth = make_model(items=15, shares=(0.4, 0.6))
    truth.intercepts[0, 0] = [-1, -3, -40]
    truth.intercepts[1, 0] = [6, 4, 2]
    comparison, notes = notes_on(truth.sample(900, np.random.default_rng(7)), classes=(2,), starts=4)
    assert np.all(np.diff(comparison.chosen.fit.model.thresholds[:, 0]) > 0)
    assert "never uses some category of q0" in notes


def test_a_fit_that_did_not_converge_says_so(make_model, monkeypatch):
    monkeypatch.setattr(fitting, "MOST_ROUNDS", 1)
    codes = make_model().sample(400, np.random.default_rng(8))
    assert "2-class model did not converge" in notes_on(codes, classes=(1, 2), starts=1)[1]
