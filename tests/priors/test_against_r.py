"""Pools and their updates against R's numerical integration, on the simulated data in tests/r_answers."""

from functools import cache

import pytest

import calib
from tests.r_answers import answers, data_file

R = answers("priors")


def close(expected):
    return pytest.approx(expected, abs=1e-7)


@cache
def pooled(form):
    # In a trial of two equal arms, one observation's standard error is twice the outcome's SD.
    trial = {"estimate": R["estimate"], "se": R["se"], "outcome_sd": R["unit_sd"] / 2}
    return calib.pool_priors(data_file(f"priors_{form}"), benefit="below", **trial)


@pytest.mark.parametrize("form", R["forms"])
@pytest.mark.parametrize("name", ["all", "enthusiastic", "sceptical", "robust"])
def test_pools_before_and_after_the_data(form, name):
    found, expected = pooled(form).pool(name), R["forms"][form]["pools"][name]
    for stage in ("before", "after"):
        for figure, value in expected[stage].items():
            assert getattr(getattr(found, stage), figure) == close(value), (stage, figure)
    assert found.conflict_p == close(expected["conflict_p"])


@pytest.mark.parametrize("form", R["forms"])
def test_the_overlap_of_the_extremes(form):
    (extremes,) = pooled(form).overlaps
    assert extremes.area == pytest.approx(R["forms"][form]["overlap"], abs=1e-5)


@pytest.mark.parametrize("form", R["forms"])
def test_sample_size_and_assurance(form):
    plan, expected = pooled(form).plan, R["forms"][form]
    assert (plan.observations, plan.assurance) == close((expected["observations"], expected["assurance"]))


def test_a_priors_worth_in_observations():
    found = pooled("normal").pool("all").worth.observations_elir
    assert found == pytest.approx(R["normal_observations_elir"], rel=1e-6)
