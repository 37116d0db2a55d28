"""What a test-taker is shown: each item's whole scale, its words and its question."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from calib.analyses.irt.bank_checks import scale_problem
from calib.analyses.irt.bank_table import word_columns, words_in
from calib.errors import InputError
from calib.irt.bank import BankItem
from calib.remedies import Notice, UseOption
from calib.sheets.cells import name_key
from calib.sheets.coding import Coding
from calib.sheets.table import Table
from calib.wording import listing

Described = tuple[tuple[BankItem, ...], list[str]]  # the items, and notes


def with_scales(items: Sequence[BankItem], coding: Coding) -> Described:
    """The declared scale, or else the one that the answers show."""
    if not coding.categories:
        return _as_answered(items)
    if any(value % 1 for value in coding.scale):
        raise InputError(
            f"The categories cannot be {listing(coding.categories)}.",
            "Give whole numbers, or words.",
            UseOption("categories"),
        )
    scale = tuple(map(int, coding.scale))
    words = tuple(coding.categories) if coding.in_words else ()
    scaled = tuple(replace(item, scale=scale, words=words) for item in items)
    return scaled, _unused(scaled)


def with_questions(items: Sequence[BankItem], table: Table) -> Described:
    """From a table with a row per item: `item`, `question`, and optionally `word1`, `word2`, …"""
    name, text = table.require("item", "name"), table.require("question", "text")
    columns, by_name = word_columns(table), {name_key(item.name): item for item in items}
    asked: dict[str, BankItem] = {}
    strangers = []
    for row in (row for row in table.rows if row[name].label()):
        key = name_key(row[name].text)
        if key in asked:
            raise row[name].error(f'The item "{row[name].text}" is listed twice.', "Remove one row.")
        if key not in by_name:
            strangers.append(row[name].text)
            continue
        item = by_name[key]
        asked[key] = item = replace(item, text=row[text].label(), words=words_in(row, columns) or item.words)
        if problem := scale_problem(item):
            remedy = "Give a word for each answer. If nobody gave some answer, declare the whole scale."
            raise row[name].error(problem, remedy, UseOption("categories"))
    if not asked:
        names = listing((item.name for item in items), most=4)
        raise table.error("This table names none of the items.", f"The items are {names}.")
    worded = tuple((by_name | asked).values())
    notes = []
    if bare := [item.name for item in worded if not item.text]:
        notes.append(f"There is no question for {listing(bare, most=6)}, so a test shows the name.")
    if strangers:
        notes.append(f"Questions for items outside the model were left out: {listing(strangers, most=6)}.")
    return worded, notes


def _as_answered(items: Sequence[BankItem]) -> Described:
    """A scale may stop sooner than the others, but hardly starts later and ends with them."""
    answers = sorted({answer for item in items for answer in item.categories})
    step = math.gcd(*(answer - answers[0] for answer in answers))
    [((low, high), sharing)] = Counter((one.categories[0], one.categories[-1]) for one in items).most_common(
        1
    )
    shared = sharing > len(items) / 2

    def scaled(item: BankItem) -> BankItem:
        first, last = item.categories[0], item.categories[-1]
        if shared and last == high and low < first <= (low + high) / 2 and len(item.categories) > 2:
            first = low
        return replace(item, scale=tuple(range(first, last + 1, step)))

    whole = tuple(map(scaled, items))
    notes = _unused(whole)
    if shorter := [one.name for one in whole if shared and one.choices[-1] - one.choices[0] < high - low]:
        notes.append(
            Notice(
                f"Most items run from {low} to {high}. A test will offer fewer answers to "
                f"{listing(shorter, most=4)}. If every item has the same scale, declare it.",
                UseOption("categories"),
            )
        )
    return whole, notes


def _unused(items: Sequence[BankItem]) -> list[str]:
    unused = [
        f"{item.label(answer)} to {item.name}"
        for item in items
        for answer in item.choices
        if not item.categories[0] <= answer <= item.categories[-1]
    ]
    note = (
        f"Nobody gave the answer {listing(unused, most=5, last='or')}. "
        "A test still offers it, and scores it as the nearest answer that was given."
    )
    return [note] if unused else []
