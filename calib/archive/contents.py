"""What an archive holds, and where."""

import datetime
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from calib.archive.seal_record import Predecessor, SealRecord
from calib.errors import InputError
from calib.session.folder import history_name
from calib.session.log import LOG_FILE, Log, LogEntry, parse_log
from calib.session.places import HISTORY
from calib.session.results import Verdict

FORMAT = 1
GUIDE = "README.html"
SEAL, RULES = "data/seal.json", "data/rules.json"
SESSION, OUTPUT = "data/session/", "data/output/"
LOG, RESULTS = f"{SESSION}{LOG_FILE}", f"{OUTPUT}results.json"
Model = TypeVar("Model", bound=BaseModel)


class Figure(BaseModel):
    """One criterion's."""

    name: str
    value: float | None
    limit: float
    met: bool


class IndexOutcome(BaseModel):
    verdict: Verdict
    ruling: dict[str, Any] | None
    agreement: dict[str, Any] | None
    criteria: list[Figure]


class TraineeOutcome(BaseModel):
    name: str
    id: str | None
    attempt: int
    verdict: Verdict
    certificate_code: str | None
    certificate_expires: datetime.date | None
    indices: dict[str, IndexOutcome]
    files: dict[str, str | None]
    group: str | None = None
    date: datetime.date | None = None  # on which they sat; earlier results leave it to the session


class Outcomes(BaseModel):
    """The part of results.json that archives and the register rely on."""

    method_version: int
    trainees: list[TraineeOutcome]


@dataclass(frozen=True, eq=False)
class Contents:
    """A bag's files. They are untrusted, so each property raises InputError if its file is not in order."""

    files: Mapping[str, bytes]

    @property
    def is_newer(self) -> bool:
        version = self.document(SEAL).get("format")
        return isinstance(version, int) and version > FORMAT

    @cached_property
    def seal(self) -> SealRecord:
        return self.parsed(SEAL, SealRecord)

    @cached_property
    def outcomes(self) -> Outcomes:
        return self.parsed(RESULTS, Outcomes)

    @cached_property
    def log(self) -> Log:
        try:
            return parse_log(self._content(LOG))
        except InputError as error:
            raise InputError(error.problem, file=LOG) from error

    @cached_property
    def session(self) -> dict[str, bytes]:
        """The session folder's files, under the names that they had there."""
        stored = self.under(SESSION)
        own = {self.seal.renamed.get(name, name): content for name, content in stored.items()}
        if len(own) < len(stored):
            raise InputError("It gives two files one name.", file=SEAL)
        return own

    @cached_property
    def inputs(self) -> dict[str, bytes]:
        """The settings, sheets and other files that the run used, by their path in the session."""
        own = self.session
        return {n: content for n, content in own.items() if n != LOG_FILE and not n.startswith(f"{HISTORY}/")}

    def under(self, folder: str) -> dict[str, bytes]:
        return {n.removeprefix(folder): content for n, content in self.files.items() if n.startswith(folder)}

    def document(self, name: str) -> dict[str, Any]:
        try:
            document = json.loads(self._content(name), object_pairs_hook=_each_key_once)
        except (ValueError, RecursionError) as error:
            raise InputError(f"It is not valid JSON ({error}).", file=name) from error
        if not isinstance(document, dict):
            raise InputError("It is not as calib writes it.", file=name)
        return document

    def parsed(self, name: str, model: type[Model]) -> Model:
        try:
            return model.model_validate(self.document(name))
        except ValidationError as error:
            where = ".".join(map(str, error.errors()[0]["loc"]))
            raise InputError(f"{where} is not as calib writes it.", file=name) from error

    def _content(self, name: str) -> bytes:
        if name not in self.files:
            raise InputError("The file is missing or damaged.", file=name)
        return self.files[name]


def _each_key_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """With a key given twice, a person and a program could read different values."""
    if len(table := dict(pairs)) < len(pairs):
        raise ValueError("a key is given twice")
    return table


def predecessors(log: Log) -> list[Predecessor]:
    """The archives that were sealed from this log before, oldest first."""
    return [Predecessor(file=e.file or "", sha256=e.sha256 or "") for e in log.in_force("sealed")]


def versions(log: Log) -> dict[str, LogEntry]:
    """Each version of an input that the log records, by the path of its copy in the session."""
    kept = (entry for entry in log.in_force("input") if entry.sha256)
    return {history_name(e.file or "", e.sha256 or ""): e for e in kept}
