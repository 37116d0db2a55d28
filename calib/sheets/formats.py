"""The values in each kind of file, with their positions and nothing interpreted."""

import csv
import io
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, iterparse

from calib.errors import InputError
from calib.sheets.cells import Concealment, Fault
from calib.sheets.limits import MAX_CELLS, MAX_SHEETS, refuse_beyond

Values = dict[int, dict[int, object]]  # by row, then by column, both from 1; no empty cells
DELIMITERS = ",;\t|"
DELIMITER_SAMPLE = 4096
WESTERN_NOTE = "The text was read as Windows-1252. If a name looks wrong, save the file as CSV UTF-8"
ERROR_TEXT = re.compile(r"#(REF!|DIV/0!|VALUE!|NAME\?|NUM!|NULL!|N/A|SPILL!|CALC!)|Err:\d{3}")
EXCEL = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"


class Tab(NamedTuple):
    name: str | None
    values: Values
    hidden: bool = False
    note: str = ""
    concealed: Mapping[tuple[int, int], Concealment] = {}  # by row and column


def by_position(rows: Iterable[Iterable[object]]) -> Values:
    filled = ({c: v for c, v in enumerate(row, 1) if v is not None and v != ""} for row in rows)
    return {r: row for r, row in enumerate(filled, 1) if row}


def read_text(content: bytes, file: str) -> list[Tab]:
    from clevercsv import Detector

    text, note = _decoded(content, file)
    refuse_beyond(MAX_CELLS, max(map(text.count, DELIMITERS)) + max(map(text.count, "\r\n")), "cells", file)
    lines = text[:DELIMITER_SAMPLE].splitlines()
    whole_lines = lines[:-1] if len(text) > DELIMITER_SAMPLE and lines[1:] else lines
    dialect = Detector().detect("\n".join(whole_lines), delimiters=list(DELIMITERS))
    delimiter = dialect.delimiter if dialect and dialect.delimiter else ","
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        values = by_position(map(_text_value, row) for row in _within_limit(rows, file))
    except csv.Error as error:
        raise InputError(
            f"The text cannot be split into cells at or before line {rows.line_num} ({error}).",
            'Look for a quotation mark (") with no partner, or save the table again as .xlsx.',
            file=file,
        ) from error
    return [Tab(None, values, note=note)]


def _within_limit(rows: Iterable[list[str]], file: str) -> Iterator[list[str]]:
    width = 0
    for height, row in enumerate(rows, 1):
        width = max(width, len(row))
        refuse_beyond(MAX_CELLS, width * height, "cells", file)
        yield row


def _decoded(content: bytes, file: str) -> tuple[str, str]:
    """The text, and a note if its encoding is a guess.

    A few names among many numbers are too little for a detector: left to choose freely, it takes
    valid UTF-8 for Korean and French names for Chinese.
    """
    with suppress(UnicodeDecodeError):
        if b"\0" not in content:
            return content.decode("utf-8-sig"), ""
    from charset_normalizer import from_bytes

    guess = from_bytes(content, cp_isolation=["utf_16", "utf_16_le", "cp1252"]).best()
    if guess is None or "\0" in str(guess):
        raise InputError(
            "The file is not text in UTF-8, UTF-16 or Windows-1252.",
            "Save the table again as CSV UTF-8 or .xlsx.",
            file=file,
        )
    return str(guess), WESTERN_NOTE if guess.encoding == "cp1252" else ""


@lru_cache(maxsize=1 << 14)  # so that a name repeated down a long table is held once
def _text_value(text: str) -> object:
    return Fault(text) if text[:1] in "#E" and ERROR_TEXT.fullmatch(text) else text


