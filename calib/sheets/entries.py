"""What reading score sheets yields, whatever their layout."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from calib.sheets.cells import Cell
from calib.sheets.roles.doubts import Doubt
from calib.wording import count, listing

# Reasons to ignore something that surprise nobody.
TITLE, INSTRUCTIONS, AS_ASKED = "a title or note", "instructions", "as the settings ask"
NO_SCORES = "no scores were found"
A_SUMMARY, NOT_SCORES = "a summary", "not scores"  # by its heading
EVERY_SHEET = "*"  # in place of a file's name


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
    missing: Sequence[str] = ()  # codes for no score
    items: Mapping[str, Sequence[str]] = field(default_factory=dict)  # name: its aliases
    repeated: bool = False  # its rule has each case measured more than once


@dataclass(frozen=True)
class SheetHint:
    """What the user has settled about a sheet that would otherwise be ambiguous."""

    index: str | None = None
    trainee: str | None = None
    standard: str | None = None  # the heading of the standard's column or row
    layout: Literal["cases-down", "cases-across"] | None = None
    round: int | None = None
    ignore: Sequence[str] = ()  # headings of columns or rows to leave out
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)  # headings, by their role
    trainees: Sequence[str] = ()  # names that are people, whatever their scores look like
    cases: Sequence[str] = ()  # labels that are cases or items, likewise
    hidden: Literal["count", "skip"] | None = None  # hidden and struck-through scores
    missing: Sequence[str] = ()  # codes for no score, besides the index's own
    # These two are not the user's to say.
    first_release: bool = False  # it judged this very file, by the words alone
    sealed: Sequence[str] | None = None  # in its archive: the headings that it set aside


@dataclass(frozen=True)
class RoleSpan:
    """Neighbouring rows or columns with one role, numbered from 1 as a spreadsheet shows them."""

    first: int
    last: int
    role: str  # one that can be declared for a column, or component, heading, summary, label or ignored


@dataclass(frozen=True)
class SheetReading:
    """What was read as what, in words for the trainer."""

    file: str
    sheet: str | None
    layout: str  # empty for a sheet that was skipped whole
    read: tuple[str, ...]
    ignored: tuple[str, ...]
    rows: tuple[RoleSpan, ...] = ()
    columns: tuple[RoleSpan, ...] = ()
    left_out: tuple[str, ...] = ()  # those of `ignored` that might have been scores
    ignored_as_asked: bool = False  # the settings leave out some or all of it


@dataclass(frozen=True)
class ScoresRead:
    entries: list[Entry]
    sheets: list[SheetReading]
    doubts: list[Doubt]
    standards: dict[str, str]  # for each index, the name under which its standard was found


def taken_as(standard: str | None, raters: Sequence[str] | None, cases: Sequence[str], person: str) -> str:
    """One line on what was taken as the standard, the raters and the cases. Counts name no `raters`."""
    who = "counts of raters" if raters is None else f"{count(len(raters), person)} ({listing(raters, 8)})"
    which = f"{cases[0]} to {cases[-1]}" if cases[3:] else listing(cases)
    first = f'"{standard}" as the standard' if standard else "no standard"
    return f"Read {first}, {who} and {count(len(cases), 'case')} ({which})."
