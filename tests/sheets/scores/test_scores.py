"""Small sheets written by hand, each with the entries that a person would read from it."""

import numpy as np
import pandas as pd
import pytest

from calib.errors import InputError
from calib.sheets.entries import IndexWords
from calib.sheets.grids import read_sheets
from calib.sheets.table import source_sheets
from tests.sheets.reading import ignored, read, sheet, summary

PLAIN = {"PAR *": "1=10 2=20", "PAR Ana": "1=11 2=19"}
ANA = {"PAR Ana": "1=11 2=19"}
BOTH = {"PAR Ana": "1=11 2=19", "ICON Ana": "1=31 2=39"}
TWO = ANA | {"PAR Ben": "1=12 2=18"}
ROUNDS = ANA | {"PAR Ana r2": "1=12 2=18"}
PARTS = {"PAR Ana Overjet": "1=1 2=3", "PAR Ana Overbite": "1=2 2=0"}
ITEMS = {"PAR Ana": "1/1=1 1/2=2 2/1=3 2/2=4"}
TAB, OWN, BARE = "scores.xlsx!PAR", "Ana.xlsx!PAR", "scores.xlsx!Sheet1"

READABLE = [
    ("Case,Standard,Ana|1,10,11|2,20,19", TAB, PLAIN),
    ("Ana,Case,Standard|11,1,10|19,2,20", TAB, PLAIN),
    (",Standard,Ana|1,10,11|2,20,19", TAB, PLAIN),
    ("Fall,Gold,Ana|1,10,11|2,20,19", TAB, PLAIN),
    ("#,Dr Roe (standard),Ana|1,10,11|2,20,19", TAB, PLAIN),
    ("No.,Case,Standard score,Ana score|7,1,10,11|8,2,20,19", TAB, PLAIN),
    ("Case,Stage,Age,Standard,Ana|1,pre,12,10,11|2,post,14,20,19", TAB, PLAIN),
    ("Case,Standard,Ana,Ana diff,Ana - Standard|1,10,11,1,1|2,20,19,-1,-1", TAB, PLAIN),
    ("Case,Standard,Ana|1,10,11|2,20,19|Standard deviation,7,6|Checked by Dr Roe", TAB, PLAIN),
    ("Case,Standard,Ana|1,10,11|Case,Standard,Ana|2,20,19", TAB, PLAIN),
    ("Case,Standard,Ana|,mm,mm|1,10,11|2,20,19", TAB, PLAIN),
    (",,Trainees|Case,Standard,Ana|1,10,11|2,20,19", TAB, PLAIN),
    ("PAR and ICON course|Trainer:,Dr AC|Case,Standard,Ana|1,10,11|2,20,19", TAB, PLAIN),
    ("Spring course,12 March 2027|Case,Standard,Ana|1,10,11|2,20,19", TAB, PLAIN),
    ("PAR calibration|Case,Standard,Ana|1,10,11|2,20,19", BARE, PLAIN),
    ("Case,PAR standard,Ana (PAR)|1,10,11|2,20,19", BARE, PLAIN),
    ("Case,Standard,Ana|1,10,11|2,20,19", "par_scores_2027.csv", PLAIN),
    ("Case,Standard,Ana|1,10,11|2,20,19", "ICON course/Peer Assessment Rating/group A.csv", PLAIN),
    ("Case,Standard,Score|1,10,11|2,20,19", OWN, PLAIN),
    ("Case,1,2|Standard,10,20|Ana,11,19", TAB, PLAIN),
    ("Name,Case 1,Case 2,Total|Key,10,20,30|Ana,11,19,30|Mean,10.5,19.5,30", TAB, PLAIN),
    ("Rater,Case,Score|Standard,1,10|,2,20|Ana,1,11|,2,19", TAB, PLAIN),
    ("Case,Rater,Score|1,Standard,10|,Ana,11|2,Standard,20|,Ana,19", TAB, PLAIN),
    ("Rater,Case,Standard,Score|Ana,1,10,11|Ana,2,20,19|Ben,1,10,12|Ben,2,20,18", TAB, PLAIN | TWO),
    ("Rater,Case,Score,Difficulty|Ana,1,11,3|Ana,2,19,4", TAB, ANA),
    ("Rater,Case,Score|7,1,11|7,2,19", TAB, {"PAR 7": "1=11 2=19"}),
    ("Rater,Case,PAR,ICON|Ana,1,11,31|Ana,2,19,39", BARE, BOTH),
    ("Case,Score|1,11|2,19", OWN, ANA),
    ("Case,Mark|1,11|2,19", OWN, ANA),
    ("Case,Total|1,11|2,19", OWN, ANA),
    ("Case,PAR score (0-128)|1,11|2,19", "Ana.csv", ANA),
    ("Case,Score|1,11|2,19", "PAR_Ana (1).csv", ANA),
    ("Case,Score|1,11|2,19", "Ana/PAR.csv", ANA),
    ("Case,Score|1,11|2,19", "PAR/trainee_Ana.xlsx!Tabelle1", ANA),
    ("Examiner:,Dr Roe|Name:,Ana,Date:,1 May|Case,Score|1,11|2,19", "Ben.xlsx!PAR", ANA),
    ("Name,Ana|Index,PAR|Case,Score|1,11|2,19", BARE, ANA),
    ("Case,Score|1,11|2,19||Name: Ana", TAB, ANA),
    ("Case,1,2|Score,11,19", OWN, ANA),
    ("Case 1,Case 2|11,19", OWN, ANA),
    ("Case,Score,,Case,Score|1,11,,2,19", OWN, ANA),
    (",Ana,|Case,PAR,ICON|1,11,31|2,19,39", "Ana.csv", BOTH),
    (",Ana,,Ben,|Case,PAR,ICON,PAR,ICON|1,11,31,12,|2,19,39,18,", BARE, BOTH | TWO | {"ICON Ben": "1= 2="}),
    ("PAR,,ICON|Case,Ana,Ana|1,11,31|2,19,39", BARE, BOTH),
    ("Index,PAR,ICON|Case,Ana,Ana|1,11,31|2,19,39", BARE, BOTH),
    ("PAR,,,ICON|Case,Ana,,Case,Ana|1,11,,1,31|2,19,,2,39", BARE, BOTH),
    ("Case,Ana|PAR|1,11|2,19|ICON|1,31|2,39", BARE, BOTH),
    ("Case,Ana|1,11|2,19||ICON|Case,Ana|1,31|2,39", TAB, BOTH),
    (",PAR,,ICON,|Trainee,1,2,1,2|Ana,11,19,31,39", BARE, BOTH),
    ("Trainee,Case 1,,Case 2,|,PAR,ICON,PAR,ICON|Ana,11,31,19,39", BARE, BOTH),
    ("Trainee,Index,1,2|Ana,PAR,11,19|,ICON,31,39", BARE, BOTH),
    ("Name: Ana|Case,Score|1,11|2,19|Name: Ben|Case,Score|1,12|2,18", TAB, TWO),
    ("PAR|Name: Ana|Case,Score|1,11|2,19|Name: Ben|Case,Score|1,12|2,18", BARE, TWO),
    ("Case,Ana|1,11|2,19||Model,Ben|1,12|2,18", TAB, TWO),
    (
        "Timestamp,Score,Name,Years in practice,Case 1,Case 1 [Score],Case 2|1/2/27,0 / 2,Ana,4,11,0,19",
        TAB,
        ANA,
    ),
    ("ID,Total points,Name,Case 1,Points - Case 1,Feedback - Case 1,Case 2|1,0,Ana,11,0,,19", TAB, ANA),
    ("Surname,First name,Case 1,Case 2|Silva,Ana,11,19", TAB, {"PAR Ana Silva": "1=11 2=19"}),
    ("Timestamp,Email,Case 1,Case 2|1/2/27,a@b.org,11,19", TAB, {"PAR a@b.org": "1=11 2=19"}),
    ("Case,Round,Ana|1,1,11|2,1,19|1,2,12|2,2,18", TAB, ROUNDS),
    ("Rater,Replicate,Case,Score|Ana,first,1,11|Ana,1,2,19|Ana,R2,1,12|Ana,Round 2,2,18", TAB, ROUNDS),
    ("Case,Ana round 1,Ana (Round 2)|1,11,12|2,19,18", TAB, ROUNDS),
    ("Case,Round 1,Round 2|1,11,12|2,19,18", OWN, ROUNDS),
    (",Round 1,Second round|Case,Ana,Ana|1,11,12|2,19,18", TAB, ROUNDS),
    ("Case,Ana,Ana|Round,1,2|1,11,12|2,19,18", TAB, ROUNDS),
    ("Case,Ana|1,12|2,18", "scores.xlsx!PAR round 2", {"PAR Ana r2": "1=12 2=18"}),
    ("Case,Score|1,12|2,18", "Ana_PAR_round2.csv", {"PAR Ana r2": "1=12 2=18"}),
    ("Case,Item,Ana|1,1,1|,Item 2,2|,Total,3|2,01,3|,2,4", TAB, ITEMS),
    ("Rater,Case,Item 1,Item 2,Total|Ana,1,1,2,3|Ana,2,3,4,7", TAB, ITEMS),
    ("Patient,Tooth,Site,Ana|1,16,MB,3|1,16,DB,4", TAB, {"PAR Ana": "1/16 / MB=3 1/16 / DB=4"}),
    ("Case,Overjet (x6),OB|Weight,6,2|1,1,2|2,3,0", OWN, PARTS),
    ("Case,Overjet,Overbite|1,1,2|2,3,0", "Ana.csv", PARTS),
    ("Case,OJ,OB,Weighted total|1,1,2,11|2,3,0,19", OWN, PARTS | ANA),
    ("Component,1,2|Overjet,1,3|Overbite,2,0|Total,11,19", OWN, PARTS | ANA),
    (",Case 1,Case 2|Overjet,1,3|Overbite,2,0|Total,11,19", OWN, PARTS | ANA),
    ("Rater,Case,Component,Score|Ana,1,OJ,1|Ana,1,OB,2|Ana,2,OJ,3|Ana,2,OB,0", TAB, PARTS),
    ("Name,Case 1 overjet,Case 1 overbite,Case 2 overjet,Case 2 overbite|Ana,1,2,3,0", TAB, PARTS),
    (
        ",Ana,,Standard,|Case,OJ,OB,OJ,OB|1,1,2,1,1|2,3,0,2,2",
        TAB,
        PARTS | {"PAR * Overjet": "1=1 2=2", "PAR * Overbite": "1=1 2=2"},
    ),
    ("Case,Standard,Ana,Ben|1,10,11,|2,20,19,", TAB, PLAIN | {"PAR Ben": "1= 2="}),
    ("Case,Ana,ana |1,11,12|1,19,18", TAB, {"PAR Ana": "1=11 1=19", "PAR ana": "1=12 1=18"}),
    ("Case,Standard,Ana,NR|1,10,11,5|2,20,19,6", TAB, PLAIN | {"PAR NR": "1=5 2=6"}),
    ("Case,My Lind,Priya VS Nair|1,5,6", TAB, {"PAR My Lind": "1=5", "PAR Priya VS Nair": "1=6"}),
    ("Examiner,Trainee,Case,Score|Dr Roe,Ana,1,11|Dr Roe,Ana,2,19", TAB, ANA),
    (",1,2||Standard,10,20|Ana,11,19", TAB, PLAIN),
    ("Case,Ana|M,1|N,2|SD,1", TAB, {"PAR Ana": "M=1 N=2"}),
    ("Case,Standard,Ana|-,mm,mm|1,10,11|2,20,19|N,2,2|% within limits,,95", TAB, PLAIN),
    ("Case,Ana|1,11|2,19", "PAR.xlsx!Notes", ANA),
    ("Case,Score|1,11|2,19", "Ana - PAR calibration spring.csv", ANA),
    ("Timestamp,Your name,Which case?,PAR score|1 May,Ana,1,11|1 May,Ana,2,19", BARE, ANA),
    ("Case,DHC,Aesthetic component|1,4d,7", "Ana.xlsx!IOTN", {"IOTN DHC Ana": "1=4d", "IOTN AC Ana": "1=7"}),
    (
        "Case,Aesthetic component,Crossbite|1,4,1",
        "Ana.xlsx!ICON",
        {"ICON Ana Aesthetic": "1=4", "ICON Ana Crossbite": "1=1"},
    ),
    ("Case,Standard,Trainee|1,10,11|2,20,19", OWN, PLAIN),
    ("Case,101,102|Standard,10,20|7,11,19", TAB, {"PAR *": "101=10 102=20", "PAR 7": "101=11 102=19"}),
    ("Case,Standard,7|PAR-01,10,11", "a.xlsx!ICON", {"ICON *": "PAR-01=10", "ICON 7": "PAR-01=11"}),
]

