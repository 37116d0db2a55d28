import datetime
import shutil
from pathlib import Path

import pytest

import calib
from calib.api.register import find_certificates
from calib.session.record.certificates import recalls
from tests.archive.tampering import run_and_seal
from tests.sessions import SIGNED, edit, par_session, rater, sheet, write_session

FORMATS = Path(__file__).parents[2] / "formats"
SETTINGS = 'title = "Spring"\ndate = 2027-03-12\ntrainer = "Dr Reyes"\nvalid_months = 24\n'


def codes(folder, **options):
    trainees = calib.run(folder, pdf=False, **options).assessment.trainees
    return {one.name: one.certificate.code for one in trainees if one.certificate}


def rewrite(folder, old, new, file="session.toml"):
    text = (folder / file).read_text("utf-8")
    assert old in text
    (folder / file).write_text(text.replace(old, new), "utf-8")


def add(folder, more):
    with (folder / "session.toml").open("a", encoding="utf-8") as settings:
        settings.write(f"\n{more}\n")


def rostered(folder, on_sheet):
    par_session(folder, {on_sheet: rater(0), "Ben": rater(1)}, SETTINGS + 'roster = "roster.csv"\n')
    (folder / "roster.csv").write_text("Name,ID\nAna Silva,A1\nBen,B2\n", "utf-8")
    return folder


def merged(folder):
    rewrite(folder, "Ana Silva", "Joana Costa", "roster.csv")
    add(folder, '[names]\n"Ana Silva" = "Joana Costa"')


def renamed_on_the_sheet(folder):
    rewrite(folder, "Ana Silva,A1", "Joana Costa,Z9", "roster.csv")
    edit(folder, "C1", "Joana Costa")


def respelt_and_rescored(folder):
    rewrite(folder, "Ana Silva,A1", "Anna Silva,Z9", "roster.csv")
    edit(folder, "C1", "Anna Silva")
    edit(folder, "C2", rater(0)[0] + 1)


def renamed_on_the_roster(folder):
    rewrite(folder, "Ana Silva", "Joana Costa", "roster.csv")
    edit(folder, "C2", rater(0)[0] + 1)


@pytest.mark.parametrize(
    ("on_sheet", "change"),
    [
        ("Ana Silva", merged),
        ("Ana Silva", renamed_on_the_sheet),
        ("Ana Silva", respelt_and_rescored),
        ("A1", renamed_on_the_roster),
    ],
)
def test_a_revocation_follows_the_person(tmp_path, on_sheet, change):
    folder = rostered(tmp_path / "day", on_sheet)
    first = codes(folder)
    entry = calib.revoke_certificate(folder, first["Ana Silva"], **SIGNED)
    change(folder)
    assert codes(folder) == {"Ben": first["Ben"]}
    assert "taken to be the same person" in recalls(calib.check(folder))[0].why
    calib.seal(folder, tmp_path / "a.zip")
    assert [one.code for one in find_certificates(status="revoked")] == [first["Ana Silva"]]
    calib.undo(folder, entry.number, **SIGNED)
    assert len(codes(folder)) == 2


def test_a_revocation_spares_someone_else_with_the_same_scores(tmp_path):
    people = '[sheet."scores.xlsx"]\ntrainees = ["Ana", "Anna", "Late"]'
    folder = par_session(tmp_path, {"Ana": rater(0), "Anna": rater(0)}, people)
    first = codes(folder)
    calib.revoke_certificate(folder, first["Ana"], **SIGNED)
    par_session(tmp_path, {"Ana": rater(0), "Anna": rater(0), "Late": rater(0)}, people)
    assert list(codes(folder)) == ["Anna", "Late"]
    par_session(tmp_path, {"Anna": rater(0)}, people)
    assert list(codes(folder)) == ["Anna"]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("= 24", "= 6", "valid months: 24 → 6"),
        ("Dr Reyes", "Dr Roy", "trainer: Dr Reyes → Dr Roy"),
        ("Spring", "Summer", "title: Spring → Summer"),
        ("= 24", '= 24\nissuer = "School"', "issuer: none → School"),
        ("= 24", "= 24\n[index.PAR]\ntolerance = 11", "PAR tolerance: 12 → 11"),
    ],
)
def test_a_printed_fact_that_changes_gives_a_new_code_and_a_recall(tmp_path, old, new, said):
    folder = par_session(tmp_path, {"Ana": rater(0)}, SETTINGS)
    first = codes(folder)["Ana"]
    rewrite(folder, old, new)
    done = calib.run(folder, pdf=False)
    second = done.assessment.trainees[0].certificate.code
    assert done.recalls == [
        f"Certificate {first} of Ana is withdrawn: it is replaced by {second} ({said}). "
        "Recall any copy that was handed out."
    ]
    (folder / "session.toml").write_text(SETTINGS, "utf-8")
    assert [recall.code for recall in recalls(calib.check(folder))] == [second]
    assert codes(folder) == {"Ana": first}


