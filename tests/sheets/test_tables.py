"""Tables that are not score sheets: any table, responses, rosters, and workbooks that calib writes."""

import io

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook

from calib.errors import InputError
from calib.sheets.responses import read_responses
from calib.sheets.roster import read_roster
from calib.sheets.table import read_table
from calib.sheets.writing import tab_names, workbook_bytes
from tests.sheets.reading import sheet

ANSWERS = [[1, 2, 3], [2, np.nan, 1], [1, 3, 2], [1, 1, 2]]


def test_titles_and_footnotes_are_left_out():
    table = read_table(sheet("Bank|Made:,2027||,Item,A,B 1|,i1,1,2||,i2,3,4||,From the spring survey"))
    assert table.headings == ["Item", "A", "B 1"]
    assert [cell.address for cell in table.column(table.require("b1"))] == ["D5", "D7"]
    assert table.find("question", "ITEM") == 0
    assert table.transposed().headings == ["Item", "i1", "i2"]
    assert len(table.ignored) == 3


@pytest.mark.parametrize(
    ("text", "words"), [("a,b|1,2", 'No column is headed "c"'), ("c,C|1,2", "also the heading")]
)
def test_a_column_must_be_there_once(text, words):
    with pytest.raises(InputError, match=words):
        read_table(sheet(text)).require("c")


def test_choosing_a_tab(tmp_path):
    path = tmp_path / "book.xlsx"
    tabs = {"Instructions": [["x", "y"], [0, 0]], "One": [["a", "b"], [1, 2]], "Two": [["c", "d"], [3, 4]]}
    path.write_bytes(workbook_bytes(tabs))
    for table in (read_table(path, "two"), read_table(f"{path}!Two"), read_table(path, prefer=["two"])):
        assert table.headings == ["c", "d"]
    with pytest.raises(InputError, match=r"One, Two.*--tab One"):
        read_table(path)


@pytest.mark.parametrize(
    "source",
    [
        np.array(ANSWERS),
        ANSWERS,
        pd.DataFrame(ANSWERS),
        pd.DataFrame(ANSWERS, columns=["sad", "calm", "tired"]),
        pd.DataFrame(ANSWERS, index=list("wxyz")).astype("Int64"),
        pd.DataFrame(ANSWERS).reset_index(names="respondent"),
        sheet(
            "Survey|ID,a,b,c,Total,Notes|7,1,2,3,6,late|8,2,NA,1,3|9,1,3,2,6|10,1,1,2,4|Mean,1,2,2|Max,2,3,3"
        ),
        sheet("Name,a,b,c|Ana,1,2,3|Ben,2,,1|Max,1,3,2|Min,1,1,2"),
        sheet(",respondent,a,b,c|1,p1,1,2,3|2,p2,2,NA,1|3,p3,1,3,2|4,p4,1,1,2"),
        sheet("a,b,c,Participant|1,2,3,p1|2,,1,p2|1,3,2,p3|1,1,2,p4"),
        sheet("Q1,Q2,Q3|1,2,3|2,,1|1,3,2|1,1,2"),
        sheet("Timestamp,Email,a,b,c|1 May,a@b.org,1,2,3|1 May,c@b.org,2,,1|2 May,,1,3,2|2 May,,1,1,2"),
    ],
)
def test_responses_from_any_source(source):
    responses = read_responses(source)
    np.testing.assert_array_equal(responses.values, ANSWERS)
    assert (len(responses.people), len(responses.items)) == (4, 3)
    assert responses.cell(2, 1).number() == 3


def test_an_arrays_empty_rows_and_columns_keep_their_place():
    values = np.array([[1, np.nan, 2], [np.nan] * 3, [2, np.nan, 1]])
    np.testing.assert_array_equal(read_responses(values).values, values)


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("id,a,b|1,2,often|2,1,1", "C2"),
        ("id,a,b|1,2,2|1,1,1", "A3"),
        ("id,a,a|1,2,2", "C1"),
        ("id,a,|1,2,2|2,1,1", "C1"),
    ],
)
def test_bad_responses_name_their_cell(text, cell):
    with pytest.raises(InputError) as refusal:
        read_responses(sheet(text))
    assert refusal.value.cell == cell


def test_roster():
    people = read_roster(
        sheet("Spring course,2027|Trainee,ID number,Indices|Ana Silva,007,PAR; IOTN AC||Max")
    )
    assert [(p.name, p.id, p.indices, p.cell.address) for p in people] == [
        ("Ana Silva", "007", ("PAR", "IOTN AC"), "A3"),
        ("Max", None, (), "A5"),
    ]
    assert [p.name for p in read_roster(sheet("Surname,First name|Silva,Ana"))] == ["Ana Silva"]
    assert [p.name for p in read_roster(sheet("Name|Ana|Ben"))] == ["Ana", "Ben"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("name,id|Ana Silva,1|ana silva ,2", "A3.*name.*as number 1 and number 2"),
        ("name,id|Ana,1|Ben,1", 'id "1" is given twice, as number 1 and number 2'),
        ("name,id|Ana,1|,2", "A3.*name is missing"),
        ("who,id|Ana,1", 'No column is headed "name"'),
    ],
)
def test_two_people_are_never_merged(text, words):
    with pytest.raises(InputError, match=words):
        read_roster(sheet(text))


def test_written_text_stays_text():
    texts = ["=1+1", "+1", "@x", "#N/A", "<b>x</b>", "李明", "007"]
    content = workbook_bytes({"a": [texts, texts, ["a\x07b", np.float64(1.5), np.int64(2), np.nan, None]]})
    header, row, others = load_workbook(io.BytesIO(content)).active.rows
    assert [(cell.value, cell.data_type) for cell in header + row] == [(text, "s") for text in texts * 2]
    assert [cell.value for cell in others[:5]] == ["a\ufffdb", 1.5, 2, None, None]


def test_tab_names_are_legal_and_distinct():
    assert tab_names(["a/b", "A:B", "x" * 40, "History", ""]) == [
        "a b",
        "A B (2)",
        "x" * 31,
        "History (2)",
        "Sheet",
    ]


def test_a_name_wrapped_in_its_cell_is_one_line(tmp_path):
    (tmp_path / "roster.csv").write_text('name\n"Ana\nSilva"\nBen\u00a0Okafor', encoding="utf-8")
    assert [person.name for person in read_roster(tmp_path / "roster.csv")] == ["Ana Silva", "Ben Okafor"]
