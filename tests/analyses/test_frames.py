"""Every analysis gives its main table as a DataFrame."""

import numpy as np
import pandas as pd
import pytest

import calib

RATINGS = pd.DataFrame({"Case": [1, 2, 3, 4], "Standard": [10, 20, 30, 40], "Ana": [11, 19, 33, 41]})


def test_agree_has_a_row_for_each_rater():
    frame = calib.agree(RATINGS.assign(Bo=[8, 18, 28, 37]), tolerance=5).to_frame()
    assert frame.set_index("rater").bias.to_dict() == {"Ana": 1, "Bo": -2.25}
    assert (frame.bias_ci_low < frame.bias).all() and (frame.bias < frame.bias_ci_high).all()
    assert list(calib.agree(RATINGS.rename(columns={"Standard": "Bo"})).to_frame().rater) == ["Bo", "Ana"]


def test_a_plan_has_a_row_for_each_number_of_cases():
    plans = calib.plan(index="PAR", cases=12)
    expected = [["PAR", one.cases, one.false_fail] for one in plans["PAR"].by_cases]
    assert plans.to_frame()[["index", "cases", "false_fail"]].to_numpy().tolist() == expected


def test_bid_has_a_row_for_each_item():
    frame = calib.develop_instrument(experts=[[4, 4, 3], [3, 2, 1]]).to_frame()
    assert list(frame.advice) == ["keep", "drop"]
    assert list(frame.i_cvi) == pytest.approx([1, 1 / 3])


def test_the_bid_study_has_a_row_for_each_panel():
    study = calib.simulate_bid(participants=50, experts=2, contaminated=1, replicates=2, workers=1)
    assert list(study.to_frame().scenario) == ["classical", "unbiased", "biased", "contaminated"]


def test_priors_have_a_row_for_each_pool():
    result = calib.pool_priors(pd.DataFrame({"mean": [1], "sd": [1]}), estimate=3, se=1, benefit="above")
    pool = result.to_frame().set_index("pool").loc["all"]
    assert (pool["mean"], pool.posterior_mean) == pytest.approx((1, 2))


def test_items_have_a_row_for_each_class_and_people_one_each(examples):
    answers = pd.read_csv(examples / "item-bank" / "responses.csv").iloc[:200, :6]
    analysis = calib.analyse_items(answers, classes=1)
    items, model = analysis.to_frame(), analysis.bank.model
    assert list(items["item"]) == list(answers.columns[1:])
    np.testing.assert_allclose(items[["a", "b1"]].T, [model.slopes[0], model.thresholds[0, :, 0]])
    tests = calib.adaptive_test(analysis.bank, answers)
    assert list(tests.to_frame().theta) == [person.theta for person in tests.people]
    study = calib.simulate_cat(analysis.bank, people=100, datasets=1, workers=1)
    rmse = {name: one.rmse for name, one in study.study.outcomes.items()}
    assert study.to_frame().set_index("method").rmse.to_dict() == rmse
