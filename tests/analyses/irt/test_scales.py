"""A bank keeps each item's whole scale, words and question, in every kind of file."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from calib import adaptive_test, analyse_items, next_question
from calib.analyses.irt.workbooks import analysis_workbook
from calib.api.bank import open_bank, save_bank
from calib.errors import InputError
from calib.irt.bank import BankItem
from calib.irt.model import GradedModel

FORMATS = Path(__file__).parents[2] / "formats"
WORDS = ("never", "-", "now, or then", "often", "always")


@pytest.fixture(scope="module")
def answers():
    """Simulated, with one class. Nobody answers 1 to Q1, 5 to Q2 or 3 to Q3."""
    model = GradedModel.from_thresholds(
        np.full((1, 7), 2.0), np.tile([-1.2, -0.4, 0.4, 1.2], (1, 7, 1)), np.ones(1)
    )
    table = pd.DataFrame(
        model.sample(300, np.random.default_rng(1)) + 1, columns=[f"Q{n}" for n in range(1, 8)]
    )
    return table.replace({"Q1": {1: 2}, "Q2": {5: 4}, "Q3": {3: 2}})


@pytest.fixture(scope="module")
def in_words(answers):
    return answers.map(lambda answer: WORDS[answer - 1])


@pytest.fixture(scope="module")
def analysis(in_words):
    questions = pd.DataFrame({"Item": in_words.columns, "Question": [f"=How {n}?" for n in range(7)]})
    return analyse_items(in_words, classes=1, categories=WORDS, questions=questions)


def theta(bank, **given):
    return next_question(bank, given).person.theta


@pytest.mark.parametrize("name", ["bank.json", "bank.csv", "bank.xlsx", "item-analysis.xlsx"])
def test_every_file_keeps_the_scale_and_gives_one_score(analysis, tmp_path, name):
    if name.startswith("bank"):
        save_bank(analysis.bank, tmp_path / name)
    else:
        (tmp_path / name).write_bytes(analysis_workbook(analysis))
    bank = open_bank(tmp_path / name)
    assert bank.items == analysis.bank.items
    assert {(tuple(item.choices), item.words) for item in bank.items} == {((1, 2, 3, 4, 5), WORDS)}
    assert bank.items[0].text == "=How 0?"
    for answer in range(1, 6):
        assert theta(bank, Q1=answer, Q2=answer) == approx(
            theta(analysis.bank, Q1=answer, Q2=answer), abs=1e-12
        )


def test_an_unused_end_counts_as_the_nearest_answer(analysis):
    bank = analysis.bank
    assert theta(bank, Q1="Never") == theta(bank, Q1=1) == theta(bank, Q1="2") < theta(bank, Q1=3)
    assert theta(bank, Q2="always") == theta(bank, Q2=4)
    assert "Nobody gave the answer never to Q1 or always to Q2" in " ".join(analysis.notes)


def test_a_replay_reads_the_banks_words_and_its_numbers_alike(analysis, answers, in_words):
    worded, numbered = (adaptive_test(analysis.bank, table[:30]).people for table in (in_words, answers))
    assert worded == numbered


def test_with_no_declared_scale_an_item_starts_where_the_others_do(answers):
    result = analyse_items(answers, classes=1)
    assert [list(item.choices) for item in result.bank.items[:3]] == [
        [1, 2, 3, 4, 5],
        [1, 2, 3, 4],
        [1, 2, 3, 4, 5],
    ]
    assert "fewer answers to Q2." in " ".join(result.notes)
    assert analyse_items(answers * 25, classes=1).bank.items[0].choices == (25, 50, 75, 100, 125)


def test_numbers_among_the_words_are_read_as_words(answers):
    words = ("0", "1", "2", "3", "4 or more")
    bank = analyse_items(answers.map(lambda answer: words[answer - 1]), classes=1, categories=words).bank
    assert next_question(bank, {"Q4": "1", "Q5": 1}).person.answers == (2, 1)
    with pytest.raises(InputError, match="takes 0, 1, 2, 3 or 4 or more"):
        next_question(bank, {"Q4": "4"})


def test_the_table_of_questions_gives_words_to_numbered_answers(answers):
    row = {"item": "q2", "question": "Sure?"} | {f"word{n}": word for n, word in enumerate(WORDS, 1)}
    with pytest.raises(InputError, match="Q2 has 5 words for the answers 1, 2, 3 and 4"):
        analyse_items(answers, classes=1, questions=pd.DataFrame([row]))
    result = analyse_items(answers, classes=1, questions=pd.DataFrame([row]), categories=range(1, 6))
    assert result.bank.items[1] == BankItem("Q2", (1, 2, 3, 4), "Sure?", (1, 2, 3, 4, 5), WORDS)
    assert "There is no question for Q1, Q3" in " ".join(result.notes)


def test_the_terminal_shows_the_question_and_its_words(analysis, cli, tmp_path):
    save_bank(analysis.bank, tmp_path / "bank.json")
    done = cli(
        "cat", tmp_path / "bank.json", "--first-item", "Q1", "--max-items", "1", "--json", typed="never\n"
    )
    assert "1. =How 0? [1 never, 2 -, 3 now, or then, 4 often, 5 always]" in done.err
    assert done.json["people"][0]["answers"] == [1]


def test_a_workbook_that_does_not_name_the_answers_is_refused():
    table = pd.DataFrame({"Item": ["Q1", "Q2"], "a": 1, "b1": 0, "b2": [None, 1], "SE of a": 0.1})
    with pytest.raises(InputError, match="which answers"):
        open_bank(table)


@pytest.mark.parametrize("name", ["bank-2.json", "bank-table-2.csv"])
def test_stored_banks_with_words_still_open(name):
    sleep, rest = open_bank(FORMATS / name).items
    words = ("never", "once", "twice", "often", "every night")
    assert sleep == BankItem("sleep", (0, 1, 3), "How often did pain wake you?", (0, 1, 2, 3, 4), words)
    assert (list(rest.choices), rest.words) == ([1, 2], ())


def test_vlmr_is_given_only_on_request(answers):
    from calib.analyses.irt.report import page

    usual, asked = (analyse_items(answers, classes="1-2", starts=2, vlmr=vlmr) for vlmr in (False, True))
    assert usual.to_json()["fits"][1]["vlmr_p"] is None and "VLMR" not in page(usual)
    assert 0 <= asked.to_json()["fits"][1]["vlmr_p"] <= 1 and "Do not choose by VLMR" in page(asked)
