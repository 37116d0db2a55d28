"""Files that another program holds are simulated here. scripts/windows/check.py holds real ones."""

from pathlib import Path

import pytest

from calib import files
from calib.errors import InputError

CHANGES = {
    "replace": (lambda path: files.write_whole(path, "new"), {"held.txt": "new"}),
    "unlink": (files.remove, {}),
    "rename": (lambda path: files.move(path, path.with_name("moved.txt")), {"moved.txt": "old"}),
}


@pytest.fixture
def held(tmp_path, monkeypatch):
    """Makes a file, and has Windows refuse a method of Path so many times."""

    def held(method, times, code=32):
        real, refusals = getattr(Path, method), iter(range(times))

        def refusing(*arguments, **options):
            if next(refusals, None) is None:
                return real(*arguments, **options)
            error = PermissionError(13, "It is in use")
            error.winerror = code
            raise error

        monkeypatch.setattr(Path, method, refusing)
        monkeypatch.setattr(files.time, "sleep", lambda seconds: None)
        (tmp_path / "held.txt").write_text("old")
        return tmp_path / "held.txt"

    return held


def contents(folder):
    return {file.name: file.read_text() for file in folder.iterdir()}


@pytest.mark.parametrize("method", CHANGES)
def test_a_file_that_is_held_for_a_moment_is_waited_for(held, tmp_path, method):
    change, expected = CHANGES[method]
    change(held(method, times=5))
    assert contents(tmp_path) == expected


@pytest.mark.parametrize("method", CHANGES)
@pytest.mark.parametrize(("times", "code"), [(1000, 32), (1, None)])
def test_a_lasting_refusal_names_the_file_and_loses_nothing(held, tmp_path, method, times, code):
    with pytest.raises(InputError, match=r"held\.txt.*open in another program"):
        CHANGES[method][0](held(method, times, code))
    assert contents(tmp_path) == {"held.txt": "old"}