REFUSED = [
    ("Case,Standard,Ana,|1,10,11,12|2,20,19,18", TAB, "D2", "has no heading"),
    ("Case,Standard,Ana|1,10,11|,20,19|3,5,5", TAB, "B3", "has no case ID"),
    ("Rater,Case,Score|Ana,1,11|Ana,2,11|,3,19", TAB, "C4", "has no trainee's name"),
    ("Name,Case 1,Case 2|Ana,11,19|,12,18", TAB, "B3", "has no trainee's name"),
    ("Case,Ana|1,11|2,19||,Ben|,12", TAB, "B6", "has no case ID"),
    ("1,10,11|2,20,19|3,5,5", TAB, "A1", "no row of headings"),
    ("Standard,Ana|10,11|20,19", TAB, "A1", "No column is headed Case"),
    (
        "Case,1,2|1,10,11|2,20,19",
        TAB,
        "A1",
        'layout = "cases-across" under [sheet."scores.xlsx!PAR"]',
    ),
    ("Case,Score|1,11|2,19", TAB, None, 'trainee = "NAME"'),
    ("Case,Score|1,11|2,19", "Ben.xlsx!Ana PAR", None, 'trainee = "NAME"'),
    ("Case,Standard,Ana|1,10,11|2,20,19", BARE, None, 'index = "NAME"'),
    ("Case,Standard,Ana|1,10,11|2,20,19", "Probing.csv", None, '[index."Probing"]'),
    ("Rater,Index,Case,Score|Ana,PAR,1,11|Ana,Probing,1,3", BARE, "B3", '[index."Probing"]'),
    ("Case,PAR,Probing|1,11,3|2,19,4", "Ana.csv", "C1", "define the index"),
    (",PAR,,Probing,|Case,Ana,Ben,Ana,Ben|1,11,12,3,4", BARE, "D1", '[index."Probing"]'),
    ("Case,Ana|1,11|2,19||Probing|Case,Ana|1,3|2,4", TAB, "A5", '[index."Probing"]'),
    ("Case,Overjet,Overbite,Centrline|1,1,2,0", OWN, "D1", 'ignore = ["Centrline"]'),
    ("Case,Overjet,Crossbite|1,1,2", OWN, "C1", "not a component of PAR"),
    (",,PAR,,ICON|Case,Standard,Ana,Standard,Ana|1,10,11,30,31", BARE, "B2", "under neither"),
    ("ICON calibration|Case,Ana|1,11|2,19", TAB, "A1", "the tab's name says PAR"),
    ("ICON|Case,Ana|1,11|2,19", TAB, "A1", "the tab's name says PAR"),
    ("Case,ICON score|1,11|2,19", OWN, None, "the tab's name says PAR"),
    ("Case,Standard,Reference,Ana|1,10,10,11", TAB, "C1", 'standard = "Standard"'),
    ("Case,Round,Ana|1,later,11", TAB, "B2", "not the number of a round"),
    ("Name: Ana|Case,Left,Right|1,30,4|2,20,3", TAB, "B2", "reads as another name"),
    ("Case,Score|1,11|2,19||Examiner:,Dr Roe", OWN, None, 'trainee = "NAME"'),
    ("Case,Standard,Ana|1,3,3|2,4,5", "scores.xlsx!IOTN", None, "could be IOTN DHC or IOTN AC"),
    ("Case,Note|1,11|2,19", OWN, "B1", "Head them Score"),
]


