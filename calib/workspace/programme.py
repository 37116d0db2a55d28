"""The programme's report, as the web app keeps it."""

from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup

from calib import strict_json
from calib.api.archive import programme
from calib.archive.programme.report import page, section
from calib.files import remove, write_whole
from calib.progress import Progress
from calib.report.pages import write_report

SECTION = "section.html"
DOWNLOADS = {"programme.pdf": "Report (PDF)", "programme.html": "Web page", "programme.json": "JSON"}


@dataclass(frozen=True)
class KeptProgramme:
    folder: Path

    def make(self, courses: Path, signer: str | None, progress: Progress) -> list[str]:
        """The section comes last, as the mark that the rest is whole. Returns any trouble with the PDF."""
        remove(self.folder / SECTION)
        found = programme(courses, signer=signer, progress=progress)
        progress("Writing the report", 0, 0)
        write_whole(self.folder / "programme.json", strict_json.dumps(found.to_json()))
        notes = write_report(self.folder, "programme", page(found)).notes
        write_whole(self.folder / SECTION, section(found))
        return notes

    @property
    def section(self) -> Markup | None:
        path = self.folder / SECTION
        return Markup(path.read_text(encoding="utf-8")) if path.exists() else None

    @property
    def downloads(self) -> dict[str, str]:
        whole = (self.folder / SECTION).exists()
        return {name: label for name, label in DOWNLOADS.items() if whole and (self.folder / name).exists()}
