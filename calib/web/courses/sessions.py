"""What follows a session: mailing its results, and starting the next course like it."""

from dataclasses import replace
from urllib.parse import urlsplit

from flask import Blueprint, Response, g

from calib.api.room import room_links
from calib.api.run import reused_cases
from calib.day.mail import letters, shared_addresses
from calib.errors import InputError
from calib.web import session_fields as fields
from calib.web.forms import given, read, typed
from calib.web.home import about_trainees, trainees
from calib.web.phones.board import THIS_COMPUTER
from calib.web.views import BOTH, Confirmation, app_state, done, download, page, paged, standing, submitted
from calib.workspace.mailing import mail_drafts

pages = Blueprint("courses", __name__)
TRAINER = replace(fields.TRAINER, hint="Another trainer does not get the earlier one's signature.")
OCCASION = [fields.TITLE, fields.DATE, TRAINER, fields.PRACTICE]
ONLY_HERE = (
    "The links in these drafts work on this computer alone. "
    "For trainees to use them, close the room and open it on their network."
)


@pages.app_template_global()
def reuse_warnings() -> list[str]:
    session = standing().session
    return reused_cases(session) if session else []


@pages.route("/next", methods=BOTH)
def next_course() -> Response:
    def start() -> str:
        roster, replaced = trainees()
        asked = given(read(OCCASION)) | {"trainer": TRAINER.read() or ""}
        try:
            key, notes = app_state().workspace.start_like(g.folder, roster=roster, **asked)
        except InputError as error:
            raise about_trainees(error) from error
        said = ["The course is ready, with the same settings and standard."]
        return done("room.verdicts", Confirmation(said, [*replaced, *notes]), key=key)

    values = standing().settings.model_dump(include={"title", "trainer", "practice"})
    people = [fields.TRAINEES, fields.ROSTER]
    return submitted(start) or page("next_course", occasion=OCCASION, people=people, values=values)


@pages.get("/mail")
def mail() -> Response:
    now, links = standing(), room_links(g.folder)
    if typed("links") and not links:
        raise InputError("There are no links, since the room is not open.", "Open scoring under Phones.")
    if links and now.session and (typed("links") or not now.verdicts):
        assessment, session = None, now.session
    else:
        assessment, session = now.judged(), now.judged().session
    written, left_out = letters(session, assessment, links)
    return page(
        "mail",
        letters=paged(written),
        left_out=left_out,
        doubts=[*shared_addresses(written), *[ONLY_HERE] * _only_here(links)],
        only_links=assessment is None,
        room_is_open=bool(links),
    )


def _only_here(links: dict[str, str]) -> bool:
    return any(urlsplit(link).hostname == THIS_COMPUTER for link in links.values())


@pages.get("/mail/drafts.zip")
def drafts() -> Response:
    return download(mail_drafts(g.folder, links=bool(typed("links"))))
