import json
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest

from calib import pool_priors
from calib.analyses.priors.job import room_bias
from calib.analyses.priors.questionnaire import write_questionnaire
from calib.analyses.priors.report import page, roulette, section
from calib.errors import InputError

ONE = pd.DataFrame({"mean": [-1.0], "sd": [2.0]})


@pytest.fixture
def pooled(tmp_path):
    def pool(text, **options):
        path = tmp_path / "answers.csv"
        path.write_text(text, encoding="utf-8")
        return pool_priors(path, **{"benefit": "below"} | options)

    return pool


def test_the_pilots_own_interval_gives_the_papers_printed_probability():
    result = pool_priors(
        ONE,
        estimate=-0.009,
        interval=(-0.085, 0.068),
        benefit="below",
        pilot=-0.09,
        pilot_interval=(-0.41, 0.24),
    ).to_json()
    assert round(result["likelihood"]["se"], 5) == 0.03903
    assert round(result["pools"]["objective"]["posterior"]["p_benefit"], 3) == 0.636


def test_direction_of_benefit(pooled):
    text = "mean,sd\n-3,1\n-1,1\n2,1"
    below, above = (
        pooled(text, benefit=side, estimate=0, se=1).to_json()["pools"] for side in ("below", "above")
    )
    assert (below["enthusiastic"]["mean"], below["sceptical"]["mean"], above["enthusiastic"]["mean"]) == (
        -3,
        2,
        2,
    )
    assert below["all"]["p_benefit"] == pytest.approx(1 - above["all"]["p_benefit"])
    assert "assumed that values below 0" in pooled(text, benefit=None).notes[0]
    with pytest.raises(InputError, match="which direction"):
        pooled(text, benefit=None, estimate=0, se=1)


def test_each_expert_counts_once_and_forms_are_pooled_apart(pooled):
    text = (
        "name,mean,sd,0 to 2,2 to 4,q25,q50,q75\nA,7,1,100,,,,\nB,,,,100,,,\nC,,,,,4,5,9\nD,,,,,,,\nE,1,,,,,,"
    )
    result = pooled(text)
    means = {pool.key: pool.before.mean for pool in result.pools}
    assert [means[key] for key in ("all", "normal", "bins", "quartiles")] == pytest.approx([5, 7, 2, 5])
    assert [(each.name, each.reason) for each in result.left_out] == [
        ("D", "left the form blank"),
        ("E", "left C6 empty"),
    ]
    assert not result.quartile_fits[0].holds
    assert "Poor fits" in section(result)
    assert pooled(text, form="bins").pool().before.mean == pytest.approx(2)


def test_points_are_normalised_per_expert_with_a_note(pooled):
    result = pooled("name,0 to 2,2 to 4,Total\nA,5,0,5\nB,0,100%,100\nMean,2.5,50,")
    assert result.pool().before.mean == pytest.approx(2)
    assert any("normalised: A (5)." in note for note in result.notes)
    assert any('"Mean" in A4 is no expert' in note for note in result.notes)


@pytest.mark.parametrize(
    "headings",
    [
        "-0.2 to -0.1;-0.1 to 0;0 to 0.1",
        "−0,2 to −0,1;−0,1 to 0;0 to 0,1",
        "-0.2--0.1;-0.1 – 0;0–0.1",
        "[-0.2, -0.1);[-0.1, 0);[0, 0.1]",
        "< -0.1;-0.1 TO 0 logMAR;0 or more",
    ],
)
def test_bins_as_people_head_them(pooled, headings):
    assert pooled(f"{headings}\n50;30;20\n50;30;20").pool().before.mean == pytest.approx(-0.08)


