"""`calib agree`, from files as people write them to the JSON and the report."""

import json

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook
from pytest import approx

from calib import agree
from calib.errors import InputError


@pytest.fixture
def table(tmp_path):
    def write(name="ratings.csv", **columns):
        cases = range(1, len(next(iter(columns.values()))) + 1)
        pd.DataFrame({"Case": cases} | columns).to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return write


def test_a_blank_drops_its_case_and_names_it(cli, table):
    found = cli("agree", table(Standard=[10, 20, 30, 40, 50, 60], R=[11, 19, 33, None, 48, 62]), "--json")
    rater = found.json["raters"]["R"]
    assert (rater["n"], rater["dropped"], rater["share_within"]) == (5, ["4"], None)
    assert found.json["panel"]["icc"]["2,1"]["value"] == approx(0.995596, rel=1e-5)
    assert "case 4" in found.err


@pytest.mark.parametrize(
    ("standard", "rater", "categories", "weighting", "kappa"),
    [
        ([2] * 4, [2] * 4, "1,2,3,4,5", "unweighted", None),
        ([3] * 10, [3] * 9 + [2], "1,2,3,4,5", "unweighted", 0),
        ([1, 2, 2, 5, 5, 1], [1, 2, 5, 5, 2, 2], "1,2,3,4,5", "linear", 0.322581),
        (
            ["none", "mild", "severe"] * 2,
            ["None", "severe", "severe", "mild", " MILD", "mild"],
            "none,mild,severe",
            "linear",
            0.4,
        ),
        ([8, 9, 10] * 2, [8, 10, 10, 9, 9, 9], "8,9,10", "linear", 0.4),
        ([1, 2, 3] * 2, [1, 2, None, 1, 3, 3], "1,2,3", "unweighted", 0.705882),
        (
            ["None", "NA", "Some"] * 2,
            ["None", "Some", "Some", "NA", "NA", "NA"],
            "None,NA,Some",
            "linear",
            0.4,
        ),
    ],
)
def test_kappa_on_the_declared_scale(cli, table, standard, rater, categories, weighting, kappa):
    found = cli("agree", table(Standard=standard, R=rater), "--categories", categories, "--json")
    assert found.json["raters"]["R"]["kappa"][weighting]["value"] == (kappa and approx(kappa, rel=1e-5))
    assert ("no spread" in found.err) == (len(set(standard)) == 1)


def test_words_with_no_declared_order_are_asked_about(cli, table):
    file = table(
        Standard=["none", "mild", "severe"] * 2, R=["none", "severe", "severe", "mild", "mild", "mild"]
    )
    asked = cli("agree", file)
    assert asked.status == 2
    assert "--categories" in asked.err and "mild, none and severe" in asked.err
    assert agree(file, nominal=True).raters["R"].agreement.kappa["unweighted"].value == 0.25


def test_an_undeclared_category_is_named_by_its_cell(table):
    with pytest.raises(InputError) as raised:
        agree(table(A=[1, 2, 3], B=[1, 7, 3]), categories=[1, 2, 3])
    assert (raised.value.cell, raised.value.value) == ("C3", "7")


def test_a_panel_needs_no_standard(cli, table):
    file = table(A=[1, 1, 2, 2], B=[1, 1, 2, 2], C=[1, 2, 2, 1])
    found = cli("agree", file, "--categories", "1,2", "--nominal", "--json").json
    assert (found["raters"], found["panel"]["krippendorff_alpha"]) == ({}, approx(7 / 18))


def test_any_rater_can_be_the_standard_and_initials_are_not_an_index(table):
    file = table(JS=[10, 20, 30], AC=[12, 22, 32], Wear=[9, 14, 11])
    assert agree(file, standard="js", ignore=["Wear"]).raters["AC"].agreement.bias == 2
    with pytest.raises(InputError, match="JS, AC and Wear"):
        agree(file, standard="Zed")


def test_na_and_a_declared_code_are_missing(table):
    found = agree(table(Standard=[1.5, 2, 3, 4, 5], R=[1, "NA", 3, 99, 6]), missing=[99])
    assert found.raters["R"].dropped == ("2", "4")


def test_a_case_given_twice_names_both_rows():
    long = pd.DataFrame({"Rater": list("AABBA"), "Case": [1, 2, 1, 2, 1], "Score": [1, 2, 1, 2, 3]})
    with pytest.raises(InputError, match="C2 and C6"):
        agree(long)


def test_a_file_with_two_indices_needs_a_choice(tmp_path):
    book = Workbook()
    for name, rows in (
        ("PAR", [(10, 12), (20, 21), (30, 33)]),
        ("IOTN DHC", [(4, "4d"), (2, 2), (5, "5 i")]),
    ):
        sheet = book.create_sheet(name)
        for row in [("Case", "Standard", "Ana"), *((case, *row) for case, row in enumerate(rows, 1))]:
            sheet.append(row)
    book.save(tmp_path / "day.xlsx")
    with pytest.raises(InputError, match="PAR and IOTN DHC"):
        agree(tmp_path / "day.xlsx")
    assert agree(tmp_path / "day.xlsx", index="par").raters["Ana"].agreement.tolerance == 12
    assert agree(tmp_path / "day.xlsx", index="DHC").raters["Ana"].agreement.exact_agreement == 1


