"""Tables whose shape no heading gives away. The answers are simulated."""

import shlex

import numpy as np
import pytest

from calib import InputError
from calib.analyses.bid.ratings import read_ratings
from calib.analyses.options import declared_columns, declared_layouts
from calib.analyses.priors.answers import read_answers
from calib.sheets.declared import Declared
from calib.sheets.responses import read_responses
from tests.analyses.intruders import as_sheet

RANDOM = np.random.default_rng(2)
ANSWERS = np.clip((RANDOM.normal(2.8, 0.8, (40, 1)) + RANDOM.normal(0, 0.7, (40, 12))).round(), 1, 4).astype(
    int
)


def followed(read, rows):
    with pytest.raises(InputError) as refusal:
        read(as_sheet(rows), declared=Declared())
    way = refusal.value.ways[0]
    said = shlex.split(way.example)[::2]
    answer = (
        {"columns": declared_columns(said)} if way.name == "column" else {"layouts": declared_layouts(said)}
    )
    return read(as_sheet(rows), declared=Declared(**answer)).values


@pytest.mark.parametrize("item", ["{}", "Frage {}"])
def test_a_row_for_each_answer(item):
    rows = [[who + 1, item.format(at + 1), value] for (who, at), value in np.ndenumerate(ANSWERS)]
    assert np.array_equal(followed(read_responses, [["Wer", "Was", "Wert"], *rows]), ANSWERS)


def test_experts_with_a_row_for_each_rating_or_for_each_expert():
    ratings = ANSWERS[:15, :4]
    rows = [[f"Uzman {who}", f"Madde {at}", value] for (at, who), value in np.ndenumerate(ratings)]
    assert np.array_equal(followed(read_ratings, [["Kim", "Ne", "Puan"], *rows]), ratings)
    rows = [
        ["Kim", *(f"Madde {at}" for at in range(15))],
        *([f"Uzman {n}", *x] for n, x in enumerate(ratings.T)),
    ]
    assert np.array_equal(followed(read_ratings, rows), ratings)


def test_respondents_across():
    rows = [["Pytanie", *(f"O{n}" for n in range(40))], *([f"P{n}", *x] for n, x in enumerate(ANSWERS.T))]
    assert np.array_equal(followed(read_responses, rows), ANSWERS)


def test_a_row_of_counts_with_no_label():
    with pytest.raises(InputError, match="row of counts"):
        read_responses(as_sheet([[f"Q{n}" for n in range(12)], *ANSWERS, [40] * 12]))


def test_bins_with_no_spaces():
    found = read_answers(as_sheet([["专家", "0至1", "1至2.5"], ["甲", 30, 70], ["乙", 60, 40]]))
    assert found.numbers["bins"].tolist() == [[30, 70], [60, 40]]
