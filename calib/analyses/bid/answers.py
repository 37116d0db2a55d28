"""Checks that participants' answers can carry a factor model."""

import numpy as np

from calib.analyses.bid.options import FEWEST_RESPONDENTS
from calib.bid.answers import pairwise_correlations, standardise
from calib.errors import InputError
from calib.remedies import Notice, UseOption
from calib.sheets.declared import Declared
from calib.sheets.responses import Responses
from calib.wording import count, exact, listing

ALIKE = 1 - 1e-9


def check_answers(responses: Responses) -> None:
    given = np.isfinite(responses.values)
    people = int(given.any(axis=1).sum())
    if people < FEWEST_RESPONDENTS:
        raise InputError(
            f"There are too few respondents: {people} gave answers, and at least {FEWEST_RESPONDENTS} must.",
            "Collect more, or analyse the experts' ratings alone for now.",
            file=responses.file,
            sheet=responses.sheet,
        )
    for heading, column, answered in zip(responses.item_cells, responses.values.T, given.T, strict=True):
        if answered.sum() < FEWEST_RESPONDENTS:
            raise heading.error(
                f'The item "{heading.text}" has too few answers: {count(int(answered.sum()), "respondent")}.',
                f"It needs at least {FEWEST_RESPONDENTS}. Collect more, or remove it.",
            )
        if np.nanmin(column) == np.nanmax(column):
            raise heading.error(
                f'The item "{heading.text}" is constant: every answer is {exact(np.nanmax(column))}.',
                "It cannot correlate with anything. Leave it out.",
                Declared.way("ignore", heading),
            )
    _check_copies(responses)
    _check_sums(responses)


def _check_copies(responses: Responses) -> None:
    correlations, both = pairwise_correlations(responses.values)
    copies = np.triu((np.abs(correlations) > ALIKE) & (both >= FEWEST_RESPONDENTS), 1)
    for first, second in np.argwhere(copies):
        raise responses.item_cells[second].error(
            f'The items "{responses.items[first]}" and "{responses.items[second]}" are identical, '
            "or one is the other rescaled or reversed.",
            "They would make reliability look perfect. Remove one.",
        )


def _check_sums(responses: Responses) -> None:
    complete = standardise(responses.values)[np.isfinite(responses.values).all(axis=1)]
    if len(complete) < len(responses.items) + FEWEST_RESPONDENTS:
        return
    sizes, directions = np.linalg.eigh(np.cov(complete.T))
    weights = np.abs(directions[:, 0])
    total, *parts = (at for at in np.argsort(-weights) if weights[at] > 1e-6)
    if sizes[0] < 1e-9 and parts[1:]:
        others = listing((responses.items[at] for at in sorted(parts)), 5)
        raise responses.item_cells[total].error(
            f'The item "{responses.items[total]}" can be worked out exactly from {others}.',
            "If it is a total or an average, remove it.",
        )


def doubtful_answers(responses: Responses) -> list[str]:
    """An answer far from all the others, such as 99 on a scale of 1 to 5, can decide a correlation."""
    found: list[str] = []
    for item, column in enumerate(responses.values.T):
        for sign in (1, -1):
            *others, farthest = np.unique(sign * column[np.isfinite(column)]) / 2  # halved: no gap overflows
            spans = 1 if len(others) > 3 else 5
            if others[1:] and (farthest - others[-1]) / spans >= others[-1] - others[0]:
                cell = responses.cell(int(np.nanargmax(sign * column)), item)
                found.append(
                    Notice(
                        f"{cell.place}: {cell.text} is far from the other answers "
                        f'to "{responses.items[item]}", and was used as it stands. '
                        "If it means no answer, declare it as a blank.",
                        UseOption("missing"),
                    )
                )
    return found
