"""The register of certificates: filled from archives, and searched by person, code or date."""

import datetime
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from calib.archive import keys
from calib.archive.register import store
from calib.archive.register.importing import Imported, import_archive
from calib.archive.register.report import CertificateRecord, PersonRecord, Status, register_tabs
from calib.archive.register.search import (
    code_letters,
    doubts_about,
    is_called,
    names_of,
    registered_people,
)
from calib.errors import InputError
from calib.files import write_whole
from calib.progress import Progress, silent
from calib.sheets.cells import name_key
from calib.sheets.writing import workbook_bytes


def import_archives(
    archives: Path | str | Iterable[Path | str],
    *,
    signer: Path | str | None = None,
    progress: Progress = silent,
) -> list[Imported]:
    """Verify each archive, or each .zip under a folder, and enter those that pass.

    The signer must be the key given or, without one, a trusted key or this computer's own.
    """
    supplied = [] if signer is None else keys.supplied_keys(signer)
    own = keys.own_fingerprint()
    trusted = [*keys.trusted_keys(), *([keys.PublicKey(own)] if own else [])]
    given = map(Path, [archives] if isinstance(archives, Path | str) else archives)
    paths = [
        path for one in given for path in (sorted(one.rglob("*.[zZ][iI][pP]")) if one.is_dir() else [one])
    ]
    if not paths:
        raise InputError("No archive was found.", "Give .zip files that sealing made, or their folder.")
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

    `person` is an ID or part of a name. `since` and `until` bound the session's date. `expiring` keeps the
    valid ones that end within that many days. `today` is the day on which expiry is judged.
    """
    today = today or datetime.date.today()
    return [
        one
        for one in store.certificates(today)
        if (not person or is_called(one, person))
        and (not code or code_letters(code) == code_letters(one.code))
        and (since is None or (one.date and one.date >= since))
        and (until is None or (one.date and one.date <= until))
        and (status is None or one.status == status)
        and (
            expiring is None
            or (one.status == "valid" and one.expires and (one.expires - today).days <= expiring)
        )
    ]


def find_people(
    who: str, *, same_name: bool = False, today: datetime.date | None = None
) -> list[PersonRecord]:
    """Everyone whom an ID, a certificate's code or part of a name fits, with their attempts and certificates.

    Only a roster ID links sessions. With `same_name` the caller vouches that equal names are one person too.
    """
    people = list(registered_people(today or datetime.date.today(), same_name))
    exact = [
        person
        for person in people
        if (person.id and name_key(who) == name_key(person.id))
        or any(code_letters(who) == code_letters(one.code) for one in person.certificates)
    ]
    found = exact or [p for p in people if who.strip() and any(name_key(who) in name for name in names_of(p))]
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


def register_workbook(*, today: datetime.date | None = None) -> bytes:
    """The whole register as an .xlsx file, with a tab of certificates and one of attempts."""
    return workbook_bytes(register_tabs(find_certificates(today=today), store.attempts()))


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
