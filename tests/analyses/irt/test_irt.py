import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from calib import analyse_items
from calib.analyses.irt.job import parse_classes
from calib.analyses.irt.report import page
from calib.errors import InputError


@pytest.fixture(scope="module")
def stored(examples):
    return pd.read_csv(examples / "item-bank" / "responses.csv").iloc[:240, :7]


@pytest.fixture
def answers(stored):
    return stored.copy()


def analyse(table, **options):
    return analyse_items(table, classes=1, **options)


def test_files_frames_arrays_and_any_numbering_give_one_result(answers, tmp_path):
    answers.to_csv(tmp_path / "answers.csv", index=False)
    values = answers.iloc[:, 1:].to_numpy()
    sources = tmp_path / "answers.csv", answers, values, values - 3, values * 25
    assert len({round(analyse(source).chosen.fit.loglik, 6) for source in sources}) == 1


def test_odd_input_is_noted_and_the_rest_analysed(answers):
    answers.loc[answers.overjet == 3, "overjet"] = 2
    answers.loc[0, "overbite"] = 6
    expected = analyse(answers.drop(index=4)).chosen.fit.loglik
    answers["constant"] = 2
    answers.iloc[4, 1:] = np.nan
    result = analyse(answers)
    notes = " ".join(result.notes)
    assert "only one category, or no answers: constant" in notes
    assert "no answers: T0005" in notes
    assert "Only one person gave the answer 6 to overbite" in notes
    assert "gap in the categories used for overjet (1, 2, 4, 5)" in notes
    assert result.chosen.fit.loglik == approx(expected)


@pytest.mark.parametrize(
    ("value", "problem"), [(2.5, "not a whole number"), (99, "far from"), (-9, "far from")]
)
def test_a_bad_answer_is_named_by_its_cell(answers, value, problem):
    answers.iloc[6, 2] = value
    with pytest.raises(InputError, match=problem) as raised:
        analyse(answers)
    assert raised.value.cell == "C8"


def test_a_declared_missing_code_is_a_blank(answers):
    assert analyse(answers.fillna(99), missing=[99]).chosen.fit.loglik == approx(
        analyse(answers).chosen.fit.loglik
    )


def test_too_little_or_the_wrong_kind_of_data_is_refused(answers):
    for table in (answers[:19], answers.iloc[:, :3]):
        with pytest.raises(InputError, match="too little"):
            analyse(table)
    with pytest.raises(InputError, match="age has 40 different answers"):
        analyse(answers.assign(age=np.arange(240) % 40), keep=["age"])


def test_items_that_nobody_answered_together_still_fit(answers):
    answers.iloc[:120, 1] = answers.iloc[120:, 2] = np.nan
    result = analyse(answers)
    assert result.dimension is None and result.chosen.fit.converged
    assert "could not be checked" in page(result)


@pytest.mark.parametrize("seed", range(8))
def test_small_noisy_tables_give_a_report_with_no_nan(seed):
    random = np.random.default_rng(seed)
    values = random.integers(1, 3 + seed % 4, size=(20 + 10 * seed, 3 + seed % 3))
    values[:, 0] = values[:, 1] if seed % 2 else np.arange(len(values)) == 0
    result = analyse_items(values, classes="1-2", starts=2)
    json.dumps(result.to_json(), allow_nan=False)
    assert "figures are rough" in " ".join(result.notes)
    assert "nan" not in page(result).lower()


@pytest.mark.parametrize(
    ("given", "meant"), [("1-3", (1, 2, 3)), (2, (2,)), (" 3, 1–2", (1, 2, 3)), ([3, 1], (1, 3))]
)
def test_classes_can_be_written_in_several_ways(given, meant):
    assert parse_classes(given) == meant


@pytest.mark.parametrize("given", ["", "0", "3-1", "1-99", "two", 1.5])
def test_senseless_classes_are_refused(given):
    with pytest.raises(InputError, match="not a number of classes"):
        parse_classes(given)


