import pytest

import calib
from calib import InputError
from tests.archive.tampering import run_and_seal
from tests.sessions import SIGNED, STANDARD, edit, par_session, rater, verdicts

SETTINGS = "# Ours\nvalid_months = 24\n"


@pytest.fixture
def day(tmp_path):
    folder = par_session(tmp_path / "day", {"Ana": rater(0), "Ben": rater(1, 9)}, SETTINGS)
    calib.run(folder, pdf=False)
    return folder


def edits(folder):
    calib.run(folder, pdf=False)
    return [entry for entry in calib.log_entries(folder) if entry.kind == "edit"]


def test_settings_are_logged_key_by_key_with_the_verdicts_that_moved(day, cli):
    (day / "session.toml").write_text("valid_months = 6\n[index.PAR]\ntolerance = 40\n")
    [entry] = edits(day)
    assert entry.details[:2] == ("valid_months: 24 → 6", "index.PAR.tolerance: 12 → 40")
    assert entry.summary.endswith("1 verdict changed: Ben on PAR, from fail to pass")
    assert cli("amend", day, "--undo", entry.number, "--by", "Lead", "--reason", "Wrong file").status == 0
    assert (day / "session.toml").read_text() == SETTINGS
    assert edits(day) == [entry]


def test_an_index_is_logged_as_added_only_if_the_session_lacked_it(day):
    (day / "session.toml").write_text(SETTINGS + "[index.PAR]\ntolerance = 13\n")
    assert edits(day)[-1].details == ("index.PAR.tolerance: 12 → 13",)
    (day / "session.toml").write_text(SETTINGS)
    assert edits(day)[-1].details == ("index.PAR.tolerance: 13 → 12",)
    (day / "session.toml").write_text(SETTINGS + "[index.ICON]\n")
    assert "indices: PAR → ICON, PAR" in edits(day)[-1].details


def test_a_sheet_is_logged_score_by_score_and_can_be_put_back(day, tmp_path):
    before = (day / "scores.xlsx").read_bytes()
    par_session(day, {"Ana": rater(0), "Ben": rater(2)})
    [entry] = edits(day)
    differing = [
        f"Ben's PAR score for case {case}: {old:g} → {new:g}"
        for case, (old, new) in enumerate(zip(rater(1, 9), rater(2), strict=True), 1)
        if old != new
    ]
    assert list(entry.details) == [*differing, "Ben on PAR, from fail to pass"]
    assert f"and {len(differing) - 20} more" in entry.summary
    calib.undo(day, entry.number, **SIGNED)
    assert (day / "scores.xlsx").read_bytes() == before
    assert verdicts(calib.check(day))["Ben"] == "fail"
    sealed = run_and_seal(day, tmp_path / "a.zip")
    assert [one.kind for one in calib.verify(sealed.path).decisions] == ["edit", "undo"]


def test_withdrawing_one_setting_keeps_later_changes_and_overrules_none(day):
    for text in (
        "valid_months = 6\n",
        'valid_months = 6\nissuer = "A"\n',
        'valid_months = 6\nissuer = "B"\n',
    ):
        (day / "session.toml").write_text(text)
        logged = edits(day)
    with pytest.raises(InputError, match="issuer was changed again"):
        calib.undo(day, logged[1].number, **SIGNED)
    calib.undo(day, logged[0].number, **SIGNED)
    settings = calib.check(day).settings
    assert (settings.valid_months, settings.issuer) == (24, "B")


def test_a_sheet_that_changed_again_is_not_overwritten(day):
    edit(day, "C2", 1)
    [entry] = edits(day)
    edit(day, "C3", 2)
    before = (day / "scores.xlsx").read_bytes()
    with pytest.raises(InputError, match="changed again"):
        calib.undo(day, entry.number, **SIGNED)
    assert (day / "scores.xlsx").read_bytes() == before


def test_a_late_sheet_is_no_edit_and_outlasts_the_withdrawal_of_one(day):
    rows = "".join(f"{case},{score}\n" for case, score in enumerate(rater(2), 1))
    (day / "Cy.csv").write_text(f"Case,PAR\n{rows}")
    (day / "session.toml").write_text("")
    [entry] = edits(day)
    calib.undo(day, entry.number, **SIGNED)
    assert verdicts(calib.check(day))["Cy"] == "pass"


@pytest.mark.parametrize("spelling", ["{:g}", "{:.1f}", " 0{:g}"])
def test_a_correction_to_the_same_score_is_refused(day, spelling):
    for whose, score in (("Ana", rater(0)[0]), (None, STANDARD[0])):
        with pytest.raises(InputError, match="already"):
            calib.correct_score(day, whose, 1, spelling.format(score), **SIGNED)
