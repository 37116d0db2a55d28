"""Every agreement statistic against R, on the simulated data in tests/r_answers."""

import numpy as np
import pytest

from calib.agreement.graded import grade
from calib.agreement.icc import concordance, intraclass
from calib.agreement.limits import METHODS
from calib.agreement.measured import measure
from calib.agreement.panel import graded_panel, measured_panel
from calib.agreement.repeats import compare_repeats
from tests.r_answers import answers, columns, table, whole_numbers

MEASURED, GRADED = answers("measured"), answers("graded")
PAIRS, GRADERS = MEASURED["pairs"]["raters"], GRADED["against_standard"]["raters"]
GRADES = 6


def close(expected):
    return pytest.approx(expected, rel=1e-6, abs=0)


def assert_fields(found, expected):
    for name, value in expected.items():
        assert getattr(found, name) == close(value), name


def assert_coefficients(found, expected):
    assert found.keys() == expected.keys()
    for weighting, value_and_se in expected.items():
        assert [found[weighting].value, found[weighting].se] == close(value_and_se), weighting


@pytest.fixture(scope="module")
def measured():
    scores = columns("pairs")
    return dict(zip(PAIRS, measure(scores["standard"], [scores[rater] for rater in PAIRS]), strict=True))


def test_the_raters_need_every_method_between_them():
    assert {expected["method"] for expected in PAIRS.values()} == set(METHODS)


@pytest.mark.parametrize("rater", PAIRS)
def test_bias_and_spread(measured, rater):
    names = "n", "bias", "bias_ci", "sd", "rms", "spearman_rho", "constant_limits"
    assert_fields(measured[rater], {name: PAIRS[rater][name] for name in names})


@pytest.mark.parametrize("rater", PAIRS)
@pytest.mark.parametrize("scale", ["checks", "log_checks"])
def test_the_three_checks(measured, rater, scale):
    found, expected = getattr(measured[rater], scale), PAIRS[rater][scale]
    if expected is None:
        assert found is None
        return
    assert [found.normality_p, found.mean_residual] == close(
        [expected["normality_p"], expected["mean_residual"]]
    )
    for name, line, p in ("trend", found.trend, found.trend_p), ("spread", found.spread, found.spread_p):
        height = line.at(expected["greatest_average"]).item()
        assert {"height": height, "slope": line.slope, "p": p} == close(expected[name])


@pytest.mark.parametrize("rater", PAIRS)
def test_the_chosen_limits(measured, rater):
    found, expected = measured[rater], PAIRS[rater]
    assert found.method == expected["method"]
    assert np.array(found.limits.at(expected["averages"])) == close(np.array(expected["limits"]))
    assert found.ratio_limits == (close(expected["ratio_limits"]) if found.method == "log" else None)


@pytest.mark.parametrize("rater", PAIRS)
def test_the_limits_intervals(measured, rater):
    intervals, expected = measured[rater].intervals, PAIRS[rater]
    ends = [*intervals.lower, *intervals.upper]
    if expected["method"] in ("constant", "log"):
        assert ends == close(expected["exact_intervals"])
    else:
        for end, (least, most) in zip(ends, expected["bootstrap_ranges"], strict=True):
            assert least - 1e-6 <= end <= most + 1e-6


@pytest.mark.parametrize("rater", PAIRS)
def test_concordance(rater):
    scores = columns("pairs")
    found = concordance(scores["standard"], scores[rater])
    assert [found.value, *found.ci] == close(PAIRS[rater]["concordance"])


@pytest.mark.parametrize("form", MEASURED["panel"]["icc"])
def test_intraclass_correlations(form):
    scores = table("measured_panel")
    if form.startswith("1"):  # R drops the incomplete cases, which calib's one-way forms keep
        scores = scores[np.isfinite(scores).all(axis=1)]
    found = intraclass(scores.T)[form]
    assert [found.value, *found.ci] == close(MEASURED["panel"]["icc"][form])


def test_krippendorffs_alpha_for_measurements():
    assert measured_panel(table("measured_panel").T).krippendorff_alpha == close(MEASURED["panel"]["alpha"])


@pytest.mark.parametrize("part", ["standard", "rater", "constant_truth", "varying_truth"])
def test_repeat_rounds(part):
    case, round_, *scores = table("rounds").T
    grid = np.full((2, int(case.max()), int(round_.max())), np.nan)
    grid[:, whole_numbers(case - 1), whole_numbers(round_ - 1)] = scores
    assert_fields(getattr(compare_repeats(*grid), part), MEASURED["rounds"][part])


@pytest.mark.parametrize("rater", GRADERS)
def test_grades_against_the_standard(rater):
    standard, given = (whole_numbers(columns("grades")[name] - 1) for name in ("standard", rater))
    found, expected = grade(standard, [given], GRADES, cutoff=4)[0], GRADERS[rater]
    assert found.confusion.tolist() == expected["confusion"]
    assert_coefficients(found.kappa, expected["kappa"])
    assert_coefficients(found.gwet, expected["gwet"])
    for weighting, interval in expected["kappa_ci"].items():
        assert found.kappa[weighting].ci == close(interval)
    for name, share in expected["shares"].items():
        assert [getattr(found, name), *getattr(found, f"{name}_ci")] == close(share), name
    assert found.direction_p == close(expected["direction_p"])


def test_a_panel_of_graders():
    found, expected = graded_panel(whole_numbers(table("grades").T - 1), GRADES), GRADED["panel"]
    assert found.alpha == close(expected["alpha"])
    assert found.fleiss_complete_cases == close(expected["fleiss_complete_cases"])
    assert_coefficients(found.fleiss, expected["fleiss"])
    assert_coefficients(found.gwet, expected["gwet"])
