"""What the register knows of certificates and people, and how to show it."""

import datetime
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Literal

from markupsafe import Markup

from calib.report.agreement_charts import tolerance_band
from calib.report.charts import FULL, HALF, Axis, Chart
from calib.report.explanations import decimals_for, figure
from calib.report.marks import BLUE, DASHED, RED, Line, Mark, Points, Rule, Segments
from calib.report.pages import render
from calib.session.criteria import Criterion
from calib.session.results import Verdict
from calib.session.rule.requirements import CRITERIA
from calib.strict_json import plain
from calib.wording import NO_VALUE, decimals_apart, listing, number, signed

Status = Literal["valid", "expired", "superseded", "revoked"]
TONES = {"valid": "good", "expired": "caution", "superseded": "caution", "revoked": "bad"}
CERTIFICATE_COLUMNS = ["Code", "Status", "Date", "Expires", "Holder", "Indices"]
ATTEMPT_COLUMNS = ["Date", "Session", "Index", "Attempt", "Verdict", "Agreement"]


@dataclass(frozen=True)
class CertificateRecord:
    code: str
    name: str
    id: str | None
    indices: tuple[str, ...]  # empty if it was withdrawn before any archive in the register was sealed
    session: str
    date: datetime.date | None
    expires: datetime.date | None  # the last day on which it is valid
    status: Status
    reason: str  # why it was superseded or revoked
    archive: str
    archive_sha256: str
    signer: str

    def row(self) -> list[str]:
        holder = _with_id(self.name, self.id)
        given = [self.code, self.status, self.date, self.expires, holder, ", ".join(self.indices)]
        return [str(value or NO_VALUE) for value in given]


@dataclass(frozen=True)
class Attempt:
    """One person on one index in one session."""

    name: str
    id: str | None
    session: str
    date: datetime.date | None
    index: str
    attempt: int
    resit_of: str | None
    verdict: Verdict
    ruled: bool
    cases: int | None
    bias: float | None
    lower: float | None  # the limits of agreement averaged over the cases, as in the trainer's report
    upper: float | None
    tolerance: float | None
    kappa: float | None  # with the rule's weights
    min_kappa: float | None
    archive: str
    archive_sha256: str
    limits_at_middle_case: bool = False  # entered by the first release, and not imported since
    group: str | None = None
    criteria: tuple[Criterion, ...] = ()

    @property
    def figures(self) -> dict[str, Criterion]:
        """The criteria that have a figure of their own, as a tolerance's have not."""
        known = (one for one in self.criteria if one.name in CRITERIA)
        return {one.name: one for one in known if not CRITERIA[one.name].of_tolerance}

    @property
    def has_limits(self) -> bool:
        return self.bias is not None and (self.tolerance is not None or not self.figures)

    @property
    def decided_by(self) -> str:
        titles = (CRITERIA[name].title for name in self.figures)
        words = (title.lower() if title[1:].islower() else title for title in titles)
        return ", ".join(
            f"{word} {figure(one)}" for word, one in zip(words, self.figures.values(), strict=True)
        )

    def row(self) -> list[str]:
        agreement = ""
        if self.has_limits:
            limits = [limit or 0 for limit in (self.lower, self.upper)]
            places = decimals_for(self.tolerance or max(map(abs, limits)))
            edge = self.tolerance or math.inf
            span = " to ".join(signed(limit, decimals_apart(abs(limit), edge, places)) for limit in limits)
            where = " at the middle case" if self.limits_at_middle_case else ""
            agreement = f"bias {signed(self.bias, places)}, limits {span}{where}"
        elif self.kappa is not None and not self.figures:
            agreement = f"kappa {number(self.kappa)}"
        return [
            str(self.date or NO_VALUE),
            self.session,
            self.index,
            f"{self.attempt} (resit)" if self.resit_of else str(self.attempt),
            f"{self.verdict} (ruled)" if self.ruled else self.verdict,
            ", ".join(filter(None, [agreement, self.decided_by])) or NO_VALUE,
        ]


@dataclass(frozen=True)
class PersonRecord:
    """The records under one roster ID, or else those of one name in one session."""

    name: str
    id: str | None
    attempts: Sequence[Attempt]  # oldest first
    certificates: Sequence[CertificateRecord]
    notes: Sequence[str] = ()  # doubts about who is who

    @property
    def title(self) -> str:
        return _with_id(self.name, self.id)

    def by_session(self) -> Iterator[tuple[str, list[list[str]]]]:
        """A heading for each session, and its attempts' rows without the date and the session."""
        for _, attempts in groupby(self.attempts, lambda attempt: attempt.archive_sha256):
            rows = [attempt.row() for attempt in attempts]
            date, session = rows[0][:2]
            yield session if date == NO_VALUE else f"{date}, {session}", [row[2:] for row in rows]

    def to_json(self) -> dict[str, Any]:
        return plain(self)


def _with_id(name: str, id: str | None) -> str:
    return f"{name} (ID {id})" if id else name


