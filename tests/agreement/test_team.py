"""Against the formulas of Ulijaszek & Kerr (1999), written out as sums."""

import statistics

import numpy as np
import pytest

from calib.agreement.team import bias_from, bias_from_median, team_precision


def test_two_observers_by_hand():
    scores = np.array([[[10, 12], [20, 20]], [[14, 14], [20, 24]]], dtype=float)
    team = team_precision(scores)
    assert team.within_tem**2 == pytest.approx((4 / 4 + 16 / 4) / 2)
    assert team.between_tem**2 == pytest.approx(16 / 4)
    assert team.total_tem**2 == pytest.approx(6.5)
    assert team.reliability == pytest.approx(1 - 6.5 / (167.5 / 7))


@pytest.mark.parametrize("seed", range(3))
def test_many_observers(seed):
    random, (k, n) = np.random.default_rng(seed), (4 + seed, 10)
    supervisor, *_ = everyone = np.linspace(70, 110, n)[:, None] + random.normal(0, 0.6, (k + 1, n, 2))
    scores, team = everyone[1:], team_precision(everyone[1:])
    within = statistics.mean(sum((a - b) ** 2 for a, b in own) / (2 * n) for own in scores.tolist())
    between = sum(sum(m * m for m in case) - sum(case) ** 2 / k for case in scores[..., 0].T) / (n * (k - 1))
    assert (team.within_tem**2, team.between_tem**2) == pytest.approx((within, between))
    assert team.reliability == pytest.approx(1 - (within + between) / statistics.variance(scores.ravel()))
    assert bias_from(supervisor, scores) == pytest.approx([own.mean() - supervisor.mean() for own in scores])
    medians = [np.median(np.delete(scores, at, 0).mean(axis=2), axis=0).mean() for at in range(k)]
    assert bias_from_median(scores) == pytest.approx(scores.mean(axis=(1, 2)) - medians)


def test_one_observer_has_no_error_between_observers():
    team = team_precision(np.array([[[10, 12], [20, np.nan]]]))
    assert team.within_tem == pytest.approx(2**0.5)
    assert np.isnan([team.between_tem, team.reliability]).all()
