import io

import pytest
from openpyxl import load_workbook

from calib.sheets.blank import Allowed, BlankTab, standard_workbook, trainee_workbook
from calib.sheets.entries import IndexWords
from calib.sheets.grids import read_sheets
from tests.sheets.office import saved_by_libreoffice
from tests.sheets.reading import PAR_PARTS, read, read_files

CASES = ["3", "1.10", "1.1", "A7", "01"]
READ_AS = ["3", "1.10", "1.1", "A7", "1"]
LONG_NAME = "Gum health: a name too long for any tab"
OWN = [
    IndexWords(LONG_NAME, categories=["None", "mild, localised", "=severe"]),
    IndexWords("Load", components={"Site": [], "Weight": [], "Age": []}),
]
TABS = [
    BlankTab("PAR", CASES, dict.fromkeys(PAR_PARTS, Allowed((0, 4), whole=True))),
    BlankTab("ICON", CASES, {"Score": Allowed((7, 128))}),
    BlankTab(LONG_NAME, CASES, {"Score": Allowed(categories=OWN[0].categories)}, ["MB", "DB"], rounds=2),
    BlankTab("Load", CASES, dict.fromkeys(OWN[1].components, Allowed())),
]
WANTED = [
    (tab.index, case, item, "" if column == "Score" else column, round)
    for tab in TABS
    for round in range(1, tab.rounds + 1)
    for case in READ_AS
    for item in tab.items or [""]
    for column in tab.columns
]


def read_back(content, name="upload.xlsx"):
    return read(*read_sheets(name, content=content), extra=OWN).entries


def facets(entries):
    tabs = list(dict.fromkeys(entry.cell.sheet for entry in entries))
    in_order = sorted(entries, key=lambda entry: (tabs.index(entry.cell.sheet), entry.cell[2:4]))
    return [(entry.index, entry.case, entry.item, entry.component, entry.round) for entry in in_order]


@pytest.mark.parametrize("name", ["Ana Silva", "=1+1", "Max", "Par Berg", "李明"])
def test_reads_back_in_the_order_given(name):
    entries = read_back(trainee_workbook(TABS, name, "PAR course, round 2"))
    assert facets(entries) == WANTED
    assert {(entry.trainee, entry.cell.value) for entry in entries} == {(name, None)}


def test_the_standards_file_reads_back_as_the_standard():
    entries = read_back(standard_workbook(TABS))
    assert facets(entries) == WANTED
    assert {entry.trainee for entry in entries} == {None}


def test_an_unused_form_is_skipped():
    assert read_back(trainee_workbook(TABS), "score-sheet.xlsx") == []


def test_every_score_cell_and_no_other_is_validated():
    content = trainee_workbook(TABS, "Ana")
    book = load_workbook(io.BytesIO(content))
    rules = {
        (sheet.title, *position): rule
        for sheet in book
        for rule in sheet.data_validations.dataValidation
        for cells in rule.sqref.ranges
        for position in cells.cells
    }
    assert rules.keys() == {(e.cell.sheet, e.cell.row, e.cell.column) for e in read_back(content)}
    icon = rules["ICON", 6, 2]
    assert (icon.type, icon.formula1, icon.formula2, icon.showErrorMessage) == ("decimal", "7", "128", True)
    tab, cells = rules[book.sheetnames[2], 6, 4].formula1.split("!")
    assert [cell.value for cell in book[tab][cells][0]] == OWN[0].categories


def test_reads_back_when_filled_in_and_saved_by_libreoffice(tmp_path):
    book = load_workbook(io.BytesIO(trainee_workbook(TABS)))
    book["ICON"]["B3"] = "Chloé Müller"
    for number, entry in enumerate(read_back(trainee_workbook(TABS, "Ana"))):
        book[entry.cell.sheet][entry.cell.address] = f"={number}+0"
    book.save(tmp_path / "upload.xlsx")
    entries = read_files([saved_by_libreoffice(tmp_path / "upload.xlsx", "xlsx")], extra=OWN).entries
    assert facets(entries) == WANTED
    assert [(e.trainee, e.cell.number()) for e in entries] == [
        ("Chloé Müller", n) for n in range(len(WANTED))
    ]
