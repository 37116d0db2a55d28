"""All the papers of one index to arrays, on the cases that the standard lists."""

from collections import Counter

import numpy as np

from calib.agreement.consensus import FEWEST_OTHERS
from calib.errors import InputError
from calib.remedies import TakeStep, UseSetting
from calib.session.gathering import Paper, Papers, Spot
from calib.session.marks.frame import Frame, IndexScores, RaterScores
from calib.session.marks.marking import PaperReader
from calib.session.settings import SETTINGS_FILE, require_rule
from calib.sheets.cells import case_order
from calib.wording import listing

FEWEST_CASES = 3


def read_index(papers: Papers) -> IndexScores | None:
    """None while there is no standard and nobody has scored anything."""
    frame = frame_of(papers)
    if not frame.cases:
        return None
    _begin_in_first_round(papers.standard, frame.rounds[0])
    standard = PaperReader(frame, papers.standard, None).scores()
    _require_enough_to_judge(frame, papers)
    if not papers.index.standard:
        _require_whole_standard(frame, papers, standard)
    trainees = {
        trainee: PaperReader(frame, paper, trainee.name).scores()
        for trainee, paper in papers.trainees.items()
        if papers.name in (trainee.indices or [papers.name]) or paper.filled()
    }
    if trainees:
        require_rule(papers.name, papers.index)
    scores = IndexScores(frame, standard, trainees)
    if papers.index.standard and (~np.isnan(scores.rounds[:, 0])).any(axis=(1, 2)).sum() <= FEWEST_OTHERS:
        problem = (
            f"The room's {papers.index.standard} as a standard for {papers.name} takes at least three raters."
        )
        raise InputError(problem, "Add the other raters' sheets.")
    return scores


def frame_of(papers: Papers) -> Frame:
    """A row that has an ID but no score from anyone is a spare row, not a case."""
    in_standard = set(papers.standard.filled())
    scored = {spot for paper in papers.trainees.values() for spot in paper.filled()}
    if papers.index.standard:
        return _framed(papers, _usual_spots(papers), scored)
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
    return _framed(papers, listed, scored or in_standard)


def _usual_spots(papers: Papers) -> list[Spot]:
    """With no standard to list the cases, they are those that at least half the room scored."""
    filled = [spots for paper in papers.trainees.values() if (spots := paper.filled())]
    raters = Counter(case for spots in filled for case in {spot.case for spot in spots})
    return list(
        dict.fromkeys(spot for spots in filled for spot in spots if 2 * raters[spot.case] >= len(filled))
    )


def _framed(papers: Papers, listed: list[Spot], scored: set[Spot]) -> Frame:
    return Frame(
        papers.name,
        papers.index,
        cases=sorted({spot.case for spot in listed}, key=case_order),
        items=_items(papers, listed),
        rounds=sorted({spot.round for spot in scored}),
        excluded=frozenset(papers.excluded),
    )


def _items(papers: Papers, listed: list[Spot]) -> list[str]:
    """Where the index defines its items, the sheets must have those and no others."""
    found, defined = list(dict.fromkeys(spot.item for spot in listed)), list(papers.index.items)
    if not defined or not listed:
        return found
    way = UseSetting("items", table=("index", papers.name))
    for spot in (spot for spot in listed if spot.item not in defined):
        cell = next(p.cells[spot][0] for p in (papers.standard, *papers.trainees.values()) if spot in p.cells)
        problem = f'"{spot.item}" is not an item of' if spot.item else "This score names no item of"
        raise cell.error(f"{problem} {papers.name}.", f"Its items are {listing(defined, 30)}.", way)
    if lacking := [item for item in defined if item not in found]:
        problem = f"The {papers.name} standard has no score at all for {listing(lacking, 8)}."
        raise InputError(problem, "Add the scores, or take the item out of the rule.", way)
    return defined


def _require_enough_to_judge(frame: Frame, papers: Papers) -> None:
    if frame.index.min_cases < FEWEST_CASES and not frame.has_items:
        raise InputError(
            f"A verdict on so few cases needs several items in each, and {frame.name} has none.",
            f"Ask for {FEWEST_CASES} cases or more.",
            file=SETTINGS_FILE,
            setting=("index", papers.name, "min_cases"),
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
