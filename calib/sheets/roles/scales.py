"""Roles in a table of answers, whose items need not agree as raters do, but share a scale."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from calib.arrays import Bools, Floats
from calib.sheets.roles import patterns
from calib.sheets.roles.coincidences import coincidences, unlike_the_rest
from calib.sheets.roles.precedence import LABEL, SUMMARY, Casting, Clues, give_roles

MOST_STEPS = 15  # of a scale of categories
BLOCK = 3  # so many lines on one scale are a part of the questionnaire
ENOUGH_PEOPLE, MOST_PEOPLE = 10, 400  # to judge a column by
ITEM_ODDS, EXPERT_ODDS = 100, 25  # above which a line that equals a summary is asked about


def column_roles(
    values: Floats, labels: Sequence[str], clues: Sequence[Clues], usual: str, *, scaled: bool = True
) -> list[Casting]:
    """`values` is lines by people. `scaled` says that the lines are answers, not facts such as age."""
    if all(clue.declared or clue.known for clue in clues):
        return give_roles(values[:, :0], clues, usual, alike=False)
    part = values[:, :MOST_PEOPLE] if patterns.counted(values[:, :MOST_PEOPLE]).min() > 50 else values
    clues = list(clues)
    for at in np.flatnonzero(patterns.constant(values) & (len(values) > 1)).tolist():
        others = np.delete(values, at, axis=0)
        if not any(clues[at]):  # on the scale, it may be an item that everyone answered alike
            clues[at] = Clues(known=LABEL) if patterns.outside(values[at], others) else Clues(known=usual)
    cast = give_roles(part, clues, usual, alike=False)
    if not scaled:
        cast = [Casting(usual, "usual") if one.why.startswith("fractions") else one for one in cast]
    cast, data = _plainly_apart(values, cast, usual, scaled)
    if not data or values.shape[1] < ENOUGH_PEOPLE:
        return cast
    unlike = unlike_the_rest([labels[at] for at in data])
    shaped = _off_scale(values[data], unlike) if scaled else _like_ids(values[data])
    equal = coincidences(part[data], unlike, ITEM_ODDS)
    return _doubting(cast, data, chain(shaped, _dependent(part[data]), equal))


def _plainly_apart(
    values: Floats, cast: list[Casting], usual: str, scaled: bool = True
) -> tuple[list[Casting], list[int]]:
    """Sets counters aside, and gives the lines that are left.

    Where A - B is C, A is B + C. So a summary that looks like the answers is only asked about.
    """
    data = [at for at, one in enumerate(cast) if one.role == usual and patterns.counted(values[at])]
    for at in np.flatnonzero(patterns.counts_rows(values)).tolist():
        if at in data and cast[at].rule not in ("declared", "known") and values.shape[1] > patterns.FEWEST:
            cast[at] = Casting(LABEL, "bookkeeping", "a count of the rows")
            data.remove(at)
    for at, one in enumerate(cast):
        if one.role == SUMMARY and one.rule == "worked out" and data:
            rest = values[data]
            low, high = np.median(np.nanmin(rest, axis=1)), np.median(np.nanmax(rest, axis=1))
            finer = patterns.decimals(values[at][None])[0] > np.median(patterns.decimals(rest))
            beyond = ((values[at] < min(low, 1)) | (values[at] > high + 1)).mean() > 0.1
            if not (scaled and (finer or beyond)):
                cast[at] = one._replace(role=usual, doubtful=True)
    return cast, data


def _doubting(cast: list[Casting], data: list[int], doubts: Iterator[tuple[int, str]]) -> list[Casting]:
    for line, why in doubts:
        if (one := cast[data[line]]).rule == "usual":
            cast[data[line]] = Casting(one.role, "stands out", why, True)
    return cast


def _like_ids(values: Floats) -> Iterator[tuple[int, str]]:
    for at in np.flatnonzero(patterns.distinct_whole(values)).tolist():
        yield at, "distinct whole numbers, like IDs"


def _off_scale(values: Floats, unlike: Bools) -> Iterator[tuple[int, str]]:
    if len(values) < 2:
        return
    used = [np.unique(line[~np.isnan(line)]) for line in values]
    low, high, steps = (np.median(one) for one in zip(*((u[0], u[-1], len(u)) for u in used), strict=True))
    graded, margin = steps <= MOST_STEPS, max((high - low) / 2, 0.5)
    scales = Counter((one[0], one[-1]) for one in used)
    whole = patterns.distinct_whole(values)
    for at, (line, own) in enumerate(zip(values, used, strict=True)):
        beyond = (line < low - margin) | (line > high + margin)
        others = np.delete(values, at, axis=0)
        if whole[at] and whole.sum() < len(values) / 2:
            yield at, "distinct whole numbers, like IDs"
        elif not graded:
            spread = np.nanstd(line) / np.median(np.nanstd(others, axis=1))
            if len(values) > BLOCK and patterns.outside(line, others) and not 0.5 < spread < 2:
                yield at, "on another scale than the rest"
        elif own[1:].size and len(line) >= 2 * ENOUGH_PEOPLE and (np.diff(line) >= 0).all():
            yield at, "in rising order, like the number of a group"
        elif unlike[at] and len(own) < 3 and _relation(line, others) < 3.5:
            yield at, "one or two codes that are unrelated to the rest, under a heading unlike theirs"
        elif scales[own[0], own[-1]] >= BLOCK and len(own) <= MOST_STEPS:
            continue
        elif (
            len(set(line[beyond])) > 1 or patterns.outside(line, others) or len(own) > max(MOST_STEPS, steps)
        ):
            yield at, "on another scale than the rest"
        elif own[0] < 0 <= low and (line < 0).mean() > 0.05 and (own[1:2] <= 0).any():
            yield at, "partly negative, like a difference"
        elif len(own) > 1 and steps > 2 and _is_code(line, own, others, steps):
            yield at, "a few codes, on another scale than the rest"


def _is_code(line: Floats, own: Floats, others: Floats, steps: float) -> bool:
    """Such as sex or site. An easy item uses few answers too, but those at the top of the scale."""
    if own[0] < np.nanmin(others) and (line == own[0]).mean() > 0.1 and own[-1] < np.nanmax(others):
        return True
    if len(own) > steps - 2 or own[0] > 1 or len(own) > 3:
        return False
    return len(own) == 2 or _relation(line, others) < 2.5


def _relation(line: Floats, others: Floats) -> float:
    """To the mean of the others, in standard errors."""
    rest = patterns.average(others.T)
    related = patterns.concordance((line - np.nanmean(line))[None], rest - rest.mean())[0]
    return float(related * np.sqrt(len(line)))


def _dependent(values: Floats) -> Iterator[tuple[int, str]]:
    """A copy, a reversed copy, or any weighted sum of other lines, to the rounding shown."""
    varied = np.flatnonzero(~patterns.constant(values))
    gaps = np.nan_to_num(values[varied] - patterns.average(values[varied])[:, None])
    sizes = np.sqrt((gaps**2).sum(axis=1)) + 1e-300
    correlations = (gaps / sizes[:, None]) @ (gaps / sizes[:, None]).T
    for _, second in np.argwhere(np.triu(np.abs(correlations) > 1 - 1e-9, 1)):
        yield int(varied[second]), "identical to another's, or those reversed or rescaled"
        return
    complete = values[varied][:, ~np.isnan(values[varied]).any(axis=0)]
    if len(varied) < BLOCK or complete.shape[1] < len(varied) + 2 * ENOUGH_PEOPLE:
        return
    gaps = complete - complete.mean(axis=1, keepdims=True)
    spread = gaps @ gaps.T
    inverse = np.linalg.inv(spread + np.diag(1e-10 * spread.diagonal() + 1e-300))
    left = inverse @ gaps / inverse.diagonal()[:, None]  # what the other lines cannot predict
    spare = np.sqrt((left**2).sum(axis=1) / (complete.shape[1] - len(varied)))
    step = 10.0 ** -patterns.decimals(complete)
    fits = (spare < 0.33 * step) & (np.abs(left).max(axis=1) < 0.65 * step)
    if fits.any():
        explained = np.where(fits, inverse.diagonal() * spread.diagonal(), 0)
        yield int(varied[explained.argmax()]), "what a sum or mean of other lines would give"


def expert_roles(values: Floats, labels: Sequence[str], clues: Sequence[Clues], usual: str) -> list[Casting]:
    """`values` is experts by items, from 1 to 4. Experts may differ, and may give every item a 4."""
    # Valid ratings fit a formula too easily for the general rule, so their odds are weighed below.
    rated = [np.isin(line[~np.isnan(line)], (1, 2, 3, 4)).all() for line in values]
    clues = [clue._replace(known=usual) if own else clue for clue, own in zip(clues, rated, strict=True)]
    cast = give_roles(values, clues, usual, alike=False)
    cast = [Casting(usual, "usual") if one.rule == "known" else one for one in cast]
    cast, data = _plainly_apart(values, cast, usual)
    if len(data) < BLOCK or values.shape[1] < patterns.FEWEST:
        return cast
    for at in [at for at in data if cast[at].rule == "usual" and _numbers_sections(values, at, data)]:
        cast[at] = Casting(LABEL, "bookkeeping", "the numbers of sections")
        data.remove(at)
    panel, unlike = values[data], unlike_the_rest([labels[at] for at in data])
    return _doubting(cast, data, chain(_sections(panel, unlike), coincidences(panel, unlike, EXPERT_ODDS)))


def _numbers_sections(values: Floats, at: int, data: list[int]) -> bool:
    """1, 1, 1, 2, 2, 2 and so on, far below a panel that does not rise with it, is nobody's opinion."""
    line = values[at]
    if len(line) < ENOUGH_PEOPLE or line[0] != 1 or not np.isin(np.diff(line), (0, 1)).all():
        return False
    panel = patterns.average(values[[other for other in data if other != at]].T)
    sizes = np.bincount(line.astype(np.int64))[1:]
    apart = (panel - line).mean() > 1 and _relation(line, panel[None]) < 1.5
    return bool(len(sizes) > 1 and sizes.min() >= BLOCK and apart)


def _sections(values: Floats, unlike: Bools) -> Iterator[tuple[int, str]]:
    for at, line in enumerate(values):
        steps, low = np.diff(line), np.nanmax(line) <= 2
        if (line[0] == 1 and ((steps == 0) | (steps == 1)).all()) or (line == 2).all():
            yield at, "constant or in rising order, like the numbers of sections"
        elif low and (unlike[at] or (len(line) > 5 and (patterns.typical(values) > 2).mean() > 0.5)):
            yield at, "all low, like codes"
