"""Finding the lines of a table that were worked out from other lines, whatever they are called.

Many sets of lines are tried on a few positions at once, and the few that survive are checked in full.
The number of sets is bounded, so the work grows in step with the table.
"""

import warnings
from collections.abc import Callable, Collection, Iterator
from functools import cache, partial
from math import comb
from typing import Any, NamedTuple

import numpy as np

from calib.arrays import Bools, Floats, Ints
from calib.sheets.roles.patterns import FEWEST, average, counted, decimals, typical
from calib.sheets.roles.subgroups import MOST_LINES, subgroups

PROVED, POSSIBLE = 1e-5, 4e-3  # the chance that a line of data would fit so well
MOST_TARGETS, MOST_LEFT_OUT, MOST_CHECKED, MOST_PAIRED = 40, 9, 5, 2500
MOST_PASSES = 6
COMMON = 0.05  # of all scores, for one that a rater might give throughout
FIRST_LOOK, SECOND_LOOK = 8, 60  # positions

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
MIDDLES = ("mean", "median")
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
    left, strangers = np.arange(len(values)), set(strangers)
    # What one pass finds may have stood among the lines that another was made from.
    for _ in range(MOST_PASSES):
        if len(left) < 3 or not values.size or not set(targets) & set(left.tolist()):
            break
        among = [np.flatnonzero(np.isin(left, list(some))).tolist() for some in (targets, anchors, strangers)]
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
        found = search.best(search.proposals(), scattered=False)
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


