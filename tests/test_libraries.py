import subprocess
import sys

import pytest

from calib.archive import software
from calib.errors import InputError
from calib.sheets.formats.text import read_text

ABSENT = ["clevercsv", "h5py", "numba", "pymc", "pytensor", "weasyprint"]


def calib_without_them(folder, *arguments):
    program = f"import sys; sys.modules.update(dict.fromkeys({ABSENT})); from calib.cli import main; main()"
    return subprocess.run(
        [sys.executable, "-c", program, *arguments], capture_output=True, text=True, cwd=folder
    )


def test_a_day_is_run_and_sealed_without_them(tmp_path):
    for command in (
        "demo day --no-pdf",
        "seal day --out day.zip",
        "key --out a.pub",
        "verify day.zip --signer a.pub",
    ):
        done = calib_without_them(tmp_path, *command.split())
        assert done.returncode == 0, done.stderr


def test_an_instrument_needs_pymc_only_for_its_sampler(tmp_path):
    calib_without_them(tmp_path, "demo", "study", "--example", "instrument")
    assert "Reliability: 0." in calib_without_them(tmp_path, "bid", "study/responses.csv").stdout
    done = calib_without_them(tmp_path, "bid", "study/responses.csv", "--sampler", "nuts")
    assert done.returncode == 2
    assert "needs the library pymc" in done.stderr


def test_a_separator_in_doubt_is_not_guessed(monkeypatch):
    monkeypatch.setitem(sys.modules, "clevercsv", None)
    with pytest.raises(InputError, match="needs the library clevercsv"):
        read_text(b"Case;Ana\n1;2,5\n", "scores.csv")


def test_a_seal_lists_only_the_libraries_that_are_there(monkeypatch):
    monkeypatch.setitem(sys.modules, "pymc", None)
    assert {"numpy", "pymc"} & software.in_use().keys() == {"numpy"}
