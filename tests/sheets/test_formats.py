"""Files as different programs write them. All are simulated."""

import datetime
import io
import random
import re
import zipfile

import pytest
from openpyxl import Workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font
from python_calamine import load_workbook

from calib.errors import InputError
from calib.sheets.grids import read_sheets
from calib.sheets.roster import read_roster
from calib.sheets.writing import to_bytes
from tests.sheets.office import saved_by_libreoffice
from tests.sheets.test_grids import ODS_MANIFEST, refusal, texts, zipped

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
LINK = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
STRICT = {
    MAIN: "http://purl.oclc.org/ooxml/spreadsheetml/main",
    LINK: "http://purl.oclc.org/ooxml/officeDocument/relationships",
}
CELLS = '<c r="A1" t="s"><v>0</v></c><c r="B1"><v>12.5</v></c><c r="C1" s="1"><v>46480</v></c>'


def links(**targets):
    each = (f'<Relationship Id="{kind}" Type="{LINK}/{kind}" Target="{to}"/>' for kind, to in targets.items())
    return f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{"".join(each)}</Relationships>'


def xlsx_parts(cells=CELLS, text="Ana", book="", styles=""):
    return {
        "_rels/.rels": links(officeDocument="xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": links(
            worksheet="s.xml", styles="styles.xml", sharedStrings="words.xml"
        ),
        "xl/workbook.xml": f'<workbook xmlns="{MAIN}" xmlns:r="{LINK}">'
        f'<sheets><sheet name="PAR" r:id="worksheet"/></sheets>{book}</workbook>',
        "xl/s.xml": f'<worksheet xmlns="{MAIN}"><sheetData><row r="1">{cells}</row></sheetData></worksheet>',
        "xl/words.xml": f'<sst xmlns="{MAIN}"><si><t>{text}</t><rPh><t>guide</t></rPh></si></sst>',
        "xl/styles.xml": f'<styleSheet xmlns="{MAIN}">{styles}'
        '<cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="56"/></cellXfs></styleSheet>',
    }


def rewritten(name=str, xml=str):
    return {name(part): xml(content) for part, content in xlsx_parts().items()}


def first_row(parts, name="a.xlsx"):
    return read_sheets(name, content=zipped(parts))[0].rows[0]


WAYS_TO_WRITE = {
    "plain": xlsx_parts(),
    "strict": rewritten(xml=lambda xml: xml.replace(MAIN, STRICT[MAIN]).replace(LINK, STRICT[LINK])),
    "backslashes": rewritten(name=lambda name: name.replace("/", "\\")),
    "capitals": rewritten(name=str.title),
    "no folder": rewritten(lambda name: name.removeprefix("xl/"), lambda xml: xml.replace('"xl/', '"/')),
    "prefixes": rewritten(xml=lambda xml: re.sub("<(/?)", r"<\1x:", xml).replace("xmlns=", "xmlns:x=")),
    "no addresses": rewritten(xml=lambda xml: re.sub(' r="[A-Z]?1"', "", xml)),
    "utf-16": rewritten(xml=lambda xml: xml.encode("utf-16")),
    "odd styles": xlsx_parts(styles='<fonts><font><family val="34"/></font></fonts><fills><fill/></fills>'),
    "a macro module": rewritten(xml=lambda xml: xml.replace("<sheets>", '<sheets><sheet name="M" r:id=""/>')),
    "a Japanese date": xlsx_parts(CELLS.replace('s="1"', 's="2"')),
    "dates from 1904": xlsx_parts(CELLS.replace("46480", "45018"), book='<workbookPr date1904="1"/>'),
    "an ISO date": xlsx_parts(CELLS.replace("><v>46480", ' t="d"><v>2027-04-03')),
}


@pytest.mark.parametrize("way", WAYS_TO_WRITE)
def test_one_workbook_however_it_is_written(way):
    assert [cell.text for cell in first_row(WAYS_TO_WRITE[way])] == ["Ana", "12.5", "2027-04-03"]


def test_values_agree_with_calamine():
    draw = random.Random(1)
    kinds = [
        lambda: draw.randint(-99, 10**12),
        lambda: draw.gauss(0, 1) * 10 ** draw.randint(-20, 20),
        lambda: "".join(draw.choices('aë王<&"_x0', k=6)),
        lambda: datetime.datetime(2027, 1, 1, 0, 0, 1) + datetime.timedelta(minutes=draw.randrange(10**6)),
        lambda: draw.random() < 0.5,
        lambda: None,
    ]
    book = Workbook()
    for _ in range(60):
        book.active.append([draw.choice(kinds)() for _ in range(30)])
    content = to_bytes(book)
    theirs = load_workbook(io.BytesIO(content)).get_sheet_by_index(0, load_merged_cells=False)
    ours = [[cell.value for cell in row] for row in read_sheets("a.xlsx", content=content)[0].rows]
    assert ours == theirs.to_python(empty_as_none=True)


@pytest.mark.parametrize(
    ("stored", "text"),
    [
        ("Ana_x000D_\nSilva", "Ana\nSilva"),
        ("a_x0000_b", "a b"),
        ("a_x005F_x000D_", "a_x000D_"),
        ("_xD83D__xDE00_", "😀"),
    ],
)
def test_excels_escapes_are_decoded(stored, text):
    others = f'<c t="inlineStr"><is><t>{stored}</t></is></c><c t="str"><v>{stored}</v></c>'
    assert [cell.text for cell in first_row(xlsx_parts(f'<c t="s"><v>0</v></c>{others}', stored))] == [
        text
    ] * 3


def test_a_zero_is_no_result_where_the_file_asks_to_be_calculated():
    cells = "<c><f>23+30</f><v>0</v></c><c><f>1+1</f><v>2</v></c><c><v>0</v></c>"
    assert [cell.number() for cell in first_row(xlsx_parts(cells))] == [0, 2, 0]
    formula, *others = first_row(xlsx_parts(cells, book='<calcPr fullCalcOnLoad="1"/>'))
    assert "=23+30 has no stored result" in formula.fault.problem
    assert [cell.number() for cell in others] == [2, 0]


def ods_parts(tables):
    spaces = (
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("table", "office", "text")
    )
    return ODS_MANIFEST | {"content.xml": f"<a {' '.join(spaces)}>{tables}</a>"}


def test_errors_and_times_in_ods_are_no_numbers():
    cells = (
        f"<table:table-cell {attributes}><text:p>{shown}</text:p></table:table-cell>"
        for attributes, shown in [
            ('office:value-type="float" office:value="0" table:formula="of:=1/0"', "#DIV/0!"),
            ('office:value-type="string" office:string-value="" table:formula="of:=NA()"', "#N/A"),
            ('office:value-type="time" office:time-value="PT03H04M00S"', "03.04"),
        ]
    )
    table = f"<table:table><table:table-row>{''.join(cells)}</table:table-row></table:table>"
    for cell, words in zip(
        first_row(ods_parts(table), "a.ods"), ["#DIV/0!", "#N/A", "time 3:04"], strict=True
    ):
        with pytest.raises(InputError, match=words):
            cell.number()


@pytest.mark.parametrize("suffix", ["xlsx", "ods", "xls"])
def test_what_is_hidden_struck_or_under_a_merged_cell(suffix, tmp_path):
    book = Workbook()
    sheet = book.active
    for _ in range(4):
        sheet.append([1, 2, 3, 4])
    sheet.row_dimensions[2].hidden = sheet.column_dimensions["B"].hidden = True
    sheet["C1"].font = sheet["D3"].font = Font(strike=True)
    sheet["A3"] = CellRichText(TextBlock(InlineFont(strike=True), "Ana"), " Ben")
    sheet.merged_cells.add("C4:D4")  # unlike merge_cells, this leaves D4's value in the file
    book.create_sheet("Old").sheet_state = "hidden"
    (path := tmp_path / "a.xlsx").write_bytes(to_bytes(book))
    assert b'r="D4"' in zipfile.ZipFile(path).read("xl/worksheets/sheet1.xml")
    shown, old = read_sheets(path if suffix == "xlsx" else saved_by_libreoffice(path, suffix))
    marks = ["".join(cell.concealed[:1] or "." for cell in row) for row in shown.rows]
    assert marks == [".hs.", "hhhh", "sh.s", ".h.."]
    assert (texts(shown)[3], shown.hidden, old.hidden) == (["1", "2", "3", ""], False, True)


def test_a_row_of_no_height_is_hidden():
    parts = rewritten(xml=lambda xml: xml.replace("<row ", '<row ht="0" '))
    assert {cell.concealed for cell in first_row(parts)} == {"hidden"}


def test_a_workbook_with_no_tabs_is_refused():
    no_sheet = rewritten(xml=lambda xml: re.sub("<sheet .*?/>", "", xml))
    assert "no worksheet" in refusal("a.xlsx", zipped(no_sheet))
    assert "no worksheet" in refusal("a.ods", zipped(ods_parts("")))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("padding", [0, 100_000])
@pytest.mark.parametrize("part", [*xlsx_parts(), "content.xml"])
def test_no_part_may_declare_entities(part, padding, encoding):
    name, parts = (
        ("a.ods", ods_parts("<table:table/>")) if part == "content.xml" else ("a.xlsx", xlsx_parts())
    )
    parts[part] = f'<!--{" " * padding}--><!DOCTYPE a [<!ENTITY b "c">]>{parts[part]}'.encode(encoding)
    assert "damaged" in refusal(name, zipped(parts))


WESTERN = "Siân Ó Sé José Muñoz Zoë Søren Þór Çelik João Šárka O’Neill Œil Weiß ÉLODIE Ångström Ana"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_a_few_accented_names_among_numbers(encoding):
    draw = random.Random(2)
    words = (WESTERN if encoding == "cp1252" else f"{WESTERN} Łukasz Nguyễn 王芳 김민수 Иван").split()
    for _ in range(60):
        names = [" ".join(draw.sample(words, draw.randint(1, 3))) for _ in range(draw.randint(1, 3))]
        cases = range(draw.choice([1, 30]))
        rows = [["Rater", "Case"], *([name, str(case)] for name in names for case in cases)]
        content = "\r\n".join(map(",".join, rows)).encode(encoding)
        assert texts(read_sheets("a.csv", content=content)[0]) == rows


@pytest.mark.parametrize("notes", [('"Good" cast', "ok"), ('"unsure', "ok"), ('6" gap', 'a "b"'), ('"', '"')])
@pytest.mark.parametrize("title", ["", "Spring course\n"])
def test_quotation_marks_in_tab_separated_notes(notes, title):
    rows = [["Case", "Ana", "Notes"], ["1", "12", notes[0]], ["2", "14", notes[1]], ["3", "9", ""]]
    content = title + "\n".join(map("\t".join, rows))
    assert texts(read_sheets("a.tsv", content=content.encode())[0])[-4:] == rows


@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_quoted_note_may_have_commas_and_lines(delimiter):
    content = 'Case|Ana|Notes\n1|12|"worn, chipped, small\nsaid ""hard"""\n2|14|ok\n'.replace("|", delimiter)
    [sheet] = read_sheets("a.csv", content=content.encode())
    assert texts(sheet)[1:] == [["1", "12", 'worn, chipped, small\nsaid "hard"'], ["2", "14", "ok"]]


def test_ditto_marks_never_swallow_a_row():
    assert "line 2 runs on" in refusal("a.csv", b'Case,Ana,Notes\n1,12,"\n2,14,"\n3,9,ok\n')


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("name\nSilva, Ana\nOkafor, Ben", ["Silva, Ana", "Okafor, Ben"]),
        (
            "Spring, 2027\nName\nSilva,Ana\nBen Okafor\nRoe, Cy, Jr",
            ["Silva, Ana", "Ben Okafor", "Roe, Cy, Jr"],
        ),
        ('name\n"Silva, Ana"\n"Okafor, Ben"', ["Silva, Ana", "Okafor, Ben"]),
        ("name,\nAna,late\nBen,", ["Ana", "Ben"]),
        ("Spring\nname, indices\nAna, PAR\nBen, PAR", ["Ana", "Ben"]),
    ],
)
def test_commas_in_a_list_of_names(text, names):
    assert [person.name for person in read_roster("roster.csv", text.encode())] == names