@pytest.mark.parametrize(("text", "where", "expected"), READABLE)
def test_reads(text, where, expected):
    assert summary(read(sheet(text, where))) == expected


@pytest.mark.parametrize(("text", "where", "cell", "words"), REFUSED)
def test_refuses_with_the_place_and_the_remedy(text, where, cell, words):
    with pytest.raises(InputError) as refusal:
        read(sheet(text, where))
    assert words in str(refusal.value)
    assert (refusal.value.file, refusal.value.cell) == (where.partition("!")[0], cell)


@pytest.mark.parametrize(
    "name",
    [
        "Max",
        "Min",
        "Dev",
        "Key",
        "Mark",
        "SD",
        "AC",
        "OB",
        "Par Berg",
        "=1+1",
        "<b>x</b>",
        "../x",
        "CON",
        "李明",
    ],
)
def test_a_trainee_may_have_any_name(name):
    down = f"Case,Standard,Ana,{name}|1,10,11,9|2,20,19,23|3,30,32,31"
    across = f"Name,1,2,3|Standard,10,20,30|Ana,11,19,32|{name},9,23,31"
    for text in (down, across):
        assert summary(read(text))[f"PAR {name}"] == "1=9 2=23 3=31"


@pytest.mark.parametrize(
    ("text", "where", "expected"),
    [
        ("Case,Unweighted total,Weighted total|1,5,11|2,8,19", OWN, ANA),
        ("Case,Overjet,Overbite,Weighted overjet|1,1,2,6|2,3,0,18", OWN, PARTS),
        ("Case,Overjet x6,Overbite × 2|1,1,2|2,3,0", OWN, PARTS),
        ("Case,Your answer|1,11|2,19", OWN, ANA),
        ("Case,Gold std,Ana,Abs|1,10,11,1|2,20,19,1", TAB, PLAIN),
        ("Name,Ana,,Date,12/3/27|Case,Score|1,11|2,19", "upload.xlsx!PAR", ANA),
        ("Case,Score|1,11|2,19|Name:,Ana|Signed,A. S.", "upload.xlsx!PAR", ANA),
        ("Timestamp,1. Name,2. Case 1,3. Case 2|noon,Ana,11,19", TAB, ANA),
        ("Name: Ana   Date: 12/3/27|Case,Score|1,11|2,19", "upload.xlsx!PAR", ANA),
        ("Name: ______ Date: ______|Case,Score|1,11|2,19", OWN, ANA),
        ("Name:,[type your name]|Case,Score|1,11|2,19", OWN, ANA),
        ("Case,Score|1|2", "PAR template.xlsx!PAR", {}),
        ("Case,Standard,Ana,Malocclusion|1,10,11,Class 2|2,20,19,Class 3", TAB, PLAIN),
        ("Case,Standard,Ana|1,10,~11|2,20,PAR 19", TAB, PLAIN | {"PAR Ana": "1=~11 2=PAR 19"}),
        ("Name,Mean diff,SD,Result|Ana,0.3,2.1,Pass|Ben,4,9,Fail", "scores.xlsx!Results", {}),
        ("Name,GDC number,Paid|Ana,123456,yes|Ben,123457,no", "scores.xlsx!Delegates", {}),
        ("Name,1,2|Standard,10,20|Ana,11,19", "PAR.xlsx!Results", PLAIN),
    ],
)
def test_a_clinicians_own_habits(text, where, expected):
    assert summary(read(sheet(text, where))) == expected


