"""The whole room on one index: who stands where, which cases were hard, and what the cases cover."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from calib.agreement.coefficients import ratio
from calib.agreement.items import case_totals
from calib.agreement.limits import at_most
from calib.arrays import Bools, Floats
from calib.day.documents.by_item import item_chart, worst_items
from calib.day.documents.mistakes import Mistakes
from calib.day.documents.standing import ROW_HEIGHT, standing
from calib.report.agreement_charts import bars
from calib.report.charts import FULL, Axis, Chart
from calib.report.marks import (
    BLUE,
    INK,
    LIGHT,
    ORANGE,
    Boxes,
    Mark,
    Points,
)
from calib.session.criteria import Judgement
from calib.session.marks.frame import Frame, IndexScores
from calib.session.results import IndexResult
from calib.wording import NO_VALUE, exact, listing, number, percent, signed

TRAINEES_A_CHART = 50
HARDEST = 5
THIN_SHARE = 0.1


@dataclass(frozen=True)
class RoomCharts:
    standing: list[list[Chart]]  # for each page of trainees
    maps: list[Chart]
    hardest: list[list[str]]  # with a header
    coverage: Chart
    coverage_notes: list[str]
    by_item: Chart | None
    worst_items: list[list[str]]  # with a header


def room(scores: IndexScores, results: dict[str, IndexResult]) -> RoomCharts:
    names = [trainee.name for trainee in scores.trainees]
    everyone = [Mistakes(scores, trainee) for trainee in scores.trainees]
    errors, by_item = _errors(everyone), everyone[0].by_item
    standard = case_totals(scores.truth, scores.truth)[0]
    # One rotated sheet would make any case look hard.
    unheld = [results[name].computed_verdict != "review" for name in names]
    settled, with_items = errors[unheld], list(compress(everyone, unheld)) * scores.frame.has_items
    darkest = _darkest(scores, settled, by_item)
    return RoomCharts(
        [standing({name: results[name] for name in chunk}) for _, chunk in _chunks(list(results))],
        [_error_map(scores, chunk, errors[rows], darkest, by_item) for rows, chunk in _chunks(names)],
        _hardest(scores, standard, settled, by_item),
        *_coverage(scores, scores.truth if by_item or scores.frame.index.graded else standard, by_item),
        item_chart(with_items) if with_items else None,
        worst_items(with_items) if with_items else [],
    )


def _chunks(names: list[str]) -> Iterator[tuple[slice, list[str]]]:
    for start in range(0, len(names), TRAINEES_A_CHART):
        rows = slice(start, start + TRAINEES_A_CHART)
        yield rows, names[rows]


def _errors(everyone: list[Mistakes]) -> Floats:
    """[trainees, cases], each from its worst round. With items or categories, the share that is missed."""
    if everyone[0].by_item or everyone[0].scores.frame.index.nominal:
        missed = np.array([one.missed.sum(axis=2) for one in everyone])
        errors = ratio(missed, np.array([(~np.isnan(one.by_round)).sum(axis=2) for one in everyone]))
        if everyone[0].by_item:  # duplicates of a few cases would make those look hard
            return errors[:, 0]
    else:
        errors = np.array([one.totals for one in everyone])
    worst = np.nan_to_num(np.abs(errors), nan=-1).argmax(axis=1, keepdims=True)
    return np.take_along_axis(errors, worst, axis=1)[:, 0]


def _bound(frame: Frame) -> float | None:
    """The error in one case that the rule counts as too large, if it has such a thing."""
    index = frame.index
    if index.graded:
        return 1
    return index.tolerance or index.max_difference or (None if frame.has_items else index.within or None)


def _darkest(scores: IndexScores, errors: Floats, by_item: bool) -> float:
    """With no bound on a case, or where a case is a share of items, the room's errors set the shades."""
    frame, sizes = scores.frame, np.abs(errors[np.nan_to_num(errors) != 0])
    bound = None if by_item else _bound(frame)
    return bound or (float(np.quantile(sizes, 0.9)) if sizes.size else 1)


