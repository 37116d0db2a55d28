"""The values in an .xlsx file, Strict or not.

The XML is walked directly because no library gives, in one pass, a formula with its stored result and
what is hidden or struck through. Only styles that bear on a value are looked at, so odd ones do no harm.
"""

import io
import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
from openpyxl.utils import column_index_from_string, range_boundaries
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel, from_ISO8601
from openpyxl.utils.escape import unescape

from calib.sheets.cells import Concealment, Fault
from calib.sheets.formats import LAST_COLUMN, Concealed, Tab, Values, clear_under_merge
from calib.sheets.formats.package import elements
from calib.sheets.limits import MAX_CELLS, MAX_SHEETS, refuse_beyond

STRICT = "purl.oclc.org/ooxml"
YES = ("1", "true")
ASIAN_DATES = dict.fromkeys([*range(27, 37), *range(50, 59), *range(71, 82)], "yyyy-mm-dd")


class CellStyle(NamedTuple):
    date: bool = False
    digits: int = 0  # 5 for the format 00000, with which an ID stored as 123 is shown as 00123
    concealed: Concealment = ""


def read_xlsx(content: bytes, file: str, first_release: bool = False) -> list[Tab]:
    book = ExcelBook(ZipFile(io.BytesIO(content)), file, first_release)
    refuse_beyond(MAX_SHEETS, len(book.sheets), "sheets", file)
    return [book.tab(sheet, part) for sheet, part in book.sheets]


class ExcelBook:
    def __init__(self, package: ZipFile, file: str, first_release: bool) -> None:
        self.package, self.file, self.cells, self.first_release = package, file, 0, first_release
        self.decoded = (lambda text: text.replace("x005F_", "")) if first_release else _unescaped
        self.names = {name.replace("\\", "/").lower(): name for name in package.namelist()}
        main = dict(self._links("").values())["officeDocument"]
        book, links = self._root(main), self._links(main)
        self.ns = book.tag.removesuffix("workbook")
        self.sheets = []
        for sheet in book.iterfind("{*}sheets/{*}sheet"):
            link = next(value for key, value in sheet.items() if key.endswith("}id"))
            kind, part = links[link] if link else ("an old macro module", "")
            if kind == "worksheet":
                self.sheets.append((sheet, part))
        self.epoch = MAC_EPOCH if _says(book, "workbookPr", "date1904") else WINDOWS_EPOCH
        # A script that cannot calculate stores 0 for each formula, and asks Excel to do it on opening.
        self.placeholder = "0" if _says(book, "calcPr", "fullCalcOnLoad") else None
        # Some programs leave out the links to these two, or link to parts that they never wrote.
        parts = {kind: part for kind, part in links.values() if part.lower() in self.names}
        styles, strings = (
            parts.get(kind, posixpath.join(posixpath.dirname(main), f"{kind}.xml")).lower()
            for kind in ("styles", "sharedStrings")
        )
        if first_release:
            self.placeholder, styles = None, "xl/styles.xml"
            self.sheets = [] if STRICT in self.ns else self.sheets
        dates = {} if first_release else ASIAN_DATES
        self.styles = _styles(self._root(styles), dates) if styles in self.names else {}
        self.strings = list(map(self._text, self._each(strings, "si"))) if strings in self.names else []

    def _root(self, part: str) -> Element:
        return list(elements(self.package, self.names[part.lower()]))[-1]

    def _each(self, part: str, *tags: str) -> Iterator[Element]:
        wanted = {self.ns + tag for tag in tags}
        for element in elements(self.package, self.names[part.lower()]):
            if element.tag in wanted:
                yield element
                element.clear()

    def _links(self, part: str) -> dict[str, tuple[str, str]]:
        """The kind and the name of each part that this one refers to, by the ID of the link."""
        folder, name = posixpath.split(part)
        links = {}
        for link in self._root(posixpath.join(folder, "_rels", f"{name}.rels")):
            target = posixpath.join("/", folder, unquote(link.attrib["Target"]).replace("\\", "/"))
            links[link.attrib["Id"]] = link.attrib["Type"].split("/")[-1], posixpath.normpath(target)[1:]
        return links

    def tab(self, sheet: Element, part: str) -> Tab:
        values: Values = {}
        concealed: Concealed = {}
        hidden_columns: set[int] = set()
        number = 0
        for element in self._each(part, "col", "row", "mergeCell"):
            if element.tag.endswith("row"):
                number = int(float(element.get("r", number + 1)))
                self.cells += len(element)
                refuse_beyond(MAX_CELLS, self.cells, "cells", self.file)
                hidden = _out_of_sight(element, "ht")
                for column, value, concealment in self._row(element):
                    values.setdefault(number, {})[column] = value
                    if hidden or column in hidden_columns:
                        concealment = "hidden"
                    if concealment:
                        concealed[number, column] = concealment
            elif element.tag.endswith("mergeCell"):
                left, top, right, bottom = range_boundaries(element.attrib["ref"])
                if left and top and right and bottom and not self.first_release:
                    clear_under_merge(values, range(top, bottom + 1), range(left, right + 1))
            elif _out_of_sight(element, "width"):
                first, last = int(element.attrib["min"]), int(element.attrib["max"])
                hidden_columns.update(range(max(first, 1), min(last, LAST_COLUMN) + 1))
        visible = sheet.get("state", "visible") == "visible"
        return Tab(self.decoded(sheet.attrib["name"]), values, not visible, concealed=concealed)

    def _row(self, row: Element) -> Iterator[tuple[int, object, Concealment]]:
        column, plain = 0, CellStyle()
        for cell in row.findall(self.ns + "c"):
            address = cell.get("r")
            column = column_index_from_string(address.rstrip("0123456789")) if address else column + 1
            style = self.styles.get(cell.get("s", "0"), plain)
            value, struck = self._value(cell, style)
            if value != "":
                yield column, value, struck or style.concealed

    def _value(self, cell: Element, style: CellStyle) -> tuple[object, Concealment]:
        kind, stored = cell.get("t", "n"), cell.findtext(self.ns + "v")
        if kind == "inlineStr" and (inline := cell.find(self.ns + "is")) is not None:
            return self._text(inline)
        if kind == "s" and stored:
            return self.strings[int(stored)]
        if not stored or stored == self.placeholder:
            formula = cell.findtext(self.ns + "f")
            # A formula whose stored result is empty text is a real blank.
            if formula is not None and (kind, stored) != ("str", ""):
                return Fault(f"={formula}"), ""
        if not stored:
            return "", ""
        if kind == "n":
            return self._number(stored, style), ""
        if kind == "b":
            return stored in YES, ""
        if kind == "d":
            return from_ISO8601(stored), ""
        return Fault(stored) if kind == "e" else self.decoded(stored), ""

    def _number(self, stored: str, style: CellStyle) -> object:
        number = int(stored) if stored.removeprefix("-").isdecimal() else float(stored)
        if style.date:
            try:
                return from_excel(number, self.epoch)
            except (OverflowError, ValueError):
                return Fault("#VALUE!")
        return str(number).zfill(style.digits) if style.digits and type(number) is int else number

    def _text(self, string: Element) -> tuple[str, Concealment]:
        if len(string) == 1 and string[0].tag == self.ns + "t":
            return self.decoded(string[0].text or ""), ""
        runs = string.findall(self.ns + "r")  # in a font of their own; phonetic guides are left out
        text = "".join(piece.findtext(self.ns + "t", "") for piece in (string, *runs))
        struck = any(_struck(run) and run.findtext(self.ns + "t", "").strip() for run in runs)
        return self.decoded(text), "struck" if struck else ""


