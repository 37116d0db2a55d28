"""A trainee's own report and certificate, once the trainer has released them."""

import threading
from functools import lru_cache
from pathlib import Path

from calib.day.documents.pages import Documents
from calib.day.output import Output
from calib.errors import InputError
from calib.report.pdf import print_pdf
from calib.room.interface import EntryRefused, OwnDocument
from calib.session.assessment import assess
from calib.session.folder import open_session
from calib.session.record.history import record_run
from calib.session.results import TraineeResult

_printed = lru_cache(maxsize=64)(print_pdf)


class Releaser:
    def __init__(self, folder: Path) -> None:
        self._folder, self._judging, self._printing = folder, threading.Lock(), threading.Lock()
        self._latest: Documents | None = None

    def documents(self, name: str) -> list[OwnDocument]:
        if (found := self._settled(name)) is None:
            return []
        return ["report", "certificate"] if found[1].certificate else ["report"]

    def document(self, name: str, kind: OwnDocument, *, pdf: bool) -> bytes | None:
        if (found := self._settled(name)) is None:
            return None
        documents, result = found
        page = documents.trainee_report(result) if kind == "report" else documents.certificate(result)
        if page is None or not pdf:
            return page.encode() if page else None
        output = Output(documents.assessment.session.output)
        return output.read(f"{documents.stem(result.name, kind)}.pdf", page) or self._print(page)

    def _print(self, page: str) -> bytes:
        with self._printing:
            printed = _printed(page)
        if printed.content is None or printed.problem(""):
            raise EntryRefused("No PDF could be made. Open the page instead, or ask your trainer for one.")
        return printed.content

    def _settled(self, name: str) -> tuple[Documents, TraineeResult] | None:
        """None while the trainer has something to settle. A certificate is on record before it is seen."""
        with self._judging:
            try:
                session = open_session(self._folder)
                if self._latest is None or self._latest.assessment.state != session.state:
                    self._latest = Documents(record_run(assess(session)))
                result = self._latest.assessment.trainee(name)
            except InputError:  # the board shows it
                return None
            held = any(one.verdict == "review" for one in result.indices.values())
            return None if held else (self._latest, result)
