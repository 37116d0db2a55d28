"""The precision of a team that measured each case more than once, and of its supervisor."""

from collections.abc import Container, Iterator
from dataclasses import dataclass

import numpy as np

from calib.agreement.limits import at_most
from calib.agreement.repeats import technical_error
from calib.agreement.team import TeamPrecision, bias_from, bias_from_median, reliability, team_precision
from calib.arrays import Floats
from calib.remedies import UseSetting
from calib.session.findings import Finding, places
from calib.session.marks.frame import IndexScores
from calib.wording import beside, exact

TIMES_THE_TEAM = 2  # how much less precise than the team a supervisor may be, where the rule does not say


@dataclass(frozen=True)
class Measurer:
    tem: float
    reliability: float
    bias_from_supervisor: float
    bias_from_median: float


@dataclass(frozen=True)
class Team(TeamPrecision):
    supervisor: Measurer | None
    raters: dict[str, Measurer]


def team_of(scores: IndexScores, left_out: Container[str] = ()) -> Team | None:
    """None unless single measurements were repeated."""
    frame, names = scores.frame, [one.name for one in scores.trainees if one.name not in left_out]
    if frame.index.graded or frame.has_items or not (frame.rounds[1:] and names and frame.counted.any()):
        return None
    kept = [one.name not in left_out for one in scores.trainees]
    team = np.moveaxis(scores.rounds[kept][:, :, frame.counted, 0], 1, -1)
    own = scores.standard.values[:, frame.counted, 0].T
    biases = zip(bias_from(own, team), bias_from_median(team), strict=True)
    raters = {name: _measurer(one, *bias) for name, one, bias in zip(names, team, biases, strict=True)}
    supervisor = _measurer(own, np.nan, bias_from_median(np.array([own, *team]))[0])
    return Team(
        **vars(team_precision(team)), supervisor=None if np.isnan(own).all() else supervisor, raters=raters
    )


def _measurer(scores: Floats, from_supervisor: float, from_median: float) -> Measurer:
    tem = float(technical_error(scores))
    return Measurer(tem, reliability(tem, scores), float(from_supervisor), float(from_median))


def imprecise_supervisor(scores: IndexScores) -> Iterator[Finding]:
    frame, index = scores.frame, scores.frame.index
    if index.standard or not (team := team_of(scores)) or not team.supervisor:
        return
    # Every band but the last is good enough.
    bands = list(index.bands.get("tem", {}).items())
    bounds = [(bound, f'the {exact(bound)} that is still "{name}"') for name, bound in bands[-2:][:1]]
    if index.max_tem is not None:
        bounds.append((index.max_tem, f"the {exact(index.max_tem)} that trainees are allowed"))
    bound, words = min(bounds, default=(TIMES_THE_TEAM * team.within_tem, "twice the team's"))
    tem = team.supervisor.tem
    if np.isnan(tem + bound) or at_most(tem, bound) or not (bounds or bound):
        return
    cells = frame.cells(scores.standard.paper, np.flatnonzero(frame.counted).tolist())
    message = (
        f"{places(cells)}: the supervisor's own technical error is {beside(tem, bound, 2)}, more than "
        f"{words}. That is too imprecise for a standard, and puts everyone's mean difference in doubt. "
        "Have the supervisor measure again, or take the median of the team as the standard."
    )
    way = UseSetting("standard", '"median"', ("index", frame.name))
    yield Finding("imprecise_standard", None, frame.name, cells, message, ways=(way,))
