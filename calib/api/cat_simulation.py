"""The paper's simulation of conventional and mixture adaptive tests, for any bank."""

from collections.abc import Mapping, Sequence
from typing import Literal

from calib.analyses.irt.bank_files import BankSource
from calib.analyses.irt.cat.options import CatSimulationOptions
from calib.analyses.irt.cat.simulation import run_cat_study
from calib.irt.results import CatSimulation
from calib.progress import Progress, silent
from calib.sheets.coding import Labels
from calib.sheets.table import Source


def simulate_cat(
    bank: BankSource | None = None,
    responses: Source | None = None,
    *,
    people: int = 1000,
    datasets: int = 100,
    target_se: float = 0.2,
    max_items: int = 10,
    first_item: str | None = None,
    categories: Labels = (),
    missing: Labels = (),
    ignore: Sequence[str] = (),
    keep: Sequence[str] = (),
    column: Sequence[str] | Mapping[str, str | Sequence[str]] = (),
    hidden: Literal["count", "skip"] | None = None,
    tab: Sequence[str] = (),
    layout: Sequence[str] = (),
    seed: int = 0,
    workers: int | None = None,
    dask: str | None = None,
    progress: Progress = silent,
) -> CatSimulation:
    """Simulate `datasets` sets of answers from the same `people`, and score each set in four ways.

    The people are picked from `responses`, as in the paper, or else drawn from the bank's model.
    Without a `bank`, the example bank is used.
    """
    return run_cat_study(CatSimulationOptions.among(locals()), progress)
