"""Short ways to write a sheet in a test and see what was read."""

from calib.sheets.entries import IndexWords, SheetHint
from calib.sheets.formats import Tab, by_position
from calib.sheets.grids import make_sheet, read_sheets
from calib.sheets.scores.reading import read_scores

PAR_PARTS = {"Upper anterior": ["UA"], "Overjet": ["OJ"], "Overbite": ["OB"], "Centreline": ["Midline"]}
ICON_PARTS = {"Aesthetic": [], "Crossbite": [], "Vertical": ["Overbite/open bite"]}
INDICES = [
    IndexWords("PAR", ["Peer Assessment Rating"], PAR_PARTS),
    IndexWords("ICON", [], ICON_PARTS),
    IndexWords("IOTN DHC", ["DHC"], categories=list("12345")),
    IndexWords("IOTN AC", ["AC", "Aesthetic Component"], categories=[str(n) for n in range(1, 11)]),
]


def sheet(text, where="scores.xlsx!PAR"):
    """Rows are parted by `|` and cells by commas."""
    file, _, tab = where.partition("!")
    return make_sheet(file, Tab(tab or None, by_position(row.split(",") for row in text.split("|"))))


def read(*sheets, extra=(), any_index=None, **hint):
    sheets = [sheet(one) if isinstance(one, str) else one for one in sheets]
    return read_scores(sheets, [*INDICES, *extra], lambda _: SheetHint(**hint), any_index=any_index)


def read_files(paths, extra=()):
    return read(*(one for path in paths for one in read_sheets(path)), extra=extra)


def summary(reading):
    """For example {"PAR Ana": "1=10 2=20"}; the standard is `*`, and a second round `r2`."""
    found = {}
    for index, trainee, case, item, component, round, cell in reading.entries:
        key = " ".join(filter(None, [index, trainee or "*", component, round > 1 and f"r{round}"]))
        found.setdefault(key, []).append(f"{case}{item and '/' + item}={cell.text}")
    return {
        key: " ".join(sorted(values, key=lambda one: one[0]) if "/" in values[0] else values)
        for key, values in found.items()
    }


def ignored(reading):
    return " | ".join(line for one in reading.sheets for line in one.ignored)
