"""Hamiltonian Monte Carlo that moves all chains with one call of the density.

PyMC's own NUTS spends far longer in Python than this model takes to evaluate. Here the chains share a
dense metric and a step size, learnt in warm-up and then frozen, and the path's length is drawn at random.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from calib.arrays import Floats
from calib.bid.modes import Density

Sampler = Literal["hmc", "nuts"]  # this one, or PyMC's

WINDOWS = (0.15, 0.25, 0.4, 0.2)  # shares of the warm-up; the metric is renewed between them
PATH_LENGTH = (1.1, 2.5)  # near a quarter orbit, after which a normal posterior has forgotten its start
MOST_LEAPS = 100
DIVERGENT_ENERGY = 1000
REPORT_EVERY = 100


@dataclass(frozen=True)
class Effort:
    warm_up: int
    draws: int  # per chain
    acceptance: float
    stretch: float = 1.0  # longer paths cross long tails
    chains: int = 16


def sample(
    density: Density,
    mode: Floats,
    covariance: Floats,
    effort: Effort,
    rng: np.random.Generator,
    report: Callable[[int, int], None],
) -> tuple[Floats, int]:
    """Draws (chains by draws by parameters) and the number of divergent transitions among them."""
    chains = _Chains(density, mode, covariance, effort, rng)
    with np.errstate(all="ignore"):  # a path that blows up is rejected and counted
        for window, share in enumerate(WINDOWS, 1):
            visited = chains.tune(round(share * effort.warm_up), effort.acceptance)
            if window < len(WINDOWS):
                covariance = _blend(covariance, visited)
                chains.scale = np.linalg.cholesky(covariance)
        draws, divergences = np.empty((effort.chains, effort.draws, len(mode))), 0
        for draw in range(effort.draws):
            if draw % REPORT_EVERY == 0:
                report(draw, effort.draws)
            divergences += int((chains.move() > DIVERGENT_ENERGY).sum())
            draws[:, draw] = chains.position.T
    report(effort.draws, effort.draws)
    return draws, divergences


class _Chains:
    def __init__(
        self, density: Density, mode: Floats, covariance: Floats, effort: Effort, rng: np.random.Generator
    ) -> None:
        self.density, self.stretch, self.rng = density, effort.stretch, rng
        self.scale = np.linalg.cholesky(covariance)
        self.step = len(mode) ** -0.25
        self.position = mode[:, None] + self.scale @ rng.standard_normal((len(mode), effort.chains))
        self.height, self.slope = density(self.position)

    def move(self) -> Floats:
        """One transition of every chain. Returns each proposal's error in energy."""
        length = self.stretch * self.rng.uniform(*PATH_LENGTH)
        leaps = min(int(length / self.step) + 1, MOST_LEAPS)
        stride = self.scale * min(length / leaps, self.step)
        first = self.rng.standard_normal(self.position.shape)
        position, momentum = self.position, first + stride.T @ self.slope / 2
        for _ in range(leaps):
            position = position + stride @ momentum
            height, slope = self.density(position)
            push = stride.T @ slope
            momentum += push
        error = self.height - height + ((momentum - push / 2) ** 2 - first**2).sum(axis=0) / 2
        error[~np.isfinite(error)] = np.inf
        accepted = error < self.rng.standard_exponential(len(error))
        self.position = np.where(accepted, position, self.position)
        self.height = np.where(accepted, height, self.height)
        self.slope = np.where(accepted, slope, self.slope)
        return error

    def tune(self, moves: int, acceptance: float) -> Floats:
        """Steer the step size towards the acceptance rate. Returns the positions visited, as columns."""
        visited, steps = [], []
        for move in range(moves):
            rate = np.exp(-np.maximum(self.move(), 0)).mean()
            self.step *= np.exp((rate - acceptance) / (1 - acceptance) / np.sqrt(move + 25))
            self.step = float(np.clip(self.step, 1e-3, PATH_LENGTH[0]))
            visited.append(self.position)
            steps.append(self.step)
        self.step = float(np.median(steps[moves // 2 :]))
        return np.hstack(visited)


def _blend(covariance: Floats, visited: Floats) -> Floats:
    """The visited positions' spread, with correlations that lean on the old ones while draws are few."""
    size, count = visited.shape
    seen = np.cov(visited) + 1e-4 * covariance
    rescale = np.sqrt(np.diag(seen) / np.diag(covariance))
    weight = count / (count + 20 * size)
    return weight * seen + (1 - weight) * covariance * np.outer(rescale, rescale)
