"""Finding the lines of a table that were worked out from other lines, whatever they are called."""

import warnings
from collections.abc import Callable, Collection, Iterator
from functools import cached_property, partial
from math import comb
from typing import Any, NamedTuple

import numpy as np

from calib.arrays import Floats, Ints
from calib.sheets.roles.patterns import FEWEST, average, counted, typical
from calib.sheets.roles.sources import Proposal, SourceSearch
from calib.sheets.roles.subgroups import MIDDLES, MOST_LINES

PROVED, LIKELY, POSSIBLE = 1e-5, 1e-3, 4e-3  # the chance that a line of data would fit so well
MOST_PASSES = 6
TOGETHER = 1.8  # how much more raters' errors add up than unrelated ones would
UNSHARED = 0.7  # of the errors of a least or greatest, which even its nearest source lacks
COMMON = 0.05  # of all scores, for one that a rater might give throughout

EXACT: dict[str, Callable[[Floats], Any]] = {
    "mean": partial(np.nanmean, axis=0),
    "sum": partial(np.nansum, axis=0),
    "SD": partial(np.nanstd, axis=0, ddof=1),
    "population SD": partial(np.nanstd, axis=0),
    "median": typical,
    "least": np.fmin.reduce,
    "greatest": np.fmax.reduce,
    "count": lambda lines: counted(lines.T).astype(np.float64),
    "difference": lambda lines: lines[0] - lines[1],
    "absolute difference": lambda lines: np.abs(lines[0] - lines[1]),
}
PICKED = ("median", "least", "greatest")
WITHIN_THE_SCALE = ("mean", *PICKED)


class Derivation(NamedTuple):
    kind: str  # a key of EXACT
    sources: tuple[int, ...]
    chance: float  # that a line of data would fit some such formula as well
    plain: bool  # it is made from all the lines before it, or is a difference, and equals no other line


def derivations(
    values: Floats, targets: Collection[int], anchors: Collection[int] = (), strangers: Collection[int] = ()
) -> dict[int, Derivation]:
    """How each of `targets` follows from other lines, if it does.

    `anchors` are lines like the standard, and `strangers` those that are unlike the rest, or copies.
    """
    found: dict[int, Derivation] = {}
    left, targets, strangers = np.arange(len(values)), set(targets), set(strangers)
    # What one pass finds may have stood among the lines that another was made from.
    for _ in range(MOST_PASSES):
        if len(left) < 3 or not values.size or targets.isdisjoint(left.tolist()):
            break
        lines = list(enumerate(left.tolist()))
        among = [{at for at, line in lines if line in some} for some in (targets, set(anchors), strangers)]
        for at, one in _one_pass(values[left], *among).items():
            placed = one._replace(sources=tuple(left[list(one.sources)].tolist()))
            found[int(left[at])] = min(found.get(int(left[at]), placed), placed, key=_weakness)
        sure, likely = ({at for at, one in found.items() if one.chance < bar} for bar in (PROVED, POSSIBLE))
        if not (gone := (strangers | sure) & set(left.tolist()) or likely & set(left.tolist())):
            break
        left = np.setdiff1d(left, list(gone))
    return found


def _weakness(one: Derivation) -> tuple[bool, float]:
    return one.chance >= POSSIBLE and not one.plain, one.chance


def _one_pass(
    values: Floats, targets: Collection[int], anchors: Collection[int], strangers: Collection[int]
) -> dict[int, Derivation]:
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore", RuntimeWarning)  # of positions with nothing in them
        search = _Search(values, targets, anchors)
        if not len(search.targets):
            return {}
        found = search.best(search.usual(), scattered=False)
        # The slow search waits for the pass in which nothing else is left to find.
        if not strangers and all(one.chance >= POSSIBLE for one in found.values()):
            more = search.best(search.scattered(), scattered=True)
            found |= {at: one for at, one in more.items() if one.chance < POSSIBLE}
    # A rater is the mean of a sum and a difference that were made from that rater.
    made_from = {at: one.sources for at, one in found.items() if one.kind.endswith(("sum", "difference"))}
    return {
        at: one
        for at, one in found.items()
        if at in made_from
        or one.sources[2:]
        or not any(at in made_from.get(source, ()) for source in one.sources)
    }


