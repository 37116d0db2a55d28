"""What the table's rows and columns are. Where a session would ask, an analysis refuses."""

import shlex
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from statistics import median

from calib.analyses.agree.options import AgreeOptions
from calib.analyses.options import declared_columns
from calib.errors import InputError
from calib.remedies import UseOption
from calib.sheets.cells import Cell, case_id, name_key
from calib.sheets.entries import Entry, ScoresRead, SheetHint
from calib.sheets.grids import Sheet
from calib.wording import listing


def hint_from(options: AgreeOptions, sheets: Sequence[Sheet]) -> SheetHint:
    columns = declared_columns(options.column)
    # A misspelt heading would leave its column among the raters. A row may go by its number.
    named = [
        *(("ignore", one) for one in options.ignore if not str(one).isdecimal()),
        *(("column", one) for one in chain(*columns.values())),
    ]
    for option, heading in named:
        cells = (cell.text for sheet in sheets for row in sheet.rows for cell in row)
        if name_key(heading) not in map(name_key, chain((sheet.name or "" for sheet in sheets), cells)):
            problem = f'There is no column "{heading}"{" to ignore" * (option == "ignore")}.'
            raise InputError(problem, "Check its spelling.", UseOption(option), file=sheets[0].file)
    return SheetHint(
        standard=options.standard,
        layout=None if options.layout == "counts" else options.layout,
        ignore=options.ignore,
        columns=columns,
        trainees=tuple(map(str, options.raters)),
        cases=tuple(map(str, options.cases)),
        hidden=options.hidden,
        missing=tuple(map(str, options.missing)),
    )


def refuse_doubts(reading: ScoresRead, entries: Sequence[Entry], options: AgreeOptions) -> None:
    """`entries` are those of the index that is compared."""
    if not options.layout and not options.raters:
        _refuse_counts(entries, any(sheet.left_out for sheet in reading.sheets))
    doubts = [one for one in reading.doubts if entries[0].index in (one.indices or [entries[0].index])]
    if not doubts:
        return
    error = doubts[0].refusal()
    alike = list(
        dict.fromkeys(
            one.subject for one in doubts if one.ways[0] == UseOption("raters", shlex.quote(one.subject))
        )
    )
    if alike[1:] and alike[0] == doubts[0].subject:
        error.problem += f" {listing(alike[1:], 8)} {'are' if alike[2:] else 'is'} in doubt too."
        everyone = UseOption("raters", shlex.quote(",".join([*map(str, options.raters), *alike])))
        error.ways = (everyone, *error.ways[1:], UseOption("column", "ROLE=HEADING"))
    raise error


def _refuse_counts(entries: Sequence[Entry], left_out: bool) -> None:
    """Tables of frequencies look like ratings. `left_out` says that a column was set aside."""
    by_case: dict[str, list[Cell]] = defaultdict(list)
    for entry in entries:
        by_case[entry.case].append(entry.cell)
    raters = list(dict.fromkeys(entry.trainee or "" for entry in entries))
    as_ratings, first = UseOption("layout", "cases-down"), entries[0].cell
    unfold = "Give a row for each case, with each rater's rating of it. Or say that these are such rows."
    if len(raters) == 2 and left_out and _each_pair_once(list(by_case.values())):
        problem = "Each pair of ratings comes just once, as in a table of how often each pair was given."
        raise first.error(problem, unfold, as_ratings)
    if "" in raters or not all(entry.cell.numeric or entry.cell.blank for entry in entries):
        return
    rows = [tuple(cell.number() or 0 for cell in cells) for cells in by_case.values()]
    if not all(value >= 0 and not value % 1 for value in chain(*rows)):
        return
    if len(rows) > 3 and len(set(map(sum, rows))) == 1 and len(set(rows)) > 1:
        raise first.error(
            f"Every case adds up to {sum(rows[0]):g}, as counts of raters in each category would.",
            "Say whether these are counts or ratings.",
            UseOption("layout", "counts"),
            as_ratings,
        )
    if list(map(case_id, raters)) == list(by_case) and raters[1:] and len(entries) == len(rows) ** 2:
        heavy = sum(row[at] > median(row) for at, row in enumerate(rows) if row[at:]) > 0.75 * len(rows)
        if heavy or not raters[0].isdecimal():
            problem = "The rows and the columns have the same labels, as two raters' table of counts has."
            raise first.error(problem, unfold, as_ratings)


def _each_pair_once(rows: list[list[Cell]]) -> bool:
    pairs = {tuple(cell.text for cell in row) for row in rows}
    return len(pairs) == len(rows) >= max(4, 0.7 * len(set(chain(*pairs))) ** 2)
