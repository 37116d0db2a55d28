"""Corrections and rulings. Each takes a name and a reason, goes to the log, and changes no sheet."""

from pathlib import Path
from typing import Literal

from calib.day.records import (
    case_called,
    changes_nothing,
    check_value,
    log_decision,
    refuse_under_total,
    repair_entry,
    require_folder,
    signed,
    spot_called,
)
from calib.errors import InputError
from calib.remedies import TakeStep
from calib.session.assessment import assess
from calib.session.folder import Session, records_folder
from calib.session.gathering import gather
from calib.session.log import LogEntry, read_log
from calib.session.record import keeping
from calib.session.record.certificates import revocation
from calib.session.record.comparison import Version
from calib.session.record.reverting import revert


def correct_score(
    session: Path | str,
    trainee: str | None,
    case: str | int,
    value: str | float,
    *,
    by: str,
    reason: str,
    index: str | None = None,
    component: str | None = None,
    item: str | None = None,
    round: int | None = None,
) -> LogEntry:
    """Replace a trainee's score, or with `trainee=None` the standard's. An empty `value` blanks it."""

    def entry(opened: Session) -> LogEntry:
        gathered = gather(opened)
        papers = gathered.named(index)
        person = None if trainee is None else gathered.people.named(trainee)
        paper = papers.standard if person is None else papers.trainees.get(person)
        whose = f"{person.name}'s {papers.name} score" if person else f"The {papers.name} standard"
        if paper is None:
            raise InputError(f"{trainee} has no {papers.name} sheet.", "Add the sheet to the session.")
        spot = spot_called(
            papers, case_called(papers, case), item, component, round or min(s.round for s in paper.cells)
        )
        change = paper.change(spot, str(value).strip())
        check_value(papers, paper, spot, change.new)
        refuse_under_total(papers, paper, spot)
        if changes_nothing(papers, paper, spot, change):
            raise InputError(f'{whose} for {spot} is "{change.old}" already.')
        summary = f"{whose} for {spot}: {change.old or 'blank'} → {change.new or 'blank'}"
        kind: Literal["score", "standard"] = "score" if person else "standard"
        return LogEntry(
            kind=kind,
            summary=summary,
            index=papers.name,
            trainee=person.name if person else None,
            changes=(change,),
        )

    return log_decision(session, by, reason, entry)


def accept_repair(session: Path | str, finding: str, *, by: str, reason: str) -> LogEntry:
    """Apply the repair that a finding suggests. `finding` is its ID."""
    return log_decision(session, by, reason, lambda opened: repair_entry(assess(opened).finding(finding)))


def dismiss_finding(session: Path | str, finding: str, *, by: str, reason: str) -> LogEntry:
    """Record that a finding was looked into and the sheet is right. It then holds no verdict."""

    def entry(opened: Session) -> LogEntry:
        found = assess(opened).finding(finding)
        if found.dismissal:
            raise InputError(f"Finding {found.id} was dismissed already, in entry {found.dismissal.number}.")
        if not found.dismissible:
            remedy = "Correct the score, exclude the case, or rule on the verdict."
            raise InputError(
                "No verdict can be computed around such a finding.",
                remedy,
                TakeStep("correct"),
                TakeStep("rule"),
            )
        summary = f"Finding dismissed: {found.message}"
        return LogEntry(
            kind="dismiss", summary=summary, index=found.index, trainee=found.trainee, finding=found.id
        )

    return log_decision(session, by, reason, entry)


def exclude_case(
    session: Path | str, case: str | int, *, by: str, reason: str, index: str | None = None
) -> LogEntry:
    """Leave a case out of one index, for everyone."""

    def entry(opened: Session) -> LogEntry:
        papers = gather(opened).named(index)
        excluded = case_called(papers, case)
        if excluded in papers.excluded:
            raise InputError(
                f"Case {excluded} was excluded already, in entry {papers.excluded[excluded].number}."
            )
        summary = f"Case {excluded} is excluded from {papers.name}"
        return LogEntry(kind="exclude", summary=summary, index=papers.name, case=excluded)

    return log_decision(session, by, reason, entry)


def decide(
    session: Path | str, trainee: str, index: str, verdict: Literal["pass", "fail"], *, by: str, reason: str
) -> LogEntry:
    """Overrule a verdict. The computed one stays on record, and the documents are marked."""

    def entry(opened: Session) -> LogEntry:
        if verdict not in ("pass", "fail"):
            raise InputError(f'A ruling cannot be "{verdict}".', "Give pass or fail.")
        gathered = gather(opened)
        person, name = gathered.people.named(trainee), gathered.named(index).name
        result = assess(opened).trainee(person.name).indices.get(name)
        if result is None:
            raise InputError(f"{person.name} did not sit {name}.")
        if result.verdict == verdict:
            raise InputError(f"{person.name}'s {name} verdict is {verdict} already.")
        summary = (
            f"{person.name}'s {name} verdict is ruled {verdict}; it was computed as {result.computed_verdict}"
        )
        return LogEntry(
            kind="ruling",
            summary=summary,
            index=name,
            trainee=person.name,
            verdict=verdict,
            basis=result.basis,
        )

    return log_decision(session, by, reason, entry)


def revoke_certificate(session: Path | str, code: str, *, by: str, reason: str) -> LogEntry:
    """Take back a certificate whatever the verdicts. This session then gives its holder none, by any name."""
    return log_decision(
        session, by, reason, lambda opened: revocation(opened.log, code, Version(opened).assessment)
    )


def undo(session: Path | str, number: int, *, by: str, reason: str) -> LogEntry:
    """Withdraw an entry by a new one, even while the session cannot be run. A changed file is put back."""
    folder = records_folder(session)
    signature = signed(by, reason)
    with keeping.appending(folder) as (log, new):
        earlier = next((entry for entry in log.amendments() if entry.number == number), None)
        if earlier is None or earlier.kind in ("undo", "restore"):
            raise InputError(
                f"Entry {number} is no correction, ruling or change.",
                "Look it up in the log.",
                TakeStep("log"),
            )
        if earlier not in log.in_force(earlier.kind):
            raise InputError(f"Entry {number} was undone already.")
        if earlier.kind == "edit":
            require_folder(session)
            new += revert(folder, log, earlier)
        summary = f"Entry {number} is withdrawn ({earlier.summary})"
        new.append(LogEntry(kind="undo", summary=summary, undoes=number).model_copy(update=signature))
    return log.extended(new).entries[-1]


def restore_log(session: Path | str, *, by: str, reason: str) -> LogEntry:
    """Put back the entries that the log has lost, from the history and from any conflict copy beside it."""
    return keeping.restore(records_folder(session), signed(by, reason))


def log_entries(session: Path | str) -> tuple[LogEntry, ...]:
    """The whole log, after checking its chain."""
    return read_log(records_folder(session)).entries
