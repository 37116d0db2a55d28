"""Each person's own date, and the figures of their rule, from the roster to the register."""

import datetime

import calib
from calib.api.register import find_certificates, find_people
from calib.archive.register.report import drift_charts
from calib.sheets.roster import read_roster
from tests.archive.tampering import run_and_seal
from tests.session.test_people import session
from tests.session.test_protocols import ITEMS, SCALE, long_table
from tests.sessions import write_session


def test_a_persons_own_date_reaches_the_register_and_not_their_resit(tmp_path):
    folder = session(tmp_path / "day", "2026-08-31")
    run_and_seal(folder, folder.with_suffix(".zip"))
    assert [(one.name, str(one.date), str(one.expires)) for one in find_certificates()] == [
        ("Ana", "2026-08-31", "2027-08-31"),
        ("Ben", "2027-01-04", "2028-01-04"),
    ]
    [attempt] = find_people("C3")[0].attempts
    assert (attempt.date, attempt.group) == (datetime.date(2026, 2, 1), "York")
    calib.new_resit(tmp_path / "again", folder, pdf=False)
    assert [one.others for one in read_roster(tmp_path / "again" / "roster.xlsx")] == [{"Group": "York"}]


def test_a_persons_record_has_the_figures_that_decided(tmp_path):
    for year, given in ((2026, [1, 1, 3, 4]), (2027, [2, 1, 1, 4])):
        tabs = long_table("Scale", ITEMS, {"Standard": [[3, 1, 1, 4]], "Ana": [given]})
        folder = write_session(
            tmp_path / str(year), tabs, f'date = {year}-01-04\nroster = "roster.csv"{SCALE}'
        )
        (folder / "roster.csv").write_text("Name,ID\nAna,A1")
        run_and_seal(folder, folder.with_suffix(".zip"))
    [ana] = find_people("A1")
    assert [attempt.row()[-1] for attempt in ana.attempts] == [
        "scores within 50%, critical misses 1",
        "scores within 100%, critical misses 0",
    ]
    assert [chart.y.label for chart in drift_charts(ana)] == ["Scores within", "Critical misses"]
