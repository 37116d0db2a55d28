"""What a session comes to: frozen results, and their JSON."""

import datetime
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from calib.agreement.graded import Graded
from calib.agreement.items import ItemAgreement
from calib.agreement.measured import Measured
from calib.agreement.repeats import Repeats
from calib.errors import InputError
from calib.frames import Rows, Tabular
from calib.remedies import TakeStep
from calib.session.criteria import Criterion
from calib.session.findings import Finding
from calib.session.folder import Session
from calib.session.indices import Index
from calib.session.log import LogEntry
from calib.session.marks.components import ComponentError
from calib.session.marks.frame import IndexScores
from calib.session.people import People, Trainee
from calib.session.record.printed import Printed
from calib.session.settings import Settings
from calib.session.team import Team, team_of
from calib.sheets.cells import name_key
from calib.sheets.entries import SheetReading, taken_as
from calib.strict_json import plain

RESULTS_FORMAT = 1

Verdict = Literal["review", "incomplete", "fail", "pass"]
VERDICTS: tuple[Verdict, ...] = ("review", "incomplete", "fail", "pass")
COUNT_FIGURES = ("n", "bias", "bias_ci", "sd", "constant_limits")
DOCUMENTS = ("report_html", "report_pdf", "certificate_html", "certificate_pdf")


def overall(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=VERDICTS.index, default="incomplete")


@dataclass(frozen=True)
class WithAllCases:
    """The result if no case had been excluded."""

    verdict: Verdict
    criteria: tuple[Criterion, ...]


@dataclass(frozen=True)
class IndexResult:
    """One trainee on one index."""

    name: str
    index: Index
    computed_verdict: Verdict
    why_incomplete: str = ""
    ruling: LogEntry | None = None
    basis: str = ""  # a hash of the scores and the computed verdict, to which a ruling is tied
    borderline: tuple[str, ...] = ()  # the small changes of rule that would reverse the verdict
    agreement: Measured | Graded | None = None
    criteria: tuple[Criterion, ...] = ()
    missed_cases: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by criterion, with each_case
    items: ItemAgreement | None = None
    repeats: Repeats | None = None
    duplicates: Graded | None = None  # their second round of grades against their first
    counts: Mapping[str, Measured] = field(default_factory=dict)  # of each case's items, by the count's name
    bands: Mapping[str, str | None] = field(default_factory=dict)
    components: tuple[ComponentError, ...] = ()
    unscored: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()
    with_all_cases: WithAllCases | None = None
    stopped: tuple[int, int] | None = None  # a short test ended after so many cases, of so many
    corrections: int = 0
    written: str = field(default="", repr=False)  # a hash of the scores alone

    @property
    def verdict(self) -> Verdict:
        return (self.ruling and self.ruling.verdict) or self.computed_verdict

    @property
    def sat(self) -> bool:
        """Whether there are scores to describe. A single case has items, but no agreement."""
        return self.agreement is not None or bool(self.items and self.items.n > 1)

    def figures(self) -> dict[str, Any]:
        """The main figures of its agreement, then the value of each criterion."""
        one, figures = self.agreement, dict[str, Any]()
        if isinstance(one, Measured):
            figures = {"n": one.n, "bias": one.bias, "sd": one.sd, "rms": one.rms, "method": one.method}
        elif one:
            kappa = one.kappa[self.index.weighting].value
            figures = {"n": one.n, "exact_agreement": one.exact_agreement, "kappa": kappa}
        return figures | {criterion.name: criterion.value for criterion in self.criteria}

    def to_json(self) -> dict[str, Any]:
        ruling = self.ruling and self.ruling.model_dump(include={"verdict", "by", "reason", "time", "number"})
        return {
            "verdict": self.verdict,
            "computed_verdict": self.computed_verdict,
            "ruling": ruling,
            "borderline": bool(self.borderline),
            "agreement": self.agreement and self.agreement.to_json(),
            "criteria": self.criteria,
            "missed_cases": self.missed_cases,
            "items": self.items,
            "repeats": self.repeats,
            "duplicates": self.duplicates,
            "counts": {
                name: {key: getattr(one, key) for key in COUNT_FIGURES} for name, one in self.counts.items()
            },
            "bands": self.bands,
            "components": self.components,
            "stopped_after": self.stopped and self.stopped[0],
            "unscored": self.unscored,
            "excluded": self.excluded,
            "with_all_cases": self.with_all_cases,
        }


@dataclass(frozen=True)
class Certificate:
    code: str
    printed: Printed

    @property
    def indices(self) -> tuple[str, ...]:
        return tuple(self.printed.indices)

    @property
    def expires(self) -> datetime.date | None:
        return self.printed.expires


