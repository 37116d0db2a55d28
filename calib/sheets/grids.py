"""Any spreadsheet or delimited text file as rectangles of cells."""

import io
import re
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path, PurePath
from zipfile import ZipFile

from calib.errors import InputError
from calib.memory import without_collecting
from calib.remedies import Way
from calib.sheets.cells import EITHER_WAY, Cell
from calib.sheets.formats import Tab, Values
from calib.sheets.formats.package import refuse_oversized
from calib.sheets.limits import MAX_CELLS, MAX_FILE_BYTES, refuse_beyond

FORMATS = {".xlsx": "xlsx", ".xlsm": "xlsx", ".xls": "xls", ".ods": "ods", ".csv": "text", ".tsv": "text"}
SUFFIXES = tuple(FORMATS)
ZIP_START, OLD_OFFICE_START = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
DECIMAL = re.compile(r"\s*[-+−]?(\d{1,3}([,. ]\d{3})*|\d+)(?P<mark>[.,])\d+\s*")


@dataclass(frozen=True)
class Sheet:
    """A worksheet without its empty rows and columns. All rows are equally long.

    Hidden rows and columns are included, and marked. Of merged cells, the first holds the value.
    """

    file: str
    name: str | None  # None for a text file
    rows: list[list[Cell]]
    hidden: bool = False
    note: str = ""  # a guess that the user should know of
    unsplit: frozenset[int] = frozenset()  # the rows of a text file that have no separator
    conceals: bool = False  # some cell is hidden or struck through

    def error(self, problem: str, remedy: str | None = None, *ways: Way) -> InputError:
        return InputError(problem, remedy, *ways, file=self.file, sheet=self.name)


def is_sheet_file(path: PurePath) -> bool:
    """False for other kinds of file, and for lock files (`~$scores.xlsx`) and hidden files."""
    return path.suffix.lower() in FORMATS and not path.name.startswith(("~$", "."))


def read_content(path: Path | str, name: str | None = None) -> bytes:
    """The bytes of a file, refusing one that is too large."""
    name = name or Path(path).name
    try:
        with Path(path).open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        locked = isinstance(error, PermissionError)  # as Windows says of a file that Excel or OneDrive holds
        remedy = "Close it if it is open in another program." if locked else "Check its name and place."
        raise InputError(f"The file cannot be read ({error.strerror}).", remedy, file=name) from error
    refuse_beyond(MAX_FILE_BYTES, len(content), "bytes", name)
    return content


def read_sheets(
    path: Path | str, name: str | None = None, content: bytes | None = None, *, first_release: bool = False
) -> list[Sheet]:
    """Every worksheet of a file. `name` is shown in messages; `content` spares reading it again.

    With `first_release`, the cells are as that release saw them, so that its verdicts can be followed.
    """
    name = name or Path(path).name
    content = read_content(path, name) if content is None else content
    refuse_beyond(MAX_FILE_BYTES, len(content), "bytes", name)
    suffix = (Path(path).suffix or Path(name).suffix).lower()
    if suffix not in FORMATS:
        raise InputError(
            "calib does not read this kind of file.", f"Save it as one of {', '.join(SUFFIXES)}.", file=name
        )
    try:
        _check_kind(content, suffix, name)
        tabs = _tabs(FORMATS[suffix], content, name, first_release)
    except InputError:
        raise
    except Exception as error:  # each parser has its own many ways to fail on a damaged file
        raise _unreadable(name, locked="encrypted" in str(error)) from error
    if not tabs and not first_release:
        raise InputError("The workbook has no worksheet.", "Open it and save the table as .xlsx.", file=name)
    refuse_beyond(MAX_CELLS, sum(len(t.values) * len(_columns(t.values)) for t in tabs), "cells", name)
    return [make_sheet(name, tab) for tab in tabs]


def _tabs(format: str, content: bytes, file: str, first_release: bool) -> list[Tab]:
    """Each reader's libraries are slow to import, so only the one that is needed is."""
    if format == "xlsx":
        from calib.sheets.formats.xlsx import read_xlsx as read
    elif format == "xls":
        from calib.sheets.formats.xls import read_xls as read
    elif format == "ods":
        from calib.sheets.formats.ods import read_ods as read
    else:
        from calib.sheets.formats.text import read_text

        tabs = read_text(content, file)
        return [tab._replace(unsplit=frozenset()) for tab in tabs] if first_release else tabs
    return read(content, file, first_release)


