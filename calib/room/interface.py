"""All that the room can ask of a session, and all that it is told. What is not here cannot reach a phone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import BinaryIO, Literal, Protocol

OwnDocument = Literal["report", "certificate"]
Stamp = tuple[str, int]  # a phone, and a number that rises with each entry made on it


class EntryRefused(Exception):
    """In words for the trainee. `faults` has a sentence for each box that is at fault."""

    def __init__(self, message: str, faults: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.message, self.faults = message, faults or {}


@dataclass(frozen=True)
class ScoreBox:
    name: str  # of its field
    label: str
    choices: Sequence[str] = ()
    ends: tuple[float, float] | None = None
    step: float | None = None  # a score is a multiple of it
    weight: float = 1  # in its group's total
    unit: str = ""


@dataclass(frozen=True)
class BoxGroup:
    title: str
    boxes: Sequence[ScoreBox]
    constant: float | None = None  # added to the total; None if the boxes have none

    def total(self, values: Mapping[str, str]) -> float | None:
        if self.constant is None or not all(values.get(box.name) for box in self.boxes):
            return None
        return round(self.constant + sum(box.weight * float(values[box.name]) for box in self.boxes), 9)


@dataclass(frozen=True)
class CaseFeedback:
    """In practice only."""

    index: str
    rows: Sequence[tuple[str, str, str, str]]  # what, their score, the standard and the difference
    note: str = ""


@dataclass(frozen=True)
class CaseScreen:
    key: str
    title: str
    groups: Sequence[BoxGroup]
    values: Mapping[str, str]  # by box; empty for a round that is over
    scored: bool
    locked: bool
    media: Sequence[Literal["image", "video"]] = ()
    ends_block: bool = False  # going on from here locks the cases so far


@dataclass(frozen=True)
class OwnSheet:
    """The cases that one trainee has been given so far."""

    screens: Sequence[CaseScreen]
    most: int  # how many screens there can be
    may_stop: bool  # it is a short test
    finished: bool  # no more screens will come
    resume: str | None  # the screen to go on from
    version: str  # of the entries

    @property
    def places(self) -> dict[str, int]:
        return {screen.key: place for place, screen in enumerate(self.screens)}


@dataclass(frozen=True)
class OwnResults:
    released: bool = False
    documents: Sequence[OwnDocument] = ()  # none while the trainer checks a sheet


class TraineeDesk(Protocol):
    """One person's side of the session. Any method may raise EntryRefused."""

    @property
    def id(self) -> str:
        """No secret. It stays when their link is replaced."""

    @property
    def name(self) -> str: ...

    @property
    def title(self) -> str: ...

    @property
    def practice(self) -> bool: ...

    @property
    def handed_in(self) -> bool: ...

    def sheet(self) -> OwnSheet:
        """It also marks them as having joined."""

    def save(self, key: str, typed: Mapping[str, str], stamp: Stamp | None) -> None:
        """All of it is on disk when this returns, or else none. A stamp that is out of date does nothing."""

    def go_on(self, key: str) -> str | None:
        """They are done with this screen. Returns the one to show now, or None for the review."""

    def feedback(self, key: str) -> Sequence[CaseFeedback]: ...

    def medium(self, key: str, number: int) -> tuple[BinaryIO, str] | None:
        """A picture or video, and its type."""

    def hand_in(self, version: str | None) -> None:
        """Refused if the entries have changed since that `version` was reviewed."""

    def results(self) -> OwnResults: ...

    def document(self, kind: OwnDocument, *, pdf: bool) -> bytes | None: ...


class RoomDesk(Protocol):
    @property
    def is_open(self) -> bool: ...

    def admit(self, token: str) -> TraineeDesk | None: ...
