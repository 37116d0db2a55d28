"""Tables that are not a row for each case, under headings that say nothing. The ratings are simulated."""

import numpy as np
import pytest

import calib
from calib.remedies import UseOption

RANDOM = np.random.default_rng(5)
RATINGS = RANDOM.integers(5, 50, (20, 1)) + RANDOM.integers(-2, 3, (20, 3))


def saved(folder, rows):
    (folder / "t.csv").write_text("\n".join(",".join(map(str, row)) for row in rows), encoding="utf-8")
    return folder / "t.csv"


@pytest.mark.parametrize(
    "table",
    [
        "Ana,Ben,Count|1,1,80|1,2,5|2,1,7|2,2,30",
        ",leicht,mittel,schwer|leicht,30,4,1|mittel,3,25,5|schwer,0,6,28",
        "Ana/Ben,1,2,3,4|1,30,4,1,0|2,3,25,5,1|3,0,6,28,4|4,0,1,3,17",
    ],
)
def test_two_raters_frequencies_are_not_ratings(table, tmp_path):
    with pytest.raises(calib.InputError, match="Give a row for each case"):
        calib.agree(saved(tmp_path, (row.split(",") for row in table.split("|"))))


def test_a_row_of_means_with_no_label_is_no_case(tmp_path):
    rows = [["Ana", "Ben", "Cy"], *RATINGS]
    assert calib.agree(saved(tmp_path, rows)).panel.coverage.paired_cases == 20
    with pytest.raises(calib.InputError, match="mean of other lines") as refusal:
        calib.agree(path := saved(tmp_path, [*rows, RATINGS.mean(axis=0)]))
    assert refusal.value.ways[-1] == UseOption("ignore", "21")
    assert calib.agree(path, ignore=["21"]).panel.coverage.paired_cases == 20


def test_two_rows_are_not_two_cases_of_twenty_raters(tmp_path):
    rows = [
        ["Wer", *(f"{letter}ax" for letter in "BCDFGHJKLMNPQRSTVWYZ")],
        *np.c_[["Ana", "Ben"], RATINGS.T[:2]],
    ]
    with pytest.raises(calib.InputError) as refusal:
        calib.agree(saved(tmp_path, rows))
    assert refusal.value.ways[0] == UseOption("layout", "cases-across")
