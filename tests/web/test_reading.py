"""Seeing how an upload is read, changing that, and answering questions. All scores are simulated."""

import html
import re

import numpy as np
import pytest
from playwright.sync_api import expect

import calib
from calib.sheets.writing import workbook_bytes
from tests.sessions import SIGNED, STANDARD, rater
from tests.web.pages import BYTES, SETTINGS, file, finished, form, press, propose, send, text

HERE = "/sessions/day"
FILE = f"{HERE}/sheets/file?name=PAR.csv"
LOTTERY = np.random.default_rng(3).permutation(STANDARD)


def table(columns, first="Case"):
    rows = zip(range(1, len(STANDARD) + 1), *columns.values(), strict=True)
    return "\n".join(",".join(map(str, row)) for row in [[first, *(f'"{c}"' for c in columns)], *rows])


def day(root, **columns):
    (root / "day").mkdir()
    (root / "day" / "session.toml").write_text(SETTINGS)
    (root / "day" / "PAR.csv").write_text(table({"Standard": STANDARD, "Ana": rater(0), **columns}))
    return root / "day"


def roles(response, kind="column"):
    """What each control says now, by its heading."""
    found = re.findall(rf'aria-label="Role of {kind} \w+, ([^"]*)">\s*<option[^>]*>([^<]*)', response.text)
    return {html.unescape(label): now for label, now in found}


def option(response, about, words):
    control = re.search(rf"{re.escape(about)}.*?</select>", response.text, re.DOTALL)[0]
    return html.unescape(re.search(rf'value="([^"]*)">{words}<', control)[1])


def button(response, words):
    return html.unescape(re.search(rf'name="look" value="([^"]*)">{words}<', response.text)[1])


def verdicts(folder):
    return {one.name: one.verdict for one in calib.check(folder).trainees}


def test_a_role_is_tried_before_it_is_saved_and_logged(client, root):
    folder = day(root, Ben=rater(1), Cy=rater(2))
    calib.run(folder, pdf=False)
    shown = client.get(FILE)
    assert roles(shown) == {"Case": "Case", "Standard": "Standard"} | dict.fromkeys(
        ("Ana", "Ben", "Cy"), "Trainee"
    )

    tried = propose(client, shown, "roles", say=option(shown, "column D, Ben", "Leave out"), look="")
    assert roles(tried)["Ben"] == "Not read (set by you)"
    assert "not saved yet. With it, there would be 2 trainees" in text(tried)
    assert (folder / "session.toml").read_text() == SETTINGS

    saved = send(client, tried, "roles")
    assert list(verdicts(folder)) == ["Ana", "Cy"]
    assert any(one.by == SIGNED["by"] and "Ben" in one.summary for one in calib.log_entries(folder))
    send(client, saved, "roles", say=option(saved, "column D, Ben", "As calib finds"))
    assert list(verdicts(folder)) == ["Ana", "Ben", "Cy"]


@pytest.mark.parametrize(
    ("answer", "people"), [("answer 1", ["Ana", "Ben", "Lot, Z"]), ("answer 2", ["Ana", "Ben"])]
)
def test_a_question_is_answered_with_two_clicks_and_no_typing(client, root, answer, people):
    folder = day(root, Ben=rater(1), **{"Lot, Z": LOTTERY})
    assert verdicts(folder)["Lot, Z"] == "review"
    propose(client, propose(client, f"{HERE}/findings", answer), "confirm")
    assert list(verdicts(folder)) == people
    assert not [one for one in calib.check(folder).open_findings if one.kind == "question"]
    assert "Lot, Z" in calib.log_entries(folder)[-1].reason


def test_what_stops_all_verdicts_is_answered_where_it_is_shown(client, root):
    folder = day(root)
    (folder / "PAR.csv").rename(folder / "scores.csv")
    assert "The scores are for “PAR”" in text(client.get(f"{HERE}/"))
    send(client, f"{HERE}/", "answer 1")
    assert verdicts(folder) == {"Ana": "pass"}


