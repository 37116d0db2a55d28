"""What a programme comes to, and its JSON."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from calib.agreement.confusion import wilson_interval
from calib.archive.programme.cases import Drift, SetHistory, drifts, history_of
from calib.archive.programme.changes import ChangeBetween, follow
from calib.archive.programme.courses import HeldCourse
from calib.archive.programme.reading import Source
from calib.archive.verification import worst
from calib.frames import Rows, Tabular
from calib.session.results import Verdict
from calib.strict_json import plain


@dataclass(frozen=True)
class PassRate:
    course: str | None  # None for all the tests together
    index: str
    attempt: int
    passed: int
    judged: int  # passed or failed
    undecided: int  # incomplete, or under review
    rate: float
    rate_ci: tuple[float, float]


@dataclass(frozen=True)
class Programme(Tabular):
    sources: list[Source]
    courses: list[HeldCourse]  # in order of time
    pass_rates: list[PassRate]
    sets: list[SetHistory]
    changes: list[ChangeBetween]
    drift: list[Drift]

    @classmethod
    def of(cls, sources: list[Source]) -> "Programme":
        courses = sorted(
            (one.course for one in sources if one.course),
            key=lambda one: (
                str(one.date or one.began[:10] or "9999"),
                not one.practice,
                bool(one.resit),
                one.began,
            ),
        )
        sets, changes = follow(courses)
        histories = list(map(history_of, sets))
        return cls(sources, courses, list(_pass_rates(courses)), histories, changes, list(drifts(histories)))

    @property
    def exit_status(self) -> int:
        """1 if an archive failed its verification, else 3 if a signer is not confirmed."""
        return worst([source.exit_status for source in self.sources])

    @property
    def orphan_resits(self) -> list[HeldCourse]:
        """Those whose first attempt is not among the courses."""
        known = {course.id for course in self.courses}
        return [course for course in self.courses if course.resit and course.resit.session not in known]

    def rows(self) -> Rows:
        """One for each case."""
        return (plain(case) for cases in self.sets for case in cases.cases)

    def to_json(self) -> dict[str, Any]:
        entry_keys = {"number", "time", "kind", "summary", "by", "reason", "trainee", "index", "details"}
        return plain(
            {
                "format": 1,
                "exit_status": self.exit_status,
                "sources": [
                    {"file": s.file, "status": s.status, "problem": s.problem or None} for s in self.sources
                ],
                "courses": [
                    {key: getattr(one, key) for key in ("name", "id", "title", "date", "practice", "source")}
                    for one in self.courses
                ],
                "pass_rates": self.pass_rates,
                "cases": list(self.rows()),
                "recommended": [
                    {"index": s.index, "set": s.number, "cases": s.recommended} for s in self.sets
                ],
                "changes": self.changes,
                "decisions": [
                    {"course": course.name, **entry.model_dump(include=entry_keys), "withdrawn": withdrawn}
                    for course in self.courses
                    for entry, withdrawn in course.decisions
                ],
                "resits_without_first_attempt": [course.name for course in self.orphan_resits],
                "drift": self.drift,
            }
        )


def _pass_rates(courses: Sequence[HeldCourse]) -> Iterator[PassRate]:
    tests = [course for course in courses if not course.practice]
    for name, among in [(None, tests), *((course.name, [course]) for course in tests)]:
        verdicts: dict[tuple[str, int], Counter[Verdict]] = defaultdict(Counter)
        for outcome in (outcome for course in among for outcome in course.outcomes):
            verdicts[outcome.index, outcome.attempt][outcome.verdict] += 1
        for key, counts in sorted(verdicts.items()):
            judged = counts["pass"] + counts["fail"]
            rate = counts["pass"] / judged if judged else float("nan")
            low, high = wilson_interval(rate, judged).tolist()[0]
            yield PassRate(name, *key, counts["pass"], judged, counts.total() - judged, rate, (low, high))
