"""Who is on a roster, and how its headings are declared."""

import shlex

import pytest

import calib
from calib.errors import InputError
from calib.session.folder import open_session
from calib.sheets.roster import read_roster
from calib.workspace.reading.roster_files import roster_preview
from calib.workspace.reading.statements import stated
from tests.analyses.intruders import as_sheet

NAMES = ["=1+1", "=Cy", "<b>x</b>", "李明", "Dr. A. B. Smith Jr.", "O'Neil: Sean"]
FRENCH = "Prénom;Nom;Matricule\nAna;Silva;M1\nBen;Oké;M2\n"


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("width", [1, 2])
def test_an_unusual_name_is_a_person_wherever_it_stands(name, width):
    for names in ([name, "Ana", "Ben"], ["Ana", "Ben", name]):
        rows = [["Name", "ID"][:width], *([one, ""][:width] for one in names)]
        assert [one.name for one in read_roster(as_sheet(rows))] == names


def test_a_footnote_is_still_no_person():
    rows = [["Name", "ID"], ["Ana", "a"], ["Ben", "b"], ["Source: the spring list", ""], ["* late", ""]]
    assert [one.name for one in read_roster(as_sheet(rows))] == ["Ana", "Ben"]


def test_a_new_session_asks_about_foreign_headings_with_an_option_of_its_own(tmp_path):
    (roster := tmp_path / "liste.csv").write_text(FRENCH, encoding="utf-8")
    with pytest.raises(InputError) as refusal:
        calib.new_session(tmp_path / "s", roster=roster, pdf=False)
    both = shlex.split(str(refusal.value.ways[-1]))
    assert both == ["--column", "trainee=Prénom", "--column", "trainee=Nom"]
    with pytest.raises(InputError, match='no column "Matricle"'):
        calib.new_session(tmp_path / "s", roster=roster, column=[*both[1::2], "case=Matricle"])
    calib.new_session(tmp_path / "s", roster=roster, column=[*both[1::2], "case=Matricule"], pdf=False)
    listed = open_session(tmp_path / "s").roster
    assert [(one.name, one.id) for one in listed] == [("Ana Silva", "M1"), ("Ben Oké", "M2")]


def test_the_web_app_offers_the_column_of_names():
    sheet = as_sheet([["姓名", "学号"], ["李明", "S1"], ["王芳", "S2"]])
    (answer,) = roster_preview([sheet], {}).answers
    said = stated({}, *answer.statements)
    assert [one.name for one in read_roster(sheet, said=said)] == ["李明", "王芳"]


@pytest.mark.parametrize("text", ["Vorname,Name|Ana,Silva|Ben,Oké", "Name,Imię|Silva,Ana|Oké,Ben"])
def test_surnames_beside_given_names_under_an_unknown_heading_are_asked_about(text):
    rows = [line.split(",") for line in text.split("|")]
    with pytest.raises(InputError, match='"Silva" or "Ana Silva"'):
        read_roster(as_sheet(rows))


def test_whole_names_beside_an_unknown_column_of_words_are_not_asked_about():
    rows = [["Name", "Ort"], ["Ana Silva", "Bonn"], ["Ben Oké", "Ulm"]]
    assert [one.name for one in read_roster(as_sheet(rows))] == ["Ana Silva", "Ben Oké"]
