"""What the table's rows and columns are. Where a session would ask, an analysis refuses."""

import shlex
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

from calib.analyses.agree.options import AgreeOptions
from calib.analyses.options import declared_columns
from calib.errors import InputError
from calib.remedies import UseOption
from calib.sheets.cells import name_key
from calib.sheets.entries import Entry, ScoresRead, SheetHint
from calib.sheets.grids import Sheet
from calib.wording import listing


def hint_from(options: AgreeOptions, sheets: Sequence[Sheet]) -> SheetHint:
    columns = declared_columns(options.column)
    # A misspelt heading would leave its column among the raters.
    named = [
        *(("ignore", one) for one in options.ignore),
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
        _refuse_counts(entries)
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


def _refuse_counts(entries: Sequence[Entry]) -> None:
    """Raters' scores do not add up to the same for every case, as counts of raters do."""
    by_case: dict[str, list[float]] = defaultdict(list)
    for entry in entries:
        if entry.trainee is None or not (entry.cell.numeric or entry.cell.blank):
            return
        by_case[entry.case].append(entry.cell.number() or 0)
    rows = list(map(tuple, by_case.values()))
    if (
        len(rows) > 3
        and len(set(map(sum, rows))) == 1
        and len(set(rows)) > 1
        and all(v >= 0 and not v % 1 for v in chain(*rows))
    ):
        raise entries[0].cell.error(
            f"Every case adds up to {sum(rows[0]):g}, as counts of raters in each category would.",
            "Say whether these are counts or ratings.",
            UseOption("layout", "counts"),
            UseOption("layout", "cases-down"),
        )
