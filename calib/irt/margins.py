"""Observed against predicted counts, for single items and for pairs of items."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from calib.arrays import Floats, Ints
from calib.irt.model import GradedModel, TraitGrid, pair_counts

LARGE_RESIDUAL = 1.96
LEAST_EXPECTED = 5  # below this a cell's residual is far from normal


@dataclass(frozen=True)
class MarginTables:
    """One table of counts for each item, or each pair. The first axis of every array is the table."""

    items: Ints  # the item, or the two items, of each table
    observed: Floats
    predicted: Floats
    residuals: Floats  # standardised; NaN where fewer than LEAST_EXPECTED are predicted
    chi_square: Floats
    df: Ints

    @property
    def p(self) -> Floats:
        return np.where(self.df > 0, chdtrc(np.maximum(self.df, 1), self.chi_square), np.nan)

    @property
    def share_large(self) -> float | None:
        judged = self.residuals[np.isfinite(self.residuals)]
        return float(np.mean(np.abs(judged) > LARGE_RESIDUAL)) if len(judged) else None


@dataclass(frozen=True)
class Margins:
    singles: MarginTables
    pairs: MarginTables


def margins(codes: Ints, model: GradedModel) -> Margins:
    grid = TraitGrid.for_model(model)
    chances = model.probabilities(grid.points).transpose(1, 2, 0, 3)
    items, width = chances.shape[:2]
    flat = chances.reshape(items * width, -1)
    weighted = flat * np.outer(model.shares, grid.weights).ravel()
    joint = (weighted @ flat.T).reshape(items, width, items, width).transpose(0, 2, 1, 3)

    counts = pair_counts(codes, width)
    each, (first, second) = np.arange(items), np.triu_indices(items, 1)
    return Margins(
        _compare(each[:, None], counts[each, each].sum(-1), weighted.sum(1).reshape(items, width)),
        _compare(np.column_stack([first, second]), counts[first, second], joint[first, second]),
    )


def _compare(items: Ints, counts: Floats, chances: Floats) -> MarginTables:
    observed, chance = counts.reshape(len(items), -1), chances.reshape(len(items), -1)
    predicted = chance * observed.sum(1, keepdims=True)
    enough = predicted >= LEAST_EXPECTED
    judged = np.where(enough, predicted, np.nan)
    excess = observed - predicted

    # The thin cells of a table are pooled into one, which counts if it is then large enough.
    rest = (predicted * ~enough).sum(1)
    pooled = np.where(rest >= LEAST_EXPECTED, rest, np.nan)
    parts = np.column_stack([excess**2 / judged, (excess * ~enough).sum(1) ** 2 / pooled])
    residuals = excess / np.sqrt(judged * (1 - chance))
    df = np.isfinite(parts).sum(1) - 1
    if counts.ndim == 3:
        # The thresholds all but reproduce a pair's row and column totals (Chen & Thissen 1997).
        cells = enough.reshape(counts.shape)
        df -= np.maximum(cells.any(1).sum(1) + cells.any(2).sum(1) - 2, 0)
    return MarginTables(
        items,
        counts,
        predicted.reshape(counts.shape),
        residuals.reshape(counts.shape),
        np.nansum(parts, axis=1),
        np.maximum(df, 0),
    )
