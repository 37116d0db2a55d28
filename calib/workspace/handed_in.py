"""What an auditor hands in to the web app: archives, with a key and documents to check them against."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from calib.api.archive import verify, verify_archives
from calib.api.keys import trust_key
from calib.api.register import import_archives
from calib.archive import batch, verification
from calib.archive.batch import UnusableArchive, Verifications
from calib.archive.keys import PublicKey, agreed_keys, supplied_keys
from calib.archive.register.importing import Imported
from calib.archive.verification import DocumentCheck, Verification
from calib.errors import InputError
from calib.files import remove, sha256, write_whole
from calib.report.pages import report_page
from calib.workspace.analyses import numbered_folder
from calib.workspace.downloads import Download, printed
from calib.workspace.uploads import Upload, safe_path


@dataclass(frozen=True)
class Audit:
    folder: Path

    @classmethod
    def begin(cls, parent: Path, archives: Sequence[Upload]) -> "Audit":
        audit = cls(numbered_folder(parent))
        audit._keep("archive", archives)
        return audit

    @property
    def archives(self) -> list[Path]:
        files = (path for path in (self.folder / "archive").rglob("[!.]*") if path.is_file())
        return sorted(files, key=lambda path: (path.name, path))

    @property
    def signer(self) -> str | None:
        path = self.folder / "signer.txt"
        return path.read_text(encoding="utf-8") if path.exists() else None

    def add_documents(self, documents: Sequence[Upload]) -> None:
        self._keep("documents", documents)

    def _keep(self, place: str, files: Sequence[Upload]) -> None:
        """Each in a folder of its own, since two may have one name."""
        for one in files:
            write_whole(
                self.folder / place / sha256(one.content)[:12] / safe_path(one.name).name, one.content
            )

    def signer_in(self, given: bytes) -> str:
        """A key or a fingerprint. It is never taken for a path, and a private key is never kept."""
        text = given.decode(errors="replace").strip()
        path = self.folder / "given.pub"
        write_whole(path, given)
        try:
            return _as_text(supplied_keys(text if text.startswith("SHA256:") else path))
        except InputError as error:
            raise InputError(error.problem, error.remedy) from error
        finally:
            remove(path)

    def set_signer(self, signers: Sequence[str]) -> None:
        if signers:
            write_whole(self.folder / "signer.txt", _as_text(agreed_keys(signers)))

    def verify(self) -> Verification | UnusableArchive | Verifications:
        """With every file under its own name, and not its place here."""
        archives, documents = self._archives(), sorted(self.folder.glob("documents/*/[!.]*"))
        if archives[1:]:
            found = verify_archives(archives, signer=self.signer, documents=documents)
            return Verifications([*map(_named, found.archives)], _named_documents(found.unsealed))
        try:
            return _named(verify(archives[0], signer=self.signer, documents=documents))
        except InputError as error:
            return _named(UnusableArchive(str(archives[0]), error))

    def report(self) -> Download:
        found = self.verify()
        if isinstance(found, UnusableArchive):
            raise found.error
        body = batch.section(found) if isinstance(found, Verifications) else verification.section(found)
        return Download(
            "verification.pdf", printed("verification.pdf", report_page("Archive verification", body))
        )

    def register(self) -> list[Imported]:
        outcomes = import_archives(self._archives(), signer=self.signer)
        return [replace(one, file=Path(one.file).name) for one in outcomes]

    def trust(self, name: str) -> None:
        trust_key(self.signer or "", name)

    def _archives(self) -> list[Path]:
        if not self.archives:
            raise InputError("The archive is no longer here.", "Choose it again.")
        return self.archives


def _as_text(keys: Sequence[PublicKey]) -> str:
    return "\n".join(key.line or key.fingerprint for key in keys)


def _named(one: Verification | UnusableArchive) -> Verification | UnusableArchive:
    name = Path(one.file).name
    if isinstance(one, UnusableArchive):
        return UnusableArchive(name, InputError(one.error.problem, one.error.remedy, file=name))
    return replace(one, file=name, documents=_named_documents(one.documents))


def _named_documents(documents: Sequence[DocumentCheck]) -> list[DocumentCheck]:
    return [replace(one, file=Path(one.file).name) for one in documents]
