"""Tables as survey tools and databases export them."""

from collections.abc import Collection
from dataclasses import replace

from calib.sheets.cells import Cell, name_key
from calib.sheets.scores.words import BOOKKEEPING
from calib.sheets.table import Table
from calib.wording import count

IDS = ("responseid", "_id")
# What Qualtrics puts under Status for a response that nobody really gave, as a code or in words.
TRIAL_RUNS = ("1", "2", "8", "9", "17", "survey preview", "survey test", "spam", "offline survey preview")


def without_bookkeeping(table: Table, named: Collection[str]) -> Table:
    """Without what Qualtrics, REDCap and KoBo add, apart from IDs and the columns that the user `named`."""
    headings = table.headings
    added = [at for at, text in enumerate(headings) if BOOKKEEPING.fullmatch(text)]
    # An item may be called Progress, but not beside several more such headings.
    added = [at for at in added if (added[2:] or "_" in headings[at]) and name_key(headings[at]) not in named]
    if "ResponseId" in headings and "Status" in headings and (status := headings.index("Status")) in added:
        rows = [row for row in table.rows if name_key(row[status].text) not in TRIAL_RUNS]
        if gone := len(table.rows) - len(rows):
            note = f"Left out as previews, tests or spam: {count(gone, 'row')}"
            table = replace(table, rows=rows, ignored=(*table.ignored, note))
    kept = [at for at, text in enumerate(headings) if at not in added or name_key(text) in IDS]
    return table.only(kept, "as bookkeeping") if kept else table


def one_row_each(table: Table, who: int, item: int, score: int) -> Table:
    """From a row per answer to a row per person. Cells keep their real addresses."""
    items: dict[str, Cell] = {}
    people: dict[str, tuple[Cell, dict[str, Cell]]] = {}
    for person, asked, answer in ((row[who], row[item], row[score]) for row in table.rows):
        items.setdefault(name_key(asked.label()), asked)
        answers = people.setdefault(name_key(person.label()), (person, {}))[1]
        if (first := answers.setdefault(name_key(asked.text), answer)) is not answer:
            problem = f'"{person.text}" has an answer to "{asked.text}" in {first.address} too.'
            raise answer.error(problem, "Keep one row for each person and item.")
    rows = [[one, *(own.get(key, one._replace(value=None)) for key in items)] for one, own in people.values()]
    return replace(table, header=[table.header[who], *items.values()], rows=rows)
