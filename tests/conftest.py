import io
import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest

# Tests run side by side, and BLAS threads only get in each other's way.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

ROOT = Path(__file__).parents[1]


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail whatever would be skipped")


def pytest_configure(config):
    # As a plugin it also sees the doctests in calib/, which the hooks of this file would not.
    if config.getoption("--no-skips"):
        config.pluginmanager.register(NoSkips())


class NoSkips:
    """Turns a skipped test or module into a failure that gives the reason for the skip."""

    @staticmethod
    def refuse(report):
        if report.skipped and not hasattr(report, "wasxfail"):
            path, line, reason = report.longrepr
            report.outcome, report.longrepr = "failed", f"{reason} ({path}:{line}), but --no-skips is set"
        return report

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self):
        return self.refuse((yield))

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_make_collect_report(self):
        return self.refuse((yield))


@pytest.fixture(scope="session")
def reference():
    folder = ROOT.parent / "shared" / "reference"
    if not folder.is_dir():
        pytest.skip("the reference data is not distributed with calib")
    return folder


@pytest.fixture(scope="session")
def examples():
    return ROOT / "example_sessions"


@pytest.fixture(autouse=True)
def calib_home(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("CALIB_HOME", str(home))
    return home


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out, parse_constant=pytest.fail)


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run a command in this process: `cli("run", path, "--json").json`."""
    from calib.cli import main

    def run(*arguments, typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Outcome(stopped.value.code or 0, *capsys.readouterr())

    return run
