"""Raters' confusion tables, and the coefficients and intervals that follow from them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from calib.agreement.coefficients import (
    Z_95,
    Coefficients,
    gwet_scale,
    ratio,
    room_above_chance,
    rounded,
    with_intervals,
)
from calib.arrays import Bools, Floats, Ints

MISSING = -1


@dataclass(frozen=True)
class ConfusionTables:
    counts: Ints  # [raters, standard's category, rater's category]
    cells: Ints  # [raters, cases, items]: where in `counts`, flattened, each rating fell, or MISSING

    @classmethod
    def of(cls, standard: ArrayLike, ratings: ArrayLike, q: int, items: int) -> "ConfusionTables":
        truth, given = np.broadcast_arrays(
            np.asarray(standard, np.int64), np.atleast_2d(ratings).astype(np.int64)
        )
        if max(truth.max(initial=0), given.max(initial=0)) >= q:
            raise ValueError(f"Positions must be below the number of categories, {q}.")
        raters, both = len(given), (truth > MISSING) & (given > MISSING)
        cells = np.where(both, (np.arange(raters)[:, None] * q + truth) * q + given, MISSING)
        counts = np.bincount(cells[both], minlength=raters * q * q)
        return cls(counts.reshape(raters, q, q), cells.reshape(raters, given.shape[1] // items, items))

    @cached_property
    def n(self) -> Ints:
        return self.counts.sum(axis=(1, 2))

    @cached_property
    def shares(self) -> Floats:
        return ratio(self.counts, self.n[:, None, None])

    def count(self, cells: Bools) -> Ints:
        return self.counts[:, cells].sum(axis=1)

    def share(self, hits: Bools, among: Bools) -> Floats:
        return ratio(self.count(hits & among), self.count(among))

    def case_sums(self, values: ArrayLike) -> Floats:
        """[raters, cases]: a value for each cell of the table, added up over each case's ratings."""
        flat = np.broadcast_to(values, self.counts.shape).ravel()
        return np.where(self.cells == MISSING, 0, flat[self.cells]).sum(axis=2)

    def variance_of_sum(self, influence: Floats) -> Floats:
        """For values that sum to 0 over a rater's ratings. Cases are independent; their items need not be."""
        return (self.case_sums(influence) ** 2).sum(axis=1)


def cohen_kappa(tables: ConfusionTables, credit: Floats) -> Coefficients:
    """With the non-null variance of Fleiss, Cohen & Everitt (1969)."""
    rows, columns = tables.shares.sum(axis=2), tables.shares.sum(axis=1)
    by_row, by_column = columns @ credit, rows @ credit
    return _corrected(tables, credit, (rows * by_row).sum(axis=1), by_row, by_column)


def gwet_ac(tables: ConfusionTables, credit: Floats) -> Coefficients:
    """AC1, or AC2 under weights (Gwet 2008), with the variance divided by n."""
    prevalence = (tables.shares.sum(axis=2) + tables.shares.sum(axis=1)) / 2
    by_category = gwet_scale(credit) * (1 - prevalence)
    return _corrected(tables, credit, (prevalence * by_category).sum(axis=1), by_category, by_category)


def share_interval(tables: ConfusionTables, hits: Bools, among: Bools) -> Floats:
    """[raters, 2]: Wilson's score interval, on fewer ratings where a case's items go wrong together."""
    share, n = tables.share(hits, among), tables.count(among)
    clustered = tables.variance_of_sum((hits - share[:, None, None]) * among)
    design_effect = np.fmax(rounded(ratio(clustered, n * share * (1 - share))), 1)
    return wilson_interval(share, ratio(n, design_effect))


def wilson_interval(share: Floats | float, n: Floats | float) -> Floats:
    """[shares, 2], at 95%."""
    pull = ratio(Z_95**2, n)
    centre = (share + pull / 2) / (1 + pull)
    half = np.sqrt(pull * (share * (1 - share) + pull / 4)) / (1 + pull)
    return rounded(np.column_stack([centre - half, centre + half]))


def _corrected(
    tables: ConfusionTables, credit: Floats, chance: Floats, by_row: Floats, by_column: Floats
) -> Coefficients:
    """(observed − chance) / (1 − chance) and its delta-method variance.

    A rating in cell (i, j) moves the chance agreement by by_row[i] + by_column[j].
    """
    room = room_above_chance(chance)
    value = (np.einsum("rij,ij->r", tables.shares, credit) - chance) / room
    influence = credit - (1 - value)[:, None, None] * (by_row[:, :, None] + by_column[:, None, :])
    influence -= np.einsum("rij,rij->r", tables.shares, influence)[:, None, None]
    return with_intervals(value, tables.variance_of_sum(influence) / (tables.n * room) ** 2)
