import numpy as np
import pytest
from pytest import approx

from calib.agreement.icc import concordance, intraclass
from calib.agreement.panel import graded_panel, measured_panel
from calib.strict_json import dumps

nan = np.nan


def test_the_icc_drops_and_counts_an_incomplete_case():
    found = measured_panel(np.array([[10, 20, 30, 40, 50, 60], [11, 19, 33, nan, 48, 62]]))
    assert found.icc["2,1"].value == approx(0.995596, rel=1e-5)
    assert (found.coverage.complete_cases, found.coverage.missing_ratings) == (5, 1)


def test_nominal_alpha_with_three_raters():
    found = graded_panel(np.array([[0, 0, 1, 1], [0, 0, 1, 1], [0, 1, 1, 0]]), 2, ordered=False)
    assert found.to_json()["krippendorff_alpha"] == approx(7 / 18)
    assert (found.fleiss_kappa, found.exact_agreement) == approx((1 / 3, 2 / 3))


def test_identical_raters_agree_perfectly():
    scores = np.array([[10.1, 20.2, 30.3, 40.4]] * 3)
    assert {(form.value, *form.ci) for form in intraclass(scores).values()} == {(1, 1, 1)}
    assert concordance(*scores[:2]).ci == (1, 1)


def test_a_constant_offset_is_consistent_but_not_in_agreement():
    found = intraclass(np.array([[1, 2, 3.0], [2, 3, 4]]))
    assert (found["3,1"].value, found["2,1"].value) == approx((1, 2 / 3))


@pytest.mark.parametrize("ratings", [[[1, 1], [1, 1]], [[0, -1], [-1, 1]], [[-1, -1], [-1, -1]], [[0, 1]]])
def test_tables_that_say_nothing_give_nulls(ratings):
    ratings = np.array(ratings)
    for found in (graded_panel(ratings, 3), measured_panel(np.where(ratings < 0, nan, ratings))):
        assert '"fleiss_kappa": null, "krippendorff_alpha": null' in dumps(found.to_json())
        assert np.isnan(found.icc["2,1"].value)


@pytest.mark.parametrize(
    ("model", "rater_sd", "own_raters"), [("1", 1, True), ("2", 0.5, False), ("3", 0, False)]
)
def test_icc_intervals_cover_the_truth(model, rater_sd, own_raters):
    rng = np.random.default_rng(3)
    noise = rater_sd**2 + 1
    truth = {f"{model},1": 4 / (4 + noise), f"{model},k": 4 / (4 + noise / 6)}
    covered = []
    for _ in range(400):
        raters = rng.normal(0, rater_sd, (6, 20 if own_raters else 1))
        found = intraclass(rng.normal(0, 2, 20) + raters + rng.normal(0, 1, (6, 20)))
        covered.append([found[form].ci[0] < value < found[form].ci[1] for form, value in truth.items()])
    assert np.mean(covered, axis=0) == approx(0.95, abs=0.03)


def test_the_concordance_interval_covers_the_truth():
    rng = np.random.default_rng(4)
    cases = rng.normal(0, 2, (1000, 60))
    found = [concordance(x, x + rng.normal(1.5, 1, 60)).ci for x in cases]
    assert np.mean([low < 8 / (4 + 5 + 1.5**2) < high for low, high in found]) == approx(0.95, abs=0.02)


def test_the_one_way_icc_takes_each_case_from_its_own_raters():
    scores = np.full((12, 6), np.nan)
    scores[np.arange(12), np.arange(12) // 2] = [10, 12, 20, 19, 31, 30, 40, 44, 52, 50, 61, 60]
    found = measured_panel(scores)
    assert found.icc["1,1"].value == pytest.approx(0.9937, abs=5e-5)
    assert found.icc["1,1"].ci == pytest.approx(
        intraclass(scores.T[np.isfinite(scores.T)].reshape(6, 2).T)["1,1"].ci
    )
    assert np.isnan(found.icc["2,1"].value) and not found.coverage.crossed


@pytest.mark.parametrize("seed", range(5))
def test_the_one_way_icc_with_unequal_numbers_of_raters_follows_from_scipys_anova(seed):
    from scipy import stats

    rng = np.random.default_rng(seed)
    scores = rng.normal(0, 2, 25) + rng.normal(0, 1, (8, 25))
    scores[rng.random(scores.shape) < 0.6] = np.nan
    groups = [case[np.isfinite(case)] for case in scores.T if np.isfinite(case).sum() > 1]
    sizes = np.array(list(map(len, groups)))
    typical = sizes.mean() - sizes.var(ddof=1) / sizes.sum()
    bounds = stats.f.ppf([0.975, 0.025], len(sizes) - 1, sizes.sum() - len(sizes))
    ratios = stats.f_oneway(*groups).statistic / np.array([1, *bounds])
    found = intraclass(scores)["1,1"]
    assert [found.value, *found.ci] == pytest.approx((ratios - 1) / (ratios + typical - 1))


def test_intervals_cover_the_truth_when_a_cases_items_go_wrong_together():
    rng = np.random.default_rng(3)

    def panel(cases, items):
        truth = rng.normal(0, 1, (cases, 1)) + rng.normal(0, 0.4, (cases, 8))
        seen = truth + rng.normal(0, 0.6, (3, cases, 1)) + rng.normal(0, 0.2, (3, cases, 8))
        return graded_panel(np.digitize(seen, [-1, 0, 1]).reshape(3, -1), 4, items=items)

    def three(found):
        return found.fleiss["linear"], found.gwet["linear"], found.icc["2,1"]

    true = [one.value for one in three(panel(20_000, 1))]
    coverage = {
        items: np.mean(
            [
                [one.ci[0] < t < one.ci[1] for one, t in zip(three(panel(25, items)), true, strict=True)]
                for _ in range(100)
            ],
            axis=0,
        )
        for items in (1, 8)
    }
    assert coverage[1].max() < 0.8 and coverage[8].min() >= 0.88
