"""A session's forms, sent as a browser without scripts would."""

import html
import re

import pytest

import calib
from calib.api.demo import copy_example
from calib.session.folder import open_session
from calib.session.gathering import gather
from calib.sheets.writing import workbook_bytes
from calib.workspace.sessions import example_sessions
from tests.sessions import SIGNED, STANDARD, edit, par_session, rater, sheet, verdicts
from tests.web.pages import at_fault, file, form, send, spring, text

HERE = "/sessions/spring"


@pytest.fixture
def folder(root):
    return spring(root)


def decisions(folder):
    return [entry.kind for entry in calib.log_entries(folder) if entry.by]


@pytest.mark.parametrize("example", example_sessions())
def test_the_verdicts_are_the_command_lines(client, root, cli, example):
    expected = cli("check", copy_example(root / "day", example), "--json").json
    rows = re.findall(r'<tr><th scope="row">(.*?)</tr>', client.get("/sessions/day/").text, re.DOTALL)
    for row, trainee in zip(rows, expected["trainees"], strict=True):
        assert trainee["name"] in html.unescape(row)
        assert (trainee["certificate_code"] or "–") in row
        assert re.findall(r'class="badge[^>]*>\W*(\w+)', row) == [
            one["verdict"].capitalize() for one in trainee["indices"].values()
        ]
    for finding in expected["findings"]:
        assert "Your decision" in client.get(f"/sessions/day/findings/{finding['id']}").text


@pytest.mark.parametrize(
    ("typed", "field"),
    [
        ({"title": ""}, "title"),
        ({"PAR.tolerance": "-1"}, "PAR.tolerance"),
        ({"ICON.max_bias": "two"}, "ICON.max_bias"),
        ({"trainees": "Ana\nana"}, "trainees"),
        ({"cases": "5000"}, "cases"),
        ({"use.own-measured": "on"}, "own-measured.name"),
        ({"use.own-measured": "on", "own-measured.name": "Depth"}, "own-measured.tolerance"),
        (
            {"use.own-measured": "on", "own-measured.name": "PAR", "own-measured.tolerance": "2"},
            "own-measured.name",
        ),
    ],
)
def test_an_error_is_beside_its_cause_and_nothing_typed_is_lost(client, root, typed, field):
    typed = {"title": "Spring", "trainer": "Dr Who", "PAR.max_rms": "5", "trainees": "Ana\nBen"} | typed
    response = send(client, "/new", "new", typed)
    assert (response.status_code, at_fault(response), list(root.iterdir())) == (422, [field], [])
    assert form(response, "new").items() >= typed.items()


def test_a_roster_outlives_an_error_elsewhere_in_the_form(client, root):
    roster = file("class.csv", b"Name,ID\nAna,17\nBen,18\n")
    refused = send(client, "/new", "new", trainees="Cy", roster_file=roster)
    own = {"use.own-graded": "on", "own-graded.name": "Wear", "own-graded.categories": "none, mild, severe"}
    send(client, refused, "new", own | {"own-graded.min_kappa": "0.7"}, title="Spring")
    judged = calib.check(root / "Spring")
    assert [(one.name, one.trainee.id) for one in judged.trainees] == [
        ("Cy", None),
        ("Ana", "17"),
        ("Ben", "18"),
    ]
    assert judged.indices["Wear"].min_kappa == 0.7


def test_a_double_click_acts_once(client, root, folder):
    opened = client.get(f"{HERE}/corrections"), client.get("/new")
    for _ in range(2):
        assert "Logged as entry" in send(client, opened[0], "exclude", SIGNED, case="3").text
        send(client, opened[1], "new", title="Autumn")
    assert (decisions(folder), sorted(one.name for one in root.iterdir())) == (
        ["exclude"],
        ["Autumn", "spring"],
    )


@pytest.mark.parametrize(
    ("choice", "in_use"),
    [("replace", ["Dev"]), ("discard", ["Ana", "Ben", "Cy"]), ("both", ["Ana", "Ben", "Cy", "Dev"])],
)
def test_an_upload_never_overwrites_in_silence(client, folder, choice, in_use):
    earlier, new = (folder / "scores.xlsx").read_bytes(), workbook_bytes({"PAR": sheet({"Dev": rater(3)})})
    asked = send(client, f"{HERE}/", "upload", files=[file("Scores.xlsx", new), file("notes.docx", b"x")])
    assert "notes.docx was not added" in asked.text
    assert (folder / "scores.xlsx").read_bytes() == earlier
    send(client, asked, choice)
    assert list(verdicts(calib.check(folder))) == in_use
    assert {earlier, new} <= {path.read_bytes() for path in folder.rglob("*.xlsx")}


