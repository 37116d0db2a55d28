"""What can be asked of an adaptive test: replayed, live or simulated."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from calib.analyses.options import (
    ANSWERS,
    AnswerOptions,
    Dask,
    Option,
    Seed,
    TableOptions,
    Workers,
)

if TYPE_CHECKING:
    from calib.analyses.irt.bank_files import BankSource
    from calib.sheets.table import Source

BANK = Option(
    "Item bank", "file", "Saved from an item analysis, or a table: item, a, b1, b2, …", positional=True
)
TargetSe = Annotated[
    float,
    Option(
        "Standard error to stop at",
        "number",
        between=(0, math.nextafter(1, 0)),
        advice="Give a number from 0 to below 1, such as 0.2. It is 1 before any question is asked.",
        aliases=("se",),
    ),
]
MaxItems = Annotated[
    int, Option("Greatest number of questions", "whole", between=(1, math.inf), advice="Allow at least one.")
]
FirstItem = Annotated[
    str | None, Option("First item", unset="the most informative", more=True, metavar="ITEM")
]
Conventional = Annotated[
    bool, Option("Ignore the bank's latent classes", "tick", "Use its one-class model.", more=True)
]


class ReplayOptions(AnswerOptions):
    bank: Annotated["BankSource", BANK]
    responses: Annotated["Source", Option("Stored answers to replay", "file", ANSWERS)]
    target_se: TargetSe = 0.2
    max_items: MaxItems = 10
    first_item: FirstItem = None
    conventional: Conventional = False
    class_probabilities: Annotated[
        "Source | None",
        Option(
            "Known class probabilities", "file", "For a replay: an ID, then a column per class.", more=True
        ),
    ] = None


class LiveOptions(TableOptions):
    bank: Annotated["BankSource", BANK]
    answers_so_far: Annotated[Mapping[str, int | str | None], Option("Answers so far", "kept")]
    name: Annotated[str, Option("Who is taking the live test")] = "Respondent"
    target_se: TargetSe = 0.2
    max_items: MaxItems = 10
    first_item: FirstItem = None
    conventional: Conventional = False


class CatSimulationOptions(AnswerOptions):
    bank: Annotated["BankSource | None", replace(BANK, unset="a simulated example")] = None
    responses: Annotated[
        "Source | None", Option("Stored answers", "file", "Pick the people from these, as the paper does.")
    ] = None
    people: Annotated[int, Option("Number of people", "whole", "In each data set.")] = 1000
    datasets: Annotated[int, Option("Number of data sets", "whole", aliases=("replicates",))] = 100
    target_se: TargetSe = 0.2
    max_items: MaxItems = 10
    first_item: FirstItem = None
    seed: Seed = 0
    workers: Workers = None
    dask: Dask = None
