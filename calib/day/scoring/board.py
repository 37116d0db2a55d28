"""What the trainer sees of the room, and the part of it that may go on the wall."""

from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any, Literal

from calib.day.scoring.desk import RoomNow
from calib.day.scoring.sitting import PhoneSitting
from calib.session.results import Assessment, Verdict
from calib.sheets.cells import case_id
from calib.wording import count, exact, listing

Stage = Literal["not joined", "scoring", "handed in", "on a sheet"]


@dataclass(frozen=True)
class BoardRow:
    name: str
    stage: Stage
    scored: int
    cases: int  # at most, in a short test
    verdict: Verdict | None  # once their scores are in

    @property
    def is_in(self) -> bool:
        return self.stage in ("handed in", "on a sheet")

    @property
    def share(self) -> float:
        return 1 if self.is_in else self.scored / self.cases


@dataclass(frozen=True)
class RoomBoard:
    is_open: bool
    released: bool
    rows: list[BoardRow]
    notes: list[str]

    @property
    def joined(self) -> int:
        return sum(row.stage != "not joined" for row in self.rows)

    @property
    def handed_in(self) -> int:
        return sum(row.is_in for row in self.rows)

    @property
    def still_scoring(self) -> list[str]:
        return [row.name for row in self.rows if row.stage == "scoring"]

    def to_json(self) -> dict[str, Any]:
        rows = list(map(asdict, self.rows))
        return {"open": self.is_open, "released": self.released, "trainees": rows, "notes": self.notes}


@dataclass(frozen=True)
class CaseSpread:
    index: str
    counts: list[tuple[str, int]]  # each score in order, and how many gave it


def board(now: RoomNow, assessment: Assessment | None) -> RoomBoard:
    """The verdict of someone whose sheet came in after the `assessment` is left for the next."""
    verdicts = {result.name: result.verdict for result in assessment.trainees} if assessment else {}
    judged = assessment.session.files if assessment else {}
    rows = [
        _row(one, verdicts.get(one.name) if one.on_paper or one.attendee.sheet in judged else None)
        for one in now.sittings
    ]
    return RoomBoard(now.state.is_open, now.state.released, rows, room_notes(now))


def _row(sitting: PhoneSitting, verdict: Verdict | None) -> BoardRow:
    joined = sitting.journal.refresh().joined
    visits = [visit for stretch in sitting.ahead() for visit in stretch]
    stage: Stage = "scoring" if joined else "not joined"
    stage = "on a sheet" if sitting.on_paper else "handed in" if sitting.handed_in else stage
    return BoardRow(sitting.name, stage, sum(map(sitting.is_scored, visits)), len(visits), verdict)


def room_notes(now: RoomNow) -> list[str]:
    names = [path.name for path in now.unplaced]
    problem = f"{count(len(names), 'picture or video is', 'pictures or videos are')} not shown"
    notes = [f"{problem}: {listing(names, 5)}. Begin each name with its case's ID."] * bool(names)
    for name, boxes in now.plan.indices.items() if now.plan.settings.practice else ():
        cases = {*boxes.items, *boxes.papers.excluded}
        if unknown := [case for case in boxes.papers.index.notes if case_id(case) not in cases]:
            notes.append(f"{name} has no case {listing(unknown, 5)}, so your note on it is not shown.")
    return notes


def spreads(now: RoomNow, case: str) -> list[CaseSpread]:
    """In practice only: the first answers that were given for good, with no names."""
    if not now.plan.settings.practice:
        return []
    answers = [
        one.values(visit)
        for one in now.sittings
        for stretch in one.plan.stretches(one.trainee, one.attendee)
        for visit in stretch
        if (visit.case, visit.round) == (case, 1) and visit.key in one.journal.refresh().locked
    ]
    found = []
    for group in (group for one in now.plan.indices.values() for group in one.groups.get(case, ())):
        if group.constant is not None:
            totals = (group.total(own) for own in answers)
            found.append(CaseSpread(group.title, _counted([total for total in totals if total is not None])))
        for box in group.boxes if group.constant is None else ():
            given = [own[box.name] for own in answers if own.get(box.name)]
            grades = [(grade, given.count(grade)) for grade in box.choices]
            found.append(CaseSpread(box.label, grades or _counted(list(map(float, given)))))
    return found


def _counted(scores: list[float]) -> list[tuple[str, int]]:
    return [(exact(score), times) for score, times in sorted(Counter(scores).items())]
