"""The register, in SQLite. It holds only what archives say, so it can be rebuilt from them in any order."""

import contextlib
import datetime
import json
import sqlite3
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from calib.archive.contents import Contents
from calib.archive.register import register_file
from calib.archive.register.report import Attempt, CertificateRecord
from calib.archive.register.rows import (
    Row,
    certificate_rows,
    earlier_heads,
    figure_rows,
    occasion_rows,
    result_rows,
    session_row,
    sitting_rows,
)
from calib.archive.register.showings import showing_from, showing_rows
from calib.archive.verification import Verification, Withdrawal
from calib.day.showings import Showing
from calib.errors import InputError
from calib.session.criteria import Criterion

FORMAT = 2
SECONDS_TO_WAIT = 60
SCHEMA = Path(__file__).with_name("schema.sql")

# A session is known by its first archive, because titles and IDs recur from year to year.
# Of its archives, the one with the longest log has the last word on each certificate.
CERTIFICATES = """
    SELECT c.*, a.file, a.signer, a.first_head,
        coalesce(o.session, a.session) AS session,
        CASE WHEN o.code IS NULL THEN coalesce(s.date, a.date) ELSE o.date END AS date
    FROM certificates c JOIN archives a ON a.sha256 = c.archive
    LEFT JOIN occasions o ON (o.archive, o.code) = (c.archive, c.code)
    LEFT JOIN sittings s ON (s.archive, s.name) = (c.archive, c.name)
    ORDER BY a.log_entries, a.sealed_at, a.sha256
"""
ATTEMPTS = """
    SELECT r.name, r.id, s."group", a.session, coalesce(s.date, a.date) AS date,
        r."index", r.attempt, a.resit_of, r.verdict, r.ruled,
        r.cases, r.bias, r.lower, r.upper, r.tolerance, r.kappa, r.min_kappa, f.criteria,
        a.file AS archive, a.sha256 AS archive_sha256,
        r.lower IS NOT NULL AND a.sha256 IN (SELECT archive FROM middle_case_limits) AS limits_at_middle_case
    FROM results r JOIN current a ON a.sha256 = r.archive
    LEFT JOIN sittings s ON (s.archive, s.name) = (r.archive, r.name)
    LEFT JOIN figures f ON (f.archive, f.name, f."index") = (r.archive, r.name, r."index")
    ORDER BY coalesce(s.date, a.date, substr(a.sealed_at, 1, 10)), r.attempt, a.sealed_at, a.sha256, r.rowid
"""


@contextlib.contextmanager
def _opened() -> Iterator[sqlite3.Connection]:
    """One transaction, so that a crash or a full disk leaves the register as it was."""
    path = register_file()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with contextlib.closing(sqlite3.connect(path, timeout=SECONDS_TO_WAIT)) as database, database:
            database.row_factory = sqlite3.Row
            [version] = database.execute("PRAGMA user_version").fetchone()
            if version > FORMAT:
                raise InputError("A newer calib wrote the register.", "Update calib.", file=str(path))
            if version < FORMAT:
                database.executescript(SCHEMA.read_text(encoding="utf-8"))
            yield database
    except (sqlite3.Error, OSError) as error:
        remedy = "Check the free space. If it is damaged, move it away and import the archives again."
        raise InputError(f"The register cannot be used ({error}).", remedy, file=str(path)) from error


def add(verification: Verification, contents: Contents) -> bool:
    """Returns False if the archive was there already."""
    archive = {"archive": verification.sha256}
    tables = {
        "supersessions": [{"earlier": head} for head in earlier_heads(contents)],
        "results": list(result_rows(contents)),
        "figures": list(figure_rows(contents)),
        "certificates": list(certificate_rows(contents)),
        "occasions": list(occasion_rows(contents)),
        "sittings": sitting_rows(contents),
        "showings": list(showing_rows(contents)),
    }
    with _opened() as database:
        if not _insert(database, "archives", session_row(verification, contents)):
            _renew(database, contents.seal.log_head, tables)
            return False
        for table, rows in tables.items():
            for row in rows:
                _insert(database, table, archive | row)
    return True


