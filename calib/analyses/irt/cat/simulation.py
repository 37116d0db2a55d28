"""The paper's simulation of conventional and mixture adaptive tests, for any bank."""

from dataclasses import replace

from calib.analyses.irt.answers import FEWEST_ITEMS, MOST_ANSWERS, MOST_ITEMS, read_stored_answers
from calib.analyses.irt.bank_files import read_bank
from calib.analyses.irt.cat.job import rules_for
from calib.analyses.irt.cat.options import CatSimulationOptions
from calib.analyses.reading import declarations
from calib.errors import InputError
from calib.files import bundled
from calib.irt.model import BLANK
from calib.irt.results import CatSimulation
from calib.irt.simulation import run_study
from calib.progress import Progress
from calib.remedies import UseOption
from calib.sheets.coding import Coding

FEWEST_PEOPLE, MOST_TESTS = 100, 10_000_000
STEADY_DATASETS = 20


def run_cat_study(options: CatSimulationOptions, progress: Progress) -> CatSimulation:
    notes, source, people = [], options.bank, options.people
    if source is None:
        source = bundled("example_sessions") / "item-bank" / "bank.json"
        notes.append("No bank was given, so this is calib's example bank, which is simulated.")
    with declarations(options) as declared:
        bank, coding = read_bank(source, declared), Coding(options.categories, options.missing)
        stored = (
            None
            if options.responses is None
            else read_stored_answers(options.responses, bank, coding, declared)
        )
    rules = rules_for(bank, options)
    if bank.model.classes == 1:
        notes.append("The bank has one class, so there are no classes to ignore and the tests hardly differ.")

    original = None
    if stored:
        original = stored.codes[(stored.codes != BLANK).any(1)]
        notes += stored.notes
        if len(original) < people:
            notes.append(f"There are only {len(original):,} respondents to pick from, so all were used.")
            people = len(original)
    _check_size(len(bank.items), people, options.datasets)
    if options.datasets < STEADY_DATASETS:
        notes.append(f"With fewer than {STEADY_DATASETS} data sets, chance makes every bias look larger.")
    study = run_study(
        bank.model,
        original,
        rules,
        people=people,
        datasets=options.datasets,
        seed=options.seed,
        workers=options.workers,
        dask=options.dask,
        progress=progress,
    )
    return CatSimulation(
        bank, rules, study, options.datasets, options.seed, original is not None, tuple(notes)
    )


def _check_size(items: int, people: int, datasets: int) -> None:
    if not FEWEST_ITEMS <= items <= MOST_ITEMS:
        raise InputError(f"The simulation needs {FEWEST_ITEMS} to {MOST_ITEMS} items; the bank has {items}.")
    if not FEWEST_PEOPLE <= people <= MOST_ANSWERS // items:
        raise InputError(
            f"The number of people is {people:,}.",
            f"A model is fitted to each data set, which takes {FEWEST_PEOPLE} to {MOST_ANSWERS // items:,}.",
            UseOption("people"),
        )
    replace(CatSimulationOptions.described["datasets"], between=(1, MOST_TESTS // people)).check(datasets)
