"""Proposing the lines from which another may have been worked out. A proposal is still to be checked in full.

Many sets of lines are tried at the few positions where the target is most unlike the rest, and those that
survive at more. The number of sets is bounded, so the work grows in step with the table.
"""

from collections.abc import Collection, Iterator
from functools import cache, cached_property

import numpy as np

from calib.arrays import Bools, Floats, Ints
from calib.sheets.roles.patterns import average, counted, decimals, typical
from calib.sheets.roles.subgroups import MOST_LINES, Subgroups

MOST_ODD = 20  # lines that are tried as summaries in one pass over a large table
MOST_LEFT_OUT, MOST_CHECKED, MOST_PAIRED = 9, 5, 2500
FIRST_LOOK, SECOND_LOOK = 4, 60  # positions
DOUBT = 1.5  # the usual sets are quick to try, so they get the benefit of it
Proposal = tuple[int, str, Ints]  # a target, a kind of formula, and its sources


class SourceSearch:
    def __init__(self, values: Floats, targets: Collection[int], anchors: Collection[int]) -> None:
        size = len(values)
        self.values, self.anchors = values, sorted(anchors)
        self.places = decimals(values)
        self.slack = 0.5 * 10.0**-self.places + 1e-9
        self.every = np.array(
            [at for at in np.flatnonzero(counted(values)).tolist() if at in targets], np.int64
        )
        # Summaries lie at the ends of a table, or are nearer to its middle than any rater, or further off.
        self.middle = typical(values)
        self.off_middle = average(np.abs(values - self.middle))
        by_gap, ends = np.argsort(self.off_middle, kind="stable"), np.arange(size)
        turns = np.column_stack([by_gap, ends[::-1], by_gap[::-1], ends]).ravel()
        odd, wanted = list(dict.fromkeys([*self.anchors[:2], *turns.tolist()])), set(self.every.tolist())
        most = size if size <= MOST_LINES else MOST_ODD
        self.odd, self.targets = odd[:most], np.array([at for at in odd if at in wanted][:most], np.int64)
        # The lines between two odd ones are in or out of every set together, so sets are of such stretches.
        marked = {*self.odd, *self.targets.tolist(), *self.anchors}
        self.starts = np.array(sorted({0, *marked, *(at + 1 for at in marked)} - {size}))
        self.widths = np.diff(self.starts, append=size)
        fullest = np.argsort(-counted(values.T), kind="stable")[: 4 * SECOND_LOOK]
        positions = fullest[:: -(-len(fullest) // SECOND_LOOK)]
        self.part, self.part_middle = values[:, positions], self.middle[positions]

    def usual(self) -> Iterator[Proposal]:
        """From all the lines but a few, a run of neighbours, or a pair."""
        off = np.nan_to_num(np.abs(self.part[self.targets] - self.part_middle), nan=-1)
        telling = np.argsort(-off, axis=1, kind="stable")[:, :FIRST_LOOK]
        for kind, possible in self._possible().items():
            targets = self.targets[possible]
            fits = self._fitting(kind, targets, telling[possible], self._sets) if len(targets) else ()
            for target, own in zip(targets.tolist(), fits, strict=True):
                if own.any():
                    yield from self._simplest(target, kind, self._sets[own])
        yield from self._extremes()
        yield from self._differences()

    def scattered(self) -> Iterator[Proposal]:
        """From any lines at all."""
        for target, kind, rounds in self._subgroups.searches():
            fitting = (list(self._simplest(target, kind, sets.astype(np.float64))) for sets in rounds)
            yield from next(filter(None, fitting), ())

    @cached_property
    def _subgroups(self) -> Subgroups:
        return Subgroups(self.part, self.targets, self.slack)

    def _possible(self) -> dict[str, Bools]:
        """For each kind, the targets that are not plainly ruled out."""
        part, slack = self.part, self.slack[self.targets, None]
        lines, known = part[self.targets], np.sort(np.nan_to_num(part), axis=0)
        least_sum = np.where(known[0] < 0, np.minimum(known, 0).sum(axis=0), known[0] + known[1])
        low, high = np.fmin.reduce(part), np.fmax.reduce(part)
        varies = np.fmax.reduce(lines, axis=1) - np.fmin.reduce(lines, axis=1)
        spread = ~(lines > (high - low) / np.sqrt(2) + slack).any(axis=1)
        return {
            "mean": self._subgroups.excess["mean"] < DOUBT,
            "sum": ~(lines < least_sum - slack).any(axis=1),
            "count": varies <= np.isnan(part).any(axis=1).sum(),
            "SD": spread,
            "population SD": spread,
            "median": self._subgroups.excess["median"] < DOUBT,
        }

    @cached_property
    def _sets(self) -> Floats:
        """Sets by stretches: all lines but a few odd ones or any one other, and the runs of neighbours."""
        starts, odd = self.starts, self.odd[:MOST_LEFT_OUT]
        sets = np.ones((2 ** len(odd), len(starts)), dtype=np.bool_)
        sets[:, np.searchsorted(starts, odd)] = _choices(len(odd))
        if len(self.values) > MOST_LEFT_OUT:
            edges = np.array(sorted({0, len(self.values), *self.odd, *(self.targets + 1).tolist()}))
            first, last = (edges[at, None] for at in np.triu_indices(len(edges), 1))
            but_one, runs = starts != self.targets[:, None], (starts >= first) & (starts < last)
            sets = np.vstack([but_one, but_one & ~np.isin(starts, self.anchors), sets, runs])
        members: Floats = sets[sets @ self.widths > 1].astype(np.float64)
        return members

    def _simplest(self, target: int, kind: str, sets: Floats) -> Iterator[Proposal]:
        fits = self._fitting(kind, np.array([target]), np.arange(self.part.shape[1])[None], sets)[0]
        if not fits.any():
            return
        left = np.repeat(sets[fits] > 0, self.widths, axis=1)
        left[:, target] = False
        left = left[left.sum(axis=1) > 1 + (kind == "median")]
        gaps = np.diff(left, axis=1).sum(axis=1) + left[:, target:].any(axis=1)
        for members in left[np.lexsort((-left.sum(axis=1), gaps))[:MOST_CHECKED]]:
            yield target, kind, np.flatnonzero(members)

    def _fitting(self, kind: str, targets: Ints, positions: Ints, sets: Floats) -> Bools:
        """Targets by sets: whether the set, less the target, could give it at the target's `positions`."""
        lines = self.part.T[positions.T]  # positions by targets by lines
        own = np.s_[:, np.arange(len(targets)), targets]
        written, slack = lines[own][:, :, None], self.slack[targets, None] + 1e-6
        lines[own] = np.nan

        def total(terms: Floats | Bools) -> Floats:
            stretches = np.add.reduceat(np.where(given, terms, 0.0), self.starts, axis=2)
            return (stretches.reshape(-1, len(self.starts)) @ sets.T).reshape(*terms.shape[:2], -1)

        gaps, given = lines - written, ~np.isnan(lines)
        if kind == "median":
            ties = np.abs(gaps) <= slack
            balance = np.abs(total(np.sign(gaps) * ~ties))
            misses = (balance >= total(ties)) & (balance > 0)
        elif kind == "mean":
            misses = np.abs(total(gaps)) > total(given * slack)
        elif kind in ("sum", "count"):
            misses = np.abs(total(lines if kind == "sum" else given) - written) > slack
        else:
            count = total(given)
            squares = np.maximum(total(lines**2) - total(lines) ** 2 / count, 0)
            misses = np.abs(np.sqrt(squares / (count - (kind == "SD"))) - written) > slack
        return np.asarray(~misses.any(axis=0))

    def _extremes(self) -> Iterator[Proposal]:
        """The least of some lines is also the least of all the lines that never fall below it."""
        part = self.part
        gaps, slack = part - part[self.targets, None], self.slack[self.targets, None, None]
        others = np.arange(len(part)) != self.targets[:, None]
        for kind, crosses in (("least", gaps < -slack), ("greatest", gaps > slack)):
            sets = others & ~crosses.any(axis=2)
            for at in np.flatnonzero(sets.sum(axis=1) > 1):
                target, sources = int(self.targets[at]), np.flatnonzero(sets[at])
                touches = np.abs(gaps[at, sources]) <= slack[at]
                if not (touches.any(axis=0) | np.isnan(part[target])).all():
                    continue
                yield target, kind, sources
                # The set may have caught another line like it, which would hide how unlikely the fit is.
                unlike = sources[np.argsort(touches.sum(axis=1), kind="stable")]
                fewer = sources[sources < target], np.sort(unlike[:-1]), np.sort(unlike[:-2])
                gaps_at = np.flatnonzero(np.diff(sources - (sources > target)) > 1)
                run = max(np.split(sources, gaps_at + 1), key=len)
                yield from ((target, kind, some) for some in (*fewer, run) if len(some) > 1)

    def _differences(self) -> Iterator[Proposal]:
        part, size = self.part[:, :: -(-self.part.shape[1] // (2 * FIRST_LOOK))], len(self.part)
        targets = self.every if size <= MOST_PAIRED else self.targets
        bases = np.array(self.odd[: size if size <= MOST_LINES else 4])
        written = np.abs(part[targets])
        slack = self.slack[targets] + 0.05 * (self.places.max() > 0)  # a mean in it was rounded too
        near = ~(written > np.fmax.reduce(part) - np.fmin.reduce(part) + slack[:, None]).any(axis=1)
        if not near.any():
            return
        targets, written, slack = targets[near], written[near], slack[near]
        gaps = np.abs(part - part[bases, None]).reshape(-1, part.shape[1])
        pairs, columns = np.nonzero(np.abs(gaps[:, :1] - np.nan_to_num(written[:, 0], nan=-9)) <= slack)
        fits = ~(np.abs(gaps[pairs] - written[columns]) > slack[columns, None]).any(axis=1)
        tried: dict[int, int] = {}
        for pair, target in zip(pairs[fits].tolist(), targets[columns[fits]].tolist(), strict=True):
            both = np.array([pair % size, bases[pair // size]])
            if len({target, *both}) == 3 and tried.setdefault(target, 0) < MOST_LINES:
                tried[target] += 1
                yield from ((target, "difference", both), (target, "difference", both[::-1]))
                yield target, "absolute difference", both


@cache
def _choices(count: int) -> Bools:
    chosen: Bools = (np.arange(2**count)[:, None] >> np.arange(count)) & 1 == 0
    return chosen
