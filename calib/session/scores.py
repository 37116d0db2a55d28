"""All the papers of one index to arrays, on the cases that the standard lists."""

import numpy as np

from calib.errors import InputError
from calib.remedies import TakeStep, UseSetting
from calib.session.frame import Frame, IndexScores, RaterScores
from calib.session.gathering import Paper, Papers
from calib.session.marking import PaperReader
from calib.sheets.cells import case_order


def read_index(papers: Papers) -> IndexScores | None:
    """None while there is no standard and nobody has scored anything."""
    frame = _frame(papers)
    if not frame.cases:
        return None
    _begin_in_first_round(papers.standard, frame.rounds[0])
    standard = PaperReader(frame, papers.standard, None).scores()
    _require_whole_standard(frame, papers, standard)
    trainees = {
        trainee: PaperReader(frame, paper, trainee.name).scores()
        for trainee, paper in papers.trainees.items()
        if papers.name in (trainee.indices or [papers.name]) or paper.filled()
    }
    return IndexScores(frame, standard, trainees)


def _frame(papers: Papers) -> Frame:
    """A row that has an ID but no score from anyone is a spare row, not a case."""
    in_standard = set(papers.standard.filled())
    scored = {spot for paper in papers.trainees.values() for spot in paper.filled()}
    if scored and not in_standard:
        first = next(cells[0] for paper in papers.trainees.values() for cells in paper.cells.values())
        raise InputError(
            f"There are scores for {papers.name}, but no standard.",
            "Add a column headed Standard, or a file or tab of that name. If it has another heading, say so.",
            UseSetting("standard", '"HEADING"', ("sheet", first.file)),
            file=first.file,
            sheet=first.sheet,
        )
    used = {(spot.case, spot.item) for spot in in_standard | scored}
    listed = [spot for spot in papers.standard.cells if (spot.case, spot.item) in used]
    return Frame(
        papers.name,
        papers.index,
        cases=sorted({spot.case for spot in listed}, key=case_order),
        items=list(dict.fromkeys(spot.item for spot in listed)),
        rounds=sorted({spot.round for spot in scored or in_standard}),
        excluded=frozenset(papers.excluded),
    )


def _begin_in_first_round(standard: Paper, first: int) -> None:
    """A standard that was scored once stands for the trainees' first round, whatever its number."""
    if len({spot.round for spot in standard.cells}) == 1:
        standard.cells = {spot._replace(round=first): cells for spot, cells in standard.cells.items()}


def _require_whole_standard(frame: Frame, papers: Papers, standard: RaterScores) -> None:
    for case, item in np.argwhere(np.isnan(standard.values[0]) & frame.counted[:, None]).tolist():
        spots = [spot for spot in frame.spots(case) if spot.item == frame.items[item]]
        scored = any(
            not cell.blank for p in papers.trainees.values() for s in spots for cell in p.cells.get(s, ())
        )
        if scored or not frame.has_items:  # an item that nobody scored does not apply, like a missing tooth
            problem = f"The {frame.name} standard has no score for {spots[0]}."
            blank = [cell for spot in spots for cell in standard.paper.cells.get(spot, ()) if cell.blank]
            cell = (
                blank or frame.cells(standard.paper, [case]) or next(iter(standard.paper.cells.values()))
            )[0]
            raise cell.error(
                problem, "Fill it in, or leave the case out.", TakeStep("exclude", frame.cases[case])
            )
