"""Settings and Rules: what is said to be saved is saved, and the rest is refused."""

import datetime
import io

import pytest
from PIL import Image

import calib
from calib.session.folder import open_session
from calib.sheets.roster import read_roster
from calib.workspace import sessions
from tests.sessions import SIGNED, STANDARD, rater, sheet, verdicts
from tests.web.pages import SETTINGS, at_fault, file, form, send, spring, text
from tests.web.test_changes import as_csv, filled, hand_in, start, tabs, workbooks
from tests.web.test_forms import grid

HERE, DAY = "/sessions/spring", "/sessions/day"
CLASS = b"""Name,ID,email,organisation,group,date
Ana,17,a@example.org,"Ward 1; East",A,2027-03-12
Ben,18,,West,B,
"""
FURTHER = {
    "Ana": {"email": "a@example.org", "organisation": "Ward 1; East", "group": "A", "date": "2027-03-12"},
    "Ben": {"email": "", "organisation": "West", "group": "B", "date": ""},
}


@pytest.fixture
def folder(root):
    return spring(root)


def roster(folder):
    return {one.name: one for one in read_roster(folder / "roster.xlsx")}


def further(folder):
    return {name: one.others for name, one in roster(folder).items() if any(one.others.values())}


@pytest.mark.parametrize("field", ["PAR.tolerance", "PAR.range", "PAR.min_cases", "IOTN AC.min_kappa"])
def test_an_emptied_field_never_falls_back_to_a_built_in_value(client, folder, field):
    slot = field.partition(".")[0]
    assert at_fault(send(client, f"{HERE}/rules", f"rule {slot}", {field: ""})) == [field]
    assert at_fault(start(client, **{field: "", f"use.{slot}": "on"})) == [field]
    assert (folder / "session.toml").read_text() == SETTINGS


def test_a_criterion_of_the_trainers_own_can_be_emptied(client, folder):
    for typed in ("3", ""):
        send(client, f"{HERE}/rules", "rule PAR", {"PAR.max_bias": typed})
    assert open_session(folder).settings.index["PAR"].max_bias is None


def test_an_upload_gives_its_ids_and_columns_to_names_already_listed(client, root):
    start(client)
    send(client, f"{DAY}/settings", "trainees", roster_file=file("class.csv", CLASS))
    assert [one.id for one in roster(root / "day").values()] == ["17", "18"]
    assert further(root / "day") == FURTHER
    moved = send(client, f"{DAY}/settings", "trainees", roster_file=file("a.csv", b"Name,Group\nben,C\n"))
    assert 'group of Ben is now "C", in place of "B"' in text(moved)
    clash = send(client, f"{DAY}/settings", "trainees", roster_file=file("a.csv", b"Name,ID\nBen,19\n"))
    assert (at_fault(clash), roster(root / "day")["Ben"].id) == (["roster_file"], "18")


def test_every_column_outlives_every_edit(client, root):
    send(client, start(client, title="", roster_file=file("class.csv", CLASS)), "new", title="day")
    folder, shown = root / "day", form(client.get(f"{DAY}/settings"), "trainees")["trainees"]
    assert further(folder) == FURTHER
    send(client, f"{DAY}/settings", "trainees", trainees=shown.replace("Ben; 18", "Benn; ") + "\nCy")
    assert further(folder) == {"Ana": FURTHER["Ana"], "Benn": FURTHER["Ben"]}
    send(client, f"{DAY}/settings", "trainees", trainees="Benn\nDev\nAnna; 17")
    send(client, f"{DAY}/", "upload", files=as_csv("PAR.csv", sheet({"Anna": rater(1, 12), "Eve": rater(0)})))
    [unlisted] = (one for one in calib.check(folder).findings if one.kind == "unlisted")
    send(client, f"{DAY}/findings/{unlisted.id}", "enrol")
    assert list(roster(folder)) == ["Benn", "Dev", "Anna", "Eve"]
    assert further(folder) == {"Anna": FURTHER["Ana"], "Benn": FURTHER["Ben"]}
    calib.new_resit(root / "again", folder, pdf=False)
    assert further(root / "again")["Anna"] | {"date": "2027-03-12"} == FURTHER["Ana"]
    assert "date" not in further(root / "again")["Anna"]


