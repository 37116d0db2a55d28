"""Which cases each trainee is given, in what order, and which of them together."""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from calib.day.blanks import Blanks, Form, current_blanks, has_blanks
from calib.day.scoring.boxes import IndexBoxes, form_for
from calib.day.scoring.state import PHONES, Attendee, RoomState, changing_state, new_token
from calib.errors import InputError
from calib.files import safe_names, sha256
from calib.room.interface import BoxGroup
from calib.session.folder import Session
from calib.session.gathering import gather
from calib.session.people import Trainee
from calib.session.short_test import ShortTest
from calib.sheets.cells import case_id, name_key


@dataclass(frozen=True)
class Visit:
    """One case on one screen."""

    case: str
    round: int
    indices: Sequence[IndexBoxes]
    short: str = ""  # the index, if this is part of its short test

    @cached_property
    def key(self) -> str:
        """Not its place, so that an entry that arrives late is never taken for another case's."""
        return sha256(repr((self.case, self.round, self.short)).encode())[:10]

    @cached_property
    def groups(self) -> list[BoxGroup]:
        return [group for one in self.indices for group in one.groups[self.case]]

    @cached_property
    def fields(self) -> dict[str, tuple[IndexBoxes, str, str]]:
        """Each box's index, item and component."""
        return {name: (one, *spot) for one in self.indices for name, spot in one.fields[self.case].items()}


Stretch = list[Visit]  # a round, or a block of a short test. Going on to the next one locks it


class RoomPlan:
    """For a session as it stood at one moment. Making it gives anyone new a seat and, if open, a link."""

    def __init__(self, session: Session) -> None:
        self.folder, self.settings, self._gathered = session.folder, session.settings, gather(session)
        everyone = self._gathered.people.everyone
        self.people = [one for one in everyone if one.listed or not self.settings.roster]
        self._blanks = current_blanks(self.folder) if has_blanks(self.folder) else None
        self._stretches: dict[str, list[Stretch]] = {}
        with changing_state(self.folder) as state:
            self.indices = {one.papers.name: one for one in self._boxes(state) if one.items}
            if not self.indices:
                raise InputError("The session has no cases to score yet.", "Give the standard scores first.")
            self._seat(state)
        self._short_tests = {
            name: _short_test(one) for name, one in self.indices.items() if self.is_short(one)
        }

    @cached_property
    def circle(self) -> list[str]:
        """The cases as they lie around the room."""
        own = [case for one in self.indices.values() for case in one.items]
        laid = list(map(case_id, self._blanks.circle)) if self._blanks else []
        return list(dict.fromkeys([*laid, *own]))

    def attendees(self, state: RoomState) -> dict[Trainee, Attendee]:
        """In the roster's order. Someone whose name was corrected is still known by their ID."""
        find = self._gathered.people.find
        known = {find(one.id or "") or find(one.name): one for one in reversed(state.attendees)}
        return {person: known[person] for person in self.people if person in known}

    def attendee(self, state: RoomState, name: str) -> Attendee:
        found = self.attendees(state).get(self._gathered.people.named(name))
        if found is None:
            raise InputError(f"{name} is not on the roster.", "Add them as a late arrival.", value=name)
        return found

    def stretches(self, trainee: Trainee, attendee: Attendee) -> list[Stretch]:
        """Without what they have handed in on another sheet."""
        if attendee.key not in self._stretches:
            self._stretches[attendee.key] = list(filter(None, self._laid_out(trainee, attendee)))
        return self._stretches[attendee.key]

    def is_short(self, boxes: IndexBoxes) -> bool:
        return boxes.papers.index.short_test and not self.settings.practice

    def _laid_out(self, trainee: Trainee, attendee: Attendee) -> Iterator[Stretch]:
        sat = [one for name, one in self.indices.items() if name in (trainee.indices or self.indices)]
        due = {one.papers.name: _rounds_due(one, trainee, attendee.sheet) for one in sat}
        for one in (one for one in sat if self.is_short(one) and 1 in due[one.papers.name]):
            test = self._short_tests[one.papers.name]
            for block in test.blocks(trainee):
                yield [Visit(test.scores.frame.cases[at], 1, [one], one.papers.name) for at in block]
        order = [*self.circle[attendee.start :], *self.circle[: attendee.start]]
        for number in sorted(set[int]().union(*due.values())):
            asked = [one for one in sat if number in due[one.papers.name] and not self.is_short(one)]
            visits = (Visit(case, number, [one for one in asked if case in one.items]) for case in order)
            yield [visit for visit in visits if visit.indices]

    def _boxes(self, state: RoomState) -> Iterator[IndexBoxes]:
        for name, papers in self._gathered.papers.items():
            blank = self._blanks.forms.get(name) if self._blanks else None
            boxes = IndexBoxes(papers, state.forms.get(name) or form_for(papers, blank), blank)
            if boxes.items:
                state.forms[name] = boxes.form
            yield boxes

    def _seat(self, state: RoomState) -> None:
        known = self.attendees(state)
        starts = {name_key(person.name): one.start for person, one in known.items()}
        if self._blanks:
            printed = (self._blanks.seat(person.name) for person in self.people)
            starts = {name_key(seat.name): seat.start for seat in printed if seat} | starts
        seating = Blanks(self.settings, self.people, {"": Form(self.circle)}, starts)
        for person in self.people:
            if person not in known and (seat := seating.seat(person.name)):
                key = secrets.token_hex(4)
                sheet = f"{PHONES}/{safe_names([person.name])[0]}-{key}.xlsx"
                known[person] = Attendee(
                    name=person.name, id=person.id, key=key, sheet=sheet, start=seat.start
                )
                state.attendees.append(known[person])
            if state.is_open and not known[person].token:
                known[person].token = new_token()


def _short_test(boxes: IndexBoxes) -> ShortTest:
    if (scores := boxes.read_as_sheet(Trainee(""), {})) is None:
        raise InputError("A short test needs the standard scores.", "Give them first.")
    return ShortTest(scores)


def _rounds_due(boxes: IndexBoxes, trainee: Trainee, own_sheet: str) -> set[int]:
    paper = boxes.papers.trainees.get(trainee)
    cells = (paper.cells | paper.uncorrected).items() if paper else ()
    done = {spot.round for spot, own in cells if any(not c.blank and c.file != own_sheet for c in own)}
    return set(range(1, boxes.form.rounds + 1)) - done


def basis(session: Session) -> object:
    """What a plan depends on. A hand-in changes none of it."""
    files = {name: sha256(own) for name, own in session.files.items() if not name.startswith(f"{PHONES}/")}
    return files, [entry.hash for entry in session.log.decisions()]
