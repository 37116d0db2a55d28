"""What can be asked of a pool of priors, and of the room's bias in a session."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from calib.analyses.options import Option, TableOptions

if TYPE_CHECKING:
    from calib.priors.appraisal import Side
    from calib.priors.beliefs import Form
    from calib.sheets.table import Source

LARGEST, SMALLEST = 1e12, 1e-12
ANY, POSITIVE = (-LARGEST, LARGEST), (SMALLEST, LARGEST)
SIDES = {"below": "Below no effect", "above": "Above no effect"}
FORMS = {"normal": "Mean and SD", "bins": "Points over bins", "quartiles": "Quartiles"}
Number = float | None
Interval = tuple[float, float] | None
Answers = Annotated[
    "Source",
    Option(
        "Experts' answers",
        "file",
        "A row per expert: mean and sd, points over bins, or quartiles.",
        setting="answers",
        positional=True,
        metavar="file",
    ),
]


class PriorsOptions(TableOptions):
    answers: Answers
    quantity: Annotated[str, Option("What was asked about", hint="For the charts.")] = "Effect"
    estimate: Annotated[Number, Option("Estimate", "number", "The observed result.", between=ANY)] = None
    se: Annotated[Number, Option("Standard error of the estimate", "number", between=POSITIVE)] = None
    interval: Annotated[Interval, Option("95% interval", "span", "In place of the standard error.")] = None
    benefit: Annotated[
        "Side | None", Option("Side that is a benefit", "choice", "Needed with a result.", choices=SIDES)
    ] = None
    null: Annotated[float, Option("Value that means no effect", "number", between=ANY)] = 0.0
    pilot: Annotated[
        Number, Option("Pilot's estimate", "number", "As an objective prior.", between=ANY, more=True)
    ] = None
    pilot_se: Annotated[Number, Option("Pilot's standard error", "number", between=POSITIVE, more=True)] = (
        None
    )
    pilot_interval: Annotated[Interval, Option("Pilot's 95% interval", "span", more=True)] = None
    n: Annotated[
        int | None,
        Option(
            "Number of observations",
            "whole",
            "Behind the result, in all arms together.",
            between=(1, int(LARGEST)),
            more=True,
        ),
    ] = None
    outcome_sd: Annotated[
        Number,
        Option(
            "Outcome's SD",
            "number",
            "In a trial of two equal arms, in place of the number of observations.",
            between=POSITIVE,
            more=True,
        ),
    ] = None
    power: Annotated[
        float, Option("Power", "number", "For the sample size.", between=(0.5, 0.999), more=True)
    ] = 0.8
    robust_weight: Annotated[
        float,
        Option(
            "Robust weight", "number", "The robust prior's vague share.", between=(0.001, 0.999), more=True
        ),
    ] = 0.2
    where: Annotated[
        str | Sequence[str],
        Option(
            "Experts to keep", "repeated", "Such as role!=resident or years>=5.", more=True, metavar="FILTER"
        ),
    ] = ()
    group: Annotated[str | None, Option("Column to pool by", unset="group", more=True, metavar="COLUMN")] = (
        None
    )
    weights: Annotated[str | None, Option("Column to weight the experts by", more=True, metavar="COLUMN")] = (
        None
    )
    form: Annotated[
        "Form | None",
        Option("Form of answer", "choice", "Build the main pools from it alone.", choices=FORMS, more=True),
    ] = None


class RoomBiasOptions(TableOptions):
    answers: Answers
    index: Annotated[str | None, Option("Index that the expectations are about", setting="index")] = None
    earlier: Annotated[Path | None, Option("An earlier session's results", "file", setting="earlier")] = None
