"""Any generated class, written in any layout, reads back the same."""

import pytest

from tests.layouts import FORMATS, LAYOUTS, make_class, write_class
from tests.sheets.reading import read_files


def read_back(paths):
    entries = read_files(paths).entries
    scores = {(entry.index, entry.trainee, entry.case): entry.cell.number() for entry in entries}
    assert len(scores) == len(entries)
    return scores


@pytest.mark.parametrize("layout", LAYOUTS)
def test_tidy_class(layout, tmp_path):
    room = make_class(0)
    assert read_back(write_class(room, layout, tmp_path)) == room.expected()


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("layout", LAYOUTS)
def test_untidy_class(layout, seed, tmp_path):
    indices = ("PAR", "ICON")[: 1 + (seed % 3 > 0)]
    room = make_class(seed, trainees=1 + seed % 4, cases=10 + seed, indices=indices, halves=seed % 2)
    paths = write_class(room, layout, tmp_path, FORMATS[seed % len(FORMATS)], mess=seed)
    assert read_back(paths) == room.expected()
