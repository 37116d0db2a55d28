"""Whether a test is sat by people who were shown the standard of its cases. It changes no verdict."""

import datetime
import hmac
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from calib.errors import InputError
from calib.files import write_whole
from calib.session.folder import Session, open_session
from calib.session.gathering import Gathered, Papers, gather
from calib.session.log import Log
from calib.session.marks.marking import PaperReader
from calib.session.marks.scores import frame_of
from calib.session.settings import SETTINGS_FILE, parse_settings
from calib.sheets.cells import name_key
from calib.sheets.grids import read_content
from calib.wording import listing, long_date

# Hidden, and so no part of the session's record: it holds paths on this computer.
MADE_FROM = ".made-from.json"
BY_CHANCE = 1e-4  # below this, so many equal scores under equal IDs are no coincidence


class Viewer(NamedTuple):
    name: str
    id: str | None


@dataclass(frozen=True)
class Showing:
    """One index's standard, as one session showed it."""

    session_id: str | None
    title: str
    date: datetime.date | None
    practice: bool
    index: str
    viewers: Sequence[Viewer]
    fingerprints: Mapping[str, str]  # by case
    key: bytes = b""  # that they were made with
    ancestor: bool = False  # the test was made from this session


def showings_in(session: Session, key: bytes = b"") -> Iterator[Showing]:
    """Whoever handed in scores counts, since their report or their phone has the standard."""
    settings = session.settings
    for name, papers in gather(session).papers.items() if settings.shows_standard else ():
        if viewers := [Viewer(one.name, one.id) for one, own in papers.trainees.items() if own.filled()]:
            title, prints = settings.title or session.path.name, _fingerprints(_standard(papers), key)
            yield Showing(settings.id, title, settings.date, settings.practice, name, viewers, prints, key)


def _standard(papers: Papers) -> dict[str, str]:
    """Each case's scores, however they were laid out. Empty where the room is its own standard."""
    frame = frame_of(papers)
    if papers.index.standard or not frame.cases:
        return dict.fromkeys(frame.cases, "")
    frame = replace(frame, rounds=sorted({spot.round for spot in papers.standard.filled()}))
    values = PaperReader(frame, papers.standard, None).scores().values[0].round(6)
    return {
        case: repr(sorted(zip(map(name_key, frame.items), map(frame.shown, values[at]), strict=True)))
        for at, case in enumerate(frame.cases)
        if case not in frame.excluded
    }


def _fingerprints(standard: Mapping[str, str], key: bytes) -> dict[str, str]:
    return {
        case: hmac.new(key, json.dumps([case, scores]).encode(), "sha256").hexdigest()[:16]
        for case, scores in standard.items()
    }


def note_origin(folder: Path, earlier: Path) -> None:
    write_whole(
        folder / MADE_FROM, json.dumps([str(path) for path in (earlier.resolve(), *_origins(earlier))])
    )


def _origins(folder: Path) -> list[Path]:
    with suppress(OSError, ValueError, TypeError):
        return [Path(path) for path in json.loads((folder / MADE_FROM).read_bytes())]
    return []


def showings_nearby(session: Session) -> Iterator[Showing]:
    """In the sessions that it was made from, in those beside it, and in its own past."""
    own, origins = session.path.resolve(), _origins(session.path)
    siblings = sorted(file.parent for file in own.parent.glob(f"*/{SETTINGS_FILE}"))
    for folder in dict.fromkeys([*origins, *siblings]):
        with suppress(InputError, OSError):  # what is wrong with another session does not stop this one
            if folder != own and parse_settings(read_content(folder / SETTINGS_FILE)).shows_standard:
                shown = _shown_at(folder, open_session(folder).state)
                yield from (replace(one, ancestor=folder in origins) for one in shown)
    with suppress(InputError):
        if then := _as_practice(session):
            yield from (replace(one, ancestor=True) for one in showings_in(then))


@lru_cache(maxsize=128)
def _shown_at(folder: Path, state: str) -> list[Showing]:
    """The web app asks again and again. With another `state` the sheets are read anew."""
    return list(showings_in(open_session(folder)))


def _as_practice(session: Session) -> Session | None:
    """The session as it last stood under settings that made it practice."""
    entries, end = session.log.entries, len(session.log.entries)
    for entry in reversed([one for one in session.log.in_force("input") if one.file == SETTINGS_FILE]):
        if parse_settings(session.version(SETTINGS_FILE, entry.sha256 or "") or b"").practice:
            log = Log(entries[:end])
            files = {name: session.version(name, digest) for name, digest in log.inputs().items()}
            return replace(session, log=log).holding({name: file for name, file in files.items() if file})
        end = entry.number - 1
    return None


def reuse_warnings(session: Session, showings: Iterable[Showing]) -> list[str]:
    """One for each earlier session and index."""
    settings = session.settings
    if settings.practice:
        return []
    earlier = [
        one
        for one in showings
        if (one.practice or one.session_id != settings.id)
        and not (one.date and settings.date and one.date > settings.date)
    ]
    with suppress(InputError):
        gathered = gather(session) if earlier else None
        said: dict[object, str] = {}
        for one in earlier:
            if gathered and (warning := _warning(gathered, one)):
                said.setdefault((one.session_id, one.date, one.index), warning)
        return list(said.values())
    return []


def _warning(gathered: Gathered, showing: Showing) -> str | None:
    names = [
        one.name
        for one in gathered.people.everyone
        if showing.index in (one.indices or [showing.index])
        and any(_is(Viewer(one.name, one.id), viewer) for viewer in showing.viewers)
    ]
    if not names or showing.index not in gathered.papers:
        return None
    standard = _standard(gathered.papers[showing.index])
    if not (same := _same_cases(standard, showing)):
        return None
    how_many = f"all {same}" if same == len(standard) else f"{same} of the {len(standard)}"
    where = f'"{showing.title}"' + (f" on {long_date(showing.date)}" if showing.date else "")
    return (
        f"{listing(names, 8)} {'were' if names[1:] else 'was'} shown the standard of {how_many} "
        f"{showing.index} cases {'in practice ' * showing.practice}at {where}. "
        "A pass may reflect memory, so test them on other cases."
    )


def _is(one: Viewer, other: Viewer) -> bool:
    if one.id and other.id:
        return name_key(one.id) == name_key(other.id)
    return name_key(one.name) == name_key(other.name)


def _same_cases(standard: Mapping[str, str], showing: Showing) -> int:
    """Most sets of cases are numbered from 1, so an ID proves nothing, and a few scores agree by chance."""
    own = _fingerprints(standard, showing.key)
    common = own.keys() & showing.fingerprints.keys()
    same = sum(own[case] == showing.fingerprints[case] for case in common)
    if not same or not any(standard.values()):
        return same * showing.ancestor
    if same == len(common) and (showing.ancestor or same == len(own) == len(showing.fingerprints)):
        return same
    from scipy.special import bdtrc

    chance = sum((n / len(standard)) ** 2 for n in Counter(standard.values()).values())
    return same if bdtrc(same - 1, len(common), min(chance, 1)) < BY_CHANCE else 0
