"""Entries become a sheet like any other, and go on record at once, since there is no paper behind them."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path

from calib.day.new import titled
from calib.day.scoring.plan import Visit
from calib.errors import InputError
from calib.files import write_whole
from calib.session.folder import open_session
from calib.session.record.comparison import Version
from calib.session.record.history import unrecorded
from calib.session.record.keeping import appending
from calib.sheets.writing import workbook_bytes


def write_sheet(
    folder: Path, file: str, trainee: str, entries: Sequence[tuple[Visit, Mapping[str, str]]]
) -> None:
    """A tab for each index, which states whose it is."""
    tabs = {}
    for name, boxes in {one.papers.name: one for visit, _ in entries for one in visit.indices}.items():
        has_items = any(item for items in boxes.items.values() for item in items)
        header = ["Round", "Case", *["Item"] * has_items, *(column or "Score" for column in boxes.columns)]
        rows = [
            [visit.round, visit.case, *[item] * has_items]
            + [boxes.stored(values.get(boxes.field(item, column), "")) for column in boxes.columns]
            for visit, values in entries
            if any(one is boxes for one in visit.indices)
            for item in boxes.items[visit.case]
        ]
        tabs[name] = titled(name, trainee, [header, *rows])
    write_whole(folder / file, workbook_bytes(tabs))
    try:
        put_on_record(folder)
    except InputError as error:  # the sheet is in, and the next run records it
        logging.getLogger(__name__).warning("A sheet was handed in, but is not yet in the log. %s", error)


def put_on_record(folder: Path) -> None:
    with appending(folder) as (_, new):
        new += unrecorded(Version(open_session(folder)))
