"""The manual's commands, code and settings are run as written, and nothing is left undocumented."""

import functools
import json
import re
import runpy
import shlex
import shutil
from itertools import chain
from pathlib import Path

import pytest

import calib
from calib.day import output
from calib.report import pages, pdf
from calib.session.findings import FindingKind
from calib.session.indices import Component
from calib.session.settings import TABLES, Settings, parse_settings

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "example_sessions"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), *sorted(EXAMPLES.glob("*/README.md"))]
BLOCK = re.compile(r"<!-- In a folder with (.*?) -->|^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
# The web app runs until it is stopped, and has tests of its own.
NOT_RUN = ("calib serve",)


def named(page):
    return page.relative_to(ROOT).as_posix()


def copy_here(source):
    shutil.copytree(source, ".", dirs_exist_ok=True) if source.is_dir() else shutil.copy(source, ".")


def a_certificate_code():
    """What CODE stands for: the last trainee's, so that the first stays free for other examples."""
    results = json.loads(min(Path().glob("*/output/results.json")).read_text("utf-8"))
    return next(filter(None, (trainee["certificate_code"] for trainee in results["trainees"][::-1])))


@pytest.mark.parametrize("page", [page for page in PAGES if "```" in page.read_text("utf-8")], ids=named)
def test_the_examples_run(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # Other tests print real PDFs.
    monkeypatch.setattr(output, "print_many", lambda many: [pdf.PrintedPdf(html.encode()) for html in many])
    monkeypatch.setattr(pages, "print_pdf", lambda html: pdf.PrintedPdf(html.encode()))
    if page.parent.parent == EXAMPLES:
        copy_here(page.parent)
    names, certificate_code = {}, functools.cache(a_certificate_code)
    for files, language, code in BLOCK.findall(page.read_text("utf-8")):
        for file in files.split():
            copy_here(EXAMPLES / file)
        if language == "python":
            exec(code, names)
        elif language == "toml":
            parse_settings(code.encode())
        elif language != "text":
            for line in code.replace("\\\n", "").splitlines():
                if line.startswith("calib ") and not line.startswith(NOT_RUN):
                    words = shlex.split(line, comments=True)[1:]
                    outcome = cli(
                        *(certificate_code() if one == "CODE" else one for one in words), typed="q\n"
                    )
                    assert outcome.status == 0, f"{line}\n{outcome.err}"


@pytest.mark.parametrize("model", [Settings, Component, *TABLES.values()], ids=lambda model: model.__name__)
def test_every_setting_is_documented(model):
    page = (ROOT / "docs" / "settings.md").read_text("utf-8")
    assert [key for key in model.model_fields if not re.search(rf"`\[?{key}\b", page)] == []


def test_every_kind_of_finding_is_documented():
    page = (ROOT / "docs" / "calibration-day.md").read_text("utf-8")
    assert [kind for kind in FindingKind.__args__ if f"`{kind}`" not in page] == []


@pytest.mark.parametrize("example", ["own-sheets", "anthropometry"])
def test_every_key_of_a_sessions_json_is_documented(example):
    results = calib.check(EXAMPLES / example).to_json()
    judged = [one for trainee in results["trainees"] for one in trainee["indices"].values()]
    criteria = [criterion for one in judged for criterion in one["criteria"]]
    lists = [results[key] for key in ("trainees", "findings", "sheets")]
    parts = [results, results["session"], *results["teams"].values(), *judged, *criteria, *chain(*lists)]
    page = (ROOT / "docs" / "json.md").read_text("utf-8")
    assert {key for part in parts for key in part if f"`{key}`" not in page} == set()


def test_the_index_lists_every_page():
    index = (ROOT / "docs" / "README.md").read_text("utf-8")
    assert [page.name for page in (ROOT / "docs").glob("*.md") if f"({page.name})" not in index] == [
        "README.md"
    ]


def test_the_references_are_current():
    for path, text in runpy.run_path(ROOT / "scripts" / "write_reference.py")["pages"]():
        assert path.read_text("utf-8") == text, "Run scripts/write_reference.py"


@pytest.mark.parametrize("page", PAGES, ids=named)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings], (
                target
            )