@pytest.mark.parametrize(
    ("text", "heading"),
    [
        ("Case,Unweighted total|1,5|2,8", "Unweighted total"),
        ("Case,Top,Bottom,OJ,OB,Total|1,1,2,1,1,11|2,3,0,2,2,19", "Top"),
    ],
)
def test_parts_of_a_score_are_never_judged_as_the_score(text, heading):
    with pytest.raises(InputError, match=f'"{heading}"'):
        read(sheet(text, OWN))


def test_summaries_are_listed_as_ignored():
    reading = read(
        "Case,Standard,Ana,Ben,Max,Min,Dev,Difference,Notes|1,10,11,8,11,8,2.1,1,x|2,20,19,22,22,19,2.1,-1,"
        "|Mean,15,15,15|Total,30,30,30|SD,7,6,9"
    )
    assert list(summary(reading)) == ["PAR *", "PAR Ana", "PAR Ben"]
    for label in ("Max", "Min", "Dev", "Difference", "Notes", "Mean", "Total", "SD"):
        assert f'("{label}")' in ignored(reading)


def test_max_who_agrees_with_the_highest_rater_is_still_a_trainee():
    assert "PAR Max" in summary(read("Case,Standard,Ana,Ben,Max|1,3,3,2,3|2,4,4,4,4|3,2,2,1,2"))


