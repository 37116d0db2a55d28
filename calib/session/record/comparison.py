"""What a change to a session's files amounts to: each old and new value, and the verdicts that moved."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from calib.errors import InputError
from calib.session.assessment import assess
from calib.session.folder import Session
from calib.session.gathering import Gathered, Spot, gather
from calib.session.log import Log
from calib.session.record.values import changed_values
from calib.session.results import Assessment
from calib.session.settings import SETTINGS_FILE, SHARED_WITH_INDICES, Settings, parse_settings

DECIDING = ("names", "method_version", *SHARED_WITH_INDICES)
Written = dict[tuple[str, str], dict[Spot, str]]  # by whose, and index


@dataclass(frozen=True)
class Version:
    """A session at one moment, read as far as it can be."""

    session: Session
    known: Assessment | None = None  # if it was judged already

    @cached_property
    def outcome(self) -> Assessment | InputError:
        try:
            return self.known or assess(self.session)
        except InputError as error:
            return error

    @property
    def assessment(self) -> Assessment | None:
        return self.outcome if isinstance(self.outcome, Assessment) else None

    @cached_property
    def gathered(self) -> Gathered | None:
        """As written, with no correction laid over it."""
        with suppress(InputError):
            return gather(replace(self.session, log=Log()))
        return None

    @cached_property
    def written(self) -> Written:
        found = {}
        for name, papers in self.gathered.papers.items() if self.gathered else ():
            owners = {"the standard": papers.standard} | {t.name: own for t, own in papers.trainees.items()}
            for whose, paper in owners.items():
                texts = {
                    s: " | ".join(c.text for c in cells if not c.blank) for s, cells in paper.cells.items()
                }
                if filled := {spot: text for spot, text in texts.items() if text}:
                    found[whose, name] = filled
        return found

    @cached_property
    def settings(self) -> Settings:
        """As the file has them, without what a run fills in."""
        return parse_settings(self.session.files.get(SETTINGS_FILE, b""), self.session.log.method_version)

    @property
    def indices(self) -> set[str]:
        return set(self.gathered.papers if self.gathered else ())

    @property
    def roster(self) -> dict[str, Any]:
        people = self.gathered.people.everyone if self.gathered else ()
        return {t.name: {"listed": True, "ID": t.id, "indices": t.indices} for t in people if t.listed}


@dataclass(frozen=True)
class EditComparison:
    before: Version
    after: Version

    @cached_property
    def files(self) -> list[str]:
        old, new = self.before.session.files, self.after.session.files
        return [name for name in old | new if old.get(name) != new.get(name)]

    @cached_property
    def settings(self) -> list[tuple[tuple[str, ...], str, str]]:
        old, new = self.before.settings, self.after.settings
        # An index that the sheets brought is not added by giving it a rule.
        kept = self.before.indices & self.after.indices if old.index.keys() != new.index.keys() else set()
        return list(changed_values(_spelled_out(old, new, kept), _spelled_out(new, old, kept)))

    @cached_property
    def values(self) -> list[str]:
        lines = [f"{'.'.join(path)}: {old} → {new}" for path, old, new in self.settings]
        if self.files != [SETTINGS_FILE] and self.before.gathered and self.after.gathered:
            lines += [*self._roster(), *self._scores()]
        return lines

    def _roster(self) -> Iterator[str]:
        old, new = self.before.roster, self.after.roster
        for (name, key), was, now in changed_values(old, new):
            if key == "listed":
                yield f"{name} is {'put on' if name in new else 'taken off'} the roster"
            else:
                yield f"{name}'s {key}: {was} → {now}"

    def _scores(self) -> Iterator[str]:
        old, new = self.before.written, self.after.written
        for key in old | new:
            whose, index = key
            if key not in old or key not in new:
                yield f"{whose}'s {index} scores are {'new' if key in new else 'gone'}"
                continue
            for spot in old[key] | new[key]:
                if (was := old[key].get(spot, "blank")) != (now := new[key].get(spot, "blank")):
                    yield f"{whose}'s {index} score for {spot}: {was} → {now}"

    @cached_property
    def moved(self) -> list[str]:
        before, after = self.before.assessment, self.after.assessment
        return moved_verdicts(before, after) if before and after else []

    @property
    def can_change_verdicts(self) -> bool:
        """Trainees have handed in scores, and a score, a rule for them or who is who has changed."""
        old = self.before.written
        sat = {index for whose, index in old if whose != "the standard"}
        if not sat:
            return False
        if any(p[0] in DECIDING or (p[0] == "index" and p[1] in sat) for p, _, _ in self.settings):
            return True
        new = self.after.written
        return any(not own.items() <= new.get(key, {}).items() for key, own in old.items() if key[1] in sat)


def moved_verdicts(before: Assessment, after: Assessment) -> list[str]:
    """Of those who had scores or a ruling before, under whatever name they go by now."""
    now = {result.trainee: result.indices for result in after.trainees}
    earlier, moved = {result.name: result.indices for result in before.trainees}, []
    for result in before.trainees:
        person = after.people.find(result.name) or after.people.find(result.trainee.id or "")
        for name, one in ((name, one) for name, one in result.indices.items() if one.sat or one.ruling):
            later = now[person].get(name) if person else None
            verdict = later.verdict if later else "no verdict"
            if person and person.name != result.name and person.name in earlier:
                own = earlier[person.name].get(name)
                if (was := own.verdict if own else "no verdict") != verdict:
                    moved.append(f"{person.name} on {name}, from {was} to {verdict}, as {result.name}")
            elif verdict != one.verdict:
                moved.append(f"{result.name} on {name}, from {one.verdict} to {verdict}")
    return moved


def _spelled_out(settings: Settings, other: Settings, kept: set[str]) -> dict[str, Any]:
    """With a rule's defaults wherever the other version has that index too, so that both values show."""
    known, both = settings.known_indices(), other.known_indices()
    shared = [key for key in SHARED_WITH_INDICES if getattr(settings, key) != getattr(other, key)]
    rules = {
        name: known[name].model_dump(exclude_defaults=name not in both, exclude=set(shared))
        for name in settings.index | other.index
        if name in known
    }
    return settings.model_dump() | {"indices": sorted({*settings.index, *kept}), "index": rules}
