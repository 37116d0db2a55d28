"""Planning with items, ranges, positive codes, duplicates and a room, against exact chances."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy.special import bdtr, ndtr

from calib import InputError, plan
from calib.analyses.plan.report import section
from calib.analyses.plan.simulation import Course
from calib.session.indices import Index

TEN = {f"Q{n}": {} for n in range(10)}
CODES = {"categories": list("ABD"), "nominal": True, "positive": ["B", "D"], "items": TEN}
SCALE = {"range": [0, 4], "min_cases": 1, "within": 0, "min_percent_within": 80, "items": TEN}
MISS = 2 * ndtr(-0.5 / 0.4)


def middling(**changes):
    return Course(Index(**SCALE | changes), np.full((1, 10), 2.0), 1, assumed=False)


def chance(course, n, bias=0, sd=0.4):
    return course.chance_of_passing(bias, sd, n, 4000, seed=1)


def test_videos_pooled_and_each_by_itself():
    assert chance(middling(), 1) == approx(bdtr(2, 10, MISS), abs=0.025)
    assert chance(middling(), 3) == approx(bdtr(6, 30, MISS), abs=0.025)
    assert chance(middling(each_case=True), 3) == approx(bdtr(2, 10, MISS) ** 3, abs=0.025)


def test_a_critical_item_and_an_items_own_margin():
    critical = middling(items=TEN | {"Q0": {"critical": True}})
    assert chance(critical, 1) == approx((1 - MISS) * bdtr(2, 9, MISS), abs=0.025)
    assert chance(middling(items=TEN | {"Q0": {"within": 2}}), 1) == approx(bdtr(2, 9, MISS), abs=0.025)


def test_an_acceptable_range_forgives():
    course = replace(middling(), ranges=np.array([np.full((1, 10), 1.0), np.full((1, 10), 3.0)]))
    assert chance(course, 1, sd=1.2) == approx(bdtr(2, 10, 2 * ndtr(-1.5 / 1.2)), abs=0.025)


def test_overlooked_positives_lower_sensitivity_as_the_binomial_says():
    course = Course(Index(**CODES, min_sensitivity=0.8), np.array([[1.0, 2] + [0] * 8]), 1, assumed=False)
    assert chance(course, 10, bias=0.2, sd=0.01) == approx(bdtr(4, 20, 0.2), abs=0.025)
    assumed = Course.assuming(course.index).cases
    assert (assumed.shape[1], (assumed > 0).mean()) == (10, approx(0.15, abs=0.015))


def test_a_room_of_two_others_adds_their_error():
    course = replace(Course.assuming(Index(max_bias=1, standard="median")), peers=2, peers_sd=4)
    assert chance(course, 16, sd=2) == approx(1 - 2 * ndtr(-4 / (4 + 16 / 2) ** 0.5), abs=0.025)


@pytest.mark.parametrize(
    ("rule", "cases", "words"),
    [
        (
            SCALE | {"each_case": True, "items": TEN | {"Q0": {"critical": True, "range": [0, 2]}}},
            1,
            "1 case,",
        ),
        (CODES | {"min_kappa": 0.7, "max_count_bias": 0.3, "min_repeat_kappa": 0.7}, 20, "overlooks over"),
    ],
)
def test_a_whole_plan_parts_the_good_from_the_poor(rule, cases, words):
    plans = plan(rule=rule, cases=cases)
    good, *poor = plans["Your rule"].raters
    assert good.chance > 0.7 > max(one.chance for one in poor)
    assert words in section(plans)


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ({"items": {"A": {"critical": True}, "B": {}}}, "critical"),
        (CODES | {"items": {}, "max_count_bias": 1}, "how many"),
        ({"max_bias": 1, "standard": "consensus"}, "no consensus"),
    ],
)
def test_what_would_mislead_is_refused(rule, words):
    with pytest.raises(InputError, match=words):
        plan(rule=rule)
