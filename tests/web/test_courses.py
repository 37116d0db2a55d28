"""Practice, the next course, mail and who is qualified, as pages."""

import email.policy
import io
import re
import zipfile

import pytest
from PIL import Image
from playwright.sync_api import expect

import calib
from calib.day import output
from calib.report.pdf import PrintedPdf
from calib.session.folder import open_session
from tests.archive.tampering import run_and_seal
from tests.room.phones import room_session
from tests.sessions import par_session, rater
from tests.web.pages import SETTINGS, at_fault, click, file, press, send, text

ROSTER = "Name,ID,Email,Group\nAna Silva,A1,ana@example.org,Leeds\nBen Okoro,B2,,York\n"


def course(root, name="spring", settings=SETTINGS, sd=2):
    people = {"Ana Silva": rater(0, sd), "Ben Okoro": rater(1)}
    folder = par_session(root / name, people, f'{settings}valid_months = 1200\nroster = "roster.csv"\n')
    (folder / "roster.csv").write_text(ROSTER)
    return folder


@pytest.fixture
def sealed(root, tmp_path):
    run_and_seal(course(root, "first", SETTINGS.replace("2027", "2025")), tmp_path / "1.zip")
    run_and_seal(course(root, "second", SETTINGS.replace("2027", "2026"), sd=9), tmp_path / "2.zip")


def test_a_test_made_from_practice_warns_of_the_people_who_saw_it(client, root):
    course(root, settings=f"{SETTINGS}practice = true\n")
    made = send(client, "/sessions/spring/next", "next", title="Test", practice=None, trainees="Ana Silva")
    assert text(made).count("Ana Silva was shown the standard") == 1
    assert "Ana Silva was shown the standard" in text(client.get("/sessions/Test/"))
    settings = open_session(root / "Test").settings
    assert (settings.practice, settings.valid_months, settings.date) == (False, 1200, None)
    assert at_fault(send(client, "/sessions/spring/next", "next", trainees="Al\nAl")) == ["trainees"]


def test_the_drafts_are_offered_only_when_the_documents_are_current(client, root, monkeypatch):
    monkeypatch.setattr(output, "print_many", lambda many: [PrintedPdf(html.encode()) for html in many])
    folder = course(root)
    assert "not up to date" in text(client.get("/sessions/spring/mail"))
    assert client.get("/sessions/spring/mail/drafts.zip").status_code == 422
    calib.run(folder)
    assert "Ben Okoro. The roster has no email" in text(client.get("/sessions/spring/mail"))
    files = zipfile.ZipFile(io.BytesIO(client.get("/sessions/spring/mail/drafts.zip").data)).namelist()
    assert files == ["Ana-Silva.eml", "mail-merge.xlsx", "left-out.txt"]


def test_practice_is_started_from_the_form(client, root):
    send(client, "/new", "new", title="Morning", practice="on")
    assert open_session(root / "Morning").settings.practice


def test_a_signature_and_hours_reach_the_certificate_and_leave_with_the_trainer(client, root):
    calib.run(course(root), pdf=False)
    settings, certificate = (
        "/sessions/spring/settings",
        "/sessions/spring/trainee/certificate.html?name=Ana Silva",
    )
    Image.new("RGB", (40, 20), "navy").save(png := io.BytesIO(), "PNG")
    send(client, settings, "details", hours="6", signature=file("mine.png", png.getvalue()))
    page = client.get(certificate).text
    assert ("6 hours of" in page, '<img class="signature"' in page) == (True, True)
    assert "signature is removed" in text(send(client, settings, "details", trainer="Dr Other"))
    assert "<img" not in client.get(certificate).text


def test_who_is_qualified(client, sealed):
    shown = text(client.get("/register/qualified?group=leeds"))
    assert ("Failed since" in shown, "Ben" in shown) == (True, False)
    assert "no group" in text(client.get("/register/qualified?group=Hull"))
    assert client.get("/register/statement.pdf?who=A1").data.startswith(b"%PDF")


def test_the_pages_in_a_browser(root, sealed, page, look, served):
    course(root, "morning", 'title = "Morning"\npractice = true\n')
    click(page, "Register")
    click(page, "Who is qualified today?")
    look("qualified")
    click(page, "Sessions")
    click(page, "Spring")
    look("reused")
    click(page, "Mail the results")
    look("mail")
    page.go_back()
    click(page, "Start the next course")
    look("next-course")
    press(page, "Start the course")
    expect(page.get_by_text("PAR: given")).to_be_visible()


def test_the_links_are_mailed_alone_while_the_room_is_open(client, root):
    folder, address = room_session(root / "spring", ["Ana", "Ben"]), "/sessions/spring/mail?links=1"
    (folder / "roster.csv").write_text("Name,Email\nAna,ana@example.org\nBen,ben@example.org\n")
    assert "the room is not open" in text(client.get(address))
    with calib.open_room(folder, port=0) as room:
        page = client.get(address)
        assert ("work on this computer alone" in text(page), "Attached" in text(page)) == (True, False)
        offered = re.search(r'href="([^"]*)">Download the drafts', page.text)[1]
        drafts = zipfile.ZipFile(io.BytesIO(client.get(offered).data))
        for name in ("Ana", "Ben"):
            draft = email.message_from_bytes(drafts.read(f"{name}.eml"), policy=email.policy.default)
            assert re.findall(r"http\S+", draft.get_body().get_content()) == [room.links[name]]
            assert list(draft.iter_attachments()) == []


def test_every_choice_of_a_rule_can_be_read_in_full(root, page, served):
    course(root)
    page.goto(f"{served.origin}/sessions/spring/rules")
    cut_off = """() => {
        document.querySelectorAll("details").forEach((one) => (one.open = true));
        return [...document.querySelectorAll("select")].filter((one) => {
            const given = one.offsetWidth;
            one.style.width = "max-content";
            return one.offsetWidth > given;
        }).map((one) => one.name);
    }"""
    assert page.evaluate(cut_off) == []
