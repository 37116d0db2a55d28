"""What the register takes from an archive. No score and no standard is among it."""

import json
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

from calib.archive.contents import RESULTS, RULES, Contents
from calib.archive.rules import SealedRules
from calib.archive.verification import Verification
from calib.errors import InputError
from calib.session.indices import Index
from calib.session.log import LogEntry

Row = dict[str, Any]


def session_row(verification: Verification, contents: Contents) -> Row:
    seal, resit = contents.seal, contents.parsed(RULES, SealedRules).resolved().resit
    return {
        "sha256": verification.sha256,
        "file": Path(verification.file).name,
        "log_head": seal.log_head,
        "first_head": next(iter(earlier_heads(contents)), seal.log_head),
        "log_entries": len(contents.log.entries),
        "session": seal.session.name,
        "date": seal.session.date.isoformat() if seal.session.date else None,
        "resit_of": resit.of if resit else None,
        "sealed_at": seal.sealed_at.isoformat(),
        "signer": verification.signer.fingerprint,
    }


def earlier_heads(contents: Contents) -> list[str | None]:
    """Where the log stood at each earlier seal."""
    return [entry.basis for entry in contents.log.in_force("sealed")]


def result_rows(contents: Contents) -> Iterator[Row]:
    indices = contents.parsed(RULES, SealedRules).resolved().index
    for trainee in contents.outcomes.trainees:
        for name, outcome in trainee.indices.items():
            try:
                figures = _figures(outcome.agreement, indices[name]) if outcome.agreement else {}
            except (LookupError, TypeError, ValueError) as error:
                raise InputError(f"The {name} figures are not as calib writes them.", file=RESULTS) from error
            facts = {"index": name, "verdict": outcome.verdict, "ruled": outcome.ruling is not None}
            yield trainee.model_dump(include={"name", "id", "attempt"}) | facts | figures


def _figures(agreement: dict[str, Any], index: Index) -> Row:
    if index.graded:
        kappa = agreement["kappa"][index.weighting]["value"]
        return {"cases": agreement["n"], "kappa": kappa, "min_kappa": index.min_kappa}
    limits = {side: fmean(case[side] for case in agreement["limits_at"]) for side in ("lower", "upper")}
    return {"cases": agreement["n"], "tolerance": index.tolerance, "bias": agreement["bias"], **limits}


def certificate_rows(contents: Contents) -> Iterator[Row]:
    """Those in force, then every other that the log shows was ever issued."""
    log, trainees = contents.log, {trainee.name: trainee for trainee in contents.outcomes.trainees}
    for trainee in (trainee for trainee in trainees.values() if trainee.certificate_code):
        passed = [name for name, outcome in trainee.indices.items() if outcome.verdict == "pass"]
        expires = trainee.certificate_expires
        yield {
            "code": trainee.certificate_code,
            "name": trainee.name,
            "id": trainee.id,
            "indices": json.dumps(passed),
            "expires": expires.isoformat() if expires else None,
        }
    issued = log.issued()
    in_force, revoked = log.outstanding(), {entry.code: entry for entry in log.in_force("revoke")}
    withdrawn = {entry.code: entry for entry in log.in_force("withdrawn") if entry.code not in in_force}
    for code, entry in withdrawn.items():
        holder, revocation = trainees.get(entry.trainee or ""), revoked.get(code)
        if revocation:
            reason = f"Revoked by {revocation.by} on {revocation.time[:10]}: {revocation.reason}"
        else:
            why = entry.details[0] if entry.details else entry.summary.rpartition(": ")[2]
            reason = f"Withdrawn on {entry.time[:10]}: {why}."
        yield {
            "code": code,
            "name": entry.trainee,
            "id": holder.id if holder else None,
            "withdrawn": "revoked" if revocation else "superseded",
            "reason": reason,
        } | (_as_issued(contents, issued[code]) if code in issued else {})


def _as_issued(contents: Contents, issue: LogEntry) -> Row:
    """What the paper says."""
    if printed := issue.printed:
        return {
            "id": printed.holder_id,
            "indices": json.dumps(list(printed.indices)),
            "expires": printed.expires and printed.expires.isoformat(),
        }
    return {}
