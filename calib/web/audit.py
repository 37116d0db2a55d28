"""Verifying an archive, and the register of certificates."""

from typing import get_args

from flask import Blueprint, Response, url_for

from calib.api import keys, register
from calib.archive import verification as audit_report
from calib.archive.register import report as register_report
from calib.errors import InputError
from calib.web.forms import Field, FieldError, at_field, given, read, remember, typed, uploads
from calib.web.views import BOTH, app_state, done, download, found, page, paged, submitted
from calib.workspace.audits import Audit
from calib.workspace.downloads import Download
from calib.workspace.uploads import Upload

pages = Blueprint("audit", __name__)
KEY = [
    Field("key_file", "The trainer's public key", "upload", "Get it from them, not with the archive."),
    Field("signer", "Or paste the key or its fingerprint", hint="It starts with ssh-ed25519 or SHA256:."),
    Field("documents", "Certificates or reports to look for", "uploads", "Each must be the file as issued."),
]
KEY_NAME = Field("name", "Whose key is it?", required=True)
STATUSES = {"": "Any"} | {status: status.capitalize() for status in get_args(register_report.Status)}
SEARCH = [
    Field("person", "Name or ID"),
    Field("code", "Certificate code"),
    Field("status", "Status", "choice", choices=STATUSES),
    Field("since", "Sessions from", "date", more=True),
    Field("until", "Sessions until", "date", more=True),
    Field("expiring", "Expiring within (days)", "whole", more=True),
]


def _kept(number: str | int) -> Audit | None:
    return next((Audit(one) for one in app_state().audits.glob("*") if one.name == str(number)), None)


@pages.route("/verify", methods=BOTH)
def verify() -> Response:
    def distrust() -> str:
        for key in keys.trusted_keys():
            if key.fingerprint == typed("fingerprint"):
                keys.distrust_key(key.fingerprint)
        return done(".verify", "The key is no longer trusted.")

    action = distrust if typed("form") == "distrust" else _hand_in
    return submitted(action) or page("verify", fields=KEY, trusted=keys.trusted_keys())


def _hand_in() -> str:
    """The archive is kept at once, so that it is still chosen if the form comes back."""
    sent = uploads("archive")
    audit = Audit.begin(app_state().audits, sent[0]) if sent else _kept(typed("kept"))
    if audit is None or audit.archive is None:
        raise FieldError("archive", "Choose the archive, which is a .zip file.")
    remember(kept=audit.folder.name, kept_name=audit.archive.name)
    _add_to(audit)
    with at_field("archive"):
        audit.verify()
    return url_for(".verified", number=audit.folder.name)


def _add_to(audit: Audit) -> None:
    audit.add_documents(uploads("documents"))
    if files := uploads("key_file"):
        with at_field("key_file"):
            audit.set_signer(files[0])
    elif typed("signer"):
        with at_field("signer"):
            audit.set_signer(Upload("", typed("signer").encode()))


@pages.route("/verify/<int:number>", methods=BOTH)
def verified(number: int) -> Response:
    audit = found(_kept(number))

    def act() -> str:
        if typed("form") == "register":
            outcome = audit.register()
            if outcome.status not in ("added", "known"):
                raise InputError(outcome.message)
            return done(".certificates", outcome.message)
        if typed("form") == "trust":
            audit.trust(KEY_NAME.read())
            return done(".verified", "From now on, archives with this key are confirmed.", number=number)
        _add_to(audit)
        return url_for(".verified", number=number)

    if response := submitted(act):
        return response
    verification = audit.verify()
    section = audit_report.section(verification)
    return page(
        "verified", verification=verification, section=section, fields=KEY, name=KEY_NAME, number=number
    )


@pages.get("/verify/<int:number>/verification.pdf")
def report(number: int) -> Response:
    return download(found(_kept(number)).report())


@pages.get("/register")
def certificates() -> Response:
    problem, records = None, []
    try:
        records = register.find_certificates(**given(read(SEARCH)))[::-1]
    except InputError as error:
        problem = error
    return page(
        "register", fields=SEARCH, records=paged(records), problem=problem, tones=register_report.TONES
    )


@pages.get("/register/person")
def person() -> Response:
    try:
        people = paged(register.find_people(typed("who"), same_name=bool(typed("same_name"))), 20)
    except InputError as error:
        return page("person", problem=error)
    return page("person", problem=None, people=people, section=register_report.section(people.rows))


@pages.get("/register/register.xlsx")
def export() -> Response:
    return download(Download("register.xlsx", register.register_workbook()))
