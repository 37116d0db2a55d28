"""Judge the sealed sheets again under the sealed rules, and compare all that the archive says with that."""

import functools
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from calib.archive.contents import LOG, OUTPUT, RESULTS, RULES, SESSION, Contents, predecessors, versions
from calib.archive.differences import in_words
from calib.archive.misreadings import read_otherwise
from calib.archive.rules import SealedRules
from calib.archive.sealed_roles import first_release_roles, unread_files
from calib.archive.software import is_this_calib
from calib.archive.verification import Recomputation
from calib.errors import InputError
from calib.files import sha256
from calib.session.assessment import assess
from calib.session.folder import TEMPLATES, Session, in_session, sheets_among
from calib.session.record.values import ABSENT, Difference, differences
from calib.session.results import Assessment
from calib.session.rule.method import METHOD_VERSION
from calib.session.settings import SETTINGS_FILE, Settings
from calib.wording import listing

# Far above the rounding differences between machines, and far below what any report prints.
TOLERANCE = 1e-6
FINDING_FACTS = ("id", "kind", "trainee", "index", "cells", "holds")

Remark = tuple[str, bool]  # with False for what is worth knowing but is no fault


def recompute(contents: Contents) -> Recomputation:
    remarks: list[Remark] = []
    try:
        outcomes = contents.outcomes
        same_calib = is_this_calib(contents.seal.software)
        if (
            outcomes.method_version > METHOD_VERSION
            and contents.seal.method_version == outcomes.method_version
        ):
            return Recomputation("other_method", outcomes.method_version)
        rules = contents.parsed(RULES, SealedRules)
        remarks += rules.against(contents.inputs.get(SETTINGS_FILE, b""), contents.log, same_calib=same_calib)
        remarks += _records(contents, rules.resolved())
    except InputError as error:
        problem = f"{error.file}: {error.problem}"  # the remedy is for a trainer
        return Recomputation("differ", None, 0, [*_faults(remarks), problem], _notes(remarks))
    try:
        remarks = [*_results(contents, same_calib), *remarks]
    except InputError as error:
        remarks.append((f"The sealed sheets cannot be judged: {error.problem}", True))

    return Recomputation(
        "differ" if _faults(remarks) else "recomputed",
        outcomes.method_version,
        sum(len(trainee.indices) for trainee in outcomes.trainees),
        _faults(remarks),
        _notes(remarks),
    )


def _faults(remarks: list[Remark]) -> list[str]:
    return [text for text, fault in remarks if fault]


def _notes(remarks: list[Remark]) -> list[str]:
    return [text for text, fault in remarks if not fault]


def _records(contents: Contents, settings: Settings) -> Iterator[Remark]:
    """The log, the history, the seal and the documents must tell one story."""
    log, seal = contents.log, contents.seal
    logged = {entry.file or "": entry.sha256 for entry in log.in_force("input")}
    present = {name: sha256(content) for name, content in contents.inputs.items()}
    for name in sorted(name for name in logged | present if logged.get(name) != present.get(name)):
        yield f"{SESSION}{name} is not the version that the log records.", True
    for copy, entry in versions(log).items():
        if (content := contents.session.get(copy)) is None:
            yield f"The version of {entry.file} from log entry {entry.number} is not in the history.", False
        elif sha256(content) != entry.sha256:
            yield f"{SESSION}{copy} is not the version that log entry {entry.number} records.", True

    head = log.entries[-1].hash if log.entries else None
    if (seal.log_head, seal.supersedes) != (head, predecessors(log)):
        yield f"{LOG} is not the log that the seal names.", True
    if any(getattr(settings, key) != value for key, value in seal.session):
        yield "The seal and the rules name different sessions.", True

    if not seal.method_version == contents.outcomes.method_version == settings.method_version:
        yield "The seal, the rules and the results name different method versions.", True

    trainees = contents.outcomes.trainees
    due = {trainee.certificate_code for trainee in trainees if trainee.certificate_code}
    for code in sorted(due ^ log.outstanding().keys()):
        yield f"The log and the results disagree on whether certificate {code} was issued.", True
    yield from _documents(contents)


def _documents(contents: Contents) -> Iterator[Remark]:
    listed = set()
    for trainee in contents.outcomes.trainees:
        own = {kind: name for kind, name in trainee.files.items() if name}
        listed |= set(own.values())
        if any(kind.startswith("certificate") for kind in own) != bool(trainee.certificate_code):
            yield f"{trainee.name} has a certificate or a code, but not both.", True
    in_folders = {name for name in contents.under(OUTPUT) if "/" in name}
    for name in sorted(listed ^ in_folders):
        yield f"The results and the archive disagree on whether there is a document {name}.", True


def _session(contents: Contents, settings: Settings) -> Session:
    """Made in memory: no sealed file reaches the disk, and the sealed templates are left out."""
    files = {name: file for name, file in contents.inputs.items() if not name.startswith(f"{TEMPLATES}/")}
    sheets = sheets_among(contents.inputs, settings)
    files |= {name: contents.inputs[name] for name in map(in_session, settings.named_files())}
    nowhere = Path(SESSION)
    return Session(
        nowhere, settings, files, sheets, {}, contents.log, nowhere, nowhere, archived=contents.session
    )


@functools.lru_cache(maxsize=1)  # the programme asks again for the archive that was just verified
def rejudged(contents: Contents) -> Assessment:
    sealed = contents.document(RESULTS)
    first_release = "taken" not in sealed and contents.log.method_version == 1
    as_sealed = replace(
        _session(contents, contents.parsed(RULES, SealedRules).to_settings()),
        skipped=unread_files(sealed),
        sealed_sheets=first_release_roles(sealed) if first_release else None,
        first_read=frozenset(contents.inputs if first_release else ()),
    )
    return assess(as_sealed)


def _results(contents: Contents, same_calib: bool) -> Iterator[Remark]:
    sealed, fresh = contents.document(RESULTS), rejudged(contents).to_json()
    by_name = {trainee["name"]: trainee for trainee in fresh["trainees"]}
    found = [
        (trainee["name"], difference)
        for trainee in sealed["trainees"]
        if trainee["name"] in by_name
        for difference in _differences(
            trainee, by_name[trainee["name"]] | {"files": trainee["files"]}, same_calib
        )
    ]
    yield from ((line, True) for line in in_words(found))
    if _differences(sealed.get("session"), fresh["session"], same_calib):
        yield "The results and the rules name different sessions.", True
    names = [[trainee["name"] for trainee in results["trainees"]] for results in (sealed, fresh)]
    if sorted(names[0]) != sorted(names[1]):
        others = listing(sorted({*names[0]} ^ {*names[1]}), 8) or "someone is there twice"
        yield f"The results and the sheets have different trainees: {others}.", True
    yield from read_otherwise(rejudged(contents))
    for key in ("findings", "dismissed_findings"):
        if _facts(sealed.get(key)) != _facts(fresh[key]):
            yield f"The sealed {key.replace('_', ' ')} are not those that this calib finds.", same_calib


def _differences(sealed: Any, fresh: Any, same_calib: bool) -> list[Difference]:
    """A later calib may report more facts than the one that sealed, but not a verdict on another index."""
    found = differences(sealed, fresh, tolerance=TOLERANCE, in_lists=True, absent=ABSENT)
    return [one for one in found if same_calib or one.old is not ABSENT or one.path[:-1] == ("indices",)]


def _facts(findings: Any) -> list[str] | None:
    if not isinstance(findings, list) or not all(isinstance(finding, dict) for finding in findings):
        return None
    return sorted(repr([finding.get(fact) for fact in FINDING_FACTS]) for finding in findings)
