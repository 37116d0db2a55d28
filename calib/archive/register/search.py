"""Telling who is who in the register, and matching what was typed."""

import datetime
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from calib.archive.register import store
from calib.archive.register.report import Attempt, CertificateRecord, PersonRecord
from calib.errors import InputError
from calib.remedies import UseOption
from calib.session.settings import built_in_name
from calib.sheets.cells import heading_key, name_key
from calib.sheets.searching import KnownAs
from calib.wording import count, listing


def known_as(record: CertificateRecord | Attempt | PersonRecord) -> KnownAs:
    if isinstance(record, PersonRecord):
        return KnownAs([*names_of(record).values()], record.id, [one.code for one in record.certificates])
    return KnownAs([record.name], record.id, [record.code] if isinstance(record, CertificateRecord) else [])


def registered_people(today: datetime.date, same_name: bool) -> Iterator[PersonRecord]:
    attempts, certificates = store.attempts(), store.certificates(today)
    records: list[Attempt | CertificateRecord] = [*certificates, *attempts]
    ids: dict[str, set[str]] = defaultdict(set)
    for record in records:
        ids[name_key(record.name)] |= {name_key(record.id)} if record.id else set()

    def identity(record: Attempt | CertificateRecord) -> tuple[str, ...]:
        name = name_key(record.name)
        if record.id:
            return ("id", name_key(record.id))
        if same_name:  # a name that two IDs share cannot go to either
            return ("id", *ids[name]) if len(ids[name]) == 1 else ("name", name)
        return ("name", name, record.archive_sha256)

    groups = defaultdict(list)
    for record in records:
        groups[identity(record)].append(record)
    for own in groups.values():
        yield PersonRecord(
            own[-1].name,
            next((record.id for record in own if record.id), None),
            [record for record in own if isinstance(record, Attempt)],
            [record for record in own if isinstance(record, CertificateRecord)],
        )


def among(typed: str | None, names: Iterable[str | None], option: str) -> set[str | None]:
    """The indices or groups that are meant. A misspelt one must not read as "nobody is qualified"."""
    if typed is None:
        return {*names, None}
    known = sorted(set(filter(None, names)))
    key = heading_key((option == "index" and built_in_name(typed)) or typed)
    meant: set[str | None] = {name for name in known if heading_key(name) == key}
    if option == "index":  # IOTN is both of its parts
        meant = meant or {name for name in known if heading_key(name).split()[:1] == [key]}
    if not meant and not (option == "index" and built_in_name(typed)):
        remedy = f"It has {listing(known, 12)}." if known else None
        raise InputError(f'The register has no {option} "{typed}".', remedy, UseOption(option), value=typed)
    return meant


def only_one(typed: str, people: Sequence[PersonRecord]) -> PersonRecord:
    people = [one for one in people if name_key(typed) in names_of(one)] or people
    if people[1:]:
        who = listing((one.title if one.id else f"{one.name} ({_session_of(one)})" for one in people), 5)
        remedy = "Give a roster ID or a certificate's code, or say that equal names are one person."
        raise InputError(f'"{typed}" could be {who}.', remedy, UseOption("same_name"), value=typed)
    return people[0]


def names_of(person: PersonRecord) -> dict[str, str]:
    records: list[Attempt | CertificateRecord] = [*person.certificates, *person.attempts]
    return {name_key(record.name): record.name for record in records}


def doubts_about(person: PersonRecord, bearers: Mapping[str, list[PersonRecord]]) -> Iterator[str]:
    names = names_of(person)
    if len(names) > 1:
        yield f"This ID has been used for {listing(names.values(), 5)}. Check that they are one person."
    sessions = {attempt.archive_sha256 for attempt in person.attempts}
    if len(sessions) > 1 and not all(attempt.id for attempt in person.attempts):
        yield "These records are put together by name, not by a roster ID."
    if others := {id(one): one for name in names for one in bearers[name] if one is not person}.values():
        places = listing((f"ID {o.id}" if o.id else _session_of(o) for o in others), 5)
        yield (
            f"A possible match: the name is also in {count(len(others), 'other record')} ({places}). "
            "No roster ID links them, so they are kept apart."
        )


def _session_of(person: PersonRecord) -> str:
    first = (person.attempts or person.certificates)[0]
    return f"{first.session}, {first.date}" if first.date else first.session
