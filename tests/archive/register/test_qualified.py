import datetime
import io
import shutil
from pathlib import Path

import pytest
from pypdf import PdfReader

import calib
from calib.archive.register import register_file
from tests.archive.tampering import run_and_seal
from tests.sessions import SIGNED, par_session, rater

GOOD, POOR = 2, 9


def day(root, date, people, more="valid_months = 12"):
    """Each person is a name, an ID, a group, their own date and their SD."""
    scores = {name: rater(at, sd=sd) for at, (name, *_, sd) in enumerate(people)}
    folder = par_session(root / date, scores, f'title = "Day"\ndate = {date}\nroster = "r.csv"\n{more}')
    (folder / "r.csv").write_text("Name,ID,Group,Date\n" + "\n".join(",".join(one[:4]) for one in people))
    return folder


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    root = tmp_path_factory.mktemp("qualified")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CALIB_HOME", str(root / "home"))
        ann, bo, cy = ("Ann Lee", "A1", "Leeds", ""), ("Bo", "B2", "Leeds", ""), ("<Cy>", "C3", "York", "")
        di, ed, flo = ("Di", "D4", "York", ""), ("Ed", "", "", ""), ("Flo", "F6", "", "2027-05-01")
        first = day(root, "2027-03-12", [(*one, GOOD) for one in (ann, bo, cy, di, ed, flo)])
        calib.run(first, pdf=False)
        calib.revoke_certificate(first, calib.check(first).trainee("Di").certificate.code, **SIGNED)
        moved = ("Ann Lee", "A1", "York", "", GOOD)
        later = day(root, "2028-02-01", [moved, (*bo, POOR), (*ed, POOR)])
        practice = day(root, "2028-02-05", [(*cy, POOR), ("Gus", "G7", "", "", GOOD)], "practice = true")
        for folder in (later, practice, first):
            run_and_seal(folder, root / f"{folder.name}.zip")
    return root / "home"


@pytest.fixture(autouse=True)
def filled(home, calib_home):
    shutil.copy(home / "register.sqlite", calib_home)


def listed(cli, today, *options):
    people = cli("register", "qualified", "--today", today, "--json", *options).json["people"]
    return [(one["name"], one["until"], *["failed"] * one["failed_since"]) for one in people]


def test_each_person_and_index_once(cli):
    assert listed(cli, "2028-02-20") == [
        ("<Cy>", "2028-03-12"),
        ("Ann Lee", "2029-02-01"),
        ("Bo", "2028-03-12", "failed"),
        ("Ed", "2028-03-12"),
        ("Flo", "2028-05-01"),
    ]
    first = cli("register", "qualified", "--today", "2028-02-20", "--json").json["people"][0]
    assert (first["id"], first["index"]) == ("C3", "PAR")
    assert "Bo: Later failed PAR" in cli("register", "qualified", "--today", "2028-02-20").out


def test_the_day_bounds_both_ends(cli):
    assert listed(cli, "2027-03-11") == []
    assert listed(cli, "2027-04-01") == [(name, "2028-03-12") for name in ("<Cy>", "Ann Lee", "Bo", "Ed")]
    assert len(listed(cli, "2028-03-12")) == 5
    assert [one[0] for one in listed(cli, "2028-03-13")] == ["Ann Lee", "Flo"]


def test_a_namesakes_failure_is_a_doubt_until_it_is_vouched_for(cli):
    [ed] = [one for one in calib.find_qualified(today=datetime.date(2028, 2, 20)) if one.name == "Ed"]
    assert ed.notes[0].startswith("Someone of this name failed PAR")
    assert ("Ed", "2028-03-12", "failed") in listed(cli, "2028-02-20", "--same-name")


def test_by_index_and_group(cli):
    assert [one[0] for one in listed(cli, "2028-02-20", "--group", "york")] == ["<Cy>", "Ann Lee"]
    assert [one[0] for one in listed(cli, "2027-04-01", "--group", "Leeds")] == ["Ann Lee", "Bo"]
    assert len(listed(cli, "2028-02-20", "--index", "par")) == 5
    assert listed(cli, "2028-02-20", "--index", "ICON") == []
    assert "Leeds and York" in cli("register", "qualified", "--group", "Yrok").err


def test_those_who_have_recertified_are_not_expiring(cli):
    due = ["<Cy>", "Bo", "Ed"]
    assert [one[0] for one in listed(cli, "2028-02-20", "--expiring", "30")] == due
    assert [one.name for one in calib.find_certificates(expiring=30, today=datetime.date(2028, 2, 20))] == due
    assert "Ann Lee" in [
        one.name for one in calib.find_certificates(expiring=60, today=datetime.date(2028, 1, 20))
    ]


def test_the_statement_is_one_page_on_one_person(tmp_path):
    today = datetime.date(2028, 2, 20)
    [page] = PdfReader(
        io.BytesIO(calib.write_statement("B2", tmp_path, today=today).files[1].read_bytes())
    ).pages
    text = " ".join(page.extract_text().split())
    assert "12 March 2028" in text
    assert "Later failed PAR" in text
    assert not any(word in text for word in ("Ann", "bias"))
    revoked, odd = (
        calib.write_statement(who, tmp_path, today=today, pdf=False).files[0] for who in ("Di", "C3")
    )
    assert "no valid certificate" in revoked.read_text("utf-8")
    assert "<Cy>" not in odd.read_text("utf-8")
    code = calib.find_certificates(person="Ed")[0].code
    assert "failed" not in calib.write_statement(code, tmp_path, today=today, pdf=False).files[0].read_text(
        "utf-8"
    )
    with pytest.raises(calib.InputError, match="could be"):
        calib.write_statement("Ed", tmp_path)


def test_a_register_of_the_first_format_answers_too_and_is_completed_by_importing():
    formats = Path(__file__).parents[2] / "formats"
    shutil.copyfile(formats / "register-1.sqlite", register_file())
    [certificate] = calib.find_certificates()
    before = calib.find_qualified(today=certificate.date)
    assert [(one.name, one.until, one.group) for one in before] == [("Ann", certificate.expires, None)]
    [outcome] = calib.import_archives(formats / "archive-1.zip", signer=formats / "archive-1.pub")
    assert outcome.status == "known"
    assert calib.find_qualified(today=certificate.date) == before


def test_without_ids_a_name_is_listed_once_and_says_what_else_it_holds(tmp_path):
    for date in ("2027-06-01", "2028-01-10"):
        run_and_seal(day(tmp_path, date, [("Hal", "", "", "", GOOD)]), tmp_path / f"{date}.zip")
    earlier, later = calib.find_certificates(person="Hal")

    def hal(**options):
        found = calib.find_qualified(today=datetime.date(2028, 5, 20), **options)
        return [one for one in found if one.name == "Hal"]

    [line] = hal()
    assert (line.code, line.until) == (later.code, datetime.date(2029, 1, 10))
    [note] = line.notes
    assert f'{earlier.code} from "Day" on 1 June 2027' in note
    assert [one.code for one in hal(expiring=30)] == [earlier.code]  # he may be someone else
    assert hal(expiring=30, same_name=True) == []
    assert [one.notes for one in hal(same_name=True)] == [[]]
