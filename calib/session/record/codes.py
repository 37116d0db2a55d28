"""A certificate's code stands for its session and all that it prints, and for no score."""

import hashlib
import json
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from calib.errors import InputError
from calib.session.folder import Session
from calib.session.log import Log, LogEntry
from calib.session.people import People, Trainee
from calib.session.record.printed import Printed
from calib.session.settings import SETTINGS_FILE, Settings, parse_settings
from calib.sheets.cells import name_key

CODE_LETTERS = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"  # without the letters that look like digits


class Codes:
    """Codes in a log of format 1 covered fewer facts. Each holds while its page would read as it did."""

    def __init__(self, session: Session, people: People) -> None:
        self.session, self.people = session, people
        self.first = Log(tuple(entry for entry in session.log.entries if entry.format == 1))
        self.first_issued = self.first.issued()

    def code(self, holder: Trainee, printed: Printed) -> str:
        if self.first_issued and not printed.signature_picture:
            code = self._first_code(printed)
            if code in self.first_issued and self._reads_as_then(holder, printed):
                return code
        return _code([self.session.settings.id, printed.facts])

    def survived(self, code: str, revocation: LogEntry) -> bool:
        """A log of format 1 may have issued another after a revocation. It stands until it is revoked too."""
        revoked = {entry.code for entry in self.session.log.in_force("revoke")}
        issue = self.first.outstanding().get(code)
        return issue is not None and issue.number > revocation.number and code not in revoked

    def first_named(self, revocation: LogEntry, trainee: Trainee) -> bool:
        """A code of format 1 came with no roster ID, but was made from one."""
        if revocation.printed or not trainee.id or not (then := self._settings[0]):
            return False
        issue = self.first_issued.get(revocation.code or "")
        listed = issue.summary.rpartition(" for ")[2] if issue else ""
        passed = dict.fromkeys(name for name in then.known_indices() if name in listed)
        settings = then.model_copy(update={"date": then.date or self.session.settings.date})
        printed = Printed.of(settings, replace(trainee, name=revocation.trainee or "", date=None), passed)
        return self._first_code(printed) == revocation.code

    def _first_code(self, printed: Printed) -> str:
        rules = {name: passed.rule for name, passed in printed.indices.items()}
        date = printed.date and printed.date.isoformat()
        return _code([self.session.settings.id, name_key(printed.holder), printed.holder_id, date, rules])

    def _reads_as_then(self, holder: Trainee, printed: Printed) -> bool:
        then, now = self._settings
        if then is None or now is None:
            return False
        passed = {name: one.ruled_by for name, one in printed.indices.items()}
        rulings = {(self.people.find(e.trainee or ""), e.index): e.by for e in self.first.in_force("ruling")}
        ruled = {name: rulings.get((holder, name)) for name in passed}
        return Printed.of(then, holder, ruled) == Printed.of(now, holder, passed)

    @cached_property
    def _settings(self) -> tuple[Settings | None, Settings | None]:
        """As the file had them then and has them now. What a run was given beside them was not logged."""
        session, digest = self.session, self.first.inputs().get(SETTINGS_FILE)
        then = session.version(SETTINGS_FILE, digest) if digest else b""
        version, now = session.log.method_version, session.files.get(SETTINGS_FILE, b"")
        with suppress(InputError):
            return None if then is None else parse_settings(then, version), parse_settings(now, version)
        return None, None


def _code(facts: list[object]) -> str:
    digest = hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).digest()
    letters = "".join(CODE_LETTERS[byte % len(CODE_LETTERS)] for byte in digest)
    return "-".join(letters[start : start + 4] for start in (0, 4, 8))
