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
STEPS, SETS_KEPT = 24, 600
TIES = 0.3  # a line that equals the median counts for whichever side needs it
LEFT_OVER = 0.015  # the share of a usual squared gap that so few steps may fail to cancel


class Subgroups:
    def __init__(self, values: Floats, targets: Ints, slack: Floats) -> None:
        self.targets, self.products = targets, dict[str, Floats]()
        self.excess = dict.fromkeys(MIDDLES, np.zeros(len(targets)))  # above 1, it is the middle of no set
        size, positions = values.shape
        if not 3 < size <= MOST_LINES or positions < FEWEST_POSITIONS:
            return
        gaps = values - values[targets, None]
        ties = gaps == 0
        if ties.mean() ** positions > 1e-8:  # where raters often match, as on grades, some set fits by chance
            return
        gaps[np.isnan(gaps)] = 0
        products = np.vstack([_products(gaps), _products(np.sign(gaps)) - TIES * _products(ties)])
        usual = np.sort(products.diagonal(axis1=1, axis2=2))[:, size // 2]
        allowed = LEFT_OVER * usual + np.append(slack[targets] ** 2, 0 * targets)
        excess = _least_left(products, np.tile(targets, 2)) / np.maximum(allowed, 1e-12)
        self.products = dict(zip(MIDDLES, products.reshape(2, -1, size, size), strict=True))
        self.excess = dict(zip(MIDDLES, excess.reshape(2, -1), strict=True))

    def searches(self) -> Iterator[tuple[int, str, Iterator[Bools]]]:
        """A target, a kind of middle, and round after round of its likeliest sets of sources."""
        for kind, products in self.products.items():
            for at in np.argsort(self.excess[kind], kind="stable")[:MOST_SEARCHED]:
                if self.excess[kind][at] < 1:
                    yield int(self.targets[at]), kind, _likeliest_sets(products[at], self.targets[at])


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


def _likeliest_sets(products: Floats, own: int) -> Iterator[Bools]:
    """A beam search: each step takes one line into, or out of, each of the best sets so far."""
    size = len(products)
    sets, bits, seen = np.delete(np.eye(size, dtype=np.bool_), own, axis=0), 1 << np.arange(size), set[int]()
    for _ in range(size):
        cross, change = sets @ products, np.where(sets, -1, 1)
        sizes = sets.sum(axis=1)[:, None] + change
        squares = (cross * sets).sum(axis=1)[:, None] + 2 * cross * change + products.diagonal()
        rows, lines = np.nonzero((sizes > 1) & (np.arange(size) != own))
        order = np.argsort(squares[rows, lines] / sizes[rows, lines] ** 2, kind="stable")[: 6 * SETS_KEPT]
        keys = ((sets @ bits)[rows] ^ bits[lines])[order].tolist()
        if not (kept := [key for key in dict.fromkeys(keys) if key not in seen][:SETS_KEPT]):
            return
        seen.update(kept)
        yield (sets := np.array(kept)[:, None] & bits > 0)
