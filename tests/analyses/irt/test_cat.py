import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from calib.api.bank import open_bank, save_bank
from calib.api.cat import adaptive_test, next_question
from calib.api.cat_simulation import simulate_cat
from calib.errors import InputError

FORMATS = Path(__file__).parents[2] / "formats"


@pytest.fixture(scope="module")
def bank(examples):
    return open_bank(examples / "item-bank" / "bank.json")


@pytest.fixture
def answers(examples):
    return pd.read_csv(examples / "item-bank" / "responses.csv", nrows=12)


@pytest.mark.parametrize("name", ["bank-1.json", "bank-table.csv"])
def test_stored_formats_still_open(name):
    bank = open_bank(FORMATS / name)
    assert [(item.name, item.categories) for item in bank.items] == [("sleep", (0, 1, 3)), ("rest", (1, 2))]
    assert bank.model.shares == approx([0.4, 0.6])
    assert bank.model.slopes.tolist() == [[2, -1.5], [1, -1]]
    assert bank.model.thresholds[1, 0] == approx([0, 1.5])


@pytest.mark.parametrize("suffix", [".json", ".csv", ".xlsx", ""])
def test_a_saved_bank_opens_as_it_was(tmp_path, suffix):
    bank = open_bank(FORMATS / "bank-1.json")
    bank = replace(bank, items=(replace(bank.items[0], name="=1+1", text="李明, “a”"), bank.items[1]))
    save_bank(bank, tmp_path / f"bank{suffix}")
    again = open_bank(tmp_path / f"bank{suffix}")
    assert again.items == bank.items
    assert again.model.intercepts == approx(bank.model.intercepts)
    assert b"\n=1+1" not in (tmp_path / f"bank{suffix}").read_bytes()


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("item,a,b1,b2\nq,1,0.5,-0.5", "thresholds of q are out of order"),
        ("item,a,b1,b2\nq,1,0.5,0.5", "out of order"),
        ("item,a,b1,b2\nq,-1,0,1", "must fall"),
        ("item,a,b1\nq,0,1", "slope of q is 0"),
        ("item,a,b1\nq,,1\nr,1,1", "q has no slope"),
        ("item,a,b1,b2\nq,1,,1\nr,1,0,1", "threshold of q is missing"),
        ("item,a,b1\nq,1,0\nQ,1,0", "also in A2"),
        ("item,a,b,c\nq,1,0,0.2", "no guessing parameter"),
        ("item,a,d1\nq,1,0", "headed b1, b2"),
        ("item,class,a,b1\nq,1,1,0\nq,2,1,0", "no share"),
        ("item,class,share,a,b1\nq,1,0.5,1,0\nq,2,0.9,1,0", "add up to 1"),
        ("item,class,share,a,b1\nq,1,0.5,1,0\nr,2,0.5,1,0", "not in every class"),
        ('{"kind": "calib item bank", "format": 3}', "Update calib"),
        ('{"kind": "calib item bank", "format": 1', "damaged"),
        ('{"chosen": 1}', "not a model saved by calib"),
    ],
)
def test_a_bad_bank_is_refused(tmp_path, text, problem):
    (tmp_path / "bank.csv").write_text(text)
    with pytest.raises(InputError, match=problem):
        open_bank(tmp_path / "bank.csv")


def test_a_saved_model_is_checked_like_a_table(tmp_path):
    saved = json.loads((FORMATS / "bank-1.json").read_text())
    saved["classes"][0]["b"][0].reverse()
    (tmp_path / "bank.json").write_text(json.dumps(saved))
    with pytest.raises(InputError, match="out of order"):
        open_bank(tmp_path / "bank.json")


def test_live_and_replay_give_the_same_test(bank, answers):
    answers[next_question(bank, {}).question.name] = [np.nan, *[2] * 11]
    replayed = adaptive_test(bank, answers[answers.columns[::-1]].set_index("respondent"))
    for person, (_, stored) in zip(replayed.people[:3], answers.iterrows(), strict=False):
        so_far = {}
        while item := (step := next_question(bank, so_far)).question:
            so_far[item.name] = None if np.isnan(stored[item.name]) else stored[item.name]
        live = step.person
        assert (live.items, live.answers, live.stopped) == (person.items, person.answers, person.stopped)
        assert live.theta_trace == approx(person.theta_trace)
        assert live.class_probabilities == approx(person.class_probabilities)


def test_every_kind_of_test_starts_with_the_same_item(bank, answers):
    known = pd.DataFrame({"id": answers.respondent, "Class 1": 0.2, "Class 2": 0.8, "Class 3": 0})
    kinds = [{}, {"conventional": True}, {"class_probabilities": known}]
    results = [adaptive_test(bank, answers.fillna(1), **options) for options in kinds]
    assert [result.kind for result in results] == ["mixture", "conventional", "known classes"]
    assert len({person.items[0] for result in results for person in result.people}) == 1
    assert results[2].people[0].class_probabilities == approx((0.2, 0.8, 0))


def test_a_person_with_no_answers_has_no_score(bank, answers):
    answers.iloc[0, 1:] = np.nan
    result = adaptive_test(bank, answers)
    assert (result.people[0].theta, result.people[0].items) == (None, ())
    assert "no score: T0001" in result.notes[1]


def test_answers_outside_the_bank_are_refused(bank, answers):
    answers.iloc[1, 1] = 0
    with pytest.raises(InputError, match=r'cell B3: "0" is not an answer to occlusion'):
        adaptive_test(bank, answers)
    for so_far in ({"occlusion": 6}, {"occlusion": "2.5"}, {"unheard of": 1}):
        with pytest.raises(InputError):
            next_question(bank, so_far)


def test_an_answer_in_a_gap_counts_with_the_category_below():
    low, gap, high = (next_question(FORMATS / "bank-1.json", {"sleep": x}).person.theta for x in (1, 2, 3))
    assert low == gap < high


def test_the_simulation_does_not_depend_on_the_workers():
    serial, parallel = (simulate_cat(people=120, datasets=2, workers=workers) for workers in (1, 2))
    for method, outcome in serial.study.outcomes.items():
        assert outcome.scores == approx(parallel.study.outcomes[method].scores, abs=1e-4)
