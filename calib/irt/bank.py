"""Calibrated items with their names: what an adaptive test draws on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from calib.arrays import Floats, Ints
from calib.irt.model import BLANK, GradedModel


@dataclass(frozen=True)
class BankItem:
    name: str
    categories: tuple[int, ...]  # the answers that have a category of their own, rising
    text: str = ""  # the question, where the bank gives it
    scale: tuple[int, ...] = ()  # every answer that is offered, rising
    words: tuple[str, ...] = ()  # one for each answer of the scale, or none

    def __post_init__(self) -> None:
        if self.categories and self.scale == tuple(self._between[: len(self.scale) + 1]):
            object.__setattr__(self, "scale", ())  # so that equal items compare as equal

    @property
    def _between(self) -> range:
        return range(self.categories[0], self.categories[-1] + 1)

    @property
    def choices(self) -> Sequence[int]:
        """With no scale, every whole number from the lowest category to the highest."""
        return self.scale or self._between

    @property
    def labels(self) -> list[str]:
        return list(self.words or map(str, self.choices))

    def label(self, answer: int) -> str:
        return self.words[self.choices.index(answer)] if self.words else str(answer)

    @property
    def numbered(self) -> bool:
        """Whether an answer may be typed as its number. Not among words such as 0, 1 and "2 or more"."""
        return not any(word.lstrip("-").isdecimal() for word in self.words)

    def codes(self, answers: Floats) -> Ints:
        """NaN is BLANK. An answer with no category counts with the one below it, or else with the lowest."""
        below = np.searchsorted(self.categories, answers, "right") - 1
        return np.where(np.isnan(answers), BLANK, np.maximum(below, 0))


@dataclass(frozen=True)
class Bank:
    items: tuple[BankItem, ...]
    model: GradedModel
    one_class: GradedModel | None = None  # for the conventional test, where `model` is a mixture

    @property
    def names(self) -> list[str]:
        return [item.name for item in self.items]

    def codes(self, answers: Floats) -> Ints:
        return np.column_stack([item.codes(one) for item, one in zip(self.items, answers.T, strict=True)])
