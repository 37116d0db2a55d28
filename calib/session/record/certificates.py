"""A certificate's life: due, issued, then perhaps replaced, withdrawn or revoked, and so to be recalled."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from calib.errors import InputError
from calib.files import sha256
from calib.remedies import UseSetting
from calib.session.folder import Session
from calib.session.log import Log, LogEntry
from calib.session.people import People, Trainee
from calib.session.record.codes import Codes
from calib.session.record.holders import Holders, scores_mark
from calib.session.record.printed import Printed
from calib.session.results import Assessment, Certificate, IndexResult, TraineeResult
from calib.session.settings import SETTINGS_FILE, parse_settings
from calib.sheets.cells import name_key
from calib.wording import listing


@dataclass(frozen=True)
class Recall:
    """A certificate that was issued, and that the session as it stands does not give."""

    code: str
    holder: str
    why: str
    withdrawn_in: int | None  # the entry of the log, once a run has made it

    @property
    def brief(self) -> str:
        return f"{self.holder}, {self.code}: {self.why}"

    @property
    def summary(self) -> str:
        return f"Certificate {self.code} of {self.holder} is withdrawn: {self.why}"


def certified(
    session: Session, people: People, results: Mapping[Trainee, dict[str, IndexResult]]
) -> list[TraineeResult]:
    """Everyone's results, with the certificate that each is due."""
    codes, holders = Codes(session, people), Holders(people, results)
    revoked = {
        trainee: entry
        for entry in session.log.in_force("revoke")
        for trainee in holders.of(entry, session.log, codes)
    }
    trainees, signed = [], {"signature_picture": _signature(session)}
    settings = session.settings.model_copy(update={"index": session.settings.known_indices()})
    for trainee, own in results.items():
        passed = {
            name: one.ruling.by if one.ruling else None for name, one in own.items() if one.verdict == "pass"
        }
        certificate, revocation = None, revoked.get(trainee)
        if passed and not settings.practice:
            printed = Printed.of(settings, trainee, passed, {name: own[name].stopped for name in passed})
            printed = printed.model_copy(update=signed)
            certificate = Certificate(codes.code(trainee, printed), printed)
            if revocation and not codes.survived(certificate.code, revocation):
                certificate = None
        trainees.append(TraineeResult(trainee, own, certificate, None if certificate else revocation))
    return trainees


def _signature(session: Session) -> str | None:
    if not session.settings.signature:
        return None
    if other := session.given[1]:
        own = parse_settings(session.files[SETTINGS_FILE]).trainer
        if own and name_key(own) != name_key(other):
            problem = f"The signature on the certificates is that of {own}, not of {other}."
            raise InputError(
                problem, "Change the trainer and the signature together.", UseSetting("signature")
            )
    return sha256(session.named(session.settings.signature))[:16]


def recalls(assessment: Assessment) -> list[Recall]:
    """Oldest first. It does not wait for a run to log them."""
    log = assessment.session.log
    due = {result.certificate.code for result in assessment.trainees if result.certificate}
    lapsed = {code: entry for code, entry in log.issued().items() if code not in due}
    if not lapsed:
        return []
    results = {result.trainee: result for result in assessment.trainees}
    holders = Holders(assessment.people, {trainee: result.indices for trainee, result in results.items()})
    in_force, revoked = log.outstanding(), {entry.code for entry in log.in_force("revoke")}
    withdrawn = {entry.code: entry.number for entry in log.in_force("withdrawn")}
    found = []
    for code, entry in lapsed.items():
        holder = holders.named_in(entry)
        if code in revoked:
            why = _revoked(entry, assessment)
        elif assessment.session.settings.practice:
            why = "the session is now for practice"
        else:
            why = _why(entry, results[holder] if holder else None)
        found.append(Recall(code, entry.trainee or "", why, None if code in in_force else withdrawn[code]))
    return found


def _revoked(issue: LogEntry, assessment: Assessment) -> str:
    barred = [one.name for one in assessment.trainees if one.revocation and one.revocation.code == issue.code]
    others = listing(name for name in barred if name != issue.trainee)
    return (
        f"it was revoked, and none goes to {others}, taken to be the same person"
        if others
        else "it was revoked"
    )


def _why(issue: LogEntry, now: TraineeResult | None) -> str:
    if now is None or now.certificate is None:
        other = now and now.revocation
        return (
            f"entry {other.number} revoked {other.code} of the same person"
            if other
            else "it is no longer due"
        )
    replaced, new = f"it is replaced by {now.certificate.code}", now.certificate.printed
    if (old := issue.printed) is None:
        return f"{replaced}, for {listing(new.indices)}"
    gained, lost = (
        [name for name in a.indices if name not in b.indices] for a, b in ((new, old), (old, new))
    )
    if gained:
        replaced += f", {'which' if lost else 'a fuller one that'} adds {listing(gained)}"
    if lost:
        replaced += f", without {listing(lost)}"
    return f"{replaced} ({changes})" if (changes := "; ".join(old.changes_to(new))) else replaced


def certificate_entries(assessment: Assessment) -> Iterator[LogEntry]:
    """What brings the log up to date: withdrawals, then issues."""
    for recall in recalls(assessment):
        if recall.withdrawn_in is None:
            yield LogEntry(
                kind="withdrawn",
                summary=recall.summary,
                details=(recall.why,),
                trainee=recall.holder,
                code=recall.code,
            )
    in_force = assessment.session.log.outstanding()
    for result in assessment.trainees:
        if (due := result.certificate) and due.code not in in_force:
            summary = f"Certificate {due.code} is issued to {result.name} for {listing(due.indices)}"
            yield LogEntry(
                kind="issued", summary=summary, trainee=result.name, code=due.code, printed=due.printed
            )


def revocation(log: Log, typed: str, now: Assessment | None) -> LogEntry:
    """It notes the holder's scores too, by which they are known if their name changes."""
    issue = log.outstanding().get(typed.strip().upper())
    if issue is None:
        raise InputError(f"This session has no certificate {typed} in force.", "Check the code.", value=typed)
    results = {result.trainee: result.indices for result in now.trainees} if now else {}
    holder = Holders(now.people, results).named_in(issue) if now else None
    return LogEntry(
        kind="revoke",
        summary=f"Certificate {issue.code} of {issue.trainee} is revoked",
        trainee=issue.trainee,
        code=issue.code,
        printed=issue.printed,
        scores=tuple(filter(None, map(scores_mark, results[holder].values()))) if holder else (),
    )
