"""Any table of ratings as arrays. Unlike a session it needs no standard, and a bad cell stops the reading."""

from collections.abc import Sequence
from dataclasses import dataclass

from calib.errors import InputError
from calib.remedies import UseOption
from calib.session.findings import Finding, places
from calib.session.gathering import Paper, Papers
from calib.session.marks.frame import Frame, RaterScores
from calib.session.marks.marking import PaperReader
from calib.session.people import Trainee
from calib.sheets.cells import Cell, case_order


@dataclass(frozen=True)
class Ratings:
    frame: Frame
    standard: RaterScores | None
    raters: dict[Trainee, RaterScores]

    @property
    def everyone(self) -> dict[str, RaterScores]:
        """By name, the standard first."""
        raters = {rater.name: scores for rater, scores in self.raters.items()}
        return {"Standard": self.standard} | raters if self.standard else raters


def read_ratings(papers: Papers) -> Ratings:
    everyone = [papers.standard, *papers.trainees.values()]
    spots = [spot for paper in everyone for spot, cells in paper.cells.items() if _any_filled(cells)]
    frame = Frame(
        papers.name,
        papers.index,
        cases=sorted({spot.case for spot in spots}, key=case_order),
        items=list(dict.fromkeys(spot.item for spot in spots)),
        rounds=sorted({spot.round for spot in spots}),
        excluded=frozenset(),
    )
    has_standard = any(map(_any_filled, papers.standard.cells.values()))
    raters = {rater: _scores(frame, paper, rater.name) for rater, paper in papers.trainees.items()}
    return Ratings(
        frame, PaperReader(frame, papers.standard, None).scores() if has_standard else None, raters
    )


def _any_filled(cells: Sequence[Cell]) -> bool:
    return not all(cell.blank for cell in cells)


def _scores(frame: Frame, paper: Paper, name: str) -> RaterScores:
    for spot, cells in paper.cells.items():
        if len(cells) > 1 and spot in frame.slots:
            raise InputError(
                f"{places(cells)}: {name} has {spot} more than once.",
                "Remove one, leave a tab out, or say which column gives the rater or the round.",
                UseOption("column", "trainee=HEADING"),
                UseOption("ignore", "TAB"),
            )
    scores = PaperReader(frame, paper, name).scores()
    for finding in scores.findings:
        if finding.holds:
            raise _as_error(finding)
    return scores


def _as_error(finding: Finding) -> InputError:
    problem = finding.message.removeprefix(f"{places(finding.cells)}: ")
    return finding.cells[0].error(f"{finding.trainee}, {problem}")
