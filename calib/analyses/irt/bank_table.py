"""The bank table: `item, a, b1, b2, …`, with `class` and `share` for a mixture."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from calib.analyses.irt.bank_checks import (
    MOST_ITEMS,
    REMEDY,
    build_model,
    item_problem,
    scale_problem,
    shares_problem,
)
from calib.irt.bank import Bank, BankItem
from calib.remedies import TakeStep, UseOption
from calib.sheets.cells import Cell, heading_key, name_key
from calib.sheets.coding import NO_ANSWER
from calib.sheets.declared import Declared
from calib.sheets.responses import ROW_NAMES
from calib.sheets.roles.patterns import as_numbers
from calib.sheets.table import Source, Table

GUARD = "'"  # put before text that a spreadsheet would take for a formula
FORMULA = re.compile(r"'*[-=+@]")


@dataclass(frozen=True)
class _Layout:
    name: int
    slope: int
    thresholds: list[int]
    latent_class: int | None
    share: int | None
    categories: int | None
    text: int | None
    scale: int | None
    words: list[int]


@dataclass(frozen=True)
class _Row:
    cell: Cell
    item: BankItem
    slope: float
    thresholds: list[float]
    share: float | None


def read_bank_table(source: Source, declared: Declared) -> Bank:
    table = declared.table(source, "bank", "items")
    layout = _layout(table, declared)
    _refuse_unnamed_answers(table, layout)
    classes: dict[str, dict[str, _Row]] = {}
    numbers = as_numbers([[row[at] for at in (layout.slope, *layout.thresholds)] for row in table.rows])
    left_out: list[str] = []
    kept = declared.rows(table.column(layout.name), numbers, "item", left_out) if table.rows else []
    for note in left_out:  # a bank has nowhere to carry a note
        raise table.error(
            f"{note}.", "Say whether to leave it out or keep it.", UseOption("ignore"), UseOption("keep")
        )
    if not kept:
        raise table.error("The bank has no items.", "Give a row per item.")
    for cells in (table.rows[at] for at in kept):
        row = _row(cells, layout)
        rows = classes.setdefault(name_key(_text(cells, layout.latent_class)), {})
        first = rows.setdefault(name_key(row.item.name), row)
        if first is not row:
            raise row.cell.error(
                f'The item "{row.item.name}" is also in {first.cell.address}.',
                'Remove one, or for a mixture add the columns "class" and "share".',
            )
    # Classes numbered 1, 2, 3 keep their numbers however the rows are sorted.
    labels = sorted(classes, key=lambda label: (len(label), label))
    by_class = [_aligned(table, classes[label], classes[labels[0]]) for label in labels]
    if len(by_class[0]) > MOST_ITEMS:
        raise table.error(f"The bank has more than {MOST_ITEMS:,} items.", "Split it into several.")
    shares = [_share(rows) for rows in by_class] if len(by_class) > 1 else [1.0]
    if problem := shares_problem(shares):
        raise table.error(problem, REMEDY)
    slopes = [[row.slope for row in rows] for rows in by_class]
    thresholds = [[row.thresholds for row in rows] for rows in by_class]
    return Bank(tuple(row.item for row in by_class[0]), build_model(shares, slopes, thresholds))


def bank_rows(bank: Bank) -> list[list[object]]:
    """The table, with only those optional columns that the bank needs."""
    model, thresholds, described = bank.model, bank.model.thresholds, descriptions(bank.items)
    rows = [
        {
            "item": item.name,
            "class": k + 1,
            "share": float(model.shares[k]),
            "a": float(model.slopes[k, at]),
            **{
                f"b{cut}": b if cut < len(item.categories) else None
                for cut, b in enumerate(thresholds[k, at].tolist(), 1)
            },
            **described[at],
        }
        for k in range(model.classes)
        for at, item in enumerate(bank.items)
    ]
    needed = {
        "class": model.classes > 1,
        "share": model.classes > 1,
        "categories": any(item.categories != _from_one(len(item.categories)) for item in bank.items),
        "offered": any(item.scale for item in bank.items),
        "text": any(item.text for item in bank.items),
    }
    header = [name for name in rows[0] if needed.get(name, True)]
    return [list(header), *([row[name] for name in header] for row in rows)]


def descriptions(items: Sequence[BankItem]) -> list[dict[str, object]]:
    """The columns that say what each item asks and offers."""
    most = max(len(item.words) for item in items)
    return [
        {
            "categories": " ".join(map(str, item.categories)),
            "offered": " ".join(map(str, item.choices)),
            "text": item.text,
            **{f"word{n}": word for n, word in zip_longest(range(1, most + 1), item.words)},
        }
        for item in items
    ]


def word_columns(table: Table) -> list[int]:
    numbered = (re.fullmatch("word ?([0-9]{1,2})", heading_key(text)) for text in table.headings)
    return [at for _, at in sorted((int(match[1]), at) for at, match in enumerate(numbered) if match)]


def words_in(cells: list[Cell], columns: list[int]) -> tuple[str, ...]:
    words = [_text(cells, at) for at in columns]
    while words and not words[-1]:
        words.pop()
    return tuple(words)


def csv_bytes(rows: list[list[object]]) -> bytes:
    file = io.StringIO()
    csv.writer(file).writerows(map(_csv_value, row) for row in rows)
    text = file.getvalue()
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def _csv_value(value: object) -> object:
    return GUARD + value if isinstance(value, str) and FORMULA.match(value) else value


def _layout(table: Table, declared: Declared) -> _Layout:
    guessing = table.find("c", "g", "guessing")
    if guessing is not None and any(cell.numeric and cell.number() for cell in table.column(guessing)):
        raise table.header[guessing].error(
            "The graded response model has no guessing parameter.",
            "Calibrate the items with an item analysis.",
            TakeStep("irt"),
        )
    slope = table.require("a", "a1", "slope", "discrimination")
    name = (*declared.find(table, "item"), table.find("item", "name", "item name", "item id", "id"))[0]
    if name is None and heading_key(table.headings[0]) not in ROW_NAMES:
        declared.require(table, "item", "item")
    numbered = (
        re.fullmatch(r"(?:b|cb|threshold) ?([0-9]{0,2})", heading_key(text)) for text in table.headings
    )
    thresholds = sorted((int(match[1] or 1), at) for at, match in enumerate(numbered) if match)
    if not thresholds or [number for number, _ in thresholds] != list(range(1, len(thresholds) + 1)):
        raise table.error(
            "The thresholds must be in columns headed b1, b2 and so on, with none skipped or repeated.",
            "If you have intercepts d, then b = −d / a.",
        )
    optional = (
        table.find("class"),
        table.find("share"),
        table.find("categories"),
        table.find("text", "question"),
        table.find("offered"),
    )
    return _Layout(name or 0, slope, [at for _, at in thresholds], *optional, word_columns(table))


def _refuse_unnamed_answers(table: Table, layout: _Layout) -> None:
    """The first release's results workbook lists thresholds, but not the answers that they lie between."""
    if layout.categories is None and table.find("SE of a") is not None:
        lengths = {sum(not row[at].blank for at in layout.thresholds) for row in table.rows}
        if len(lengths) > 1:
            raise table.error(
                "The items have different numbers of thresholds, and the table does not say which answers "
                "they lie between.",
                'Add a column "categories", such as 2 3 4 5, or analyse the items again.',
                TakeStep("irt"),
            )


