"""A paper sheet, typed in. It is saved as a workbook and then read like any other."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from calib.day.cases import MOST_CASES
from calib.day.new import titled
from calib.errors import InputError
from calib.files import safe_names, sha256
from calib.session.folder import open_session
from calib.session.gathering import Paper, Spot, gather
from calib.session.indices import Index
from calib.session.values import read_value
from calib.sheets.cells import Cell, case_id, case_order, name_key
from calib.sheets.scores.labels import standard_strength
from calib.sheets.writing import workbook_bytes
from calib.workspace.editing import refuse_if_changed, version
from calib.workspace.uploads import put

TYPED, STANDARD = "typed", "Standard"


@dataclass(frozen=True)
class TypingGrid:
    name: str  # the index's
    index: Index
    trainee: str | None  # None for the standard
    round: int
    rows: list[tuple[str, str]]  # case and item
    columns: list[str]  # components, or "" for the score itself
    file: str
    saved: dict[Spot, str]  # what was typed before
    elsewhere: list[str]  # other files that hold these scores

    def spot(self, row: tuple[str, str], column: str) -> Spot:
        return Spot(*row, column, self.round)

    @property
    def spots(self) -> list[Spot]:
        return [self.spot(row, column) for row in self.rows for column in self.columns]

    @property
    def version(self) -> str:
        return version(sorted(self.saved.items()))

    def faults(self, typed: Mapping[Spot, str]) -> dict[Spot, str]:
        found = {}
        for spot, text in typed.items():
            try:
                read_value(self.index, spot.component, _cell(text))
            except InputError as error:
                found[spot] = error.problem
        return found


def grid_for(
    folder: Path,
    index: str,
    trainee: str | None,
    *,
    components: bool = False,
    round: int = 1,
    first_case: str = "",
    cases: int = 30,
) -> TypingGrid:
    """The session's cases from `first_case` on, as the paper has them. If it has none yet, 1 to `cases`."""
    if trainee is not None and (not trainee.strip() or standard_strength(trainee)):
        raise InputError("Give the trainee's name.", "The standard has a choice of its own.", value=trainee)
    if not (1 <= cases <= MOST_CASES and 1 <= round <= 10):
        raise InputError(f"A grid has up to {MOST_CASES:,} cases, and a round from 1 to 10.")
    gathered = gather(open_session(folder))
    papers = gathered.named(index)
    person = gathered.people.find(trainee) if trainee else None
    trainee = person.name if person else trainee
    paper = (
        papers.standard if trainee is None else papers.trainees.get(person, Paper()) if person else Paper()
    )
    own = [(spot, cell) for spot, cells in paper.cells.items() if spot.round == round for cell in cells]
    file = _file(papers.name, trainee, round)
    saved = {spot: cell.text for spot, cell in own if cell.file == file and not cell.blank}
    # A blank standard may stand beside a filled one, but a trainee's two sheets would hold their verdict.
    others = {cell.file for _, cell in own if cell.file != file and (trainee or not cell.blank)}
    by_parts = any(spot.component for spot in saved) if saved else components
    rows = list(dict.fromkeys((spot.case, spot.item) for spot in papers.standard.cells))
    rows = sorted(rows, key=lambda row: case_order(row[0])) or [(str(n + 1), "") for n in range(cases)]
    starts = [at for at, (case, _) in enumerate(rows) if not first_case or case == case_id(first_case)]
    if not starts:
        raise InputError(f"{papers.name} has no case {first_case}.", value=first_case)
    columns = list(papers.index.components if by_parts else ()) or [""]
    rows = rows[starts[0] :] + rows[: starts[0]]
    return TypingGrid(papers.name, papers.index, trainee, round, rows, columns, file, saved, sorted(others))


def save_grid(folder: Path, grid: TypingGrid, typed: Mapping[Spot, str], seen: str) -> None:
    """`seen` is the `version` of the grid that was filled in."""
    if grid.elsewhere:
        problem = f"These scores are in {grid.elsewhere[0]} already."
        raise InputError(problem, "Correct them there under Corrections, or set that file aside first.")
    refuse_if_changed(sorted(grid.saved.items()), seen)
    if faults := grid.faults(typed):
        raise InputError(
            f"Nothing was saved: {len(faults)} of the scores cannot be used.", "They are marked."
        )
    if not any(text.strip() for text in typed.values()):
        raise InputError("No score has been typed.")
    has_items = any(item for _, item in grid.rows)
    header = ["Round", "Case", *["Item"] * has_items, *(column or "Score" for column in grid.columns)]
    rows = [
        [grid.round, *row[: 1 + has_items], *(typed.get(grid.spot(row, c), "").strip() for c in grid.columns)]
        for row in grid.rows
    ]
    tab = titled(grid.name, grid.trainee or STANDARD, [header, *rows])
    put(folder, grid.file, workbook_bytes({"Scores": tab}))


def _cell(text: str) -> Cell:
    return Cell("", None, 1, 1, text)


def _file(index: str, trainee: str | None, round: int) -> str:
    """The digest keeps apart two names that give the same file name."""
    digest = sha256(repr((name_key(trainee or ""), index, round)).encode())[:6]
    return f"{TYPED}/{safe_names([name_key(trainee or STANDARD)])[0]}-{digest}.xlsx"
