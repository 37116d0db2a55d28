import datetime
import io
import zipfile
from pathlib import Path

import pytest
from openpyxl import Workbook

from calib.errors import InputError
from calib.sheets.grids import is_sheet_file, read_sheets
from calib.sheets.writing import to_bytes, workbook_bytes
from tests.layouts import FORMATS, write_tabs
from tests.sheets.office import saved_by_libreoffice

ROWS = [["Case", "Chloé"], [1, 12.5], [2, "None"]]
XLSX = workbook_bytes({"PAR": ROWS})


def texts(sheet):
    return [[cell.text for cell in row] for row in sheet.rows]


def zipped(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as package:
        for name, content in parts.items():
            package.writestr(name, content)
    return file.getvalue()


def refusal(name, content):
    with pytest.raises(InputError) as raised:
        read_sheets(name, content=content)
    assert (raised.value.file, bool(raised.value.remedy)) == (name, True)
    return raised.value.problem


@pytest.mark.parametrize("format", FORMATS)
def test_every_value_remembers_its_cell(format, tmp_path):
    [path] = write_tabs(tmp_path, "scores", {"Sheet1": [[], *([None, *row] for row in ROWS)]}, format)
    before = path.read_bytes()
    [sheet] = read_sheets(path)
    assert texts(sheet) == [["Case", "Chloé"], ["1", "12.5"], ["2", "None"]]
    tab = "" if format in ("csv", "tsv") else ", sheet Sheet1"
    assert sheet.rows[1][1].place == f"scores.{format}{tab}, cell C3"
    assert path.read_bytes() == before


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_text_as_it_is_saved(encoding, delimiter, newline):
    rows = [
        ["Case", "Standard", "José Muñoz", "Chloé Müller"],
        *([str(n), "10", "11", "9"] for n in range(30)),
    ]
    content = newline.join(map(delimiter.join, rows)).encode(encoding)
    assert texts(read_sheets("a.csv", content=content)[0]) == rows


def test_utf8_is_never_second_guessed_and_a_guess_is_declared():
    text = "Case,Moë Vîlé-Riçvônä\n1,2\n"
    [certain] = read_sheets("a.csv", content=text.encode())
    [guessed] = read_sheets("a.csv", content="Case,José\n1,2\n".encode("cp1252"))
    assert (texts(certain)[0][1], certain.note) == ("Moë Vîlé-Riçvônä", "")
    assert "Windows-1252" in guessed.note


def test_semicolons_with_decimal_commas_under_a_title():
    [sheet] = read_sheets("a.csv", content=b"Bank, spring\nitem;a;b\ni1;1,509;0,25\ni2;2,5;1,125\n")
    assert [cell.number() for row in sheet.rows[2:] for cell in row[1:]] == [1.509, 0.25, 2.5, 1.125]


def awkward_workbook():
    book = Workbook()
    book.active.append(["=5+7", "#REF!", datetime.datetime(2027, 4, 3), "=1/0", '=""', 7])
    book.active["F1"].number_format = "000"
    return to_bytes(book)


def test_formulas_errors_and_dates_are_never_blank():
    [[formula, error, date, *_, padded]] = read_sheets("a.xlsx", content=awkward_workbook())[0].rows
    for cell, words in ((formula, "A1.*no stored result.*save it"), (error, "B1.*#REF!"), (date, "C1.*3-4")):
        with pytest.raises(InputError, match=words):
            cell.number()
    assert (padded.text, padded.number()) == ("007", 7)


@pytest.mark.parametrize("suffix", ["ods", "xls"])
def test_the_same_once_a_spreadsheet_program_has_saved_it(suffix, tmp_path):
    (tmp_path / "a.xlsx").write_bytes(awkward_workbook())
    [row] = read_sheets(saved_by_libreoffice(tmp_path / "a.xlsx", suffix))[0].rows
    cells = {cell.address: cell for cell in row}
    assert cells["A1"].number() == 12
    assert cells["B1"].fault
    assert cells["C1"].text == "2027-04-03"
    assert "#DIV/0!" in cells["D1"].fault.problem
    assert "E1" not in cells


def test_hidden_parts_are_read_and_a_far_stray_cell_costs_nothing():
    book = Workbook()
    sheet = book.create_sheet("Standard")
    sheet.sheet_state = "hidden"
    sheet.append([1, 2])
    sheet.row_dimensions[1].hidden = sheet.column_dimensions["B"].hidden = True
    sheet["XFD1048576"] = "x"
    hidden = read_sheets("a.xlsm", content=to_bytes(book))[1]
    assert hidden.hidden
    assert texts(hidden) == [["1", "2", ""], ["", "", "x"]]
    assert [[cell.concealed for cell in row] for row in hidden.rows] == [["hidden", "hidden", ""], [""] * 3]


ODS_MANIFEST = {"META-INF/manifest.xml": "application/vnd.oasis.opendocument.spreadsheet"}
ODS_REPEATS = """<a xmlns:t="urn:oasis:names:tc:opendocument:xmlns:table:1.0"
    xmlns:o="urn:oasis:names:tc:opendocument:xmlns:office:1.0">
    <t:table><t:table-row t:number-rows-repeated="1000000">
    <t:table-cell t:number-columns-repeated="16000" o:value-type="float" o:value="1"/>
    </t:table-row></t:table></a>"""


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.xlsx", XLSX[: len(XLSX) // 2], "damaged or was cut short"),
        ("a.xls", b"\xd0\xcf\x11\xe0" + bytes(600), "damaged or was cut short"),
        ("a.xlsx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
        ("a.ods", zipped({"META-INF/manifest.xml": "<manifest:encryption-data/>"}), "password"),
        ("a.xlsx", b"Case,Ana\n1,2\n", "its content is text"),
        ("a.csv", XLSX, "its content is .xlsx"),
        ("a.xls", b"<html><table>", "a web page"),
        ("a.xlsx", b"%PDF-1.7", "a PDF"),
        ("a.xlsx", zipped({"word/document.xml": "x"}), "another kind of document"),
        ("a.csv", b"", "empty"),
        ("a.csv", b"1,2\n" * 500 + bytes(4), "not text"),
        ("a.xlsx", zipped({"xl/workbook.xml": "<a/>" * 16_100_000}), "more than 4,000,000 cells"),
        ("a.csv", bytes(range(256)) * 4, "not text"),
        ("a.csv", b'Case,Ana\n1,"2\n2,3\n', "cannot be split"),
        ("a.docx", b"x", "does not read this kind"),
        ("a.csv", b"1,2,3,4\n" * 1_100_000, "more than 4,000,000 cells"),
        ("a.ods", zipped(ODS_MANIFEST | {"content.xml": ODS_REPEATS}), "more than 4,000,000 cells"),
        (
            "a.xlsx",
            zipped({"xl/workbook.xml": "", "s.xml": "<c />" * 4_100_000}),
            "more than 4,000,000 cells",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_that_cannot_be_used(name, content, words):
    assert words in refusal(name, content)


@pytest.mark.parametrize(
    ("limit", "words"),
    [("grids.MAX_FILE_BYTES", "bytes,"), ("formats.package.MAX_UNPACKED_BYTES", "unpacked")],
)
def test_size_limits(limit, words, monkeypatch):
    monkeypatch.setattr(f"calib.sheets.{limit}", 1000)
    assert words in refusal("a.xlsx", XLSX)


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match=r"gone\.csv: The file cannot be read"):
        read_sheets(tmp_path / "gone.csv")


def test_lock_files_are_not_sheets():
    names = ["~$scores.xlsx", ".~lock.scores.ods#", "._scores.xlsx", "notes.txt", "Scores.XLSX"]
    assert [name for name in names if is_sheet_file(Path(name))] == ["Scores.XLSX"]
