"""What a reader must be told before trusting a fit."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from calib.irt.bank import BankItem
from calib.irt.comparison import (
    GOOD_ENTROPY,
    MOST_PARAMETERS_FOR_ERRORS,
    SMALLEST_CLASS,
    Candidate,
    ClassComparison,
    identifiable,
    people_needed,
)
from calib.wording import beside, count, listing, number

RUNAWAY_SLOPE = 10.0
WEAK_SLOPE = 0.5
STEADY_SAMPLE = 200
UNUSED = 0.1  # expected answers in a category


def cautions(comparison: ClassComparison, items: Sequence[BankItem]) -> list[str]:
    return [
        *_about_the_sample(comparison),
        *(note for candidate in comparison.candidates for note in _about_the_search(candidate)),
        *_about_the_choice(comparison),
        *_about_the_items(comparison, items),
    ]


def _about_the_sample(comparison: ClassComparison) -> Iterator[str]:
    fit = comparison.one_class.fit
    categories = fit.model.categories
    steady = max(STEADY_SAMPLE, people_needed(categories, 1))
    if fit.people < steady:
        yield (
            f"With {count(fit.people, 'respondent')} the items' figures are rough. "
            f"These items need about {steady:,} or more before the model is used to score anyone."
        )
    if comparison.not_fitted:
        fewest = comparison.not_fitted[0]
        reason = (
            f"The sample is too small for {fewest} classes: with these items that takes "
            f"{people_needed(categories, fewest):,} respondents, and there are {fit.people:,}."
            if identifiable(categories, fewest)
            else f"There are too few items and categories to tell {fewest} classes apart."
        )
        numbers = listing(map(str, comparison.not_fitted), last="or")
        yield f"{reason} No model with {numbers} classes was fitted."


def _about_the_search(candidate: Candidate) -> Iterator[str]:
    fit, name = candidate.fit, f"The {candidate.classes}-class model"
    if not fit.converged:
        yield f"{name} did not converge, so its figures may be wrong. Try more starts or fewer classes."
    if candidate.too_thin:
        yield (
            f"{name} has a class of only about {count(int(candidate.smallest_class), 'person', 'people')}. "
            f"A class of fewer than {SMALLEST_CLASS} is likely to be noise."
        )


def _about_the_choice(comparison: ClassComparison) -> Iterator[str]:
    chosen = comparison.chosen
    if comparison.one_class_is_better:
        yield (
            f"One class was not among the numbers asked for, but its BIC is lower "
            f"({number(comparison.one_class.fit.bic, 0)} against {number(chosen.fit.bic, 0)}). "
            f"The {chosen.classes} classes that are described here are likely to be noise."
        )
    if chosen.classes > 1 and chosen.fit.recurred == 1:
        yield "Only one start reached the best solution, so a better one may exist. Try more starts."
    entropy = chosen.scores.entropy
    if entropy is not None and entropy < GOOD_ENTROPY:
        yield (
            f"Entropy is {beside(entropy, GOOD_ENTROPY, 2)}, below the "
            f"{number(GOOD_ENTROPY)} that the method asks for. Many people's class is uncertain."
        )
    if chosen.errors is None:
        yield "There are no standard errors, because " + (
            f"the model has more than {MOST_PARAMETERS_FOR_ERRORS:,} parameters."
            if chosen.fit.parameters > MOST_PARAMETERS_FOR_ERRORS
            else "the data do not pin down every parameter."
        )


def _about_the_items(comparison: ClassComparison, items: Sequence[BankItem]) -> Iterator[str]:
    chosen, overall = comparison.chosen, comparison.one_class.fit.model.slopes[0]
    model = chosen.fit.model
    sizes = chosen.scores.class_probabilities.sum(0)[:, None, None]
    real = np.arange(model.intercepts.shape[-1] + 1) < model.categories[:, None]
    unused = (sizes * model.category_shares < UNUSED) & real
    findings = {
        "Runaway slope in {}: the model treats the answers as free of error, which overstates precision. "
        "Look for a repeated item or a very small class.": (np.abs(model.slopes) > RUNAWAY_SLOPE).any(0),
        "Answers to {} fall as the others rise. The model allows for that; "
        "check that the wording or the scoring is meant to be reversed.": overall <= -WEAK_SLOPE,
        "Answers to {} have little to do with the others, so the thresholds mean little.": (
            np.abs(overall) < WEAK_SLOPE
        ),
        "One class never uses some category of {}, so the threshold there is not well defined.": unused.any(
            (0, 2)
        ),
    }
    for message, flagged in findings.items():
        if flagged.any():
            yield message.format(listing((item.name for item in compress(items, flagged)), most=6))