@pytest.mark.parametrize("typed", ["Name; ID\nAna; 1; extra", 'Ana\n"Ben\nCy', "Ana\nBen\nCy\n*Dev"])
def test_a_list_that_would_lose_something_is_refused(client, folder, typed):
    assert at_fault(send(client, f"{HERE}/settings", "trainees", trainees=typed)) == ["trainees"]


def test_a_first_list_starts_with_those_who_have_sheets(client, folder):
    shown = form(client.get(f"{HERE}/settings"), "trainees")["trainees"]
    send(client, f"{HERE}/settings", "trainees", trainees=f"{shown}\nDev")
    assert list(roster(folder)) == ["Ana", "Ben", "Cy", "Dev"]


def test_a_first_upload_leaves_a_likely_misspelling_to_be_asked_about(client, folder):
    saved = send(
        client, f"{HERE}/settings", "trainees", roster_file=file("a.csv", b"Name,ID\nAnna,1\nDev,2\n")
    )
    assert list(roster(folder)) == ["Ben", "Cy", "Anna", "Dev"]
    assert "not on the list: Ana." in text(saved)


def test_the_roster_cannot_be_set_aside(client, root):
    start(client)
    assert "Set aside" not in client.get(f"{DAY}/sheets/file?name=roster.xlsx").text
    assert client.post(f"{DAY}/sheets", data={"do": "aside", "file": "roster.xlsx"}).status_code == 422
    assert list(roster(root / "day")) == ["Ana", "Ben"]


def test_a_logo_is_saved_with_the_details_shown_and_removed(client, folder):
    Image.new("RGB", (40, 20), "teal").save(picture := io.BytesIO(), "JPEG")
    details, certificate = f"{HERE}/settings", f"{HERE}/trainee/certificate.html?name=Ana"
    refused = send(client, details, "details", valid_months="0", logo=file("a.jpg", picture.getvalue()))
    assert "The logo was not saved" in refused.text
    saved = send(client, details, "details", issuer="School", logo=file("Crest.JPG", picture.getvalue()))
    assert 'class="logo" src="data:image/png' in saved.text
    assert '<img src="data:image/png' in client.get(certificate).text
    send(client, details, "details", no_logo="on")
    assert "<img" not in client.get(certificate).text


@pytest.mark.parametrize(
    ("name", "content"), [("a.gif", b"GIF89a"), ("a.png", b"\x89PNG"), ("a.svg", b"<svg"), ("a.svg", b"<p/>")]
)
def test_a_broken_logo_is_refused(client, folder, name, content):
    refused = send(client, f"{HERE}/settings", "details", issuer="School", logo=file(name, content))
    assert (at_fault(refused), (folder / "session.toml").read_text()) == (["logo"], SETTINGS)


@pytest.mark.parametrize("date", ["9999-12-31", "0027-03-12"])
def test_an_impossible_date_is_refused_by_every_route(client, root, folder, cli, date):
    assert at_fault(send(client, f"{HERE}/settings", "details", date=date)) == ["date"]
    assert at_fault(send(client, f"{HERE}/settings", "text", text=f"date = {date}")) == ["text"]
    assert at_fault(start(client, date=date)) == ["date"]
    with pytest.raises(calib.InputError, match="cannot be the day"):
        calib.check(folder, date=datetime.date.fromisoformat(date))
    for command in (("run", folder), ("new", root / "other")):
        assert "cannot be the day" in str(cli(*command, "--date", date, "--no-pdf"))
    assert [one.name for one in root.iterdir()] == ["spring"]


