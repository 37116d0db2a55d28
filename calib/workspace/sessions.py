"""A folder that holds sessions, and how each of them stands."""

import datetime
import logging
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from filecmp import cmp
from functools import cached_property
from pathlib import Path
from typing import Any

import tomlkit

from calib.api.demo import copy_example
from calib.api.new import new_like, new_resit, new_session
from calib.day.examples import examples, is_session
from calib.day.new import roster_workbook
from calib.day.output import Output
from calib.errors import InputError
from calib.files import bundled, safe_names, write_whole
from calib.session.assessment import assess
from calib.session.folder import BLANK, TEMPLATES, Session, open_session
from calib.session.gathering import Gathered, gather
from calib.session.log import LOG_FILE, LogEntry
from calib.session.places import HISTORY, OUTPUT, OUTPUT_MANIFEST
from calib.session.results import Assessment
from calib.session.settings import SETTINGS_FILE, Settings
from calib.sheets.entries import SheetReading
from calib.sheets.grids import is_sheet_file, read_content
from calib.sheets.roster import Row
from calib.workspace.summaries import Listed, summary, written_settings

ITSELF = "~"  # the key of a workspace that is itself a session
OWN_FOLDER, ARCHIVES = ".calib", "archives"
ASSESSMENTS_KEPT = 4


@dataclass(frozen=True)
class Standing:
    """A session's verdicts, or what stands in their way."""

    folder: Path
    session: Session | None = None
    assessment: Assessment | None = None
    error: InputError | None = None

    @property
    def settings(self) -> Settings:
        """Those of a session that cannot be opened may still be readable."""
        return self.session.settings if self.session else self.written or Settings()

    @cached_property
    def written(self) -> Settings | None:
        """None if the settings file cannot be read."""
        return written_settings(self.folder)

    @property
    def problem(self) -> InputError | None:
        """Having no scores yet is no problem."""
        return None if self.error is None or self.error.file == str(self.folder) else self.error

    @property
    def verdicts(self) -> Assessment | None:
        """None until someone has handed in a sheet."""
        assessment = self.assessment
        return assessment if assessment and any(one.trainees for one in assessment.scores.values()) else None

    def judged(self) -> Assessment:
        if self.verdicts is None:
            raise self.problem or InputError("There are no verdicts yet.", "Add the trainees' sheets first.")
        return self.verdicts

    @cached_property
    def gathered(self) -> Gathered | None:
        """The sheets can often be read even when they cannot be judged."""
        with suppress(InputError):
            return gather(self.session) if self.session else None
        return None

    @property
    def readings(self) -> list[SheetReading]:
        source = self.assessment or self.gathered
        return source.sheets if source else []

    @property
    def index_names(self) -> list[str]:
        if self.assessment:
            return list(self.assessment.indices)
        return list(self.gathered.papers if self.gathered else self.settings.index)

    @property
    def names(self) -> list[str]:
        if self.assessment:
            return [result.name for result in self.assessment.trainees]
        return [trainee.name for trainee in self.gathered.people.everyone] if self.gathered else []

    @property
    def with_standard(self) -> list[str]:
        """The indices whose standard has been filled in."""
        papers = self.gathered.papers if self.gathered else {}
        return [name for name, own in papers.items() if own.standard.filled()]

    @property
    def seals(self) -> list[LogEntry]:
        """The latest first."""
        return self.session.log.in_force("sealed")[::-1] if self.session else []

    @property
    def sealed(self) -> bool:
        """And nothing has changed since."""
        last = self.session.log.entries[-1:] if self.session else ()
        return any(entry.kind == "sealed" for entry in last) and self.fresh_output is not None

    @cached_property
    def fresh_output(self) -> Output | None:
        """The output folder, unless it was made from other sheets, rules or corrections."""
        with suppress(InputError):  # making the documents will say what is wrong with the folder
            if self.assessment:
                output = Output(self.assessment.session.output)
                return output if output.manifest.state == self.assessment.state else None
        return None


