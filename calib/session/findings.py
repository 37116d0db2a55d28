"""Things that the trainer should know about the sheets."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, Literal

from calib.errors import place
from calib.files import sha256
from calib.remedies import Way, with_directions
from calib.session.log import Change, LogEntry
from calib.sheets.cells import Cell, name_key
from calib.wording import listing

FindingKind = Literal[
    "unreadable", "out_of_range", "duplicate", "missing", "undefined",
    "question", "unread_file", "unknown_case", "unlisted", "similar_name", "total_mismatch",
    "rotated", "shifted", "swapped", "slip", "wrong_index", "copied", "doubtful_standard",
    "imprecise_standard", "same_score",
]  # fmt: skip

# No verdict can be computed around these, so they take a correction or a ruling.
CANNOT_BE_DISMISSED = ("unreadable", "out_of_range", "duplicate", "missing", "undefined")


@dataclass(frozen=True)
class Finding:
    kind: FindingKind
    trainee: str | None
    index: str | None
    cells: Sequence[Cell]
    message: str
    about: str = ""  # the cases or people concerned, which outlive a change of layout
    holds: bool = False  # the verdict is `review` until this is settled
    repair: tuple[Change, ...] = ()  # what accepting it would change
    dismissal: LogEntry | None = None
    ways: tuple[Way, ...] = ()

    @cached_property
    def id(self) -> str:
        """Stays the same from run to run, as long as the same values raise it."""
        facts = self.kind, name_key(self.trainee or ""), self.index or "", self.about
        return sha256("\n".join([*facts, *sorted(cell.text for cell in self.cells)]).encode())[:8]

    @property
    def dismissible(self) -> bool:
        return self.kind not in CANNOT_BE_DISMISSED

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "kind": self.kind,
            "trainee": self.trainee,
            "index": self.index,
            "cells": [cell.address for cell in self.cells],
            "places": [cell.place for cell in self.cells],
            "message": with_directions(self.message, self.ways),
            "holds": self.holds,
            "repair": [change.model_dump() for change in self.repair],
            "dismissed": self.dismissal is not None,
        }


def places(cells: Sequence[Cell], most: int = 8) -> str:
    """For example `scores.xlsx, sheet PAR, cells C8 and C9`. Many cells are given as ranges."""
    by_sheet: dict[tuple[str, str | None], list[Cell]] = defaultdict(list)
    for cell in cells:
        by_sheet[cell.file, cell.sheet].append(cell)
    parts = []
    for (file, sheet), own in by_sheet.items():
        addresses = [cell.address for cell in own] if len(own) <= most else list(_ranges(own))
        parts.append(
            f"{place(file, sheet)}, {'cell' if len(own) == 1 else 'cells'} {listing(addresses, most)}"
        )
    return "; ".join(parts)


def _ranges(cells: list[Cell]) -> Iterator[str]:
    """Cover the cells with rectangles, each grown to the right and then down."""
    left = {(cell.row, cell.column): cell for cell in cells}
    for row, column in sorted(left):
        if first := left.get((row, column)):
            below, beyond = row + 1, column + 1
            while (row, beyond) in left:
                beyond += 1
            while all((below, at) in left for at in range(column, beyond)):
                below += 1
            *_, last = (left.pop(at) for at in product(range(row, below), range(column, beyond)))
            yield first.address if last is first else f"{first.address}:{last.address}"


def cases_named(cases: Sequence[str], most: int = 8) -> str:
    return f"{'case' if len(cases) == 1 else 'cases'} {listing(cases, most)}"
