"""Drafts that carry each trainee's own documents, and a list for mail merge. Nothing here sends."""

import email.policy
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from email.errors import HeaderParseError
from email.headerregistry import Address
from email.message import EmailMessage
from pathlib import Path
from typing import Any

import jinja2

from calib.day.documents.pages import own_templates
from calib.errors import InputError
from calib.report.pages import environment
from calib.session.folder import TEMPLATES, Session
from calib.session.results import Assessment, TraineeResult
from calib.session.settings import Settings
from calib.sheets.cells import heading_key
from calib.sheets.roster import Person
from calib.sheets.writing import workbook_bytes
from calib.strict_json import plain
from calib.wording import listing

MESSAGE, LINK_MESSAGE, MERGE_LIST = "session/mail.txt", "session/mail-link.txt", "mail-merge.xlsx"
LONGEST_NAME, LONGEST_SUBJECT = 60, 200
# A header is never folded, since folding can part a quoted name from its quotes.
UNFOLDED = email.policy.SMTP.clone(max_line_length=998)
ADDRESS = re.compile(r"[\w!#$%&'*+/=?^`{|}~-]+(\.[\w!#$%&'*+/=?^`{|}~-]+)*@[\w-]+(\.[\w-]+)+")


@dataclass(frozen=True)
class Letter:
    name: str
    person: Person
    result: TraineeResult | None
    address: str
    subject: str
    body: str
    link: str | None = None


@dataclass(frozen=True)
class NotMailed:
    name: str
    reason: str


@dataclass(frozen=True)
class Draft:
    name: str
    email: str
    file: Path
    attachments: list[Path]


@dataclass(frozen=True)
class Mailing:
    drafts: list[Draft]
    left_out: list[NotMailed]
    merge_list: Path
    notes: list[str]

    def to_json(self) -> dict[str, Any]:
        return plain(self)


def letters(
    session: Session, assessment: Assessment | None, links: Mapping[str, str]
) -> tuple[list[Letter], list[NotMailed]]:
    """Without an assessment, each has only the person's link for scoring."""
    listed = {one.name: one for one in session.roster}
    templates = environment(own_templates(session)).overlay(autoescape=False)
    results = {one.name: one for one in assessment.trainees} if assessment else {}
    written, left_out = [], []
    for name in results or links:
        person, result = listed.get(name), results.get(name)
        if result and result.verdict == "review":
            left_out.append(NotMailed(name, "Their sheet is under review."))
        elif person is None or not person.email:
            left_out.append(NotMailed(name, "The roster has no email address for them."))
        elif not (address := one_address(person.email)):
            left_out.append(NotMailed(name, f'"{_one_line(person.email)}" is not one email address.'))
        else:
            facts = _facts(session.settings, person, result) | {"link": links.get(name)}
            subject, body = _message(templates, MESSAGE if result else LINK_MESSAGE, facts)
            written.append(Letter(name, person, result, address, subject, body, links.get(name)))
    return written, left_out


def one_address(typed: str) -> str | None:
    """Also as a mail program copies it: Ana Silva <ana@example.org>."""
    framed = re.fullmatch(r"[^<>@\r\n]*<([^<>]*)>", typed := typed.strip())
    address = framed[1] if framed else typed.removeprefix("mailto:")
    if not ADDRESS.fullmatch(address) or "=?" in address or len(address) > 254:
        return None
    user, _, domain = address.partition("@")
    try:
        return Address(addr_spec=f"{user}@{domain.encode('idna').decode()}").addr_spec
    except (ValueError, HeaderParseError):
        return None


def shared_addresses(written: Sequence[Letter]) -> Iterator[str]:
    names = defaultdict(list)
    for letter in written:
        names[letter.address.casefold()].append(letter.name)
    for address, own in names.items():
        if own[1:]:
            yield f"{listing(own, 5)} have the same address, {address}. Check it before you send."


def _facts(settings: Settings, person: Person, result: TraineeResult | None) -> dict[str, Any]:
    """A template gets no score and no standard."""
    return {
        "name": person.name,
        "id": person.id,
        "organisation": person.organisation,
        "verdict": result and result.verdict,
        "certificate": bool(result and result.certificate),
        "date": (result and result.trainee.date) or settings.date,
        **{key: getattr(settings, key) for key in ("title", "trainer", "issuer", "practice")},
    }


def _message(templates: jinja2.Environment, name: str, facts: Mapping[str, Any]) -> tuple[str, str]:
    file = f"{TEMPLATES}/{name}"
    try:
        text = templates.get_template(name).render(
            {key: _one_line(value) if isinstance(value, str) else value for key, value in facts.items()}
        )
    except (jinja2.TemplateError, UnicodeDecodeError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"The message cannot be made: {error}.", "Correct it.", file=file) from error
    first, _, body = text.lstrip().partition("\n")
    label, _, subject = first.partition(":")
    if label.casefold() != "subject":
        raise InputError("The message has no subject.", 'Start its first line with "Subject:".', file=file)
    return _one_line(subject), f"{body.strip()}\n"


def _one_line(text: str) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text).split())


def _for_header(text: str, longest: int) -> str:
    """What looks like an encoded word would be decoded, perhaps to a line break."""
    return _one_line(text).replace("=?", "= ?")[:longest].strip()


def draft(letter: Letter, pdfs: Mapping[str, bytes]) -> bytes:
    """With no sender or date, so that the mail program fills in its own."""
    message = EmailMessage(email.policy.SMTP)
    user, _, domain = letter.address.partition("@")
    # Mail programs take the punctuation of an address list at its word, even inside an encoded name.
    name = _for_header(re.sub(r'[,;:<>@"\\()\[\]]', " ", letter.name), LONGEST_NAME)
    message["To"] = Address(name, user, domain)
    message["Subject"] = _for_header(letter.subject, LONGEST_SUBJECT)
    message["X-Unsent"] = "1"
    message.set_content(letter.body, cte="quoted-printable")
    for file, content in pdfs.items():
        message.add_attachment(content, "application", "pdf", filename=file)
    return message.as_bytes(policy=UNFOLDED)


def merge_list(written: Sequence[Letter], drafts: Sequence[Draft]) -> bytes:
    own = ["Name", "ID", "Email", "Verdict", "Subject", "Message", "Link", "Report", "Certificate"]
    headings = dict.fromkeys(heading for letter in written for heading in letter.person.others)
    further = [heading for heading in headings if heading_key(heading) not in map(heading_key, own)]
    rows = [
        [
            *(one.name, letter.person.id, one.email, letter.result and letter.result.verdict),
            *(letter.subject, letter.body, letter.link),
            *[*map(str, one.attachments), None, None][:2],
            *map(letter.person.others.get, further),
        ]
        for letter, one in zip(written, drafts, strict=True)
    ]
    return workbook_bytes({"Mail merge": [[*own, *further], *rows]})
