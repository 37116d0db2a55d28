"""One trainee's likely clerical slips, as findings that name their cells and the likely repair."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, replace

import numpy as np

from calib.agreement.reorderings import LOST
from calib.agreement.slips import Slip, find_graded_slips, find_slips
from calib.arrays import Floats
from calib.remedies import UseSetting
from calib.session.findings import Finding, cases_named, places
from calib.session.log import Change
from calib.session.marks.frame import Frame, RaterScores
from calib.wording import count, exact

PLACEHOLDERS = (0, 99, 999, -1, -9, -99, -999)
FEWEST_PLACEHOLDERS = 3


@dataclass(frozen=True)
class Suspicion:
    """Findings about one trainee, and the scores as they would be if those findings are right."""

    findings: list[Finding]
    repaired: Floats  # [rounds, cases, items]


@dataclass(frozen=True)
class Suspect:
    frame: Frame
    name: str
    own: RaterScores
    standard: Floats  # each case's total
    totals: Floats
    method_version: int

    def suspicions(self, tolerance: float, dismissed: Container[str]) -> Iterator[Suspicion]:
        if mismatches := [finding for finding in self.own.findings if finding.kind == "total_mismatch"]:
            yield Suspicion(mismatches, self.own.written)
        findings, repaired, touched = [], self.own.values.copy(), set[int]()
        for slip in self._slips(tolerance):
            findings.append(self._finding(slip, waits=not touched.isdisjoint(slip.cases)))
            if findings[-1].id not in dismissed:
                touched.update(slip.cases)
                before = repaired[0].copy()
                for case, source in self._sources(slip).items():
                    repaired[0, case] = self._meant(slip) if source is None else before[source]
        if findings:
            yield Suspicion(findings, repaired)
        yield from self._placeholders(tolerance, touched)

    def _placeholders(self, tolerance: float, explained: set[int]) -> Iterator[Suspicion]:
        """Several 0s or 99s that are a good sheet's only large errors may mean "not scored"."""
        frame = self.frame
        far = np.flatnonzero(np.abs(self.totals - self.standard) > tolerance).tolist()
        if frame.index.graded or frame.has_items or len(far) < FEWEST_PLACEHOLDERS or explained >= set(far):
            return
        [code, *others] = set(self.totals[far].tolist())
        if others or code not in PLACEHOLDERS:
            return
        named, cells = [frame.cases[case] for case in far], frame.cells(self.own.paper, far)
        message = (
            f"{places(cells)}: {cases_named(named)} are all scored {exact(code)}, far from the standard. "
            "If that means that they were not scored, blank them or declare that."
        )
        repaired = self.own.values.copy()
        repaired[0, far] = np.nan
        way = UseSetting("missing_codes", f"[{code:g}]")
        finding = Finding("slip", self.name, frame.name, cells, message, ", ".join(named), ways=(way,))
        yield Suspicion([finding], repaired)

    def _slips(self, tolerance: float) -> list[Slip]:
        frame, index, start = self.frame, self.frame.index, self._first_case()
        standard, totals = np.roll(self.standard, -start), np.roll(self.totals, -start)
        if index.graded and not frame.has_items:
            slips = find_graded_slips(standard, totals, len(index.categories), ordered=not index.nominal)
        else:
            valid = None if frame.has_items else index.range
            slips = find_slips(standard, totals, tolerance, valid, any_shift=self.method_version < 2)
        return [
            replace(
                slip,
                cases=tuple((case + start) % len(totals) for case in slip.cases),
                sources=tuple(row if row == LOST else (row + start) % len(totals) for row in slip.sources),
                repaired=np.roll(slip.repaired, start),
            )
            for slip in slips
            if not (index.graded and slip.kind == "slip")  # a sum of grades was never typed
        ]

    def _first_case(self) -> int:
        """Rows get skipped in the sheet's own order, which under a seating plan starts partway round."""
        cases, written = self.frame.cases, list(dict.fromkeys(spot.case for spot in self.own.paper.cells))
        start = cases.index(written[0]) if written and written[0] in cases else 0
        return start if written == cases[start:] + cases[:start] else 0

    def _finding(self, slip: Slip, *, waits: bool) -> Finding:
        frame, paper, meant = self.frame, self.own.paper, self._meant(slip)
        named, cells = [frame.cases[case] for case in slip.cases], frame.cells(paper, list(slip.cases))
        repair: tuple[Change, ...] = ()
        if waits:
            problem = f"once the slip before this one is repaired, check {cases_named(named)} too."
        elif slip.kind != "slip":
            problem, repair = self._misplaced(slip), tuple(self._moves(slip))
        else:
            scored, standard = (exact(values[slip.cases[0]]) for values in (self.totals, self.standard))
            guess = "That is far beyond this trainee's other differences."
            if not np.isnan(meant):
                guess = f"Was {exact(meant)} meant?"
                repair = (paper.change(frame.spots(slip.cases[0])[0], f"{meant:.15g}"),)
            problem = f"case {named[0]} is scored {scored}, against a standard of {standard}. {guess}"
            problem += " Check the paper sheet."
        message = f"{places(cells)}: {problem}"
        return Finding(slip.kind, self.name, frame.name, cells, message, ", ".join(named), repair=repair)

    def _meant(self, slip: Slip) -> float:
        """Digits can explain only a score that was typed, not one that calib added up."""
        case = slip.cases[0]
        typed = not self.frame.has_items and np.isnan(self.own.components[case]).all()
        return float(slip.repaired[case]) if typed and slip.kind == "slip" and slip.has_repair else np.nan

    def _sources(self, slip: Slip) -> dict[int, int | None]:
        """For each case that a repair changes, the row that holds its score, if any does."""
        if not slip.has_repair:
            return {}
        rows = zip(slip.cases, slip.sources or (LOST,), strict=True)
        return {case: None if row == LOST else row for case, row in rows}

    def _moves(self, slip: Slip) -> Iterator[Change]:
        paper = self.own.paper
        for case, source in self._sources(slip).items():
            origins = [] if source is None else self.frame.spots(source)
            for position, spot in enumerate(self.frame.spots(case)):
                cells = paper.cells.get(origins[position], []) if origins else []
                new = " | ".join(f"{cell.number():.15g}" if cell.numeric else cell.text for cell in cells)
                if new != paper.text(spot):
                    yield paper.change(spot, new)

    def _misplaced(self, slip: Slip) -> str:
        cases, late = self.frame.cases, slip.offset > 0
        first, last, way = cases[slip.cases[0]], cases[slip.cases[-1]], "back" if late else "on"
        if slip.kind == "swapped":
            return f"the scores of cases {first} and {last} look swapped. The repair swaps them back."
        if slip.kind == "rotated" and not slip.offset:
            return (
                "the scores look reversed, as if the trainee went round the cases the wrong way. "
                f"The repair turns them round, so that the score in the row of case {cases[slip.sources[0]]} "
                f"goes to case {first}."
            )
        if slip.kind == "rotated":
            start = cases[(slip.cases[0] - slip.offset) % len(cases)]
            return (
                f"the scores look rotated, as if the trainee began at case {start} but wrote from the top "
                f"of the sheet. The repair moves every score {count(abs(slip.offset), 'case')} {way}."
            )
        how = "late, as if a row was skipped or doubled" if late else "early, as if a case was skipped"
        return (
            f"the scores of cases {first} to {last} look one row too {how}. The repair moves them {way}, "
            f"which leaves case {last if late else first} to be scored."
        )