def test_one_answer_serves_everyone_s_sheet(client, root):
    folder = day(root)
    (folder / "PAR.csv").unlink()
    for name, scores in {"Standard": STANDARD, "Ana": rater(0), "Ben": rater(1)}.items():
        (folder / f"{name} - PAR.csv").write_text(table({"Alter": [9, 11, 14] * 10, "Punkte": scores}))
    assert "Leave out “Alter”" in text(client.get(f"{HERE}/"))
    send(client, f"{HERE}/", "answer 1")
    assert verdicts(folder) == {"Ana": "pass", "Ben": "pass"}
    assert client.get(f"{HERE}/sheets/file?name=Ana - PAR.csv").status_code == 200


def test_a_file_that_was_left_unread_can_be_read_again(client, root):
    folder = day(root)
    (folder / "Ana Roe - PAR.csv").write_text(table({"Score": rater(1)}))
    send(client, f"{HERE}/findings", "answer 2")
    assert verdicts(folder) == {"Ana": "pass"}
    shown = client.get(f"{HERE}/sheets/file?name=Ana Roe - PAR.csv")
    send(client, propose(client, shown, "roles", look=button(shown, "Read it again")), "roles")
    assert "Ana Roe" in verdicts(folder)


@pytest.mark.parametrize("said", ["[", '[["title", ["x"], ""]]', '[["standard", [], "PAR.csv"]]'])
def test_a_garbled_statement_saves_nothing(client, root, said):
    folder = day(root)
    assert "Nothing was saved" in text(propose(client, FILE, "roles", say=said))
    assert (folder / "session.toml").read_text() == SETTINGS


def test_a_refusal_in_an_analysis_is_answered_by_a_button(client):
    counts = b"Case,A,B,C\n1,4,1,0\n2,0,5,0\n3,1,1,3\n4,5,0,0\n5,0,2,3\n"
    asked = propose(client, "/analyses/new/agree", "ask", {"source.new": file("c.csv", counts)}, look="")
    assert "Every case adds up to 5" in text(asked)
    answered = propose(client, asked, "ask", look=button(asked, "They are counts"))
    assert (form(answered, "ask")["layout"], "adds up to" in text(answered)) == ("counts", False)
    assert roles(answered) == {"Case": "Case", "A": "Count", "B": "Count", "C": "Count"}
    assert "Fleiss" in text(finished(client, propose(client, answered, "ask").request.path))


def answers_table(people=30):
    rng = np.random.default_rng(5)
    scores = np.clip(np.round(rng.normal(3, 1, (people, 1)) + rng.normal(0, 0.8, (people, 4))), 1, 5)
    rows = [[f"P{n}", *map(int, row), int(row.sum())] for n, row in enumerate(scores)]
    return [["ID", "Q1", "Q2", "Q3", "Q4", "Zork"], *rows]


def test_the_tab_and_the_roles_of_an_analysis_table_are_chosen_in_the_form(client):
    book = workbook_bytes({"Pilot": answers_table(20), "Main": answers_table()})
    asked = propose(client, "/analyses/new/irt", "ask", {"responses.new": file("b.xlsx", book)}, look="")
    assert "Several sheets hold a table" in text(asked)
    shown = propose(client, asked, "ask", say=option(asked, 'id="file-1-1-tab"', "Main"), look="")
    items = dict.fromkeys(("Q1", "Q2", "Q3", "Q4"), "Item")
    assert roles(shown) == {"ID": "Names", **items, "Zork": "Summary, not read"}
    fewer = propose(client, shown, "ask", say=option(shown, "column F, Zork", "Leave out"), look="")
    assert {name: form(fewer, "ask")[name] for name in ("tab", "ignore")} == {
        "tab": "responses=Main",
        "ignore": "Zork",
    }


