"""What can be asked of the planner."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from calib.analyses.options import ABOVE_ZERO, FINITE, Option, Options, Seed

USUAL_CASES, MOST_CASES = 30, 1000
_SKILL = Option("", "number", between=(ABOVE_ZERO, FINITE), advice="Give a number above 0.", more=True)


def _setting(name: str, label: str, kind: Any = "number", hint: str = "", **more: Any) -> Option:
    return Option(label, kind, hint, name=name, **more)


# The parts of `rule` that have a flag and a field of their own. An index's own model checks them.
RULE = (
    _setting("tolerance", "Tolerance (±)", hint="The limits of agreement must lie within this."),
    _setting("max_bias", "Largest mean difference"),
    _setting("max_rms", "Largest root mean square error"),
    _setting("categories", "Grades, lowest first", "list", "For a graded scale."),
    _setting("nominal", "The grades have no order", "tick", default=False, more=True),
    _setting("min_kappa", "Least kappa"),
    _setting("max_sd", "Largest SD of the differences", more=True),
    _setting("max_difference", "Largest single difference", more=True),
    _setting("max_tem", "Largest technical error of measurement", more=True),
    _setting("min_gwet", "Least Gwet's AC", more=True),
    _setting("min_percent_exact", "Least exact agreement (%)", more=True),
    _setting("within", "A score is close if within", more=True),
    _setting("min_percent_within", "Least share of close scores (%)", more=True),
    _setting("min_percent_within_item", "Least share of close scores on each item (%)", more=True),
    _setting("cutoff", "Cut-off", "text", "The first score or grade that needs treatment.", more=True),
    _setting("min_sensitivity", "Least sensitivity (0 to 1)", more=True),
    _setting("min_specificity", "Least specificity (0 to 1)", more=True),
)


@dataclass(frozen=True)
class PlanOptions(Options):
    session: Annotated[
        Path | str | None, Option("Session", "session", "Use its rules and cases.", positional=True)
    ] = None
    index: Annotated[
        str | None,
        Option("Index", hint="One of the session's, or a built-in one such as PAR.", metavar="NAME"),
    ] = None
    cases: Annotated[
        int | None, Option("Number of cases", "whole", unset=f"the session's, or {USUAL_CASES}")
    ] = None
    rule: Annotated[Mapping[str, Any] | None, Option("Rule", "rule")] = None
    span: Annotated[
        tuple[float, float] | None, Option("Scores to spread the cases over", "span", more=True)
    ] = None
    good: Annotated[float | None, replace(_SKILL, label="True SD (or kappa) of a rater who should pass")] = (
        None
    )
    poor: Annotated[float | None, replace(_SKILL, label="True SD (or kappa) of a rater who should fail")] = (
        None
    )
    target: Annotated[
        float,
        Option(
            "Target",
            "number",
            "The most that either mistake may happen.",
            between=(0.01, 0.5),
            advice="Give a share from 0.01 to 0.5, such as 0.05 for 5%.",
            more=True,
        ),
    ] = 0.05
    seed: Seed = 0