def _styles(root: Element, dates: dict[int, str]) -> dict[str, CellStyle]:
    own = {int(f.attrib["numFmtId"]): f.get("formatCode", "") for f in root.iterfind("{*}numFmts/{*}numFmt")}
    codes = dates | BUILTIN_FORMATS | own
    struck = {str(at) for at, font in enumerate(root.iterfind("{*}fonts//{*}font")) if _struck(font)}
    styles = {}
    for at, style in enumerate(root.iterfind("{*}cellXfs//{*}xf")):
        code = codes.get(int(style.get("numFmtId", 0)), "")
        styles[str(at)] = CellStyle(
            is_date_format(code),
            len(code) if re.fullmatch("00+", code) else 0,
            "hidden" if code == ";;;" else "struck" if style.get("fontId") in struck else "",
        )
    return styles


def _says(parent: Element, tag: str, attribute: str) -> bool:
    return any(child.get(attribute) in YES for child in parent.iterfind("{*}" + tag))


def _struck(font: Element) -> bool:
    return any(line.get("val", "1") in YES for line in font.iterfind(".//{*}strike"))


def _out_of_sight(line: Element, size: str) -> bool:
    return line.get("hidden") in YES or float(line.get(size) or 1) < 0.5


def _unescaped(text: str) -> str:
    """Excel writes a carriage return as _x000D_, and may write an emoji as two such halves."""
    if "_x" not in text:
        return text
    text = unescape(text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return re.sub("\r\n?", "\n", ILLEGAL_CHARACTERS_RE.sub(" ", text))