def test_key_is_a_trainee_when_the_standard_is_elsewhere_unless_it_is_a_copy():
    standard = sheet("Case,Score|1,10|2,20", "standard.xlsx!PAR")
    assert summary(read("Case,Key,Ana|1,9,11|2,21,19", standard)) == PLAIN | {"PAR Key": "1=9 2=21"}
    assert "PAR Key" not in summary(read("Case,Key,Ana|1,10,11|2,20,19", standard))


def test_sheets_without_scores_are_skipped_and_listed():
    reading = read(
        sheet("Fill in like this|Case,Score|1,12|2,14", "scores.xlsx!Instructions"),
        sheet("Welcome|Lunch is at one", "scores.xlsx!Front"),
        sheet("name,id,indices|Ana,007,PAR|Ben,008,PAR", "people.csv"),
        sheet("Trainee,Mean difference,SD|Ana,0.5,2.1|Ben,1.5,3.2", "scores.xlsx!Summary"),
        sheet("Name:|Case,Score|1|2", "score-sheet.xlsx!PAR"),
        sheet("", "scores.xlsx!Sheet3"),
        "Case,Standard,Ana|1,10,11|2,20,19",
    )
    assert summary(reading) == PLAIN
    assert [bool(one.layout) for one in reading.sheets] == [False] * 6 + [True]
    assert all(one.ignored for one in reading.sheets[:6])


