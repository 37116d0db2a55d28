"""How the rules and the standard changed from course to course."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from calib.archive.programme.courses import HeldCourse, Marked
from calib.session.indices import Index
from calib.session.record.values import differences

ONLY_WORDS = {"title", "aliases", "advice", "notes", "unit"}  # no verdict rests on these
# Case 1 of a practice set is not case 1 of the test. Most cases of one set keep their standard.
SAME_SET = 2 / 3


@dataclass(frozen=True)
class ChangeBetween:
    index: str
    case: str | None  # None for a change of rule
    setting: str
    old: Any
    new: Any
    earlier: str  # the courses before and after
    course: str


@dataclass
class CaseSet:
    """The cases that several courses share, with the latest standard of each."""

    index: str
    number: int
    uses: list[tuple[HeldCourse, Marked]] = field(default_factory=list)
    latest: dict[str, tuple[HeldCourse, dict[str, float | str]]] = field(default_factory=dict)

    def fits(self, marked: Marked) -> bool:
        same = [own == self.latest[case][1] for case, own in marked.standard.items() if case in self.latest]
        return len(same) < 3 or sum(same) >= SAME_SET * len(same)

    def add(self, course: HeldCourse, marked: Marked) -> Iterator[ChangeBetween]:
        self.uses.append((course, marked))
        for case, new in marked.standard.items():
            earlier, old = self.latest.get(case, (course, new))
            self.latest[case] = course, new
            for item in (item for item in old | new if old.get(item) != new.get(item)):
                setting = f"standard.{item}" if item else "standard"
                yield ChangeBetween(
                    self.index, case, setting, old.get(item), new.get(item), earlier.name, course.name
                )


def follow(courses: Sequence[HeldCourse]) -> tuple[list[CaseSet], list[ChangeBetween]]:
    """`courses` are in order of time. A practice's own rules and cases are no change."""
    sets: list[CaseSet] = []
    changes: list[ChangeBetween] = []
    last_test: dict[str, HeldCourse] = {}
    last_set: dict[str, CaseSet] = {}
    for course in courses:
        for name, rule in () if course.practice else course.rules.items():
            earlier = last_test.get(name, course)
            changes += (
                ChangeBetween(name, None, *change, earlier.name, course.name)
                for change in _differing(earlier.rules[name], rule)
            )
            last_test[name] = course
        for name, marked in course.marked.items():
            own = [one for one in sets if one.index == name]
            cases = next((one for one in reversed(own) if one.fits(marked)), None)
            if cases is None:
                sets.append(cases := CaseSet(name, len(own) + 1))
            changes += cases.add(course, marked)
            if not course.practice:
                if (before := last_set.get(name, cases)) is not cases:
                    old, new = (f"set {one.number}" for one in (before, cases))
                    changes.append(
                        ChangeBetween(name, None, "cases", old, new, before.uses[-1][0].name, course.name)
                    )
                last_set[name] = cases
    return sets, changes


def _differing(old: Index, new: Index) -> Iterator[tuple[str, Any, Any]]:
    for path, was, now in differences(old.model_dump(mode="json"), new.model_dump(mode="json")):
        if ONLY_WORDS.isdisjoint(path):
            yield ".".join(path), was, now