@without_collecting()
def make_sheet(file: str, tab: Tab) -> Sheet:
    """Empties `tab.values` as it goes, so that a large sheet is not held twice."""
    columns, comma = _columns(tab.values), _uses_decimal_comma(tab.values)
    rows = []
    for number in sorted(tab.values):
        values = tab.values.pop(number)
        fields = [(file, tab.name, number, column, values.get(column), comma, "") for column in columns]
        row = list(map(tuple.__new__, repeat(Cell), fields))  # twice as quick as calling Cell
        if tab.concealed:
            row = [c if c.blank else c._replace(concealed=tab.concealed.get(c[2:4], "")) for c in row]
        if not all(cell.blank for cell in row):
            rows.append(row)
    used = [
        at
        for at in range(len(columns))
        if rows and not (rows[0][at].blank and all(row[at].blank for row in rows))
    ]
    if len(used) < len(columns):
        rows = [[row[at] for at in used] for row in rows]
    return Sheet(file, tab.name, rows, tab.hidden, tab.note, tab.unsplit, bool(tab.concealed))


def _columns(values: Values) -> list[int]:
    return sorted(set[int]().union(*values.values()))


def _uses_decimal_comma(values: Values) -> bool:
    distinct = set[object]().union(*(row.values() for row in values.values()))
    texts = (value for value in distinct if isinstance(value, str))
    clear = (DECIMAL.fullmatch(text) for text in texts if not EITHER_WAY.fullmatch(text.strip(" −")))
    return {number["mark"] for number in clear if number} == {","}


def _unreadable(file: str, *, locked: bool) -> InputError:
    if locked:
        return InputError(
            "The file is protected by a password.", "Open it and save a copy with no password.", file=file
        )
    return InputError(
        "The file is damaged or was cut short.",
        "Copy or download it again, or open it in a spreadsheet program and save it anew.",
        file=file,
    )


def _check_kind(content: bytes, suffix: str, file: str) -> None:
    if not content.strip():
        raise InputError("The file is empty.", "Save or copy it again.", file=file)
    actual = _kind(content, file)
    if actual not in FORMATS:
        raise InputError(
            f"The file is named {suffix} but is {actual}.",
            "Open the table in a spreadsheet program and save it as .xlsx.",
            file=file,
        )
    if FORMATS[actual] != FORMATS[suffix]:
        raise InputError(
            f"The file is named {suffix} but its content is {'text' if actual == '.csv' else actual}.",
            f"Rename it to end in {actual}, or save it again from a spreadsheet program.",
            file=file,
        )


def _kind(content: bytes, file: str) -> str:
    """The suffix that suits the content, or else what the content is."""
    if content.startswith(ZIP_START):
        return _package_kind(ZipFile(io.BytesIO(content)), file)
    if content.startswith(OLD_OFFICE_START):
        if "EncryptedPackage".encode("utf-16-le") in content:
            raise _unreadable(file, locked=True)
        return ".xls"
    if content.startswith((b"%PDF", b"\x89PNG", b"\xff\xd8\xff")):
        return "a PDF or a picture"
    if re.match(rb"(\xef\xbb\xbf)?\s*<(!doctype|html|table|\?xml)", content[:200], re.IGNORECASE):
        return "a web page or XML"
    return ".csv"


def _package_kind(package: ZipFile, file: str) -> str:
    refuse_oversized(package, file)
    names = package.namelist()
    if "META-INF/manifest.xml" in names:
        with package.open("META-INF/manifest.xml") as manifest:
            listing = manifest.read(1 << 20)
        if b"encryption-data" in listing:
            raise _unreadable(file, locked=True)
        kind = ".ods" if b"opendocument.spreadsheet" in listing else "another kind of document"
    else:
        workbook = any(re.search(r"workbook\d*\.xml$", name.lower()) for name in names)
        kind = ".xlsx" if workbook else "another kind of document or a zip archive"
    return kind
