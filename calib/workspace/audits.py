"""Archives for the web app: sealing into a workspace, and keeping what an auditor hands in."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from calib.api.archive import seal, verify
from calib.api.keys import trust_key
from calib.api.register import import_archives
from calib.api.run import run
from calib.archive.keys import own_key_file, supplied_keys
from calib.archive.register.importing import Imported
from calib.archive.verification import Verification, section
from calib.errors import InputError
from calib.files import safe_names, sha256, write_whole
from calib.progress import Progress
from calib.report.pages import report_page
from calib.session.log import LogEntry
from calib.workspace.analyses import numbered_folder
from calib.workspace.downloads import Download, printed
from calib.workspace.uploads import Upload, safe_path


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
        if run(folder, progress=progress).assessment.state != state:
            raise InputError(
                "The session changed after you opened this page, so it was not sealed.",
                "Look over the verdicts, and seal again.",
            )
        progress("Signing and checking the archive", 0, 0)
        paths = (self.archives / f"{safe_names([folder.name])[0]}-{n}.zip" for n in itertools.count(1))
        out = next(path for path in paths if not path.exists())
        return seal(folder, out, key=self.key, passphrase=self.passphrase, by=by).notes

    def holds(self, entry: LogEntry) -> bool:
        return any(path.name == entry.file for path in self.archives.glob("*"))

    def archive(self, entry: LogEntry) -> Download:
        path = self.archives / (entry.file or "")
        if not self.holds(entry) or sha256(content := path.read_bytes()) != entry.sha256:
            raise InputError("This archive was moved or changed after it was sealed.", file=entry.file)
        return Download(path.name, content)


@dataclass(frozen=True)
class Audit:
    """An archive that was handed in, with the key and the documents to check it against."""

    folder: Path

    @classmethod
    def begin(cls, parent: Path, archive: Upload) -> "Audit":
        folder = numbered_folder(parent)
        write_whole(folder / "archive" / safe_path(archive.name).name, archive.content)
        return cls(folder)

    @property
    def archive(self) -> Path | None:
        return next((self.folder / "archive").glob("[!.]*"), None)

    @property
    def signer(self) -> str | None:
        path = self.folder / "signer.txt"
        return path.read_text(encoding="utf-8") if path.exists() else None

    def add_documents(self, documents: Sequence[Upload]) -> None:
        for one in documents:
            own = self.folder / "documents" / sha256(one.content)[:12]
            write_whole(own / safe_path(one.name).name, one.content)

    def set_signer(self, given: Upload) -> None:
        """A key or a fingerprint. It is never taken for a path, and a private key is never kept."""
        text = given.content.decode(errors="replace").strip()
        path = self.folder / "given.pub"
        write_whole(path, given.content)
        try:
            keys = supplied_keys(text if text.startswith("SHA256:") else path)
        except InputError as error:
            raise InputError(error.problem, error.remedy) from error
        finally:
            path.unlink()
        write_whole(self.folder / "signer.txt", "\n".join(key.line or key.fingerprint for key in keys))

    def verify(self) -> Verification:
        archive, documents = self._archive(), sorted(self.folder.glob("documents/*/[!.]*"))
        try:
            found = verify(archive, signer=self.signer, documents=documents)
        except InputError as error:
            raise InputError(error.problem, error.remedy, file=archive.name) from error
        named = [replace(one, file=Path(one.file).name) for one in found.documents]
        return replace(found, file=archive.name, documents=named)

    def report(self) -> Download:
        page = report_page("Archive verification", section(self.verify()))
        return Download("verification.pdf", printed("verification.pdf", page))

    def register(self) -> Imported:
        return import_archives(self._archive(), signer=self.signer)[0]

    def trust(self, name: str) -> None:
        trust_key(self.signer or "", name)

    def _archive(self) -> Path:
        if self.archive is None:
            raise InputError("The archive is no longer here.", "Choose it again.")
        return self.archive
