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
Styles = dict[str | None, Concealment]  # those that hide or strike through, by name


def read_ods(content: bytes, file: str) -> list[Tab]:
    tabs: list[Tab] = []
    values: Values = {}
    concealed: Concealed = {}
    columns: list[Element] = []
    styles: Styles = {}
    row, cells = 1, 0
    for element in _elements(ZipFile(io.BytesIO(content))):
        if element.tag == ROW:
            rows = range(row, row := row + int(element.get(f"{TABLE}number-rows-repeated", 1)))
            filled: dict[int, object] = {}
            for span, value, cell in _runs(element):
                cells += max(len(rows), 1) * len(span)
                refuse_beyond(MAX_CELLS, cells, "cells", file)
                for at in span:
                    filled[at] = value
                    column = columns[at - 1] if at <= len(columns) else element
                    if concealment := _concealment(cell, element, column, styles):
                        concealed.update({(number, at): concealment for number in rows})
            values.update(dict.fromkeys(rows if filled else (), filled))
            element.clear()
        elif element.tag == COLUMN:
            repeats = int(element.get(f"{TABLE}number-columns-repeated", 1))
            columns += [element] * min(repeats, LAST_COLUMN - len(columns))
        elif element.tag == STYLE_TAG and (concealment := _effect(element, styles)):
            styles[element.attrib[f"{STYLE}name"]] = concealment
        elif element.tag == TAB:
            hidden = styles.get(element.get(f"{TABLE}style-name")) == "hidden"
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


def _concealment(cell: Element, row: Element, column: Element, styles: Styles) -> Concealment:
    for line in (row, column):
        visibility = line.get(f"{TABLE}visibility", "visible")
        if visibility != "visible" or (styles and line.get(f"{TABLE}style-name") in styles):
            return "hidden"
    if not styles:
        return ""
    if any(span.get(f"{TEXT}style-name") in styles for span in cell.iterfind(f"{TEXT}p/{TEXT}span")):
        return "struck"
    default = f"{TABLE}default-cell-style-name"
    return styles.get(cell.get(f"{TABLE}style-name") or row.get(default) or column.get(default), "")


def _runs(row: Element) -> Iterator[tuple[range, object, Element]]:
    """Each value of a row that is not under a merged cell, with the columns that it is repeated over."""
    column = 1
    for cell in row:
        span = range(column, column := column + int(cell.get(f"{TABLE}number-columns-repeated", 1)))
        if cell.tag == f"{TABLE}table-cell" and (value := _value(cell)) != "":
            yield span, value, cell


def _value(cell: Element) -> object:
    kind, formula = cell.get(f"{OFFICE}value-type"), cell.get(f"{TABLE}formula")
    paragraphs = cell.findall(f"{TEXT}p")
    shown = "\n".join(map(_words, paragraphs))
    # Excel stores an error as the number 0, and only the text shows what it is.
    if cell.get(f"{CALC}value-type") == "error" or kind == "error" or ERROR_TEXT.fullmatch(shown):
        return Fault(shown)
    if kind in ("float", "percentage", "currency"):
        return float(cell.attrib[f"{OFFICE}value"])
    if kind == "date":
        return datetime.datetime.fromisoformat(cell.attrib[f"{OFFICE}date-value"])
    if kind == "time":
        parts = re.findall(r"([\d.]+)([DHMS])", cell.attrib[f"{OFFICE}time-value"])
        units = {"D": "days", "H": "hours", "M": "minutes", "S": "seconds"}
        return datetime.timedelta(**{units[unit]: float(amount) for amount, unit in parts})
    if kind == "boolean":
        return cell.get(f"{OFFICE}boolean-value") == "true"
    if kind is None and not paragraphs and formula:
        return Fault(f"={formula.partition('=')[2]}")
    return shown or cell.get(f"{OFFICE}string-value", "")


def _words(element: Element) -> str:
    if element.tag in (f"{TEXT}s", f"{TEXT}tab", f"{TEXT}line-break"):
        return " "
    return (element.text or "") + "".join(_words(child) + (child.tail or "") for child in element)
