"""A value that remembers where it came from, and how it is read as text or as a number."""

import datetime
import math
import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

from calib.errors import InputError, place
from calib.remedies import Way

Concealment = Literal["", "hidden", "struck"]
INVISIBLE = dict.fromkeys(map(ord, "\u200b\u2060\ufeff\u200e\u200f\u00ad"))
DASHES = dict.fromkeys(map(ord, "−–‐‑"), "-")
PLAIN_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
GROUPED_NUMBER = re.compile(r"([-+]?[1-9]\d{0,2}([,. '’])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?")
EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
CASE_WORDS = "case|study model|model|cast|subject|patient|video|specimen|sample|image"
CASE_PREFIX = re.compile(
    rf"(?:(?:{CASE_WORDS})[ _.:-]*)?(?:(?:number|no|nr|id)\b[ .:]*)?#? ?(?=\d)|(?:{CASE_WORDS})[ _:#]+(?=\w)"
)


@dataclass(frozen=True)
class Fault:
    """The value of a cell that holds an error such as #REF!, or a formula with no stored result."""

    text: str

    def __str__(self) -> str:
        return self.text


class Cell(NamedTuple):
    file: str
    sheet: str | None
    row: int  # from 1, as a spreadsheet shows it
    column: int  # from 1
    value: object  # None, str, int, float, bool, a date or time, or a Fault
    decimal_comma: bool = False  # other cells of the sheet show that its decimal mark is a comma
    concealed: Concealment = ""  # in a hidden row or column, or struck through; never said of a blank

    @property
    def text(self) -> str:
        """The value as typed, without surrounding space: 12.0 is "12". Check `fault` before trusting it."""
        value = self.value
        if isinstance(value, str):
            return (value if value.isascii() else value.translate(INVISIBLE)).strip()
        if isinstance(value, float):
            return f"{value:.15g}"
        if isinstance(value, datetime.datetime):
            return str(value).removesuffix(" 00:00:00")
        return "" if value is None else str(value)

    @property
    def blank(self) -> bool:
        value = self.value
        return value is None or (isinstance(value, str) and not value[:1].isalnum() and not self.text)

    @property
    def address(self) -> str:
        return f"{column_letters(self.column)}{self.row}"

    @property
    def place(self) -> str:
        return place(self.file, self.sheet, self.address)

    def error(self, problem: str, remedy: str | None = None, *ways: Way) -> InputError:
        return InputError(
            problem,
            remedy,
            *ways,
            file=self.file,
            sheet=self.sheet,
            cell=self.address,
            value=self.text or None,
        )

    @property
    def fault(self) -> InputError | None:
        """Why the cell can be neither a blank, a name nor a category; None if it can."""
        if not isinstance(self.value, Fault):
            return None
        if self.text.startswith("="):
            return self.error(
                f"The formula {self.text} has no stored result.",
                "Open the file in Excel and save it, or type the value. "
                "In LibreOffice, choose Data, Calculate, Recalculate Hard before saving.",
            )
        return self.error(f"The cell holds the error {self.text}.", "Repair the formula, or type the value.")

    def label(self) -> str:
        """The text of a name, ID or category. Raises for an error cell or an uncalculated formula."""
        if fault := self.fault:
            raise fault
        return self.text

    def number(self) -> float | None:
        """The value as a finite number, or None for a blank. Raises InputError for anything else."""
        value = self.value
        if type(value) is int and abs(value) < 1e300:
            return float(value)
        if isinstance(value, float) and math.isfinite(value):
            return value
        if self.blank:
            return None
        if isinstance(value, str) and (number := parse_number(value, self.decimal_comma)) is not None:
            return number
        raise self.fault or self._not_a_number()

    @property
    def numeric(self) -> bool:
        """Whether `number` would return one."""
        if isinstance(self.value, str):
            return parse_number(self.value, self.decimal_comma) is not None
        if isinstance(self.value, float):
            return math.isfinite(self.value)
        return type(self.value) is int and abs(self.value) < 1e300

    def _not_a_number(self) -> InputError:
        text = self.text
        if isinstance(self.value, datetime.date | datetime.time | datetime.timedelta):
            return self.error(
                f"The cell holds the date or time {text}, not a number.",
                "Spreadsheets turn entries such as 3-4 into dates. "
                "Set the cell's format to General and type one number.",
            )
        if either := EITHER_WAY.fullmatch(text):
            whole = text.replace(either[1], "")
            return self.error(
                f'"{text}" could be a decimal or the whole number {whole}.',
                f"Type it as {whole} or as {text}0.",
            )
        shown = text if len(text) <= 60 else f"{text[:60]}…"
        return self.error(f'"{shown}" is not a number.', "Type one number, or leave the cell empty.")


@lru_cache(maxsize=1 << 16)
def parse_number(text: str, decimal_comma: bool = False) -> float | None:
    """The finite number that `text` spells; None if it spells none, or two (1,234)."""
    text = unicodedata.normalize("NFKC", text) if not re.search("[²³¹⁰-₟]", text) else text
    text = text.translate(INVISIBLE).translate(DASHES).strip().removeprefix("'")
    if (either := EITHER_WAY.fullmatch(text)) and (either[1] == ",") != decimal_comma:
        return None
    if PLAIN_NUMBER.fullmatch(text):
        number = float(text.replace(",", "."))
    elif (grouped := GROUPED_NUMBER.fullmatch(text)) and (grouped[2] != " " or grouped[3]):
        number = float(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}")
    else:
        return None
    return number if math.isfinite(number) else None


def column_letters(column: int) -> str:
    letters = ""
    while column:
        column, remainder = divmod(column - 1, 26)
        letters = chr(ord("A") + remainder) + letters
    return letters


@lru_cache(maxsize=1 << 14)
def name_key(text: str) -> str:
    """Equal for one person's name whatever the letter case, spacing and Unicode form."""
    folded = unicodedata.normalize("NFKC", text).translate(INVISIBLE).casefold().replace("’", "'")
    return " ".join(unicodedata.normalize("NFKC", folded).split())


@lru_cache(maxsize=1 << 14)
def heading_key(text: str) -> str:
    """The words of a heading in lower case, without punctuation: `Case_No.` is "case no"."""
    kept = (c if unicodedata.category(c)[0] in "LMN" else " " for c in name_key(text))
    return " ".join("".join(kept).split())


@lru_cache(maxsize=1 << 14)
def case_id(text: str) -> str:
    """One spelling for 01, 1.0 and "Case 1". Letters become capitals; 1.1 and 1.10 stay different."""
    key = name_key(text).removeprefix("'")
    if prefix := CASE_PREFIX.match(key):
        key = key[prefix.end() :]
    if whole := re.fullmatch(r"0*(\d+?)(?:[.,]0{0,2})?", key):
        return whole[1]
    return key.upper()


def case_order(case: str) -> tuple[tuple[int, int, str], ...]:
    """A sort key that puts 2 before 10, and A2 before A10."""
    parts = re.findall(r"([0-9]+)|([^0-9]+)", case)
    return tuple(
        (0, len(digits.lstrip("0")), digits.lstrip("0")) if digits else (1, 0, letters.casefold())
        for digits, letters in parts
    )
