"""The room's verdicts, each trainee, and the documents."""

from collections import Counter
from dataclasses import replace
from typing import Any

from flask import Blueprint, Response, g, request, url_for

from calib.day.blanks import has_blanks
from calib.day.documents import trainer
from calib.day.documents.room import TRAINEES_A_CHART
from calib.day.new import STANDARD_FILE
from calib.day.resits import resit_settings, still_to_pass
from calib.errors import InputError
from calib.session.record.certificates import recalls
from calib.session.results import TraineeResult
from calib.sheets.searching import KnownAs, search
from calib.web import session_fields as fields
from calib.web.announcing import announced
from calib.web.forms import FieldError, given, read, typed
from calib.web.sheets.files import add_files
from calib.web.views import (
    BOTH,
    app_state,
    as_it_stands,
    document,
    done,
    download,
    found,
    page,
    paged,
    standing,
    start_documents,
    submitted,
)
from calib.workspace import downloads
from calib.workspace.uploads import input_files

pages = Blueprint("room", __name__)
KIND = "<any(report, certificate):kind>"


@pages.route("/", methods=BOTH)
def verdicts() -> Response:
    if response := announced(add_files):
        return response
    assessment = standing().verdicts
    if assessment is None:
        files = input_files(g.folder)
        return page("prepare", handouts=has_blanks(g.folder), files=files, standard=STANDARD_FILE)
    wanted, sought = typed("verdict"), typed("find")
    people = search(sought, assessment.trainees, _known_as) if sought else assessment.trainees
    shown = [result for result in people if wanted in ("", result.verdict)]
    return page(
        "room",
        assessment=assessment,
        counts=Counter(result.verdict for result in assessment.trainees),
        results=paged(shown),
        to_recall=recalls(assessment),
        **_documents(),
    )


def _known_as(result: TraineeResult) -> KnownAs:
    return KnownAs([result.name], result.trainee.id, [result.certificate.code] if result.certificate else [])


def _documents() -> dict[str, Any]:
    state = standing().judged().state
    job, output = as_it_stands(app_state().jobs.get(g.folder)), standing().fresh_output
    current = job if job and job.tag == state else None
    return {
        "job": current,
        "ready": output
        and [name for name in downloads.FOR_THE_TRAINER if output.has(name)]
        + downloads.ready_to_print(standing()),
    }


@pages.route("/documents", methods=BOTH)
def documents() -> Response:
    """The panel alone. While the job runs, it is drawn without reading the session."""

    def act() -> str:
        app_state().jobs.cancel(g.folder) if typed("do") == "cancel" else start_documents()
        return url_for(".verdicts")

    job = app_state().jobs.get(g.folder)
    return submitted(act) or page(
        "documents", **({"job": job, "ready": None} if job and job.running else _documents())
    )


@pages.get("/index")
def index() -> Response:
    assessment = standing().judged()
    name = request.args.get("name", "")
    found(assessment.indices.get(name))
    whole = trainer.overview(assessment, name)
    rows = paged(whole.rows, TRAINEES_A_CHART)
    here, names = slice(rows.number - 1, rows.number), {row[0] for row in rows.rows}
    room = whole.room and replace(whole.room, standing=whole.room.standing[here], maps=whole.room.maps[here])
    remarks = [remark for remark in whole.remarks if remark[0] in names]
    return page("index", overview=replace(whole, rows=list(rows.rows), remarks=remarks, room=room), rows=rows)


@pages.get("/trainee")
def trainee() -> Response:
    assessment = standing().judged()
    result = assessment.trainee(typed("name"))
    findings = [finding for finding in assessment.open_findings if finding.trainee == result.name]
    return page("trainee", result=result, details=trainer.details(assessment, result), findings=findings)


@pages.get("/trainee/preview")
def preview() -> Response:
    return page("preview", result=standing().judged().trainee(typed("name")))


@pages.get(f"/trainee/{KIND}.html")
def own_page(kind: downloads.Kind) -> Response:
    return document(downloads.own_page(standing().judged(), typed("name"), kind))


@pages.get(f"/trainee/{KIND}.pdf")
def own_pdf(kind: downloads.Kind) -> Response:
    return download(downloads.own_pdf(standing().judged(), typed("name"), kind))


@pages.get("/trainee/documents.zip")
def own_documents() -> Response:
    return download(downloads.own_documents(standing().judged(), typed("name")))


@pages.get("/output/<name>")
def output(name: str) -> Response:
    return download(downloads.output_file(standing(), name))


@pages.get("/handouts/<name>")
def handout(name: str) -> Response:
    return download(downloads.handout(g.folder, name))


@pages.route("/resit", methods=BOTH)
def resit() -> Response:
    earlier = app_state().workspace.resits_of(standing().judged().session)

    def start() -> str:
        if earlier and not fields.ANOTHER_RESIT.read():
            problem = "This session has a resit already."
            raise FieldError(fields.ANOTHER_RESIT.name, problem, "Open it, or tick the box to start another.")
        key = app_state().workspace.start_resit(g.folder, **given(read(fields.OCCASION)))
        return done(".verdicts", "The resit is ready, with the same rules and standard.", key=key)

    if response := submitted(start):
        return response
    assessment = standing().judged()
    try:
        people = still_to_pass(assessment)
    except InputError as error:
        return page("resit", problem=error, earlier=earlier)
    values = resit_settings(assessment, people)
    return page("resit", problem=None, earlier=earlier, fields=fields, people=people, values=values)
