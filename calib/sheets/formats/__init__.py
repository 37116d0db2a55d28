"""What the reader of each kind of file returns: values with their positions, and nothing interpreted."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from calib.sheets.cells import Concealment

Values = dict[int, dict[int, object]]  # by row, then by column, both from 1; no empty cells
Concealed = dict[tuple[int, int], Concealment]  # by row and column
ERROR_TEXT = re.compile(r"#(REF!|DIV/0!|VALUE!|NAME\?|NUM!|NULL!|N/A|SPILL!|CALC!)|Err:\d{3}")
LAST_COLUMN = 16_384


class Tab(NamedTuple):
    name: str | None
    values: Values
    hidden: bool = False
    note: str = ""
    concealed: Mapping[tuple[int, int], Concealment] = {}
    unsplit: frozenset[int] = frozenset()


def by_position(rows: Iterable[Iterable[object]]) -> Values:
    filled = ({c: v for c, v in enumerate(row, 1) if v is not None and v != ""} for row in rows)
    return {r: row for r, row in enumerate(filled, 1) if row}


def clear_under_merge(values: Values, rows: range, columns: range) -> None:
    """A merged cell shows its first value. Others can lie under it, where nobody sees them."""
    for number in rows if len(rows) < len(values) else filter(rows.__contains__, values):
        row = values.get(number, {})
        for column in columns if len(columns) < len(row) else list(filter(columns.__contains__, row)):
            if (number, column) != (rows[0], columns[0]):
                row.pop(column, None)
