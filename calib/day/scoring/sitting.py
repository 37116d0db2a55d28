"""One trainee's way through their cases: what they may see, change and hand in."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Literal

from calib.day.scoring.handing_in import write_sheet
from calib.day.scoring.journal import Journal
from calib.day.scoring.plan import RoomPlan, Stretch, Visit
from calib.day.scoring.practice import case_feedback
from calib.day.scoring.releasing import Releaser
from calib.day.scoring.state import Attendee
from calib.errors import InputError
from calib.files import sha256
from calib.room.interface import (
    CaseFeedback,
    CaseScreen,
    EntryRefused,
    OwnDocument,
    OwnResults,
    OwnSheet,
    Stamp,
)
from calib.session.people import Trainee
from calib.session.places import MEDIA_TYPES
from calib.session.short_test import ShortTest
from calib.wording import listing


@dataclass(frozen=True)
class PhoneSitting:
    plan: RoomPlan
    trainee: Trainee
    attendee: Attendee
    journal: Journal
    media: Mapping[str | None, Sequence[Path]]
    releaser: Releaser | None  # once the results may be seen

    @property
    def id(self) -> str:
        return self.attendee.key

    @property
    def name(self) -> str:
        return self.trainee.name

    @property
    def title(self) -> str:
        return self.plan.settings.title or "Calibration"

    @property
    def practice(self) -> bool:
        return self.plan.settings.practice

    @property
    def on_paper(self) -> bool:
        """Other sheets hold all their scores."""
        return not self.plan.stretches(self.trainee, self.attendee)

    @property
    def handed_in(self) -> bool:
        """The sheet is the only sign of it, so that no crash can leave the two at odds."""
        return self.on_paper or (self.plan.folder / self.attendee.sheet).exists()

    def ahead(self) -> list[Stretch]:
        """All that they have been given or may yet be."""
        journal = self.journal
        every = self.plan.stretches(self.trainee, self.attendee)
        return [one for one in every if one[0].short not in journal.stopped or one[0].key in journal.left]

    def given(self) -> list[Stretch]:
        ahead = self.ahead()
        current = next(
            (at for at, one in enumerate(ahead) if one[0].key not in self.journal.left), len(ahead)
        )
        return ahead[: current + 1]

    def values(self, visit: Visit) -> Mapping[str, str]:
        return self.journal.values.get(visit.key, {})

    def is_scored(self, visit: Visit) -> bool:
        return all(map(self.values(visit).get, visit.fields))

    def sheet(self) -> OwnSheet:
        with self.journal.lock:
            if not self.journal.joined:
                self.journal.add(joined=True)
            ahead, screens = self.ahead(), list(self._screens())
            waiting = [screen.key for screen in screens if not (screen.locked or screen.scored)]
            if not self._is_finished():
                waiting.append(screens[-1].key)
            typing = [one.key for one in screens if one.key == self.journal.typing_at and not one.locked]
            may_stop = any(one[0].short and one[0].key not in self.journal.left for one in ahead)
            resume = next(iter(typing + waiting), None)
            return OwnSheet(
                screens, sum(map(len, ahead)), may_stop, self._is_finished(), resume, self._version()
            )

    def _screens(self) -> Iterator[CaseScreen]:
        given, ahead, journal = self.given(), self.ahead(), self.journal
        last_round = max((one[0].round for one in given), default=1)
        repeated = any(one[0].round > 1 for one in ahead)
        for stretch in given:
            closes = stretch is not ahead[-1] and stretch[0].key not in journal.left
            for visit in stretch:
                locked = visit.key in journal.locked
                yield CaseScreen(
                    visit.key,
                    f"Case {visit.case}" + f", round {visit.round}" * repeated,
                    visit.groups,
                    # A second round is no test of anything with the first in view.
                    {} if locked and visit.round < last_round else self.values(visit),
                    self.is_scored(visit),
                    locked,
                    [_kind(path) for path in self.media.get(visit.case, ())],
                    closes and visit is stretch[-1],
                )

    def _is_finished(self) -> bool:
        return len(self.given()) == len(self.ahead())

    def _version(self) -> str:
        return sha256(repr([self.id, self.journal.values]).encode())[:12]

    def _visit(self, key: str) -> Visit | None:
        return next((visit for stretch in self.given() for visit in stretch if visit.key == key), None)

    def save(self, key: str, typed: Mapping[str, str], stamp: Stamp | None) -> None:
        with self.journal.lock:
            if (visit := self._visit(key)) is None:
                raise EntryRefused("That case is not one of yours to score now.")
            if self.journal.is_stale(key, stamp):
                return
            values, faults = {}, {}
            for name in visit.fields.keys() & typed.keys():
                boxes, item, component = visit.fields[name]
                try:
                    values[name] = boxes.checked(item, component, typed[name])
                except InputError as error:
                    faults[name] = error.problem
            new = {name: text for name, text in values.items() if text != self.values(visit).get(name, "")}
            if (new or faults) and self.handed_in:
                raise EntryRefused("You have handed in, so nothing can be changed.")
            if (new or faults) and key in self.journal.locked:
                raise EntryRefused(f"Case {visit.case} can no longer be changed.")
            if faults:
                raise EntryRefused("Nothing was saved. Correct what is marked.", faults)
            typing = "go" not in typed and stamp is not None
            if (new or stamp or self.journal.typing_at) and not self.handed_in:
                self.journal.add(screen=key, values=new, stamp=stamp, typing=typing)

    def go_on(self, key: str) -> str | None:
        with self.journal.lock:
            visit = self._visit(key)
            if visit is None or self.handed_in:
                return None
            if key not in self.journal.locked:
                for group in visit.groups:
                    empty = [box.name for box in group.boxes if not self.values(visit).get(box.name)]
                    if 0 < len(empty) < len(group.boxes):
                        message = "What you typed is saved. Fill in the rest, or skip the case for now."
                        raise EntryRefused(message, dict.fromkeys(empty, "This is needed."))
                if self.practice and self.is_scored(visit):
                    self.journal.add(lock=[key])
                    return key
            if visit is self.given()[-1][-1] and not self._is_finished():
                self._leave(self.given()[-1])
            keys = [one.key for stretch in self.given() for one in stretch]
            return next(iter(keys[keys.index(key) + 1 :]), None)

    def _leave(self, stretch: Stretch) -> None:
        """The look and the lock are one step, so that no answer can be tried against the stop."""
        name = stretch[0].short
        visits = [visit for one in self.given() if one[0].short == name for visit in one] if name else stretch
        allowed = min(one.papers.index.allow_missing for visit in stretch for one in visit.indices)
        blank = [visit for visit in visits if not self.is_scored(visit)]
        if len(blank) > allowed and (
            due := [one.case for one in blank if one.key not in self.journal.locked]
        ):
            raise EntryRefused(f"Before you go on, go back and score case {listing(due, 8)}.")
        stop = [name] if name and self._stops(name) else []
        self.journal.add(leave=[one.key for own in self.given() for one in own], stop=stop)

    def _stops(self, name: str) -> bool:
        entries = {v.case: self.values(v) for stretch in self.given() for v in stretch if v.short == name}
        scores = self.plan.indices[name].read_as_sheet(self.trainee, entries) if entries else None
        return bool(scores and ShortTest(scores).stop(self.trainee, scores.judgement.differences[0]))

    def feedback(self, key: str) -> Sequence[CaseFeedback]:
        visit = self._visit(key) if self.practice and key in self.journal.locked else None
        if visit is None or not self.is_scored(visit):
            return ()
        return [case_feedback(one, self.trainee, visit.case, self.values(visit)) for one in visit.indices]

    def medium(self, key: str, number: int) -> tuple[BinaryIO, str] | None:
        visit = None if self.handed_in else self._visit(key)
        paths = self.media.get(visit.case, ())[number : number + 1] if visit else ()
        return (paths[0].open("rb"), MEDIA_TYPES[paths[0].suffix.lower()]) if paths else None

    def hand_in(self, version: str | None) -> None:
        with self.journal.lock:
            if self.handed_in:
                return
            if version not in (None, self._version()):
                raise EntryRefused("A score has changed since you opened this page. Look over them again.")
            # A reopened sheet or a corrected standard may have unsettled a stop.
            if resumed := [name for name in self.journal.stopped if not self._stops(name)]:
                self.journal.add(resume=resumed, lock=sorted(self.journal.left))
            if resumed or not self._is_finished():
                raise EntryRefused("There are more cases to score before you hand in.")
            entries = [(visit, self.values(visit)) for stretch in self.given() for visit in stretch]
            if not any(values.get(name) for visit, values in entries for name in visit.fields):
                raise EntryRefused("You have not scored any case yet.")
            write_sheet(self.plan.folder, self.attendee.sheet, self.name, entries)

    def results(self) -> OwnResults:
        return OwnResults(True, self.releaser.documents(self.name)) if self.releaser else OwnResults()

    def document(self, kind: OwnDocument, *, pdf: bool) -> bytes | None:
        return self.releaser.document(self.name, kind, pdf=pdf) if self.releaser and self.handed_in else None


def _kind(path: Path) -> Literal["image", "video"]:
    return "video" if MEDIA_TYPES[path.suffix.lower()].startswith("video") else "image"