class _Search(SourceSearch):
    """Checks each proposal, and weighs how much its fit proves."""

    def best(self, proposals: Iterator[Proposal], *, scattered: bool) -> dict[int, Derivation]:
        """`scattered` sources were picked from all subsets, so their fit proves less."""
        found: dict[int, Derivation] = {}
        for target, kind, sources in proposals:
            if (target not in found or found[target].chance >= PROVED) and self.holds(target, kind, sources):
                one = self.weigh(target, kind, sources, scattered)
                found[target] = min(found.get(target, one), one, key=_weakness)
        return found

    def holds(self, target: int, kind: str, sources: Ints) -> bool:
        line, lines = self.values[target], self.values[sources]
        gaps = np.abs(EXACT[kind](lines) - line)
        rounded = self.slack[sources][self.places[sources] > self.places.min()].max(initial=0)
        if (gaps > self.slack[target] + rounded).any() or counted(gaps) < 0.8 * counted(line):
            return False
        if len(sources) > 2 or not kind.endswith(("sum", "difference")):
            return True
        # Where A - B is C, A is also B + C. The one that was worked out is the one unlike the other two.
        return bool(average(np.abs(lines[0] - lines[1])) < average(np.abs(lines - line)).min())

    def weigh(self, target: int, kind: str, sources: Ints, scattered: bool) -> Derivation:
        """A rater hits the formula about as often as the line that comes nearest to it does."""
        line, size = self.values[target], len(self.values)
        count = int(counted(line))
        result = EXACT[kind](self.values[sources])
        gaps = np.abs(self.values - result)
        hits = ((gaps <= self.slack[target]) & ~np.isnan(line)).sum(axis=1)
        peers = np.setdiff1d(sources, self.anchors)
        finer = self.places[target] > self.places[sources].max()
        rate = (hits[sources].max() + 1) / (count + 2)
        chance = max(rate / 10, 0.01) ** count if finer else max(rate, 0.15) ** count
        spare = set(range(size)) - {target, *sources, *self.anchors}
        usual = all(at > max(sources) for at in spare) and target > max(sources)
        run = not any(min(sources) < at < max(sources) for at in spare) and len(peers) > 2
        tries = 2 + len(spare) if usual and len(peers) > 1 else size * (1 + len(spare)) ** (1 if run else 2)
        any_set = max(tries, size * comb(size - 1, len(sources)))
        tries = any_set if scattered else tries
        chance *= tries
        if kind in MIDDLES and len(peers) > 1:
            # The middle of a room is often just the standard, as a flawless trainee is too: never proof.
            among_peers = ((np.sort(hits[peers])[-1] + 1) / (count + 2)) ** count
            chance = min(chance, max(among_peers * tries, PROVED))
        if scattered and len(peers) > FEWEST and self._stands_out(target):
            chance = min(chance, LIKELY)
        if kind in PICKED and hits.max(initial=0, where=np.arange(size) != target) < count:
            chance = min(chance, max(self._by_luck(target, sources) ** count * tries, PROVED))
        lacking = count - hits[sources].max()  # where the nearest source differs
        if kind in WITHIN_THE_SCALE and lacking and (kind in MIDDLES or not self._harshest(target, lacking)):
            same_slips = self._same_slips(target, result) * (tries if run or usual else any_set)
            chance = min(chance, max(same_slips, PROVED))
        if kind in WITHIN_THE_SCALE and not (usual or finer):  # it is like a rater, and stands among them
            chance = max(chance, PROVED)
        if np.nanmin(line) == np.nanmax(line) and (self.values[sources] == np.nanmin(line)).mean() > COMMON:
            # An examiner who finds every tooth sound is also the difference between two who agree.
            chance = max(chance, PROVED)
        whole = usual or (target == 0 and len(spare) < 2) or kind.endswith("difference")
        return Derivation(
            kind, tuple(map(int, sources)), float(chance), bool(whole and hits[sources].max() < count)
        )

    def _harshest(self, target: int, lacking: int) -> bool:
        """Where the room errs on the same borderline cases, its harshest rater is the least of all."""
        errors = np.nan_to_num(np.sign(self.values - self.truth))
        others = np.delete(errors, target, axis=0)
        borderline = (others.sum(axis=0) ** 2).sum() > TOGETHER * np.abs(others).sum()
        return bool(borderline and lacking <= UNSHARED * np.abs(errors[target]).sum())

    @cached_property
    def truth(self) -> Floats:
        return self.values[self.anchors[0]] if self.anchors else self.middle

    def _stands_out(self, target: int) -> bool:
        """A large group's middle is far nearer to the room's than any rater comes."""
        return bool(self.off_middle[target] < 0.7 * np.delete(self.off_middle, [target, *self.anchors]).min())

    def _by_luck(self, target: int, sources: Ints) -> float:
        """How often one rater gives another's very score.

        A least, greatest or median is picked from its sources, so how often they hit it says nothing of luck.
        """
        line, lines = self.values[target], self.values[sources[:MOST_LINES]]
        if (np.abs(self.truth - line) > 0).sum() < FEWEST:
            return 1.0  # a good rater hits the standard far more often than the others hit each other
        equal = np.triu((lines[:, None] == lines).sum(axis=2), 1)
        return max(float(equal.max() + 1) / (int(counted(line)) + 2), 0.15)

    def _same_slips(self, target: int, result: Floats) -> float:
        """That a rater would differ from the room just where and as this line does. Hard cases draw slips."""
        # Where the result lies halfway between two scores, either fits it.
        line = np.where(np.abs(self.values[target] - result) < 0.49, self.values[target], np.nan)
        slips = np.abs(line - self.middle) > 0.5
        rate = slips.sum() / max(int(counted(line)), 1)
        if slips.sum() < FEWEST or rate > 0.7:
            return 1.0
        shares = ((self.values[:, slips] == line[slips]).sum(axis=0) + 0.5) / (len(self.values) + 1)
        return float(np.maximum(shares, rate / 2).prod() * (1 - rate) ** (counted(line) - slips.sum()))
