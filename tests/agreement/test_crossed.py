import numpy as np
import pytest
import statsmodels.api as sm

from calib.agreement.crossed import fit_crossed


@pytest.mark.parametrize("seed", range(3))
def test_it_is_weighted_least_squares_as_statsmodels_solves_it(seed):
    rng = np.random.default_rng(seed)
    differences = (
        rng.normal(0, 2, (25, 1))
        + rng.normal(0, 2, 12)
        + rng.normal(size=(25, 12)) * rng.uniform(1, 5, (25, 1))
    )
    differences[rng.random(differences.shape) < 0.25] = np.nan
    fit = fit_crossed(differences)

    raters, cases = np.nonzero(~np.isnan(differences))
    design = np.hstack([np.eye(25)[raters], np.eye(12)[cases][:, 1:]])
    solved = sm.WLS(differences[raters, cases], design, weights=1 / fit.variance[raters]).fit().params
    offsets = np.r_[0, solved[25:]]
    assert fit.offset == pytest.approx(offsets - np.median(offsets), abs=1e-6)
    assert fit.lean == pytest.approx(solved[:25] + np.median(offsets), abs=1e-6)


def test_a_room_without_error_has_no_offsets():
    assert fit_crossed(np.zeros((6, 4))).offset.tolist() == [0] * 4