def test_groups_filters_and_weights(pooled):
    text = "name,group,years,weight,mean,sd\nMax,N,1,3,0,1\nB,n ,5,1,4,1\nC,S,9,0,8,1\nD,S,,4,2,1"
    plain = pooled(text)
    assert [plain.pool(key).before.mean for key in ("all", "group:N", "group:S")] == pytest.approx(
        [3.5, 2, 5]
    )
    assert "counts equally" in plain.notes[1]
    assert pooled(text, weights="weight").pool().before.mean == pytest.approx(1.5)
    assert pooled(text, where="years>=5").pool().before.mean == pytest.approx(6)
    assert pooled(text, where=["group!=s", "name=max,c"]).pool().before.mean == 0


@pytest.mark.parametrize(
    ("text", "cell", "words"),
    [
        ("mean,sd\n1,1\n1,0", "B3", "above zero"),
        ("mean,sd\n1,-2", "B2", "above zero"),
        ("mean,sd\nlots,2", "A2", "not a number"),
        ("mean,sd\n1e200,2", "A2", "limit"),
        ("mean,spread\n1,2", "A1", 'none headed "sd"'),
        ("0 to 2,1 to 3\n50,50", "B1", "overlaps"),
        ("0 to 2,4 to 2\n50,50", "B1", "lower to higher"),
        ("0 to 2,2 to x\n50,50", "B1", "as a bin"),
        ("0 to 2,2 to 4\n110,-10", "B2", "negative"),
        ("q25,q50,q75\n1,3,2", "C2", "out of order"),
        ("name,mean,sd\nAna,1,1\nana ,2,1", "A3", "also the expert"),
        ("name,mean,sd\nAna,,\nBo,,", None, "No expert is left"),
        ("a,b\n1,2", None, "No column holds an answer"),
    ],
)
def test_bad_input_is_named_by_cell(pooled, text, cell, words):
    with pytest.raises(InputError, match=words) as caught:
        pooled(text)
    assert caught.value.cell == cell


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"estimate": 1}, "standard error or a 95% interval"),
        ({"se": 1}, "no estimate"),
        ({"estimate": 1, "se": 0}, "cannot be 0"),
        ({"estimate": np.nan, "se": 1}, "cannot be nan"),
        ({"interval": (2, 1)}, "does not rise"),
        ({"pilot": 0.09, "pilot_interval": (-0.41, 0.24)}, "Check the signs"),
        ({"n": 50}, "behind the estimate"),
        ({"where": "role"}, "cannot be read"),
        ({"where": "role!=residnet"}, "It holds: fellow and resident"),
    ],
)
def test_bad_options(pooled, options, words):
    with pytest.raises(InputError, match=words):
        pooled("name,role,mean,sd\nA,resident,1,1\nB,fellow,2,1", **options)


@pytest.mark.parametrize("estimate", [50, -1e6, 1e12])
def test_a_result_far_outside_every_prior_warns_and_stays_finite(pooled, estimate):
    result = pooled("mean,sd,0 to 1,1 to 2\n0,0.1,50,50\n,,100,0", estimate=estimate, se=0.01)
    assert all(
        np.isfinite([p.after.mean, p.after.sd, *p.after.interval, p.conflict_p]).all() for p in result.pools
    )
    assert result.pool("robust").after.mean == pytest.approx(estimate, rel=1e-4)
    assert "Prior–data conflict" in section(result)


def test_a_result_between_two_camps_is_a_conflict(pooled):
    result = pooled("mean,sd\n-5,0.1\n5,0.1", estimate=0, se=0.1)
    assert result.pool().conflict_p == pytest.approx(1)
    assert result.conflict


def test_the_reading_says_whether_the_prior_matters(pooled):
    text = "mean,sd\n-1,0.5\n1,0.3"
    assert "does not depend on the prior: benefit" in section(pooled(text, estimate=-1, se=0.01))
    assert "conclusion depends on the prior" in section(pooled(text, estimate=-1, se=0.4))


def test_users_text_stays_text(pooled):
    html = page(
        pooled("group,mean,sd\n<b>x</b>,1,1\n<b>x</b>,2,1\n李,3,1", quantity="<i>q</i>", estimate=1, se=1)
    )
    assert "&lt;b&gt;x" in html
    assert "<b>x" not in html
    assert "<i>q" not in html


