"""What can be asked of an item analysis."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

from calib.analyses.options import (
    ANSWERS,
    AnswerOptions,
    Dask,
    Option,
    Seed,
    Workers,
)

if TYPE_CHECKING:
    from calib.sheets.table import Source

REPLICATES = 20, 10_000  # with fewer than 20, p could never fall below 0.05


class IrtOptions(AnswerOptions):
    responses: Annotated["Source", Option("Answers", "file", ANSWERS, setting="responses", positional=True)]
    classes: Annotated[
        str | int | Iterable[int],
        Option(
            "Latent classes to compare", hint="One number, or a range.", setting="classes", metavar="RANGE"
        ),
    ] = "1-3"
    questions: Annotated[
        "Source | None",
        Option(
            "Each item's question",
            "file",
            "For tests from the bank. Columns: item, question, and word1, word2, … for its answers.",
        ),
    ] = None
    groups: Annotated[
        "Source | None",
        Option("Known groups to test for DIF", "file", "An ID, then a column per grouping.", more=True),
    ] = None
    covariates: Annotated[
        "Source | None",
        Option("What may explain the classes", "file", "An ID, then a column each.", more=True),
    ] = None
    starts: Annotated[
        int, Option("Number of random starts", "whole", "For each mixture.", between=(1, 2000), more=True)
    ] = 20
    bootstrap: Annotated[
        int,
        Option(
            "Number of bootstrap replicates",
            "whole",
            "For the bootstrap likelihood ratio test. 99 is usual, and slow.",
            between=REPLICATES,
            more=True,
            metavar="N",
        ),
    ] = 0
    vlmr: Annotated[
        bool,
        Option("Give the VLMR test too", "tick", "It often finds classes where there are none.", more=True),
    ] = False
    seed: Seed = 0
    workers: Workers = None
    dask: Dask = None