def test_an_array_is_cases_by_raters():
    found = agree(np.array([[1, 2], [2, 3], [3, 4.0]]))
    assert (list(found.scores), found.panel.icc["2,1"].value) == (["1", "2"], approx(2 / 3))


@pytest.fixture
def items_in_rounds():
    rng = np.random.default_rng(0)
    truth = rng.integers(1, 5, (12, 3))
    rows = [
        (
            case + 1,
            f"Site {item}",
            round_,
            truth[case, item],
            truth[case, item] + 2 * (item == 2) * (round_ == 1),
        )
        for case in range(12)
        for item in range(3)
        for round_ in (1, 2)
    ]
    return pd.DataFrame(rows, columns=["Case", "Item", "Round", "Standard", "<b>Ana</b>"])


def test_items_and_rounds(items_in_rounds):
    found = agree(items_in_rounds, tolerance=3).to_json()
    rater = found["raters"]["<b>Ana</b>"]
    assert (rater["bias"], rater["items"]["item_percent_within"]) == (1, [100, 100, 0])  # 2, then 0
    assert found["repeatability"]["<b>Ana</b>"]["tem"] == approx(np.sqrt(12 * 4 / 72))
    graded = agree(items_in_rounds, categories=range(1, 7)).to_json()
    assert graded["repeatability"]["<b>Ana</b>"]["exact_agreement"] == approx(2 / 3)


@pytest.mark.parametrize("options", [(), ("--categories", "1,2,3,4,5,6", "--cutoff", "3"), ("--nominal",)])
def test_the_report_keeps_names_as_text(cli, tmp_path, items_in_rounds, options):
    items_in_rounds.to_csv(tmp_path / "sites.csv", index=False)
    done = cli("agree", tmp_path / "sites.csv", *options, "--out", tmp_path, "--no-pdf")
    html = (tmp_path / "agreement.html").read_text(encoding="utf-8")
    assert "<b>Ana</b>" in done.out
    assert "&lt;b&gt;Ana" in html and "<b>Ana" not in html and "nan" not in html.split("</style>")[1]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (("--tolerance", "-1"), "tolerance"),
        (("--tolerance", "nan"), "tolerance"),
        (("--categories", "1"), "two or more"),
    ],
)
def test_impossible_options_are_refused(cli, table, options, said):
    refused = cli("agree", table(A=[1, 2, 3], B=[1, 2, 3]), *options)
    assert refused.status == 2 and said in refused.err


def test_one_column_is_nothing_to_compare(table):
    with pytest.raises(InputError, match="two ratings"):
        agree(table(A=[1, 2, 3]))


def test_mistyped_heights_are_noted_as_slips(cli, reference):
    found = cli(
        "agree", reference / "agreement" / "pair_smart_height_typos.csv", "--tolerance", 2, "--json"
    ).json
    assert [(finding["kind"], finding["cells"]) for finding in found["findings"]] == [
        ("slip", ["C7"]),
        ("slip", ["C8"]),
    ]


def test_every_reference_table_is_read_as_r_read_it(reference):
    for name, expected in json.loads((reference / "agreement" / "expected.json").read_text()).items():
        options = {"categories": expected.get("categories"), "nominal": expected.get("level") == "nominal"}
        found = agree(reference / "agreement" / name, **options)
        if "level" in expected:
            pair = found.panel.krippendorff_alpha, expected["krippendorff_alpha"][expected["level"]]
        elif expected["kind"] == "reps":
            pair = found.raters["rater"].repeats.varying_truth.limits, expected["varying_truth"]["limits"]
        else:
            pair = found.panel.icc["2,1"].value, expected["icc_2_1"]
        assert pair[0] == approx(pair[1], rel=1e-5), name


def test_an_option_that_needs_a_standard_is_not_passed_over_in_silence(cli, table):
    pair = table(A=[1, 2, 3, 2], B=[1, 3, 3, 2])
    assert "nothing is done with tolerance" in cli("agree", pair, "--tolerance", 1).err
    assert "Cohen's kappa, name one rater" in cli("agree", pair, "--categories", "1,2,3").err
    assert "needs a graded scale" in cli("agree", pair, "--cutoff", 2, "--standard", "A").err
    assert "--standard" not in cli("agree", pair, "--tolerance", 1, "--standard", "A").err


def test_a_misspelt_column_to_ignore_is_refused(cli, table):
    done = cli("agree", table(A=[1, 2, 3], B=[1, 3, 3], Weight=[60, 70, 80]), "--ignore", "Wieght")
    assert done.status == 2 and 'no column "Wieght"' in done.err


def test_the_summary_gives_sensitivity_and_keeps_an_interval_on_one_line(cli, table):
    path = table(Standard=[1, 1, 2, 2, 3, 3, 3, 3], Rosalind=[1, 3, 2, 2, 3, 3, 3, 2])
    low, high = agree(path, categories=[1, 2, 3]).raters["Rosalind"].agreement.kappa["linear"].ci
    out = cli("agree", path, "--categories", "1,2,3", "--cutoff", 3).out
    assert "Sensitivity" in out and out.count("75% (95% interval 30% to 95%)") == 2
    assert f"{low:.2f} to {high:.2f}".replace("-", "−") in out.partition("Higher")[2]
