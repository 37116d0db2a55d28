"""Settings of an index that are each valid, but make no sense together."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from calib.session.rule.requirements import Scale
from calib.sheets.cells import heading_key, name_key
from calib.wording import listing

if TYPE_CHECKING:
    from calib.session.indices import Index

Misfit = tuple[str, str]  # the setting to blame, and the problem


def misfits(index: "Index") -> Iterator[Misfit]:
    yield from _graded(index) if index.graded else _measured(index)
    if index.nominal:
        yield from _refused(index, ("within", "cutoff"), "ordered", "on a nominal scale")
        if index.standard == "median":
            yield "standard", "Categories with no order have no median. Choose the consensus"
        if index.own_margins or index.bands:
            yield "bands" if index.bands else "items", "Categories with no order are never near or far"
    if len({heading_key(name) for name in index.items} - {""}) < len(index.items):
        yield "items", "Give each item a name of its own"
    for one in index.requirements:
        if one.needs and not one.needs[1](index):
            yield one.name, f'"{one.label}" needs {one.needs[0]}'
    if index.each_case and not any(one.by_case for one in index.requirements):
        yield "each_case", "No criterion of this rule can be judged on a single case"
    if index.short_test and not _can_be_short(index):
        problem = (
            "A short test can stand in only for the default rule of a measured index, with no other criterion"
        )
        yield "short_test", f"{problem} and against a fixed standard"


def _can_be_short(index: "Index") -> bool:
    """Its bounds were worked out for that rule, and would not give the verdicts of a stricter one."""
    plain = index.uses_tolerance and all(one.of_tolerance for one in index.requirements)
    return plain and index.rule == "agreement" and index.max_outliers >= 0.05 and not index.standard


def _measured(index: "Index") -> Iterator[Misfit]:
    yield from _refused(index, ("nominal", "positive", "counts"), "graded", "without categories")
    if isinstance(index.cutoff, str):
        yield "cutoff", "The cutoff must be a number"


def _graded(index: "Index") -> Iterator[Misfit]:
    yield from _refused(index, ("tolerance", "range", "method", "components"), "measured", "with categories")
    if len(index.positions) < max(2, len(index.categories)):
        yield "categories", "Give two or more categories, each once"
    named = {
        "cutoff": [] if index.cutoff is None else [index.cutoff_text],
        "positive": index.positive,
        "counts": [grade for grades in index.counts.values() for grade in grades],
    }
    for setting, grades in named.items():
        for grade in (grade for grade in grades if name_key(grade) not in index.positions):
            yield setting, f'"{grade}" is not one of the categories: {listing(index.categories, last="or")}'
    if index.positive and index.cutoff is not None:
        yield "positive", "Give the positive categories or a cutoff, not both"
    if "positive" in index.counts:
        yield "counts", 'The count of the positive categories is called "positive" already'
    if any(margin and margin % 1 for margin in [index.within, *index.margins]):
        yield "within", "Closeness is counted in grades, so give a whole number"
    if any(item.range for item in index.items.values()):
        yield "items", "An item cannot have a range of its own where there are categories"
    if "tem" in index.bands:
        yield "bands", "Grades have no technical error"


def _refused(index: "Index", settings: Iterable[str], scale: Scale, reason: str) -> Iterator[Misfit]:
    """These settings, and the criteria that are only for this scale."""
    for setting in settings:
        if (value := getattr(index, setting)) or type(value) is float:
            yield setting, f'"{setting}" cannot be used {reason}'
    for one in index.requirements:
        if one.scale == scale:
            yield one.setting, f'"{one.label}" cannot be used {reason}'
