"""Calibrated items with their names: what an adaptive test draws on."""

from dataclasses import dataclass

import numpy as np

from calib.arrays import Floats, Ints
from calib.irt.model import BLANK, GradedModel


@dataclass(frozen=True)
class BankItem:
    name: str
    categories: tuple[int, ...]  # the answers that have a category of their own, rising
    text: str = ""  # the question, where the bank gives it

    @property
    def choices(self) -> range:
        return range(self.categories[0], self.categories[-1] + 1)

    def codes(self, answers: Floats) -> Ints:
        """NaN is BLANK. An answer in a gap between categories counts with the category below it."""
        return np.where(np.isnan(answers), BLANK, np.searchsorted(self.categories, answers, "right") - 1)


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
