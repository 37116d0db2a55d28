"""Amounts as people say them to a panel of experts: "1,000 to 5,000", "0% to 50%" or "£5 to £20"."""

import re
from typing import NamedTuple

from calib.errors import InputError
from calib.sheets.cells import DASHES, parse_number

AMOUNT = r"([-+]?)([£$€¥]?)([-+]?[.,]?\d(?:[\d.,]|\s(?=\d{3}\b))*?)(\s?(?:[%°]|(?!to\b)[^\W\d_][^\s\d]*))?"
RANGE = re.compile(rf"{AMOUNT}(?:\s*to\s*|-|\s+-\s+|,\s+|\s+){AMOUNT}")
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([, ]\d{3})+(\.\d+)?")


class Amount(NamedTuple):
    value: float
    before: str
    after: str


def read_amount(text: str) -> float:
    found = re.fullmatch(AMOUNT, text.translate(DASHES))
    if not (amount := found and _amount(*found.groups(""))):
        raise InputError(f'"{text[:60]}" cannot be used.', "Give a number, such as 0 or 25%.")
    return amount.value


def read_range(text: str) -> tuple[tuple[float, float], tuple[str, str]]:
    """Both ends, and what stands before and after each number."""
    found = RANGE.fullmatch(re.sub(r"(?<=\d)\s*to\s*", " to ", text.translate(DASHES)))
    low, high = (found and _amount(*found.groups("")[at : at + 4]) for at in (0, 4))
    if not (low and high):
        raise InputError(f'"{text[:60]}" cannot be used.', "Give two numbers, such as -6 to 6 or 0% to 50%.")
    if any(
        one and other and one.strip() != other.strip() for one, other in zip(low[1:], high[1:], strict=True)
    ):
        raise InputError(f'The ends of "{text[:60]}" have different units.', "Give both in one unit.")
    return (low.value, high.value), (low.before or high.before, high.after or low.after)


def _amount(sign: str, before: str, digits: str, after: str) -> Amount | None:
    text = sign + digits
    plain = re.sub("[, ]", "", text) if THOUSANDS.fullmatch(text) else text
    value = parse_number(plain, decimal_comma="," in plain)
    return None if value is None else Amount(value, before, after)
