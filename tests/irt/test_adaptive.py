import numpy as np
from pytest import approx

from calib.irt import adaptive
from calib.irt.adaptive import DONE, AdaptiveTest, StoppingRules, opening_item
from calib.irt.model import BLANK, GradedModel
from calib.irt.posterior import score
from calib.irt.simulation import run_study


def test_follows_catr(case):
    data = case("cat_trace")
    bank = data.table("bank")[None]
    model = GradedModel.from_thresholds(bank[..., 0], bank[..., 1:], np.ones(1))
    traces = AdaptiveTest(model, StoppingRules(opening_item(model))).replay(data.codes)
    for row, expected in enumerate(data.json()["traces"]):
        asked = traces.items[row] != DONE
        assert [f"item{at + 1}" for at in traces.items[row, asked]] == expected["items"]
        assert traces.theta_after[row, asked] == approx(expected["theta"], abs=1e-4)
        assert traces.se_after[row, asked] == approx(expected["se"], abs=1e-4)


def test_information_is_the_squared_slope_of_the_probabilities(make_model):
    model, theta = make_model(shares=(0.5, 0.5)), np.array([-2, 0.3, 1.5])
    slope = (model.probabilities(theta + 1e-6) - model.probabilities(theta - 1e-6)) / 2e-6
    assert model.information(theta) == approx(
        (slope**2 / (model.probabilities(theta) + 1e-30)).sum(2), rel=1e-5
    )


def test_asking_everything_gives_the_full_score(make_model):
    model = make_model(shares=(0.4, 0.6))
    codes = model.sample(50, np.random.default_rng(0))
    codes[::3, 0] = BLANK
    final = AdaptiveTest(model, StoppingRules(0, target_se=0, max_items=99)).replay(codes).final
    expected = score(codes, model)
    assert final.theta == approx(expected.theta) and final.se == approx(expected.se)
    assert final.class_probabilities == approx(expected.class_probabilities)


def test_a_batch_gives_each_person_the_test_that_they_would_get_alone(make_model, monkeypatch):
    monkeypatch.setattr(adaptive, "BATCH", 16)
    model, random = make_model(shares=(0.4, 0.6)), np.random.default_rng(1)
    codes = np.where(random.random((40, 9)) < 0.3, BLANK, model.sample(40, random))
    codes[0] = BLANK
    test = AdaptiveTest(model, StoppingRules(2, target_se=0.5, max_items=5))
    traces = test.replay(codes)
    for row, stored in enumerate(codes):
        answers = {}
        while (item := test.step(answers)[0]) != DONE:
            answers[item] = stored[item]
        assert [at for at in answers if answers[at] != BLANK] == traces.items[
            row, : traces.lengths[row]
        ].tolist()
        assert test.step(answers)[1][-1].theta[0] == approx(traces.final.theta[row])


def test_a_known_class_gives_that_classs_conventional_test(make_model):
    model, rules = make_model(shares=(0.4, 0.6)), StoppingRules(0, target_se=0.45)
    codes = model.sample(30, np.random.default_rng(2))
    second = GradedModel(model.slopes[1:], model.intercepts[1:], np.ones(1))
    known = AdaptiveTest(model, rules).replay(codes, np.tile([0.0, 1.0], (30, 1)))
    alone = AdaptiveTest(second, rules).replay(codes)
    assert known.items.tolist() == alone.items.tolist()
    assert known.final.theta == approx(alone.final.theta)


def test_the_simulation_shows_the_bias_of_ignoring_classes(make_model):
    model = make_model(items=24, shares=(0.5, 0.5))
    model.intercepts[0] += 0.5 * model.slopes[0, :, None]
    model.intercepts[1] -= 0.5 * model.slopes[1, :, None]
    outcomes = run_study(model, None, StoppingRules(0), people=400, datasets=12, seed=0, workers=1).outcomes
    known, conventional, new = (outcomes[m] for m in ("mixture_cat", "conventional_cat", "new_person_cat"))
    assert (
        known.mean_absolute_difference < new.mean_absolute_difference < conventional.mean_absolute_difference
    )
    assert conventional.class_bias[0] < -0.2 and conventional.class_bias[1] > 0.2
    assert conventional.coverage < 0.85 and new.coverage == approx(0.95, abs=0.03)
    assert outcomes["conventional_model"].mean_length == 24 and new.mean_length <= 10