def _row(cells: list[Cell], layout: _Layout) -> _Row:
    name, slope = _text(cells, layout.name), _number(cells[layout.slope])
    if not name:
        raise cells[layout.name].error("The item has no name.", "Type one, or remove the row.")
    if slope is None:
        raise cells[layout.slope].error(f"{name} has no slope.", "Type one, or remove the row.")
    numbers = [_number(cells[at]) for at in layout.thresholds]
    thresholds = [number for number in numbers if number is not None]
    if None in numbers[: len(thresholds)]:
        raise cells[layout.thresholds[numbers.index(None)]].error(
            f"A threshold of {name} is missing, though a later one is given.", "Fill them in from b1 onwards."
        )
    categories = _categories(cells, layout.categories) or _from_one(len(thresholds) + 1)
    scale = _categories(cells, layout.scale)
    item = BankItem(name, categories, _text(cells, layout.text), scale, words_in(cells, layout.words))
    if problem := item_problem(name, slope, thresholds, categories) or scale_problem(item):
        raise cells[layout.name].error(problem, REMEDY)
    share = None if layout.share is None else _number(cells[layout.share])
    return _Row(cells[layout.name], item, slope, thresholds, share)


def _categories(cells: list[Cell], at: int | None) -> tuple[int, ...]:
    words = _text(cells, at).replace(",", " ").split()
    if at is not None and not all(re.fullmatch("-?[0-9]{1,9}", word) for word in words):
        raise cells[at].error("These answers are not whole numbers.", "Type them like this: 0 1 2 3.")
    return tuple(map(int, words))


def _aligned(table: Table, rows: dict[str, _Row], first_class: dict[str, _Row]) -> list[_Row]:
    """One class's rows, in the order of the first class's."""
    for key, row in (first_class | rows).items():
        if key not in rows or key not in first_class:
            raise table.error(
                f"{row.item.name} is not in every class.", "Give each class a row for each item."
            )
        if row.item.categories != first_class[key].item.categories:
            raise row.cell.error(f"{row.item.name} has different categories in different classes.", REMEDY)
    return [rows[key] for key in first_class]


def _share(rows: list[_Row]) -> float:
    shares = {row.share for row in rows if row.share is not None}
    if len(shares) != 1:
        raise rows[0].cell.error(
            "This class has no share, or more than one.",
            'Give its share of people in a column headed "share".',
        )
    return shares.pop()


def _from_one(categories: int) -> tuple[int, ...]:
    return tuple(range(1, categories + 1))


def _number(cell: Cell) -> float | None:
    return None if cell.text.lower() in NO_ANSWER else cell.number()


def _text(cells: list[Cell], at: int | None) -> str:
    text = "" if at is None else cells[at].label()
    return text.removeprefix(GUARD) if FORMULA.match(text) else text
