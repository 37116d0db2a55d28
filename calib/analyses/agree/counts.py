"""A table that says how many raters put each case in each category."""

from calib.remedies import UseOption
from calib.sheets.cells import Cell, case_id, name_key
from calib.sheets.entries import Entry, ScoresRead, SheetReading
from calib.sheets.summaries import is_remark, is_sure_summary
from calib.sheets.table import Table

MOST_RATERS = 2000


def read_counts(table: Table, index: str, ignore: set[str]) -> tuple[ScoresRead, list[str]]:
    """Ratings that give these counts, under made-up raters, and the categories."""
    left_out = [cell for cell in table.header[1:] if name_key(cell.text) in ignore or _is_extra(cell.text)]
    columns = [at for at, cell in enumerate(table.header) if at and cell not in left_out]
    entries = []
    for row in (
        row for row in table.rows if not _is_extra(row[0].text) and name_key(row[0].text) not in ignore
    ):
        ratings = [
            row[at]._replace(value=table.header[at].label()) for at in columns for _ in range(_count(row[at]))
        ]
        case = case_id(row[0].label())
        entries += [Entry(index, f"Rating {n}", case, "", "", 1, cell) for n, cell in enumerate(ratings, 1)]
    ignored = (*table.ignored, *(f'The column "{cell.text}": no category' for cell in left_out))
    reading = SheetReading(table.file, table.sheet, "counts for each category", (), ignored)
    return ScoresRead(entries, [reading], [], {}), [table.header[at].text for at in columns]


def _is_extra(label: str) -> bool:
    return is_sure_summary(label) or is_remark(label) or name_key(label) in ("n", "sum")


def _count(cell: Cell) -> int:
    count = cell.number() or 0
    if count % 1 or not 0 <= count <= MOST_RATERS:
        raise cell.error(
            f"{cell.text} is not a number of raters.",
            f"Give a whole number from 0 to {MOST_RATERS:,}, or leave the column out.",
            UseOption("ignore"),
        )
    return int(count)
