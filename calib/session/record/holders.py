"""Whom an entry of the log is about, though names were corrected or merged since."""

from collections.abc import Mapping

from calib.files import sha256
from calib.session.log import Log, LogEntry
from calib.session.people import People, Trainee, resembling
from calib.session.record.codes import Codes
from calib.session.results import IndexResult
from calib.sheets.cells import name_key


def scores_mark(result: IndexResult) -> str | None:
    """A hash of one person's sheet for one index, whatever name it bears."""
    return sha256(f"{result.name}\n{result.written}".encode())[:16] if result.written else None


class Holders:
    def __init__(self, people: People, results: Mapping[Trainee, Mapping[str, IndexResult]]) -> None:
        self.people, self.results = people, results

    def named_in(self, entry: LogEntry) -> Trainee | None:
        """By any spelling of the name, or else by the roster ID."""
        return self.people.find(entry.trainee or "") or self._with_id(entry)

    def _with_id(self, entry: LogEntry) -> Trainee | None:
        return self.people.find(own) if (own := entry.printed and entry.printed.holder_id) else None

    def of(self, revocation: LogEntry, log: Log, codes: Codes) -> set[Trainee]:
        """Who now has the name, the ID or a sheet of the person whose certificate was revoked.

        Whoever held a certificate of their own at the time is someone else, even with the same scores.
        """
        held = Log(log.entries[: revocation.number]).outstanding()
        others = {self.people.find(e.trainee or "") for code, e in held.items() if code != revocation.code}
        candidates = [trainee for trainee in self.results if trainee not in others]

        found = {trainee for trainee in candidates if codes.first_named(revocation, trainee)}
        found.update(trainee for trainee in [self._with_id(revocation)] if trainee and trainee not in others)
        found |= set(filter(None, [self.people.find(revocation.trainee or "")]))
        moved = set(revocation.scores).difference(*map(self._marks, found))
        found |= {trainee for trainee in candidates if moved and moved & self._marks(trainee)}
        if not found and (close := resembling(revocation.trainee or "", candidates)):
            found = {trainee for trainee in candidates if name_key(trainee.name) == name_key(close)}
        return found

    def _marks(self, trainee: Trainee) -> set[str | None]:
        return set(map(scores_mark, self.results[trainee].values()))
