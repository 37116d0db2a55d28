"""A room that stopped part-way opens again with its links, its entries and the sheet that was handed in."""

import shutil
from pathlib import Path

import calib
from tests.room.phones import Phone

STANDARD = [11, 34, 22, 45, 18, 29, 8, 39, 26, 15]


def test_a_stored_room_goes_on_where_it_stopped(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("room-1"), tmp_path / "room")
    assert [(row.name, row.stage, row.scored, row.verdict) for row in calib.room_board(folder).rows] == [
        ("Ana", "handed in", 10, "pass"),
        ("Ben", "scoring", 4, None),
        ("Cy", "not joined", 0, None),
    ]
    with calib.open_room(folder, port=0) as room:
        assert room.links["Ben"].endswith("/s/4fb1b177f4a771089a9280a8006d283a")
        assert Phone(room.links["Ben"]).finish(STANDARD) == [8, 9, 10, 1, 2, 3]
    scores = calib.check(folder).scores["PAR"].trainees
    ben = next(own for trainee, own in scores.items() if trainee.name == "Ben")
    assert ben.values.ravel().tolist() == [11, 34, 22, 48, 21, 32, 11, 39, 26, 15]
