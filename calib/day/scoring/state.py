"""Whether a room is open, and who has which link. It lies in a hidden folder that no record reads."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from filelock import BaseFileLock, FileLock, Timeout
from pydantic import BaseModel, Field, ValidationError

from calib.errors import InputError
from calib.files import locked, write_whole

ROOM, PHONES = ".room", "phones"  # the working files, and the sheets that were handed in
STATE_FILE = f"{ROOM}/room.json"


def new_token() -> str:
    return secrets.token_hex(16)  # with no letters that look alike, for whoever must type it


class Attendee(BaseModel):
    name: str
    id: str | None
    key: str  # names their journal
    sheet: str  # the file that they hand in
    start: int  # their seat
    token: str | None = None  # the secret in their link


class IndexForm(BaseModel):
    """Fixed when the room first opens, so that no sheet that comes in changes the boxes on a phone."""

    components: bool
    rounds: int


class RoomState(BaseModel):
    format: Literal[1] = 1
    is_open: bool = False
    released: bool = False
    address: str = ""  # where the links begin
    host: str = ""
    port: int = 0
    public_url: str | None = None
    forms: dict[str, IndexForm] = Field(default_factory=dict)
    attendees: list[Attendee] = Field(default_factory=list)

    def link(self, attendee: Attendee) -> str | None:
        return f"{self.address}/s/{attendee.token}" if self.is_open and attendee.token else None


def read_state(folder: Path) -> RoomState:
    """Under the lock, since Windows cannot replace a file that is being read."""
    if not (folder / STATE_FILE).exists():
        return RoomState()
    with locked(folder / ROOM / "room.lock"):
        return _read(folder)


def _read(folder: Path) -> RoomState:
    path = folder / STATE_FILE
    try:
        return RoomState.model_validate_json(path.read_bytes()) if path.exists() else RoomState()
    except ValidationError:  # its message would quote the links
        problem = "The room's list of links is damaged, or a newer calib wrote it."
        raise InputError(problem, "Move the file away to start with new links.", file=STATE_FILE) from None


@contextmanager
def changing_state(folder: Path) -> Iterator[RoomState]:
    with locked(folder / ROOM / "room.lock"):
        state = _read(folder)
        before = state.model_dump_json()
        yield state
        if (after := state.model_dump_json()) != before:
            write_whole(folder / STATE_FILE, after, mode=0o600)


def claim_serving(folder: Path, seconds: float) -> BaseFileLock | None:
    """None if another server has the room. The system frees the claim of one that is killed."""
    claim = FileLock(folder / ROOM / "serving.lock", thread_local=False)
    try:
        claim.acquire(timeout=seconds, poll_interval=0.01)
    except Timeout:
        return None
    return claim


def is_served(folder: Path) -> bool:
    claim = claim_serving(folder, 0.02)  # long enough for another who is only looking
    if claim:
        claim.release()
    return claim is None
