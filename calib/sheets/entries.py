"""What reading score sheets yields, whatever their layout."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from calib.sheets.cells import Cell

# Reasons to ignore something that surprise nobody.
TITLE, INSTRUCTIONS, AS_ASKED = "a title or note", "instructions", "as the settings ask"


class Entry(NamedTuple):
    """One cell in which a score belongs. Blank and unreadable cells are entries too."""

    index: str  # type: ignore[assignment]
    trainee: str | None  # None for the standard
    case: str  # one spelling for 01, 1.0 and "Case 1"
    item: str  # empty unless a case has many items
    component: str  # empty for the score itself, or the written total
    round: int
    cell: Cell


@dataclass(frozen=True)
class IndexWords:
    """The words by which sheets refer to an index."""

    name: str
    aliases: Sequence[str] = ()
    components: Mapping[str, Sequence[str]] = field(default_factory=dict)  # name: its aliases
    categories: Sequence[str] = ()  # empty for a measured index
    declared: bool = False  # the settings name it


@dataclass(frozen=True)
class SheetHint:
    """What the user has settled about a sheet that would otherwise be ambiguous."""

    index: str | None = None
    trainee: str | None = None
    standard: str | None = None  # the heading of the standard's column or row
    layout: Literal["cases-down", "cases-across"] | None = None
    round: int | None = None
    ignore: Sequence[str] = ()  # headings of columns or rows to leave out


@dataclass(frozen=True)
class SheetReading:
    """What was read as what, in words for the trainer."""

    file: str
    sheet: str | None
    layout: str  # empty for a sheet that was skipped whole
    read: tuple[str, ...]
    ignored: tuple[str, ...]

    @property
    def left_out(self) -> list[str]:
        """What was ignored although it might have been scores."""
        return [what for what in self.ignored if not what.endswith((TITLE, INSTRUCTIONS, AS_ASKED))]


@dataclass(frozen=True)
class ScoresRead:
    entries: list[Entry]
    sheets: list[SheetReading]
