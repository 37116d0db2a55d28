"""How often a pass rule passes a given rater, and how many cases it needs."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from calib.analyses.plan.job import plan_rules
from calib.analyses.plan.options import PlanOptions
from calib.analyses.plan.plans import Plans
from calib.progress import Progress, silent


def plan(
    session: Path | str | None = None,
    *,
    index: str | None = None,
    rule: Mapping[str, Any] | None = None,
    cases: int | None = None,
    span: tuple[float, float] | None = None,
    good: float | None = None,
    poor: float | None = None,
    target: float = 0.05,
    short: bool = False,
    seed: int = 0,
    progress: Progress = silent,
) -> Plans:
    """Plan each index of a session, a built-in `index`, or a `rule` of your own; with none of these, PAR.

    `rule` has the keys of an [index.NAME] table, and is laid over the index's own. The cases are the
    session's standard if it has one, unless `span` gives the scores over which to spread them. `good` and
    `poor` are the true SDs of a rater who should pass and one who should fail, or their true kappas if the
    rule is about kappa. `short` adds what a short test would save and risk.

    >>> plan(index="PAR", cases=30)["PAR"].rates.false_pass < 0.05
    True
    """
    return plan_rules(PlanOptions.among(locals()), progress)
