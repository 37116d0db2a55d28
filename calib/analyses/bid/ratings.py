"""Experts' relevance ratings: numbers or words, with the items down or across."""

import re
import shlex
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from calib.analyses.bid.options import MOST_EXPERTS
from calib.analyses.reading import reading_notes
from calib.arrays import Floats
from calib.remedies import UseOption
from calib.sheets.cells import Cell, heading_key, name_key
from calib.sheets.coding import NO_ANSWER
from calib.sheets.declared import Declared, taken
from calib.sheets.responses import distinct_names
from calib.sheets.roles.coincidences import summary_of_the_rest
from calib.sheets.roles.patterns import as_numbers
from calib.sheets.roles.scales import expert_roles
from calib.sheets.summaries import is_remark, is_sure_summary
from calib.sheets.table import ARRAY, Source, Table
from calib.wording import listing

WORDS = {"not": 1, "irrelevant": 1, "somewhat": 2, "quite": 3, "highly": 4, "very": 4}
RATING_IN_WORDS = re.compile(rf"(?:([1-4]) )?({'|'.join(WORDS)})(?: relevant)?(?: ([1-4]))?")
ITEM_LABEL = re.compile(r"(items?|questions?|q|statements?)( ?(\d+|no|number|id|name|code))?")
EXPERT_LABEL = re.compile(
    r"(experts?|raters?|judges?|reviewers?|panell?ists?|respondents?|e)( ?(\d+|no|number|id|name))?"
    r"|(dr|prof) .+"
)
NO_RATINGS = re.compile(
    r"domain|subscale|scale|(item |question )?(wording|text)|role|profession"
    r"|([is] ?)?cvi.*|ua|(modified )?kappa|(number|no|experts) (in |of )?agreements?|proportion relevan.*"
)


@dataclass(frozen=True)
class RelevanceRatings:
    items: list[Cell]
    experts: list[str]
    values: Floats  # items by experts; NaN for a blank
    notes: list[str]


def read_ratings(
    source: Source, answered: Sequence[str] = (), declared: Declared | None = None
) -> RelevanceRatings:
    """`answered` names the items in the responses, if there are any. An array is items by experts."""
    known, declared = {name_key(name) for name in answered}, declared or Declared()
    table = declared.table(source, "experts", "relevance", "ratings")
    if (wide := declared.widened(table, _headed_experts, panel=True)) is not table:
        table = wide.transposed()
    else:
        table = _items_down(table, answered, known, declared)
    ignored = list(table.ignored)
    rows, columns = table.rows, table.transposed().rows
    if table.file != ARRAY and rows and columns:
        rows = [row for row in rows if name_key(row[0].text) in known or _is_open(row, declared, ignored)]
        columns = [
            line for line in replace(table, rows=rows).transposed().rows if _is_open(line, declared, ignored)
        ]
    if table.file != ARRAY and rows and columns:
        kept = declared.rows([row[0] for row in rows], _numbers(columns).T, "item", ignored, known)
        rows, columns = (
            [rows[at] for at in kept],
            [[line[0], *(line[at + 1] for at in kept)] for line in columns],
        )
        labels = [line[0] for line in columns]
        clues = [declared.clues(label, "expert") for label in labels]
        cast = expert_roles(_numbers(columns), [label.text for label in labels], clues, "expert")
        columns = [columns[at] for at in declared.settle(labels, cast, "expert", ignored)]
    if not rows or not columns:
        raise table.error("There are no ratings.", "Give a row per item: its name, then a column per expert.")
    if len(columns) > MOST_EXPERTS:
        raise table.error(f"There are {len(columns):,} experts.", f"calib takes up to {MOST_EXPERTS}.")
    items, experts = [row[0] for row in rows], [line[0] for line in columns]
    distinct_names(items, "item")
    distinct_names(experts, "expert")
    values = np.array([[_rating(cell) for cell in line[1:]] for line in columns], dtype=float).T
    for item, ratings in zip(items, values, strict=True):
        if np.isnan(ratings).all():
            raise item.error(
                f'No expert rated "{item.text}".', "Add a rating, or remove the item everywhere."
            )
    rated = np.isfinite(values).any(axis=0)
    ignored += [f'"{cell.text}" rated no item' for cell, did in zip(experts, rated, strict=True) if not did]
    names = [cell.text for cell, did in zip(experts, rated, strict=True) if did]
    line = taken(len(names), "expert", None, [cell.text for cell in items], "item")
    ignored.insert(0, line + ("" if table.file == ARRAY else _like_summaries(experts, values.T, declared)))
    return RelevanceRatings(items, names, values[:, rated], reading_notes(table.file, ignored))


def _like_summaries(experts: Sequence[Cell], values: Floats, declared: Declared) -> str:
    """On a small panel a real expert often equals a summary of the others, so this is only pointed out."""
    kinds = ((cell, summary_of_the_rest(values, at)) for at, cell in enumerate(experts))
    alike = [f"{cell.address} ({kind})" for cell, kind in kinds if kind and not declared.keeps(cell)]
    advice = ". These ratings equal a summary of the other experts', so check that a person gave them: "
    return advice + listing(alike, 4) if alike else ""


def _headed_experts(table: Table) -> list[int]:
    return [at for at, text in enumerate(table.headings) if EXPERT_LABEL.fullmatch(heading_key(text))]


