"""A session's sheets, settings and log to everyone's verdicts. Nothing here writes."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations

from calib.errors import InputError
from calib.remedies import UseSetting
from calib.session.asking.first_reading import as_first_read, respelt, undisturbed_rulings
from calib.session.asking.first_verdicts import differences, first_run, judged_otherwise
from calib.session.asking.questions import READ_ANEW, ask, changed_by_reading, hold, let_through, outlived
from calib.session.findings import Finding
from calib.session.folder import Session
from calib.session.gathering import Gathered, gather
from calib.session.log import Log, LogEntry
from calib.session.marks.frame import IndexScores
from calib.session.marks.scores import read_index
from calib.session.people import Trainee, resembling
from calib.session.record.certificates import certified
from calib.session.results import Assessment, IndexResult
from calib.session.verdicts import assess_index
from calib.sheets.roles.doubts import Doubt
from calib.wording import listing

Results = dict[Trainee, dict[str, IndexResult]]


def assess(session: Session) -> Assessment:
    gathered = gather(session)
    if not gathered.papers or not gathered.people.everyone:
        names = " or ".join(session.settings.index) or "PAR or ICON"
        raise InputError(
            "No trainee's scores were found.",
            f"Name a worksheet {names}, with the columns Case, Standard, then one per trainee.",
            file=str(session.path),
        )
    dismissed = {entry.finding or "": entry for entry in session.log.in_force("dismiss")}
    scores, results, findings = _judged(session, gathered, dismissed)
    doubts, once_fitted = _since_first_release(session, gathered, results, dismissed)
    unlogged = _changed_since_first_run(session, [*doubts, *gathered.doubts])
    doubts += judged_otherwise(session, [*session.log.in_force("reread"), *unlogged])
    gathered = replace(gathered, doubts=[*doubts, *gathered.doubts])
    findings += ask(session, gathered, results, findings, dismissed)
    about_names = _unlisted(gathered) if session.settings.roster else _similar_names(results)
    for finding in about_names:
        holds = (
            finding.kind == "unlisted" and finding.id not in dismissed and not let_through(session, finding)
        )
        findings.append(replace(finding, holds=holds, dismissal=dismissed.get(finding.id)))
        if holds:
            hold(results[gathered.people.named(finding.trainee or "")])
    _apply_rulings(results, session.log, gathered, once_fitted)

    in_order = {
        trainee: {name: results[trainee][name] for name in gathered.papers if name in results[trainee]}
        for trainee in gathered.people.everyone
    }
    trainees = certified(session, gathered.people, in_order)
    findings.sort(key=lambda finding: not finding.holds)
    indices = {name: papers.index for name, papers in gathered.papers.items()}
    read = gathered.sheets, gathered.standards, scores, gathered.people
    return Assessment(session, indices, trainees, findings, *read, unlogged)


def _judged(
    session: Session, gathered: Gathered, dismissed: dict[str, LogEntry]
) -> tuple[dict[str, IndexScores], Results, list[Finding]]:
    """By the scores alone, before any question or ruling."""
    scores = {name: read for name, papers in gathered.papers.items() if (read := read_index(papers))}
    results: Results = defaultdict(dict)
    findings: list[Finding] = []
    for name, index_scores in scores.items():
        if index_scores.trainees:
            by_trainee, found = assess_index(
                index_scores, scores.values(), dismissed, session.settings.method_version
            )
            findings += found
            for trainee, result in by_trainee.items():
                results[trainee][name] = result
    findings += _add_absent(results, gathered, session.settings.method_version)
    return scores, results, findings


def _since_first_release(
    session: Session, gathered: Gathered, results: Results, dismissed: dict[str, LogEntry]
) -> tuple[list[Doubt], list[LogEntry]]:
    """Questions about what calib now reads otherwise, and the rulings that fitted the earlier reading."""
    earlier: Results = {}
    bases: set[tuple[str, str, str]] = set()
    if gathered.reread:
        with suppress(InputError):  # the session has moved on too far, so everyone is asked about
            then = as_first_read(session)
            papers = (read := gather(then)).papers
            earlier = _judged(then, read, dismissed)[1]
            # A ruling's basis leaves out scores that came twice, so their files must be as they were too.
            bases = {
                (one.name, name, earlier[one][name].basis)
                for name in papers
                for one, paper in papers[name].trainees.items()
                if name in earlier[one]
                and all(cell.file in then.first_read for cells in paper.cells.values() for cell in cells)
            }
    doubts = list(changed_by_reading(gathered, earlier, results)) if gathered.reread else []
    fitted = [one for one in session.log.in_force("ruling") if (one.trainee, one.index, one.basis) in bases]
    others = [one for one in undisturbed_rulings(session) if one not in fitted]
    return [*doubts, *outlived(others, gathered, results)], [*fitted, *others]


def _changed_since_first_run(session: Session, doubts: list[Doubt]) -> list[LogEntry]:
    """Results of the first release that the same files no longer give, and that no question covers."""
    if not (first := first_run(session)):
        return []
    dismissed = {entry.finding or "": entry for entry in first.session.log.in_force("dismiss")}
    try:
        gathered = gather(first.session)
        results = _judged(first.session, gathered, dismissed)[1]
    except InputError:  # they were refused today, so the user has had to say how to read them
        return []
    asked = {doubt.subject for doubt in [*doubts, *gathered.doubts]}
    asked.update(name for doubt in doubts if doubt.rule == READ_ANEW for name in doubt.people or ())
    return [entry for entry in differences(first, results) if entry.trainee not in asked]


def _add_absent(results: Results, gathered: Gathered, method_version: int) -> list[Finding]:
    """Someone on the roster sits every index unless it says otherwise, as does anyone with no scores."""
    findings, sat = [], {name for own in results.values() for name, one in own.items() if one.sat}
    for trainee in gathered.people.everyone:
        own = results[trainee]
        expected = trainee.indices or not own or (trainee.listed and method_version > 1)
        for name in (name for name in trainee.indices or gathered.papers if name not in own):
            message = f"{trainee.name} has no {name} scores."
            if expected:
                own[name] = IndexResult(
                    name, gathered.papers[name].index, "incomplete", "No scores were handed in."
                )
            else:
                message += (
                    " Others have, so check whether a sheet is missing. The verdict covers only what was sat."
                )
            if expected or name in sat:
                findings.append(Finding("missing", trainee.name, name, (), message))
    for name in gathered.papers:
        if not any(name in own for own in results.values()):
            findings.append(Finding("missing", None, name, (), f"Nobody has any scores for {name}."))
    return findings


def _unlisted(gathered: Gathered) -> Iterator[Finding]:
    people = gathered.people
    listed = [trainee for trainee in people.everyone if trainee.listed]
    for trainee in (trainee for trainee in people.everyone if not trainee.listed):
        papers = [
            papers.trainees[trainee] for papers in gathered.papers.values() if trainee in papers.trainees
        ]
        files = listing(dict.fromkeys(cells[0].file for paper in papers for cells in paper.cells.values()))
        close = resembling(trainee.name, listed)
        remedy = (
            f"If this is {close}, have them read as one person." if close else "Add them, or dismiss this."
        )
        message = f"{files}: {trainee.name} is not on the roster. {remedy}"
        yield Finding("unlisted", trainee.name, None, (), message, ways=_merging(trainee, close))


def _merging(trainee: Trainee, meant: str | None) -> tuple[UseSetting, ...]:
    return (UseSetting(f'"{trainee.name}"', f'"{meant}"', ("names",)),) if meant else ()


def _similar_names(results: Results) -> Iterator[Finding]:
    """Two spellings that share no index may be one person, whose results would otherwise be split."""
    by_indices: dict[frozenset[str], list[Trainee]] = defaultdict(list)
    for trainee, own in results.items():
        by_indices[frozenset(own)].append(trainee)
    for first, second in combinations(by_indices, 2):
        for trainee in by_indices[second] if first.isdisjoint(second) else ():
            if close := resembling(trainee.name, by_indices[first]):
                message = f"Is {trainee.name} {close}? If so, have them read as one person."
                yield Finding(
                    "similar_name", trainee.name, None, (), message, close, ways=_merging(trainee, close)
                )


def _apply_rulings(results: Results, log: Log, gathered: Gathered, once_fitted: list[LogEntry]) -> None:
    """A ruling stands only on the scores and the computed verdict on which it was made.

    One that `once_fitted` stands too, since no score has changed: only calib has.
    """
    latest = {}
    for entry in log.in_force("ruling"):
        trainee = gathered.people.find(respelt(entry, gathered.reread).trainee or "")
        if trainee is None or entry.index not in results[trainee]:
            if entry in once_fitted:
                continue  # a question says that they are gone
            raise entry.no_longer_fits(f"{entry.trainee} has no {entry.index} result")
        latest[trainee, entry.index] = entry
    for (trainee, name), entry in latest.items():
        result = results[trainee][name]
        if entry.basis != result.basis and entry not in once_fitted:
            raise entry.no_longer_fits("the scores or the computed verdict have changed since the ruling")
        results[trainee][name] = replace(result, ruling=entry)
