"""What the register takes from an archive. No score and no standard is among it."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

from calib.archive.contents import RESULTS, RULES, Contents
from calib.archive.rules import SealedRules
from calib.archive.verification import Verification
from calib.errors import InputError
from calib.session.folder import history_name
from calib.session.indices import Index
from calib.session.log import Log
from calib.session.record.printed import Printed
from calib.session.settings import SETTINGS_FILE, Settings, parse_settings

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
    """Practice is no attempt, so it has none."""
    settings = contents.parsed(RULES, SealedRules).resolved()
    indices = settings.index
    for trainee in () if settings.practice else contents.outcomes.trainees:
        for name, outcome in trainee.indices.items():
            try:
                figures = _figures(outcome.agreement, indices[name]) if outcome.agreement else {}
            except (LookupError, TypeError, ValueError) as error:
                raise InputError(f"The {name} figures are not as calib writes them.", file=RESULTS) from error
            facts = {"index": name, "verdict": outcome.verdict, "ruled": outcome.ruling is not None}
            yield trainee.model_dump(include={"name", "id", "attempt"}) | facts | figures


def sitting_rows(contents: Contents) -> list[Row]:
    return [
        one.model_dump(mode="json", include={"name", "group", "date"}) for one in contents.outcomes.trainees
    ]


def figure_rows(contents: Contents) -> Iterator[Row]:
    for trainee in contents.outcomes.trainees:
        for name, outcome in trainee.indices.items():
            criteria = [one.model_dump() for one in outcome.criteria if one.value is not None]
            yield {"name": trainee.name, "index": name, "criteria": json.dumps(criteria)}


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
        } | _as_printed(issued[code].printed if code in issued else None)


def _as_printed(printed: Printed | None) -> Row:
    if printed is None:
        return {}
    expires = printed.expires and printed.expires.isoformat()
    return {"id": printed.holder_id, "indices": json.dumps(list(printed.indices)), "expires": expires}


def occasion_rows(contents: Contents) -> Iterator[Row]:
    """Of a certificate that was logged in format 1, only the settings of the time tell."""
    log = contents.log
    in_force = log.outstanding()
    for code, issue in ((code, issue) for code, issue in log.issued().items() if code not in in_force):
        with contextlib.suppress(InputError):
            if then := issue.printed or _settings_at(contents, issue.number):
                date = then.date and then.date.isoformat()
                yield {"code": code, "session": then.title or contents.seal.session.id, "date": date}


def _settings_at(contents: Contents, number: int) -> Settings | None:
    log = Log(contents.log.entries[:number])
    content = contents.session.get(history_name(SETTINGS_FILE, log.inputs().get(SETTINGS_FILE, "")))
    return None if content is None else parse_settings(content, log.method_version)
