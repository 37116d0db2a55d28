"""Climb many log densities at once, one per column."""

from collections.abc import Callable

import numpy as np

from calib.arrays import Floats

# Parameters by copies in; each copy's log density and gradient out.
Density = Callable[[Floats], tuple[Floats, Floats]]

MOST_STEPS = 1000
LONGEST_STEP = 0.5
FLAT = 1e-6  # gradient per participant
COPIES_AT_ONCE = 16  # each takes much memory where there are many domains and blanks
NUDGE = 1e-5
SHARPEST = NUDGE**-2  # a curvature that nudges cannot measure, as where two items all but coincide


def climb(density: Density, start: Floats, participants: int) -> tuple[Floats, Floats]:
    """The local mode above each column of `start`, and its height, by BFGS with backtracking."""
    size, copies = start.shape
    position, (height, slope) = start, density(start)
    inverse = np.tile(np.eye(size) / participants, (copies, 1, 1))
    length = np.ones(copies)
    for _ in range(MOST_STEPS):
        moving = (np.abs(slope).max(axis=0) > FLAT * participants) & (length > 1e-8)
        if not moving.any():
            break
        step = np.einsum("cij,jc->ic", inverse, slope)
        step *= moving * length / np.maximum(1, np.abs(step).max(axis=0) / LONGEST_STEP)
        new_height, new_slope = density(position + step)
        better = moving & (new_height >= height + 1e-4 * (step * slope).sum(axis=0))
        better &= np.isfinite(new_slope).all(axis=0)
        _learn_curvature(inverse, step.T, np.where(better, slope - new_slope, 0).T)
        position = np.where(better, position + step, position)
        height, slope = np.where(better, new_height, height), np.where(better, new_slope, slope)
        length = np.where(better, 1, length / 2)
    return position, height


def _learn_curvature(inverse: Floats, step: Floats, change: Floats) -> None:
    bend = (step * change).sum(axis=1)
    bent = np.flatnonzero(bend > 1e-14)
    step, change = step[bent], change[bent] / bend[bent, None]
    image = np.einsum("cij,cj->ci", inverse[bent], change)
    half = step * (1 / bend[bent] + (change * image).sum(axis=1))[:, None] / 2 - image
    update = step[:, :, None] * half[:, None, :]
    inverse[bent] += update + update.transpose(0, 2, 1)


def covariance_at(density: Density, mode: Floats) -> Floats:
    """Laplace's approximation, no wider than 1 in any direction. `density` takes any number of copies."""
    batches = np.array_split(NUDGE * np.eye(len(mode)), len(mode) // COPIES_AT_ONCE + 1, axis=1)
    falls = [density(mode[:, None] - nudges)[1] - density(mode[:, None] + nudges)[1] for nudges in batches]
    curvature = np.hstack(falls) / (2 * NUDGE)
    values, vectors = np.linalg.eigh((curvature + curvature.T) / 2)
    return vectors / values.clip(1, SHARPEST) @ vectors.T
