"""Analyses that are kept: each is a numbered folder with what was asked for and, once made, its reports."""

import datetime
import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from markupsafe import Markup
from pydantic import BaseModel, ValidationError

from calib import strict_json
from calib.analyses.catalogue import ANALYSES, BANK, WORKBOOK
from calib.day.examples import examples
from calib.errors import InputError
from calib.files import bundled, cannot_change, write_whole
from calib.progress import Progress
from calib.report.pages import write_report
from calib.sheets.grids import is_sheet_file
from calib.sheets.limits import MAX_FILE_BYTES, refuse_beyond
from calib.workspace.uploads import Upload, safe_path

RECORD, SECTION, REPORT = "analysis.json", "section.html", "report"
DOWNLOADS = (f"{REPORT}.pdf", f"{REPORT}.html", WORKBOOK, "results.json", BANK)
ROULETTE_SHEET = "answers.xlsx"


class Record(BaseModel):
    format: Literal[1] = 1
    kind: str  # a key of ANALYSES
    time: datetime.datetime
    files: dict[str, str]  # arguments that are files, by their key on the shelf
    options: dict[str, Any]  # the other arguments
    form: dict[str, str]  # what was typed, to offer it again
    notes: list[str] = []
    stopped: Literal["failed", "cancelled"] | None = None
    problem: str = ""  # why it failed


@dataclass(frozen=True)
class Analysis:
    folder: Path
    record: Record

    @property
    def number(self) -> int:
        return int(self.folder.name)

    @property
    def finished(self) -> bool:
        return (self.folder / SECTION).exists()

    @property
    def section(self) -> Markup:
        return Markup((self.folder / SECTION).read_text(encoding="utf-8"))

    @property
    def downloads(self) -> list[str]:
        files = (self.folder / name for name in DOWNLOADS)
        return [file.name for file in files if self.finished and file.is_file() and not file.is_symlink()]

    def save(self) -> None:
        write_whole(self.folder / RECORD, self.record.model_dump_json(indent=1))

    def mark(self, stopped: Literal["failed", "cancelled"] | None, problem: str = "") -> None:
        self.record.stopped, self.record.problem = stopped, problem
        self.save()


@dataclass(frozen=True)
class Analyses:
    folder: Path

    def uploaded(self) -> dict[str, Path]:
        return {path.name: path for path in sorted((self.folder / "files").glob("[!.]*"))}

    def shelf(self) -> dict[str, Path]:
        """What an analysis can use: uploads, roulettes' answers, banks fitted here, and the examples."""
        sheets = sorted(self.folder.glob(f"questions/*/{ROULETTE_SHEET}"))
        own = self.uploaded() | {roulette_key(path.parent.name): path for path in sheets}
        banks = {f"analysis {a.number}/{BANK}": a.folder / BANK for a in self.all() if BANK in a.downloads}
        simulated = {
            f"simulated {name}/{path.name}": path
            for name in examples()
            for path in sorted((bundled("example_sessions") / name).iterdir())
            if is_sheet_file(path) or path.name == BANK
        }
        return {key: path for key, path in (own | banks | simulated).items() if not path.is_symlink()}

    def file(self, key: str) -> Path:
        if path := self.shelf().get(key):
            return path
        raise InputError("The file is no longer here.", "Choose it again.", file=key)

    def shelve(self, upload: Upload) -> str:
        """The file's key. Another file of the same name gets a number."""
        refuse_beyond(MAX_FILE_BYTES, len(upload.content), "bytes", upload.name)
        name = safe_path(upload.name)
        numbered = (f"{name.stem} ({n}){name.suffix}" for n in itertools.count(2))
        paths = (self.folder / "files" / key for key in itertools.chain([name.name], numbered))
        path = next(path for path in paths if not path.exists() or path.read_bytes() == upload.content)
        if not path.exists():
            write_whole(path, upload.content)
        return path.name

    def all(self) -> list[Analysis]:
        """The latest first."""
        names = (path.name for path in (self.folder / "analyses").glob("*"))
        numbers = sorted((int(name) for name in names if name.isdecimal()), reverse=True)
        return list(filter(None, map(self.get, numbers)))

    def get(self, number: int) -> Analysis | None:
        folder = self.folder / "analyses" / str(number)
        try:
            record = Record.model_validate_json((folder / RECORD).read_bytes())
        except (OSError, ValidationError):
            return None
        return Analysis(folder, record) if record.kind in ANALYSES else None

    def add(
        self, kind: str, files: dict[str, str], options: dict[str, Any], form: dict[str, str]
    ) -> Analysis:
        record = Record(kind=kind, time=datetime.datetime.now(), files=files, options=options, form=form)
        analysis = Analysis(numbered_folder(self.folder / "analyses"), record)
        analysis.save()
        return analysis

    def arguments(self, record: Record) -> dict[str, Any]:
        return record.options | {name: self.file(key) for name, key in record.files.items()}


def roulette_key(number: str) -> str:
    return f"roulette {number}/{ROULETTE_SHEET}"


def numbered_folder(parent: Path) -> Path:
    """A new one, which no other thread or process has."""
    number = 1
    while True:
        try:
            (parent / str(number)).mkdir(parents=True)
            return parent / str(number)
        except FileExistsError:
            number += 1
        except OSError as error:
            raise cannot_change(parent, error) from error


def instrument_items(responses: Path | None, experts: Path | None, **given: Any) -> list[str]:
    from calib.analyses.bid.options import MOST_ITEMS, BidOptions
    from calib.analyses.bid.ratings import read_ratings
    from calib.analyses.reading import declarations
    from calib.sheets.coding import Coding
    from calib.sheets.responses import read_responses

    options = BidOptions(**given)
    with declarations(options, checked=True) as declared:
        if responses:
            coding = Coding(options.categories, options.missing)
            return read_responses(responses, coding, declared).items[:MOST_ITEMS]
        return (
            [cell.text for cell in read_ratings(experts, (), declared).items][:MOST_ITEMS] if experts else []
        )


def perform(analysis: Analysis, arguments: Mapping[str, Any], progress: Progress) -> None:
    try:
        _write_reports(analysis, arguments, progress)
    except Exception as error:
        analysis.mark("failed", error.message if isinstance(error, InputError) else "")
        raise


def _write_reports(analysis: Analysis, arguments: Mapping[str, Any], progress: Progress) -> None:
    """The section comes last, as the mark that all of them are whole."""
    kind, folder = ANALYSES[analysis.record.kind], analysis.folder
    parts = kind.parts()
    result = parts.job(kind.options(**arguments), progress)
    progress("Writing the report", 0, 0)
    write_whole(folder / "results.json", strict_json.dumps(result.to_json()))
    for name, content in parts.downloads.items():
        write_whole(folder / name, content(result))
    analysis.record.notes = write_report(folder, REPORT, parts.page(result)).notes
    analysis.save()
    write_whole(folder / SECTION, parts.section(result))
