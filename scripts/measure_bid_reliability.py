"""How right is BID's default reliability from small samples? Usage: [SETS [SEED]]

Prints the figures of docs/instruments.md, from simulated answers. It takes about ten minutes on one core.
"""

import sys
from collections.abc import Callable
from itertools import product

import numpy as np
from scipy.optimize import brentq

from calib.arrays import Floats
from calib.bid import item_priors
from calib.bid.answers import standardise
from calib.bid.classical import fit_classical
from calib.bid.experts import CUT_POINTS, pool_experts
from calib.bid.participants import fit_participants
from calib.bid.posterior import Posterior
from calib.bid.sampler import Effort

SEED, EXPERTS, EXPERT_ERROR = 38, 6, 0.25
# A third of the usual draws: their noise is far below the differences between sets.
SHORT = (Effort(100, 133, 0.9),)
SHAPES: dict[str, Callable[[int], Floats]] = {
    "equal": np.ones,
    "uneven": lambda items: np.linspace(0.5, 1.5, items),
    "lopsided": lambda items: (np.arange(items) < 3).astype(float),
}


def true_g(reliability: float, shape: Floats) -> Floats:
    return shape * brentq(
        lambda size: (np.sinh(size * shape) ** 2).sum() - reliability / (1 - reliability), 0, 3
    )


def panel_ratings(panel: str, g: Floats, rng: np.random.Generator) -> Floats:
    if panel == "glowing":
        return rng.integers(3, 5, (len(g), EXPERTS)).astype(float)
    views = np.tanh(g[:, None] + rng.normal(0, EXPERT_ERROR, (len(g), EXPERTS)))
    return np.digitize(views, CUT_POINTS["equal"][1:]).astype(float) + 1


def reliability_draws(answers: Floats, ratings: Floats | None, rng: np.random.Generator) -> Floats:
    domain_of = np.zeros(answers.shape[1], dtype=np.int64)
    posterior = Posterior(standardise(answers), domain_of)
    prior = item_priors.without_experts(posterior.membership, "robust")
    if ratings is not None:
        opinion = pool_experts(ratings, "equal", "robust")
        sds = item_priors.panel_sd(opinion, np.isfinite(ratings).sum(axis=1), "robust")
        prior = item_priors.from_experts(opinion.g_mean, sds, posterior.membership, "robust")
    start = fit_classical(answers, domain_of).position
    return fit_participants(posterior, prior, start, rng, efforts=SHORT).entire_reliability


def study(truth: float, people: int, items: int, shape: str, panel: str, sets: int, seed: int) -> Floats:
    """Each set's mean, SD and 95% interval, as four rows. Every panel meets the same answers."""
    g, found = true_g(truth, SHAPES[shape](items)), []
    for at in range(sets):
        rng = np.random.default_rng([seed, round(100 * truth), people, items, at])
        if truth:
            answers = rng.standard_normal((people, 1)) * np.sinh(g) + rng.standard_normal((people, items))
        else:
            answers = rng.integers(1, 6, (people, items)).astype(float)
        draws = reliability_draws(answers, None if panel == "no" else panel_ratings(panel, g, rng), rng)
        found.append([draws.mean(), draws.std(), *np.quantile(draws, [0.025, 0.975])])
    return np.transpose(found)


def main(sets: int = 100, seed: int = SEED) -> None:
    def report(truth: float, people: int, items: int, shape: str, panel: str) -> Floats:
        mean, sd, low, high = study(truth, people, items, shape, panel, sets, seed)
        error, covered = mean - truth, (low <= truth) & (truth <= high)
        print(
            f"{truth} {people}x{items} {shape} items, {panel} experts: error {error.mean():+.3f}, "
            f"RMS {np.sqrt(np.mean(error**2)):.3f}, covered {covered.mean():.0%}, "
            f"above 0.8 {np.mean(mean > 0.8):.0%}",
            flush=True,
        )
        return sd

    cells = list(product((0.6, 0.7, 0.9), (30, 60), (10, 20)))
    for cell in cells:
        report(*cell, "equal", "no")
    for items, panel in product((10, 20), ("no", "glowing")):
        report(0, 30, items, "equal", panel)
    for cell in cells:
        alone, joined = (report(*cell, "uneven", panel) for panel in ("no", "good"))
        print(f"  median participants saved: {np.median(cell[1] * ((alone / joined) ** 2 - 1)):.0f}")
    for truth in (0.6, 0.7):
        report(truth, 30, 10, "uneven", "glowing")
    for people in (30, 60):
        report(0.7, people, 10, "lopsided", "no")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
