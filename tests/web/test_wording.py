"""What the app and its documents show names no flag, command or setting. All scores are simulated."""

import html
import re
from typing import get_args
from urllib.parse import urlsplit

import pytest

import calib
from calib.remedies import COMMANDS
from calib.session.asking.declarations import SheetSettings
from calib.session.findings import FindingKind
from calib.session.indices import Index
from calib.session.settings import Settings
from calib.sheets.writing import workbook_bytes
from tests.sessions import STANDARD, rater
from tests.web.pages import SETTINGS, file, finished, propose, swapped
from tests.web.test_reading import LOTTERY, answers_table, table

KEYS = {key for model in (Settings, Index, SheetSettings) for key in model.model_fields}
VERBS = {command.split()[0] for command in COMMANDS.values()} - {"run", "check"}
TECHNICAL = re.compile(
    "|".join(
        [
            r"(?<![\w-])--[a-z][\w-]+",
            rf"`|\bcalib (?:{'|'.join(VERBS)}|run|check|seal|agree|bid|priors|cat|plan|new|serve)\b",
            r"\[(?:sheet|index|names)\b|in session\.toml",
            rf"\b(?:{'|'.join(key for key in KEYS if '_' in key)})\b",
            rf"""\b(?:{"|".join(KEYS)}) = ["\[{{]""",
        ]
    )
)
# The settings file itself is there to be edited by those who want to.
UNSEEN = re.compile(r"<(style|script|textarea)\b.*?</\1>|<[^>]*>", re.DOTALL)


def technical(page):
    shown = " ".join(html.unescape(UNSEEN.sub(" ", page)).split())
    return [shown[max(found.start() - 40, 0) : found.end() + 20] for found in TECHNICAL.finditer(shown)]


@pytest.mark.parametrize(
    "line",
    ["Use --ignore X.", "Use `calib amend`.", "Run calib verify.", "Set missing_codes.", 'layout = "x"'],
)
def test_each_kind_of_technical_word_is_noticed(line):
    assert technical(f"<p>{line}</p>")


def test_a_session_full_of_findings(client, root):
    folder = root / "day"
    folder.mkdir()
    scores = {
        "Standard": STANDARD,
        "Ana": rater(0),
        "Ben": swapped(rater(1)),
        "Cy": ["x", 999, "", *rater(2)[3:]],
        "Dee": rater(3, 12),
        "Lot": LOTTERY,
        "Anna Roe": rater(4),
        "Eve": rater(5),
    }
    (folder / "PAR.csv").write_text(table(scores))
    (folder / "Eve - PAR.csv").write_text(table({"Score": rater(6)}) + "\n77,12")
    (folder / "notes.txt").write_text("Room 4")
    (folder / "roster.csv").write_text("Name\nAna\nBen\nCy\nDee\nEve\nAnne Roe\nFemi")
    (folder / "session.toml").write_text(SETTINGS + 'roster = "roster.csv"\n')
    kinds = {one.kind for one in calib.run(folder, pdf=False).assessment.findings}
    assert len(kinds) > len(get_args(FindingKind)) / 3, kinds

    pages = {path: path.read_text("utf-8") for path in (folder / "output").rglob("*.html")}
    waiting = ["/sessions/day/"]
    while waiting:
        address = waiting.pop()
        pages[address] = page = client.get(address).text
        for link in map(html.unescape, re.findall(r'href="(/sessions/day/[^"#]*)', page)):
            path = urlsplit(link).path
            download = re.search(r"\.(pdf|zip|xlsx|html)$|/(original|output|handouts)", path)
            again = path.endswith(("corrections", "type", "preview")) and any(
                path in str(seen) for seen in (*pages, *waiting)
            )
            if not (download or again or link in pages or link in waiting):
                waiting.append(link)
    assert len(pages) > 30
    assert {address: found for address, page in pages.items() if (found := technical(page))} == {}


def csv(rows):
    return "\n".join(",".join(map(str, row)) for row in rows).encode()


WORDS = csv([["ID", "Q1", "Q2", "Q3"], *([n, "often", "never", "always"] for n in "abc")])
MISTAKES = {
    "agree": (
        "source",
        "r.csv",
        table({"Ana": rater(0), "Ben": rater(1), "Cy": rater(2), "Lot": LOTTERY}).encode(),
    ),
    "bid": ("responses", "r.csv", WORDS),
    "irt": ("responses", "r.xlsx", workbook_bytes({"Pilot": answers_table(), "Main": answers_table()})),
    "priors": ("answers", "r.csv", b"Expert,Guess\nAna,1\nBen,2"),
    "cat": ("bank", "r.csv", b"Item,Wording\nQ1,Pain"),
    "sitting": ("bank", "r.csv", b"Item,a,b1\nQ1,-,x"),
}


@pytest.mark.parametrize("kind", [*MISTAKES, "plan"])
def test_an_analysis_with_a_typical_mistake(client, kind):
    if kind == "plan":
        typed = {"index": "No such index"}
    else:
        field, name, content = MISTAKES[kind]
        typed = {f"{field}.new": file(name, content)}
        typed |= {"responses": "simulated item-bank/responses.csv"} if kind == "cat" else {}
    sent = propose(client, f"/analyses/new/{kind}", "ask", typed)
    refused = finished(client, sent.request.path) if sent.status_code == 200 else sent
    assert refused.status_code == 422
    assert technical(refused.text) + technical(client.get("/analyses/").text) == []
