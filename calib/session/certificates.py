"""Who holds a certificate, its code, and when it expires."""

import calendar
import datetime
import hashlib
import json
from collections.abc import Mapping

from calib.session.indices import Index
from calib.session.method import EARLIER_DEFAULTS
from calib.session.people import Trainee
from calib.session.results import Certificate, IndexResult
from calib.session.settings import Settings
from calib.sheets.cells import name_key

CODE_LETTERS = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"  # without the letters that look like digits


def certificate(
    settings: Settings, trainee: Trainee, results: Mapping[str, IndexResult]
) -> Certificate | None:
    """The code depends on no score, so that a harmless correction does not void a printed certificate."""
    rules = {name: _rule(result.index) for name, result in results.items() if result.verdict == "pass"}
    if not rules:
        return None
    facts = [
        settings.id,
        name_key(trainee.name),
        trainee.id,
        settings.date and settings.date.isoformat(),
        rules,
    ]
    digest = hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).digest()
    letters = "".join(CODE_LETTERS[byte % len(CODE_LETTERS)] for byte in digest)
    code = "-".join(letters[start : start + 4] for start in (0, 4, 8))
    expires = (
        months_after(settings.date, settings.valid_months)
        if settings.date and settings.valid_months
        else None
    )
    return Certificate(code, tuple(rules), expires)


def _rule(index: Index) -> dict[str, object]:
    """Only what decides the verdict, so that a new title or alias changes no code."""
    values = {
        key: getattr(index, key) for one in index.requirements for key in (one.setting, *one.qualifiers)
    }
    return {
        key: float(value) if type(value) is int else value
        for key, value in values.items()
        if (key, value) not in EARLIER_DEFAULTS[1].items()  # which the first codes took for granted
    }


def months_after(date: datetime.date, months: int) -> datetime.date:
    year, month = divmod(date.year * 12 + date.month - 1 + months, 12)
    return datetime.date(year, month + 1, min(date.day, calendar.monthrange(year, month + 1)[1]))
