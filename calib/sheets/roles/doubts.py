"""A question about what something is. A session makes a finding of it, and an analysis a refusal."""

from collections.abc import Sequence
from dataclasses import dataclass

from calib.errors import InputError
from calib.remedies import Way
from calib.sheets.cells import Cell


@dataclass(frozen=True)
class Doubt:
    rule: str  # the name of the rule that raised it
    subject: str  # the heading, name or tab in doubt
    question: str  # whole sentences, without the place
    cells: Sequence[Cell]  # the first is the one to point at
    ways: tuple[Way, ...] = ()  # the declarations that would answer it
    people: tuple[str, ...] | None = None  # whom it could affect, as typed; None for everyone
    indices: tuple[str, ...] = ()  # those that it could affect; none for all

    def refusal(self) -> InputError:
        return self.cells[0].error(self.question, None, *self.ways)
