"""The seating plan of Brown & Richmond (2005): cases in a circle, with the trainees spread evenly."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Seat:
    name: str
    start: int  # the position of the first case

    def order(self, cases: Sequence[str]) -> list[str]:
        """The cases as this trainee meets them, going clockwise."""
        return [*cases[self.start :], *cases[: self.start]]


def seats(names: Sequence[str], cases: int) -> list[Seat]:
    """
    >>> [seat.start for seat in seats(["A", "B", "C", "D"], 30)]
    [0, 7, 15, 22]
    """
    return [Seat(name, number * cases // len(names)) for number, name in enumerate(names)]