def test_the_account_says_what_was_read_as_what():
    [account] = read(sheet("Spring|Name:,Ana|Model,Score,Notes|1,11,chipped|2,19", "a.xlsx!PAR")).sheets
    assert account.read == (
        "Index: PAR, from the tab's name",
        "Trainee: Ana, from cell B2",
        'Cases: 2, from column A ("Model")',
    )
    assert account.ignored == ('Column C ("Notes"): not scores', 'Row 1 ("Spring"): a title or note')


@pytest.mark.parametrize(
    ("text", "where", "hint", "expected"),
    [
        ("Case,Dr Roe,Ana|1,10,11|2,20,19", TAB, {"standard": "dr roe"}, PLAIN),
        ("Case,Standard,Ana|1,10,11|2,20,19", "Spring.csv", {"index": "par"}, PLAIN),
        ("Case,Score|1,11|2,19", TAB, {"trainee": "Ana"}, ANA),
        ("Case,Score|1,10|2,20", TAB, {"trainee": "Standard"}, {"PAR *": "1=10 2=20"}),
        ("Case,Ana,Guess|1,11,5|2,19,5|Trial,1,1", TAB, {"ignore": ["guess", "Trial"]}, ANA),
        ("Case,Ana|1,11|2,19", TAB, {"ignore": ["PAR"]}, {}),
        ("Case,Ana|1,11|2,19", TAB, {"round": 2}, {"PAR Ana r2": "1=11 2=19"}),
        ("Case,7|1,11|2,19", TAB, {"layout": "cases-down"}, {"PAR 7": "1=11 2=19"}),
        ("Case,1,2|7,11,19", TAB, {"layout": "cases-across"}, {"PAR 7": "1=11 2=19"}),
    ],
)
def test_a_hint_settles_it(text, where, hint, expected):
    assert summary(read(sheet(text, where), **hint)) == expected


