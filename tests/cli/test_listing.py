import pkgutil
import subprocess
import sys
from importlib import import_module

import calib.cli
from calib.cli.listing import COMMANDS, commands_in

NESTED = {"register"}  # its commands lie under another


def first_sentence(text):
    return text.partition(". ")[0].removesuffix(".") + "."


def test_every_command_is_listed_with_its_module_and_its_own_summary():
    modules = {one.name for one in pkgutil.iter_modules(calib.cli.__path__)} - NESTED
    found = {
        name: (module, command.get_short_help_str(100))
        for module in modules
        if hasattr(import_module(f"calib.cli.{module}"), "app")
        for name, command in commands_in(module).items()
    }
    assert found == {name: (module, first_sentence(text)) for name, (module, text) in COMMANDS.items()}


def loaded_by(*arguments):
    probe = (
        "import atexit, sys, calib.cli;"
        "atexit.register(lambda: print(*sys.modules, file=sys.stderr));"
        f"calib.cli.main({list(arguments)})"
    )
    return set(subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True).stderr.split())


def test_a_command_is_loaded_only_when_it_is_asked_for():
    modules = {f"calib.cli.{module}" for module, _ in COMMANDS.values()}
    assert "calib.cli.listing" in (loaded := loaded_by("--help")) and not loaded & modules
    assert loaded_by("irt", "--help") & {*modules, "numpy"} == {"calib.cli.irt"}
    assert "numpy" not in loaded_by("plan", "--help") | loaded_by("simulate", "--help")


def test_starting_a_session_loads_no_statistics_library(tmp_path):
    loaded = loaded_by("new", str(tmp_path / "day"), "--no-pdf")
    assert (tmp_path / "day" / "session.toml").exists() and "scipy.special" not in loaded
