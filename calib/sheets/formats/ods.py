"""The values in an .ods file.

The XML is walked directly so that error cells stay errors, and so that repeated cells are counted
before they are expanded.
"""

import datetime
import io
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from calib.sheets.cells import Concealment, Fault
from calib.sheets.formats import ERROR_TEXT, LAST_COLUMN, Concealed, Tab, Values
from calib.sheets.formats.package import elements
from calib.sheets.limits import MAX_CELLS, MAX_SHEETS, refuse_beyond

TABLE, OFFICE, TEXT, STYLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{part}:1.0}}" for part in ("table", "office", "text", "style")
)
CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"
ROW, COLUMN, TAB, STYLE_TAG = f"{TABLE}table-row", f"{TABLE}table-column", f"{TABLE}table", f"{STYLE}style"
CELL, PARAGRAPH, REPEATS = f"{TABLE}table-cell", f"{TEXT}p", f"{TABLE}number-columns-repeated"
KIND, CALC_KIND, NUMBER = f"{OFFICE}value-type", f"{CALC}value-type", f"{OFFICE}value"
STYLE_NAME, DEFAULT_STYLE = f"{TABLE}style-name", f"{TABLE}default-cell-style-name"
Styles = dict[str | None, Concealment]  # those that hide or strike through, by name


def read_ods(content: bytes, file: str, first_release: bool = False) -> list[Tab]:
    tabs: list[Tab] = []
    values: Values = {}
    concealed: Concealed = {}
    columns: list[Concealment] = []
    styles: Styles = {}
    row, cells, hides_columns = 1, 0, False
    for element in _elements(ZipFile(io.BytesIO(content))):
        if element.tag not in (ROW, COLUMN, STYLE_TAG, TAB):
            continue
        if element.tag == ROW:
            rows = range(row, row := row + int(element.get(f"{TABLE}number-rows-repeated", 1)))
            runs = list(_runs(element, first_release))
            cells += max(len(rows), 1) * sum(len(span) for span, _, _ in runs)
            refuse_beyond(MAX_CELLS, cells, "cells", file)
            if runs:
                filled = {at: value for span, value, _ in runs for at in span}
                values.update(dict.fromkeys(rows, filled))
            own = _line(element, styles)
            if own or styles or hides_columns:
                for at, cell in ((at, cell) for span, _, cell in runs for at in span):
                    if concealment := _concealment(cell, {own, *columns[at - 1 : at]}, styles):
                        concealed.update({(number, at): concealment for number in rows})
            element.clear()
        elif element.tag == COLUMN:
            repeats = min(int(element.get(REPEATS, 1)), LAST_COLUMN - len(columns))
            columns += [_line(element, styles)] * repeats
            hides_columns |= any(columns[-1:])
        elif element.tag == STYLE_TAG and (concealment := _effect(element, styles)):
            styles[element.attrib[f"{STYLE}name"]] = concealment
        elif element.tag == TAB:
            hidden = styles.get(element.get(STYLE_NAME)) == "hidden"
            tabs.append(Tab(element.get(f"{TABLE}name"), values, hidden, concealed=concealed))
            refuse_beyond(MAX_SHEETS, len(tabs), "sheets", file)
            values, concealed, columns, row = {}, {}, [], 1
    return tabs


def _elements(package: ZipFile) -> Iterator[Element]:
    if "styles.xml" in package.namelist():
        yield from (element for element in elements(package, "styles.xml") if element.tag == STYLE_TAG)
    yield from elements(package, "content.xml")


def _effect(style: Element, styles: Styles) -> Concealment:
    said = {key.partition("}")[2]: value for properties in style for key, value in properties.items()}
    size = said.get("row-height") or said.get("column-width") or ""
    if said.get("display") == "false" or re.fullmatch("[0.]+[a-z]+", size):
        return "hidden"
    if line := said.get("text-line-through-style") or said.get("text-line-through-type"):
        return "" if line == "none" else "struck"
    return styles.get(style.get(f"{STYLE}parent-style-name"), "")


def _line(line: Element, styles: Styles) -> Concealment:
    """What a row or column does to its cells."""
    if line.get(f"{TABLE}visibility", "visible") != "visible" or line.get(STYLE_NAME) in styles:
        return "hidden"
    return styles.get(line.get(DEFAULT_STYLE), "")


def _concealment(cell: Element, lines: set[Concealment], styles: Styles) -> Concealment:
    if "hidden" in lines:
        return "hidden"
    if any(span.get(f"{TEXT}style-name") in styles for span in cell.iter(f"{TEXT}span")):
        return "struck"
    return styles.get(cell.get(STYLE_NAME), "") if STYLE_NAME in cell.attrib else max(lines)


def _runs(row: Element, first_release: bool) -> Iterator[tuple[range, object, Element]]:
    """Each value of a row that is not under a merged cell, with the columns that it is repeated over."""
    column = 1
    for cell in row:
        span = range(column, column := column + int(cell.get(REPEATS, 1)))
        if (cell.tag == CELL or first_release) and (value := _value(cell, first_release)) != "":
            yield span, value, cell


def _value(cell: Element, first_release: bool) -> object:
    kind, calc_kind = cell.get(KIND), cell.get(CALC_KIND)
    if kind == calc_kind == "float":  # the usual case, first for speed
        return float(cell.attrib[NUMBER])
    paragraphs = cell.findall(PARAGRAPH)
    shown = "\n".join(map(_words, paragraphs))
    # Excel stores an error as the number 0, and only the text shows what it is.
    if calc_kind == "error" or (not first_release and (kind == "error" or ERROR_TEXT.fullmatch(shown))):
        return Fault(shown)
    if kind in ("float", "percentage", "currency"):
        return float(cell.attrib[NUMBER])
    if kind == "date":
        return datetime.datetime.fromisoformat(cell.attrib[f"{OFFICE}date-value"])
    if kind == "time" and not first_release:
        parts = re.findall(r"([\d.]+)([DHMS])", cell.attrib[f"{OFFICE}time-value"])
        units = {"D": "days", "H": "hours", "M": "minutes", "S": "seconds"}
        return datetime.timedelta(**{units[unit]: float(amount) for amount, unit in parts})
    if kind == "boolean":
        return cell.get(f"{OFFICE}boolean-value") == "true"
    if kind is None and not paragraphs and (formula := cell.get(f"{TABLE}formula")):
        return Fault(f"={formula.partition('=')[2]}")
    return shown or cell.get(f"{OFFICE}string-value", "")


def _words(element: Element) -> str:
    if element.tag in (f"{TEXT}s", f"{TEXT}tab", f"{TEXT}line-break"):
        return " "
    return (element.text or "") + "".join(_words(child) + (child.tail or "") for child in element)
