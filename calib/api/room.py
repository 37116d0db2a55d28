"""Scoring on phones. All but `open_room` also act on a room that another program is serving."""

import re
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from calib.day.records import signed
from calib.day.scoring.arrivals import add_person
from calib.day.scoring.board import RoomBoard, board, room_notes
from calib.day.scoring.desk import SessionDesk
from calib.day.scoring.journal import Journal
from calib.day.scoring.plan import RoomPlan
from calib.day.scoring.slips import slips_page
from calib.day.scoring.state import RoomState, changing_state, claim_serving, new_token, read_state
from calib.errors import InputError
from calib.files import remove
from calib.remedies import TakeStep, UseOption, UseSetting
from calib.room.server import RoomServer, address_of, listen
from calib.session.assessment import assess
from calib.session.folder import open_session, records_folder
from calib.session.log import LogEntry, read_log
from calib.session.record.history import signed_edit

USUAL_PORT = 8738
PUBLIC_URL = re.compile(r"https://[\w.:\[\]-]+((?:/[\w.~-]+)*)/?", re.ASCII)


@dataclass(frozen=True)
class OpenRoom:
    """It is served in the background. Leaving a `with` block stops that, and leaves the links good."""

    address: str
    notes: list[str]
    desk: SessionDesk
    server: RoomServer

    @property
    def links(self) -> dict[str, str]:
        return self.desk.now().links

    def wait(self, seconds: float) -> bool:
        """Whether the room has been closed or stopped by then."""
        return self.server.wait(seconds)

    def stop(self) -> None:
        self.server.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()


def open_room(
    session: Path | str, *, host: str = "127.0.0.1", port: int | None = None, public_url: str | None = None
) -> OpenRoom:
    """Serve each trainee's link. Without a `port`, it takes the one that it had before, if that is free."""
    folder, public = _folder(session), PUBLIC_URL.fullmatch(public_url or "")
    if public_url and not public:
        remedy = "Give the proxy's address, such as https://scoring.example.org."
        raise InputError(f'"{public_url}" cannot be used.', remedy, UseOption("public_url"), value=public_url)
    if not host.strip():  # the system would take that for every address
        raise InputError("Give the address at which the room is to open.", None, UseOption("host"))
    if not RoomPlan(open_session(folder)).people:
        raise InputError("Nobody is on the roster.", "List the trainees first.", UseSetting("roster"))
    if (claim := claim_serving(folder, 1)) is None:
        raise InputError("This session's room is open already.", "Use that one, or stop it first.")
    with ExitStack() as failing:
        failing.callback(claim.release)
        with changing_state(folder) as state:
            listener = listen(host, [state.port or USUAL_PORT, 0] if port is None else [port])
            failing.callback(listener.close)
            address = public_url.rstrip("/") if public_url else address_of(listener)
            moved = state.is_open and state.address != address
            state.is_open, state.address, state.public_url = True, address, public_url
            state.host, state.port = host, listener.getsockname()[1]
        desk = SessionDesk(folder)
        notes = ["The room's address has changed, so hand out the links again. No entry is lost."] * moved
        server = RoomServer(desk, listener, public[1] if public else "", claim.release)
        failing.pop_all()
    return OpenRoom(address, notes + room_notes(desk.now()), desk, server)


def close_room(session: Path | str) -> None:
    """End every link. What was not handed in is kept, in case the room is opened again."""
    with changing_state(folder := _opened(session)) as state:
        state.is_open = state.released = False
        for attendee in state.attendees:
            attendee.token = None
    if claim := claim_serving(folder, 10):  # wait for its server to end
        claim.release()


def release_results(session: Path | str) -> None:
    """From now on, the link of anyone who has handed in gives their report and certificate."""
    with changing_state(_opened(session)) as state:
        state.released = True


def room_links(session: Path | str) -> dict[str, str]:
    """Each person's link, by their name on the roster. Empty unless the room is open."""
    folder = _folder(session)
    return SessionDesk(folder).now().links if read_state(folder).is_open else {}


def room_slips(session: Path | str) -> str:
    """A page to print, with each person's link and QR code."""
    now = SessionDesk(_opened(session)).now()
    return slips_page(now.plan.settings.title or "Calibration", now.links)


def room_board(session: Path | str) -> RoomBoard:
    """Who has joined, how far each has got, and the verdicts of those who have handed in."""
    folder, assessment = _folder(session), None
    with suppress(InputError):  # checking the session says why there are no verdicts
        assessment = assess(open_session(folder))
    return board(SessionDesk(folder).now(), assessment)


def replace_link(session: Path | str, trainee: str) -> str:
    """The old link stops at once. The new one, which is returned, leads to the same entries."""
    plan = RoomPlan(open_session(folder := _opened(session)))
    with changing_state(folder) as state:
        plan.attendee(state, trainee).token = new_token()
    return _link(plan, state, trainee)


def add_late_arrival(session: Path | str, name: str, *, id: str | None = None) -> str:
    """Put someone on the roster, and return their link."""
    add_person(folder := _opened(session), name, id)
    return _link(RoomPlan(open_session(folder)), read_state(folder), name)


def reopen_sheet(session: Path | str, trainee: str, *, by: str, reason: str) -> LogEntry:
    """Let someone change what they handed in, and hand in again. The history keeps their first sheet."""
    signature, folder = signed(by, reason), _opened(session)
    opened = open_session(folder)
    plan, state = RoomPlan(opened), read_state(folder)
    attendee = plan.attendee(state, trainee)
    name = next(person.name for person, one in plan.attendees(state).items() if one is attendee)
    with signed_edit(folder, signature | {"summary": f"{name}'s sheet is reopened for scoring"}):
        if not (folder / attendee.sheet).exists():
            raise InputError(f"{name} has not handed in a sheet from a phone.", value=trainee)
        for entry in read_log(folder).in_force("score", "repair", "ruling"):
            if entry.trainee in (name, attendee.name):
                problem = f"Entry {entry.number} of the log rests on this sheet."
                raise InputError(problem, "Withdraw it first.", TakeStep("undo", str(entry.number)))
        Journal(folder, attendee.key).add(reopened=True)
        remove(folder / attendee.sheet)
    return read_log(folder).entries[-1]


def _link(plan: RoomPlan, state: RoomState, trainee: str) -> str:
    return state.link(plan.attendee(state, trainee)) or ""


def _folder(session: Path | str) -> Path:
    if Path(session).is_file() and Path(session).suffix != ".toml":
        raise InputError("A room needs a session folder.", "Give the folder.", file=str(session))
    return records_folder(session).resolve()


def _opened(session: Path | str) -> Path:
    if not read_state(folder := _folder(session)).is_open:
        raise InputError("The room is not open.", "Open it first.")
    return folder
