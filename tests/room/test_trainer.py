"""Opening and closing, links, results, and the record."""

import io
import zipfile
from urllib.parse import urlsplit

import pypdf
import pytest

import calib
from calib.errors import InputError
from tests.room.phones import Phone, room_session
from tests.sessions import SIGNED, STANDARD, par_session, rater, verdicts


def test_links_survive_a_restart_but_not_closing(folder):
    with calib.open_room(room_session(folder), port=0) as room:
        links = room.links
        Phone(links["Ana"]).score(rater(), most=2)
        with pytest.raises(InputError, match="open already"):
            calib.open_room(folder)
    with calib.open_room(folder) as room:
        assert (room.links, calib.room_links(folder), room.notes) == (links, links, [])
        calib.close_room(folder)
        assert room.wait(10)
        with pytest.raises(ConnectionError):
            Phone(links["Ana"])
    assert calib.room_links(folder) == {}
    with calib.open_room(folder) as room:
        assert (Phone(links["Ana"]).status, Phone(room.links["Ana"]).case) == (404, 3)


@pytest.mark.parametrize("options", [{"host": ""}, {"public_url": "http://a.example"}, {"port": 70000}])
def test_a_room_that_cannot_open_stays_closed(folder, options):
    with pytest.raises(InputError):
        calib.open_room(room_session(folder), **options)
    assert calib.room_links(folder) == {}
    calib.open_room(folder, port=0).stop()


def test_the_command_acts_on_a_running_room(opened, folder, cli, tmp_path):
    links = opened()
    Phone(links["Ana"]).score(rater(), most=2)
    new = cli("room", folder, "--replace-link", "ana", "--json").json["links"]["ana"]
    assert (Phone(links["Ana"]).status, Phone(new).case) == (404, 3)

    late = cli("room", folder, "--add", "Di Late", "--id", "7", "--json").json["links"]["Di Late"]
    assert Phone(late).finish(rater(3))[0] == 6
    assert Phone(links["Ben"]).case == 11
    assert cli("room", folder, "--add", "di late").status == 2
    assert [list(row.values()) for row in cli("room", folder, "--board", "--json").json["trainees"]] == [
        ["Ana", "scoring", 2, 30, None],
        ["Ben", "scoring", 0, 30, None],
        ["Cy", "not joined", 0, 30, None],
        ["Di Late", "handed in", 30, 30, "pass"],
    ]
    slips = tmp_path / "slips.html"
    assert cli("room", folder, "--links", "--slips", slips, "--json").json["links"]["Ana"] == new
    assert (new in slips.read_text("utf-8"), slips.read_text("utf-8").count("<svg")) == (True, 4)

    assert cli("room", folder, "--reopen", "7").status == 2
    assert cli("room", folder, "--reopen", "7", "--by", "Lead", "--reason", "Wrong cast").status == 0
    assert cli("room", folder, "--release", "--json").json["released"]
    assert not cli("room", folder, "--close", "--json").json["open"]
    assert cli("room", folder, "--release").status == 2


def test_a_late_arrival_in_a_session_without_a_roster(opened, folder):
    par_session(folder, {"Ana": rater(0)})
    opened()
    Phone(calib.add_late_arrival(folder, "Ben")).finish(rater(1))
    assert verdicts(calib.check(folder)) == {"Ana": "pass", "Ben": "pass"}


