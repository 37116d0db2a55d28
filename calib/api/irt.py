"""Item analysis: the graded response model, its latent-class mixture and differential item functioning."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from calib.analyses.irt.job import fit_items
from calib.analyses.irt.options import IrtOptions
from calib.irt.analysis import ItemAnalysis
from calib.progress import Progress, silent
from calib.sheets.coding import Labels
from calib.sheets.table import Source


def analyse_items(
    responses: Source,
    *,
    classes: str | int | Iterable[int] = "1-3",
    questions: Source | None = None,
    groups: Source | None = None,
    covariates: Source | None = None,
    categories: Labels = (),
    missing: Labels = (),
    ignore: Sequence[str] = (),
    keep: Sequence[str] = (),
    column: Sequence[str] | Mapping[str, str | Sequence[str]] = (),
    hidden: Literal["count", "skip"] | None = None,
    tab: Sequence[str] = (),
    layout: Sequence[str] = (),
    starts: int = 20,
    bootstrap: int = 0,
    vlmr: bool = False,
    seed: int = 0,
    workers: int | None = None,
    dask: str | None = None,
    progress: Progress = silent,
) -> ItemAnalysis:
    """Fit each number of `classes` to a table of respondents by items, and choose by BIC.

    `groups` and `covariates` are tables with the respondent's ID first: each column of `groups` is tested
    for DIF, and `covariates` explain class membership. `categories` lists answers in words from lowest to
    highest, `missing` the codes that mean no answer, and `ignore` the columns that are no items.
    `bootstrap` is the number of replicates of the bootstrap likelihood ratio test, and `vlmr` adds the
    Vuong–Lo–Mendell–Rubin test. `questions` is a table of each item's question and words, for the bank.
    """
    return fit_items(IrtOptions.among(locals()), progress)