def test_a_file_that_stops_the_verdicts_is_explained_and_settled_in_the_app(client, folder):
    rows = "".join(f"{case},{score}\n" for case, score in enumerate(rater(3), 1))
    stopped = send(
        client, f"{HERE}/", "upload", files=file("Dev.csv", f"Index:,Wear\nCase,Score\n{rows}".encode())
    )
    assert "There are no verdicts" in stopped.text
    assert "session.toml" not in stopped.text
    send(client, f"{HERE}/sheets/file?name=sheets/Dev.csv", "reading", index="PAR")
    assert verdicts(calib.check(folder))["Dev"] == "pass"
    aside = send(client, f"{HERE}/sheets", "aside sheets/Dev.csv")
    assert "Dev" not in verdicts(calib.check(folder))
    send(client, aside, "back")
    assert (folder / "sheets" / "Dev.csv").exists()


def grid(scores):
    return {f"score|{case}||": f"{score:g}" for case, score in enumerate(scores, 1)}


def test_a_day_on_paper_alone(client, root):
    send(client, "/new", "new", {"use.ICON": None}, title="spring")
    send(client, f"{HERE}/type?index=PAR&whose=standard", "grid", grid(STANDARD))
    page = client.get(f"{HERE}/type?index=PAR&trainee=Dev&first_case=12")
    assert next(name for name in form(page, "grid") if name.startswith("score")) == "score|12||"
    send(client, page, "grid", grid(rater(3, bias=1)))
    agreement = calib.check(root / "spring").trainee("Dev").indices["PAR"].agreement
    assert agreement.bias == pytest.approx((rater(3, bias=1) - STANDARD).mean())


@pytest.mark.parametrize(
    ("example", "index", "query"),
    [("own-sheets", "PAR", "&components=on"), ("own-sheets", "IOTN DHC", ""), ("probing-depth", None, "")],
)
def test_a_typed_copy_of_the_standard_agrees_with_it(client, root, example, index, query):
    folder = copy_example(root / "spring", example)
    papers = gather(open_session(folder)).named(index)
    page = client.get(f"{HERE}/type?index={papers.name}&trainee=Dev{query}")
    copied = {
        f"score|{'|'.join(spot[:3])}": papers.standard.text(spot)
        for spot in papers.standard.cells
        if spot.round == 1
    }
    offered = form(page, "grid")
    send(client, page, "grid", {name: score for name, score in copied.items() if name in offered})
    agreement = calib.check(folder).trainee("Dev").indices[papers.name].agreement
    assert agreement.exact_agreement == 1 if papers.index.graded else agreement.largest == 0


def test_a_second_tab_undoes_nothing(client, folder):
    details, scores = client.get(f"{HERE}/settings"), client.get(f"{HERE}/type?index=PAR&trainee=Dev")
    send(client, f"{HERE}/settings", "details", issuer="The school")
    send(client, details, "details", trainer="Dr Who")
    settings = open_session(folder).settings
    assert (settings.issuer, settings.trainer) == ("The school", "Dr Who")
    refused = send(client, details, "text", text='title = "Mine"')
    assert (at_fault(refused), form(refused, "text")["text"]) == (["text"], 'title = "Mine"')

    send(client, f"{HERE}/type?index=PAR&trainee=Dev", "grid", grid(rater(3)))
    refused = send(client, scores, "grid", grid(rater(4, 12)))
    assert form(refused, "grid").items() >= grid(rater(4, 12)).items()
    assert verdicts(calib.check(folder))["Dev"] == "pass"


def test_everything_that_amend_and_decide_do(client, folder):
    def logged(address, name, **fields):
        response = send(client, f"{HERE}/{address}", name, SIGNED, **fields)
        assert "Logged as entry" in response.text, text(response)
        return verdicts(calib.check(folder))

    finding = calib.check(folder).findings[0]
    assert at_fault(send(client, f"{HERE}/findings/{finding.id}", "settle", do="dismiss")) == ["reason"]
    assert logged(f"findings/{finding.id}", "settle", do="dismiss")["Cy"] == "fail"
    assert logged("log", "undo")["Cy"] == "review"
    assert logged(f"findings/{finding.id}", "settle", do="accept")["Cy"] == "pass"
    logged("corrections", "standard", case="1", value=str(STANDARD[0] + 1))
    logged("corrections", "exclude", case="2")
    assert logged("corrections", "score", trainee="Ana", case="3", blank="on")["Ana"] == "incomplete"
    assert logged("corrections", "ruling", trainee="Ben", verdict="pass")["Ben"] == "pass"
    code = calib.run(folder, pdf=False).assessment.trainee("Cy").certificate.code
    logged("corrections", "revoke", code=code)
    assert decisions(folder) == [
        "dismiss",
        "undo",
        "repair",
        "standard",
        "exclude",
        "score",
        "ruling",
        "revoke",
    ]


