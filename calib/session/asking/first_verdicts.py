"""Whom the first release judged, and how, against what the same files give today.

Its results lie in the output folder until the next run replaces them, so that run logs each difference.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from calib.errors import InputError
from calib.remedies import UseSetting
from calib.session.folder import Session
from calib.session.log import Log, LogEntry
from calib.session.people import Trainee
from calib.session.places import OUTPUT_MANIFEST
from calib.session.results import IndexResult
from calib.sheets.cells import name_key
from calib.sheets.roles.doubts import Doubt
from calib.wording import count

Outcomes = dict[str, list[str]]  # by name, such as "PAR: fail on 30 cases"


class FirstRun(NamedTuple):
    session: Session  # with the files and the log of that time
    outcomes: Outcomes
    read: dict[str, str]  # each line of its account of the sheets, with the file


def first_run(session: Session) -> FirstRun | None:
    """The last run, if the first release made it and nothing has been logged about it."""
    if session.log.method_version > 1 or session.sealed_sheets is not None or session.log.in_force("reread"):
        return None
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError, InputError):
        results = json.loads((session.output / "results.json").read_bytes())
        length = json.loads((session.output / OUTPUT_MANIFEST).read_bytes())["log_entries"]
        log = Log(session.log.entries[:length])
        files = {name: session.version(name, digest) for name, digest in log.inputs().items()}
        if "taken" in results or not files or None in files.values():
            return None
        then = replace(session, log=log).holding({name: content or b"" for name, content in files.items()})
        outcomes = {one["name"]: _in_words(one["indices"]) for one in results["trainees"]}
        read = {str(line): sheet["file"] for sheet in results["sheets"] for line in sheet["read"]}
        return FirstRun(then, outcomes, read)
    return None


def _in_words(indices: Mapping[str, Any]) -> list[str]:
    return sorted(
        f"{name}: {one['computed_verdict']} on {count(one['agreement']['n'], 'case')}"
        for name, one in indices.items()
        if one["agreement"]
    )


def differences(first: FirstRun, results: Mapping[Trainee, Mapping[str, IndexResult]]) -> Iterator[LogEntry]:
    """`results` are today's for the files of that run."""
    now = {
        trainee.name: _in_words({name: one.to_json() for name, one in own.items()})
        for trainee, own in results.items()
    }
    for name in first.outcomes | now:
        before, after = ("; ".join(own.get(name, ())) for own in (first.outcomes, now))
        if before != after:
            summary = (
                f'An earlier calib gave "{name}" {f"a result ({before})" if before else "no result"}. '
                f"The same files now give {after or 'none, as that is no longer read as a trainee'}"
            )
            file = next((file for line, file in first.read.items() if name in line), "FILE")
            yield LogEntry(kind="reread", summary=summary, trainee=name, file=None if after else file)


def judged_otherwise(session: Session, entries: list[LogEntry]) -> Iterator[Doubt]:
    """Someone who is gone is asked about until the settings say what that heading is."""
    said = {
        name_key(heading)
        for table in session.settings.sheet.values()
        for headings in (table.trainees, table.ignore, *table.columns.values())
        for heading in headings
    }
    for entry in entries:
        name = entry.trainee or ""
        way = UseSetting("trainees", json.dumps([name], ensure_ascii=False), ("sheet", entry.file or ""))
        if not entry.file or name_key(name) not in said:
            question = f"{entry.summary}. Dismiss this if that is right."
            yield Doubt("reread", name, question, (), (way,) if entry.file else (), (name,))
