from contextlib import ExitStack

import pytest

from calib.api.room import open_room
from calib.day.scoring import desk
from tests.room.phones import room_session


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "spring"


@pytest.fixture
def opened(folder, monkeypatch):
    """Opens a room on the session in `folder`, which is made first unless it is there. Gives its links."""
    monkeypatch.setattr(desk, "LOOK_AGAIN_SECONDS", 3600)
    with ExitStack() as rooms:

        def opened(*arguments, **options):
            if not folder.exists():
                room_session(folder, *arguments, **options)
            return rooms.enter_context(open_room(folder, port=0)).links

        yield opened