def earlier_results(path, sittings):
    indices = [
        {"PAR": {"computed_verdict": verdict, "agreement": agreement}} for verdict, agreement in sittings
    ]
    path.write_text(json.dumps({"format": 1, "trainees": [{"indices": each} for each in [*indices, {}]]}))
    return path


def test_room_bias_takes_trainees_as_the_units(tmp_path):
    sittings = [
        ("pass", {"bias": 1}),
        ("fail", {"bias": 3}),
        ("review", {"bias": 40}),
        ("incomplete", {"bias": 9}),
        ("fail", None),
    ]
    result = room_bias(
        ONE, [0, 2, 4, 6], index="PAR", earlier=earlier_results(tmp_path / "results.json", sittings)
    )
    z, t_of_3, t_of_1 = 1.959964, 3.182446, 12.706205  # from tables
    assert (result.flat.mean, z * result.flat.sd) == pytest.approx((3, t_of_3 * np.sqrt(5 / 3)))
    precision = 0.6 * (z / t_of_3) ** 2
    assert result.pool().after.mean == pytest.approx((-1 / 4 + 3 * precision) / (1 / 4 + precision))
    assert result.pool("objective").prior.mean_and_sd() == pytest.approx((2, t_of_1 / z))
    assert "no clear lean" in section(result).lower()  # t is 2.3 on 3 degrees of freedom
    words = section(room_bias(ONE, [2, 3, 3, 4], index="PAR")).lower()
    assert "the room scores high" in words
    assert not any(word in words for word in ("benefit", "harm", "enthusias", "sceptic", "expert"))


@pytest.mark.parametrize("biases", [[], [1.0], [0.1, 0.1, 0.1]])
def test_a_room_too_small_to_update_still_reports(biases):
    assert "were not updated" in section(room_bias(ONE, biases, index="PAR"))


@pytest.mark.parametrize("content", ["[]", "not json", '{"format": 2}', '{"format": 1, "trainees": []}'])
def test_unusable_earlier_results(tmp_path, content):
    (tmp_path / "results.json").write_text(content)
    with pytest.raises(InputError, match=r"results\.json"):
        room_bias(ONE, [1, 2], index="PAR", earlier=tmp_path / "results.json")


def test_the_questionnaire_reads_back_and_is_never_overwritten(tmp_path):
    workbook, printed = write_questionnaire(tmp_path, quantity="=1+1 <b>", low=-0.5, high=0.5, pdf=False)
    assert "=1+1 &lt;b&gt;" in printed.read_text(encoding="utf-8")
    with pytest.raises(InputError, match="left the form blank"):
        pool_priors(workbook)
    book = openpyxl.load_workbook(workbook)
    assert book["Answers"]["E1"].value == "-0.5 to -0.4"
    for cell, value in {"C2": 0.25, "D2": 0.1, "E3": 100}.items():
        book["Answers"][cell] = value
    book.save(workbook)
    assert pool_priors(workbook).pool().before.mean == pytest.approx(-0.1)
    with pytest.raises(InputError, match="may hold answers"):
        write_questionnaire(tmp_path, pdf=False)


def test_roulette():
    shown = roulette([(-2, 0), (0, 2)], [5, 15])
    assert (shown.summary.mean, shown.summary.p_below) == (0.5, 0.25)
    assert ("Chance above 0", "75.0%") in shown.facts
    assert shown.chart.draw().paths
    for points in ([0, 0], [-1, 5], [1], [np.nan, 1]):
        with pytest.raises(InputError):
            roulette([(-2, 0), (0, 2)], points)


def test_a_plain_pool_loads_no_heavy_library(examples):
    code = "import sys; from calib import pool_priors; pool_priors(sys.argv[1]); print(*sys.modules)"
    path = examples / "priors" / "expectations.csv"
    loaded = subprocess.run(
        [sys.executable, "-c", code, path], capture_output=True, text=True, check=True
    ).stdout
    assert not {"statsmodels", "scipy.stats", "pandas"} & set(loaded.split())
