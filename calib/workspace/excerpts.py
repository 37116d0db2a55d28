"""A piece of a score sheet as a spreadsheet shows it, with some cells marked."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from calib.session.findings import Finding
from calib.session.folder import Session
from calib.session.gathering import Spot
from calib.session.results import Assessment
from calib.sheets.cells import Cell, column_letters
from calib.sheets.grids import Sheet, read_sheets

MOST_ROWS, MOST_COLUMNS, MOST_SHEETS = 60, 14, 4
HEADING_ROWS = 6


@dataclass(frozen=True)
class Excerpt:
    file: str
    sheet: str | None
    letters: list[str]
    rows: list[list[Cell]]
    marked: Collection[str]  # addresses
    whole: bool


def excerpt(sheet: Sheet, marked: Collection[str] = (), *, reach: int = MOST_ROWS) -> Excerpt:
    """The headings, and what lies within `reach` rows of a marked cell."""
    hits = [
        (r, c) for r, row in enumerate(sheet.rows) for c, cell in enumerate(row) if cell.address in marked
    ]
    width = len(sheet.rows[0]) if sheet.rows else 0
    first_score = (r for r, row in enumerate(sheet.rows[:HEADING_ROWS]) if any(c.numeric for c in row))
    rows = _near({r for r, _ in hits}, len(sheet.rows), max(1, next(first_score, 1)), reach, MOST_ROWS)
    columns = _near({c for _, c in hits}, width, 2, MOST_COLUMNS, MOST_COLUMNS)
    shown = [[sheet.rows[r][c] for c in columns] for r in rows]
    letters = [column_letters(cell.column) for row in shown[:1] for cell in row]
    return Excerpt(
        sheet.file, sheet.name, letters, shown, marked, (len(rows), len(columns)) == (len(sheet.rows), width)
    )


def finding_excerpts(session: Session, finding: Finding) -> list[Excerpt]:
    files = [file for file in dict.fromkeys(cell.file for cell in finding.cells) if file in session.files]
    sheets = (sheet for file in files[:MOST_SHEETS] for sheet in read_sheets(file, file, session.files[file]))
    marked = ((sheet, _addresses(finding.cells, sheet)) for sheet in sheets)
    return [excerpt(sheet, addresses, reach=1) for sheet, addresses in marked if addresses][:MOST_SHEETS]


def finding_spot(assessment: Assessment, finding: Finding) -> Spot | None:
    """The score to correct, if the finding is about just one."""
    scores = assessment.scores.get(finding.index or "")
    if scores is None:
        return None
    own = {trainee.name: one for trainee, one in scores.trainees.items()}.get(finding.trainee or "")
    paper, cells = (own or scores.standard).paper, set(finding.cells)
    spots = [spot for spot, written in paper.cells.items() if cells.intersection(written)]
    return spots[0] if len(spots) == 1 else None


def _addresses(cells: Sequence[Cell], sheet: Sheet) -> set[str]:
    return {cell.address for cell in cells if (cell.file, cell.sheet) == (sheet.file, sheet.name)}


def _near(hits: set[int], size: int, headings: int, reach: int, most: int) -> list[int]:
    def distance(at: int) -> int:
        return -1 if at < headings else min(abs(at - hit) for hit in anchors)

    anchors = sorted(hits)[:most] or [0]
    return sorted(sorted((at for at in range(size) if distance(at) <= reach), key=distance)[:most])
