"""What a model and a person's answers say about their class and their θ."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import entr

from calib.arrays import Floats, Ints
from calib.irt.model import GradedModel, TraitGrid, indicators

BLOCK = 512  # respondents at a time, so that the work stays in the processor's cache
NEGLIGIBLE = -60.0  # a log ratio; the floor keeps exp() away from slow subnormal numbers
TINY = 1e-300


def answer_matrix(codes: Ints, model: GradedModel) -> Floats:
    return indicators(codes, model.intercepts.shape[-1] + 1).reshape(len(codes), -1)


def posterior_blocks(
    answers: Floats, model: GradedModel, grid: TraitGrid
) -> Iterator[tuple[slice, Floats, Floats]]:
    """For each block of respondents: its rows, its posterior over (class × point) and its log-likelihoods.

    The arithmetic is done in the precision of `answers`.
    """
    table = np.log(model.probabilities(grid.points) + TINY).transpose(1, 2, 0, 3)
    table = table.astype(answers.dtype, order="C").reshape(answers.shape[1], -1)
    prior = np.log(np.outer(model.shares, grid.weights)).ravel().astype(answers.dtype)
    for start in range(0, len(answers), BLOCK):
        rows = slice(start, start + BLOCK)
        joint = answers[rows] @ table
        joint += prior
        peak = joint.max(1, keepdims=True)
        joint -= peak
        np.exp(joint.clip(NEGLIGIBLE, 0, out=joint), out=joint)
        total = joint.sum(1, keepdims=True)
        joint *= 1 / total
        yield rows, joint, (np.log(total, dtype=float) + peak)[:, 0]


@dataclass(frozen=True)
class TraitScores:
    """Expected a posteriori (EAP) scores. Each array is person by class."""

    class_probabilities: Floats
    class_theta: Floats
    class_variance: Floats

    @classmethod
    def from_posterior(cls, mass: Floats, grid: TraitGrid) -> "TraitScores":
        """From posterior mass by person, class and point, which need not sum to 1."""
        powers = grid.points[:, None] ** np.arange(3)
        moments = (mass.reshape(-1, len(powers)) @ powers).reshape(*mass.shape[:2], 3)
        total = moments[..., 0] + TINY
        mean = moments[..., 1] / total
        variance = np.maximum(moments[..., 2] / total - mean**2, 0)
        return cls(total / total.sum(1, keepdims=True), mean, variance)

    @property
    def theta(self) -> Floats:
        return (self.class_probabilities * self.class_theta).sum(1)

    @property
    def se(self) -> Floats:
        """The posterior SD, which includes the doubt about the class."""
        between = (self.class_theta - self.theta[:, None]) ** 2
        return np.sqrt((self.class_probabilities * (self.class_variance + between)).sum(1))

    @property
    def membership(self) -> Ints:
        return self.class_probabilities.argmax(1)

    @property
    def reliability(self) -> float:
        """The variance of the scores as a share of that variance plus their mean error variance."""
        spread = self.theta.var()
        return float(spread / (spread + np.mean(self.se**2)))

    @property
    def entropy(self) -> float | None:
        """1 when everyone's class is certain, 0 when the answers say nothing about it."""
        people, classes = self.class_probabilities.shape
        if classes == 1:
            return None
        return float(1 - entr(self.class_probabilities).sum() / (people * np.log(classes)))


def score(codes: Ints, model: GradedModel) -> TraitScores:
    grid = TraitGrid.for_model(model)
    mass = np.empty((len(codes), model.classes * len(grid.points)))
    for rows, posterior, _ in posterior_blocks(answer_matrix(codes, model), model, grid):
        mass[rows] = posterior
    return TraitScores.from_posterior(mass.reshape(len(codes), model.classes, -1), grid)


def log_likelihood(codes: Ints, model: GradedModel, grid: TraitGrid) -> float:
    blocks = posterior_blocks(answer_matrix(codes, model), model, grid)
    return float(sum(logliks.sum() for _, _, logliks in blocks))