def _items_down(table: Table, answered: Sequence[str], known: Collection[str], declared: Declared) -> Table:
    if table.file == ARRAY:
        names = answered if len(answered) == len(table.rows) else _numbered("item", len(table.rows))
        header = [cell._replace(value=f"expert{cell.text}") for cell in table.header]
        return _with_labels(replace(table, header=header), names)
    items = [at for at in declared.find(table, "item") if name_key(table.headings[at]) not in known]
    if said := items or declared.find(table, "trainee", "case"):
        return _labels_first(table, said[0]) if items else _labels_first(table, said[0]).transposed()
    titles = list(map(heading_key, table.headings))
    naming = [
        at
        for at in range(len(titles))
        if any(name_key(cell.text) in known for cell in table.column(at) if not cell.numeric)
    ]
    headed = [titles.index(title) for title in ("item", "expert") if title in titles]
    table = _labels_first(
        table, (*headed, *naming, int(titles[0] == "" and titles[1:] != [] and _counts(table)))[0]
    )
    if "experts" in declared.layouts:  # and so the table is turned already
        return table
    corner, *across = table.header
    if name_key(corner.text) in known or (across and _both_numbered_items(corner, across[0])):
        return _with_labels(table, _numbered("expert", len(table.rows))).transposed()
    down, title = table.column(0), heading_key(corner.text)
    clues = (  # the strongest first; above 0 where the items run down
        sum(name_key(cell.text) in known for cell in down)
        - sum(name_key(cell.text) in known for cell in across),
        _item_likeness(down) - _item_likeness(across),
        bool(ITEM_LABEL.fullmatch(title)) - bool(EXPERT_LABEL.fullmatch(title) or title == "timestamp"),
    )
    clue = next((clue for clue in clues if clue), 0)
    if not clue and not known:
        roles = ("item", "trainee") if len(down) >= len(across) else ("trainee", "item")
        raise corner.error(
            "It is not clear whether the rows are items or experts.",
            'Say which the first column holds, or head it "item" or "expert".',
            *(UseOption("column", shlex.quote(f"{role}={corner.text}")) for role in roles),
        )
    return table if clue >= 0 else table.transposed()


def _labels_first(table: Table, at: int) -> Table:
    return table.only([at, *(other for other in range(len(table.header)) if other != at)])


def _counts(table: Table) -> bool:
    """Whether the first column is R's row numbers, with the names beside it."""
    return all(row[0].text == str(n) and not row[1].numeric for n, row in enumerate(table.rows, 1))


def _both_numbered_items(*headings: Cell) -> bool:
    keys = [heading_key(cell.text) for cell in headings]
    return all(ITEM_LABEL.fullmatch(key) and key[-1].isdigit() for key in keys)


def _item_likeness(labels: Sequence[Cell]) -> int:
    """1 if most are like "item 3", −1 if most are like "expert 3". A bare letter could be either."""
    keys = [heading_key(cell.text) for cell in labels]
    items, experts = (sum(bool(kind.fullmatch(key)) for key in keys) for kind in (ITEM_LABEL, EXPERT_LABEL))
    initials = sum(bool(re.fullmatch(r"e ?\d*", key)) for key in keys)  # E1 is often an item too
    return (items > len(keys) / 2) - (experts - initials > len(keys) / 2)


def _numbered(word: str, count: int) -> list[str]:
    return [f"{word}{number}" for number in range(1, count + 1)]


def _with_labels(table: Table, labels: Sequence[str]) -> Table:
    rows = [[row[0]._replace(value=label), *row] for label, row in zip(labels, table.rows, strict=True)]
    return replace(table, header=[table.header[0], *table.header], rows=rows)


def _is_open(line: Sequence[Cell], declared: Declared, ignored: list[str]) -> bool:
    """False for a row or column that is ignored, holds only wording, or is headed as a validity index."""
    label, key = line[0], heading_key(line[0].text)
    if declared.ignores(label) or declared.keeps(label):
        return declared.keeps(label)
    words = {cell.text for cell in line[1:] if not cell.blank}
    aside = label.blank or is_remark(label.text) or key in ("name", "id") or len(words) > 4
    figures = any(cell.numeric or RATING_IN_WORDS.fullmatch(heading_key(cell.text)) for cell in line[1:])
    if is_sure_summary(label.text) or NO_RATINGS.fullmatch(key) or (aside and not figures):
        ignored.append(f'The line at {label.address} ("{label.text}") holds no ratings')
        return False
    return True


def _numbers(lines: Sequence[Sequence[Cell]]) -> Floats:
    codes = {
        name_key(cell.text): WORDS[words[2]]
        for line in lines
        for cell in line[1:]
        if not cell.numeric and (words := RATING_IN_WORDS.fullmatch(heading_key(cell.text)))
    }
    return as_numbers([line[1:] for line in lines], codes)


def _rating(cell: Cell) -> float | None:
    if cell.blank or cell.label().lower() in NO_ANSWER:
        return None
    if cell.numeric and cell.number() in (1, 2, 3, 4):
        return cell.number()
    if words := RATING_IN_WORDS.fullmatch(heading_key(cell.text)):
        rating = WORDS[words[2]]
        if {words[1], words[3]} <= {None, str(rating)}:
            return rating
    raise cell.error(
        f'"{cell.text[:60]}" is not a relevance rating.',
        "Type 1 (not relevant), 2 (somewhat relevant), 3 (quite relevant) or 4 (highly relevant), "
        "or leave the cell empty. If this is no expert, leave the line out.",
        UseOption("ignore"),
    )