def _error_map(
    scores: IndexScores, names: Sequence[str], errors: Floats, darkest: float, by_item: bool
) -> Chart:
    index, bound = scores.frame.index, None if by_item else _bound(scores.frame)
    beyond = ~at_most(np.abs(errors), bound or np.inf) & ~np.isnan(errors)
    marks: list[Mark] = []

    def tiles(where: Bools, colour: str, opacity: float, label: str = "") -> None:
        rows, cases = np.nonzero(where)
        if rows.size:
            marks.append(
                Boxes(
                    cases - 0.45,
                    cases + 0.45,
                    rows - 0.45,
                    rows + 0.45,
                    colour=colour,
                    opacity=opacity,
                    label=label,
                )
            )

    for sign, colour, word in (
        (1, ORANGE, "Items missed" if by_item else "Differs" if index.nominal else "High"),
        (-1, BLUE, "Low"),
    ):
        side = sign * errors
        tiles((side > (0 if by_item else darkest / 3)) & (side <= 2 * darkest / 3), colour, 0.25)
        tiles((side > 2 * darkest / 3) & ~beyond, colour, 0.55, word)
        tiles((side > 0) & beyond, colour, 0.9)
    tiles(np.isnan(errors), LIGHT, 0.7, "No score")
    far = "Over one grade out" if index.graded else f"Beyond ±{exact(bound)}"
    if beyond.any():
        rows, cases = np.nonzero(beyond)
        marks.append(Points(cases, rows, "cross", 2.2, colour=INK, width=1, label=far))
    axes = Axis("Case", categories=scores.frame.cases), Axis(categories=names)
    caption = "Darker is more items missed." if by_item else "Darker is further out."
    caption += " A marked row points to a trainee, and a marked column to a case."
    caption += " Each case is shown in its worst round." * (len(scores.frame.rounds) > 1 and not by_item)
    return Chart("Errors by trainee and case", *axes, marks, caption, FULL, 44 + ROW_HEIGHT * len(names))


def _hardest(scores: IndexScores, standard: Floats, errors: Floats, by_item: bool) -> list[list[str]]:
    frame, scored = scores.frame, (~np.isnan(errors)).sum(axis=0)
    size, bias = (ratio(np.nansum(values, axis=0), scored) for values in (np.abs(errors), errors))
    hardest = [case for case in np.argsort(-size, kind="stable")[:HARDEST] if size[case] > 0]
    if by_item:
        return [
            ["Hardest cases", "Items missed"],
            *([f"Case {frame.cases[at]}", percent(size[at])] for at in hardest),
        ]
    rows = [["Hardest cases", "Standard", "Mean error size", "Mean difference"]]
    for case in hardest:
        ends = (
            () if frame.has_items or frame.index.standard else scores.standard.ranges.get((int(case), 0), ())
        )
        truth = " to ".join(map(frame.shown, ends or [standard[case]]))
        figures = [number(size[case], 1), signed(bias[case], 1)]
        rows.append(
            [
                f"Case {frame.cases[case]}",
                truth,
                *([percent(size[case]), NO_VALUE] if frame.index.nominal else figures),
            ]
        )
    return rows


def _coverage(scores: IndexScores, values: Floats, by_item: bool) -> tuple[Chart, list[str]]:
    index = scores.frame.index
    values = values[~np.isnan(values)]
    if index.graded:
        counts, at = (
            np.bincount(values.astype(int), minlength=len(index.categories)),
            np.arange(len(index.categories)),
        )
        mark, axis = (
            Boxes(at - 0.4, at + 0.4, 0, counts, opacity=0.75),
            Axis("Standard", categories=index.categories),
        )
        absent = [category for category, n in zip(index.categories, counts, strict=True) if not n]
        notes = [
            f"No case has the grade {listing(absent, 8, 'or')}." if absent else "The cases cover every grade."
        ]
    else:
        mark, axis = bars(values), Axis("Standard")
        shares = np.histogram(values, 3)[0] / len(values)
        thin = [
            name
            for name, share in zip(("lower", "middle", "upper"), shares, strict=True)
            if share <= THIN_SHARE
        ]
        spread = (
            f"Few {'scores' if by_item else 'cases'} lie in the {listing(thin)} third of that span."
            if thin
            else "Each third of that span has its share."
        )
        notes = [f"The standard runs from {exact(values.min())} to {exact(values.max())}. {spread}"]
    one_answer = np.where(np.isnan(scores.truth), np.nan, np.nanquantile(scores.truth, 0.5, method="lower"))
    acceptable = None if scores.acceptable is None or index.standard else scores.acceptable[:, :1]
    if Judgement(index, scores.truth, np.array([[one_answer, one_answer]]), None, acceptable).passed[0]:
        notes.append("These cases are too alike: writing the same score for every case would pass.")
    return Chart(
        "What the cases cover",
        axis,
        Axis("Scores" if by_item else "Cases", 0, whole=True),
        [mark],
        height=120,
    ), notes
