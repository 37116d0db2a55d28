"""The simulation studies of Jiang et al. (2014), with the user's settings."""

from collections.abc import Iterable
from itertools import groupby, product

import numpy as np

from calib.analyses.bid.answers import FEWEST_RESPONDENTS
from calib.analyses.bid.job import FEWEST_ITEMS_IN_DOMAIN, MOST_ITEMS
from calib.analyses.bid.ratings import MOST_EXPERTS
from calib.analyses.checks import check_count, check_seed
from calib.bid.simulation import Batch, SimulatedPanel, accuracy, break_even, estimate_batch
from calib.bid.study import BidStudy, BreakEven, Scenario, StudyCell
from calib.errors import InputError
from calib.progress import Progress, silent
from calib.replicates import run_replicates

BATCH = 250
MOST_PARTICIPANTS = 100_000
MOST_REPLICATES = 100_000
MOST_ESTIMATES = 50_000_000


def simulate_bid(
    *,
    participants: int | Iterable[int] = (50, 100, 200),
    items: int | Iterable[int] = 8,
    experts: int | Iterable[int] = (1, 2, 6, 16),
    panel: int = 6,
    contaminated: int | Iterable[int] = (1, 2),
    truth: float = 0.5,
    biased_belief: float = 0.75,
    replicates: int = 1000,
    seed: int = 0,
    workers: int | None = None,
    dask: str | None = None,
    progress: Progress = silent,
) -> BidStudy:
    """How far BID's estimates fall from the truth, against maximum likelihood. The defaults are the paper's.

    Each number of `experts` is tried with all of them right and with all holding `biased_belief`.
    The contaminated study has `panel` experts, of whom `contaminated` are biased.
    """
    sizes = _counts("number of participants", participants, FEWEST_RESPONDENTS, MOST_PARTICIPANTS)
    lengths = _counts("number of items", items, FEWEST_ITEMS_IN_DOMAIN, MOST_ITEMS)
    experts = _counts("number of experts", experts, 1, MOST_EXPERTS)
    check_count("size of the contaminated panel", panel, 1, MOST_EXPERTS)
    check_count("number of replicates", replicates, 2, MOST_REPLICATES)
    check_seed(seed)
    _check_correlations(truth, biased_belief)
    scenarios = _scenarios(experts, panel, _counts("number of biased experts", contaminated, 0, panel))
    if len(sizes) * sum(lengths) * len(scenarios) * replicates > MOST_ESTIMATES:
        raise InputError(
            f"That is more than {MOST_ESTIMATES:,} estimates.", "Use fewer replicates or settings."
        )
    panels = [panel for _, panel in scenarios]
    batches = [
        # Seeded by its own settings, a cell comes out the same whatever else is asked for.
        Batch(
            n,
            p,
            min(BATCH, replicates - at),
            truth,
            biased_belief,
            panels,
            np.random.SeedSequence([seed, n, p, at]),
        )
        for p, n, at in product(lengths, sizes, range(0, replicates, BATCH))
    ]
    outcomes = run_replicates(
        estimate_batch, batches, workers=workers, dask=dask, progress=progress, stage="Simulating"
    )
    cells = []
    for size, group in groupby(
        zip(batches, outcomes, strict=True), lambda done: (done[0].participants, done[0].items)
    ):
        estimates = np.concatenate([outcome for _, outcome in group], axis=1)
        cells += [
            StudyCell(*size, scenario, each.experts, each.biased, accuracy(found, estimates[0], truth))
            for (scenario, each), found in zip(scenarios, estimates, strict=True)
        ]
    bounds = [_break_even(n, k, truth) for n, k in product(sizes, experts)]
    return BidStudy(truth, biased_belief, replicates, seed, cells, bounds)


def _counts(what: str, given: int | Iterable[int], least: int, most: int) -> list[int]:
    values = sorted(set(given)) if isinstance(given, Iterable) else [given]
    for value in values:
        check_count(what, value, least, most)
    if not values and least:
        raise InputError(f"The {what} is missing.", "Give at least one.")
    return [int(value) for value in values]


def _check_correlations(truth: float, biased_belief: float) -> None:
    if not 0 < truth <= 0.99:
        raise InputError(f"The true correlation is {truth}.", "Give one above 0, and up to 0.99.")
    if not 0 <= biased_belief <= 0.99:
        raise InputError(f"The biased experts' correlation is {biased_belief}.", "Give one from 0 to 0.99.")


def _scenarios(
    experts: list[int], panel: int, contaminated: list[int]
) -> list[tuple[Scenario, SimulatedPanel]]:
    scenarios: list[tuple[Scenario, SimulatedPanel]] = [("classical", SimulatedPanel(0, 0))]
    scenarios += [("unbiased", SimulatedPanel(size, 0)) for size in experts]
    scenarios += [("biased", SimulatedPanel(size, size)) for size in experts]
    scenarios += [("contaminated", SimulatedPanel(panel, biased)) for biased in contaminated]
    return scenarios


def _break_even(participants: int, experts: int, truth: float) -> BreakEven:
    bound = break_even(participants, experts)
    low, high = np.tanh(np.arctanh(truth) + np.sqrt(bound) * np.array([-1, 1])).tolist()
    return BreakEven(participants, experts, bound, (low, high))
