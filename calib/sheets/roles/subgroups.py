"""Finding the lines of which another is the mean or median, wherever they stand.

A room sorted by name scatters the morning's group among the afternoon's, and its subsets are too many to try.
But around the middle of a group, the gaps to its members cancel out. So a line is searched only if
gaps to others can be made to cancel, which is quick to see and rare for a real rater.
"""

from collections.abc import Iterator

import numpy as np

from calib.arrays import Bools, Floats, Ints

MIDDLES = ("mean", "median")
MOST_LINES, FEWEST_POSITIONS, MOST_SEARCHED = 50, 16, 3
STEPS, SETS_KEPT = 24, 400
TIES = 0.3  # a line that equals the median counts for whichever side needs it
LEFT_OVER = 0.015  # the share of a usual squared gap that so few steps may fail to cancel


class Subgroups:
    def __init__(self, values: Floats, targets: Ints, slack: Floats) -> None:
        self.values, self.targets, self.slack = values, targets, slack
        self.excess = dict.fromkeys(MIDDLES, np.zeros(len(targets)))  # above 1, it is the middle of no set
        size, positions = values.shape
        self.searchable = 3 < size <= MOST_LINES and positions >= FEWEST_POSITIONS
        if self.searchable:
            gaps = values - values[targets, None]
            # Where raters often match, as on grades, one of so many sets fits by chance.
            self.searchable = (gaps == 0).mean() ** positions * 2**size < 1e-6
        if self.searchable:
            ties, gaps = gaps == 0, np.where(np.isnan(gaps), 0, gaps)
            products = np.vstack([_products(gaps), _products(np.sign(gaps)) - TIES * _products(ties)])
            usual = np.sort(products.diagonal(axis1=1, axis2=2))[:, size // 2]
            allowed = LEFT_OVER * usual + np.append(0.7 * slack[targets] ** 2, 0 * targets)
            excess = _least_left(products, np.tile(targets, 2)) / np.maximum(allowed, 1e-12)
            self.excess = dict(zip(MIDDLES, excess.reshape(2, -1), strict=True))

    def searches(self) -> Iterator[tuple[int, str, Iterator[Bools]]]:
        """A target, a kind of middle, and round after round of its likeliest sets of sources."""
        for kind, excess in self.excess.items() if self.searchable else ():
            likeliest = np.argsort(excess, kind="stable")[:MOST_SEARCHED]
            for target in self.targets[likeliest[excess[likeliest] < 1]].tolist():
                gaps, slack = self.values - self.values[target], self.slack[target]
                pull, give = (gaps, 0 * gaps + slack / 3) if kind == "mean" else (np.sign(gaps), gaps == 0)
                yield target, kind, _likeliest_sets(np.nan_to_num([pull, give]), target)


def _products(gaps: Floats | Bools) -> Floats:
    rough = gaps.astype(np.float32)
    products: Floats = rough @ rough.transpose(0, 2, 1) / gaps.shape[2]
    return products


def _least_left(products: Floats, own: Ints) -> Floats:
    """The squared mean gap that is left, if each step adds the line that cancels most. Lines may repeat."""
    rows = np.arange(len(own))
    cost = products.diagonal(axis1=1, axis2=2).copy()
    cost[rows, own] = np.inf
    added = []
    for _ in range(STEPS):
        best = cost.argmin(axis=1)
        added.append(cost[rows, best])
        cost += 2 * products[rows, best]
    left: Floats = (np.cumsum(added, axis=0).T / np.arange(1, STEPS + 1) ** 2)[:, 1:].min(axis=1)
    return left


def _likeliest_sets(terms: Floats, own: int) -> Iterator[Bools]:
    """A beam search: each step takes one line into, or out of, each of the best sets so far.

    `terms` says how far each line pulls from the target at each position, and how much pull it excuses.
    """
    size, rough = terms.shape[1], terms.astype(np.float32)
    sets, bits, seen = np.delete(np.eye(size, dtype=np.bool_), own, axis=0), 1 << np.arange(size), set[int]()
    for _ in range(size):
        change = np.where(sets, -1, 1).astype(np.float32)
        pull, give = (sets @ rough)[:, :, None] + change[:, :, None] * rough[:, None]
        sizes = sets.sum(axis=1)[:, None] + change
        misfit = (np.maximum(np.abs(pull) - give, 0) ** 2).sum(axis=2) / np.maximum(sizes, 1) ** 2
        allowed = (sizes > 1) & (np.arange(size) != own)
        keys = ((sets @ bits)[:, None] ^ bits)[allowed][np.argsort(misfit[allowed])[: 6 * SETS_KEPT]]
        if not (kept := [key for key in dict.fromkeys(keys.tolist()) if key not in seen][:SETS_KEPT]):
            return
        seen.update(kept)
        yield (sets := np.array(kept)[:, None] & bits > 0)
