"""How to read a table of answers: its words, and its codes for no answer."""

from collections.abc import Mapping, Sequence
from copy import copy
from itertools import chain

import numpy as np

from calib.arrays import Bools, Floats
from calib.errors import InputError
from calib.remedies import UseOption
from calib.sheets.cells import Cell, name_key, parse_number
from calib.wording import listing

NO_ANSWER = {"na", "n/a", "nan", "null", "."}  # as R, Python, SQL and SPSS write it
Labels = Sequence[str | float]


class Coding:
    """`categories` run from lowest to highest. Words count from 1, and numbers keep their values."""

    def __init__(self, categories: Labels = (), missing: Labels = ()) -> None:
        self.categories = texts(categories)
        keys = [_key(text) for text in self.categories]
        numbers = [key for key in keys if isinstance(key, float)]
        numeric = len(numbers) == len(keys)
        if len(keys) == 1 or len(set(keys)) < len(keys) or (numeric and numbers != sorted(numbers)):
            raise InputError(
                f"The categories cannot be {listing(self.categories)}.",
                "Give two or more, each once, from lowest to highest, with commas between.",
            )
        self.in_words = not numeric
        self.scale: list[float] = numbers if numeric else list(range(1, len(keys) + 1))
        self._meanings: dict[str | float, float | None] = dict(zip(keys, self.scale, strict=True))
        self._meanings |= dict.fromkeys(map(_key, texts(missing)))

    def knowing(self, words: Mapping[str, int]) -> "Coding":
        """Also reads these words, with these values, unless they were declared as blanks."""
        blanks = {key: None for key, value in self._meanings.items() if value is None}
        wider = copy(self)
        wider._meanings = self._meanings | {_key(word): value for word, value in words.items()} | blanks
        return wider

    def numbers(self, lines: Sequence[Sequence[Cell]]) -> tuple[Floats, Bools]:
        """The answers, NaN where there is none, and where a cell holds something that is no answer."""
        typed = [[cell.value for cell in line] for line in lines]
        meant = {value: self._or_infinity(lines[0][0]._replace(value=value)) for value in set().union(*typed)}
        values = np.array([list(map(meant.__getitem__, line)) for line in typed], dtype=np.float64, ndmin=2)
        if bool in set(map(type, chain.from_iterable(typed))):  # True is 1 to a set, but is no number
            for row, line in enumerate(typed):
                for at in (at for at, value in enumerate(line) if value in (0, 1)):
                    values[row, at] = self._or_infinity(lines[row][at])
        unread = np.isinf(values)
        return np.where(unread, np.nan, values), unread

    def _or_infinity(self, cell: Cell) -> float:
        try:
            answer = self.answer(cell)
        except InputError:
            return np.inf
        return np.nan if answer is None else answer

    def answer(self, cell: Cell) -> float | None:
        """None for no answer."""
        if not self._meanings and not isinstance(cell.value, str):
            return cell.number()
        numeric = cell.numeric
        if self._meanings:
            key = (cell.number() or 0.0) if numeric else name_key(cell.text)
            if key in self._meanings:
                return self._meanings[key]
        if not numeric and (cell.blank or cell.label().lower() in NO_ANSWER):
            return None
        if self.categories:
            raise cell.error(
                f'"{cell.text[:60]}" is not one of the categories: {listing(self.categories, 12)}.',
                "Correct it, declare it as no answer, or leave the column out.",
                UseOption("missing"),
                UseOption("ignore"),
            )
        if not numeric and isinstance(cell.value, str) and any(map(str.isalpha, cell.text)):
            raise cell.error(
                f'"{cell.text[:60]}" is not a number.',
                "Type one number, or leave the cell empty. If the answers are words, list them from lowest "
                "to highest. If the column is no item, leave it out.",
                UseOption("categories"),
                UseOption("ignore"),
            )
        return cell.number()


def texts(labels: Labels) -> list[str]:
    return [labels] if isinstance(labels, str) else [str(label) for label in labels]


def _key(text: str) -> str | float:
    number = parse_number(text)
    return name_key(text) if number is None else number
