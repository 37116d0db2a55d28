"""One paper to arrays. A trainee's bad cell becomes a finding; the standard's stops the run."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePath

import numpy as np

from calib.arrays import Bools, Floats
from calib.errors import InputError
from calib.remedies import UseSetting, Way
from calib.session.findings import Finding, FindingKind, cases_named, places
from calib.session.gathering import Paper, Spot
from calib.session.marks.frame import Frame, RaterScores
from calib.session.marks.joint import PAIRS
from calib.session.marks.values import read_acceptable, read_value
from calib.sheets.cells import Cell, case_order
from calib.wording import exact

MOST_CELLS_APART = 5


class PaperReader:
    """`trainee` is None for the standard."""

    def __init__(self, frame: Frame, paper: Paper, trainee: str | None) -> None:
        self.frame, self.paper, self.trainee = frame, paper, trainee
        shape = len(frame.rounds), len(frame.cases), len(frame.items), len(frame.columns)
        self.grid = np.full(shape, np.nan)
        self.ranges: dict[tuple[int, int], tuple[float, float]] = {}  # by case and item
        self.faulty = np.zeros(shape[:3], dtype=bool)
        self.findings: list[Finding] = []
        self._known: dict[tuple[object, ...], float] = {}  # a chart has the same few entries many times
        self.bad_cells: dict[FindingKind, dict[Spot, InputError]] = defaultdict(dict)

    def scores(self) -> RaterScores:
        doubled, unknown = [], []
        for spot, cells in self.paper.cells.items():
            if (slot := self.frame.slots.get(spot)) is None:
                unknown += [spot] * (not cells[0].blank and spot.case not in self.frame.excluded)
            elif len(cells) > 1 and self.trainee is not None:
                self.faulty[slot[:3]] = True
                doubled += [spot] * (spot.case not in self.frame.excluded)
            else:
                self._read(spot, slot, cells)
        self._report_bad_cells()
        if doubled:
            remedy = (
                "Remove one, or set its file aside. If they are two people, give them different "
                "names; if they are two rounds, add a Round column."
            )
            self._report(
                "duplicate", doubled, f"{_cases(doubled)} came more than once. {remedy}", UseSetting("ignore")
            )
        if unknown and self.trainee is not None:
            problem = f"the standard has no {unknown[0] if len(unknown) == 1 else _cases(unknown)}."
            self._report(
                "unknown_case", unknown, f"{problem} Correct the ID, or dismiss this to leave it out."
            )
        return self._totalled()

    def _read(self, spot: Spot, slot: tuple[int, int, int, int], cells: list[Cell]) -> None:
        try:
            if self.trainee is None:
                self._read_standard(spot, slot, cells)
            else:
                value = cells[0].value
                entry = spot.item, spot.component, value, type(value), cells[0].decimal_comma
                if (score := self._known.get(entry)) is None:
                    score = self._known[entry] = read_value(
                        self.frame.index, spot.component, cells[0], spot.item
                    )
                self.grid[slot] = score
        except InputError as error:
            self.faulty[slot[:3]] = True
            if spot.case in self.frame.excluded:
                return
            if self.trainee is None:
                error.problem = f"The {self.frame.name} standard, {spot}: {error.problem}"
                raise
            kind: FindingKind = "out_of_range" if cells[0].numeric else "unreadable"
            self.bad_cells[kind][spot] = error

    def _report_bad_cells(self) -> None:
        """Many bad cells have one cause, such as components that were weighted, and make one finding."""
        for kind, errors in self.bad_cells.items():
            many = len(errors) > MOST_CELLS_APART
            for spots in [list(errors)] if many else [[spot] for spot in errors]:
                first = errors[spots[0]]
                lead = f"{len(errors)} cells cannot be used. The first is " * many
                self._report(kind, spots, f"{lead}{spots[0]}: {first.problem} {first.remedy}", *first.ways)

    def _read_standard(self, spot: Spot, slot: tuple[int, int, int, int], cells: list[Cell]) -> None:
        """It may stand on every trainee's sheet. The middle of a range stands for it in charts."""
        index = self.frame.index
        read = ((read_acceptable(index, spot.component, cell, spot.item), cell) for cell in cells)
        given = [(ends, cell) for ends, cell in read if not math.isnan(ends[0])]
        if not given:
            return
        (least, greatest), first = given[0]
        for cell in (cell for ends, cell in given if ends != (least, greatest)):
            raise cell.error(
                f"It is {cell.text} here, but {first.text} in {first.place}.",
                "If they are two cases, such as before and after treatment, give each its own ID, "
                "or name the tabs or files that tell them apart. If they are two rounds, say so. "
                "Otherwise make them agree.",
                *_ways_to_part(first, cell),
            )
        self.grid[slot] = (least + greatest) // 2 if index.graded else (least + greatest) / 2
        if least < greatest:
            self.ranges.setdefault(slot[1:3], (least, greatest))

    def _totalled(self) -> RaterScores:
        """Components are added up. Where some are blank, a total stands unless it only hides the gap."""
        written, (parts, stand_ins) = self.grid[..., 0], self._parts()
        values, disagrees = written, np.zeros_like(self.faulty)
        if not np.isnan(parts).all() or self._is_untouched_form(written):
            added = np.round(np.nansum(parts, axis=-1) + self.frame.index.constant, 9)
            agrees = np.isclose(added, written, rtol=1e-9, atol=0)
            whole = np.asarray(~np.isnan(parts).any(axis=-1))
            # A formula adds up blanks as zeros. They are zeros only on a sheet that never writes one.
            gap = agrees & ~whole & (np.isnan(parts).all(axis=-1) | (parts[~stand_ins] == 0).any())
            for spot in self.paper.final_totals & self.frame.slots.keys():
                whole[self.frame.slots[spot][:3]] = gap[self.frame.slots[spot][:3]] = False
            values = np.where(whole, added, np.where(gap, np.nan, written))
            disagrees = whole & ~agrees & ~np.isnan(written) & ~self.faulty
            parts = np.where((whole | agrees & ~gap)[..., None], np.nan_to_num(parts), np.nan)
            for slot in np.argwhere(disagrees & self.frame.counted[:, None]).tolist():
                self._report_total(slot, added[tuple(slot)])
        values = np.where(self.faulty, np.nan, values)
        parts = np.concatenate([np.where(stand_ins, np.nan, parts), *self._sums(parts)], axis=-1)
        as_written = np.where(disagrees, written, values)
        return RaterScores(
            self.paper, values, parts[0], as_written, self.faulty[0].any(axis=1), self.findings, self.ranges
        )

    def _pairs(self) -> Iterator[tuple[int, list[int]]]:
        """The column of each sum of two components, and their places among the components."""
        columns = self.frame.columns
        for at in range(1 + len(self.frame.index.components), len(columns)):
            yield at, [columns.index(part) - 1 for part in PAIRS[columns[at]]]

    def _parts(self) -> tuple[Floats, Bools]:
        """The components, and which of them only stand in for a sum that was given in their place."""
        parts = self.grid[..., 1 : 1 + len(self.frame.index.components)].copy()
        stand_ins = np.zeros(parts.shape, dtype=bool)
        for at, pair in self._pairs():
            given = ~np.isnan(self.grid[..., at]) & np.isnan(parts[..., pair]).any(axis=-1)
            for part, share in zip(pair, (1, 0), strict=True):
                parts[given, part], stand_ins[given, part] = share * self.grid[given, at], True
        return parts, stand_ins

    def _sums(self, parts: Floats) -> list[Floats]:
        return [parts[..., pair].sum(axis=-1, keepdims=True) for _, pair in self._pairs()]

    def _is_untouched_form(self, written: Floats) -> bool:
        """Whether the only entries are the totals that formulas give for empty components."""
        empty = np.isnan(written) | (written == self.frame.index.constant)
        return bool(empty.all()) and any(spot.component for spot in self.paper.cells)

    def _report_total(self, slot: list[int], added: float) -> None:
        frame = self.frame
        spot = Spot(frame.cases[slot[1]], frame.items[slot[2]], "", frame.rounds[slot[0]])
        written = self.paper.text(spot)
        problem = f"{spot}: the total is written as {written}, but the components give {exact(added)}."
        if self.trainee is None:
            raise self.paper.cells[spot][0].error(
                f"The {frame.name} standard, {problem}", "Correct one of them."
            )
        message = f"{places(self.paper.cells[spot])}: {problem} The components are used. Check them on paper."
        repair = (self.paper.change(spot, f"{added:.15g}"),)
        cells = self.paper.cells[spot]
        self.findings.append(
            Finding("total_mismatch", self.trainee, frame.name, cells, message, str(spot), False, repair)
        )

    def _report(self, kind: FindingKind, spots: list[Spot], problem: str, *ways: Way) -> None:
        cells = [cell for spot in spots for cell in self.paper.cells[spot]]
        cells.sort(key=lambda cell: (cell.file, cell.sheet or "", cell.column, cell.row))
        about = "; ".join(sorted(map(str, spots)))
        finding = Finding(
            kind, self.trainee, self.frame.name, cells, f"{places(cells)}: {problem}", about, True, ways=ways
        )
        self.findings.append(finding)


def _cases(spots: list[Spot]) -> str:
    return cases_named(sorted({spot.case for spot in spots}, key=case_order))


def _ways_to_part(one: Cell, other: Cell) -> list[Way]:
    names = [cell.sheet if one.file == other.file else PurePath(cell.file).stem for cell in (one, other)]
    if names[0] == names[1]:
        return []
    as_cases = UseSetting("cases", json.dumps(names, ensure_ascii=False), ("sheet", one.file))
    first, second = (name or " " for name in names)
    if first[:-1] == second[:-1] and second[-1] in "23":  # numbered alike, as rounds are
        sheet = f"{other.file}!{other.sheet}" if one.file == other.file else other.file
        return [UseSetting("round", second[-1], ("sheet", sheet)), as_cases]
    return [as_cases]
