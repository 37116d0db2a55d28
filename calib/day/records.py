"""What every correction and ruling goes through on its way to the log."""

import math
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from calib.errors import InputError
from calib.remedies import TakeStep
from calib.session.assessment import assess
from calib.session.findings import Finding
from calib.session.folder import Session, open_session, records_folder
from calib.session.gathering import Paper, Papers, Spot
from calib.session.log import Change, LogEntry
from calib.session.marks.values import read_acceptable, read_value
from calib.session.record.comparison import Version
from calib.session.record.history import unrecorded
from calib.session.record.keeping import appending
from calib.session.results import Assessment, IndexResult
from calib.session.settings import SETTINGS_FILE
from calib.sheets.cells import Cell, case_id, heading_key, name_key
from calib.wording import count, listing


def preview_repair(assessment: Assessment, finding: str) -> IndexResult:
    """The trainee's result as it would be after the repair. Nothing is logged."""
    entry, session = repair_entry(assessment.finding(finding)), assessment.session
    log = session.log
    unruled = replace(log, entries=tuple(earlier for earlier in log.entries if earlier.kind != "ruling"))
    after = assess(replace(session, log=replace(unruled, entries=(*unruled.entries, entry))))
    return after.trainee(entry.trainee or "").indices[entry.index or ""]


def log_decision(path: Path | str, by: str, reason: str, make: Callable[[Session], LogEntry]) -> LogEntry:
    signature = signed(by, reason)
    require_folder(path)
    # The session is read under the lock, so that the entry fits the log that it joins.
    with appending(records_folder(path)) as (log, new):
        session = open_session(path)
        entry = make(session).model_copy(update=signature)
        _refuse_under_ruling(session, entry)
        new += [*unrecorded(Version(session)), entry]
    return log.extended(new).entries[-1]


def require_folder(path: Path | str) -> None:
    if (file := Path(path)).is_file() and file.name != SETTINGS_FILE:
        # Its only folder is its output, which is safe to delete.
        remedy = f"Move it into a new folder called {file.stem}, and give that folder from now on."
        raise InputError(
            "Corrections and rulings need a session folder to be kept in.", remedy, file=str(file)
        )


def changes_nothing(papers: Papers, paper: Paper, spot: Spot, change: Change) -> bool:
    """18.0 is 18. But to say a score again does count where it settles a total against its components."""

    def value(text: str, component: str = spot.component) -> float:
        return read_value(papers.index, component, Cell("", None, 1, 1, text), spot.item)

    parts = {name: paper.text(spot._replace(component=name)) for name in papers.index.components}
    overruled = spot._replace(component="") in paper.final_totals
    try:
        if change.new != change.old and value(change.new) != value(change.old):
            return False
        if spot.component:
            return not overruled
        if overruled or not any(parts.values()) or not change.new:
            return True
        total = papers.index.constant + sum(value(text, name) for name, text in parts.items())
        return math.isclose(total, value(change.new))
    except InputError:  # what stands there is a range, or no score
        return change.new == change.old and paper is papers.standard


def signed(by: str, reason: str) -> dict[str, str]:
    if not by.strip() or not reason.strip():
        raise InputError("Every entry in the log needs a name and a reason.", "Give both.")
    return {"by": by.strip(), "reason": reason.strip()}


def _refuse_under_ruling(session: Session, entry: LogEntry) -> None:
    for ruling in session.log.in_force("ruling"):
        if entry.changes and (ruling.trainee, ruling.index) == (entry.trainee, entry.index):
            problem = f"The ruling in entry {ruling.number} rests on these scores."
            raise InputError(problem, "Withdraw it first.", TakeStep("undo", str(ruling.number)))


def repair_entry(finding: Finding) -> LogEntry:
    if not finding.repair:
        raise InputError(
            f"Finding {finding.id} suggests no repair.", "Correct the score, or dismiss the finding."
        )
    changes = listing(
        (
            f"{Spot(c.case, c.item, c.component, c.round)}: {c.old or 'blank'} → {c.new or 'blank'}"
            for c in finding.repair
        ),
        3,
    )
    what = f"{count(len(finding.repair), 'score')} of {finding.trainee} on {finding.index}"
    return LogEntry(
        kind="repair",
        summary=f"Repair accepted ({finding.kind.replace('_', ' ')}), changing {what}: {changes}",
        index=finding.index,
        trainee=finding.trainee,
        finding=finding.id,
        changes=finding.repair,
    )


def case_called(papers: Papers, typed: str | int) -> str:
    case = case_id(str(typed))
    if case not in papers.cases():
        raise InputError(
            f"{papers.name} has no case {typed}.", "Give the ID as the sheet has it.", value=str(typed)
        )
    return case


def spot_called(papers: Papers, case: str, item: str | None, component: str | None, number: int) -> Spot:
    sheets = papers.trainees.values() if papers.index.standard else [papers.standard]
    items = {name_key(spot.item): spot.item for paper in sheets for spot in paper.cells}
    item = papers.index.item_called(item or "") or item
    if name_key(item or "") not in items:
        remedy = f"The items are {listing(items.values(), 12)}." if any(items) else "This index has no items."
        raise InputError(f'There is no item "{item}".' if item else "Say which item.", remedy)
    parts = papers.index.components
    components = {"": ""} | {
        heading_key(w): name for name, part in parts.items() for w in (name, *part.aliases)
    }
    if heading_key(component or "") not in components:
        raise InputError(
            f'There is no component "{component}".', f"{papers.name} has {listing(parts) or 'none'}."
        )
    return Spot(case, items[name_key(item or "")], components[heading_key(component or "")], number)


def refuse_under_total(papers: Papers, paper: Paper, spot: Spot) -> None:
    """While other components are blank, the written total stands and the correction would change nothing."""
    others = (spot._replace(component=name) for name in papers.index.components if name != spot.component)
    total = paper.text(spot._replace(component=""))
    if spot.component and total and not all(map(paper.text, others)):
        problem = f"Case {spot.case} has other components blank, so only its total of {total} counts."
        raise InputError(problem, "Correct the total instead.")


def check_value(papers: Papers, paper: Paper, spot: Spot, text: str) -> None:
    if paper is papers.standard and papers.index.standard:
        raise InputError(f"{papers.name} has no standard to correct: it is the rest of the room.")
    read = read_acceptable if paper is papers.standard else read_value
    try:
        read(papers.index, spot.component, Cell("", None, 1, 1, text), spot.item)
    except InputError as error:
        raise InputError(error.problem, "Give a score that this index allows.", value=text) from error
