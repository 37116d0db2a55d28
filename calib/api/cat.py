"""Adaptive tests: replayed on stored answers, or live, one question at a time."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from calib.analyses.irt.answers import StoredAnswers, not_a_choice, read_stored_answers
from calib.analyses.irt.people import read_class_probabilities
from calib.api.bank import BankSource, open_bank
from calib.errors import InputError
from calib.irt.adaptive import DONE, MAX_ITEMS, TARGET_SE, AdaptiveTest, StoppingRules, Traces, opening_item
from calib.irt.bank import Bank
from calib.irt.model import BLANK, GradedModel
from calib.irt.results import AdaptiveResults, Kind, LiveStep, PersonResult, ending
from calib.sheets.cells import name_key
from calib.sheets.coding import Coding, Labels
from calib.sheets.table import Source
from calib.wording import listing

__all__ = ["AdaptiveResults", "LiveStep", "adaptive_test", "next_question", "rules_for"]


def adaptive_test(
    bank: BankSource,
    responses: Source,
    *,
    target_se: float = TARGET_SE,
    max_items: int = MAX_ITEMS,
    first_item: str | None = None,
    conventional: bool = False,
    class_probabilities: Source | None = None,
    categories: Labels = (),
    missing: Labels = (),
    ignore: Sequence[str] = (),
) -> AdaptiveResults:
    """Give each respondent the test, looking their answers up in `responses`.

    With a mixture, each person's class is worked out from their answers, unless `class_probabilities`
    gives it (the paper's test) or `conventional` asks for the one-class model.
    """
    bank = open_bank(bank)
    rules, model = rules_for(bank, target_se, max_items, first_item), _model(bank, conventional)
    stored = read_stored_answers(responses, bank, Coding(categories, missing, ignore))
    known, kind = None, _kind(model)
    if class_probabilities is not None:
        if model.classes == 1:
            raise InputError("Class probabilities were given for a test with one class.", "Leave them out.")
        known, kind = (
            read_class_probabilities(class_probabilities, stored.people, model.classes),
            "known classes",
        )
    traces = AdaptiveTest(model, rules).replay(stored.codes, known)
    return AdaptiveResults(
        bank, rules, kind, tuple(_people(bank, rules, stored, traces)), tuple(stored.notes)
    )


def next_question(
    bank: BankSource,
    answers_so_far: Mapping[str, int | str | None],
    *,
    target_se: float = TARGET_SE,
    max_items: int = MAX_ITEMS,
    first_item: str | None = None,
    conventional: bool = False,
    name: str = "Respondent",
) -> LiveStep:
    """What to ask a new person next, and their score so far. Nothing is kept between calls.

    `answers_so_far` maps items' names to answers, in the order given; None or "" is a skipped question.
    """
    bank = open_bank(bank)
    rules, model = rules_for(bank, target_se, max_items, first_item), _model(bank, conventional)
    answers = {
        (at := _place(bank, item)): _answer(bank, at, answer) for item, answer in answers_so_far.items()
    }
    codes = {at: BLANK if x is None else int(bank.items[at].codes(np.array(x))) for at, x in answers.items()}
    upcoming, (prior, *estimates) = AdaptiveTest(model, rules).step(codes)

    given = {at: answer for at, answer in answers.items() if answer is not None}
    trace = [estimate for at, estimate in zip(answers, estimates, strict=True) if at in given]
    theta, se = [float(one.theta[0]) for one in trace], [float(one.se[0]) for one in trace]
    person = PersonResult(
        name,
        tuple(bank.items[at].name for at in given),
        tuple(given.values()),
        theta[-1] if given else None,
        se[-1] if given else None,
        tuple([prior, *trace][-1].class_probabilities[0].tolist()),
        tuple(theta),
        tuple(se),
        ending(rules, se) if upcoming == DONE else None,
    )
    question = None if upcoming == DONE else bank.items[upcoming]
    return LiveStep(question, AdaptiveResults(bank, rules, _kind(model), (person,)))


def rules_for(bank: Bank, target_se: float, max_items: int, first_item: str | None) -> StoppingRules:
    """Every kind of test from one bank starts with the same item."""
    return StoppingRules(
        opening_item(bank.model) if first_item is None else _place(bank, first_item), target_se, max_items
    )


def _model(bank: Bank, conventional: bool) -> GradedModel:
    if not conventional or bank.model.classes == 1:
        return bank.model
    if bank.one_class is None:
        raise InputError(
            "This bank holds a mixture but no one-class model, which the conventional test needs.",
            "Save the model as .json, which holds both.",
        )
    return bank.one_class


def _kind(model: GradedModel) -> Kind:
    return "conventional" if model.classes == 1 else "mixture"


def _place(bank: Bank, name: str) -> int:
    keys = [name_key(item) for item in bank.names]
    if name_key(name) not in keys:
        raise InputError(f'The bank has no item "{name}".', f"Its items are {listing(bank.names, most=6)}.")
    return keys.index(name_key(name))


def _answer(bank: Bank, at: int, answer: int | str | None) -> int | None:
    text = "" if answer is None else str(answer).strip().removesuffix(".0")
    if not text:
        return None
    if not (text.removeprefix("-").isdecimal() and len(text) < 20 and int(text) in bank.items[at].choices):
        raise InputError(not_a_choice(bank.items[at], answer), "Give one of those, or nothing to skip it.")
    return int(text)


def _people(
    bank: Bank, rules: StoppingRules, stored: StoredAnswers, traces: Traces
) -> Iterator[PersonResult]:
    names = bank.names
    for row, (person, length) in enumerate(zip(stored.people, traces.lengths, strict=True)):
        asked = traces.items[row, :length]
        theta, se = traces.theta_after[row, :length].tolist(), traces.se_after[row, :length].tolist()
        yield PersonResult(
            person,
            tuple(names[at] for at in asked),
            tuple(map(int, stored.values[row, asked])),
            theta[-1] if length else None,
            se[-1] if length else None,
            tuple(traces.final.class_probabilities[row].tolist()),
            tuple(theta),
            tuple(se),
            ending(rules, se),
        )
