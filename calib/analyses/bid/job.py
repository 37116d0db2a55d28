"""Bayesian Instrument Development: experts' relevance ratings and participants' answers give reliability."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from calib.analyses.bid.answers import check_answers, doubtful_answers
from calib.analyses.bid.options import FEWEST_ITEMS_IN_DOMAIN, MOST_ITEMS, BidOptions
from calib.analyses.bid.ratings import read_ratings
from calib.analyses.reading import declarations, reading_notes
from calib.arrays import Ints
from calib.bid.development import Instrument, develop
from calib.bid.result import BidResult
from calib.errors import InputError
from calib.progress import Progress
from calib.remedies import UseOption
from calib.sheets.cells import Cell, name_key
from calib.sheets.coding import Coding
from calib.sheets.declared import Declared, label_key
from calib.sheets.responses import distinct_names, read_responses
from calib.sheets.table import Source, read_table
from calib.wording import count, listing

MOST_DOMAINS = 10
ONLY_DOMAIN = "All items"


def assess_instrument(options: BidOptions, progress: Progress) -> BidResult:
    with declarations(options) as declared:
        coding = Coding(options.categories, options.missing)
        answers = None if options.responses is None else read_responses(options.responses, coding, declared)
        answered = answers.items if answers else ()
        ratings = None if options.experts is None else read_ratings(options.experts, answered, declared)
        domains = None if options.domains is None else _domain_cells(options.domains, declared)
    if answers:
        headings, items = answers.item_cells, answers.items
    elif ratings:
        headings, items = ratings.items, [cell.text for cell in ratings.items]
    else:
        raise InputError(
            "There is nothing to analyse.",
            "Give the responses, the experts' ratings, or both.",
            UseOption("experts"),
        )
    if len(items) > MOST_ITEMS:
        raise headings[MOST_ITEMS].error(
            f"There are {len(items):,} items.", f"calib takes up to {MOST_ITEMS}."
        )
    names, domain_of = _domains(domains, items, headings)
    notes = list(ratings.notes) if ratings else []
    values = None
    if answers:
        _check_domain_sizes(names, domain_of, items, headings)
        check_answers(answers)
        values = answers.values[np.isfinite(answers.values).any(axis=1)]
        notes += reading_notes(answers.file, answers.ignored)
        if empty := list(compress(answers.people, map(all, np.isnan(answers.values)))):
            notes.append(f"Respondents left out for having no answers: {listing(empty, most=8)}.")
    rated = ratings.values[_positions(ratings.items, items, headings)] if ratings else None
    panel = ratings.experts if ratings else []
    instrument = Instrument(
        items, names, domain_of, panel, rated, values, _reversed_items(options.reverse, items)
    )
    result = develop(instrument, options.cuts, options.priors, options.seed, progress, options.sampler)
    return replace(result, warnings=tuple(doubtful_answers(answers) if answers else ()), notes=tuple(notes))


def _positions(listed: Sequence[Cell], items: Sequence[str], headings: Sequence[Cell]) -> list[int]:
    """Where each item is in another file's list, which must name the same items."""
    position = {name_key(cell.text): at for at, cell in enumerate(listed)}
    keys = [name_key(item) for item in items]
    missing = [at for at, key in enumerate(keys) if key not in position]
    for cell in listed:
        if name_key(cell.text) not in keys:
            unmatched = listing((f'"{items[at]}"' for at in missing), 5)
            raise cell.error(
                f'The item "{cell.text}" is not in {headings[0].file}.',
                f"Spell item names alike in both; there, {unmatched} found no match."
                if missing
                else "Remove it here, or add it there.",
                Declared.way("ignore", cell),
            )
    for at in missing:
        raise headings[at].error(
            f'The item "{items[at]}" is not in {listed[0].file}.',
            "Add it there, or leave it out.",
            Declared.way("ignore", headings[at]),
        )
    return [position[key] for key in keys]


def _domains(
    source: tuple[list[Cell], list[Cell]] | None, items: Sequence[str], headings: Sequence[Cell]
) -> tuple[list[str], Ints]:
    if source is None:
        return [ONLY_DOMAIN], np.zeros(len(items), dtype=np.int64)
    listed, labels = source
    distinct_names(listed, "item")
    first_spelling: dict[str, str] = {}
    labels = [labels[at] for at in _positions(listed, items, headings)]
    for item, label in zip(items, labels, strict=True):
        if not label.label():
            raise label.error(f'The item "{item}" has no domain.', "Type one.")
        first_spelling.setdefault(_domain_key(label), label.text)
        if len(first_spelling) > MOST_DOMAINS:
            raise label.error(f"There are more than {MOST_DOMAINS} domains.", "Analyse them in groups.")
    keys = list(first_spelling)
    return list(first_spelling.values()), np.array([keys.index(_domain_key(label)) for label in labels])


def _domain_key(label: Cell) -> str:
    return label_key(label.text)


def _domain_cells(source: Source | Mapping[str, str], declared: Declared) -> tuple[list[Cell], list[Cell]]:
    if isinstance(source, Mapping):
        if not source:
            raise InputError(
                "No item has a domain.", "Give each item one, or leave the domains out.", UseOption("domains")
            )
        table = read_table(list(source.items()))
        return table.column(0), [row[-1] for row in table.rows]
    table = declared.table(source, "domains", "items")
    item = declared.require(table, "item", "item", "question")
    domain = declared.require(table, "group", "domain", "subscale", "factor")
    rows = [row for row in table.rows if not declared.ignores(row[item])]
    return [row[item] for row in rows], [row[domain] for row in rows]


def _check_domain_sizes(
    names: Sequence[str], domain_of: Ints, items: Sequence[str], headings: Sequence[Cell]
) -> None:
    for domain, name in enumerate(names):
        members = np.flatnonzero(domain_of == domain).tolist()
        if len(members) < FEWEST_ITEMS_IN_DOMAIN:
            whole = f'The domain "{name}"' if names[1:] else "The instrument"
            raise headings[members[0]].error(
                f"{whole} has only {count(len(members), 'item')}: {listing(items[at] for at in members)}.",
                "A domain needs at least three items for their correlations with it to be worked out.",
            )


def _reversed_items(reverse: Iterable[str], items: Sequence[str]) -> frozenset[str]:
    spelling = {name_key(item): item for item in items}
    entries = [reverse] if isinstance(reverse, str) else reverse
    names = [
        name for entry in entries for name in ([entry] if name_key(entry) in spelling else entry.split(","))
    ]
    for name in names:
        if name_key(name) not in spelling:
            raise InputError(
                f'There is no item "{name}" to reverse.',
                f"The items are {listing(items, 12)}.",
                UseOption("reverse"),
            )
    return frozenset(spelling[name_key(name)] for name in names)
