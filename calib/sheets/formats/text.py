"""The values in a .csv or .tsv file."""

import csv
import io
import re
from functools import lru_cache

import chardet

from calib.errors import InputError
from calib.libraries import require
from calib.sheets.cells import Fault
from calib.sheets.formats import ERROR_TEXT, Tab, Values
from calib.sheets.limits import MAX_CELLS, refuse_beyond

# A few names among many numbers are too little to tell one legacy encoding from another.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252")
WESTERN_NOTE = "The text was read as Windows-1252. If a name looks wrong, save the file as CSV UTF-8"
DELIMITERS = ",;\t|"
DELIMITER_SAMPLE = 4096


def decode(content: bytes, file: str) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    found = chardet.detect(
        content, include_encodings=ENCODINGS, max_bytes=len(content) + 1, compat_names=False
    )
    try:
        return content.decode(encoding := found["encoding"] or ""), encoding
    except (LookupError, UnicodeDecodeError) as error:
        raise InputError(
            "The file is not text in UTF-8, UTF-16 or Windows-1252.", "Save it again as UTF-8.", file=file
        ) from error


def read_text(content: bytes, file: str) -> list[Tab]:
    text, encoding = decode(content, file)
    if "\0" in text:  # as a crash or an unfinished copy leaves in place of the rest
        raise InputError("The file is damaged: part of it is not text.", "Save or copy it again.", file=file)
    refuse_beyond(MAX_CELLS, max(map(text.count, DELIMITERS)) + max(map(text.count, "\r\n")), "cells", file)
    delimiter = _delimiter(text, file)
    try:
        tab = _split(text, delimiter, file)
    except csv.Error as error:
        if delimiter != "\t":
            remedy = 'Look for a quotation mark (") with no partner, or save the table again as .xlsx.'
            raise InputError(f"The text cannot be split into cells {error}.", remedy, file=file) from error
        # Many programs write tab-separated text with no quoting, so that a quotation mark is only a mark.
        tab = _split(text, delimiter, file, quoted=False)
    return [tab._replace(note=WESTERN_NOTE if encoding == "cp1252" else "")]


def _delimiter(text: str, file: str) -> str:
    lines = text[:DELIMITER_SAMPLE].splitlines()
    whole_lines = lines[:-1] if len(text) > DELIMITER_SAMPLE and lines[1:] else lines
    present = [mark for mark in DELIMITERS if any(mark in line for line in whole_lines)]
    on_every_line = [mark for mark in present if all(mark in line for line in whole_lines if line)]
    # The detector is slow to import, and stray quotation marks mislead it.
    if on_every_line == ["\t"] or ("\t" in present and file.lower().endswith(".tsv") and not on_every_line):
        return "\t"
    if not present[1:] and present == on_every_line:
        return (*present, ",")[0]
    require("clevercsv", "Telling which mark separates the cells", file)
    from clevercsv import Detector

    dialect = Detector().detect("\n".join(whole_lines), delimiters=list(DELIMITERS))
    return dialect.delimiter if dialect and dialect.delimiter else ","


def _split(text: str, delimiter: str, file: str, *, quoted: bool = True) -> Tab:
    lines, quote = io.StringIO(text, newline=""), '"' if quoted else None
    rows = csv.reader(lines, delimiter=delimiter, quotechar=quote, skipinitialspace=True, strict=True)
    values: Values = {}
    unsplit, width, line = set(), 0, 0
    try:
        for number, row in enumerate(rows, 1):
            width = max(width, len(row))
            refuse_beyond(MAX_CELLS, width * number, "cells", file)
            if rows.line_num > line + 1 and _swallows_a_row(row, delimiter):
                raise csv.Error(f"a quotation mark in line {line + 1} runs on to here")
            line = rows.line_num
            if len(row) == 1:
                unsplit.add(number)
            fields = row if quoted else (re.sub('^"([^"]*)"$', r"\1", field) for field in row)
            if filled := {column: _value(field) for column, field in enumerate(fields, 1) if field}:
                values[number] = filled
    except csv.Error as error:
        raise csv.Error(f"at or before line {rows.line_num} ({error})") from error
    return Tab(None, values, unsplit=frozenset(unsplit))


def _swallows_a_row(row: list[str], delimiter: str) -> bool:
    """Two stray quotation marks, such as dittos, make one cell of everything between them."""
    broken = (field for field in row if "\n" in field or "\r" in field)
    between = max((f.count(delimiter) - f.count(f"{delimiter} ") for f in broken), default=0)
    return between >= max(len(row) - 1, 2)


@lru_cache(maxsize=1 << 14)  # so that a name repeated down a long table is held once
def _value(text: str) -> object:
    return Fault(text) if text[:1] in "#E" and ERROR_TEXT.fullmatch(text) else text
