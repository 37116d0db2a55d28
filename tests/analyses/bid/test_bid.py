"""Reference values: shared/reference/bid (an independent Metropolis sampler, lavaan and psych)."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from calib import develop_instrument
from calib.analyses.bid.report import section
from calib.analyses.bid.summary import BidSummary
from calib.api.bid_draws import save_draws
from calib.bid import participants
from calib.bid.sampler import Effort
from calib.errors import InputError

CASES = ["sociability_n60", "conscientiousness_reversed_n60", "abilities_3factor_n145"]
ITEMS = ["a", "b", "c", "d", "e", "f"]


def answers(loadings=(0.7,) * 6, people=80):
    rng, loadings = np.random.default_rng(3), np.array(loadings)
    noise = rng.standard_normal((people, len(loadings)))
    values = rng.standard_normal((people, 1)) * loadings + noise * np.sqrt(1 - loadings**2)
    return pd.DataFrame(values, pd.RangeIndex(people, name="id"), ITEMS[: len(loadings)])


def ratings(row=(3, 3, 4, 3, 4, 3), items=ITEMS):
    return pd.DataFrame([row] * len(items), pd.Index(items, name="item")).add_prefix("judge ")


def means(fit, moment="mean"):
    return [item["rho"][moment] for item in fit["items"]]


def assert_posterior(fit, expected):
    assert fit["convergence"]["reliable"]
    assert fit["convergence"]["ess"] >= 2000
    for moment in ("mean", "sd"):
        assert means(fit, moment) == pytest.approx(expected["rho"][moment], abs=0.01)
        assert fit["reliability"][moment] == pytest.approx(expected["entire_reliability"][moment], abs=0.01)
    if "factor_correlation" in expected:
        found = [pair["mean"] for pair in fit["domain_correlations"]]
        assert found == pytest.approx(expected["factor_correlation"]["mean"], abs=0.01)
        found = [domain["reliability"]["mean"] for domain in fit["domains"]]
        assert found == pytest.approx(expected["domain_reliability"]["mean"], abs=0.01)


@pytest.mark.parametrize("case", CASES)
def test_results_match_the_reference(reference, case):
    folder = reference / "bid" / case
    expected = json.loads((folder / "expected.json").read_text())
    files = {"experts": folder / "experts.csv", "domains": folder / "items.csv"}
    paper = develop_instrument(folder / "responses.csv", **files, priors="paper").to_json()
    for fit, name in (
        (paper, "expert_equal"),
        (paper["other_cuts"], "expert_cohen"),
        (paper["data_only"], "flat"),
    ):
        assert_posterior(fit, expected["participant_stage"][name]["reference"])

    robust = develop_instrument(folder / "responses.csv", **files).to_json()
    assert robust["reliable"]
    found = [item["expert"]["g_sd"] for item in robust["items"]]
    assert found == pytest.approx(expected["robust_default"]["expert"]["g_sd"], abs=1e-3)
    found = [item["i_cvi"] for item in robust["items"]]
    assert found == pytest.approx(expected["content_validity"]["i_cvi"], abs=1e-5)

    classical, one_factor = robust["classical"], expected["classical"]["one_factor_all_items"]
    lavaan = expected["classical"].get("correlated_factors", one_factor)
    assert classical["loadings"] == pytest.approx(lavaan["ml_loadings"], abs=1e-3)
    assert classical["test"]["chi_square"] == pytest.approx(lavaan["chisq"], abs=1e-3)
    assert classical["alpha"] == pytest.approx(one_factor["alpha_raw"], abs=1e-4)
    assert classical["domain_correlations"] == pytest.approx(lavaan.get("factor_correlations", []), abs=1e-3)
    if lavaan is one_factor:
        assert classical["omega"] == pytest.approx(lavaan["omega_standardised"], abs=1e-3)
        assert classical["reliability"] == pytest.approx(lavaan["entire_reliability_ml"], abs=1e-3)


def test_a_backward_item_is_named_and_never_flipped_in_silence():
    table = answers([0.7, 0.7, -0.7, 0.7, 0.7, 0.7])
    result = develop_instrument(table, experts=ratings())
    assert [item.name for item in result.items if item.looks_reversed and item.conflict] == ["c"]
    assert result.fits.main.rho[2].mean < -0.5
    assert "Check the scoring of “c”" in BidSummary(result).title

    declared = develop_instrument(table, experts=ratings(), reverse="C")
    by_hand = develop_instrument(table.assign(c=6 - table.c), experts=ratings())
    assert means(declared.to_json()) == pytest.approx(means(by_hand.to_json()), abs=1e-3)
    assert {item.advice for item in declared.items} == {"keep"}
    assert "reversed already" in section(develop_instrument(answers(), reverse=["a"]))


def test_half_the_items_may_run_backwards():
    result = develop_instrument(answers([0.7, -0.7] * 3))
    assert sum(item.looks_reversed for item in result.items) == 3
    assert min(abs(rho.mean) for rho in result.fits.main.rho) > 0.5


def test_advice_weighs_both_sources():
    panel = ratings()
    panel.loc["a"], panel.loc["f"] = [1, 2, 2, 1, 2, 3], [2, 2, 3, 3, 3, 3]
    result = develop_instrument(answers([0.7, 0.7, 0.7, 0.7, 0, 0.7], people=300), experts=panel)
    assert [item.advice for item in result.items] == ["revise", "keep", "keep", "keep", "drop", "revise"]
    assert [item.advice for item in develop_instrument(experts=panel).items] == [
        "drop",
        *["keep"] * 4,
        "revise",
    ]


def test_a_pass_that_leans_on_the_experts_says_so():
    result = develop_instrument(answers([0.75] * 6, people=25), experts=ratings([4, 3, 3] * 3))
    assert result.fits.data_only.reliability.mean < 0.8 < result.fits.main.reliability.mean
    assert "Reliability passes 0.8 only with the experts' help." in BidSummary(result).warnings


def test_leaving_an_expert_out_is_a_run_without_them():
    panel, table = ratings([4, 3, 4, 1]), answers()
    whole = develop_instrument(table, experts=panel, keep=["judge 3"])
    without = develop_instrument(table, experts=panel.iloc[:, :3])
    shift = whole.influence[3]
    assert shift is max(whole.influence, key=lambda each: each.mean_shift)
    assert shift.item_shift == pytest.approx(
        without.items[0].expert.rho_mean - whole.items[0].expert.rho_mean
    )
    moved = without.fits.main.reliability.mean - whole.fits.main.reliability.mean
    assert moved > 0.005
    assert shift.reliability_shift == pytest.approx(moved, abs=0.003)


def test_respondents_with_blanks_count_for_what_they_answered():
    table = answers(people=300)
    for row in range(300):
        table.iloc[row, row % 6] = np.nan
    fits = develop_instrument(table).fits
    assert (fits.participants, fits.answered) == (300, [250] * 6)
    assert [rho.mean for rho in fits.main.rho] == pytest.approx([0.7] * 6, abs=0.1)


def test_a_missing_code_is_pointed_out():
    table = answers().round().clip(-2, 2) + 3
    table.loc[4, "b"] = 99
    reading = BidSummary(develop_instrument(table))
    assert "unusual answers" in reading.title
    assert "C6: 99" in reading.warnings[0]


def test_a_fit_that_never_settles_is_the_headline(monkeypatch):
    monkeypatch.setattr(participants, "EFFORTS", (Effort(20, 10, 0.9), Effort(20, 20, 0.9)))
    result = develop_instrument(answers())
    assert result.to_json()["reliable"] is False
    assert "unreliable" in BidSummary(result).title
    assert "after 2 attempts" in section(result)


@pytest.mark.parametrize(
    "text",
    [
        "item,Ana,Bo,Max\nq1,4,3,\nq2,1,2,3\n",
        "expert,q1,q2\nAna,4,1\nBo,3,2\nMax,NA,3\n",
        ",Q1,Q2\nAna,4,1\nBo,3,2\nMax,,3\n",
        "Ana,Bo,Max,item\n4,3,,q1\n1,2,3,q2\n",
        "q1,q2\n4,1\n3,2\n,3\n",
        "Item,Wording,Ana,Bo,Max,Di,I-CVI\nq1,Sleep,Highly relevant,3 - quite,,,1\n"
        "q2,Pain,not relevant,somewhat,3,,0.33\n"
        "Mean,,2.5,2.5,3,,\n",
        "Timestamp,q1,q2,Comments\n1 May,4,1,fine\n2 May,3,2,\n3 May,,3,\n",
    ],
)
def test_ratings_are_read_as_people_type_them(tmp_path, text):
    (tmp_path / "ratings.csv").write_text(text)
    found = develop_instrument(experts=tmp_path / "ratings.csv")
    clean = develop_instrument(experts=[[4, 3, None], [1, 2, 3]])
    assert [item.name.lower() for item in found.items] == ["q1", "q2"]
    assert [item.expert for item in found.items] == [item.expert for item in clean.items]


def test_ratings_are_matched_by_name_in_any_order_and_direction():
    panel = ratings()
    panel.loc["a"] = 1
    result = develop_instrument(answers(), experts=panel.iloc[::-1].rename(str.upper).T)
    assert result.content.i_cvi.tolist() == [0, 1, 1, 1, 1, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "nothing to analyse"),
        ({"responses": answers().assign(b=3)}, 'C1: The item "b" is constant'),
        ({"responses": answers().assign(d=answers().a)}, '"d" .* identical to another'),
        ({"responses": answers().assign(d=5 - answers().a), "keep": ["d"]}, '"a" and "d" are identical'),
        ({"responses": answers().assign(g=answers().sum(axis=1)), "keep": ["g"]}, '"g" can be worked out'),
        ({"responses": answers(people=9)}, "too few respondents"),
        ({"responses": answers().assign(b=answers().b[:5])}, '"b" has too few answers'),
        ({"responses": answers([0.7, 0.7])}, "only 2 items"),
        ({"responses": np.ones((12, 101))}, "up to 100"),
        (
            {"responses": answers(), "domains": dict(zip(ITEMS, "xxxxyy", strict=True))},
            '"y" has only 2 items',
        ),
        ({"responses": answers(), "domains": dict.fromkeys("abcde", "x")}, '"f" is not in'),
        (
            {"responses": answers(), "experts": ratings(items=[*"abcde", "g"])},
            '"g" is not in .* "f" found no',
        ),
        ({"responses": answers(), "reverse": ["a,z"]}, 'no item "z"'),
        ({"experts": ratings([3, 5])}, 'C2: "5" is not a relevance rating'),
        ({"experts": ratings([3, 2.5])}, "not a relevance rating"),
        ({"experts": ratings([3, "2 = highly relevant"])}, "not a relevance rating"),
        ({"experts": ratings([3, "not very relevant"])}, "not a relevance rating"),
        ({"experts": ratings(items=["a", "A"])}, "also in A2"),
        ({"experts": [[3, 4], [None, None]]}, 'No expert rated "item2"'),
        ({"experts": ratings().set_axis([*"uvwxyz"], axis=1).rename_axis("who")}, "items or experts"),
        ({"experts": ratings(), "cuts": "even"}, "equal or cohen"),
    ],
)
def test_bad_input_gets_a_clear_error(arguments, message):
    with pytest.raises(InputError, match=message):
        develop_instrument(**arguments)


def test_threads_get_the_same_result_and_a_seed_changes_it():
    with ThreadPoolExecutor(3) as pool:
        first, same, other = pool.map(
            lambda seed: develop_instrument(answers(), seed=seed).to_json(), [1, 1, 2]
        )
    assert first == same
    assert means(first) != means(other)


def test_progress_can_cancel_the_sampling():
    def cancel(stage, done, total):
        if stage.startswith("Sampling") and done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        develop_instrument(answers(), progress=cancel)


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_arviz_opens_saved_draws_old_and_new(tmp_path):
    import arviz

    result = develop_instrument(answers(), experts=ratings(), domains=dict(zip(ITEMS, "xxxyyy", strict=True)))
    save_draws(result, tmp_path / "draws.nc")
    new = arviz.from_netcdf(tmp_path / "draws.nc")
    assert float(new.posterior.rho.sel(item="c").mean()) == pytest.approx(result.fits.main.rho[2].mean)
    assert float(new.data_only.entire_reliability.mean()) == pytest.approx(
        result.fits.data_only.reliability.mean
    )
    old = arviz.from_netcdf(Path(__file__).parents[2] / "formats" / "bid-draws-1.nc")
    assert old.posterior.attrs["calib_format"] == new.posterior.attrs["calib_format"]
    assert set(old.posterior.data_vars) == set(new.posterior.data_vars)


def test_names_stay_text_in_the_report():
    names = {"a": "<b>x</b>", "b": "{{ 7 * 7 }}"}
    panel = ratings([2, 3, 3]).rename(index=names, columns={"judge 0": "<i>Ana"})
    html = section(develop_instrument(answers().rename(columns=names), experts=panel, keep=["<i>Ana"]))
    assert "<b>x" not in html and "<i>" not in html
    assert "&lt;b&gt;x&lt;/b&gt;" in html and "{{ 7 * 7 }}" in html


def test_random_answers_to_many_items_are_called_unreliable():
    result = develop_instrument(np.random.default_rng(1).integers(1, 6, (30, 20)))
    assert "very likely below the usual 0.8" in BidSummary(result).title
    assert "keep" not in {item.advice for item in result.items}
    assert "plain sum" not in " ".join(BidSummary(result).warnings)
