"""A paper sheet, typed in. It is saved as a workbook and then read like any other."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from calib.day.blanks import Form, current_blanks, has_blanks, is_chart
from calib.day.cases import MOST_CASES
from calib.day.new import titled
from calib.errors import InputError
from calib.files import safe_names, sha256
from calib.session.folder import open_session
from calib.session.gathering import Gathered, Paper, Papers, Spot, gather
from calib.session.indices import Index
from calib.session.marks.values import read_acceptable, read_value
from calib.sheets.cells import Cell, case_id, case_order, name_key
from calib.sheets.scores.labels import standard_strength
from calib.sheets.writing import workbook_bytes
from calib.workspace.editing import refuse_if_changed, version
from calib.workspace.uploads import put

GridRow = tuple[str, str]  # case and item
TYPED, STANDARD = "typed", "Standard"


@dataclass(frozen=True)
class TypingGrid:
    name: str  # the index's
    index: Index
    trainee: str | None  # None for the standard
    round: int
    rows: list[GridRow]
    columns: list[str]  # components, or "" for the score itself
    file: str
    saved: dict[Spot, str]  # what was typed before
    elsewhere: list[str]  # other files that hold these scores
    corrected: dict[Spot, str]  # where a logged correction counts, and what it gives

    def spot(self, row: GridRow, column: str) -> Spot:
        return Spot(*row, column, self.round)

    @property
    def spots(self) -> list[Spot]:
        return [self.spot(row, column) for row in self.rows for column in self.columns]

    @property
    def headings(self) -> list[str]:
        return list(self.index.items) if self._is_chart else [column or "Score" for column in self.columns]

    @property
    def lines(self) -> list[tuple[str, list[Spot]]]:
        """Each line's label and boxes, as on the paper."""
        if self._is_chart:
            cases = dict.fromkeys(case for case, _ in self.rows)
            return [(case, [self.spot((case, item), "") for item in self.index.items]) for case in cases]
        return [
            (", ".join(filter(None, row)), [self.spot(row, c) for c in self.columns]) for row in self.rows
        ]

    @property
    def takes_ranges(self) -> bool:
        return self.trainee is None and self.columns == [""] and not self.index.nominal

    @property
    def _is_chart(self) -> bool:
        whole = [(case, item) for case in dict(self.rows) for item in self.index.items]
        return is_chart(self.index) and set(whole) == set(self.rows)

    @property
    def version(self) -> str:
        return version(sorted(self.saved.items()))

    def shown(self, spot: Spot) -> str:
        return self.corrected.get(spot, self.saved.get(spot, ""))

    def faults(self, typed: Mapping[Spot, str]) -> dict[Spot, str]:
        found, read = {}, read_value if self.trainee else read_acceptable
        for spot, text in typed.items():
            if spot in self.corrected and text not in (self.shown(spot), self.saved.get(spot, "")):
                found[spot] = "This score has a correction. Withdraw that first, or correct it again."
            try:
                read(self.index, spot.component, _cell(text), spot.item)
            except InputError as error:
                found[spot] = error.problem
        return found


def grid_for(
    folder: Path,
    index: str,
    trainee: str | None,
    *,
    components: bool | None = None,
    round: int = 1,
    first_case: str = "",
    cases: int = 30,
) -> TypingGrid:
    """As the trainee's paper is, unless told otherwise. If the session has no cases yet, 1 to `cases`."""
    if trainee is not None and (not trainee.strip() or standard_strength(trainee)):
        raise InputError("Give the trainee's name.", "The standard has a choice of its own.", value=trainee)
    if not (1 <= cases <= MOST_CASES and 1 <= round <= 10):
        raise InputError(f"A grid has up to {MOST_CASES:,} cases, and a round from 1 to 10.")
    gathered = gather(open_session(folder))
    blanks = current_blanks(folder) if has_blanks(folder) else None
    papers = gathered.named(index)
    if trainee is None and papers.index.standard:
        raise InputError(f"{papers.name} needs no standard: each rater is held to the rest of the room.")
    person = gathered.people.find(trainee) if trainee else None
    trainee = person.name if person else trainee
    paper = (
        papers.standard if trainee is None else papers.trainees.get(person, Paper()) if person else Paper()
    )
    sheets = paper.cells | paper.uncorrected
    own = [(s, cell) for s, cells in sheets.items() if s.round == round for cell in cells if not cell.blank]
    file = _file(papers.name, trainee, round)
    saved = {spot: cell.text for spot, cell in own if cell.file == file}
    others = sorted({cell.file for _, cell in own} - {file})

    form = blanks.forms.get(papers.name) if blanks else None
    rows = _rows(gathered, papers, form) or [(str(n + 1), "") for n in range(cases)]
    if papers.index.items:
        rows = [(case, item) for case in dict(rows) for item in papers.index.items]
    if form and form.again and round > 1:
        rows = [row for row in rows if row[0] in map(case_id, form.again)] or rows
    rows = list(dict.fromkeys([*rows, *_in_order(saved)]))
    seat = blanks.seat(trainee) if blanks and trainee else None
    present = {case for case, _ in rows}
    usual = next((c for c in seat.order(form.cases) if case_id(c) in present), "") if seat and form else ""
    starts = [at for at, (case, _) in enumerate(rows) if case == case_id(first_case or usual)]
    if first_case and not starts:
        raise InputError(f"{papers.name} has no case {first_case}.", value=first_case)
    start = min(starts, default=0)

    if saved or components is None:
        components = any(spot.component for spot in saved) if saved else _uses_components(papers, form)
    columns = list(papers.index.components if components else ()) or [""]
    corrected = {spot: paper.text(spot) for spot in paper.corrected}
    for total in paper.final_totals:  # it overrules whatever is typed for its components
        parts = (total._replace(component=column) for column in columns)
        corrected |= {spot: paper.text(spot) for spot in parts}
    rows = rows[start:] + rows[:start]
    return TypingGrid(
        papers.name, papers.index, trainee, round, rows, columns, file, saved, others, corrected
    )


def _rows(gathered: Gathered, papers: Papers, form: Form | None) -> list[GridRow]:
    """The blank sheets', unless the standard is about other cases. A new index has another's cases."""
    room = [spot for paper in papers.trainees.values() for spot in paper.filled()]
    given = _in_order(room if papers.index.standard else papers.standard.filled())
    if form:
        spellings = {name_key(spot.item): spot.item for spot in papers.standard.cells}
        items = [spellings.get(name_key(item), item) for item in papers.index.items or form.items] or [""]
        rows = [(case_id(case), item) for case in form.cases for item in items]
        return rows if set(given) <= set(rows) else given
    cases = (spot._replace(item="") for other in gathered.papers.values() for spot in other.standard.filled())
    return _in_order(papers.standard.cells) or given or _in_order(cases)


def _in_order(spots: Iterable[Spot]) -> list[GridRow]:
    return sorted(dict.fromkeys((spot.case, spot.item) for spot in spots), key=lambda row: case_order(row[0]))


def _uses_components(papers: Papers, form: Form | None) -> bool:
    """As the blank sheets ask, or else as the other trainees scored, or else the standard."""
    if form:
        return form.components
    scored = [spot for paper in papers.trainees.values() for spot in paper.filled()]
    return any(spot.component for spot in scored or papers.standard.filled())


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
    # A correction lies over the sheet, and fits only while the sheet holds what it held.
    typed = {**typed, **{spot: grid.saved.get(spot, "") for spot in grid.corrected}}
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