def test_groups_are_matched_by_id_whatever_their_order_and_spelling(answers):
    site = np.where(np.arange(240) % 2, "North", "South")
    answers.loc[site == "North", "overjet"] = np.minimum(answers.overjet + 2, 5)
    groups = pd.DataFrame({"id": answers.respondent, "site": site})
    groups.loc[3, "site"], groups.loc[2, "site"] = " north", None
    result = analyse(answers, groups=groups[::-1].assign(Notes="seen")[["site", "Notes", "id"]])
    (table,) = result.to_json()["dif"]
    assert table["groups"] == {"North": 120, "South": 119}
    assert [item["name"] for item in table["items"] if item["size"] == "large"] == ["overjet"]
    assert "leaves out 1 respondent" in " ".join(result.notes)


def test_unusable_groups_and_covariates_are_refused(answers):
    people = pd.DataFrame({"id": answers.respondent, "age": np.arange(240) % 40})
    with pytest.raises(InputError, match="more than 10 different values"):
        analyse(answers, groups=people)
    with pytest.raises(InputError, match="none of the respondents"):
        analyse(answers, groups=people.assign(id="X" + people.id))
    with pytest.raises(InputError, match=r'"months" .* rescaled'):
        analyse(answers, covariates=people.assign(months=12 * people.age))
    with pytest.raises(InputError, match='"old" is not a number'):
        analyse(answers, covariates=people.assign(age=["old", *range(239)]))


def test_names_stay_text_in_the_report(answers):
    html = page(analyse(answers.rename(columns={"overjet": "<b>{x}</b>"})))
    assert "&lt;b&gt;{x}" in html and "<b>{x}" not in html


@pytest.mark.parametrize("classes", ["2", "2-3"])
def test_classes_that_were_only_asked_for_are_not_called_found(classes):
    random = np.random.default_rng(1)
    answers = np.digitize(2 * random.normal(size=(400, 1)) + random.logistic(size=(400, 6)), [-1, 1])
    result = analyse_items(answers, classes=classes, starts=2)
    assert result.chosen.classes == 2
    assert "No hidden classes were found" in page(result)
    assert "its BIC is lower" in " ".join(result.to_json()["notes"])


WORDS = ["Never", "Seldom", "Sometimes", "Often", "Always"]


def test_a_forms_export_in_words_gives_the_result_of_its_numbers(answers):
    form = answers.replace(dict(enumerate(WORDS, 1))).rename(columns={"overjet": "I take notes"})
    form.iloc[0, 1], form.iloc[1, 1], answers.iloc[:2, 1] = "don't know", "99.0", np.nan
    form["Gender"] = "F"
    result = analyse(
        form, categories=[word.upper() for word in WORDS], missing=["Don't know", 99], ignore=["gender"]
    )
    assert result.chosen.fit.loglik == approx(analyse(answers).chosen.fit.loglik)


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({}, r"not a number.*--categories.*--ignore"),
        ({"categories": WORDS[1:]}, '"Never" is not one of the categories'),
        ({"categories": [3, 2, 1]}, "from lowest to highest"),
        ({"categories": [*WORDS, "never"]}, "each once"),
        ({"categories": WORDS, "ignore": ["Age"]}, 'no column "Age"'),
        ({"categories": WORDS, "seed": -1}, "seed cannot be -1"),
    ],
)
def test_words_are_never_guessed_at(answers, options, problem):
    with pytest.raises(InputError, match=problem):
        analyse(answers.replace(dict(enumerate(WORDS, 1))), **options)


def test_a_group_headed_time_is_tested_and_a_column_of_comments_is_named(answers):
    people = answers.iloc[:, :1].assign(Time=["before", "after"] * 120, Comments=list(map(hex, range(240))))
    result = analyse(answers, groups=people)
    assert [table.grouping.name for table in result.dif] == ["Time"]
    assert '"Comments" in C1 is no grouping' in " ".join(result.notes)


def test_an_item_that_could_not_be_tested_is_not_called_free_of_dif(answers):
    answers.loc[120:, "overjet"] = np.nan
    result = analyse(answers, groups=answers.iloc[:, :1].assign(site=["north"] * 120 + ["south"] * 120))
    assert "Not testable: overjet" in page(result)
