"""What the roster says of each person."""

import datetime

import pytest

import calib
from calib.errors import InputError
from calib.sheets.roster import read_roster
from calib.sheets.writing import workbook_bytes
from tests.sessions import par_session, rater

SETTINGS = 'roster = "roster.xlsx"\ndate = 2027-01-04\nvalid_months = 12\n'


def session(folder, first, second=None, settings=SETTINGS):
    par_session(folder, {"Ana": rater(0), "Ben": rater(1), "Cy": rater(2, bias=14)}, settings)
    rows = [
        ["Ana", "A1", "Leeds", first],
        ["Ben", "B2", "leeds ", second],
        ["Cy", "C3", "York", "2026-02-01"],
    ]
    (folder / "roster.xlsx").write_bytes(workbook_bytes({"Roster": [["Name", "ID", "Group", "Date"], *rows]}))
    return folder


@pytest.mark.parametrize(
    "typed",
    [datetime.date(2026, 8, 31), "2026-08-31", "31 August 2026", "Aug 31st, 2026", "31/08/2026", "8/31/2026"],
)
def test_each_person_has_their_own_date_and_expiry(tmp_path, typed):
    people = calib.check(session(tmp_path, typed)).to_json()["trainees"]
    assert [(one["group"], one["date"], one["certificate_expires"]) for one in people] == [
        ("Leeds", "2026-08-31", "2027-08-31"),
        ("Leeds", "2027-01-04", "2028-01-04"),
        ("York", "2026-02-01", None),
    ]


def test_the_rest_of_the_column_tells_the_day_from_the_month(tmp_path):
    ana = calib.check(session(tmp_path, "03/04/2026", "25/04/2026")).trainees[0]
    assert ana.certificate.printed.date == datetime.date(2026, 4, 3)


@pytest.mark.parametrize("typed", ["03/04/2026", "soon", "2026-02-30", "0226-03-01", 46000])
def test_a_bad_date_names_its_cell(tmp_path, typed):
    with pytest.raises(InputError) as refused:
        calib.check(session(tmp_path, typed))
    assert (refused.value.file, refused.value.cell) == ("roster.xlsx", "D2")


def test_method_version_1_keeps_the_sessions_date_and_so_its_codes(tmp_path):
    settings = f'id = "day"\nmethod_version = 1\n{SETTINGS}'
    with_dates, without = (
        calib.check(session(tmp_path, typed, settings=settings)).trainees[0].certificate
        for typed in ("last May", None)
    )
    assert with_dates == without
    assert without.printed.date == datetime.date(2027, 1, 4)


def test_a_person_has_an_address_for_mailing():
    [ana] = read_roster("roster.csv", b"Name,E-mail,Organization\nAna,ana@example.org,Dental School")
    assert (ana.email, ana.organisation) == ("ana@example.org", "Dental School")