@pytest.mark.parametrize(
    ("stored", "repair"),
    [
        ("date = 9999-12-31\nvalid_months = 24", {"date": "2027-03-12"}),
        ('logo = "gone.png"', {"no_logo": "on"}),
    ],
)
def test_stored_settings_that_stop_the_session_are_repaired_in_the_form(client, folder, stored, repair):
    (folder / "session.toml").write_text(stored)
    assert "There are no verdicts until" in client.get(f"{HERE}/").text
    send(client, f"{HERE}/settings", "details", repair)
    assert verdicts(calib.check(folder))["Ana"] == "pass"


def test_settings_stay_reachable_after_a_fault_in_calib(client, folder, monkeypatch, caplog):
    monkeypatch.setattr(sessions, "assess", lambda session: 1 / 0)
    assert "Something went wrong" in send(client, f"{HERE}/settings", "details", issuer="School").text
    assert open_session(folder).settings.issuer == "School"
    assert "ZeroDivisionError" in caplog.text


def test_the_same_name_question_says_whose_each_file_is(client, root):
    start(client)
    for name, scores in (("Ana", rater(0)), ("Ben", [*rater(1)[:29], None])):
        content = filled(workbooks(client).read(f"{name}.xlsx"), scores)
        asked = text(send(client, f"{DAY}/", "upload", files=file("scores.xlsx", content)))
    assert "earlier file has 30 PAR scores, for Ana. The new file has 29 PAR scores, for Ben." in asked


def test_a_second_resit_is_made_only_when_asked_for(client, root, folder):
    calib.accept_repair(folder, calib.check(folder).findings[0].id, **SIGNED)
    send(client, f"{HERE}/resit", "resit", title="first")
    refused = send(client, f"{HERE}/resit", "resit", title="second")
    assert (at_fault(refused), '<a href="/sessions/first/">' in refused.text) == (["another"], True)
    send(client, refused, "resit", another="on")
    assert (root / "second").exists()


@pytest.mark.parametrize("unused", ["ICON", "Depth L/R"])
def test_an_index_with_a_typed_standard_is_removed_and_stays_so(client, root, unused):
    own = {"own-measured.name": unused, "own-measured.tolerance": "2", "use.own-measured": "on"}
    start(client, **({} if unused == "ICON" else own | {"use.ICON": None}))
    late = filled(workbooks(client).read("Ana.xlsx"), rater(0))
    standard = filled((root / "day" / "standard.xlsx").read_bytes(), STANDARD)
    send(client, f"{DAY}/type?index={unused}&whose=standard", "grid", grid(STANDARD + 7))
    assert "typed standard is set aside" in send(client, f"{DAY}/rules", "remove", slot=unused).text
    send(client, f"{DAY}/", "upload", files=[file("late.xlsx", late), file("standard.xlsx", standard)])
    judged = calib.check(root / "day")
    assert (list(judged.indices), verdicts(judged)["Ana"]) == (["PAR"], "pass")


def test_cases_are_edited_and_nobody_moves(client, root):
    start(client, cases="1-30")
    assert form(client.get(f"{DAY}/settings"), "cases")["cases"] == "1-30"
    assert "have 22 cases" in send(client, f"{DAY}/settings", "cases", cases="1-20, 41 to 42").text
    ben = [row[0] for row in tabs(workbooks(client).read("Ben.xlsx"))["ICON"][5:]]
    assert ben == [*range(16, 21), 41, 42, *range(1, 16)]
    assert len(tabs((root / "day" / "standard.xlsx").read_bytes())["PAR"][5:]) == 22


@pytest.mark.parametrize("typed", ["1-25", "30-1", "1-20, 15-30", "1-999999999", ""])
def test_cases_that_cannot_be_used_are_refused(client, root, typed):
    start(client)
    hand_in(client, root)
    assert at_fault(send(client, f"{DAY}/settings", "cases", cases=typed)) == ["cases"]


def test_a_session_is_hidden_and_listed_again_with_nothing_changed(client, folder):
    state = open_session(folder).state
    listed, _, hidden = send(client, f"{HERE}/settings", "hide").text.partition("<summary>Hidden sessions")
    assert (HERE in listed, HERE in hidden, open_session(folder).state) == (False, True, state)
    assert "<summary>Hidden sessions" not in send(client, f"{HERE}/settings", "show").text