class Workspace:
    def __init__(self, root: Path | str) -> None:
        self.root = Path(root).resolve()
        if self.root.is_file():
            raise InputError("This is a file.", "Give the folder that holds your sessions.", file=str(root))
        self.own = self.root / OWN_FOLDER  # hidden, so that nothing in it is taken for a score sheet
        self.archives = self.root / ARCHIVES
        self._judged: dict[object, Assessment | InputError] = {}
        self._judging, self._naming = threading.Lock(), threading.Lock()

    def folders(self) -> dict[str, Path]:
        inside = {folder.name: folder for folder in self.root.glob("[!.]*") if self._holds_session(folder)}
        return inside | ({ITSELF: self.root} if self._is_one_session else {})

    @property
    def _is_one_session(self) -> bool:
        return is_session(self.root) or (self.root / LOG_FILE).exists()

    def _holds_session(self, folder: Path) -> bool:
        with suppress(OSError):
            if folder.is_dir() and folder.resolve().parent == self.root:
                loose = not self._is_one_session and not (folder / OUTPUT_MANIFEST).exists()
                return is_session(folder) or (loose and any(map(is_sheet_file, folder.iterdir())))
        return False

    def sessions(self) -> list[Listed]:
        """The latest first, after those with no date yet."""
        listed = [summary(key, folder) for key, folder in sorted(self.folders().items())]
        return sorted(listed, key=lambda one: one.date or datetime.date.max, reverse=True)

    def standing(self, folder: Path) -> Standing:
        """The files are read afresh every time, and judged again only if they changed."""
        try:
            session = open_session(folder)
        except Exception as error:
            return Standing(folder, error=_as_problem(error))
        key = folder, session.state, tuple(session.skipped)
        with self._judging:
            judged = self._judged.pop(key) if key in self._judged else _judge(session)
            self._judged[key] = judged
            for old in list(self._judged)[:-ASSESSMENTS_KEPT]:
                del self._judged[old]
        if isinstance(judged, InputError):
            return Standing(folder, session, error=judged)
        return Standing(folder, session, replace(judged, session=session))

    def start(self, title: str, roster: Sequence[Row] = (), **options: Any) -> str:
        """A new session's key. The `options` are `new_session`'s."""
        with self._naming, _roster_file(roster) as file:
            key = self._unused(title)
            new_session(self.root / key, roster=file, title=title, pdf=False, **options)
        return key

    def start_like(
        self, earlier: Path, title: str, roster: Sequence[Row], **settings: Any
    ) -> tuple[str, list[str]]:
        """The new session's key, and what the trainer must be told."""
        with self._naming, _roster_file(roster) as file:
            key = self._unused(title)
            made = new_like(self.root / key, earlier, roster=file, title=title, pdf=False, **settings)
        return key, made.notes

    def resits_of(self, earlier: Session) -> list[Listed]:
        return [one for one in self.sessions() if one.resit_of == earlier.settings.id]

    def start_resit(self, earlier: Path, title: str, **settings: Any) -> str:
        with self._naming:
            key = self._unused(title)
            new_resit(self.root / key, earlier, title=title, pdf=False, **settings)
        return key

    def loose_files(self) -> list[str]:
        """Spreadsheets that lie beside the sessions, and that none of them has a copy of."""
        files = () if self._is_one_session else sorted(self.root.glob("*"))
        folders = self.folders().values()
        return [
            file.name
            for file in files
            if is_sheet_file(file) and file.is_file() and not file.is_symlink()
            if not any(
                (one / file.name).is_file() and cmp(file, one / file.name, shallow=False) for one in folders
            )
        ]

    def adopt(self, names: Sequence[str]) -> str:
        """Copy loose files into a new session. One that was run alone keeps its log and codes."""
        with self._naming:
            files = [self.root / name for name in self.loose_files() if name in names]
            if not files:
                raise InputError("Tick the files that hold the scores.")
            contents = {file.name: read_content(file) for file in files}
            title = self.root.name if files[1:] else files[0].stem
            key = self._unused(title)
            settings: dict[str, Any] = {"format": 1}
            if not files[1:]:
                alone = open_session(files[0])
                settings["id"] = alone.settings.id
                for path in [*alone.records.glob(f"{HISTORY}/*.*"), *alone.records.glob(LOG_FILE)]:
                    contents[path.relative_to(alone.records).as_posix()] = read_content(path)
            contents[SETTINGS_FILE] = tomlkit.dumps(settings).encode()
            for name, content in contents.items():
                write_whole(self.root / key / name, content)
        return key

    def open_example(self, example: str) -> str:
        """An example that was opened before is kept, with any changes."""
        if example not in example_sessions():
            raise InputError(f'There is no example session "{example}".')
        with self._naming:
            return copy_example(self.root / f"example-{example}", example).name

    def _unused(self, title: str) -> str:
        taken = [ARCHIVES, BLANK, HISTORY, OUTPUT, TEMPLATES, *(path.name for path in self.root.glob("*"))]
        return safe_names([title], taken)[0]


@contextmanager
def _roster_file(roster: Sequence[Row]) -> Iterator[Path | None]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        file = Path(scratch, "roster.xlsx")
        file.write_bytes(roster_workbook(roster))
        yield file if roster else None


def example_sessions() -> dict[str, str]:
    """Each example's title."""
    folders = (bundled("example_sessions") / name for name in examples())
    return {folder.name: summary(folder.name, folder).title for folder in folders if is_session(folder)}


def _judge(session: Session) -> Assessment | InputError:
    try:
        return assess(session)
    except Exception as error:
        return _as_problem(error)


def _as_problem(error: Exception) -> InputError:
    """Even a fault in calib must leave the pages on which its cause can be changed."""
    if isinstance(error, InputError):
        return error
    logging.getLogger(__name__).error("A session could not be judged.", exc_info=error)
    remedy = (
        "Undo your last change to its settings or sheets. The window in which calib runs has the details."
    )
    return InputError("Something went wrong in calib as it read this session.", remedy)
