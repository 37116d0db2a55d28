"""What can be asked of the planner."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from calib.analyses.options import ABOVE_ZERO, FINITE, Option, Options, Seed
from calib.session.rule.requirements import CRITERIA

USUAL_CASES, MOST_CASES = 30, 1000
_SKILL = Option("", "number", between=(ABOVE_ZERO, FINITE), advice="Give a number above 0.", more=True)

# The parts of `rule` that have a flag and a field of their own. An index's own model checks them.
RULE = (
    Option("Tolerance (±)", "number", "The limits of agreement must lie within this.", name="tolerance"),
    Option("Grades, lowest first", "list", "For a graded scale.", name="categories"),
    Option("The grades have no order", "tick", more=True, name="nominal", default=False),
    Option("Margin for a close score", "number", more=True, name="within"),
    Option("Cut-off", hint="The first score or grade that needs treatment.", more=True, name="cutoff"),
    *(
        Option(one.label, "number", more=not one.usual, name=one.setting)
        for one in CRITERIA.values()
        if one.has_field
    ),
)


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
    good: Annotated[float | None, replace(_SKILL, label="True SD or kappa of a rater who should pass")] = None
    poor: Annotated[float | None, replace(_SKILL, label="True SD or kappa of a rater who should fail")] = None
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
    short: Annotated[
        bool, Option("Try a short test", "tick", "It stops once the verdict is all but certain.")
    ] = False
    seed: Seed = 0
