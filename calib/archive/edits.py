"""What was changed inside an archive's sheets, found by comparing each with its copy in the history."""

import contextlib
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from pathlib import PurePosixPath

from calib.archive.contents import SESSION, Contents
from calib.errors import InputError
from calib.files import sha256
from calib.session.settings import SETTINGS_FILE
from calib.sheets.cells import Cell
from calib.sheets.grids import is_sheet_file, read_sheets

LONGEST_SHOWN = 60
Cells = dict[tuple[str, int, int], Cell]  # by tab, row and column


def edits(contents: Contents, signed: Mapping[str, str]) -> list[str]:
    """`signed` has the manifests' hashes. A forger may have rebuilt them, so the log's come first."""
    expected = {name.removeprefix(SESSION): digest for name, digest in signed.items()}
    with contextlib.suppress(InputError):
        expected |= {entry.file or "": entry.sha256 or "" for entry in contents.log.in_force("input")}
    try:
        changed = {
            n: now for n, now in contents.inputs.items() if expected.get(n) not in (None, "", sha256(now))
        }
    except InputError:  # recomputing reports it
        return []
    copies = {sha256(content): content for content in contents.session.values()} if changed else {}
    return [line for name, now in changed.items() for line in _edits(name, copies.get(expected[name]), now)]


def _edits(name: str, was: bytes | None, now: bytes) -> list[str]:
    if was is None:
        return [f"{name} was changed, and the archive has no true copy to compare it with."]
    if name == SETTINGS_FILE:
        return list(_lines(name, was, now))
    if not is_sheet_file(PurePosixPath(name)):
        return []
    try:
        found = list(_changed_cells(_cells(name, was), _cells(name, now)))
    except InputError as error:
        return [f"{name} was changed, and cannot be compared. {error.problem}"]
    return found or [f"{name} was saved anew, but every cell has the same value."]


def _cells(name: str, content: bytes) -> Cells:
    rows = (row for sheet in read_sheets(name, name, content) for row in sheet.rows)
    return {(cell.sheet or "", cell.row, cell.column): cell for row in rows for cell in row if not cell.blank}


def _changed_cells(was: Cells, now: Cells) -> Iterator[str]:
    headings: dict[tuple[str, int], Cell] = {}
    labels: dict[tuple[str, int], Cell] = {}
    for key, cell in sorted((now | was).items()):
        tab, row, column = key
        heading, label = headings.get((tab, column)), labels.setdefault((tab, row), cell)
        old, new = (cells[key].text if key in cells else "" for cells in (was, now))
        if old != new:
            near = [f"under {_shown(heading.text)}"] if heading else []
            near += [f"beside {_shown(label.text)}"] if label is not cell else []
            where = f"{cell.place} ({', '.join(near)})" if near else cell.place
            yield f"{where} was {_shown(old)}, and is now {_shown(new)}."
        # Grades are words too, so below the first row of a table a word is no heading.
        if not cell.numeric and (heading is None or heading is labels[tab, heading.row]):
            headings[tab, column] = cell


def _lines(name: str, was: bytes, now: bytes) -> Iterator[str]:
    old, new = (content.decode(errors="replace").splitlines() for content in (was, now))
    for change, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if change != "equal":
            before, after = _shown("; ".join(old[start:end])), _shown("; ".join(new[new_start:new_end]))
            yield f"{name}, line {new_start + 1} was {before}, and is now {after}."


def _shown(text: str) -> str:
    return f"“{text[:LONGEST_SHOWN]}{'…' * (len(text) > LONGEST_SHOWN)}”" if text else "empty"
