"""Messages name no flag or command. Only the command line does, from their ways."""

import ast
import pickle
import re
from pathlib import Path

import pytest

from calib.errors import InputError
from calib.remedies import Notice, TakeStep, UseOption, UseSetting, with_directions

ROOT = Path(__file__).parents[1]
FOR_A_TERMINAL = re.compile(r"(?<![\w(<!{;-])--[a-z]{2}|\(--[a-z]+[^)]* |`calib |under \[")
# The guide inside an archive is for an auditor at a terminal, and so are the app's own start-up errors.
TERMINAL_ONLY = ("calib/cli/", "calib/remedies.py", "calib/web/server.py", "templates/archive/guide.html")


def texts(path):
    source = path.read_text("utf-8")
    if path.suffix != ".py":
        return [source]
    nodes = list(ast.walk(ast.parse(source)))
    docstrings = [node.value for node in nodes if isinstance(node, ast.Expr)]
    in_ways = [
        argument
        for node in nodes
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "TakeStep"
        for argument in node.args
    ]
    flags = [node.value for node in nodes if isinstance(node, ast.keyword) and node.arg == "flags"]
    skipped = set(map(id, docstrings + in_ways + [flag for listed in flags for flag in ast.walk(listed)]))
    return [n.value for n in nodes if isinstance(getattr(n, "value", None), str) and id(n) not in skipped]


def test_nothing_that_a_page_or_pdf_could_show_names_a_flag():
    files = [*ROOT.glob("calib/**/*.py"), *ROOT.glob("templates/**/*.html")]
    named = {path.relative_to(ROOT).as_posix(): path for path in files}
    found = [
        (name, text[max(match.start() - 40, 0) : match.end() + 20])
        for name, path in named.items()
        if not name.startswith(TERMINAL_ONLY)
        for text in texts(path)
        if (match := FOR_A_TERMINAL.search(text))
    ]
    assert found == []


@pytest.mark.parametrize(
    ("way", "words"),
    [
        (UseOption("min_kappa", "0.6"), "--min-kappa 0.6"),
        (UseSetting("round", "2", ("sheet", "a.csv")), 'round = 2 under [sheet."a.csv"] in session.toml'),
        (UseSetting("missing_codes"), "missing_codes in session.toml"),
        (TakeStep("exclude", "7"), "`calib amend SESSION --exclude 7`"),
    ],
)
def test_a_terminal_spells_the_way_out_also_from_another_process(way, words):
    error, notice = pickle.loads(pickle.dumps([InputError("Bad.", "Mend it.", way), Notice("Odd.", way)]))
    assert (error.message, str(error)) == ("Bad. Mend it.", f"Bad. Mend it. Use {words}.")
    assert (notice, with_directions(notice)) == ("Odd.", f"Odd. Use {words}.")
