"""Several named columns of one rater's scores are a case's items, unless their numbers say otherwise."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from calib.arrays import Floats
from calib.remedies import Way
from calib.sheets.entries import IndexWords
from calib.sheets.roles import patterns
from calib.sheets.scores.crossing import SAME_AGAIN
from calib.sheets.scores.keys import MOST_ROUNDS
from calib.sheets.scores.lines import SheetLine
from calib.sheets.scores.scope import Scope
from calib.sheets.scores.sifting import SiftedTable
from calib.wording import listing

FEWEST_EXPECTED = 5  # disagreements, before it means anything that a column has none


def look_like_rounds(scores: SiftedTable, named: list[SheetLine]) -> bool:
    return 1 < len(named) <= MOST_ROUNDS and same_again(_values(scores, named))


def same_again(values: Floats) -> bool:
    return patterns.is_measured(values) and bool((patterns.agreement(values, values[0]) > SAME_AGAIN).all())


def _values(scores: SiftedTable, named: list[SheetLine]) -> Floats:
    return patterns.as_numbers([[scores.values[case.at][x.at] for case in scores.cases] for x in named])


def refuse_paired_names(scores: SiftedTable, scope: Scope) -> None:
    """`Ana avant, Ana après, Ben avant, Ben après` are two people, if the halves agree only within."""
    named = [line for line in scores.series if line.name and not scope.is_declared_trainee(line.name)]
    for cut in (-3, -2, -1, 3, 2, 1) if len(named) > 3 and not scores.long else ():
        halves: dict[str, dict[str, SheetLine]] = defaultdict(dict)
        for line in named:
            words = re.split("[ _.]+", line.name)
            when, who = (words[cut:], words[:cut]) if cut < 0 else (words[:cut], words[cut:])
            halves[" ".join(when)][" ".join(who)] = line
        people = [set(half) for half in halves.values()]
        if len(people) == 2 and people[0] == people[1] and len(people[0]) > 1:
            first, second = (_values(scores, list(half.values())) for half in halves.values())
            within, between = (patterns.agreement(one[1:], first[0]) for one in (first, second))
            if between.max() < SAME_AGAIN < within.max():
                raise named[0].label.error(
                    f"Each name comes with {listing(halves)}, whose scores are unlike each other.",
                    "Say whether these words tell cases apart, such as before and after treatment.",
                    *scope.ways("cases", list(halves)),
                    *scope.ways("trainees", [line.name for line in named]),
                )


def refuse_false_items(values: Floats, named: Sequence[SheetLine], scope: Scope, index: IndexWords) -> None:
    """An age, a second round or the cast after treatment must not be added to the score.

    `values` is the `named` columns by cases by raters.
    """
    names, headings = [line.item for line in named], [line.label.text for line in named]
    flat = values.reshape(len(values), -1)
    rounds = len(named) <= MOST_ROUNDS and same_again(flat)
    as_items = scope.way_to_name("score", headings)
    if odd := next(((x, why) for at, x in enumerate(named) if (why := _why_no_item(values, at))), None):
        line, why = odd
        problem = f'Is "{line.label.text}" an item, to be added to the other scores? {why}'
        remedy = "Leave it out, or name each column that is to count."
        ways: list[Way] = [*scope.ways("ignore", [*scope.hint.ignore, line.label.text]), *as_items]
    elif rounds or _are_whole_scores(flat, named, index, scope):
        line, what = named[0], f"{index.name} scores" if scope.any_index is None else "scores"
        problem = f'It is unclear what the {what} under "{names[0]}" and "{names[-1]}" are.'
        remedy = (
            "Say whether they are repeat rounds, separate cases such as before and after treatment, "
            "or items to add up, or name the one that is to count. Head components with their usual names."
        )
        ways = [*scope.ways("cases", names), *as_items]
        apart = np.fmin.reduce(flat, axis=1).max() > 2 * np.fmax.reduce(flat, axis=1).min()
        scored = headings[int(np.argmax([_departures(own, axis=1) for own in values]))]
        ways.insert(0 if apart else len(ways), *scope.way_to_name("score", scored))
        ways.insert(0 if rounds else len(ways), *scope.way_to_name("round", headings))
    else:
        return
    raise line.label.error(problem, remedy, *ways)


def _are_whole_scores(values: Floats, named: Sequence[SheetLine], index: IndexWords, scope: Scope) -> bool:
    """An index with components has no items, and items seldom are just two measurements."""
    pair = len(named) == 2 and (patterns.is_measured(values) or all(line.index for line in named))
    return pair or bool(index.components and scope.any_index is None)


def _why_no_item(values: Floats, at: int) -> str:
    given = patterns.counted(values.reshape(len(values), -1))
    own, rest = values[at], np.delete(values, at, axis=0)
    if given.max() < patterns.ENOUGH or not given[at]:
        return ""
    if given[at] < given.max() / 3:
        return "It is mostly empty, as a column of corrections is."
    distinct, counts = np.unique(own[~np.isnan(own)], return_counts=True)
    varying = given[at] - counts.max()
    beyond = distinct[0] > np.fmax.reduce(rest, axis=None)
    if not _departures(own, axis=0) and own[1:].size and (beyond or varying >= FEWEST_EXPECTED):
        return "It is the same for all of a rater's cases, as a site is."
    expected = varying * _departures(rest, axis=2) / max(given.sum() - given[at], 1)
    if not _departures(own, axis=1) and own.shape[1] > 1 and (beyond or expected >= FEWEST_EXPECTED):
        return "It is the same for every rater, as a fact about the case is."
    if len(distinct) == given[at] == np.ptp(distinct) + 1:
        return "It counts the rows."
    return ""


def _departures(values: Floats, axis: int) -> int:
    """How many values differ from the least of those along `axis`."""
    return int((values > np.fmin.reduce(values, axis=axis, keepdims=True)).sum())