@dataclass(frozen=True)
class TraineeResult:
    trainee: Trainee
    indices: dict[str, IndexResult]
    certificate: Certificate | None
    revocation: LogEntry | None = None  # why they have none, whatever they passed

    @property
    def name(self) -> str:
        return self.trainee.name

    @property
    def verdict(self) -> Verdict:
        return overall(result.verdict for result in self.indices.values())

    def to_json(self, files: Mapping[str, str], session_date: datetime.date | None) -> dict[str, Any]:
        return {
            "name": self.trainee.name,
            "id": self.trainee.id,
            "group": self.trainee.group,
            "date": self.trainee.date or session_date,
            "attempt": self.trainee.attempt,
            "verdict": self.verdict,
            "certificate_code": self.certificate and self.certificate.code,
            "certificate_expires": self.certificate and self.certificate.expires,
            "indices": {name: result.to_json() for name, result in self.indices.items()},
            "files": {document: files.get(document) for document in DOCUMENTS},
        }


@dataclass(frozen=True)
class Assessment(Tabular):
    session: Session
    indices: dict[str, Index]
    trainees: list[TraineeResult]
    findings: list[Finding]
    sheets: list[SheetReading]
    standards: dict[str, str]  # the name under which each index's standard was found
    scores: dict[str, IndexScores] = field(repr=False)
    people: People = field(repr=False)
    unlogged: Sequence[LogEntry] = field(default=(), repr=False)  # what a run must log before it is lost

    @property
    def settings(self) -> Settings:
        """The rules as resolved: with every index in use spelled out, built-in defaults included."""
        return self.session.settings.model_copy(update={"index": self.indices})

    @property
    def state(self) -> str:
        """Output that was made in another state is stale."""
        return f"{self.session.settings.method_version}-{self.session.state}"

    @property
    def taken(self) -> dict[str, str]:
        """For each index, one line on what was taken as the standard, the trainees and the cases."""
        return {
            name: taken_as(
                self.standard_of(name), [one.name for one in own.trainees], own.frame.cases, "trainee"
            )
            for name, own in self.scores.items()
        }

    def standard_of(self, index: str) -> str:
        from_room = self.indices[index].standard
        return f"the room's {from_room}" if from_room else self.standards.get(index, "Standard")

    @cached_property
    def teams(self) -> dict[str, Team]:
        """For each index that was measured in rounds. A sheet that is held for review is left out."""
        teams = {}
        for name, scores in self.scores.items():
            own = {one.name: one.indices[name].verdict for one in self.trainees if name in one.indices}
            if team := team_of(scores, {who for who, verdict in own.items() if verdict == "review"}):
                teams[name] = team
        return teams

    @property
    def open_findings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.dismissal is None]

    def trainee(self, name: str) -> TraineeResult:
        for result in self.trainees:
            if name_key(name) == name_key(result.name):
                return result
        raise InputError(
            f'No trainee is called "{name}".', "Look up the names.", TakeStep("check"), value=name
        )

    def finding(self, id: str) -> Finding:
        for finding in self.findings:
            if finding.id == id.strip().lower():
                return finding
        raise InputError(
            f"There is no finding {id}.", "Look up the findings and their IDs.", TakeStep("check"), value=id
        )

    def rows(self) -> Rows:
        """One for each trainee and index."""
        return (
            {
                "trainee": person.name,
                "id": person.trainee.id,
                "index": name,
                "verdict": result.verdict,
                "computed_verdict": result.computed_verdict,
                "borderline": bool(result.borderline),
                "certificate_code": person.certificate.code
                if person.certificate and name in person.certificate.indices
                else None,
                **result.figures(),
            }
            for person in self.trainees
            for name, result in person.indices.items()
        )

    def to_json(self, files: Mapping[str, Mapping[str, str]] | None = None) -> dict[str, Any]:
        """`files` has each trainee's documents, as paths inside the output folder."""
        settings = self.session.settings
        document = {
            "format": RESULTS_FORMAT,
            "method_version": settings.method_version,
            "session": {
                key: getattr(settings, key) for key in ("id", "title", "date", "trainer", "practice")
            },
            "trainees": [
                result.to_json((files or {}).get(result.name, {}), settings.date) for result in self.trainees
            ],
            "teams": self.teams,
            "findings": [finding.to_json() for finding in self.open_findings],
            "dismissed_findings": [finding.to_json() for finding in self.findings if finding.dismissal],
            "sheets": self.sheets,
            "taken": self.taken,
        }
        return plain(document)
