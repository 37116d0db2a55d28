"""The output folder. A manifest lists what calib wrote there, so it replaces and deletes nothing else."""

import contextlib
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from calib.errors import InputError
from calib.files import PARTIAL_SUFFIX, locked, remove, sha256, write_whole
from calib.progress import Progress
from calib.remedies import UseOption
from calib.report.pdf import pdf_source, print_many
from calib.session.places import OUTPUT_MANIFEST


class Made(BaseModel):
    source: str  # a hash of what the file was made from
    sha256: str


class Manifest(BaseModel):
    format: Literal[1] = 1
    state: str | None = None  # a hash of the session, set once a run has finished
    log_entries: int = 0  # how long the log was at the last finished run
    files: dict[str, Made | None] = Field(default_factory=dict)  # None: claimed, but perhaps not written


class Output:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        path = folder / OUTPUT_MANIFEST
        try:
            self.manifest = Manifest.model_validate_json(path.read_bytes()) if path.exists() else Manifest()
        except ValidationError as error:
            raise self._damaged() from error
        root = folder.resolve()
        if not all((root / name).resolve().is_relative_to(root) for name in self.manifest.files):
            raise self._damaged()

    def _damaged(self) -> InputError:
        problem = "The list of calib's files is damaged, or a newer calib wrote it."
        return InputError(
            problem, "Move the folder away and run again.", file=str(self.folder / OUTPUT_MANIFEST)
        )

    def read(self, name: str, source: str | None = None) -> bytes | None:
        """A file's content, if it is as calib wrote it and, given a `source`, was made from that."""
        made, path = self.manifest.files.get(name), self.folder / name
        if (
            made is None
            or not path.is_file()
            or (source is not None and made.source != sha256(source.encode()))
        ):
            return None
        content = path.read_bytes()
        return content if sha256(content) == made.sha256 else None

    def begin(self, sources: Mapping[str, str | None]) -> None:
        """Claim these files, and delete every other that calib wrote, or made from another source.

        With a source of None, the file is about to be replaced anyway.
        """
        files = self.manifest.files
        for name in sources.keys() - files.keys():
            if (self.folder / name).exists() and not self._is_respelt(name):
                remedy = "Move it, or choose another folder."
                raise InputError(
                    "calib did not write this file, and will not replace it.",
                    remedy,
                    UseOption("out"),
                    file=str(self.folder / name),
                )
        stale = [
            n
            for n in files
            if n not in sources or (sources[n] is not None and self.read(n, sources[n]) is None)
        ]
        self.manifest.state = None
        self.manifest.files = dict.fromkeys(sources) | files | dict.fromkeys(stale)
        self.save()
        # If a file that is open elsewhere stops this, the certificates are gone already.
        for name in sorted(stale, key=lambda name: "certificate." not in name):
            self._delete(name)
            if name not in sources:
                del self.manifest.files[name]

    def _is_respelt(self, name: str) -> bool:
        """On Windows and macOS, the file written for "ana" is also found under "Ana"."""
        earlier = (self.folder / old for old in self.manifest.files if old.casefold() == name.casefold())
        return any(old.exists() and old.samefile(self.folder / name) for old in earlier)

    def _delete(self, name: str) -> None:
        path = self.folder / name
        remove(path)
        with contextlib.suppress(OSError):  # it stays if it holds anything else
            if path.parent != self.folder:
                path.parent.rmdir()

    def has(self, name: str) -> bool:
        return self.manifest.files.get(name) is not None

    def write(self, name: str, content: bytes | str, source: str | None = None) -> None:
        """`source` is what it was made from, if that is not the content itself."""
        content = content.encode() if isinstance(content, str) else content
        made = Made(source=sha256(content if source is None else source.encode()), sha256=sha256(content))
        if self.manifest.files[name] != made or self.read(name) is None:
            write_whole(self.folder / name, content)
            self.manifest.files[name] = made

    def print_pdfs(self, pages: Mapping[str, str], progress: Progress) -> Iterator[str]:
        """Make those that are not there yet, longest first. Yields what the user must be told."""
        names = sorted((name for name in pages if not self.has(name)), key=lambda name: -len(pages[name]))
        if names:
            progress("PDFs", 0, len(names))
        printing = print_many([pages[name] for name in names])
        for done, (name, printed) in enumerate(zip(names, printing, strict=True), 1):
            problem = printed.problem(name)
            if printed.content is not None:
                # With no source on record, the next run tries again, and tells the user again.
                self.write(name, printed.content, "" if problem else pdf_source(pages[name]))
                progress("PDFs", done, len(names))
            if problem:
                yield problem

    def save(self) -> None:
        write_whole(self.folder / OUTPUT_MANIFEST, json.dumps(self.manifest.model_dump(), indent=1))

    def finish(self, state: str, log_entries: int) -> None:
        written: dict[str, Made | None] = {name: made for name, made in self.manifest.files.items() if made}
        self.manifest = Manifest(state=state, log_entries=log_entries, files=written)


@contextlib.contextmanager
def writing(folder: Path) -> Iterator[Output]:
    """One run at a time. However the block ends, the manifest keeps what was done."""
    with locked(folder / ".output.lock"):
        output = Output(folder)
        # A killed run may have left a temporary file beside any of its files.
        for parent in {(folder / name).parent for name in output.manifest.files}:
            for partial in parent.glob(f".*{PARTIAL_SUFFIX}"):
                remove(partial)
        try:
            yield output
        finally:
            output.save()
