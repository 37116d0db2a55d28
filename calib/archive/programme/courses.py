"""What the programme keeps of one session: little enough to hold hundreds, and to pass between processes."""

import datetime
from dataclasses import dataclass

import numpy as np

from calib.agreement.repeats import case_means
from calib.arrays import Floats
from calib.session.indices import Index
from calib.session.log import LogEntry
from calib.session.marks.frame import IndexScores
from calib.session.people import Trainee
from calib.session.results import Assessment, Verdict
from calib.session.screening.room import screening_tolerance
from calib.session.settings import Resit
from calib.wording import exact


@dataclass(frozen=True)
class IndexVerdict:
    index: str
    attempt: int
    verdict: Verdict


@dataclass(frozen=True)
class Marked:
    """One index at one course."""

    standard: dict[str, dict[str, float | str]]  # each case's score on each item, as people write it
    levels: Floats  # [cases]: where each lies on the scale
    raters: list[Trainee]  # those whose sheets gave a pass or a fail
    differences: Floats  # [raters, cases]; on a nominal scale, the share of items that differ
    large: float  # a difference that matters


@dataclass(frozen=True)
class HeldCourse:
    source: str
    id: str
    title: str
    date: datetime.date | None
    practice: bool
    shown: bool  # its trainees saw the standard
    resit: Resit | None
    rules: dict[str, Index]
    marked: dict[str, Marked]
    outcomes: list[IndexVerdict]
    decisions: list[tuple[LogEntry, bool]]  # each with whether it was withdrawn
    began: str  # when its log did, or empty
    lineage: str  # the same for a session's folder and all its archives
    log_length: int

    @property
    def name(self) -> str:
        return f"{self.title}, {self.date}" if self.date else self.title

    @classmethod
    def of(cls, assessment: Assessment, source: str) -> "HeldCourse":
        settings, entries = assessment.session.settings, assessment.session.log.entries
        undone = {entry.undoes for entry in entries}
        return cls(
            source=source,
            id=settings.id or source,
            title=settings.title or settings.id or source,
            date=settings.date,
            practice=settings.practice,
            shown=settings.shows_standard,
            resit=settings.resit,
            rules=assessment.indices,
            marked={
                name: _marked(assessment, scores)
                for name, scores in assessment.scores.items()
                if scores.trainees and not scores.frame.index.standard  # a room's own has no history
            },
            outcomes=[
                IndexVerdict(name, person.trainee.attempt, result.verdict)
                for person in assessment.trainees
                for name, result in person.indices.items()
            ],
            decisions=[(entry, entry.number in undone) for entry in assessment.session.log.amendments()],
            began=entries[0].time if entries else "",
            lineage=f"{settings.id} {entries[0].hash}" if entries else source,
            log_length=sum(entry.kind != "sealed" for entry in entries),
        )


def _marked(assessment: Assessment, scores: IndexScores) -> Marked:
    frame, index, judgement = scores.frame, scores.frame.index, scores.judgement
    verdicts = {
        one.trainee: one.indices[frame.name] for one in assessment.trainees if frame.name in one.indices
    }
    sound = np.array(
        [one in verdicts and verdicts[one].computed_verdict in ("pass", "fail") for one in scores.trainees]
    )
    if index.graded:
        steps = judgement.items.differences
        differences = case_means(np.abs(np.sign(steps)) if index.nominal else steps)
        levels, large = case_means(scores.truth), 1.0 if index.nominal else 2.0
    else:
        differences, levels = judgement.differences, judgement.totals[0]
        large = screening_tolerance(frame, levels)
    standard = {
        frame.cases[case]: {
            item: _written(scores, case, at)
            for at, item in enumerate(frame.items)
            if not np.isnan(scores.truth[case, at])
        }
        for case in np.flatnonzero(frame.counted).tolist()
    }
    raters = [trainee for trainee, counts in zip(scores.trainees, sound, strict=True) if counts]
    return Marked(standard, levels[frame.counted], raters, differences[sound][:, frame.counted], large)


def _written(scores: IndexScores, case: int, item: int) -> float | str:
    if ends := scores.standard.ranges.get((case, item)):
        return " to ".join(map(scores.frame.shown, ends))
    value = float(scores.truth[case, item])
    return scores.frame.shown(value) if scores.frame.index.graded else round(value, 9)


def standard_in_words(scores: dict[str, float | str]) -> str:
    if len(scores) > 1:
        return f"{len(scores)} items"
    return "".join(score if isinstance(score, str) else exact(score) for score in scores.values())
