"""One table with a row of headings, from a file, a DataFrame or an array."""

import os
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Union

from calib.errors import InputError
from calib.remedies import UseOption, Way
from calib.sheets.cells import Cell, heading_key, name_key
from calib.sheets.grids import Sheet, read_sheets
from calib.sheets.summaries import is_notes_tab
from calib.wording import listing

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from pandas import DataFrame

Source: TypeAlias = Union[str, os.PathLike[str], "DataFrame", "NDArray[Any]", Sequence[Sequence[Any]], Sheet]
FRAME, ARRAY = "DataFrame", "array"  # shown in place of a file's name
ROWS_TO_FIND_HEADER = 50


@dataclass(frozen=True)
class Table:
    file: str
    sheet: str | None
    header: list[Cell]
    rows: list[list[Cell]]  # each as long as the header
    ignored: tuple[str, ...] = ()  # notes for the user, such as titles that were left out

    @property
    def headings(self) -> list[str]:
        return [cell.text for cell in self.header]

    def find(self, *synonyms: str) -> int | None:
        """The position of the column headed by the earliest synonym present, in any case or punctuation."""
        keys = [heading_key(heading).replace(" ", "") for heading in self.headings]
        for synonym in synonyms:
            wanted = heading_key(synonym).replace(" ", "")
            found = [at for at, key in enumerate(keys) if key == wanted]
            if found[1:]:
                first, second = self.header[found[0]], self.header[found[1]]
                raise second.error(
                    f'"{second.text}" is also the heading in {first.address}.', "Rename or remove one."
                )
            if found:
                return found[0]
        return None

    def require(self, *synonyms: str) -> int:
        at = self.find(*synonyms)
        if at is None:
            raise self.error(
                f'No column is headed "{synonyms[0]}". The headings are: {", ".join(self.headings[:12])}.',
                "Add that column, or correct its heading.",
            )
        return at

    def column(self, at: int) -> list[Cell]:
        return [row[at] for row in self.rows]

    def only(self, columns: Sequence[int], why: str = "") -> "Table":
        """Those columns, in that order. With `why`, the others are noted as left out."""
        if list(columns) == list(range(len(self.header))):
            return self
        gone = [f'"{cell.text[:40]}"' for at, cell in enumerate(self.header) if at not in columns]
        notes = [f"Left out {why}: {listing(gone, 8)}"] if why else []
        header, *rows = ([row[at] for at in columns] for row in (self.header, *self.rows))
        return replace(self, header=header, rows=rows, ignored=(*self.ignored, *notes))

    def transposed(self) -> "Table":
        """The first column becomes the header. Cells keep their real addresses."""
        header, *rows = map(list, zip(self.header, *self.rows, strict=True))
        return replace(self, header=header, rows=rows)

    def error(self, problem: str, remedy: str | None = None, *ways: Way) -> InputError:
        return InputError(problem, remedy, *ways, file=self.file, sheet=self.sheet)


def source_sheets(source: Source) -> list[Sheet]:
    """The sheets of any source. `book.xlsx!Tab` is one tab; an array's columns are headed 1, 2, 3…"""
    if isinstance(source, Sheet):
        return [source]
    if not isinstance(source, str | os.PathLike):
        return [_memory_sheet(source)]
    path, mark, tab = os.fspath(source).rpartition("!")
    if mark and not Path(source).exists() and Path(path).is_file():
        return [named_sheet(read_sheets(path), tab)]
    return read_sheets(Path(source))


def read_table(
    source: Source,
    sheet: str | None = None,
    *,
    prefer: Sequence[str] = (),
    tabs: Sequence[str] = (),
    headings: Sequence[str] = (),
    content: bytes | None = None,
    hidden: str | None = None,
    is_entry: Callable[[str], bool] = lambda text: False,
) -> Table:
    """The table in `source`. Of several tabs, it is `sheet`, or else one of `tabs`, or of `prefer`.

    A row with one of the expected `headings` is the header, whatever stands above it.
    With a file's `content`, `source` is only its name. `hidden` says to "count" or "skip" hidden tabs.
    `is_entry` tells a lone cell at the foot that belongs to the table from a footnote.
    """
    sheets = source_sheets(source) if content is None else read_sheets(str(source), content=content)
    sheet = sheet or next((s.name for s in sheets if name_key(s.name or "") in map(name_key, tabs)), None)
    chosen = named_sheet(sheets, sheet) if sheet else _only(sheets, prefer, hidden)
    rows = chosen.rows
    start, end = (0, len(rows)) if chosen.file in (FRAME, ARRAY) else _extent(rows, headings, is_entry)
    if end - start < 2:
        raise chosen.error("There is no table here.", "It needs a row of headings with rows of values below.")
    body = rows[start:end]
    if headings and body[0][0].row in chosen.unsplit:  # a list of names such as Silva, Ana needs no quotes
        body = [[_rejoined(row)] for row in body]
    used = [at for at in range(len(body[0])) if not all(row[at].blank for row in body)]
    header, *below = body if len(used) == len(body[0]) else [[row[at] for at in used] for row in body]
    # Pasting two exports together repeats the headings.
    repeat = [cell.value for cell in header]
    below = [row for row in below if chosen.file == ARRAY or [cell.value for cell in row] != repeat]
    outside = (filled(row)[0] for row in rows[:start] + rows[end:])
    ignored = tuple(f'Row {cell.row} ("{cell.text[:40]}") is outside the table' for cell in outside)
    return Table(chosen.file, chosen.name, header, below, (*ignored, *filter(None, [chosen.note])))


