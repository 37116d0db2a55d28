"""Verify and Register, as an auditor uses them."""

import io

import openpyxl
import pytest
from playwright.sync_api import expect

import calib
from calib.api import archive as archive_api
from calib.api.keys import signing_key
from tests.archive.tampering import SETTINGS, members, run_and_seal, write_zip
from tests.sessions import par_session, rater
from tests.web.pages import at_fault, click, dropped, file, press, send, text

LONG = "Wolfeschlegelsteinhausenbergerdorff-Featherstonehaugh"


@pytest.fixture
def archives(root, tmp_path):
    """One as it was sealed, and one that was changed."""
    people = {"Chloé Roy": rater(0), "Emre Yıldız": rater(3), LONG: rater(4)}
    good = run_and_seal(par_session(root / "spring", people, SETTINGS), tmp_path / "good.zip").path
    return good, write_zip(tmp_path / "changed.zip", members(good) | {"README.html": b""})


def test_a_key_file_and_a_fingerprint_must_match(client, archives):
    def verified(fingerprint):
        key = file("trainer.pub", signing_key().public_key.encode())
        archive = file("a.zip", archives[0].read_bytes())
        return send(client, "/verify", "verify", archive=archive, key_file=key, signer=fingerprint)

    refused = verified("SHA256:" + "A" * 43)
    assert (at_fault(refused), "do not match" in refused.text) == (["signer"], True)
    assert "The archive is verified" in verified(signing_key().fingerprint).text


def test_every_archive_is_verified_once_even_if_two_have_one_name(client, archives, monkeypatch):
    calls, real = [], archive_api.verify_archive
    monkeypatch.setattr(archive_api, "verify_archive", lambda *a, **k: calls.append(a) or real(*a, **k))
    for paths, said in [
        (archives[:1], "The archive is verified"),
        (archives, "1 of 2 archives did not pass"),
    ]:
        calls.clear()
        sent = [file("a.zip", path.read_bytes()) for path in paths]
        page = send(client, "/verify", "verify", archive=sent, signer=signing_key().fingerprint)
        assert (said in page.text, len(calls)) == (True, len(paths))
    assert client.get(f"{page.request.path}/verification.pdf").data.startswith(b"%PDF")
    registered = text(send(client, page, "register"))
    assert ("in the register already" in registered, "Not imported" in registered) == (True, True)


def test_the_seal_page_shows_the_fingerprint(client, archives):
    assert calib.verify(archives[0]).signer.fingerprint in text(client.get("/sessions/spring/seal"))


def test_verdicts_the_register_and_its_export_search_alike(client, archives):
    code = calib.find_certificates(person="Emre")[0].code
    for typed in ("Yildiz, emre", code[:6].lower()):
        for address in (f"/register?person={typed}", f"/sessions/spring/?find={typed}"):
            shown = text(client.get(address))
            assert ("Emre Yıldız" in shown, "Chloé" in shown) == (True, False), address
    assert "register.xlsx?person=chloe" in client.get("/register?person=chloe").text
    book = openpyxl.load_workbook(io.BytesIO(client.get("/register/register.xlsx?person=chloe").data))
    assert [tab.max_row for tab in book] == [2, 2]


def test_dropped_archives_and_the_register_in_a_browser(page, look, archives):
    click(page, "Verify")
    dropped(page, "h1", {path.name: path.read_bytes() for path in archives})
    page.get_by_label("Or paste the key").fill(signing_key().fingerprint)
    press(page, "Verify")
    expect(page.get_by_text("1 of 2 archives did not pass")).to_be_visible()
    look("verified-several")
    click(page, "changed.zip")
    expect(page.get_by_text("Changed: README.html")).to_be_visible()
    click(page, "Register")
    look("register-long-name")
    page.set_viewport_size({"width": 360, "height": 800})
    assert page.locator(".scroll").evaluate("table => table.scrollWidth <= table.clientWidth")
    click(page, LONG)
    look("person-long-name")
