"""The questionnaire to print: tick-boxes for the mean, pictures for the SD, and two optional forms."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from markupsafe import Markup

from calib.report.charts import Axis, Chart, round_steps
from calib.report.marks import Band, Line
from calib.report.pages import render
from calib.wording import exact

PICTURE_WIDTH = 130


@dataclass(frozen=True)
class OfferedValues:
    means: list[float]
    sds: list[float]
    bins: list[tuple[float, float]]


def choices(low: float, high: float) -> OfferedValues:
    """Round values that cover `low` to `high`."""
    first, second, *_ = round_steps(low, high, most=12)
    step = second - first
    places = range(math.floor(low / step + 1e-6), math.ceil(high / step - 1e-6) + 1)
    edges = [round(step * place, 9) for place in places]
    means = (
        edges if len(edges) > 9 else np.linspace(edges[0], edges[-1], 2 * len(edges) - 1).round(9).tolist()
    )
    sds = [float(f"{(edges[-1] - edges[0]) * share:.1g}") for share in (0.025, 0.05, 0.1, 0.2, 0.3)]
    return OfferedValues(means, sds, list(pairwise(edges)))


def questionnaire(quantity: str, offered: OfferedValues) -> Markup:
    reach = 2.5 * offered.sds[-1]
    quarter = len(offered.means) // 4
    return render(
        "priors/questionnaire.html",
        title="What do you expect?",
        quantity=quantity,
        offered=offered,
        pictures=[(sd, _picture(sd, reach)) for sd in offered.sds],
        # Two examples, one on each side, so that neither anchors the answer.
        examples=(offered.means[quarter], offered.means[-1 - quarter]),
    )


def _picture(sd: float, reach: float) -> Chart:
    x = np.unique(np.clip(np.r_[-reach, sd * np.linspace(-4, 4, 49), reach], -reach, reach))
    height = np.exp(-0.5 * (x / sd) ** 2)
    marks = [Band(x, 0, height, opacity=0.25), Line(x, height)]
    across = Axis(low=-reach, high=reach, ticks=[-0.8 * reach, 0, 0.8 * reach])
    return Chart(f"SD {exact(sd)}", across, Axis(low=0, ticks=()), marks, width=PICTURE_WIDTH, height=84)
