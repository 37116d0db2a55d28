"""A change that bears on verdicts or certificates is tried on a copy, and shown before it is saved."""

import io
import secrets
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from flask import Response, g, request
from werkzeug.datastructures import FileStorage, ImmutableMultiDict

from calib.errors import InputError
from calib.session.record.history import signed_edit
from calib.web.forms import LOOK, Field, blamed, read
from calib.web.views import Confirmation, Proposal, app_state, changed, page, sent_before, standing, submitted
from calib.workspace.rehearsal import Outlook, outlook, scratch_copy

SIGNATURE = [
    Field("reason", "Reason", hint="It goes to the log, for the auditor.", required=True),
    Field("by", "Your name", required=True),
]
PROPOSALS_KEPT = 20
Action = Callable[[], str]


def signer() -> dict[str, str | None]:
    """Whoever signed last is likely to sign next."""
    session = standing().session
    signed = [entry.by for entry in session.log.decisions()] if session else []
    return {"by": signed[-1] if signed else standing().settings.trainer}


def announced(action: Action) -> Response | None:
    """As `submitted`, for an action that is signed already or needs no name: a decision, or a new sheet."""
    session = standing().session if request.method == "POST" else None
    return edited(action) if session and session.log.outstanding() else submitted(action)


def edited(action: Action) -> Response | None:
    """As `submitted`, for an action on the session's files. If it can change a verdict, it is signed."""
    if request.method != "POST" or LOOK in request.form or sent_before():
        return submitted(action)
    session, proposal = standing().session, g.get("proposal")
    state = session.state if session else None
    if proposal and proposal.state == state:
        if not proposal.outlook.needs_signature:
            return submitted(action)
        return submitted(lambda: _signed(action, g.signature))
    coming = _rehearsed(action)
    if coming is None or not (coming.needs_signature or coming.at_stake):
        return submitted(action)
    key, proposals = secrets.token_hex(8), app_state().proposals
    files = [(name, file.filename, file.read()) for name, file in request.files.items(multi=True)]
    proposals[key] = Proposal(request.path, request.form, files, state, coming)
    for old in list(proposals)[:-PROPOSALS_KEPT]:
        del proposals[old]
    return _announcement(key, stale=proposal is not None)


def _announcement(key: str, *, stale: bool = False) -> Response:
    proposal = app_state().proposals[key]
    signed = signer() | {"reason": proposal.form.get("why")}  # an answer to a question is its own reason
    return page(
        "announce", key=key, outlook=proposal.outlook, stale=stale, signature=SIGNATURE, signer=signed
    )


def _rehearsed(action: Action) -> Outlook | None:
    """None if it fails, as it will again when it is done in earnest."""
    before, folder = standing(), g.folder
    with scratch_copy(before) as copy:
        g.folder = copy
        try:
            _held_back(action)
            g.pop("standing", None)
            coming = outlook(before, standing())
            # What logs itself, such as the withdrawal of an edit, has its signature.
            after = standing().session
            logged = before.session and after and after.log.decisions() != before.session.log.decisions()
            return replace(coming, needs_signature=False) if logged else coming
        except InputError:
            return None
        finally:
            g.folder, g.standing = folder, before
            for _, file in request.files.items(multi=True):
                file.seek(0)


def _held_back(action: Action) -> list[tuple[str, Confirmation, dict[str, Any]]]:
    """Act, and return what `changed` was given instead of letting it make the documents."""
    g.pop("standing", None)
    g.held_back = []
    try:
        action()
        return g.held_back
    finally:
        del g.held_back


def _signed(action: Action, signature: dict[str, str]) -> str:
    with signed_edit(g.folder, signature):
        [(endpoint, notice, values)] = _held_back(action)
    lines = [*notice.lines, "The change is logged, and can be withdrawn under Log."]
    return changed(endpoint, replace(notice, lines=lines), **values)


def take_up_proposal() -> Response | None:
    """When a change is confirmed, the form that asked for it takes the place of the confirmation."""
    if request.method != "POST" or not g.key or (key := request.form.get("proposal")) is None:
        return None
    proposal = app_state().proposals.get(key)
    if proposal is None or proposal.path != request.path:
        raise InputError("Nothing was saved, since this page is out of date.", "Make the change again.")
    try:
        g.signature = read(SIGNATURE) if proposal.outlook.needs_signature else {}
    except InputError as error:
        g.error, g.blamed = error, blamed(error)
        return _announcement(key)
    files = [(name, FileStorage(io.BytesIO(content), file)) for name, file, content in proposal.files]
    g.proposal, request.form, request.files = proposal, proposal.form, ImmutableMultiDict(files)
    vars(request).pop("values", None)
    return None
