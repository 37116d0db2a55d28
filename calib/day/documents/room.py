"""The whole room on one index: who stands where, which cases were hard, and what the cases cover."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from calib.agreement.coefficients import ratio
from calib.agreement.graded import Graded
from calib.agreement.items import case_totals
from calib.agreement.limits import at_most
from calib.agreement.measured import Measured
from calib.arrays import Bools, Floats
from calib.day.documents.mistakes import Mistakes
from calib.report.agreement_charts import bars, tolerance_band
from calib.report.charts import FULL, Axis, Chart
from calib.report.marks import (
    BLUE,
    DASHED,
    GREEN,
    GREY,
    INK,
    LIGHT,
    ORANGE,
    Boxes,
    Mark,
    Points,
    Rule,
    Segments,
)
from calib.session.criteria import Judgement
from calib.session.frame import Frame, IndexScores
from calib.session.results import IndexResult
from calib.wording import NO_VALUE, exact, listing, number, percent, signed

TRAINEES_A_CHART = 50
ROW_HEIGHT = 13
HARDEST = 5
THIN_SHARE = 0.1


@dataclass(frozen=True)
class RoomCharts:
    standing: list[Chart]
    maps: list[Chart]
    hardest: list[list[str]]  # with a header
    coverage: Chart
    coverage_notes: list[str]


def room(scores: IndexScores, results: dict[str, IndexResult]) -> RoomCharts:
    names = [trainee.name for trainee in scores.trainees]
    errors = _errors(scores)
    standard = case_totals(scores.truth, scores.truth)[0]
    # One rotated sheet would make any case look hard.
    settled = errors[[results[name].computed_verdict != "review" for name in names]]
    described = {name: result for name, result in results.items() if result.agreement}
    return RoomCharts(
        [_standing(chunk, [described[name] for name in chunk]) for _, chunk in _chunks(list(described))],
        [
            _error_map(scores, chunk, errors[rows], _darkest(scores, settled))
            for rows, chunk in _chunks(names)
        ],
        _hardest(scores, standard, settled),
        *_coverage(scores, standard),
    )


def _chunks(names: list[str]) -> Iterator[tuple[slice, list[str]]]:
    for start in range(0, len(names), TRAINEES_A_CHART):
        rows = slice(start, start + TRAINEES_A_CHART)
        yield rows, names[rows]


def _errors(scores: IndexScores) -> Floats:
    """[trainees, cases], each from its worst round. For grades, the mean over a case's items; if nominal,
    the share wrong."""
    index, everyone = scores.frame.index, [Mistakes(scores, own) for own in scores.trainees.values()]
    if index.graded:
        steps = np.array([one.by_round for one in everyone])
        steps = np.abs(np.sign(steps)) if index.nominal else steps
        errors = ratio(np.nansum(steps, axis=3), (~np.isnan(steps)).sum(axis=3))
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


def _darkest(scores: IndexScores, errors: Floats) -> float:
    """With no bound on a case, or where a case is a mean of grades, the room's errors set the shades."""
    frame, sizes = scores.frame, np.abs(errors[np.nan_to_num(errors) != 0])
    bound = None if frame.index.graded and frame.has_items else _bound(frame)
    return bound or (float(np.quantile(sizes, 0.9)) if sizes.size else 1)