def test_an_unreadable_cell_leads_to_its_own_correction(client, folder):
    edit(folder, "C8", "2O")
    finding = next(one for one in calib.check(folder).findings if one.kind == "unreadable")
    link = re.search(r'href="([^"]*)">Correct the score', client.get(f"{HERE}/findings/{finding.id}").text)[1]
    refused = send(client, link.replace("&amp;", "&"), "score", SIGNED, value="999")
    assert (at_fault(refused), form(refused, "score")["case"]) == (["value"], "7")
    assert send(client, refused, "score", value=str(rater(0)[6])).request.path == f"{HERE}/findings"
    assert verdicts(calib.check(folder))["Ana"] == "pass"


@pytest.mark.parametrize(
    ("name", "fields", "people"),
    [("enrol", {}, ["Anna", "Ben", "Cy", "Ana"]), ("rename", {"meant": "Anna"}, ["Anna", "Ben", "Cy"])],
)
def test_someone_who_is_not_on_the_roster(client, folder, name, fields, people):
    send(client, f"{HERE}/settings", "trainees", trainees="Anna\nBen\nCy")
    finding = next(one for one in calib.check(folder).findings if one.kind == "unlisted")
    send(client, f"{HERE}/findings/{finding.id}", name, fields)
    judged = calib.check(folder)
    assert list(verdicts(judged)) == people
    assert "unlisted" not in [one.kind for one in judged.findings]


def test_a_rule_is_changed_and_an_index_added(client, folder):
    send(client, f"{HERE}/rules", "rule PAR", {"PAR.tolerance": "2"})
    send(
        client,
        f"{HERE}/rules",
        "rule own-measured",
        {"own-measured.name": "Depth", "own-measured.tolerance": "1,5"},
    )
    judged = calib.check(folder)
    assert (verdicts(judged)["Ana"], judged.indices["Depth"].tolerance) == ("fail", 1.5)


@pytest.mark.parametrize(
    ("damaged", "content"), [("session.toml", "title = "), ("log.jsonl", "{}"), ("scores.xlsx", "PK")]
)
def test_every_page_of_a_broken_session_says_what_is_wrong(client, folder, damaged, content):
    (folder / damaged).write_text(content)
    assert client.get("/").status_code == 200
    for page in (
        "",
        "sheets",
        "findings",
        "corrections",
        "rules",
        "settings",
        "log",
        "seal",
        "type",
        "resit",
        "documents",
    ):
        assert damaged in text(client.get(f"{HERE}/{page}")), page


def test_a_file_that_is_brought_back_is_read_as_before(client, root):
    settings = '[sheet."scores.xlsx"]\nignore = ["Ben"]\n'
    folder = par_session(root / "kept", {"Ana": rater(0), "Ben": rater(1)}, settings)
    asked = client.post("/sessions/kept/sheets", data={"do": "aside", "file": "scores.xlsx"})
    assert "No trainee's scores will be left" in text(asked)
    send(client, asked, "confirm", SIGNED)
    assert "Ben" not in (folder / "session.toml").read_text()
    [held] = (folder / ".set-aside").iterdir()
    client.post("/sessions/kept/sheets", data={"do": "back", "held": held.name})
    assert [one.name for one in calib.check(folder).trainees] == ["Ana"]


def test_the_statement_and_the_settings_text_are_saved(client, folder):
    send(client, f"{HERE}/settings", "statement", blinding="Scored alone.")
    before = form(client.get(f"{HERE}/settings"), "text")["text"]
    send(client, f"{HERE}/settings", "text", text=f"valid_months = 6\n{before}")
    settings = open_session(folder).settings
    assert (settings.statement.blinding, settings.valid_months) == ("Scored alone.", 6)


def test_someone_unlisted_can_be_put_on_the_roster(client, folder):
    send(client, f"{HERE}/settings", "trainees", trainees="Ana; 1\nBen; 2")
    [unlisted] = (one for one in calib.check(folder).findings if one.kind == "unlisted")
    client.post(f"{HERE}/findings/{unlisted.id}", data={"do": "enrol"})
    people = [one.trainee for one in calib.check(folder).trainees]
    assert [(one.name, one.id, one.listed) for one in people] == [
        ("Ana", "1", True),
        ("Ben", "2", True),
        ("Cy", None, True),
    ]


def test_a_bad_setting_is_marked_at_its_field_without_its_key(client, folder):
    refused = send(client, f"{HERE}/settings", "details", valid_months="0")
    assert at_fault(refused) == ["valid_months"]
    assert "valid_months" not in re.search(r'class="problem".*', refused.text)[0].partition(">")[2]
    refused = send(client, f"{HERE}/rules", "rule PAR", {"PAR.min_sensitivity": "0.8"})
    assert at_fault(refused) == ["PAR.min_sensitivity"]


def test_a_remedy_is_a_link_to_the_page_that_does_it(client, folder):
    edit(folder, "B4", None)
    stopped = client.get(f"{HERE}/")
    assert f'href="{HERE}/corrections">Open Corrections<' in stopped.text
    assert "amend" not in text(stopped)