def test_a_roster_is_shown_and_its_names_are_pointed_out(client, root):
    folder = day(root)
    roster = file("list.csv", b"Nom,Matricule,Ville\nAna,41,Lyon\nBen,57,Nice\n")
    shown = propose(client, f"{HERE}/settings", "trainees", roster_file=roster)
    assert set(roles(shown).values()) == {"Not known yet"}
    for about, words in (("column A, Nom", "Names"), ("column B, Matricule", "IDs")):
        shown = propose(client, shown, "trainees", say=option(shown, about, words), look="")
    assert roles(shown) == {"Nom": "Names (set by you)", "Matricule": "ID (set by you)", "Ville": "Kept"}
    send(client, shown, "trainees")
    assert [(one.name, one.trainee.id) for one in calib.check(folder).trainees] == [
        ("Ana", "41"),
        ("Ben", "57"),
    ]


def test_in_a_browser_each_change_shows_at_once(page, served, look, root):
    folder = day(root, Ben=rater(1), Lot=LOTTERY)
    base = page.url.rstrip("/")
    page.goto(f"{base}{HERE}/findings")
    look("reading-findings")
    page.goto(base + FILE)
    look("reading-question")
    press(page, "Leave out “Lot”")
    expect(page.get_by_text("With it, there would be 2 trainees")).to_be_visible()
    page.get_by_label("Role of column D").select_option(label="Leave out")
    expect(page.get_by_text("With it, there would be 1 trainee")).to_be_visible()
    look("reading-unsaved")
    press(page, "Save how it is read")
    page.get_by_label("Reason").fill("Ben scored another set")
    press(page, "Save the change")
    expect(page.get_by_text("The change is logged")).to_be_visible()
    assert verdicts(folder) == {"Ana": "pass"}

    page.goto(f"{base}/analyses/new/agree")
    ratings = table({"Ana": rater(0), "Ben": rater(1), "Cy": rater(2)}).encode()
    page.get_by_label("Ratings: a file").set_input_files(
        {"name": "r.csv", "mimeType": BYTES, "buffer": ratings}
    )
    page.get_by_label("Role of column B").select_option(label="The standard")
    expect(page.locator("td.as-standard").first).to_have_text("Ana")
    expect(page.locator("[name=standard]")).to_have_value("Ana")
    look("reading-analysis")

    page.goto(f"{base}/new")
    roster = {"name": "list.csv", "mimeType": BYTES, "buffer": b"Nom,Ville\nAna,Lyon\nBen,Nice\n"}
    page.get_by_label("Add trainees from a spreadsheet").set_input_files(roster)
    page.get_by_label("Role of column A").select_option(label="Names")
    expect(page.locator("td.as-name").last).to_have_text("Ben")
    look("reading-roster")
    page.locator("[name=title]").fill("Autumn")
    press(page, "Start the session")
    expect(page.get_by_text("The session is ready.")).to_be_visible()

    page.goto(f"{base}{HERE}/sheets")
    page.locator("[name=files]").set_input_files(
        {"name": "Dee - PAR.csv", "mimeType": BYTES, "buffer": table({"Score": rater(4)}).encode()}
    )
    expect(page.locator(".roles td.as-case").first).to_have_text("Case")
    look("reading-upload")


def turned(rows):
    return "\n".join(",".join(map(str, line)) for line in zip(*rows, strict=True)).encode()


def test_a_table_of_answers_is_turned_in_the_form_and_gives_the_same_analysis(client, tmp_path):
    rows = [row[:5] for row in answers_table(60)]
    asked = propose(
        client, "/analyses/new/irt", "ask", {"responses.new": file("t.csv", turned(rows))}, look=""
    )
    shown = propose(
        client, asked, "ask", say=option(asked, "Direction", "A column for each respondent"), look=""
    )
    assert form(shown, "ask")["layout"] == "responses=across"
    assert (roles(shown)["P7"], roles(shown, "row")) == ("Respondent", dict.fromkeys(rows[0][1:], "Item"))
    result = finished(client, propose(client, shown, "ask", classes="1").request.path)
    (tmp_path / "plain.csv").write_bytes(turned(zip(*rows, strict=True)))
    expected = calib.analyse_items(tmp_path / "plain.csv", classes=1).to_json()["items"]
    address = re.search(r'href="([^"]*)">JSON<', result.text)[1]
    assert client.get(address).json["items"] == expected
    back = propose(client, shown, "ask", say=option(shown, "Direction", "As calib finds"), look="")
    assert form(back, "ask")["layout"] == ""


