"""The values in an .xls file."""

import io
from typing import Any

import xlrd  # type: ignore[import-untyped]

from calib.sheets.cells import Fault
from calib.sheets.formats import Concealed, Tab, by_position, clear_under_merge
from calib.sheets.limits import MAX_CELLS, refuse_beyond


def read_xls(content: bytes, file: str, first_release: bool = False) -> list[Tab]:
    book = xlrd.open_workbook(
        file_contents=content, formatting_info=True, ragged_rows=True, on_demand=True, logfile=io.StringIO()
    )
    fonts = {at for at, font in enumerate(book.font_list) if font.struck_out}
    struck = {at for at, style in enumerate(book.xf_list) if style.font_index in fonts}
    tabs, cells = [], 0
    for sheet in book:
        cells += sum(map(sheet.row_len, range(sheet.nrows)))
        refuse_beyond(MAX_CELLS, cells, "cells", file)
        values = by_position((_value(cell, book.datemode) for cell in row) for row in sheet.get_rows())
        for top, bottom, left, right in () if first_release else sheet.merged_cells:
            clear_under_merge(values, range(top + 1, bottom + 1), range(left + 1, right + 1))
        rows = {at + 1 for at, row in sheet.rowinfo_map.items() if row.hidden or not row.height}
        columns = {at + 1 for at, column in sheet.colinfo_map.items() if column.hidden or not column.width}
        concealed: Concealed = {}
        for row, column in ((r, c) for r in values for c in values[r]) if rows or columns or struck else ():
            if row in rows or column in columns:
                concealed[row, column] = "hidden"
            elif sheet.cell_xf_index(row - 1, column - 1) in struck:
                concealed[row, column] = "struck"
        tabs.append(Tab(sheet.name, values, bool(sheet.visibility), concealed=concealed))
    return tabs


def _value(cell: Any, datemode: int) -> object:
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return Fault(xlrd.error_text_from_code.get(cell.value, "#N/A"))
    if cell.ctype == xlrd.XL_CELL_DATE:
        return xlrd.xldate_as_datetime(cell.value, datemode)
    return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value
