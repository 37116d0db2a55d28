"""Item analysis: the graded response model, its latent-class mixture and differential item functioning."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from calib.analyses.checks import check_count, check_seed
from calib.analyses.irt.answers import read_sample
from calib.analyses.irt.people import read_covariates, read_groups
from calib.errors import InputError
from calib.irt.analysis import ItemAnalysis, analyse
from calib.irt.comparison import Search
from calib.irt.fitting import STARTS
from calib.progress import Progress, silent
from calib.sheets.coding import Coding, Labels
from calib.sheets.table import Source

__all__ = ["ItemAnalysis", "analyse_items", "parse_classes"]

MOST_CLASSES, MOST_STARTS = 8, 2000
FEWEST_REPLICATES, MOST_REPLICATES = 20, 10_000  # with fewer than 20, p could never fall below 0.05


def analyse_items(
    responses: Source,
    *,
    classes: str | int | Iterable[int] = "1-3",
    groups: Source | None = None,
    covariates: Source | None = None,
    categories: Labels = (),
    missing: Labels = (),
    ignore: Sequence[str] = (),
    starts: int = STARTS,
    bootstrap: int = 0,
    seed: int = 0,
    workers: int | None = None,
    dask: str | None = None,
    progress: Progress = silent,
) -> ItemAnalysis:
    """Fit each number of `classes` to a table of respondents by items, and choose by BIC.

    `groups` and `covariates` are tables with the respondent's ID first: each column of `groups` is tested
    for DIF, and `covariates` explain class membership. `categories` lists answers in words from lowest to
    highest, `missing` the codes that mean no answer, and `ignore` the columns that are no items.
    `bootstrap` is the number of replicates of the bootstrap likelihood ratio test.
    """
    check_seed(seed)
    check_count("number of starts", starts, 1, MOST_STARTS)
    if bootstrap:
        check_count("number of bootstrap replicates", bootstrap, FEWEST_REPLICATES, MOST_REPLICATES)
    search = Search(parse_classes(classes), starts, bootstrap, seed, workers, dask)
    sample = read_sample(responses, Coding(categories, missing, ignore))
    if groups is not None:
        groupings, notes = read_groups(groups, sample.people)
        sample = replace(sample, groupings=groupings, notes=(*sample.notes, *notes))
    if covariates is not None:
        terms, notes = read_covariates(covariates, sample.people)
        sample = replace(sample, covariates=terms, notes=(*sample.notes, *notes))
    return analyse(sample, search, progress)


def parse_classes(classes: str | int | Iterable[int]) -> tuple[int, ...]:
    """The numbers of classes meant by 2, "1-3", "1,3" or a list, in rising order."""
    text = (
        str(classes)
        if isinstance(classes, str) or not isinstance(classes, Iterable)
        else ",".join(map(str, classes))
    )
    numbers: set[int] = set()
    for part in text.split(","):
        span = re.fullmatch(r"\s*([0-9]{1,3})\s*(?:(?:-|–|to|\.\.)\s*([0-9]{1,3})\s*)?", part)
        low, high = (int(span[1]), int(span[2] or span[1])) if span else (0, 0)
        if not 1 <= low <= high <= MOST_CLASSES:
            raise InputError(
                f'"{text}" is not a number of classes from 1 to {MOST_CLASSES}.',
                "Give one number, such as 2, or a range, such as 1-3.",
            )
        numbers.update(range(low, high + 1))
    return tuple(sorted(numbers))
