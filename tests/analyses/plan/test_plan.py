"""The planner against chances that can be worked out exactly."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import bdtr, chdtr, ndtr

from calib import plan
from calib.analyses.plan.job import preview_rule
from calib.analyses.plan.report import curve_chart
from calib.analyses.plan.simulation import Course
from calib.session.indices import Index, built_in


def chance(bias, sd, n, **rule):
    return Course.assuming(Index(**rule)).chance_of_passing(bias, sd, n, 4000, seed=1)


def test_a_rule_on_the_sd_passes_as_chi_square_says():
    assert chance(0, 5.5, 20, max_sd=5) == approx(chdtr(19, 19 * 25 / 5.5**2), abs=0.025)


def test_a_rule_on_the_bias_passes_as_the_normal_says():
    assert chance(1.5, 4, 16, max_bias=2) == approx(ndtr(0.5) - ndtr(-3.5), abs=0.025)


def test_a_rule_on_repeat_rounds_passes_as_chi_square_says():
    assert chance(3, 1.1, 15, max_tem=1) == approx(chdtr(15, 15 / 1.1**2), abs=0.025)


def test_a_rule_on_exact_grades_passes_as_the_binomial_says():
    wrong = 2 * ndtr(-0.5 / 0.4)
    found = chance(0, 0.4, 20, categories=list("abc"), nominal=True, min_percent_exact=80)
    assert found == approx(bdtr(4, 20, wrong), abs=0.025)


def test_the_default_plan_is_for_par(cli):
    found = cli("plan", "--json").json["plans"]["PAR"]
    assert (found["cases"], found["largest_sd"]) == (30, approx(12 / 1.96, rel=0.01))
    assert max(found["false_pass"], found["false_fail"]) < 0.05
    enough = {
        rates["cases"]: max(rates["false_pass"], rates["false_fail"]) <= 0.05 for rates in found["by_cases"]
    }
    assert enough[found["cases_needed"]] and not enough[10]


def test_graded_raters_are_described_by_their_true_kappa():
    found = plan(index="DHC", good=0.8, poor=0.4)["IOTN DHC"]
    assert [rater.kappa for rater in found.raters[:2]] == approx([0.8, 0.4], abs=0.01)
    assert found.curves.bounds.kappa == approx(0.6, abs=0.005)
    assert found.cases_needed < plan(index="DHC", good=0.7, poor=0.5)["IOTN DHC"].cases_needed


def test_a_session_gives_its_own_rule_and_cases(cli, tmp_path):
    (tmp_path / "session.toml").write_text("[index.Depth]\nwithin = 1\nmin_percent_within = 90\n")
    rows = [(case, site, 2 + (case + site) % 5) for case in range(1, 13) for site in range(1, 5)]
    pd.DataFrame(rows, columns=["Case", "Item", "Standard"]).to_csv(tmp_path / "Depth.csv", index=False)
    done = cli("plan", tmp_path, "--json", "--out", tmp_path / "output", "--no-pdf")
    found = done.json["plans"]["Depth"]
    assert (found["cases"], found["own_cases"]) == (12, True)
    # Whole scores are within 1 when the error is under 1.5, and 4 of the 48 may miss.
    assert found["false_pass"] == approx(bdtr(4, 48, 2 * ndtr(-1.5 / found["raters"][1]["sd"])), abs=0.015)
    assert "own 12 cases of 4 items" in (tmp_path / "output" / "plan.html").read_text(encoding="utf-8")


def test_options_are_laid_over_a_built_in_rule(cli):
    done = cli("plan", "--index", "PAR", "--max-bias", 2, "--set", "max_sd=5", "--set", "method=constant")
    assert "true SD above 5 points, or a bias above 2 points" in done.out


def test_the_quick_curve_falls_from_sure_to_hopeless():
    curves, _ = preview_rule(built_in()["PAR"])
    unbiased, biased = (curve.chance for curve in curves.curves)
    assert unbiased[0] == 1
    assert unbiased[-1] <= 0.01  # an SD of 10, which the fairer rule passes once in some hundreds
    assert np.mean(biased) < np.mean(unbiased)
    assert curve_chart(curves).draw().paths


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (("--index", "PARR"), "no index"),
        (("--cases", 3), "at least 10"),
        (("--cases", 10**6), "up to 1,000"),
        (("--categories", "a,b"), "--min-kappa"),
        (("--good", 9), "draws the line"),
        (("--index", "DHC", "--good", 4), "kappa cannot be 4"),
        (("--target", 5), "0.05"),
        (("--set", "max_sdd=3"), "no setting max_sdd"),
        (("--span", 5, 500), "span"),
        (("--categories", "a,b", "--set", "min_percent_exact=0"), "every rater"),
    ],
)
def test_a_plan_that_makes_no_sense_is_refused(cli, options, said):
    refused = cli("plan", *options)
    assert refused.status == 2 and said in refused.err


def test_both_rules_stand_side_by_side_whichever_is_in_use():
    fair, strict = (plan(index="PAR", rule={"rule": rule})["PAR"].raters for rule in ("agreement", "limits"))
    for one, other in zip(fair, strict, strict=True):
        assert one.chance_by_rule == other.chance_by_rule == {"agreement": one.chance, "limits": other.chance}
        assert one.chance > other.chance
    assert [list(one.chance_by_rule) for one in preview_rule(built_in()["PAR"])[1]] == [
        ["agreement", "limits"]
    ] * 3
    assert preview_rule(built_in()["IOTN AC"])[1] == []
