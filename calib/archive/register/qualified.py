"""Who is qualified on a given day, and the statement of that for an employer."""

import datetime
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from calib.archive.register.report import Attempt, CertificateRecord, PersonRecord
from calib.archive.register.search import names_of
from calib.report.pages import render
from calib.sheets.cells import name_key
from calib.strict_json import plain
from calib.wording import listing, long_date


@dataclass(frozen=True)
class Qualification:
    """One person on one index, by the certificate that lasts longest."""

    name: str
    id: str | None
    index: str
    until: datetime.date | None  # the last day; None if the certificate gives none
    group: str | None  # at their latest sitting that had one
    code: str
    session: str
    date: datetime.date | None
    failed_since: bool  # they failed this index after their latest certificate for it
    notes: Sequence[str]  # that failure, and any doubt

    def to_json(self) -> dict[str, Any]:
        return plain(self)


def qualifications(people: Iterable[PersonRecord], today: datetime.date) -> list[Qualification]:
    """By name. Sittings after `today` do not count, and a withdrawn certificate never does."""
    people, bearers = list(people), defaultdict(list)
    for person in people:
        for name in names_of(person):
            bearers[name].append(person)
    found: list[Qualification] = []
    for person in people:
        # Two roster IDs are two people. Without one, a namesake may be the same person.
        namesakes = [
            other
            for name in names_of(person)
            for other in bearers[name]
            if other is not person and not (person.id and other.id)
        ]
        found += qualifications_of(person, today, namesakes)
    return sorted(found, key=lambda one: (name_key(one.name), one.id or "", one.index))


def once_per_name(found: Sequence[Qualification]) -> list[Qualification]:
    """Without roster IDs, a name's certificates for an index share a line, which names them all."""
    lines = defaultdict(list)
    for one in found:
        lines[name_key(one.name), one.index, one.id].append(one)
    return [_together(own) for own in lines.values()]


def _together(own: Sequence[Qualification]) -> Qualification:
    *others, best = sorted(
        own, key=lambda one: (one.until or datetime.date.max, one.date or datetime.date.min)
    )
    if not others:
        return best
    held = listing(f"{one.code} from {_occasion(one)}" for one in others)
    note = (
        f"The name also holds {held}. With no roster ID, calib cannot tell whether that is the same person."
    )
    return replace(best, notes=[*best.notes, note])


def qualifications_of(
    person: PersonRecord, today: datetime.date, namesakes: Sequence[PersonRecord] = ()
) -> Iterator[Qualification]:
    earned = [one for one in person.certificates if one.status in ("valid", "expired") and _by(one, today)]
    sat = [one for one in person.attempts if _by(one, today)]
    group = next((one.group for one in reversed(sat) if one.group), None)
    for index in dict.fromkeys(name for one in earned if one.status == "valid" for name in one.indices):
        own = [one for one in earned if index in one.indices]
        best = max(reversed(own), key=last_day)
        failures = _failures_since(own, [one for one in sat if one.index == index])
        notes = [f"Later failed {index} at {_occasion(one)}." for one in failures[-1:]]
        if len(names_of(person)) > 1:
            notes.append("This ID has been used under more than one name. Check that they are one person.")
        if best.date is None:
            notes.append("The certificate is dated by hand, so see it for any expiry.")
        notes += _about_namesakes(namesakes, index, best, today)
        facts = best.expires, group, best.code, best.session, best.date
        yield Qualification(best.name, person.id, index, *facts, bool(failures), notes)


def _by(record: Attempt | CertificateRecord, today: datetime.date) -> bool:
    return record.date is None or record.date <= today


def last_day(certificate: CertificateRecord) -> datetime.date:
    return certificate.expires or datetime.date.max


def _failures_since(certificates: Sequence[CertificateRecord], attempts: Sequence[Attempt]) -> list[Attempt]:
    archives = {one.archive_sha256 for one in certificates}
    last = max((at for at, one in enumerate(attempts) if one.archive_sha256 in archives), default=-1)
    return [one for one in attempts[last + 1 :] if one.verdict == "fail"]


def _about_namesakes(
    namesakes: Sequence[PersonRecord], index: str, held: CertificateRecord, today: datetime.date
) -> list[str]:
    later = [
        one
        for other in namesakes
        for one in other.attempts
        if one.index == index and one.verdict in ("pass", "fail") and _by(one, today)
        if not (one.date and held.date and one.date < held.date)
    ]
    return [
        f"Someone of this name {one.verdict}ed {index} at {_occasion(one)}. No roster ID links the two."
        for one in sorted(later, key=lambda one: one.date or datetime.date.min)[-1:]
    ]


def _occasion(attempt: Attempt | Qualification) -> str:
    return f'"{attempt.session}"' + (f" on {long_date(attempt.date)}" if attempt.date else "")


def renewed(people: Iterable[PersonRecord], today: datetime.date) -> set[CertificateRecord]:
    """Valid certificates whose holder has, for every index on them, another that lasts longer."""
    found = set()
    for person in people:
        valid = [one for one in person.certificates if one.status == "valid" and _by(one, today)]
        for one in valid:
            if set(one.indices) <= {i for new in valid if last_day(new) > last_day(one) for i in new.indices}:
                found.add(one)
    return found


def statement(person: PersonRecord, today: datetime.date) -> str:
    """It has no score, no other person, and no attempt but a failure since a certificate."""
    held = list(qualifications_of(person, today))
    codes = {one.code for one in held}
    signers = dict.fromkeys(one.signer for one in person.certificates if one.code in codes)
    return render("archive/statement.html", person=person, held=held, today=today, signers=signers)
