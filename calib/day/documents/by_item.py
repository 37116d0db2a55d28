"""Errors by item or by tooth, of one trainee or of the whole room."""

import re
from collections.abc import Sequence

import numpy as np

from calib.agreement.coefficients import ratio
from calib.arrays import Ints
from calib.day.documents.mistakes import FEWEST_FOR_A_PATTERN, FEWEST_FOR_FIGURES, Mistakes
from calib.report.charts import FULL, Axis, Chart
from calib.report.marks import ORANGE, Boxes
from calib.session.marks.frame import Frame
from calib.wording import percent

MOST_LISTED = 10
MOST_APART = 40  # items; beyond that, surfaces are gathered by their tooth
SURFACE = re.compile(r"(\D*\d+)\W*[^\W\d]+")


def gathered(frame: Frame) -> list[str]:
    """What each item is counted under: 16 for the surfaces 16M and 16-O, and otherwise itself."""
    surfaces = [match[1] for item in frame.items if (match := SURFACE.fullmatch(item))]
    return surfaces if len(surfaces) == len(frame.items) > MOST_APART else frame.items


def _tallies(everyone: Sequence[Mistakes]) -> tuple[list[str], dict[str, Ints]]:
    under = gathered(everyone[0].scores.frame)
    names = list(dict.fromkeys(under))
    belongs = np.array(under)[:, None] == np.array(names)
    kinds = {
        "scored": [~np.isnan(one.by_round[0]) for one in everyone],
        "wrong": [one.missed[0] for one in everyone],
        "high": [one.missed[0] & (one.side[0] > 0) for one in everyone],
        "low": [one.missed[0] & (one.side[0] < 0) for one in everyone],
    }
    return names, {kind: np.sum(flags, axis=(0, 1)) @ belongs for kind, flags in kinds.items()}


def worst_items(everyone: Sequence[Mistakes], *, secret: bool = False) -> list[list[str]]:
    """With a header. A `secret` table has only rows from which no single score follows."""
    frame, (names, tallies) = everyone[0].scores.frame, _tallies(everyone)
    wrong, scored = tallies["wrong"], tallies["scored"]
    shown = wrong > 0
    sides = {"low": "Too low", "high": "Too high"}
    if frame.index.nominal:
        sides = {"low": "Positives missed", "high": "False positives"} if frame.index.positive else {}
    if secret:
        enough = everyone[0].cases >= FEWEST_FOR_FIGURES
        sides, shown = {}, enough & (np.minimum(wrong, scored - wrong) >= FEWEST_FOR_A_PATTERN)
    ranked = [at for at in np.argsort(-ratio(wrong, scored), kind="stable") if shown[at]][:MOST_LISTED]
    rows = [
        [names[at], f"{wrong[at]} of {scored[at]} ({percent(wrong[at] / scored[at])})"]
        + [str(tallies[side][at]) for side in sides]
        for at in ranked
    ]
    what = "Items" if names == frame.items else "Teeth"
    return [[f"{what} with most errors", "Errors", *sides.values()], *rows] if rows else []


def item_chart(everyone: Sequence[Mistakes]) -> Chart:
    names, tallies = _tallies(everyone)
    at, shares = np.arange(len(names)), 100 * np.nan_to_num(ratio(tallies["wrong"], tallies["scored"]))
    unit = "item" if names == everyone[0].scores.frame.items else "tooth"
    share, title = Axis("Errors", 0, suffix="%"), f"The room's errors by {unit}"
    if max(map(len, names)) <= 3 or len(names) > MOST_APART:
        bars = Boxes(at - 0.4, at + 0.4, 0, shares, colour=ORANGE, opacity=0.75)
        return Chart(title, Axis(categories=names), share, [bars], width=FULL, height=130)
    bars = Boxes(0, shares, at - 0.4, at + 0.4, colour=ORANGE, opacity=0.75)
    return Chart(title, share, Axis(categories=names), [bars], width=FULL, height=44 + 11 * len(names))
