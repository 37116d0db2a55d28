"""The simulation studies of Jiang et al. (2014), with the user's settings."""

from collections.abc import Sequence
from itertools import groupby, product

import numpy as np

from calib.analyses.bid.options import BidSimulationOptions
from calib.bid.simulation import Batch, SimulatedPanel, accuracy, break_even, estimate_batch
from calib.bid.study import BidStudy, BreakEven, Scenario, StudyCell
from calib.errors import InputError
from calib.progress import Progress
from calib.remedies import UseOption
from calib.replicates import run_replicates

BATCH = 250
MOST_ESTIMATES = 50_000_000


def run_bid_study(options: BidSimulationOptions, progress: Progress) -> BidStudy:
    sizes, lengths, experts = options.participants, options.items, options.experts
    truth, biased_belief, replicates, seed = (
        options.truth,
        options.biased_belief,
        options.replicates,
        options.seed,
    )
    scenarios = _scenarios(experts, options.panel, options.contaminated)
    if len(sizes) * sum(lengths) * len(scenarios) * replicates > MOST_ESTIMATES:
        raise InputError(
            f"That is more than {MOST_ESTIMATES:,} estimates.",
            "Use fewer replicates or settings.",
            UseOption("replicates"),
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
        estimate_batch,
        batches,
        workers=options.workers,
        dask=options.dask,
        progress=progress,
        stage="Simulating",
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


def _scenarios(
    experts: Sequence[int], panel: int, contaminated: Sequence[int]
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
