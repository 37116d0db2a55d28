"""The register of certificates: filled from archives, and searched by person, code or date."""

import datetime
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from calib.archive import keys
from calib.archive.batch import archive_paths
from calib.archive.register import store
from calib.archive.register.importing import Imported, import_archive
from calib.archive.register.qualified import Qualification, once_per_name, qualifications, renewed, statement
from calib.archive.register.report import CertificateRecord, PersonRecord, Status, register_tabs
from calib.archive.register.search import (
    among,
    doubts_about,
    known_as,
    names_of,
    only_one,
    registered_people,
)
from calib.errors import InputError
from calib.files import safe_names, write_whole
from calib.progress import Progress, silent
from calib.report.pages import Written, write_report
from calib.sheets.searching import search, starts_code
from calib.sheets.writing import workbook_bytes


def import_archives(
    archives: Path | str | Iterable[Path | str],
    *,
    signer: keys.Signers = None,
    progress: Progress = silent,
) -> list[Imported]:
    """Verify each archive, or each .zip under a folder, and enter those that pass.

    The signer must be the key given or, without one, a trusted key or this computer's own.
    """
    supplied = keys.agreed_keys(signer)
    trusted = keys.trusted_and_own_keys()
    paths = archive_paths(archives)
    outcomes = []
    for done, path in enumerate(paths, 1):
        try:
            outcomes.append(import_archive(path, supplied, trusted))
        except InputError as error:
            outcomes.append(Imported(str(path), "unusable", f"{error.problem} {error.remedy or ''}".strip()))
        progress("Archives", done, len(paths))
    return outcomes


def find_certificates(
    *,
    person: str | None = None,
    code: str | None = None,
    since: datetime.date | None = None,
    until: datetime.date | None = None,
    status: Status | None = None,
    expiring: int | None = None,
    today: datetime.date | None = None,
) -> list[CertificateRecord]:
    """Certificates that meet every condition given, oldest first.

    `person` is an ID or part of a name, and `code` a code or its start. `since` and `until` bound the
    session's date. `expiring` keeps the valid ones that end within that many days, unless their holder
    has recertified. `today` is the day on which expiry is judged.
    """
    today = today or datetime.date.today()
    records = store.certificates(today)
    done = set() if expiring is None else renewed(registered_people(today, same_name=False), today)
    return [
        one
        for one in (search(person, records, known_as) if person else records)
        if (not code or starts_code(code, one.code))
        and _between(one.date, since, until)
        and (status is None or one.status == status)
        and (expiring is None or (one.status == "valid" and _ends(one.expires, today, expiring)))
        and one not in done
    ]


def _ends(last_day: datetime.date | None, today: datetime.date, within: int) -> bool:
    return last_day is not None and (last_day - today).days <= within


def find_qualified(
    *,
    index: str | None = None,
    group: str | None = None,
    expiring: int | None = None,
    same_name: bool = False,
    today: datetime.date | None = None,
) -> list[Qualification]:
    """Each person and index with a valid certificate on `today`, once, with the last day that it holds.

    `group` is the roster's group at their latest sitting. `expiring` keeps those whose last certificate ends
    within that many days. Only a roster ID links sessions, unless `same_name` vouches for equal names.
    Without either, a name still has one entry, whose notes give its other certificates.
    """
    today = today or datetime.date.today()
    people = list(registered_people(today, same_name))
    attempts = [one for person in people for one in person.attempts]
    indices = among(index, (one.index for one in attempts), "index")
    groups = among(group, (one.group for one in attempts), "group")
    wanted = [
        one
        for one in qualifications(people, today)
        if one.index in indices and one.group in groups
        if expiring is None or _ends(one.until, today, expiring)
    ]
    return once_per_name(wanted)  # last, so that a namesake's new certificate hides nobody who is due


def statement_page(
    who: str, *, same_name: bool = False, today: datetime.date | None = None
) -> tuple[str, str]:
    """The name of its file, and the page."""
    today = today or datetime.date.today()
    person = only_one(who, find_people(who, same_name=same_name, today=today))
    return f"{safe_names([person.name])[0]}-statement", statement(person, today)


def write_statement(
    who: str,
    out: Path | str,
    *,
    same_name: bool = False,
    today: datetime.date | None = None,
    pdf: bool = True,
) -> Written:
    """One page for an employer, on what one person is qualified for. `who` is as for `find_people`."""
    return write_report(Path(out), *statement_page(who, same_name=same_name, today=today), pdf=pdf)


def find_people(
    who: str, *, same_name: bool = False, today: datetime.date | None = None
) -> list[PersonRecord]:
    """Everyone whom an ID, a certificate's code or part of a name fits, with their attempts and certificates.

    Only a roster ID links sessions. With `same_name` the caller vouches that equal names are one person too.
    """
    people = list(registered_people(today or datetime.date.today(), same_name))
    found = search(who, people, known_as)
    if not found:
        remedy = (
            "Give a name, a roster ID or a certificate's code. Sealing or importing an archive adds people."
        )
        raise InputError(f'The register has nothing for "{who}".', remedy, value=who)
    bearers = defaultdict(list)
    for person in people:
        for name in names_of(person):
            bearers[name].append(person)
    return [replace(person, notes=list(doubts_about(person, bearers))) for person in found]


def register_workbook(*, today: datetime.date | None = None, **conditions: Any) -> bytes:
    """The register as an .xlsx file, with a tab of certificates and one of attempts.

    `conditions` are those of `find_certificates`. Attempts are then the ones that gave the certificates found
    or, if only a person and dates are asked for, all of theirs.
    """
    certificates, attempts = find_certificates(today=today, **conditions), store.attempts()
    person, since, until = map(conditions.get, ("person", "since", "until"))
    held = {(one.name, one.session, one.date) for one in certificates}
    open_ended = all(conditions.get(name) is None for name in ("code", "status", "expiring"))
    theirs = set((search(person, attempts, known_as) if person else attempts) if open_ended else ())
    kept = [
        one
        for one in attempts
        if (one.name, one.session, one.date) in held or (one in theirs and _between(one.date, since, until))
    ]
    return workbook_bytes(register_tabs(certificates, kept))


def _between(date: datetime.date | None, since: datetime.date | None, until: datetime.date | None) -> bool:
    return (since or date) <= date <= (until or date) if date else not (since or until)


def export_register(out: Path | str, *, today: datetime.date | None = None) -> Path:
    """Write the register's certificates and results to an .xlsx workbook."""
    out = Path(out)
    if out.suffix.lower() != ".xlsx":
        raise InputError(
            "The register is exported as an Excel workbook.", "End the name with .xlsx.", file=str(out)
        )
    if out.exists():
        raise InputError(
            "This exists already, and calib will not replace it.", "Name a new file.", file=str(out)
        )
    write_whole(out, register_workbook(today=today))
    return out
