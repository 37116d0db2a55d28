"""A session as the room sees it. It follows what the trainer changes, from this program or another."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from calib.day.scoring.journal import Journal
from calib.day.scoring.media import case_media
from calib.day.scoring.plan import RoomPlan, basis
from calib.day.scoring.releasing import Releaser
from calib.day.scoring.sitting import PhoneSitting
from calib.day.scoring.state import STATE_FILE, RoomState, read_state
from calib.errors import InputError
from calib.files import sha256
from calib.session.folder import open_session

LOOK_AGAIN_SECONDS = 2  # for changes to the session. One to the links counts at once


@dataclass(frozen=True)
class RoomNow:
    state: RoomState
    plan: RoomPlan
    sittings: list[PhoneSitting]
    unplaced: list[Path]  # pictures and videos of no case

    @cached_property
    def by_token(self) -> dict[str, PhoneSitting]:
        """By its hash, so that the time of a look-up says nothing about a token."""
        linked = self.sittings if self.state.is_open else ()
        return {sha256(one.attendee.token.encode()): one for one in linked if one.attendee.token}

    @property
    def links(self) -> dict[str, str]:
        return {one.name: link for one in self.sittings if (link := self.state.link(one.attendee))}


class SessionDesk:
    def __init__(self, folder: Path) -> None:
        self.folder, self._releaser, self._lock = folder, Releaser(folder), threading.Lock()
        self._journals: dict[str, Journal] = {}
        session = open_session(folder)
        self._basis, self._plan = basis(session), RoomPlan(session)
        self._take_stock()

    @property
    def is_open(self) -> bool:
        return (self._now.state if self._mark() == self._seen else read_state(self.folder)).is_open

    def admit(self, token: str) -> PhoneSitting | None:
        if sitting := self.now().by_token.get(sha256(token.encode(errors="replace"))):
            sitting.journal.refresh()
        return sitting

    def now(self) -> RoomNow:
        """Only a change of the links makes other requests wait."""
        changed = self._mark() != self._seen
        if (changed or self._is_due()) and self._lock.acquire(blocking=changed):
            try:
                if self._mark() != self._seen or self._is_due():
                    self._look_again()
            finally:
                self._lock.release()
        return self._now

    def _is_due(self) -> bool:
        return time.monotonic() > self._looked + LOOK_AGAIN_SECONDS

    def _mark(self) -> object:
        with suppress(OSError):
            stat = (self.folder / STATE_FILE).stat()
            return stat.st_ino, stat.st_mtime_ns, stat.st_size
        return None

    def _look_again(self) -> None:
        self._looked = time.monotonic()
        with suppress(InputError, OSError):  # a sheet that cannot be read must not stop the room
            session = open_session(self.folder)
            if (new := basis(session)) != self._basis:
                self._basis, self._plan = new, RoomPlan(session)
        self._take_stock()

    def _take_stock(self) -> None:
        mark, state, plan = self._mark(), read_state(self.folder), self._plan
        media = case_media(self.folder, set(plan.circle))
        releaser = self._releaser if state.released or plan.settings.practice else None
        sittings = []
        for trainee, one in plan.attendees(state).items():
            if one.key not in self._journals:
                self._journals[one.key] = Journal(self.folder, one.key)
            sittings.append(PhoneSitting(plan, trainee, one, self._journals[one.key], media, releaser))
        self._now = RoomNow(state, plan, sittings, media.get(None, []))
        self._seen, self._looked = mark, time.monotonic()
