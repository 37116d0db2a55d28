"""Sealing into a workspace."""

import itertools
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from calib.api.archive import seal
from calib.api.records import log_entries
from calib.api.run import run
from calib.archive.keys import own_key_file
from calib.archive.sealing import CONFIDENTIAL, settle
from calib.day.output import Output
from calib.errors import InputError
from calib.files import safe_names, sha256
from calib.progress import Progress
from calib.session.folder import open_session
from calib.session.log import LogEntry
from calib.workspace.downloads import Download


@dataclass(frozen=True)
class Sealer:
    """Where archives go, and the key that signs them. Without a `key`, calib uses its own."""

    archives: Path
    key: Path | None = None
    passphrase: str | None = None

    @property
    def key_file(self) -> Path:
        return self.key or own_key_file()

    def seal(self, folder: Path, state: str, by: str, progress: Progress) -> list[str]:
        """Seal the session if it is in the `state` that the trainer saw. Returns what they must be told."""
        if _is_printed(folder, state):
            with suppress(InputError):  # a run mends stale output, and any other fault is met again below
                return self._sign(folder, by, progress)
        if run(folder, progress=progress).assessment.state != state:
            raise InputError(
                "The session changed after you opened this page, so it was not sealed.",
                "Look over the verdicts, and seal again.",
            )
        return self._sign(folder, by, progress)

    def _sign(self, folder: Path, by: str, progress: Progress) -> list[str]:
        progress("Signing and checking the archive", 0, 0)
        if left := settle(folder):
            return [CONFIDENTIAL, f"A seal that was cut short is finished. Its archive is {left.name}."]
        return seal(folder, self._next(folder), key=self.key, passphrase=self.passphrase, by=by).notes

    def _next(self, folder: Path) -> Path:
        """Counted from the log, since earlier archives may have been moved away."""
        earlier = [entry.file for entry in log_entries(folder) if entry.kind == "sealed"]
        names = (f"{safe_names([folder.name])[0]}-{n}.zip" for n in itertools.count(len(earlier) + 1))
        return next(self.archives / n for n in names if n not in earlier and not (self.archives / n).exists())

    def holds(self, entry: LogEntry) -> bool:
        return any(path.name == entry.file for path in self.archives.glob("*"))

    def archive(self, entry: LogEntry) -> Download:
        path = self.archives / (entry.file or "")
        if not self.holds(entry) or sha256(content := path.read_bytes()) != entry.sha256:
            raise InputError("This archive was moved or changed after it was sealed.", file=entry.file)
        return Download(path.name, content)


def _is_printed(folder: Path, state: str) -> bool:
    """Whether the last run was of this state, and made a PDF of every page."""
    output = Output(open_session(folder).output)
    pages = (name for name in output.manifest.files if name.endswith(".html") and not name.startswith("."))
    return output.manifest.state == state and all(output.has(f"{name[:-5]}.pdf") for name in pages)
