"""A column of dates, as spreadsheets hold them and as people type them."""

import datetime
import re
from collections.abc import Sequence
from contextlib import suppress

from calib.sheets.cells import Cell
from calib.wording import long_date

FIRST_YEAR, LAST_YEAR = 1900, 2100
PLAIN = ("%Y %m %d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")
ORDERS = ("%d %m %Y", "%m %d %Y")
REMEDY = "Write it with the year first, as 2027-03-12."


def read_days(cells: Sequence[Cell]) -> list[datetime.date | None]:
    """None for a blank. 03/04/2027 is read only if the rest of the column shows which is the month."""
    either_way = [cell for cell in cells if any(_read(cell, [order]) for order in ORDERS)]
    orders = [order for order in ORDERS if all(_read(cell, [order]) for cell in either_way)]
    return [None if cell.blank else _day(cell, orders or ORDERS) for cell in cells]


def _day(cell: Cell, orders: Sequence[str]) -> datetime.date:
    days = sorted(day for day in _read(cell, [*PLAIN, *orders]) if FIRST_YEAR <= day.year <= LAST_YEAR)
    if not days:
        raise cell.error(f'"{cell.text}" is not a date from {FIRST_YEAR} to {LAST_YEAR}.', REMEDY)
    if days[1:]:
        raise cell.error(f'"{cell.text}" could be {" or ".join(map(long_date, days))}.', REMEDY)
    return days[0]


def _read(cell: Cell, patterns: Sequence[str]) -> set[datetime.date]:
    without_time = re.sub(r"[ T]\d\d?:\d\d\S*$", "", cell.label())
    parts, days = re.sub(r"(?<=\d)(st|nd|rd|th)\b|\W+", " ", without_time).strip(), set()
    for pattern in patterns:
        with suppress(ValueError):
            days.add(datetime.datetime.strptime(parts, pattern).date())
    return days