def test_a_fuller_certificate_is_said_to_replace_the_first(tmp_path):
    codes(par_session(tmp_path, {"Ana": rater(0)}))
    write_session(
        tmp_path,
        {
            "PAR": sheet({"Ana": rater(0)}),
            "ICON": sheet({"Ana": [n + 10 for n in rater(1)]}, [n + 10 for n in rater(1, 0)]),
        },
    )
    assert "a fuller one that adds ICON" in calib.run(tmp_path, pdf=False).notes[0]


def test_a_superseded_certificate_keeps_its_own_facts_in_the_register(tmp_path):
    folder = par_session(tmp_path / "day", {"Ana": rater(0)}, SETTINGS)
    codes(folder)
    rewrite(folder, "2027-03-12", "2027-04-01")
    rewrite(folder, "Spring", "April")
    run_and_seal(folder, tmp_path / "a.zip")
    listed = find_certificates(today=datetime.date(2027, 5, 1))
    assert [(one.status, one.session, str(one.date), str(one.expires)) for one in listed] == [
        ("superseded", "Spring", "2027-03-12", "2029-03-12"),
        ("valid", "April", "2027-04-01", "2029-04-01"),
    ]


def test_unrelated_sessions_of_one_name_give_different_codes(tmp_path):
    for number in (0, 1):
        (tmp_path / str(number)).mkdir()
    first, second = (par_session(tmp_path / str(n) / "day", {"Ana": rater(n)}) for n in (0, 1))
    assert codes(first) != codes(second)
    assert codes(first / "scores.xlsx") != codes(second / "scores.xlsx")


def test_a_session_keeps_the_id_that_a_check_showed_however_it_is_moved_or_added_to(tmp_path):
    folder = par_session(tmp_path / "day", {"Ana": rater(0)})
    checked = calib.check(folder).trainees[0].certificate.code
    assert codes(folder) == {"Ana": checked}
    par_session(folder, {"Ana": rater(0), "Ben": rater(1)})
    shutil.rmtree(folder / "output")
    assert codes(folder.rename(tmp_path / "moved"))["Ana"] == checked


def test_a_bare_file_keeps_its_codes_without_its_output_and_in_a_folder(tmp_path):
    bare = par_session(tmp_path, {"Ana": rater(0)}) / "scores.xlsx"
    first = codes(bare)
    shutil.rmtree(tmp_path / "scores-output")
    assert codes(bare) == first
    edit(tmp_path, "C2", rater(0)[0] + 1)
    assert codes(bare) == first
    (tmp_path / "scores").mkdir()
    bare.rename(tmp_path / "scores" / bare.name)
    calib.revoke_certificate(tmp_path / "scores", first["Ana"], **SIGNED)
    assert codes(tmp_path / "scores") == {}


@pytest.fixture
def released(tmp_path):
    return shutil.copytree(FORMATS / "release-1" / "sessions" / "amended", tmp_path / "amended")


def test_codes_of_the_first_release_hold_until_their_page_changes(released, tmp_path):
    first = codes(released)
    rewrite(released, "title =", 'next_steps = "Ask."\ntitle =')
    assert codes(released) == first
    run_and_seal(released, tmp_path / "a.zip")
    rewrite(released, "title =", 'issuer = "Another school"\ntitle =')
    done = calib.run(released, pdf=False)
    assert len(done.recalls) == len(first)
    assert set(codes(released).values()).isdisjoint(first.values())
    calib.seal(released, tmp_path / "b.zip")
    calib.undo(released, [e for e in calib.log_entries(released) if e.kind == "edit"][-1].number, **SIGNED)
    assert codes(released) == first


def test_a_revocation_by_the_first_release_follows_the_person(released):
    first = codes(released)
    rewrite(released, "Dev Silva", "Joe Costa", "roster.csv")
    rewrite(released, "Dev Silva", "Joe Costa", "PAR.csv")
    assert codes(released) == first
