"""Correlation matrices built from partial correlations (Lewandowski, Kurowicka & Joe 2009)."""

from math import isqrt
from typing import NamedTuple

import numpy as np

from calib.arrays import Floats


class Vine(NamedTuple):
    """Where each pair of domains sits in the Cholesky factor, whose cells are the rows here."""

    own_cell: Floats  # cells by pairs
    later_in_row: Floats  # cells by pairs
    diagonal: Floats  # by cell
    shapes: Floats  # by pair; with Beta(shape, shape) shares, all matrices are equally likely: LKJ(1)


def vine_of(domains: int) -> Vine:
    rows, columns = np.tril_indices(domains, -1)
    cell_row, cell_column = np.indices((domains, domains)).reshape(2, -1, 1)
    return Vine(
        own_cell=((cell_row == rows) & (cell_column == columns)).astype(float),
        later_in_row=((cell_row == rows) & (cell_column > columns)).astype(float),
        diagonal=np.eye(domains).ravel(),
        shapes=(domains - columns) / 2,
    )


class Correlations:
    """From pairs by copies of the log-odds of each share, (partial + 1) / 2."""

    def __init__(self, log_odds: Floats, vine: Vine) -> None:
        self.vine, self.partials = vine, np.tanh(log_odds / 2)
        self.log_rest = -2 * np.log(np.cosh(log_odds / 2))  # of 1 − partial²
        self.unexplained = np.exp(vine.later_in_row @ self.log_rest / 2)
        self.cells = (vine.own_cell @ self.partials + vine.diagonal[:, None]) * self.unexplained
        domains = isqrt(len(self.cells))
        self.cholesky = self.cells.reshape(domains, domains, -1)
        self.matrices: Floats = np.einsum("ikc,jkc->ijc", self.cholesky, self.cholesky)

    def log_prior(self) -> tuple[Floats, Floats]:
        """Less its constant, and its gradient in the log-odds."""
        return self.vine.shapes @ self.log_rest, -self.vine.shapes[:, None] * self.partials

    def by_log_odds(self, by_matrix: Floats) -> Floats:
        """The chain rule, from a symmetric gradient in the matrices."""
        by_cell = np.einsum("ijc,jkc->ikc", by_matrix, self.cholesky).reshape(self.cells.shape)
        own = self.vine.own_cell.T @ (by_cell * self.unexplained)
        return own * np.exp(self.log_rest) - self.vine.later_in_row.T @ (by_cell * self.cells) * self.partials
