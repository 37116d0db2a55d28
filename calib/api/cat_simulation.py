"""The paper's simulation of conventional and mixture adaptive tests, for any bank."""

from collections.abc import Sequence

from calib.analyses.checks import check_count, check_seed
from calib.analyses.irt.answers import FEWEST_ITEMS, MOST_ANSWERS, MOST_ITEMS, read_stored_answers
from calib.api.bank import BankSource, open_bank
from calib.api.cat import rules_for
from calib.errors import InputError
from calib.files import bundled
from calib.irt.adaptive import MAX_ITEMS, TARGET_SE
from calib.irt.model import BLANK
from calib.irt.results import CatSimulation
from calib.irt.simulation import run_study
from calib.progress import Progress, silent
from calib.sheets.coding import Coding, Labels
from calib.sheets.table import Source

__all__ = ["CatSimulation", "simulate_cat"]

FEWEST_PEOPLE, MOST_TESTS = 100, 10_000_000
STEADY_DATASETS = 20


def simulate_cat(
    bank: BankSource | None = None,
    responses: Source | None = None,
    *,
    people: int = 1000,
    datasets: int = 100,
    target_se: float = TARGET_SE,
    max_items: int = MAX_ITEMS,
    first_item: str | None = None,
    categories: Labels = (),
    missing: Labels = (),
    ignore: Sequence[str] = (),
    seed: int = 0,
    workers: int | None = None,
    dask: str | None = None,
    progress: Progress = silent,
) -> CatSimulation:
    """Simulate `datasets` sets of answers from the same `people`, and score each set in four ways.

    The people are picked from `responses`, as in the paper, or else drawn from the bank's model.
    Without a `bank`, the example bank is used.
    """
    check_seed(seed)
    notes = []
    if bank is None:
        bank = bundled("example_sessions") / "item-bank" / "bank.json"
        notes.append("No bank was given, so this is calib's example bank, which is simulated.")
    bank = open_bank(bank)
    rules = rules_for(bank, target_se, max_items, first_item)
    if bank.model.classes == 1:
        notes.append("The bank has one class, so there are no classes to ignore and the tests hardly differ.")

    original = None
    if responses is not None:
        stored = read_stored_answers(responses, bank, Coding(categories, missing, ignore))
        original = stored.codes[(stored.codes != BLANK).any(1)]
        notes += stored.notes
        if len(original) < people:
            notes.append(f"There are only {len(original):,} respondents to pick from, so all were used.")
            people = len(original)
    _check_size(len(bank.items), people, datasets)
    if datasets < STEADY_DATASETS:
        notes.append(f"With fewer than {STEADY_DATASETS} data sets, chance makes every bias look larger.")
    study = run_study(
        bank.model,
        original,
        rules,
        people=people,
        datasets=datasets,
        seed=seed,
        workers=workers,
        dask=dask,
        progress=progress,
    )
    return CatSimulation(bank, rules, study, datasets, seed, original is not None, tuple(notes))


def _check_size(items: int, people: int, datasets: int) -> None:
    if not FEWEST_ITEMS <= items <= MOST_ITEMS:
        raise InputError(f"The simulation needs {FEWEST_ITEMS} to {MOST_ITEMS} items; the bank has {items}.")
    if not FEWEST_PEOPLE <= people <= MOST_ANSWERS // items:
        raise InputError(
            f"The number of people is {people:,}.",
            f"A model is fitted to each data set, which takes {FEWEST_PEOPLE} to {MOST_ANSWERS // items:,}.",
        )
    check_count("number of data sets", datasets, 1, MOST_TESTS // people)
