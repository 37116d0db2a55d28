"""The report on all the courses: this folder's, or archives that are handed in."""

from flask import Blueprint, Response, url_for

from calib.web.forms import Field, at_field, typed, uploads
from calib.web.views import BOTH, app_state, awaited, download, found, page, submitted
from calib.workspace.downloads import Download
from calib.workspace.handed_in import Audit
from calib.workspace.programme import KeptProgramme

pages = Blueprint("programme", __name__, url_prefix="/programme")
JOB = "programme"
FIELDS = [
    Field("archives", "Archives", "uploads", "Left empty, the sessions and archives that calib has here."),
    Field(
        "signer",
        "The trainer's public key or its fingerprint",
        hint="Not needed for your own or a trusted key.",
    ),
]


def _kept() -> KeptProgramme:
    return KeptProgramme(app_state().workspace.own / JOB)


def _act() -> str:
    state = app_state()
    if typed("do") == "cancel":
        state.jobs.cancel(JOB)
    else:
        sent = uploads("archives")
        audit = Audit.begin(state.audits, sent) if sent else Audit(_kept().folder)
        with at_field("signer"):
            signer = audit.signer_in(typed("signer").encode()) if typed("signer") else None
        state.jobs.start(
            JOB, _kept().make, audit.folder / "archive" if sent else state.workspace.root, signer
        )
    return url_for(".report")


@pages.route("/", methods=BOTH)
def report() -> Response:
    return submitted(_act) or page("programme", fields=FIELDS, job=awaited(JOB), kept=_kept())


@pages.get("/files/<name>")
def file(name: str) -> Response:
    found(_kept().downloads.get(name))
    return download(Download(name, (_kept().folder / name).read_bytes()))
