"""`--no-skips`, tried on a small suite that skips in every way."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SKIPS_WHEN_RUN = """
import pytest

@pytest.fixture
def absent():
    pytest.skip("no fixture")

def test_fixture(absent): ...

@pytest.mark.skipif(True, reason="no mark")
def test_mark(): ...

def test_body():
    pytest.skip("no body")

@pytest.mark.xfail
def test_expected_failure():
    assert False

def test_sound(): ...
"""
SKIPS_WHEN_COLLECTED = "import pytest; pytest.importorskip('no_library')"


@pytest.mark.parametrize(
    ("options", "status", "summary"),
    [
        ([], 0, "1 passed, 4 skipped, 1 xfailed"),
        (["--no-skips", "--continue-on-collection-errors"], 1, "1 failed, 1 passed, 1 xfailed, 3 errors"),
        (["--no-skips", "-n", "1"], 1, "1 failed, 1 passed, 1 xfailed, 3 errors"),
    ],
    ids=["off", "on", "under xdist"],
)
def test_every_kind_of_skip_fails(tmp_path, options, status, summary):
    (tmp_path / "pytest.ini").write_text("[pytest]\ntestpaths = tests outside\n")
    for folder, source in ("tests", SKIPS_WHEN_COLLECTED), ("outside", SKIPS_WHEN_RUN):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / f"test_{folder}.py").write_text(source)
    shutil.copy(Path(__file__).with_name("conftest.py"), tmp_path / "tests")
    command = [sys.executable, "-m", "pytest", "-ra", *options]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, summary in done.stdout) == (status, True), done.stdout
    for reason in ("no fixture", "no mark", "no body", "no_library"):
        assert reason in done.stdout
