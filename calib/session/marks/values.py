"""One cell as a score on an index's scale."""

import datetime
import math
import re

from calib.errors import InputError
from calib.remedies import UseSetting
from calib.session.indices import Index
from calib.session.marks.joint import joint_components
from calib.sheets.cells import Cell, name_key
from calib.wording import exact, listing

RANGE = re.compile(r"(.+?)\s*(?:\bto\b|(?<=\d)to|[-–—])\s*(.+)", re.IGNORECASE)
# A date as a CSV file holds it: 2027-03-04, 3/4/2027, 4-Mar or Mar-04.
WRITTEN_DATE = re.compile(r"\d+([-/.])\d+\1\d+|\d\d?-[A-Z][a-z]{2}|[A-Z][a-z]{2}-\d\d?")
LARGEST_SCORE = 1e15
GRADE_AND_LETTER = re.compile(r"(?:grade ?)?(\d+)(?:[ .]*[a-z]| ?\([a-z]\))?")


def read_acceptable(index: Index, component: str, cell: Cell, item: str = "") -> tuple[float, float]:
    """The least and greatest right score, from a standard's cell such as `3` or `2 to 3`."""
    try:
        value = read_value(index, component, cell, item)
    except InputError:
        if (isinstance(cell.value, datetime.date) or WRITTEN_DATE.fullmatch(cell.text)) and not component:
            raise cell.error(
                f"The cell holds the date {cell.text}. Spreadsheets make a date of a range such as 3-4.",
                "Set the cell's format to General, and type the range as 3 to 4.",
            ) from None
        text = cell.value.strip() if isinstance(cell.value, str) and not cell.fault else ""
        ends = RANGE.fullmatch(text)
        if ends is None or component or index.nominal:
            raise
        least, greatest = (read_value(index, "", cell._replace(value=end), item) for end in ends.groups())
        if not least <= greatest:
            raise cell.error(f'The range "{text}" is upside down.', "Give the lower end first.") from None
        return least, greatest
    return value, value


def read_value(index: Index, component: str, cell: Cell, item: str = "") -> float:
    """A score, a grade's position, or a component's weighted part of the total. NaN if it is missing.

    Raises InputError for a cell that is unreadable or impossible.
    """
    if cell.blank or (index.missing_codes and index.means_missing(cell.text)):
        return math.nan
    if index.graded:
        return _position(index, cell)
    value = cell.number() or 0.0
    if abs(value) >= LARGEST_SCORE:
        raise cell.error(f"{cell.text} is too large to be a score.", "Correct it.")
    if component:
        return _weighted(index, component, value, cell)
    possible = index.range_of(item)
    if possible and not possible[0] <= value <= possible[1]:
        remedy = "Correct it, or if it means that the case was not scored, declare that."
        raise cell.error(
            f"{cell.text} is outside the range {_span(possible)}.", remedy, UseSetting("missing_codes")
        )
    return value


def _position(index: Index, cell: Cell) -> float:
    spellings = [name_key(cell.label())]
    if cell.numeric:
        spellings.append(f"{cell.number():.15g}")
    elif index.grade_letters and (lettered := GRADE_AND_LETTER.fullmatch(spellings[0])):
        spellings.append(lettered[1])
    for spelling in spellings:
        if spelling in index.positions:
            return index.positions[spelling]
    remedy = f"Use one of {listing(index.categories, 12, last='or')}, or add it to the categories."
    raise cell.error(f'"{cell.text[:60]}" is not a category of this index.', remedy)


def _weighted(index: Index, name: str, value: float, cell: Cell) -> float:
    component = index.components.get(name) or joint_components(index)[name]
    raw = round(value / component.weight, 9) if index.already_weighted else value
    remedy, ways = "Correct it.", []
    if component.weight != 1:
        state = "are not yet" if index.already_weighted else "are already"
        remedy = f"Correct it or, if the sheets' components {state} weighted, say so in the rule."
        ways = [
            UseSetting("already_weighted", "false" if index.already_weighted else "true", ("index", "NAME"))
        ]
    factor = f" × {exact(component.weight)}" if index.already_weighted else ""
    if component.range and not component.range[0] <= raw <= component.range[1]:
        raise cell.error(f"{cell.text} is outside the range {_span(component.range)}{factor}.", remedy, *ways)
    if component.whole and raw % 1:
        raise cell.error(f"{cell.text} is not a whole number{factor}.", remedy, *ways)
    return raw * component.weight


def _span(ends: tuple[float, float]) -> str:
    return f"{exact(ends[0])} to {exact(ends[1])}"
