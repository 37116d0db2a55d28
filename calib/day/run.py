"""Bringing the output folder up to date with an assessment."""

import datetime
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from calib.day.documents.pages import Documents
from calib.day.documents.spreadsheet import results_tabs
from calib.day.output import Output
from calib.day.sections import Section, sections_of
from calib.errors import InputError
from calib.frames import Rows, Tabular
from calib.progress import Progress
from calib.remedies import TakeStep
from calib.report.pdf import pdf_source
from calib.session.assessment import assess
from calib.session.folder import open_session
from calib.session.record.certificates import recalls
from calib.session.results import Assessment
from calib.sheets.writing import workbook_bytes
from calib.wording import listing

REPORT, RESULTS_JSON, RESULTS_XLSX = "session-report", "results.json", "results.xlsx"
RUN_AGAIN = "Run the session, look over the results, and try again.", TakeStep("run")


@dataclass(frozen=True)
class Run(Tabular):
    assessment: Assessment
    folder: Path
    files: dict[str, dict[str, str]]  # each trainee's documents, as paths inside the folder
    recalls: list[str]  # certificates that were withdrawn since the last run
    problems: list[str]  # with PDFs or added sections
    warnings: Sequence[str] = ()  # that trainees were shown the standard before

    @property
    def notes(self) -> list[str]:
        """What the trainer must be told."""
        return [*self.recalls, *self.problems, *self.warnings]

    @property
    def report(self) -> Path:
        return self.folder / f"{REPORT}.html"

    def to_json(self) -> dict[str, Any]:
        return self.assessment.to_json(self.files)

    def rows(self) -> Rows:
        return self.assessment.rows()


def publish(assessment: Assessment, output: Output, pdf: bool, progress: Progress) -> Run:
    documents, log = Documents(assessment), assessment.session.log
    seen = output.manifest.log_entries
    recalled = [
        f"{recall.summary}. Recall any copy that was handed out."
        for recall in recalls(assessment)
        if (recall.withdrawn_in or 0) > seen
    ]
    problems: list[str] = []
    sections = [section.kept_in(output) for section in sections_of(assessment)]
    if any(section.body is None for section in sections):
        # Nobody's documents wait for a sampler.
        problems += _write(documents, sections, output, pdf, progress)
        sections = [section.made(progress) for section in sections]
    problems += _write(documents, sections, output, pdf, progress)
    problems += [section.problem for section in sections if section.problem]
    output.finish(assessment.state, len(log.entries))
    return Run(assessment, output.folder, _files(documents, output), recalled, list(dict.fromkeys(problems)))


def as_last_run(path: Path | str, output: Output) -> tuple[Assessment, dict[str, bytes]]:
    """The session with the date and trainer that its run was given, and the files of that run."""
    files = {name: output.read(name) for name in output.manifest.files}
    folder = str(output.folder)
    if output.manifest.state is None:
        raise InputError("The output is stale: the last run did not finish.", *RUN_AGAIN, file=folder)
    if altered := [name for name, content in files.items() if content is None]:
        problem = f"The output is stale: {listing(altered, 3)} was changed or removed after the last run."
        raise InputError(problem, *RUN_AGAIN, file=folder)
    documents = {name: content for name, content in files.items() if content and not name.startswith(".")}

    used = json.loads(documents[RESULTS_JSON])["session"]
    date = datetime.date.fromisoformat(used["date"]) if used["date"] else None
    assessment = assess(open_session(path, out=output.folder, date=date, trainer=used["trainer"]))
    if output.manifest.state != assessment.state:
        problem = "The output is stale: a sheet, the settings or the log changed after the last run."
        raise InputError(problem, *RUN_AGAIN, file=folder)
    return assessment, documents


def _write(
    documents: Documents, sections: list[Section], output: Output, pdf: bool, progress: Progress
) -> list[str]:
    """Bring every file up to date. Returns what went wrong with PDFs."""
    pages, shown = documents.trainee_pages, {section.title: section.shown for section in sections}
    printed = {f"{stem}.pdf": page for stem, page in pages.items()}
    wanted = pdf or output.has(f"{REPORT}.pdf")  # to be printed, or to tell whether the last one is stale
    printed[f"{REPORT}.pdf"] = documents.trainer_report(shown, in_full=False) if wanted else ""
    texts = {f"{stem}.html": page for stem, page in pages.items()}
    kept = [section for section in sections if section.body is not None]
    tabs = results_tabs(documents.assessment)
    sources = {
        **texts,
        **{name: pdf_source(page) for name, page in printed.items()},
        **{section.file: section.source for section in kept},
        RESULTS_XLSX: repr(tabs),
    }
    output.begin(sources | dict.fromkeys([RESULTS_JSON, f"{REPORT}.html"]))

    def write_results() -> None:
        output.write(RESULTS_JSON, json.dumps(documents.assessment.to_json(_files(documents, output))))

    for name, page in texts.items():
        output.write(name, page)
    for section in kept:
        output.write(section.file, section.body or "", section.source)
    write_results()
    output.write(f"{REPORT}.html", documents.trainer_report(shown, in_full=True))
    if not output.has(RESULTS_XLSX):
        output.write(RESULTS_XLSX, workbook_bytes(tabs), sources[RESULTS_XLSX])
    if not pdf or all(map(output.has, printed)):
        return []
    problems = list(output.print_pdfs(printed, progress))
    write_results()
    return problems


def _files(documents: Documents, output: Output) -> dict[str, dict[str, str]]:
    return {
        name: {
            f"{kind}_{suffix}": path
            for kind in ("report", "certificate")
            for suffix in ("html", "pdf")
            if output.has(path := f"{documents.stem(name, kind)}.{suffix}")
        }
        for name in documents.folders
    }
