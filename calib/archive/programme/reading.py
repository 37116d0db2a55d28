"""A folder of sessions and archives, read as courses. One that cannot be used leaves the rest."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal

from calib.archive.container import read_archive
from calib.archive.keys import PublicKey
from calib.archive.programme.courses import HeldCourse
from calib.archive.recomputing import rejudged
from calib.archive.verification import FAILED, UNCONFIRMED, VERIFIED
from calib.archive.verifying import verify_archive
from calib.errors import InputError
from calib.progress import Progress
from calib.replicates import run_replicates
from calib.session.assessment import assess
from calib.session.folder import open_session
from calib.session.log import LOG_FILE
from calib.session.places import HISTORY, OUTPUT_MANIFEST
from calib.session.settings import SETTINGS_FILE
from calib.sheets.grids import is_sheet_file

Status = Literal["verified", "unconfirmed", "unsealed", "superseded", "failed", "unusable"]
EXIT_STATUSES: dict[Status, int] = {"failed": FAILED, "unconfirmed": UNCONFIRMED}
WORTH_SPREADING = 24  # with fewer sources, starting other processes takes longer than it saves


@dataclass(frozen=True)
class Source:
    file: str
    status: Status
    problem: str = ""
    course: HeldCourse | None = None

    @property
    def exit_status(self) -> int:
        return EXIT_STATUSES.get(self.status, VERIFIED)


def read_sources(
    folder: Path, supplied: Sequence[PublicKey], trusted: Sequence[PublicKey], progress: Progress
) -> list[Source]:
    if not folder.is_dir():
        raise InputError(
            "There is no such folder.", "Give a folder of sessions or archives.", file=str(folder)
        )
    paths = list(_sessions_and_archives(folder))
    if not paths:
        raise InputError(
            "There is no session or archive in this folder.", "Check the path.", file=str(folder)
        )
    read, workers = partial(_read, folder, supplied, trusted), None if len(paths) >= WORTH_SPREADING else 1
    return _latest_only(run_replicates(read, paths, workers=workers, progress=progress, stage="Courses"))


def _sessions_and_archives(folder: Path) -> Iterator[Path]:
    sessions: set[Path] = set()
    for parent, folders, names in os.walk(folder):
        here = Path(parent)
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name != HISTORY)
        files = [here / name for name in sorted(names) if not name.startswith(".")]
        yield from (file for file in files if file.suffix.lower() == ".zip")
        if OUTPUT_MANIFEST in names or sessions.intersection(here.parents):
            continue
        if SETTINGS_FILE in names or LOG_FILE in names or (here != folder and any(map(is_sheet_file, files))):
            sessions.add(here)
            yield here
        else:
            yield from filter(is_sheet_file, files)


def _read(folder: Path, supplied: Sequence[PublicKey], trusted: Sequence[PublicKey], path: Path) -> Source:
    name, sealed = path.relative_to(folder).as_posix(), path.suffix.lower() == ".zip" and path.is_file()
    try:
        if not sealed:
            return Source(name, "unsealed", course=HeldCourse.of(assess(open_session(path)), name))
        found, contents = verify_archive(read_archive(path), name, supplied=supplied, trusted=trusted)
        if found.exit_status == FAILED:
            return Source(name, "failed", found.line)
        return Source(
            name, "verified" if found.ok else "unconfirmed", course=HeldCourse.of(rejudged(contents), name)
        )
    except InputError as error:
        return Source(name, "failed" if sealed else "unusable", error.problem)


def _latest_only(sources: list[Source]) -> list[Source]:
    """A course counts once: in the state with the longest log, and sealed rather than not."""
    latest: dict[str, Source] = {}
    read = ((one, one.course) for one in sources if one.course)
    for source, course in sorted(read, key=lambda one: (one[1].log_length, one[0].status != "unsealed")):
        latest[course.lineage] = source
    return [
        replace(
            one,
            status="superseded",
            problem=f"{latest[one.course.lineage].file} is used instead.",
            course=None,
        )
        if one.course and latest[one.course.lineage] is not one
        else one
        for one in sources
    ]
