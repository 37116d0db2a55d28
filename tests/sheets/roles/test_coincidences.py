"""Valid answers that equal a summary of other lines. All the data are simulated."""

from itertools import product

import numpy as np
import pytest
from openpyxl import Workbook

import calib
from calib.analyses.bid.ratings import read_ratings
from calib.analyses.priors.answers import read_answers
from calib.errors import InputError
from calib.sheets.declared import Declared
from calib.sheets.roles.coincidences import chance_of, coincidences
from tests.analyses.intruders import as_sheet
from tests.sheets.reading import sheet

DRAW = np.random.default_rng(5)
ITEMS = np.clip((DRAW.normal(size=60) + DRAW.normal(size=(30, 60)) + 3).round(), 1, 5)
PANEL = "item,Ana,Ben,Cy,{}|a,4,3,4,4|b,3,4,3,3|c,4,4,3,4|d,3,3,3,3|e,2,2,2,2"


def test_the_chances_of_all_possible_lines_add_up_to_one():
    lines = [np.array(one, float) for one in product(range(1, 6), repeat=3)]
    assert sum(chance_of(line, ITEMS[:, :3]) for line in lines) == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize(
    ("kind", "line"),
    [
        ("median", np.median(ITEMS[[1, 5, 22]], axis=0)),
        ("rounded mean", np.floor(ITEMS[4:10].mean(axis=0) + 0.5)),
        ("rounded mean", ITEMS[4:10].mean(axis=0).round()),
        ("least", ITEMS[2:6].min(axis=0)),
        ("greatest", ITEMS[[0, 7, 9]].max(axis=0)),
    ],
)
def test_a_summary_of_some_items_is_found_under_any_heading(kind, line):
    found = coincidences(np.insert(ITEMS, 12, line, axis=0), np.zeros(31, bool), 100)
    assert list(found) == [(12, f"the {kind} of other lines")]


def test_a_small_panels_median_is_pointed_out_or_asked_about():
    (note,) = read_ratings(sheet(PANEL.format("Dee"))).notes
    assert "check that a person gave them: B1 (median) and E1 (median)" in note
    assert "E1" not in read_ratings(sheet(PANEL.format("Dee")), (), Declared(keep=["Dee"])).notes[0]
    with pytest.raises(InputError, match=r"Valeur centrale.* the median"):
        read_ratings(sheet(PANEL.format("Valeur centrale")))


@pytest.mark.parametrize("place", [0, 2, 5])
def test_the_mean_of_the_other_priors_is_no_expert_wherever_it_was_sorted_to(place):
    rows = [["Ana", -3.1, 1.2], ["Ben", 0.4, 3.9], ["Cy", 2.2, 2.1], ["Dee", 4.6, 1.5], ["Eve", 5.9, 3.3]]
    rows.insert(place, ["Zork", 2.0, 2.4])
    with pytest.raises(InputError, match=r"Zork.* the mean"):
        read_answers(as_sheet([["expert", "mean", "sd"], *rows]))


def test_agree_reads_the_tab_that_is_named(tmp_path):
    book = Workbook()
    for tab, bias in ((book.active, 1), (book.create_sheet("Après"), 3)):
        for row in (["Case", "Standard", "Ana"], *([n, 10 * n, 10 * n + bias] for n in range(1, 6))):
            tab.append(row)
    book.save(path := tmp_path / "book.xlsx")
    assert calib.agree(path, tab=["après"]).raters["Ana"].agreement.bias == 3
    with pytest.raises(InputError, match="Sheet, Après"):
        calib.agree(path, tab=["Avant"])


def test_numbers_of_sections_are_no_expert_but_ratings_that_rise_with_the_panels_are_asked_about():
    rng, sections = np.random.default_rng(3), np.repeat([1, 2, 3], 4)

    def read(panel):
        rows = ([f"Q{at}", *line] for at, line in enumerate(np.column_stack([panel, sections]).tolist()))
        return read_ratings(as_sheet([["item", *"ABCDE", "Teil"], *rows]))

    assert read(rng.integers(3, 5, (12, 5))).experts == list("ABCDE")
    with pytest.raises(InputError, match="Teil"):
        read(sections[:, None] + rng.integers(0, 2, (12, 5)))