class _Search:
    def __init__(self, values: Floats, targets: Collection[int], anchors: Collection[int]) -> None:
        self.values, self.anchors = values, sorted(anchors)
        self.places = decimals(values)
        self.slack = 0.5 * 10.0**-self.places + 1e-9
        self.every = np.intersect1d(np.flatnonzero(counted(values)), list(targets)).astype(np.int64)
        # Summaries lie at the ends of a table, or are nearer to its middle than any rater, or further off.
        self.middle = typical(values)
        self.off_middle = average(np.abs(values - self.middle))
        by_gap = np.argsort(self.off_middle, kind="stable")
        ends = np.arange(len(values))
        turns = np.column_stack([by_gap, ends[::-1], by_gap[::-1], ends]).ravel()
        self.odd = list(dict.fromkeys([*self.anchors[:2], *turns.tolist()]))
        wanted = set(self.every.tolist())
        self.targets = np.array([at for at in self.odd if at in wanted][:MOST_TARGETS], dtype=np.int64)
        # The lines between two odd ones are in or out of every set together, so they are added up once.
        marked = np.array([*self.odd[:MOST_LINES], *self.targets, *self.anchors], dtype=np.int64)
        self.starts = np.setdiff1d([0, *marked, *(marked + 1)], len(values))
        self.part = self._positions(SECOND_LOOK)

    def _positions(self, most: int) -> Floats:
        fullest = np.argsort(-counted(self.values.T), kind="stable")[: 4 * most]
        return self.values[:, fullest[:: -(-len(fullest) // most)]]

    def _sets(self) -> Bools:
        """All the lines but a few odd ones or any one other, and the runs of neighbours."""
        size, odd = len(self.values), self.odd[:MOST_LEFT_OUT]
        some = np.ones((2 ** len(odd), size), dtype=np.bool_)
        some[:, odd] = _choices(len(odd))
        if size <= MOST_LEFT_OUT:
            return some[some.sum(axis=1) > 1]
        lines = np.arange(size)
        but_one = lines != self.targets[:, None]
        edges = np.unique([0, size, *self.odd[:MOST_TARGETS], *(self.targets + 1)])
        lines, edges = lines.astype(np.int32), edges.astype(np.int32)
        starts, ends = (edges[at] for at in np.triu_indices(len(edges), 1))
        runs = (lines >= starts[:, None]) & (lines < ends[:, None])
        sets = np.vstack([but_one, but_one & ~np.isin(lines, self.anchors), some, runs])
        return sets[sets[:, self.starts] @ np.diff(self.starts, append=size) > 1]

    def proposals(self) -> Iterator[tuple[int, str, Ints]]:
        sets, first = self._sets(), self._positions(FIRST_LOOK)
        for kind, fits in self._fitting(sets, first, self.targets):
            for column in np.flatnonzero(fits.any(axis=0)):
                yield from self._simplest(int(self.targets[column]), kind, sets[fits[:, column]])
        yield from self._extremes(self.part)
        yield from self._differences(first)

    def scattered(self) -> Iterator[tuple[int, str, Ints]]:
        for target, kind, rounds in subgroups(self.part, self.every, self.slack):
            fitting = (list(self._simplest(target, kind, sets)) for sets in rounds)
            yield from next(filter(None, fitting), ())

    def _simplest(self, target: int, kind: str, sets: Bools) -> Iterator[tuple[int, str, Ints]]:
        left = sets[next(self._fitting(sets, self.part, np.array([target]), kind))[1][:, 0]]
        left[:, target] = False
        left = left[left.sum(axis=1) > 1]
        gaps = np.diff(left, axis=1).sum(axis=1) + left[:, target:].any(axis=1)
        for members in left[np.lexsort((-left.sum(axis=1), gaps))[:MOST_CHECKED]]:
            yield target, kind, np.flatnonzero(members)

    def _fitting(
        self, sets: Bools, part: Floats, targets: Ints, only: str = ""
    ) -> Iterator[tuple[str, Bools]]:
        """For each kind, whether each set could give each target at the positions in `part`."""
        members, known = sets[:, self.starts].astype(np.float64), np.nan_to_num(part)
        added = partial(np.add.reduceat, indices=self.starts, dtype=np.float64)
        count, total = members @ added(~np.isnan(part)), members @ added(known)
        written, slack, free = part[targets], self.slack[targets, None], ~sets[:, targets]
        squares = np.maximum(members @ added(known**2) - total**2 / count, 0)
        # A set may hold its own mean or median, which changes neither.
        results = {"mean": total / count, "sum": total, "count": count}
        results |= {"SD": np.sqrt(squares / (count - 1)), "population SD": np.sqrt(squares / count)}
        for kind, result in results.items():
            if only in ("", kind):
                fits = (free | (kind == "mean")) & ~(
                    np.abs(result[:, :1] - written[:, 0]) > slack[:, 0] + 1e-6
                )
                rows, columns = np.nonzero(fits)
                misses = np.abs(result[rows] - written[columns]) > slack[columns] + 1e-6
                fits[rows, columns] = ~misses.any(axis=1)
                yield kind, fits
        if only in ("", "median"):
            # Position by position, since few sets are left after the first two.
            sizes, rows = members @ np.diff(self.starts, append=len(part)), np.arange(len(sets))
            fits, weights = sizes[:, None] - ~free > 2, members.astype(np.float32)
            inside, count = (~free).astype(np.float32), count.astype(np.float32)
            for at in range(part.shape[1]):
                gaps, half = part[:, at, None] - written[:, at], (count[rows, at, None] - inside[rows]) / 2
                below, above = (
                    weights[rows] @ added(beyond, dtype=np.float32)
                    for beyond in (gaps < -slack.T, gaps > slack.T)
                )
                fits[rows] &= (np.maximum(below, above) < half) | (below == above)
                if not len(rows := rows[fits[rows].any(axis=1)]):
                    break
            yield "median", fits

    def _extremes(self, part: Floats) -> Iterator[tuple[int, str, Ints]]:
        """The least of some lines is also the least of all the lines that never fall below it."""
        gaps, slack = part - part[self.targets, None], self.slack[self.targets, None, None]
        others = np.arange(len(part)) != self.targets[:, None]
        touches, blank = (np.abs(gaps) <= slack) & others[:, :, None], np.isnan(part[self.targets])
        for kind, crosses in (("least", gaps < -slack), ("greatest", gaps > slack)):
            sets = others & ~crosses.any(axis=2)
            reached = ((touches & sets[:, :, None]).any(axis=1) | blank).all(axis=1)
            for at in np.flatnonzero(reached & (sets.sum(axis=1) > 1)):
                target, sources = int(self.targets[at]), np.flatnonzero(sets[at])
                yield target, kind, sources
                # The set may have caught another line like it, which would hide how unlikely the fit is.
                unlike = sources[np.argsort(touches[at, sources].sum(axis=1), kind="stable")]
                fewer = sources[sources < target], np.sort(unlike[:-1]), np.sort(unlike[:-2])
                gaps_at = np.flatnonzero(np.diff(sources - (sources > target)) > 1)
                run = max(np.split(sources, gaps_at + 1), key=len)
                yield from ((target, kind, some) for some in (*fewer, run) if len(some) > 1)

    def _differences(self, part: Floats) -> Iterator[tuple[int, str, Ints]]:
        size = len(part)
        targets = self.every if size <= MOST_PAIRED else self.targets
        bases = np.array(self.odd[: MOST_TARGETS if size <= MOST_TARGETS else 4])
        gaps, written = np.abs(part - part[bases, None]).reshape(-1, part.shape[1]), np.abs(part[targets])
        slack = self.slack[targets] + 0.05 * (self.places.max() > 0)  # a mean in it was rounded too
        near = ~(written > np.fmax.reduce(gaps, axis=0) + slack[:, None]).any(axis=1)
        targets, written, slack = targets[near], written[near], slack[near]
        pairs, columns = np.nonzero(np.abs(gaps[:, :1] - np.nan_to_num(written[:, 0], nan=-9)) <= slack)
        fits = ~(np.abs(gaps[pairs] - written[columns]) > slack[columns, None]).any(axis=1)
        tried: dict[int, int] = {}
        for pair, target in zip(pairs[fits].tolist(), targets[columns[fits]].tolist(), strict=True):
            both = np.array([pair % size, bases[pair // size]])
            if len({target, *both}) == 3 and tried.setdefault(target, 0) < MOST_TARGETS:
                tried[target] += 1
                yield from ((target, "difference", both), (target, "difference", both[::-1]))
                yield target, "absolute difference", both

    def best(self, proposals: Iterator[tuple[int, str, Ints]], *, scattered: bool) -> dict[int, Derivation]:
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
        if scattered and self._stands_out(target):
            chance = min(chance, PROVED)
        if kind in PICKED and hits.max(initial=0, where=np.arange(size) != target) < count:
            chance = min(chance, max(self._by_luck(target, sources) ** count * tries, PROVED))
        if kind in WITHIN_THE_SCALE and hits[sources].max() < count:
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

    def _stands_out(self, target: int) -> bool:
        """A large group's middle is far nearer to the room's than any rater comes."""
        return bool(self.off_middle[target] < 0.7 * np.delete(self.off_middle, [target, *self.anchors]).min())

    def _by_luck(self, target: int, sources: Ints) -> float:
        """How often one rater gives another's very score.

        A least, greatest or median is picked from its sources, so how often they hit it says nothing of luck.
        """
        line, lines = self.values[target], self.values[sources[:MOST_TARGETS]]
        truth = self.values[self.anchors[0]] if self.anchors else self.middle
        if (np.abs(truth - line) > 0).sum() < FEWEST:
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


@cache
def _choices(count: int) -> Bools:
    chosen: Bools = (np.arange(2**count)[:, None] >> np.arange(count)) & 1 == 0
    return chosen