def test_experts_priors_that_run_across_are_refused_until_they_are_turned(client):
    rows = [["Expert", "mean", "sd"], ["Ana", -2.7, 1.4], ["Ben", -0.9, 1.1], ["Cy", 1.6, 2.5]]
    asked = propose(
        client, "/analyses/new/priors", "ask", {"answers.new": file("e.csv", turned(rows))}, look=""
    )
    assert ("No column holds an answer" in text(asked), "HEADING" in text(asked)) == (True, False)
    shown = propose(client, asked, "ask", say=option(asked, "Direction", "A column for each expert"), look="")
    assert "No column holds an answer" not in text(shown)
    assert (roles(shown)["Ben"], roles(shown, "row")["sd"]) == ("Expert", "Scores")


@pytest.mark.parametrize(
    ("words", "items"), [("A row for each item", "abc"), ("A column for each item", "wxyz")]
)
def test_the_direction_of_experts_ratings_is_as_it_is_said(client, words, items):
    ratings = file("r.csv", b",w,x,y,z\na,4,3,4,2\nb,3,4,4,1\nc,2,4,3,4\n")
    asked = propose(client, "/analyses/new/bid", "ask", {"experts.new": ratings}, look="")
    shown = propose(client, asked, "ask", say=option(asked, "Direction", words), look="")
    every = roles(shown) | roles(shown, "row")
    assert "".join(name for name, role in every.items() if role == "Item") == items
    assert "not clear" not in text(shown)


@pytest.mark.parametrize(("layout", "said"), [("across", "does not say how"), ("experts=across", "no table")])
def test_a_direction_that_fits_no_table_is_refused(layout, said, tmp_path):
    (tmp_path / "plain.csv").write_bytes(turned(zip(*answers_table(), strict=True)))
    with pytest.raises(calib.InputError, match=said):
        calib.analyse_items(tmp_path / "plain.csv", classes=1, layout=[layout])


def test_the_last_of_many_uploads_is_shown_and_changed_in_the_receipt(page, served, look, root):
    folder = day(root)
    names = ["Bo", "Cai", "Dee", "Eve", "Flo", "Gus", "Hal", "Ivy", "Jo", "Kit", "Lee", "Max"]
    sheets = {name: table({name: rater(at + 1)}) for at, name in enumerate(names)}
    sheets["Max"] = table({"Max": rater(20), "Ned": rater(21)})
    page.goto(f"{served.origin}{HERE}/sheets")
    page.locator("[name=files]").set_input_files(
        [
            {"name": f"{name} PAR.csv", "mimeType": BYTES, "buffer": own.encode()}
            for name, own in sheets.items()
        ]
    )
    expect(page.get_by_text("Added 12 files")).to_be_visible()
    page.get_by_text("What was read as what").click()
    page.get_by_role("link", name="Max PAR.csv").first.scroll_into_view_if_needed()
    page.get_by_label("Role of column C, Ned").select_option(label="Leave out")
    expect(page.get_by_text("With it, there would be 13 trainees")).to_be_visible()
    look("reading-receipt")
    page.locator("[data-keep=unsaved]").get_by_role("button", name="Save how it is read").click()
    page.get_by_label("Reason").fill("Ned was not there")
    press(page, "Save the change")
    expect(page.get_by_text("The change is logged")).to_be_visible()
    assert set(verdicts(folder)) == {"Ana", *names}
