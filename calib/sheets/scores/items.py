"""Several named columns of one rater's scores are a case's items, unless their numbers say otherwise."""

import re
from collections import defaultdict

import numpy as np

from calib.arrays import Floats
from calib.remedies import Way
from calib.sheets.roles import patterns
from calib.sheets.scores.crossing import SAME_AGAIN
from calib.sheets.scores.keys import MOST_ROUNDS
from calib.sheets.scores.lines import SheetLine
from calib.sheets.scores.scope import Scope
from calib.sheets.scores.sifting import SiftedTable
from calib.wording import listing

FEWEST_EXPECTED = 6  # disagreements, before it means anything that a column has none


def look_like_rounds(scores: SiftedTable, named: list[SheetLine]) -> bool:
    if not 1 < len(named) <= MOST_ROUNDS:
        return False
    values = _values(scores, named)
    return patterns.is_measured(values) and bool((patterns.agreement(values, values[0]) > SAME_AGAIN).all())


def _values(scores: SiftedTable, named: list[SheetLine]) -> Floats:
    return patterns.as_numbers([[scores.values[case.at][x.at] for case in scores.cases] for x in named])


def refuse_other_columns(scores: SiftedTable, named: list[SheetLine], scope: Scope) -> None:
    """In a long table, an age, a site or a few corrections must not be added to the score."""
    if (
        not scores.long
        or len(scores.cases) < patterns.ENOUGH
        or any(scope.vocabulary.is_item(x.name) for x in named)
    ):
        return
    values = _values(scores, named)
    given = patterns.counted(values)
    by_case = _departures(values, [(x.case, x.stage, x.item, x.index) for x in scores.cases])
    by_rater = _departures(values, [(x.name,) for x in scores.cases])
    varying = _departures(values, [()] * len(scores.cases))
    for at, line in enumerate(named):
        others = np.arange(len(named)) != at
        usual = by_case[others].sum() / max(given[others].sum(), 1)
        if 0 < given[at] < given.max() / 3:
            why = "It is empty in most rows, as a column of corrections is."
        elif not by_case[at] and usual * varying[at] >= FEWEST_EXPECTED / 2 and by_rater[at]:
            why = f"It is the same for every {scope.person}, as a fact about the case is."
        elif (given[at] and not by_rater[at]) and (
            varying[at] >= FEWEST_EXPECTED or np.nanmin(values[at]) > np.fmax.reduce(values[others], None)
        ):
            why = f"It is the same for all of a {scope.person}'s cases, as a site is."
        else:
            continue
        raise line.label.error(
            f'Is "{line.label.text}" an item, to be added to the other scores? {why}',
            "Leave it out, or name each column that is to count.",
            *scope.ways("ignore", [line.label.text]),
            *scope.way_to_name("score", [one.label.text for one in named]),
        )


def _departures(values: Floats, groups: list[tuple[str, ...]]) -> Floats:
    """How many values of each line differ from the first of their group."""
    first: dict[tuple[str, ...], int] = {}
    leaders = [first.setdefault(group, at) for at, group in enumerate(groups)]
    counts: Floats = (np.abs(values - values[:, leaders]) > 0).sum(axis=1)
    return counts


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


def refuse_whole_scores(scores: SiftedTable, named: list[SheetLine], scope: Scope, index: str) -> None:
    """`PAR avant, PAR après` must not be added up, nor two rounds, nor components under unknown names."""
    names = list(dict.fromkeys(line.name for line in named))
    declared = [one for one in scope.vocabulary.indices if one.declared]
    words = next((one for one in scope.vocabulary.indices if one.name == index), None)
    words = words or (declared[0] if len(declared) == 1 else None)
    if words and words.items:
        return
    whole = words and (words.components or (all(x.index for x in named) and not names[2:]))
    rounds = scores.long and look_like_rounds(scores, named)
    pair = scores.long and not named[2:] and patterns.is_measured(_values(scores, named))
    if not (rounds or pair or (whole and scope.any_index is None)):
        return
    headings = [line.label.text for line in named]
    ways: list[Way] = [*scope.ways("cases", names), *scope.way_to_name("score", headings)]
    if scores.long:
        values = _values(scores, named)
        apart = np.fmin.reduce(values, axis=1).max() > 2 * np.fmax.reduce(values, axis=1).min()
        ways.insert(0 if apart else len(ways), *scope.way_to_name("score", headings[0]))
        ways.insert(0 if rounds else len(ways), *scope.way_to_name("round", headings))
    raise named[0].label.error(
        f'It is unclear what the {index and f"{index} "}scores under "{names[0]}" and "{names[-1]}" are.',
        "Say whether they are repeat rounds, separate cases such as before and after treatment, "
        "or items to add up, or name the one that is to count. Head components with their usual names.",
        *ways,
    )
