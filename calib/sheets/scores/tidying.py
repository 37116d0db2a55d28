"""A sheet without what is plainly no part of its table."""

from dataclasses import replace
from operator import attrgetter

from calib.sheets.entries import SheetHint
from calib.sheets.grids import Sheet
from calib.sheets.scores.words import names_case


def tidied(sheet: Sheet, hint: SheetHint, categories: set[str]) -> Sheet:
    """Less an export's extra headings, SPSS's dots for blanks, and hidden cells that are to be skipped."""
    rows = sheet.rows
    if rows[2:] and rows[2][0].text.startswith('{"ImportId"'):  # Qualtrics: codes, questions, then this
        pairs = zip(rows[0], rows[1], strict=True)
        coded = not any(names_case(cell.text) for cell in rows[0])
        rows = [[asked if coded and code.text[1:2].isdigit() else code for code, asked in pairs], *rows[3:]]
    dot = "." if hint.sealed is None and "." not in categories else ""
    skip = hint.hidden == "skip"
    if skip or (dot and any(dot in map(attrgetter("value"), row) for row in rows)):
        rows = [
            [
                c._replace(value=None, concealed="") if c.value == dot or (skip and c.concealed) else c
                for c in row
            ]
            for row in rows
        ]
    return replace(sheet, rows=rows)