def test_a_sheet_that_names_no_index_belongs_to_the_only_one():
    standard, unnamed = sheet("Case,Standard|1,10|2,20"), sheet("Case,Score|1,11|2,19", "Ana.csv")
    assert summary(read(standard, unnamed)) == PLAIN
    declared = [IndexWords("Depth", declared=True)]
    assert list(summary(read(sheet("Case,Ana|1,3|2,4", "spring.csv"), extra=declared))) == ["Depth Ana"]
    with pytest.raises(InputError, match="which index"):
        read(standard, sheet("Case,Standard|1,30|2,40", "scores.xlsx!ICON"), unnamed)


@pytest.mark.parametrize(
    ("text", "file", "other"),
    [
        ("Case,Score|1,11|2,19", "Ana.xlsx", "Ana.xlsx!Probing"),
        ("Case,Ana|1,11|2,19", "PAR course.xlsx", "PAR course.xlsx!Probing"),
        ("Case,Ana|1,11|2,19", "scores.xlsx", "Probing.csv"),
    ],
)
def test_an_unknown_index_is_not_taken_for_a_trainee_or_the_only_index(text, file, other):
    with pytest.raises(InputError, match=r'\[index."Probing"\]'):
        read(sheet(text, f"{file}!PAR"), sheet(text, other))


def test_tabs_of_trainees_beside_the_standards_tab():
    reading = read("Case,Standard|1,10|2,20", sheet("Case,Score|1,11|2,19", "scores.xlsx!Ana"))
    assert summary(reading) == PLAIN


def test_a_name_typed_on_one_tab_serves_the_whole_workbook():
    first = sheet("Name:,Ana|Case,Score|1,11|2,19", "upload.xlsx!PAR")
    assert summary(read(first, sheet("Name:|Case,Score|1,31|2,39", "upload.xlsx!ICON"))) == BOTH


def test_case_ids_join_across_files():
    spellings = ["01", "1", "1.0", " 1 ", "Case 1"]
    sheets = [sheet(f"Case,Score|{case},5", f"T{at}.xlsx!PAR") for at, case in enumerate(spellings)]
    assert [entry.case for entry in read(*sheets).entries] == ["1"] * 5


def test_none_and_na_stay_categories():
    severity = IndexWords("Severity", categories=["None", "NA", "mild"])
    reading = read(sheet("Case,Standard,Ana|A,None,NA|B,mild,None", "Severity.csv"), extra=[severity])
    assert summary(reading) == {"Severity *": "A=None B=mild", "Severity Ana": "A=NA B=None"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("case,standard,rater|1,10,11|2,20,19", {"x *": "1=10 2=20", "x rater": "1=11 2=19"}),
        ("case,standard,rater|1,no,yes|2,no,no", {"x *": "1=no 2=no", "x rater": "1=yes 2=no"}),
        ("case,rater1,rater2|1,10,11|2,20,19", {"x rater1": "1=10 2=20", "x rater2": "1=11 2=19"}),
        ("rater1,rater2|10,11|20,19", {"x rater1": "1=10 2=20", "x rater2": "1=11 2=19"}),
        ("Ana,Ben|10,11|20,19|35,33", {"x Ana": "1=10 2=20 3=35", "x Ben": "1=11 2=19 3=33"}),
        ("Ana,Ben|yes,no|no,no|no,yes", {"x Ana": "1=yes 2=no 3=no", "x Ben": "1=no 2=no 3=yes"}),
        ("Child,Ana,Ben|1,a,b|2,b,b|3,a,a", {"x Ana": "1=a 2=b 3=a", "x Ben": "1=b 2=b 3=a"}),
        ("subject,rater,weight|1,1,10|1,2,11|2,1,20|2,2,19", {"x 1": "1=10 2=20", "x 2": "1=11 2=19"}),
        (
            "case,replicate,standard,rater|1,1,7,8|1,2,6,5",
            {"x *": "1=7", "x rater": "1=8", "x * r2": "1=6", "x rater r2": "1=5"},
        ),
    ],
)
def test_any_table_of_ratings(text, expected):
    assert summary(read(sheet(text, "heights.csv"), any_index="x")) == expected