def _renew(database: sqlite3.Connection, log_head: str | None, tables: dict[str, list[Row]]) -> None:
    """What the first format did not keep is taken from the archive when it is imported again."""
    for [archive] in database.execute(
        "SELECT sha256 FROM archives WHERE log_head = ?", [log_head]
    ).fetchall():
        database.execute("DELETE FROM middle_case_limits WHERE archive = ?", [archive])
        for table in ("results", "figures", "sittings", "showings"):
            database.execute(f"DELETE FROM {table} WHERE archive = ?", [archive])
            for row in tables[table]:
                _insert(database, table, {"archive": archive} | row)


def _insert(database: sqlite3.Connection, table: str, row: dict[str, Any]) -> bool:
    columns, marks = ", ".join(f'"{name}"' for name in row), ", ".join("?" * len(row))
    statement = f"INSERT INTO {table} ({columns}) VALUES ({marks}) ON CONFLICT DO NOTHING"
    return database.execute(statement, list(row.values())).rowcount == 1


def _rows(query: str, *values: object) -> list[sqlite3.Row]:
    """Looking makes no register."""
    if not register_file().exists():
        return []
    with _opened() as database:
        return database.execute(query, values).fetchall()


def successors(log_head: str | None) -> list[str]:
    """The names of the archives that supersede this one."""
    query = "SELECT file FROM supersessions JOIN archives ON sha256 = archive WHERE earlier = ? ORDER BY 1"
    return [row["file"] for row in _rows(query, log_head)]


def showings() -> list[Showing]:
    """Of every archive: a later one does not undo what was shown."""
    query = "SELECT s.*, session, date FROM showings s JOIN archives ON sha256 = archive ORDER BY sealed_at"
    return [showing_from(dict(row)) for row in _rows(query)]


def attempts() -> list[Attempt]:
    """From each session's latest archive, oldest first."""
    return [_attempt(dict(row)) for row in _rows(ATTEMPTS)]


def _attempt(row: dict[str, Any]) -> Attempt:
    row |= {flag: bool(row[flag]) for flag in ("ruled", "limits_at_middle_case")}
    row["criteria"] = tuple(Criterion(**one) for one in json.loads(row["criteria"] or "[]"))
    return Attempt(**{**row, "date": _date(row["date"])})


def certificates(today: datetime.date) -> list[CertificateRecord]:
    latest: dict[tuple[str, str], dict[str, Any]] = {}
    for row in _rows(CERTIFICATES):
        key = row["first_head"], row["code"]
        known = dict(row)
        if row["indices"] is None and key in latest:  # withdrawn: an earlier archive knows what it said
            known |= {name: latest[key][name] for name in ("id", "indices", "expires", "session", "date")}
        latest[key] = known
    records = [_certificate(row, today) for row in latest.values()]
    return sorted(records, key=lambda c: (c.date or datetime.date.min, c.session, c.name.casefold(), c.code))


def withdrawals(outdated: Collection[str]) -> dict[str, Withdrawal]:
    """By code, except on the word of the `outdated` archives, which are given by their hashes."""
    return {
        one.code: Withdrawal(one.status, one.name, one.reason)
        for one in certificates(datetime.date.today())
        if one.status in ("revoked", "superseded") and one.archive_sha256 not in outdated
    }


def _certificate(row: dict[str, Any], today: datetime.date) -> CertificateRecord:
    expires = _date(row["expires"])
    return CertificateRecord(
        code=row["code"],
        name=row["name"],
        id=row["id"],
        indices=tuple(json.loads(row["indices"] or "[]")),
        session=row["session"],
        date=_date(row["date"]),
        expires=expires,
        status=row["withdrawn"] or ("expired" if expires and expires < today else "valid"),
        reason=row["reason"],
        archive=row["file"],
        archive_sha256=row["archive"],
        signer=row["signer"],
    )


def _date(text: str | None) -> datetime.date | None:
    return datetime.date.fromisoformat(text) if text else None
