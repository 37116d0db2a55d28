"""Samejima's graded response model, with one set of item parameters for each latent class.

Answers are passed around as `codes`: respondents by items, each item's categories counted from 0,
and BLANK where there is no answer.
"""

from dataclasses import dataclass

import numpy as np

from calib.arrays import Floats, Ints
from calib.irt.ordinal import category_probabilities, odds_at_least

BLANK = -1
WIDEST_STEP = 0.125
NARROWEST_STEP = 0.04


@dataclass(frozen=True)
class GradedModel:
    """P(X ≥ c) = logistic(slope · θ + intercept_c), with θ ~ N(0, 1) in every class."""

    slopes: Floats  # class, item
    intercepts: Floats  # class, item, cut; falling, and −∞ past an item's last category
    shares: Floats  # class

    @classmethod
    def from_thresholds(cls, slopes: Floats, thresholds: Floats, shares: Floats) -> "GradedModel":
        """From the usual a and b of logistic(a(θ − b)), with NaN past an item's last threshold."""
        intercepts = -slopes[..., None] * thresholds
        return cls(slopes, np.where(np.isnan(intercepts), -np.inf, intercepts), shares)

    @property
    def classes(self) -> int:
        return len(self.shares)

    @property
    def items(self) -> int:
        return self.slopes.shape[1]

    @property
    def categories(self) -> Ints:
        return np.isfinite(self.intercepts[0]).sum(-1) + 1

    @property
    def thresholds(self) -> Floats:
        return np.where(np.isfinite(self.intercepts), -self.intercepts, np.nan) / self.slopes[..., None]

    @property
    def explained_variance(self) -> Floats:
        """The share of each item's latent response that θ accounts for, in each class."""
        return self.slopes**2 / (self.slopes**2 + np.pi**2 / 3)

    @property
    def category_shares(self) -> Floats:
        """How often each class gives each answer: class, item, category."""
        grid = TraitGrid.for_model(self)
        return self.probabilities(grid.points) @ grid.weights

    def probabilities(self, theta: Floats) -> Floats:
        """Class, item, category, point. `theta` is one row of points, or one row for each class."""
        return category_probabilities(self._odds(theta), self.intercepts)

    def information(self, theta: Floats) -> Floats:
        """Fisher information about θ: class, item, point."""
        odds = self._odds(theta)
        chances = category_probabilities(odds, self.intercepts)
        spread = odds / (1 + odds) ** 2
        either_side = chances[..., 1:, :] + chances[..., :-1, :]
        return self.slopes[..., None] ** 2 * (either_side * spread).sum(-2)

    def draw(self, theta: Floats, membership: Ints, random: np.random.Generator) -> Ints:
        """Simulated codes for people of the given trait levels and classes."""
        latent = self.slopes[membership] * theta[:, None] + random.logistic(size=(len(theta), self.items))
        codes = np.zeros(latent.shape, dtype=np.int64)
        for cut in np.moveaxis(self.intercepts, -1, 0):
            codes += latent > -cut[membership]
        return codes

    def sample(self, people: int, random: np.random.Generator) -> Ints:
        """Simulated codes for people drawn from the model's own population."""
        membership = random.choice(self.classes, size=people, p=self.shares)
        return self.draw(random.standard_normal(people), membership, random)

    def _odds(self, theta: Floats) -> Floats:
        return odds_at_least(self.slopes[..., None] * theta[..., None, :], self.intercepts)


@dataclass(frozen=True)
class TraitGrid:
    """Evenly spaced values of θ with standard normal weights."""

    points: Floats
    weights: Floats

    @classmethod
    def even(cls, step: float, reach: float = 6.0) -> "TraitGrid":
        points = np.linspace(-reach, reach, 2 * int(np.ceil(reach / step)) + 1)
        density = np.exp(-(points**2) / 2)
        return cls(points, density / density.sum())

    @classmethod
    def for_model(cls, model: GradedModel, coarseness: float = 1.0, reach: float = 6.0) -> "TraitGrid":
        """A grid fine enough for the narrowest posterior that the model's items can produce."""
        peak = model.information(np.linspace(-3, 3, 25)).sum(1).max()
        step = float(np.clip(1.6 / np.sqrt(peak + 1), NARROWEST_STEP, WIDEST_STEP))
        return cls.even(step * coarseness, reach)


def parameter_count(categories: Ints, classes: int) -> int:
    """A slope and the thresholds of each item in each class, and all class shares but one."""
    return classes * int(categories.sum()) + classes - 1


def indicators(codes: Ints, width: int) -> Floats:
    """Respondent, item, category: 1 for the answer given. A blank has no 1."""
    return (codes[..., None] == np.arange(width)).astype(float)


def pair_counts(codes: Ints, width: int) -> Floats:
    """Every two-way table of answers: item, item, category, category."""
    flat = indicators(codes, width).reshape(len(codes), -1)
    items = codes.shape[1]
    return (flat.T @ flat).reshape(items, width, items, width).transpose(0, 2, 1, 3)