def read_xls(content: bytes, file: str) -> list[Tab]:
    import xlrd  # type: ignore[import-untyped]

    def value(cell: Any) -> object:
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return Fault(xlrd.error_text_from_code.get(cell.value, "#N/A"))
        if cell.ctype == xlrd.XL_CELL_DATE:
            return xlrd.xldate_as_datetime(cell.value, book.datemode)
        return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value

    book = xlrd.open_workbook(file_contents=content, ragged_rows=True, on_demand=True, logfile=io.StringIO())
    tabs, cells = [], 0
    for sheet in book:
        cells += sum(map(sheet.row_len, range(sheet.nrows)))
        refuse_beyond(MAX_CELLS, cells, "cells", file)
        values = by_position(map(value, row) for row in sheet.get_rows())
        tabs.append(Tab(sheet.name, values, hidden=bool(sheet.visibility)))
    return tabs


def read_xlsx(content: bytes, file: str) -> list[Tab]:
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"):  # about styles and extensions that are not read
        book = load_workbook(io.BytesIO(content), read_only=True, keep_links=False)
        refuse_beyond(MAX_SHEETS, len(book.worksheets), "sheets", file)
        return [_xlsx_tab(sheet) for sheet in book.worksheets]


def _xlsx_tab(sheet: Any) -> Tab:
    concealed: dict[tuple[int, int], Concealment] = {}
    values = dict(_xlsx_rows(sheet, concealed))
    return Tab(sheet.title, values, sheet.sheet_state != "visible", concealed=concealed)


def _out_of_sight(line: Element, size: str) -> bool:
    return line.get("hidden") in ("1", "true") or float(line.get(size, 1)) == 0


def _xlsx_rows(
    sheet: Any, concealed: dict[tuple[int, int], Concealment]
) -> Iterator[tuple[int, dict[int, object]]]:
    """Drives openpyxl's row parser directly: its public interface shows a formula or its result, not both."""
    from openpyxl.worksheet._reader import WorkSheetParser

    book = sheet.parent
    dates = {"epoch": book.epoch, "date_formats": book._date_formats}
    parser: Any = WorkSheetParser(None, sheet._shared_strings, data_only=True, **dates)  # type: ignore[arg-type]
    padded = _zero_padded_styles(book)
    struck = {at for at, style in enumerate(book._cell_styles) if book._fonts[style.fontId].strike}
    hidden: set[int] = set()
    with sheet._get_source() as source:
        for _, element in iterparse(source):
            if element.tag == f"{EXCEL}col" and _out_of_sight(element, "width"):
                hidden.update(range(int(element.attrib["min"]), min(int(element.attrib["max"]), 16384) + 1))
            elif element.tag == f"{EXCEL}row":
                number, cells = parser.parse_row(element)
                row = {
                    cell["column"]: value
                    for cell, xml in zip(cells, element, strict=True)
                    if (value := _xlsx_value(cell, xml, padded)) is not None
                }
                row_hidden = _out_of_sight(element, "ht")
                for cell in cells:
                    if row_hidden or cell["column"] in hidden:
                        concealed[number, cell["column"]] = "hidden"
                    elif cell["style_id"] in struck:
                        concealed[number, cell["column"]] = "struck"
                element.clear()
                if row:
                    yield number, row


def _xlsx_value(cell: dict[str, Any], xml: Element, padded: dict[int, int]) -> object:
    value = cell["value"]
    if value is None:
        formula = xml.find(f"{EXCEL}f")
        # A formula whose stored result is empty text is a real blank.
        calculated = xml.get("t") == "str" and xml.find(f"{EXCEL}v") is not None
        return None if formula is None or calculated else Fault(f"={formula.text or ''}")
    if cell["data_type"] == "e":
        return Fault(value)
    if cell["style_id"] in padded and type(value) is int:
        return str(value).zfill(padded[cell["style_id"]])
    return value


def _zero_padded_styles(book: Any) -> dict[int, int]:
    """The width of each style such as 00000, with which an ID stored as 123 is shown as 00123."""
    from openpyxl.styles.numbers import BUILTIN_FORMATS_MAX_SIZE

    custom = dict(enumerate(book._number_formats, BUILTIN_FORMATS_MAX_SIZE))
    formats = (custom.get(style.numFmtId, "") for style in book._cell_styles)
    return {style: len(code) for style, code in enumerate(formats) if re.fullmatch("00+", code)}
