"""A session's documents as files to hand over. None is ever from earlier sheets, rules or corrections."""

import io
from collections.abc import Iterable
from itertools import starmap
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

from calib.api.run import run
from calib.day.blanks import current_blanks, has_blanks
from calib.day.documents.pages import Documents
from calib.day.output import Output
from calib.day.run import REPORT, RESULTS_JSON, RESULTS_XLSX
from calib.errors import InputError
from calib.progress import Progress
from calib.report.pdf import pdf_source, print_pdf
from calib.session.record.history import record_run
from calib.session.results import Assessment
from calib.workspace.sessions import Standing

Kind = Literal["report", "certificate"]
FOR_THE_TRAINER = (f"{REPORT}.pdf", f"{REPORT}.html", RESULTS_XLSX, RESULTS_JSON)
EVERYONE, BLANK_WORKBOOKS = "trainees-documents.zip", "blank-workbooks.zip"
TO_PRINT = {"certificates.pdf": "certificate", "reports.pdf": "report"}
HANDOUTS = ("score-sheets.pdf", "score-sheets.html", "seating-plan.pdf", "seating-plan.html", BLANK_WORKBOOKS)


class Download(NamedTuple):
    name: str
    content: bytes


def make_documents(folder: Path, progress: Progress) -> list[str]:
    """Bring the output up to date. Returns what went wrong; the pages list the recalls themselves."""
    return run(folder, progress=progress).problems


def own_page(assessment: Assessment, name: str, kind: Kind) -> str:
    """Exactly what the trainee gets. A certificate is on record before anyone sees it."""
    documents, result = Documents(assessment), assessment.trainee(name)
    if kind == "report":
        return documents.trainee_report(result)
    page = documents.certificate(result)
    if page is None or result.certificate is None:
        raise InputError(f"{result.name} has no certificate.")
    if result.certificate.code not in assessment.session.log.outstanding():
        recorded = record_run(assessment)
        if recorded.state != assessment.state:
            return own_page(recorded, name, kind)
    return page


def own_pdf(assessment: Assessment, name: str, kind: Kind) -> Download:
    """Made on the spot if need be, so that someone who must leave need not wait for everyone else's."""
    page = own_page(assessment, name, kind)
    path = f"{Documents(assessment).stem(assessment.trainee(name).name, kind)}.pdf"
    file = PurePosixPath(path).name
    return Download(
        file, Output(assessment.session.output).read(path, pdf_source(page)) or printed(file, page)
    )


def own_documents(assessment: Assessment, name: str) -> Download:
    result = assessment.trainee(name)
    kinds: list[Kind] = ["report", "certificate"] if result.certificate else ["report"]
    files = [own_pdf(assessment, name, kind) for kind in kinds]
    return zipped(f"{Documents(assessment).folders[result.name]}.zip", files)


def output_file(standing: Standing, name: str) -> Download:
    """One of FOR_THE_TRAINER, of TO_PRINT, or EVERYONE: a folder per trainee, with only what is theirs."""
    output = standing.fresh_output
    if output is None:
        raise InputError("The documents are not up to date.", "Make them on the Verdicts page.")
    if name in TO_PRINT:
        return _joined(name, [_read(output, one) for one in _own_pdfs(standing.judged(), TO_PRINT[name])])
    if name != EVERYONE:
        return _read(output, name if name in FOR_THE_TRAINER else "")
    folders = set(Documents(standing.judged()).folders.values())
    return zipped(name, (_read(output, f) for f in output.manifest.files if f.rpartition("/")[0] in folders))


def ready_to_print(standing: Standing) -> list[str]:
    """Those of TO_PRINT for which everyone's PDF is there."""
    output = standing.fresh_output
    wanted = {name: _own_pdfs(standing.judged(), kind) for name, kind in TO_PRINT.items()}
    return [name for name, files in wanted.items() if output and files and all(map(output.has, files))]


def _own_pdfs(assessment: Assessment, kind: str) -> list[str]:
    documents = Documents(assessment)
    people = (one for one in assessment.trainees if kind == "report" or one.certificate)
    return [f"{documents.stem(one.name, kind)}.pdf" for one in people]


def _joined(name: str, files: list[Download]) -> Download:
    from pypdf import PdfWriter

    if not files:
        raise InputError("Nobody has a certificate.")
    whole, content = PdfWriter(), io.BytesIO()
    for file in files:
        whole.append(io.BytesIO(file.content), import_outline=False)
    whole.write(content)
    return Download(name, content.getvalue())


def handout(folder: Path, name: str) -> Download:
    """Made on the spot, so that it has every trainee and index that the session has now."""
    if name not in HANDOUTS or not has_blanks(folder):
        raise InputError("The session has no such handout.", value=name)
    blanks = current_blanks(folder)
    if name == BLANK_WORKBOOKS:
        return zipped(name, starmap(Download, blanks.workbooks().items()))
    page = blanks.pages()[PurePosixPath(name).stem]
    return Download(name, page.encode() if name.endswith(".html") else printed(name, page))


def _read(output: Output, name: str) -> Download:
    content = output.read(name)
    if content is None:
        raise InputError("This document is missing, or was changed.", "Make the documents again.", file=name)
    return Download(name, content)


def printed(name: str, page: str) -> bytes:
    pdf = print_pdf(page)
    problem = pdf.problem(name)
    if problem or pdf.content is None:
        raise InputError(problem or "", "Until then, open the page and print it from the browser.")
    return pdf.content


def zipped(name: str, files: Iterable[Download]) -> Download:
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        for file in files:
            archive.writestr(file.name, file.content)
    return Download(name, content.getvalue())
