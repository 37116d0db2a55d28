import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

START = Path(__file__).parents[1] / "scripts" / "start.py"


@pytest.fixture
def start(tmp_path):
    """The script's names, as in a fresh clone."""
    names = runpy.run_path(str(START))["main"].__globals__
    names["ROOT"] = tmp_path
    return names


@pytest.mark.parametrize(
    ("version", "chosen"),
    [((3, 9, 6), ">=3.11,<3.15"), ((3, 11, 0), "own"), ((3, 14, 2), "own"), ((3, 15, 0), ">=3.11,<3.15")],
)
def test_it_chooses_a_python_that_every_library_is_made_for(start, version, chosen):
    start["sys"] = SimpleNamespace(version_info=version, executable="own")
    assert start["python_to_use"]() == chosen


def test_pango_is_not_asked_for_on_windows_or_where_homebrew_has_it(start, tmp_path, monkeypatch):
    monkeypatch.setattr("ctypes.util.find_library", lambda name: None)
    start |= {"HOMEBREW_PANGO": tmp_path / "pango", "sys": SimpleNamespace(platform="darwin")}
    assert start["lacks_pango"]()
    start["sys"].platform = "win32"
    assert not start["lacks_pango"]()
    start["sys"].platform = "darwin"
    start["HOMEBREW_PANGO"].touch()
    assert not start["lacks_pango"]()
