"""Verifying an archive, and the register of certificates."""

from typing import get_args

from flask import Blueprint, Response, g, request, url_for

from calib.api import keys, register
from calib.archive import batch
from calib.archive import verification as audit_report
from calib.archive.batch import UnusableArchive
from calib.archive.register import report as register_report
from calib.archive.verification import Verification
from calib.errors import InputError
from calib.web.forms import Field, FieldError, at_field, given, read, remember, typed, uploads
from calib.web.views import BOTH, Confirmation, app_state, done, download, found, page, paged, submitted
from calib.wording import listing
from calib.workspace.downloads import Download
from calib.workspace.handed_in import Audit

pages = Blueprint("audit", __name__)
KEY = [
    Field("key_file", "The trainer's public key", "upload", "Get it from them, not with the archive."),
    Field(
        "signer",
        "Or paste the key or its fingerprint",
        hint="It starts with ssh-ed25519 or SHA256:. If you give both, they must match.",
    ),
    Field("documents", "Certificates or reports to look for", "uploads", "Each must be the file as issued."),
]
KEY_NAME = Field("name", "Whose key is it?", required=True)
STATUSES = {"": "Any"} | {status: status.capitalize() for status in get_args(register_report.Status)}
SEARCH = [
    Field("person", "Name or ID"),
    Field("code", "Certificate code", hint="Its start is enough."),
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
    """The archives are kept at once, so that they are still chosen if the form comes back."""
    sent = uploads("archive")
    audit = Audit.begin(app_state().audits, sent) if sent else _kept(typed("kept"))
    if audit is None or not audit.archives:
        raise FieldError("archive", "Choose the archive, which is a .zip file.")
    remember(kept=audit.folder.name, kept_name=listing((path.name for path in audit.archives), 3))
    _add_to(audit)
    return url_for(".verified", number=audit.folder.name)


def _add_to(audit: Audit) -> None:
    audit.add_documents(uploads("documents"))
    with at_field("key_file"):
        signers = [audit.signer_in(file.content) for file in uploads("key_file")]
    with at_field("signer"):
        audit.set_signer(signers + [audit.signer_in(text.encode()) for text in [typed("signer")] if text])


@pages.route("/verify/<int:number>", methods=BOTH)
def verified(number: int) -> Response:
    audit = found(_kept(number))

    def act() -> str:
        if typed("form") == "register":
            return _register(audit)
        if typed("form") == "trust":
            audit.trust(KEY_NAME.read())
            return done(".verified", "From now on, archives with this key are confirmed.", number=number)
        _add_to(audit)
        return url_for(".verified", number=number)

    if response := submitted(act):
        return response
    shown, at = audit.verify(), request.args.get("archive", type=int)
    if isinstance(shown, UnusableArchive):
        g.error, g.blamed, g.posted = shown.error, "archive", {"form": "verify"}
        return page("verify", fields=KEY, trusted=keys.trusted_keys())
    if isinstance(shown, Verification):
        checked, section = [shown], audit_report.section(shown)
    else:
        readable = {n: one for n, one in enumerate(shown.archives) if isinstance(one, Verification)}
        links = [url_for(".verified", number=number, archive=n) for n in range(len(shown.archives))]
        checked = [*readable.values()]
        section = batch.section(shown, links) if at is None else audit_report.section(found(readable.get(at)))
    return page("verified", checked=checked, section=section, fields=KEY, name=KEY_NAME, number=number)


def _register(audit: Audit) -> str:
    said: dict[bool, list[str]] = {True: [], False: []}
    for one in audit.register():
        said[one.status in ("added", "known")].append(f"{one.file}: {one.message}")
    if not said[True]:
        raise InputError(" ".join(said[False]))
    return done(".certificates", Confirmation(said[True], said[False]))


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
    asked = {one.name: typed(one.name) for one in SEARCH if typed(one.name)}
    tones = register_report.TONES
    return page("register", fields=SEARCH, asked=asked, records=paged(records), problem=problem, tones=tones)


@pages.get("/register/person")
def person() -> Response:
    try:
        people = paged(register.find_people(typed("who"), same_name=bool(typed("same_name"))), 20)
    except InputError as error:
        return page("person", problem=error)
    return page("person", problem=None, people=people, section=register_report.section(people.rows))


@pages.get("/register/register.xlsx")
def export() -> Response:
    return download(Download("register.xlsx", register.register_workbook(**given(read(SEARCH)))))
