"""A whole day of scoring on phones, in a browser."""

import os
import re
from contextlib import ExitStack
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from PIL import Image
from playwright.sync_api import expect

import calib
from tests.room.phones import Phone, room_session
from tests.room.test_scoring import BY_PARTS, PARTS, PARTS_TAB
from tests.sessions import STANDARD, rater
from tests.web.pages import click, downloaded, press, send

SMALL = {"width": 320, "height": 600}
CASES = STANDARD[:10]


@pytest.fixture
def phones(browser):
    faults = []
    with ExitStack() as contexts:

        def phone(link, **options):
            context = contexts.enter_context(browser.new_context(viewport=SMALL, **options))
            context.on("weberror", lambda error: faults.append(error.error))
            context.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
            context.on("request", lambda sent: sent.headers.get("referer") and faults.append(sent.url))
            page = context.new_page()
            page.goto(link)
            return page

        yield phone
    assert faults == []


def look_at(phone, name):
    if pictures := os.environ.get("CALIB_SCREENSHOTS"):
        phone.screenshot(path=Path(pictures, f"phone-{name}.png"), full_page=True)
    assert phone.evaluate("document.documentElement.scrollWidth") <= SMALL["width"], name
    found = Axe().run(phone, options={"resultTypes": ["violations"]}).response["violations"]
    assert [(one["id"], one["nodes"][0]["html"]) for one in found] == [], name


def open_scoring(page, served, folder):
    page.goto(f"{served.origin}/sessions/{folder.name}/")
    click(page, "Phones")
    expect(page.get_by_text("network is not encrypted")).to_be_visible()
    page.get_by_label("This computer only").check()
    page.get_by_text("More options").click()
    page.get_by_label("Port").fill("0")
    press(page, "Open scoring")
    expect(page.get_by_text("Scoring is open")).to_be_visible()
    return calib.room_links(folder)


def score(phone, scores, cases):
    """By the keyboard alone."""
    for case in cases:
        expect(phone.get_by_role("heading", level=1)).to_have_text(f"Case {case}")
        phone.wait_for_load_state()
        expect(phone.get_by_label("PAR score")).to_be_focused()
        phone.keyboard.type(f"{scores[case - 1]:g}")
        phone.keyboard.press("Enter")


def hand_in(phone):
    press(phone, "Hand in")
    expect(phone.get_by_role("heading", name="You have handed in")).to_be_visible()


def test_a_day_on_phones(root, served, page, look, phones):
    tabs = {"PAR": [["Case", "Standard"], *enumerate(CASES.tolist(), 1)]}
    folder = room_session(root / "spring", ["Ana", "Ben"], tabs=tabs)
    page.goto(f"{served.origin}/sessions/spring/phones")
    look("phones-open")
    links = open_scoring(page, served, folder)
    scores = {"Ana": rater(0, standard=CASES), "Ben": rater(1, 3, 20, CASES), "Cy": rater(2, standard=CASES)}
    assert downloaded(page, "Slips with QR codes")["buffer"].startswith(b"%PDF")

    def row(name):
        return page.get_by_role("row").filter(has_text=name)

    ana, ben = phones(links["Ana"]), phones(links["Ben"], java_script_enabled=False)
    ana.get_by_label("PAR score").fill("129")
    expect(ana.get_by_text("129 is outside the range 0 to 128.")).to_be_visible()
    look_at(ana, "impossible")
    ana.get_by_label("PAR score").fill("")
    score(ana, scores["Ana"], [1, 2])
    expect(ana.get_by_role("heading", level=1)).to_have_text("Case 3")
    ana.wait_for_load_state("networkidle")
    expect(row("Ana")).to_contain_text("2 of 10")

    ana.context.set_offline(True)
    score(ana, scores["Ana"], [3, 4])
    expect(ana.get_by_role("heading", level=1)).to_have_text("Case 5")
    ana.keyboard.type(f"{scores['Ana'][4]:g}")
    expect(ana.get_by_role("status")).to_contain_text("Not sent yet")
    look_at(ana, "offline")
    context = ana.context
    ana.close()  # as a phone does to a page while it sleeps
    assert calib.room_board(folder).rows[0].scored == 2
    context.set_offline(False)
    ana = context.new_page()
    ana.goto(links["Ana"])
    expect(row("Ana")).to_contain_text("5 of 10")
    expect(ana.get_by_label("PAR score")).to_have_value(f"{scores['Ana'][2]:g}")
    press(ana, "Review")
    click(ana, "Go on scoring")
    score(ana, scores["Ana"], range(6, 11))
    expect(ana.get_by_text("You have finished")).to_be_visible()
    look_at(ana, "review")
    hand_in(ana)
    expect(row("Ana")).to_contain_text("Pass")

    score(ben, scores["Ben"], [*range(6, 11), *range(1, 6)])
    hand_in(ben)
    expect(row("Ben")).to_contain_text("Fail")
    look("phones-board")

    click(page, "Add a late arrival")
    page.get_by_label("Name").fill("Cy")
    press(page, "Add and show their link")
    cy = phones(page.get_by_role("link", name="/s/").inner_text())
    score(cy, scores["Cy"], [3])
    click(page, "← The room")
    click(page, "Ben")
    look("phones-person")
    page.get_by_label("Reason").fill("Scored the wrong casts")
    press(page, "Reopen the sheet")
    expect(page.get_by_text("The sheet is reopened")).to_be_visible()
    ben.reload()
    hand_in(ben)

    click(page, "← The room")
    press(page, "Release the results")
    expect(page.get_by_text("released to all")).to_be_visible()
    click(ana, "Look again")
    look_at(ana, "results")
    click(ana, "Open your certificate")
    expect(ana.get_by_text(calib.check(folder).trainee("Ana").certificate.code)).to_be_visible()

    click(page, "View for the projector")
    expect(page.get_by_text("2 of 3")).to_be_visible()
    assert not re.search(r"\b(Ana|Ben|Cy|Pass|Fail)\b", page.content())
    look("phones-projector")
    page.go_back()
    click(page, "Close the room")
    expect(page.get_by_text("Not handed in yet: Cy")).to_be_visible()
    press(page, "Close the room")
    expect(page.get_by_role("button", name="Open scoring")).to_be_visible()
    cy.get_by_label("PAR score").fill("1")
    expect(cy.get_by_role("status")).to_contain_text("Not sent yet")
    judged = calib.check(folder).scores["PAR"].trainees
    assert {one.name: own.values.ravel().tolist() for one, own in judged.items()} == {
        name: scores[name] for name in links
    }


