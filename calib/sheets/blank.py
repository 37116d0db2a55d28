"""Empty score workbooks to hand out. They are made from case IDs alone, so they cannot leak the standard."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Alignment, Border, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from calib.sheets.writing import BOLD, legal_text, tab_names, text_cell, to_bytes

LISTS_TAB = "Lists"
HEADER_ROW = 5
LONGEST_MESSAGE = 255  # Excel will not open a file with a longer one
LINE = Side(style="thin", color="999999")
BOX = Border(left=LINE, right=LINE, top=LINE, bottom=LINE)
TO_FILL = PatternFill("solid", start_color="FFFBE6")
HEADING = PatternFill("solid", start_color="E4E9EF")
CENTRED = Alignment(horizontal="center", vertical="center", wrap_text=True)


@dataclass(frozen=True)
class Allowed:
    """What may be typed in a cell: one of the categories, or else a number."""

    range: tuple[float, float] | None = None
    whole: bool = False
    categories: Sequence[str] = ()
    strict: bool = True  # False only warns, for a scale that also takes codes such as 4d
    unit: str = ""
    spans: bool = False  # a standard's cell, which may hold an acceptable range

    def in_words(self) -> str:
        spans = ", or an acceptable range such as 2 to 3" * self.spans
        if self.categories:
            return f"One of: {', '.join(self.categories)}{spans}"
        number = "A whole number" if self.whole else "A number"
        number += f" of {self.unit}" * bool(self.unit)
        return (f"{number} from {self.range[0]:g} to {self.range[1]:g}" if self.range else number) + spans


@dataclass(frozen=True)
class BlankTab:
    index: str
    cases: Sequence[str]  # in the order to be scored
    columns: Mapping[str, Allowed]  # {"Score": ...}, or one for each component, or a chart's items
    items: Sequence[str] = ()  # a row for each, in every case
    rounds: int = 1
    again: Sequence[str] = ()  # the cases of later rounds, if not all
    by_item: Mapping[str, Allowed] = field(default_factory=dict)  # where an item's row has its own
    chart: bool = False

    def rows(self, round: int) -> list[tuple[str, str]]:
        """Each row's case and item."""
        cases = [case for case in self.cases if round == 1 or not self.again or case in self.again]
        return [(case, item) for case in cases for item in self.items or [""]]


def trainee_workbook(tabs: Sequence[BlankTab], name: str = "", title: str = "") -> bytes:
    """A tab for each index. With no `name`, the trainee types it on any one of the tabs."""
    book = Workbook(write_only=True)
    _, *names = tab_names([LISTS_TAB, *(tab.index for tab in tabs)])
    scales = list(
        dict.fromkeys(tuple(a.categories) for t in tabs for a in t.columns.values() if a.categories)
    )
    for tab, tab_name in zip(tabs, names, strict=True):
        _write_tab(book.create_sheet(tab_name), tab, name, title, scales)
    if scales:
        # A list typed into the validation itself can hold no comma, and only 255 characters.
        lists = book.create_sheet(LISTS_TAB)
        lists.sheet_state = "hidden"
        for scale in scales:
            lists.append([_as_typed(lists, category) for category in scale])
    return to_bytes(book)


def standard_workbook(tabs: Sequence[BlankTab], title: str = "") -> bytes:
    """The file in which the trainer enters the standard."""
    return trainee_workbook(tabs, "Standard", title)


def _write_tab(sheet: Any, tab: BlankTab, name: str, title: str, scales: list[tuple[str, ...]]) -> None:
    keys = [*["Round"] * (tab.rounds > 1), "Case", *["Item"] * bool(tab.items)]
    rows = [
        {"Round": str(number), "Case": case, "Item": item}
        for number in range(1, tab.rounds + 1)
        for case, item in tab.rows(number)
    ]
    _lay_out(sheet, len(keys), tab)
    validations: dict[str, DataValidation] = {}
    for column, usual in enumerate(tab.columns.values(), len(keys) + 1):
        letter, top = get_column_letter(column), HEADER_ROW + 1
        for allowed, run in groupby(tab.by_item.get(row["Item"], usual) for row in rows):
            if repr(allowed) not in validations:
                validations[repr(allowed)] = _validation(allowed, scales)
                sheet.data_validations.append(validations[repr(allowed)])
            bottom = top + len(list(run)) - 1
            validations[repr(allowed)].add(f"{letter}{top}:{letter}{bottom}")
            top = bottom + 1
    name_cell = text_cell(sheet, name, BOLD)
    name_cell.fill, name_cell.border = TO_FILL, Border(bottom=LINE)
    sheet.append([text_cell(sheet, "Session:", BOLD), text_cell(sheet, title)] if title else [])
    sheet.append([text_cell(sheet, "Index:", BOLD), text_cell(sheet, tab.index)])
    sheet.append([text_cell(sheet, "Name:", BOLD), name_cell])
    sheet.append([])
    sheet.append([_boxed(text_cell(sheet, heading, BOLD), HEADING) for heading in (*keys, *tab.columns)])
    scores = [_to_fill(sheet, allowed) for allowed in tab.columns.values()]  # styling a cell is slow
    for row in rows:
        sheet.append([_boxed(_as_typed(sheet, row[key])) for key in keys] + scores)


def _to_fill(sheet: Any, allowed: Allowed) -> Any:
    cell = _boxed(text_cell(sheet, ""), TO_FILL)
    if allowed.spans:
        cell.number_format = "@"  # or Excel makes a date of 3-4
    return cell


def _lay_out(sheet: Any, keys: int, tab: BlankTab) -> None:
    columns = keys + len(tab.columns)
    for column in range(1, columns + 1):
        width = 5 if tab.chart and column > max(keys, 2) else 24 if columns == column == 2 else 13
        sheet.column_dimensions[get_column_letter(column)].width = width
    sheet.row_dimensions[HEADER_ROW].height = 32
    sheet.freeze_panes = f"{get_column_letter(1 + keys * tab.chart)}{HEADER_ROW + 1}"
    sheet.print_title_rows = f"{HEADER_ROW}:{HEADER_ROW}"
    sheet.sheet_properties.pageSetUpPr.fitToPage = True
    sheet.page_setup.fitToHeight = 0


def _as_typed(sheet: Any, text: str) -> Any:
    """A number for 12, but text for 012 and 1.10, which a number would change."""
    cell = text_cell(sheet, text)
    if re.fullmatch("0|-?[1-9][0-9]{0,8}", text):
        cell.value = int(text)
    return cell


def _boxed(cell: Any, fill: PatternFill | None = None) -> Any:
    cell.border, cell.alignment = BOX, CENTRED
    if fill:
        cell.fill = fill
    return cell


def _validation(allowed: Allowed, scales: list[tuple[str, ...]]) -> DataValidation:
    message = legal_text(f"{allowed.in_words()}.")[:LONGEST_MESSAGE]
    validation = DataValidation(
        allow_blank=True,
        showErrorMessage=True,
        showInputMessage=True,
        errorStyle="stop" if allowed.strict else "warning",
        errorTitle="Check this score",
        error=message,
        prompt=message,
    )
    if allowed.spans:
        return validation  # which only prompts
    if allowed.categories:
        row, last = scales.index(tuple(allowed.categories)) + 1, get_column_letter(len(allowed.categories))
        validation.type, validation.formula1 = "list", f"{LISTS_TAB}!$A${row}:${last}${row}"
    else:
        low, high = allowed.range or (-1e15, 1e15)
        validation.type, validation.operator = "whole" if allowed.whole else "decimal", "between"
        validation.formula1, validation.formula2 = f"{low:.15g}", f"{high:.15g}"
    return validation