def test_results_wait_for_their_release_and_are_their_own(opened, folder):
    held, low, high = rater(2), STANDARD.argmin(), STANDARD.argmax()
    held[low], held[high] = held[high], held[low]
    scores = {"Ana Silva": rater(0), "Ben Okoro": rater(1, 12), "Cyrus Held": held}
    *links, idle = opened([*scores, "Diana Idle"]).values()
    ana, ben, cy = phones = list(map(Phone, links))
    for phone, own in zip(phones, scores.values(), strict=True):
        phone.finish(own)
        assert phone.open(f"{phone.path}/report.html").status == 404
    calib.release_results(folder)

    ana.open().follow("Open your certificate")
    [issued] = [entry for entry in calib.log_entries(folder) if entry.kind == "issued"]
    assert issued.code in ana.text
    assert ana.headers["Content-Security-Policy"].startswith("sandbox")
    ana.open().follow("Download your certificate as a PDF")
    assert issued.code in pypdf.PdfReader(io.BytesIO(ana.content)).pages[0].extract_text()
    assert "Ben Okoro" in ben.open().follow("Open your report").text
    assert ben.open(f"{ben.path}/certificate.html").status == 404
    assert "still checking" in cy.open().text
    assert cy.open(f"{cy.path}/report.html").status == 404
    assert Phone(f"{idle}/report.html").status == 404
    for phone, own in zip(phones, scores, strict=True):
        assert not any(name in page for name in {*scores, "Diana"} - {own} for page in phone.seen)


def test_a_reopened_sheet_is_logged_sealed_and_verified_with_no_link_in_the_record(opened, folder, tmp_path):
    links = opened(["Ana"])
    phone = Phone(links["Ana"])
    phone.finish(rater())
    [sheet] = (folder / "phones").iterdir()
    first = sheet.read_bytes()
    correction = calib.correct_score(folder, "Ana", 2, 21, **SIGNED)
    with pytest.raises(InputError, match="rests on this sheet"):
        calib.reopen_sheet(folder, "Ana", **SIGNED)
    calib.undo(folder, correction.number, **SIGNED)

    entry = calib.reopen_sheet(folder, "Ana", by="Lead", reason="Wrong cast")
    assert (entry.by, entry.reason, entry.summary) == (
        "Lead",
        "Wrong cast",
        "Ana's sheet is reopened for scoring",
    )
    assert verdicts(calib.check(folder)) == {"Ana": "incomplete"}
    phone.open().follow("Case 1").press("Review", {"PAR score": rater()[0] + 1}).press("Hand in")

    calib.run(folder, pdf=False)
    calib.seal(folder, out=tmp_path / "sealed.zip")
    assert calib.verify(tmp_path / "sealed.zip", signer=calib.signing_key().fingerprint).exit_status == 0
    with zipfile.ZipFile(tmp_path / "sealed.zip") as archive:
        contents = list(map(archive.read, archive.namelist()))
    assert first in contents
    contents += [
        path.read_bytes() for path in folder.rglob("*.*") if path.is_file() and ".room" not in path.parts
    ]
    token = urlsplit(links["Ana"]).path.rpartition("/")[2]
    assert len(token) == 32
    assert not any(token.encode() in content for content in contents)


def test_notes_on_cases_reach_no_document_of_a_test_and_change_no_code(opened, folder):
    phone = Phone(opened()["Ana"])
    phone.finish(rater())
    code = calib.check(folder).trainee("Ana").certificate.code
    with (folder / "session.toml").open("a") as settings:
        settings.write('[index.PAR.notes]\n1 = "Impacted canine"')
    calib.release_results(folder)
    assert code in phone.open().follow("Open your certificate").text
    phone.open().follow("Open your report")
    assert not any("Impacted" in page for page in phone.seen)


def test_withdrawing_a_reopening_puts_the_first_sheet_back(opened, folder):
    phone = Phone(opened()["Ana"])
    phone.finish(rater())
    entry = calib.reopen_sheet(folder, "Ana", **SIGNED)
    phone.open().follow("Case 1").press("Review", {"PAR score": "100"})
    calib.undo(folder, entry.number, **SIGNED)
    assert "You have handed in" in phone.open().text
    assert verdicts(calib.check(folder))["Ana"] == "pass"


def test_a_short_test_from_a_phone_is_sealed_and_verified(opened, folder, tmp_path):
    cases = len(Phone(opened(["Ana"], "short_test = true")["Ana"]).finish(rater()))
    calib.run(folder, pdf=False)
    assert f"{cases} of 30" in (folder / "output/Ana/Ana-certificate.html").read_text("utf-8")
    calib.seal(folder, tmp_path / "sealed.zip")
    assert calib.verify(tmp_path / "sealed.zip", signer=calib.signing_key().fingerprint).exit_status == 0
