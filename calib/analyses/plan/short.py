"""What a short test saves, and what it risks."""

from dataclasses import dataclass

import numpy as np

from calib.agreement.sequential import GO_ON, PASS, blocks_of_three, decide
from calib.analyses.plan.simulation import Course
from calib.arrays import Floats
from calib.session.rule.tolerance import outliers_allowed
from calib.session.short_test import looks

ORDERS = 40  # among which the simulated raters are shared


@dataclass(frozen=True)
class ShortRater:
    kind: str
    bias: float
    sd: float  # at the mean score, for a rater whose error grows with the score
    mean_cases: float
    chance: float  # of passing the short test
    full_chance: float
    same_verdict: float


def try_short_test(
    course: Course, kind: str, bias: float, sd: float, cases: int, raters: int, seed: int
) -> ShortRater:
    index, rng = course.index, np.random.default_rng(seed)
    outcomes = []
    for _ in range(ORDERS):
        drawn = course.draw(cases, rng.random(1))
        standard = course.cases[drawn]
        size: Floats | float = np.abs(standard) / np.nanmean(np.abs(standard)) if kind == "growing" else 1
        judged = course.judged(drawn, bias, sd * size, max(raters // ORDERS, 1), rng)
        blocks = blocks_of_three(np.nansum(standard, axis=1), rng)
        ordered = judged.differences[:, [case for block in blocks for case in block]]
        passed, used = judged.passed, np.full(len(ordered), cases)
        for n in reversed(looks(index, list(map(len, blocks)))):  # so that the first stop stands
            decision = decide(ordered[:, :n], index.tolerance or np.inf, outliers_allowed(index, cases))
            passed, used = np.where(
                decision == GO_ON, [passed, used], [decision == PASS, np.full_like(used, n)]
            )
        outcomes.append([used, passed, judged.passed, passed == judged.passed])
    return ShortRater(kind, bias, sd, *np.mean(outcomes, axis=(0, 2)).tolist())