def drift_charts(person: PersonRecord) -> Iterator[Chart]:
    """One for each index that has figures from two sessions or more."""
    for index in dict.fromkeys(attempt.index for attempt in person.attempts):
        own = [attempt for attempt in person.attempts if attempt.index == index]
        if len(measured := [attempt for attempt in own if attempt.has_limits]) > 1:
            yield _limits_chart(index, measured)
        names = dict.fromkeys(name for attempt in own for name in attempt.figures)
        graded = [attempt for attempt in own if attempt.kappa is not None]
        if graded[1:] and any(one.min_kappa is not None or not one.figures for one in graded):
            yield _kappa_chart(index, graded)
        for name in (name for name in names if name != "min_kappa"):
            if len(judged := [attempt for attempt in own if name in attempt.figures]) > 1:
                yield _criterion_chart(index, name, judged)


def _limits_chart(index: str, attempts: Sequence[Attempt]) -> Chart:
    places, tolerances = range(len(attempts)), {attempt.tolerance for attempt in attempts}
    lower, upper = (_figures(attempts, name) for name in ("lower", "upper"))
    marks = [
        *tolerance_band(attempts[-1].tolerance),
        Rule(y=0, width=0.8, dash=DASHED),
        Segments(places, places, lower, upper, width=5, opacity=0.35, label="Limits of agreement"),
        *_course(attempts, _figures(attempts, "bias"), "Mean difference"),
    ]
    caption = (
        "Above zero, the rater scores higher than the standard. Sloping limits are averaged over the cases."
    )
    caption += " The tolerance is the latest session's." if len(tolerances) > 1 else ""
    return _chart(index, attempts, Axis("Rater − standard"), marks, caption)


def _kappa_chart(index: str, attempts: Sequence[Attempt]) -> Chart:
    needed = attempts[-1].min_kappa
    marks: list[Mark] = (
        [] if needed is None else [Rule(y=needed, dash=DASHED, colour=RED, label="Needed to pass")]
    )
    axis = Axis("Kappa", low=min(0, min(_figures(attempts, "kappa")) - 0.05), high=1.05)
    return _chart(
        index,
        attempts,
        axis,
        marks + _course(attempts, _figures(attempts, "kappa"), "Kappa"),
        "Higher is better.",
    )


def _criterion_chart(index: str, name: str, attempts: Sequence[Attempt]) -> Chart:
    asked, own = CRITERIA[name], [attempt.figures[name] for attempt in attempts]
    marks = [
        Rule(y=own[-1].limit, dash=DASHED, colour=RED, label="Needed to pass"),
        *_course(attempts, [one.value for one in own], asked.title),
    ]
    return _chart(
        index, attempts, Axis(asked.title), marks, f"{'Lower' if asked.is_ceiling else 'Higher'} is better."
    )


def _course(attempts: Sequence[Attempt], values: Sequence[float], label: str) -> list[Mark]:
    marks: list[Mark] = [Line(range(len(values)), values, label=label)]
    for passed in (True, False):
        if at := [at for at, attempt in enumerate(attempts) if (attempt.verdict == "pass") == passed]:
            heights = [values[place] for place in at]
            marks.append(
                Points(at, heights, "circle", 3.2, colour=BLUE, label="Passed")
                if passed
                else Points(at, heights, "cross", 3.6, colour=RED, label="Did not pass")
            )
    return marks


def _figures(attempts: Sequence[Attempt], name: str) -> list[float]:
    return [float("nan") if (value := getattr(attempt, name)) is None else value for attempt in attempts]


def _chart(index: str, attempts: Sequence[Attempt], y: Axis, marks: Sequence[Mark], caption: str) -> Chart:
    x = Axis(categories=[str(attempt.date or "undated") for attempt in attempts])
    return Chart(f"{index} across sessions", x, y, marks, caption, FULL if attempts[4:] else HALF)


def section(people: Sequence[PersonRecord]) -> Markup:
    """Each person's certificates, attempts and drift."""
    shown = [(person, list(drift_charts(person))) for person in people]
    return render("archive/people.html", people=shown, columns=ATTEMPT_COLUMNS[2:], tones=TONES)


def register_tabs(
    certificates: Sequence[CertificateRecord], attempts: Sequence[Attempt]
) -> dict[str, list[list[object]]]:
    shared = {"name": "Name", "id": "ID", "session": "Session", "date": "Date"}
    source = {"archive": "Archive", "archive_sha256": "Archive SHA-256"}
    of_certificates = {
        "code": "Code",
        **shared,
        "indices": "Indices",
        "expires": "Expires",
        "status": "Status",
    }
    of_attempts = {"index": "Index", "attempt": "Attempt", "resit_of": "Resit of", "verdict": "Verdict"}
    of_attempts |= {"ruled": "Ruled", "cases": "Cases", "bias": "Bias"}
    of_attempts |= {"lower": "Lower limit", "upper": "Upper limit", "tolerance": "Tolerance"}
    of_attempts |= {"kappa": "Kappa", "min_kappa": "Kappa needed", "decided_by": "Figures of the rule"}
    if any(attempt.group for attempt in attempts):
        of_attempts["group"] = "Group"
    if any(attempt.limits_at_middle_case for attempt in attempts):
        of_attempts["limits_at_middle_case"] = "Limits are the middle case's"
    return {
        "Certificates": _tab(
            certificates, {**of_certificates, "reason": "Reason", **source, "signer": "Signer"}
        ),
        "Attempts": _tab(attempts, shared | of_attempts | source),
    }


def _tab(records: Sequence[object], columns: dict[str, str]) -> list[list[object]]:
    def cell(value: object) -> object:
        return listing(value) if isinstance(value, tuple) else value

    return [[*columns.values()], *([cell(getattr(record, name)) for name in columns] for record in records)]
