"""Putting on record each version of a session's files, what changed in them, and its certificates."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from calib.errors import InputError
from calib.files import clear_partials, sha256, write_whole
from calib.session.assessment import assess
from calib.session.folder import Session, history_name, open_session
from calib.session.log import LogEntry
from calib.session.record.certificates import certificate_entries
from calib.session.record.comparison import EditComparison, Version
from calib.session.record.keeping import appending
from calib.session.results import Assessment
from calib.session.settings import SETTINGS_FILE
from calib.wording import count, listing

MOST_IN_SUMMARY, MOST_IN_DETAIL = 20, 1000


def record_run(assessment: Assessment) -> Assessment:
    """Returns the assessment that is now on record, which is another if the session changed meanwhile."""
    with appending(assessment.session.records) as (_, new):
        session = assessment.session.afresh()
        same = session.state == assessment.session.state
        assessment = replace(assessment, session=session) if same else assess(session)
        new += unrecorded(Version(session, assessment))
        new += () if session.log.in_force("reread") else assessment.unlogged
        new += certificate_entries(assessment)
    return replace(
        assessment, session=replace(session, log=session.log.extended(new) if new else session.log)
    )


@contextmanager
def signed_edit(folder: Path, signature: dict[str, str]) -> Iterator[None]:
    """Log what the block does to the session's files as one person's change."""
    with appending(folder) as (log, new):
        before = None
        with suppress(InputError):  # the change may be what puts the settings or a sheet right
            before = Version(open_session(folder))
        before = before if before and before.gathered else None
        pending = unrecorded(before) if before else []
        yield
        after = replace(open_session(folder), log=log.extended(pending))
        new += [*pending, *keep_inputs(after)]
        if change := _edit(before or as_recorded(after), Version(after), every_file=True):
            new.append(change.model_copy(update=signature))


def unrecorded(now: Version) -> list[LogEntry]:
    """Entries for all that was done to the files since the log last saw them."""
    entries = keep_inputs(now.session)
    if entries and now.session.log.entries and (change := _edit(as_recorded(now.session), now)):
        entries.append(change)
    return entries


def keep_inputs(session: Session) -> list[LogEntry]:
    """Copy each input that history/ lacks, and give an entry for each that changed."""
    known, entries = session.log.inputs(), []
    for name, content in session.files.items():
        digest = sha256(content)
        copy = session.records / history_name(name, digest)
        if not copy.exists():
            clear_partials(copy)
            write_whole(copy, content)
        if known.get(name) != digest:
            summary = f"A new version of {name} is kept" if name in known else f"{name} was added"
            entries.append(LogEntry(kind="input", summary=summary, file=name, sha256=digest))
    for gone in (name for name in known if name not in session.files):
        entries.append(LogEntry(kind="input", summary=f"{gone} is no longer used", file=gone))
    if entries and not session.log.entries:
        entries[0] = entries[0].model_copy(update={"session": session.settings.id})
    return entries


def as_recorded(session: Session) -> Version | None:
    """None if the log has no files, or history/ has lost one."""
    files = {name: session.version(name, digest) for name, digest in session.log.inputs().items()}
    with suppress(InputError):
        if files and None not in files.values():
            return Version(session.holding({name: content or b"" for name, content in files.items()}))
    return None


def _edit(before: Version | None, after: Version, *, every_file: bool = False) -> LogEntry | None:
    """A sheet that merely came in is no change, unless it takes the place of one that went."""
    session = after.session
    old, new = session.log.inputs(), {name: sha256(content) for name, content in session.files.items()}
    all_count = every_file or old.keys() - new.keys()
    versions = {
        name: (old.get(name), new.get(name))
        for name in old | new
        if old.get(name) != new.get(name) and (all_count or name in old or name not in session.sheet_files)
    }
    if not versions:
        return None
    summary, values, moved = f"{listing(versions, 3)} changed", [], []
    if before:
        compared = EditComparison(before, after)
        values, moved = compared.values, compared.moved
        if values:
            summary = f"{listing(versions, 3)}: {_some(values)}"
        elif set(versions) <= {SETTINGS_FILE, *session.sheet_files} and before.gathered and after.gathered:
            summary += ", but no score or setting did"
    if moved:
        summary += f". {count(len(moved), 'verdict')} changed: {_some(moved)}"
    details = (*values[:MOST_IN_DETAIL], *moved)
    return LogEntry(kind="edit", summary=summary, details=details, versions=versions)


def _some(lines: list[str]) -> str:
    rest = lines[MOST_IN_SUMMARY:]
    return "; ".join(lines[:MOST_IN_SUMMARY]) + (f"; and {len(rest):,} more" if rest else "")
