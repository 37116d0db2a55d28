"""From a table of answers to category codes, with a note or an error for whatever is odd."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from calib.analyses.irt.scales import with_scales
from calib.analyses.reading import reading_notes
from calib.arrays import Bools, Floats, Ints
from calib.errors import InputError
from calib.irt.analysis import Sample
from calib.irt.bank import Bank, BankItem
from calib.irt.model import BLANK
from calib.remedies import Notice, UseOption
from calib.sheets.cells import name_key
from calib.sheets.coding import Coding
from calib.sheets.declared import Declared
from calib.sheets.responses import Responses, read_responses
from calib.sheets.table import ARRAY, Source
from calib.wording import count, listing

FEWEST_PEOPLE, FEWEST_ITEMS = 20, 3
MOST_ITEMS, MOST_ANSWERS, MOST_CATEGORIES = 200, 2_000_000, 15
WIDEST_GAP = 3  # an answer further than this from all the others is a slip or a code for "no answer"
MISSING_REMEDY = "Correct it, or if it stands for no answer, declare it as a blank.", UseOption("missing")


@dataclass(frozen=True)
class StoredAnswers:
    """Answers in the order of a bank's items."""

    people: list[str]
    values: Floats
    codes: Ints
    notes: list[str]


def read_sample(source: Source, coding: Coding | None = None, declared: Declared | None = None) -> Sample:
    """Answers to be calibrated. Each item's categories are the answers that somebody gave."""
    table = _whole_numbers(read_responses(source, coding, declared))
    values, notes = table.values, reading_notes(table.file, table.ignored)
    if len(table.items) > MOST_ITEMS or values.size > MOST_ANSWERS:
        raise _error(
            table,
            f"There are {count(len(table.people), 'respondent')} and {count(len(table.items), 'item')}.",
            f"The limits are {MOST_ITEMS} items and {MOST_ANSWERS:,} answers. Items go in the columns.",
        )
    items = [_item(table, at) for at in range(len(table.items))]
    _refuse_strays(table)

    varied = np.array([len(item.categories) > 1 for item in items])
    if not varied.all():
        notes.append(f"Left out for having only one category, or no answers: {_named(table.items, ~varied)}.")
    answered = np.isfinite(values[:, varied]).sum(1) > 0
    if not answered.all():
        notes.append(f"Respondents left out for having no answers: {_named(table.people, ~answered)}.")
    if answered.sum() < FEWEST_PEOPLE or varied.sum() < FEWEST_ITEMS:
        raise _error(
            table,
            f"There is too little to fit a model: {count(int(answered.sum()), 'respondent')} "
            f"and {count(int(varied.sum()), 'item')} with varying answers.",
            f"It takes at least {FEWEST_PEOPLE} respondents and {FEWEST_ITEMS} items.",
        )
    kept = np.flatnonzero(varied)
    codes = np.column_stack([items[at].codes(values[answered, at]) for at in kept])
    people = [table.people[at] for at in np.flatnonzero(answered)]
    used, about_scales = with_scales([items[at] for at in kept], coding or Coding())
    notes += [*_gap_notes(used), *_lone_answers(used, codes), *about_scales]
    return Sample(table.file, people, used, codes, tuple(notes))


def read_stored_answers(
    source: Source, bank: Bank, coding: Coding | None = None, declared: Declared | None = None
) -> StoredAnswers:
    """Answers to a bank's items. Columns are matched by name; those of a bare array, by position."""
    coding = (coding or Coding()).knowing(_shared_words(bank))
    table = _whole_numbers(read_responses(source, coding, declared, set(map(name_key, bank.names))))
    if table.file == ARRAY and len(table.items) == len(bank.items):
        table = replace(table, items=bank.names)
    places = {name_key(name): at for at, name in enumerate(bank.names)}
    known = np.array([name_key(name) in places for name in table.items])
    if not known.any():
        raise _error(
            table,
            f"No column is an item of the bank, whose items are {listing(bank.names, most=4)}.",
            "Head each column with its item's name.",
        )
    values = np.full((len(table.people), len(bank.items)), np.nan)
    for column in np.flatnonzero(known).tolist():
        at = places[name_key(table.items[column])]
        values[:, at] = answers = table.values[:, column]
        for row in np.flatnonzero(np.isfinite(answers) & ~np.isin(answers, bank.items[at].choices)).tolist():
            cell = table.cell(row, column)
            raise cell.error(not_a_choice(bank.items[at], cell.text), *MISSING_REMEDY)

    notes, given = reading_notes(table.file, table.ignored), np.isfinite(values)
    if not given.any():
        raise _error(table, "No item of the bank has an answer.", "Check that this is the right file.")
    if not given.any(0).all():
        notes.append(f"Items with no stored answers were not asked: {_named(bank.names, ~given.any(0))}.")
    if not given.any(1).all():
        notes.append(f"Respondents with no answers have no score: {_named(table.people, ~given.any(1))}.")
    return StoredAnswers(table.people, values, bank.codes(values), notes)