def test_practice_on_a_phone(root, served, page, look, phones):
    tabs = PARTS_TAB | {"IOTN DHC": [["Case", "Standard"], *((case, 1 + case % 5) for case in range(1, 13))]}
    settings = 'practice = true\n[index.PAR.notes]\n1 = "Measure to the most prominent incisor."'
    folder = room_session(root / "morning", ["Ana"], settings, tabs)
    (folder / "cases").mkdir()
    Image.new("RGB", (600, 300), "#c9b8a0").save(folder / "cases" / "1.png")
    ana = phones(open_scoring(page, served, folder)["Ana"])
    assert ana.get_by_role("img").evaluate("picture => picture.naturalWidth") == 600
    ana.get_by_label(PARTS[0]).focus()
    for key in "1\n2\n0\n0\n3\n1\n1":
        ana.keyboard.press("Enter" if key == "\n" else key)
    expect(ana.locator("output")).to_have_text("27")
    ana.get_by_role("radio", name="4").check()
    expect(ana.get_by_role("status").last).to_have_text("Saved")
    look_at(ana, "components")
    press(ana, "Save and compare")
    expect(ana.get_by_role("row", name="Overjet").get_by_role("cell").nth(1)).to_have_text(
        str(BY_PARTS[0][4])
    )
    look_at(ana, "feedback")
    click(page, "View for the projector")
    page.get_by_role("link", name="1", exact=True).click()
    expect(page.get_by_role("row", name="27")).to_be_visible()
    assert "Ana" not in page.content()
    look("phones-spread")


def test_notes_are_set_under_rules_and_a_link_is_replaced(root, client):
    folder = room_session(root / "spring", settings="practice = true\n[index.PAR]")
    rules = client.get("/sessions/spring/rules")
    field = re.search(r'<textarea[^>]* name="([^"]*notes)"', rules.text)[1]
    name = re.findall(r'name="form" value="([^"]*)"', rules.text.partition(field)[0])[-1]
    send(client, rules, name, {field: "1: Look twice."})
    send(client, "/sessions/spring/phones", "open", host="127.0.0.1", port="0")
    old = calib.room_links(folder)["Ana"]
    new = re.search(
        r'href="(http[^"]*)"', send(client, "/sessions/spring/phones/person?name=Ana", "replace").text
    )
    assert Phone(old).status == 404
    assert "Look twice." in Phone(new[1]).press("Save and compare", {"PAR score": "9"}).text
    send(client, "/sessions/spring/phones/close", "close")
    assert calib.room_links(folder) == {}