def _standing(names: Sequence[str], results: Sequence[IndexResult]) -> Chart:
    index, rows, height = results[0].index, np.arange(len(names)), 44 + ROW_HEIGHT * len(names)
    marks: list[Mark]
    if index.graded:
        use_gwet = index.min_kappa is None and index.min_gwet is not None
        graded = [result.agreement for result in results if isinstance(result.agreement, Graded)]
        kappas = [(one.gwet if use_gwet else one.kappa)[index.weighting] for one in graded]
        low, high = np.transpose([kappa.ci for kappa in kappas])
        marks = [
            Segments(low, high, rows, rows, label="95% interval"),
            Points([kappa.value for kappa in kappas], rows, "diamond", colour=INK, label="Estimate"),
        ]
        if (bar := index.min_gwet if use_gwet else index.min_kappa) is not None:
            marks.append(Rule(x=bar, colour=GREEN, dash=DASHED, label=f"Needed: {exact(bar)}"))
        title, axis = (
            "Everyone's agreement",
            Axis(f"{'Gwet’s AC' if use_gwet else 'Kappa'}, {index.weighting}", high=1.02),
        )
    else:
        measured = [result.agreement for result in results if isinstance(result.agreement, Measured)]
        limits = [one.limits.at(one.average) for one in measured]
        widest = np.transpose([(lower.min(), upper.max()) for lower, upper in limits])
        typical = np.transpose([(lower.mean(), upper.mean()) for lower, upper in limits])
        marks = [
            *tolerance_band(index.tolerance, upright=True),
            Rule(x=0, colour=GREY, width=0.8),
            Segments(
                widest[0], widest[1], rows, rows, colour=ORANGE, width=1, label="Limits at their widest"
            ),
            Segments(typical[0], typical[1], rows, rows, colour=ORANGE, width=5, label="At the mean score"),
            Points([one.bias for one in measured], rows, "diamond", colour=INK, label="Mean difference"),
        ]
        # One wild sheet must not squeeze everyone else into a line.
        reach = (
            min(1.05 * max(np.abs(widest).max(), index.tolerance or 0), 3 * (index.tolerance or np.inf)) or 1
        )
        title, axis = "Everyone's 95% limits of agreement", Axis("Trainee − standard", -reach, reach)
    return Chart(title, axis, Axis(categories=names), marks, width=FULL, height=height)


def _error_map(scores: IndexScores, names: Sequence[str], errors: Floats, darkest: float) -> Chart:
    index, bound = scores.frame.index, _bound(scores.frame)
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

    for sign, colour, word in ((1, ORANGE, "Differs" if index.nominal else "High"), (-1, BLUE, "Low")):
        side = sign * errors
        tiles((side > darkest / 3) & (side <= 2 * darkest / 3), colour, 0.25)
        tiles((side > 2 * darkest / 3) & ~beyond, colour, 0.55, word)
        tiles((side > 0) & beyond, colour, 0.9)
    tiles(np.isnan(errors), LIGHT, 0.7, "No score")
    far = "Over one grade out" if index.graded else f"Beyond ±{exact(bound)}"
    if beyond.any():
        rows, cases = np.nonzero(beyond)
        marks.append(Points(cases, rows, "cross", 2.2, colour=INK, width=1, label=far))
    axes = Axis("Case", categories=scores.frame.cases), Axis(categories=names)
    caption = "Darker is further out. A marked row points to a trainee, and a marked column to a case."
    caption += " Each case is shown in its worst round." * (len(scores.frame.rounds) > 1)
    return Chart("Errors by trainee and case", *axes, marks, caption, FULL, 44 + ROW_HEIGHT * len(names))


def _hardest(scores: IndexScores, standard: Floats, errors: Floats) -> list[list[str]]:
    frame, scored = scores.frame, (~np.isnan(errors)).sum(axis=0)
    size, bias = (ratio(np.nansum(values, axis=0), scored) for values in (np.abs(errors), errors))
    rows = [["Hardest cases", "Standard", "Mean error size", "Mean difference"]]
    for case in np.argsort(-size, kind="stable")[:HARDEST]:
        if size[case] > 0:
            truth = NO_VALUE if frame.index.graded and frame.has_items else frame.shown(standard[case])
            figures = (
                [percent(size[case]), NO_VALUE]
                if frame.index.nominal
                else [number(size[case], 1), signed(bias[case], 1)]
            )
            rows.append([f"Case {frame.cases[case]}", truth, *figures])
    return rows


def _coverage(scores: IndexScores, standard: Floats) -> tuple[Chart, list[str]]:
    index = scores.frame.index
    values = scores.truth if index.graded else standard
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
            f"Few cases lie in the {listing(thin)} third of that span."
            if thin
            else "Each third of that span has its share of cases."
        )
        notes = [f"The standard runs from {exact(values.min())} to {exact(values.max())}. {spread}"]
    one_answer = np.where(np.isnan(scores.truth), np.nan, np.nanquantile(scores.truth, 0.5, method="lower"))
    if Judgement(index, scores.truth, np.array([[one_answer, one_answer]])).passed[0]:
        notes.append("These cases are too alike: writing the same score for every case would pass.")
    return Chart("What the cases cover", axis, Axis("Cases", 0, whole=True), [mark], height=120), notes