def not_a_choice(item: BankItem, answer: object) -> str:
    return f'"{answer}" is not an answer to {item.name}, which takes {listing(item.labels, 15, "or")}.'


def _shared_words(bank: Bank) -> dict[str, int]:
    """The words that stand for one answer in every item that has them."""
    meanings: dict[str, set[int]] = {}
    for item in bank.items:
        for word, answer in zip(item.words, item.choices, strict=False):
            meanings.setdefault(name_key(word), set()).add(answer)
    return {word: min(answers) for word, answers in meanings.items() if len(answers) == 1}


def _whole_numbers(table: Responses) -> Responses:
    values = table.values
    for row, column in np.argwhere(np.abs(values - values.round()) > 1e-9):
        cell = table.cell(row, column)
        raise cell.error(
            f"The answer {cell.text} is not a whole number.",
            "Answers are categories, such as 1 to 5. Correct it, or leave the cell empty.",
        )
    return replace(table, values=values.round())


def _item(table: Responses, at: int) -> BankItem:
    column = table.values[:, at]
    categories = np.unique(column[np.isfinite(column)])
    if len(categories) > MOST_CATEGORIES:
        raise table.item_cells[at].error(
            f"{table.items[at]} has {len(categories)} different answers; an item may have {MOST_CATEGORIES}.",
            "If the column is no item, leave it out. Or group its answers into fewer categories.",
            UseOption("ignore"),
        )
    return BankItem(table.items[at], tuple(int(category) for category in categories))


def _refuse_strays(table: Responses) -> None:
    used, counts = np.unique(table.values[np.isfinite(table.values)], return_counts=True)
    if len(used) < 3:
        return
    # Steps are judged against the usual one, so that a scale of 0, 25, 50, 75, 100 passes.
    steps = np.diff(used)
    runs = np.append(0, np.cumsum(steps > WIDEST_GAP * np.quantile(steps, 0.5, method="lower")))
    main = used[runs == np.bincount(runs, counts).argmax()]
    for row, column in np.argwhere((table.values < main[0]) | (table.values > main[-1])):
        cell = table.cell(row, column)
        raise cell.error(
            f"The answer {cell.text} is far from the others, which run from {main[0]:g} to {main[-1]:g}.",
            *MISSING_REMEDY,
        )


def _gap_notes(items: Sequence[BankItem]) -> list[str]:
    gapped = [
        f"{item.name} ({', '.join(map(str, item.categories))})"
        for item in items
        if item.choices.index(item.categories[-1]) - item.choices.index(item.categories[0])
        >= len(item.categories)
    ]
    if not gapped:
        return []
    return [
        Notice(
            f"There is a gap in the categories used for {listing(gapped, most=4)}. "
            "The answers that were given are treated as neighbouring categories. "
            "If one of them stands for no answer, declare it as a blank.",
            UseOption("missing"),
        )
    ]


def _lone_answers(items: Sequence[BankItem], codes: Ints) -> list[str]:
    lone = [
        f"{item.label(item.categories[code])} to {item.name}"
        for item, column in zip(items, codes.T, strict=True)
        for code in np.flatnonzero(np.bincount(column[column != BLANK]) == 1).tolist()
    ]
    note = (
        f"Only one person gave the answer {listing(lone, most=5)}. Check for a slip: a threshold rests on it."
    )
    return [note] if lone else []


def _named(names: Sequence[str], chosen: Bools) -> str:
    return listing(compress(names, chosen), most=8)


def _error(table: Responses, problem: str, remedy: str) -> InputError:
    return InputError(problem, remedy, file=table.file, sheet=table.sheet)
