"""Item analysis: the graded response model, its latent-class mixture and differential item functioning."""

import re
from collections.abc import Iterable
from dataclasses import replace

from calib.analyses.irt.answers import read_sample
from calib.analyses.irt.options import IrtOptions
from calib.analyses.irt.people import read_covariates, read_groups
from calib.analyses.irt.scales import with_questions
from calib.analyses.reading import declarations
from calib.errors import InputError
from calib.irt.analysis import ItemAnalysis, Sample, analyse
from calib.irt.comparison import Search
from calib.progress import Progress
from calib.remedies import UseOption
from calib.sheets.coding import Coding

MOST_CLASSES = 8


def fit_items(options: IrtOptions, progress: Progress, checked: bool = False) -> ItemAnalysis:
    """`checked` says that the names to ignore or keep may belong to another analysis's tables."""
    search = Search(
        parse_classes(options.classes),
        options.starts,
        options.bootstrap,
        options.seed,
        options.workers,
        options.dask,
        options.vlmr,
    )
    return analyse(read_people(options, checked), search, progress)


def read_people(options: IrtOptions, checked: bool = False) -> Sample:
    with declarations(options, checked) as declared:
        sample = read_sample(options.responses, Coding(options.categories, options.missing), declared)
        if options.questions is not None:
            items, notes = with_questions(
                sample.items, declared.table(options.questions, "questions", "items")
            )
            sample = replace(sample, items=items, notes=(*sample.notes, *notes))
        if options.groups is not None:
            groupings, notes = read_groups(options.groups, sample.people, declared)
            sample = replace(sample, groupings=groupings, notes=(*sample.notes, *notes))
        if options.covariates is not None:
            terms, notes = read_covariates(options.covariates, sample.people, declared)
            sample = replace(sample, covariates=terms, notes=(*sample.notes, *notes))
    return sample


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
                UseOption("classes"),
            )
        numbers.update(range(low, high + 1))
    return tuple(sorted(numbers))
