"""Roles of the rows of a long table. They are many and short, so only those that stand out are weighed."""

import re
import warnings
from collections import Counter
from collections.abc import Sequence

import numpy as np

from calib.arrays import Bools, Floats
from calib.sheets.roles import patterns
from calib.sheets.roles.arithmetic import EXACT
from calib.sheets.roles.coincidences import chance_of, unlike_the_rest
from calib.sheets.roles.precedence import Casting, Clues, give_roles

END_ROWS, END_COLUMNS = 8, 16  # looked at for summaries
RARE = 0.01  # the chance that a person's answers would equal a summary
KINDS_TO_FIT = 4  # each further row could be any of them
NUMBERED = re.compile(r"(?=.*\d)(\D{0,2})")
OF_MANY = ("mean", "sum", "SD", "population SD", "median", "least", "greatest")


def row_roles(values: Floats, labels: Sequence[str], clues: Sequence[Clues], usual: str) -> list[Casting]:
    """`values` is rows by answers."""
    odd = _odd_labels(labels)
    whole = values == values.round()
    fractions = (~whole & ~np.isnan(values)).any(axis=1)
    doubts = dict.fromkeys(odd or (), "under a label unlike the others")
    if fractions.mean() < 0.4:
        many = patterns.counted(np.where(whole, np.nan, values)) > max(values.shape[1] / 3, 1)
        doubts |= dict.fromkeys(np.flatnonzero(many).tolist() if odd is None else (), "full of fractions")
    if odd is None:
        answers = values[:, ~patterns.counts_rows(values.T)]
        doubts |= _summing_up(answers[:, :END_COLUMNS], unlike_the_rest(labels))
    weighed = {*doubts, *(at for at, clue in enumerate(clues) if any(clue))}
    cast = [Casting(usual, "usual")] * len(clues)
    if weighed:
        clues = [clue if at in weighed else Clues(known=usual) for at, clue in enumerate(clues)]
        cast = give_roles(values, clues, usual, alike=False)
    for at, why in doubts.items():
        if cast[at].rule == "usual":
            cast[at] = Casting(usual, "stands out", why, True)
    return cast


def _odd_labels(labels: Sequence[str]) -> list[int] | None:
    """Among numbered labels such as P01, those that are not like them. None if the labels are names."""
    stems = [found[1].casefold() if found else None for found in map(NUMBERED.match, labels)]
    sizes = Counter(stem for stem in stems if stem is not None)
    usual, size = (*sizes.most_common(1), ("", 0))[0]
    if size < max(patterns.FEWEST, 0.8 * sizes.total(), 0.9 * len(labels) - END_ROWS, len(labels) / 2):
        return None
    unlike = (at for at, stem in enumerate(stems) if stem != usual and labels[at])
    # A stray number in the last rows, as in "Mean (n=30)", does not make an ID.
    unlike = (
        at for at in unlike if stems[at] is None or (sizes[stems[at]] < 3 and at >= len(labels) - END_ROWS)
    )
    return [at for at in unlike if not (usual[1:] and labels[at].casefold().startswith(usual))]


def _summing_up(values: Floats, unlike: Bools) -> dict[int, str]:
    """Rows that sum up the rest as a person's answers seldom would. Sorting may have put a mean anywhere."""
    size = len(values)
    middle = np.nan_to_num(np.abs(values - patterns.average(values.T)), nan=np.inf).sum(axis=1)
    blocks = [(range(at, size), values[:at], RARE) for at in range(max(size - END_ROWS, 3), size)]
    anywhere = RARE / size / (1 if patterns.decimals(values).any() else 10)
    for at, bar in ((0, RARE / 10), (int(middle.argmin()), anywhere)) if size > 3 else ():
        blocks.append((range(at, at + 1), np.delete(values, at, axis=0), bar))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # of columns with nothing in them
        for rows, body, bar in blocks:
            found: dict[int, str] = {}
            chance = 1.0
            for at in rows:
                if not (kind := _summary(values[at], body)):
                    break
                if not (values[[*found]] == values[at]).all(axis=1).any():  # a repeat proves nothing more
                    chance *= min(_chance(values[at], body) * (KINDS_TO_FIT if found else 1), 1)
                found[at] = f"the {kind} of other lines"
            apart = (0 in found or size - 1 in found) and unlike[[*found]].all()
            if apart or chance < bar * (1 if size - 1 in found or len(rows) == 1 else 0.02):
                return found
    return {}


def _summary(row: Floats, body: Floats) -> str | None:
    given = ~np.isnan(row)
    if given.sum() < 2:
        return None
    row, body, slack = row[given], body[:, given], 0.5 * 10.0 ** -patterns.decimals(row[None])[0] + 1e-9
    kinds = (kind for kind in OF_MANY if slack < 0.5 or "SD" not in kind)
    return next((kind for kind in kinds if (np.abs(EXACT[kind](body) - row) <= slack).all()), None)


def _chance(row: Floats, body: Floats) -> float:
    """That one more row like those of `body` would be this one."""
    given = ~np.isnan(row)
    row, body = row[given], body[:, given]
    places = patterns.decimals(body).max()
    if patterns.decimals(row[None])[0] > places or patterns.outside(row, body):
        return 0.0
    hits = body == row
    if (twins := hits.all(axis=1)).sum() > 1:
        return float(twins.mean())
    alike = (hits.sum(axis=1) >= len(row) - (len(row) > 3)).mean() / 4 if not places else 0.0
    shares = (hits.sum(axis=0) + 0.5) / (len(body) + 1)
    if places:  # few rows overstate the chance of one value among very many
        step = 10.0**-places * (5 if not (np.nan_to_num(body * 10**places).round() % 5).any() else 1)
        shares = np.minimum(shares, step / (step + 2 * np.nanstd(body, axis=0)))
    elif not patterns.is_measured(body):  # one who answers high does so throughout
        alike = max(alike, chance_of(row, body))
    return float(max(shares.prod(), alike))