@pytest.mark.parametrize("make", [np.array, pd.DataFrame])
def test_ratings_in_memory_keep_their_row_numbers(make):
    sheets = source_sheets(make([[1, 2], [np.nan, np.nan], [3, np.nan]]))
    assert summary(read(*sheets, any_index="x")) == {"x 1": "1=1 3=3", "x 2": "1=2 3="}


def test_reference_tables_read_as_pandas_reads_them(reference):
    for path in sorted((reference / "agreement").glob("*.csv")):
        entries = sorted(read(*read_sheets(path), any_index="x").entries, key=lambda entry: entry.cell.row)
        frame = pd.read_csv(path).drop(columns=["case", "replicate"], errors="ignore")
        for name, column in frame.items():
            own = [e.cell.number() for e in entries if (e.trainee or "standard") == name]
            assert [value for value in own if value is not None] == list(column.dropna()), path.name


STAGES = {"PAR Ana": "1 PRE=30 1 POST=4"}
MOOD = [IndexWords("Mood", declared=True)]
ITEMS_BY_NAME = {"Mood Ana": "1/Sad=1 1/Sleep=2"}


@pytest.mark.parametrize(
    ("sheets", "expected"),
    [
        ({OWN: "Case,Pre-treatment PAR,Post-treatment PAR|1,30,4"}, STAGES),
        ({TAB: ",Ana,|Case,Before,After|1,30,4"}, STAGES),
        ({TAB: "Case,Stage,Ana|1,Pre,30|1,Post,4"}, STAGES),
        ({"s.xlsx!PAR pre": "Case,Ana|1,30", "s.xlsx!PAR post": "Case,Ana|1,4"}, STAGES),
        ({TAB: "Case,Ana,Post|1,30,31"}, {"PAR Ana": "1=30", "PAR Post": "1=31"}),
        ({TAB: "Fall,Prüfer,Score|1,Standard,10|2,Standard,20|1,Ana,11|2,Ana,19"}, PLAIN),
        ({TAB: "No.,Child,Supervisor,Ana|7,1,10,11|8,2,20,19"}, PLAIN),
        ({TAB: "Enumerator,Child,PAR 1,PAR 2|Ana,1,11,12|Ana,2,19,18"}, ROUNDS),
        ({OWN: "Case,Score 1,Score 2|1,11,12|2,19,18"}, ROUNDS),
        ({"Mood.csv": "Rater,Video,Sad,Sleep|Ana,1,1,2"}, ITEMS_BY_NAME),
        ({"Mood.csv": "Rater,Site,Video,Item,Score|Ana,101,1,Sad,1|Ana,101,1,Sleep,2"}, ITEMS_BY_NAME),
        (
            {"Ana.csv": "Video,Sad,Sleep|1,1,2", "standard.csv": "Video,Sad,Sleep|1,1,3"},
            ITEMS_BY_NAME | {"Mood *": "1/Sad=1 1/Sleep=3"},
        ),
        (
            {
                TAB: "StartDate,Progress,Q1,Q2,Q3|Start Date,Progress,Your name,Case 1,Case 2"
                '|{"ImportId":"a"},b,c,d,e|noon,100,Ana,11,19'
            },
            ANA,
        ),
    ],
)
def test_what_people_have_is_read_with_no_set_up(sheets, expected):
    assert summary(read(*(sheet(text, where) for where, text in sheets.items()), extra=MOOD)) == expected


def test_the_higher_of_crowding_and_spacing_counts():
    icon = IndexWords("Need", components={"Crowding or spacing": ["Crowding", "Spacing"], "Vertical": []})
    found = read(sheet("Case,Crowding,Spacing,Vertical|1,3,0,1|2,,2,1", "Ana.xlsx!Need"), extra=[icon])
    assert summary(found)["Need Ana Crowding or spacing"] == "1=3 2=2"
