"""Bayesian Instrument Development, and its simulation studies."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from calib.analyses.bid.job import assess_instrument
from calib.analyses.bid.options import BidOptions, BidSimulationOptions
from calib.analyses.bid.simulation import run_bid_study
from calib.bid.experts import Cuts, Priors
from calib.bid.result import BidResult
from calib.bid.sampler import Sampler
from calib.bid.study import BidStudy
from calib.progress import Progress, silent
from calib.sheets.coding import Labels
from calib.sheets.table import Source


def develop_instrument(
    responses: Source | None = None,
    *,
    experts: Source | None = None,
    domains: Source | Mapping[str, str] | None = None,
    reverse: Iterable[str] = (),
    cuts: Cuts = "equal",
    priors: Priors = "robust",
    sampler: Sampler = "hmc",
    seed: int = 0,
    categories: Labels = (),
    missing: Labels = (),
    ignore: Sequence[str] = (),
    keep: Sequence[str] = (),
    column: Sequence[str] | Mapping[str, str | Sequence[str]] = (),
    hidden: Literal["count", "skip"] | None = None,
    tab: Sequence[str] = (),
    layout: Sequence[str] = (),
    progress: Progress = silent,
) -> BidResult:
    """Join experts' 1 to 4 relevance ratings with participants' answers (Jiang et al. 2014). Either will do.

    `domains` is a table with `item` and `domain`, or a mapping from item to domain.
    `reverse` names the items that are scored backwards; calib never reverses one by itself.
    For the responses, `categories` lists answers in words from lowest to highest, `missing` the codes that
    mean no answer, and `ignore` the columns that are no items. `sampler="nuts"` runs the same model through
    `pymc.sample`, as a check.

    >>> result = develop_instrument(experts=[[4, 4, 3], [3, 2, 1]])
    >>> [item.advice for item in result.items]
    ['keep', 'drop']
    """
    return assess_instrument(BidOptions.among(locals()), progress)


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
    return run_bid_study(BidSimulationOptions.among(locals()), progress)