def filled(row: Sequence[Cell]) -> list[Cell]:
    return [cell for cell in row if not cell.blank]


def _rejoined(row: Sequence[Cell]) -> Cell:
    first, *others = filled(row)
    return first._replace(value=", ".join(cell.label() for cell in (first, *others))) if others else first


def header_position(rows: list[list[Cell]]) -> int:
    """The first row that is no title."""
    top = [filled(row) for row in rows[:ROWS_TO_FIND_HEADER]]
    width = max(map(len, top), default=0)
    return next((at for at in range(len(top) - 1) if not _is_title(top[at], top[at + 1], width)), 0)


def _extent(
    rows: list[list[Cell]], headings: Sequence[str], is_entry: Callable[[str], bool]
) -> tuple[int, int]:
    """From the header to the last row, leaving out titles above and footnotes below."""
    expected = set(map(heading_key, headings))
    top = enumerate(rows[:ROWS_TO_FIND_HEADER])
    found = (at for at, row in top if any(heading_key(c.text) in expected for c in filled(row)))
    start, end = next(found, header_position(rows)), len(rows)
    for at in range(len(rows) - 1, start + 1, -1):
        first, *others = filled(rows[at])
        if others or first.numeric or not rows[0][1:]:
            break
        # A short line after a gap may be a name with nothing beside it.
        gap = rows[at][0].row > rows[at - 1][0].row + 1
        if not gap and is_entry(first.text):
            break
        apart = gap and (not headings or len(first.text.split()) > 4)
        if apart or first.text[0] in "#*`" or ": " in first.text:
            end = at
    return start, end


def _is_title(row: list[Cell], following: list[Cell], width: int) -> bool:
    if len(row) == width and not row[0].text.endswith(":"):
        return False
    corner = row[0].column > following[0].column  # headings may leave the first cell empty
    set_apart = following[0].row > row[0].row + 1 and len(row) + corner < len(following)
    return set_apart or len(row) <= width / 2 or row[0].text.endswith(":") or row[0].text.startswith("# ")


def named_sheet(sheets: Sequence[Sheet], name: str) -> Sheet:
    for sheet in sheets:
        if sheet.name is None or name_key(sheet.name) == name_key(name):
            return sheet
    names = ", ".join(str(sheet.name) for sheet in sheets)
    raise InputError(f'There is no sheet "{name}".', f"Choose one of: {names}.", file=sheets[0].file)


def _only(sheets: list[Sheet], prefer: Sequence[str], hidden: str | None) -> Sheet:
    shown = [sheet for sheet in sheets if not (sheet.hidden and hidden == "skip")] or sheets
    tables = [sheet for sheet in shown if sheet.rows[1:]]
    tables = [sheet for sheet in tables if sheet.rows[0][1:]] or tables
    tables = [s for s in tables if not is_notes_tab(s.name or "")] or tables or shown[:1]
    wanted = {heading_key(name) for name in (*prefer, "data")}
    tables = [s for s in tables if heading_key(s.name or "") in wanted and not s.hidden] or tables
    if tables[1:] or (tables[0].hidden and hidden != "count"):
        names = ", ".join(f"{sheet.name}{' (hidden)' * sheet.hidden}" for sheet in tables)
        raise InputError(
            f"{'Several sheets hold' if tables[1:] else 'Only a hidden sheet holds'} a table: {names}.",
            "Say which to read, or save it as a file of its own.",
            UseOption("tab", shlex.quote(str(tables[0].name))),
            file=tables[0].file,
        )
    return tables[0]


def _memory_sheet(source: Any) -> Sheet:
    import numpy as np

    is_frame = hasattr(source, "columns")
    labelled = is_frame and (any(source.index.names) or source.index.dtype.kind not in "iu")
    if labelled or (is_frame and list(source.columns) != list(range(source.shape[1]))):
        file = FRAME
        frame = source.reset_index(allow_duplicates=True) if labelled else source
        header = [" ".join(map(str, c)) if isinstance(c, tuple) else str(c) for c in frame.columns]
        if labelled and not any(source.index.names):
            header[0] = "ID"
        body = frame.astype(object).where(frame.notna(), None).to_numpy()
    else:
        file, source = ARRAY, source.astype(object).where(source.notna(), None) if is_frame else source
        body = np.ma.asarray(source).astype(object) if np.ma.isMA(source) else np.array(source, dtype=object)
        if body.ndim != 2:
            raise InputError("The values are not a table.", "Give rows of equal length.", file=file)
        header = [str(number) for number in range(1, body.shape[1] + 1)]
    plain = ([v.item() if isinstance(v, np.generic) else v for v in row] for row in body.tolist())
    rows = [[None if isinstance(v, float) and v != v else v for v in row] for row in plain]
    # Empty rows and columns stay, so that results line up with the caller's.
    every: list[Sequence[object]] = [header, *rows]
    numbered = enumerate(every, 1)
    return Sheet(
        file, None, [[Cell(file, None, r, c, v) for c, v in enumerate(row, 1)] for r, row in numbered]
    )
