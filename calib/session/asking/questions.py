"""Doubts about what a row, column or file is, as findings that hold those whom they could affect."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from calib.files import sha256
from calib.remedies import TakeStep, UseSetting
from calib.session.asking.first_reading import in_words
from calib.session.findings import Finding, places
from calib.session.folder import Session
from calib.session.gathering import Gathered
from calib.session.log import LogEntry
from calib.session.people import Trainee
from calib.session.results import IndexResult
from calib.sheets.entries import AS_ASKED, NO_SCORES
from calib.sheets.roles.doubts import Doubt
from calib.wording import listing

Results = dict[Trainee, dict[str, IndexResult]]
READ_ANEW = "read anew"
# A sheet that is out of order, or for another index, is unrelated to the standard for a known reason.
EXPLAIN_UNRELATED = ("rotated", "shifted", "swapped", "slip", "wrong_index", "out_of_range", "duplicate")


def ask(
    session: Session,
    gathered: Gathered,
    results: Results,
    found: Sequence[Finding],
    dismissed: Mapping[str, LogEntry],
) -> list[Finding]:
    """Turns the results of those whom an open question could affect into reviews."""
    people = gathered.people
    explained = {
        (one.trainee, one.index)
        for one in found
        if (one.holds or one.dismissal) and one.kind in EXPLAIN_UNRELATED
    }
    # Whoever logged a correction or a ruling for a name has said that it is a person's.
    explained |= {(one.trainee, one.index) for one in session.log.in_force("score", "repair", "ruling")}
    findings: dict[str, Finding] = {}
    for doubt in [*gathered.doubts, *_vanished(session, gathered)]:
        affected = (
            people.everyone if doubt.people is None else list(filter(None, map(people.find, doubt.people)))
        )
        own = people.find(doubt.subject) if doubt.people else None
        name, index = own.name if own else None, doubt.indices[0] if doubt.indices else None
        if doubt.rule in ("unrelated", "bookkeeping") and (name, index) in explained:
            continue
        message = f"{places(doubt.cells)}: {doubt.question}" if doubt.cells else doubt.question
        about = f"{doubt.rule}: {doubt.subject}"
        finding = Finding("question", name, index, doubt.cells, message, about, True, ways=doubt.ways)
        if finding.id in dismissed:
            finding = replace(finding, holds=False, dismissal=dismissed[finding.id])
        findings.setdefault(finding.id, finding)
        for trainee in affected if finding.holds else ():
            hold(results[trainee], doubt.indices)
    return [
        *findings.values(),
        *(replace(one, dismissal=dismissed.get(one.id)) for one in _unread(session, gathered)),
    ]


def hold(own: dict[str, IndexResult], indices: Sequence[str] = ()) -> None:
    """What a ruling rests on stays as it was, so that a question does not void one."""
    for name, result in own.items():
        if name in (indices or own) and result.sat:
            own[name] = replace(result, computed_verdict="review", borderline=())


def let_through(session: Session, unlisted: Finding) -> bool:
    """The first release judged someone who was not on the roster. What it sealed or certified stands."""
    issued = session.log.in_force("issued") if session.log.method_version == 1 else []
    return session.sealed_sheets is not None or any(entry.trainee == unlisted.trainee for entry in issued)


def changed_by_reading(gathered: Gathered, earlier: Results, now: Results) -> Iterator[Doubt]:
    """`earlier` has the results of the same files as the first release saw them."""

    def outcomes(results: Results) -> set[tuple[str, str, str, str]]:
        return {
            (t.name, n, r.computed_verdict, r.basis) for t, own in results.items() for n, r in own.items()
        }

    if names := tuple(sorted({name for name, *_ in outcomes(earlier) ^ outcomes(now)})):
        causes = sorted({one.cause for one in gathered.reread})
        question = (
            f"{' '.join(in_words(gathered.reread))} The files are now read otherwise, which bears on "
            f"{listing(names, 8)}. Check their results, and dismiss this if they are right."
        )
        yield Doubt(READ_ANEW, " ".join(causes), question, (), (), names)


def outlived(rulings: Sequence[LogEntry], gathered: Gathered, results: Results) -> Iterator[Doubt]:
    """Rulings that no longer fit, though nothing has changed but calib."""
    for entry in rulings:
        trainee = gathered.people.find(entry.trainee or "")
        result = results[trainee].get(entry.index or "") if trainee else None
        if result is None or result.basis != entry.basis:
            question = (
                f"The sheets are now read otherwise than when entry {entry.number} was logged "
                f"({entry.summary}). Dismiss this if that ruling is to stand, or else withdraw it."
            )
            way, name = TakeStep("undo", str(entry.number)), entry.trainee or ""
            yield Doubt(
                READ_ANEW, f"entry {entry.number}", question, (), (way,), (name,), (entry.index or "",)
            )


def _vanished(session: Session, gathered: Gathered) -> Iterator[Doubt]:
    """Someone whom the first release certified from these very files, and who is no trainee now."""
    logged = {entry.file: entry.sha256 for entry in session.log.in_force("input")}
    if session.log.method_version > 1 or session.sealed_sheets is not None:
        return
    if {name: digest for name, digest in logged.items() if digest} != {
        n: sha256(c) for n, c in session.files.items()
    }:
        return
    inputs = [entry.number for entry in session.log.in_force("input")]
    asked = {doubt.subject for doubt in gathered.doubts}
    asked.update(name for doubt in gathered.doubts if doubt.rule == READ_ANEW for name in doubt.people or ())
    for entry in session.log.in_force("issued"):
        name = entry.trainee or ""
        if entry.number > max(inputs, default=0) and not gathered.people.find(name) and name not in asked:
            question = (
                f'An earlier calib certified "{name}", which is no longer read as a trainee. Is that right?'
            )
            way = UseSetting("trainees", json.dumps([name], ensure_ascii=False), ("sheet", "FILE"))
            yield Doubt("reread", name, question, (), (way,))


def _unread(session: Session, gathered: Gathered) -> Iterator[Finding]:
    """Files that were neither read nor declared ignored: one finding for each kind of file."""
    groups: dict[tuple[str, str], list[str]] = defaultdict(list)
    for name, why in session.skipped.items():
        if why != AS_ASKED:
            groups[PurePosixPath(name).suffix.lower(), why].append(name)
    used = {sheet.file for sheet in gathered.sheets if sheet.layout or sheet.ignored_as_asked}
    groups["", NO_SCORES] = [name for name in session.sheet_files if name not in used]
    for (_, why), names in groups.items():
        if names and session.sealed_sheets is None:
            message = (
                f"Nothing was read from {listing(names)}: {why}. "
                "If scores are there, save them as a score sheet. If not, set the file aside."
            )
            way = UseSetting("ignore", json.dumps(names, ensure_ascii=False))
            yield Finding("unread_file", None, None, (), message, "\n".join(names), ways=(way,))
