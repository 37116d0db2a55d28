"""Adaptive tests: replayed on stored answers, or live, one question at a time."""

import re
from collections.abc import Iterator

import numpy as np

from calib.analyses.irt.answers import StoredAnswers, not_a_choice, read_stored_answers
from calib.analyses.irt.bank_files import read_bank
from calib.analyses.irt.cat.options import CatSimulationOptions, LiveOptions, ReplayOptions
from calib.analyses.irt.people import read_class_probabilities
from calib.analyses.options import about
from calib.analyses.reading import declarations
from calib.errors import InputError
from calib.irt.adaptive import DONE, AdaptiveTest, StoppingRules, Traces, opening_item
from calib.irt.bank import Bank
from calib.irt.model import BLANK, GradedModel
from calib.irt.results import AdaptiveResults, Kind, LiveStep, PersonResult, ending
from calib.remedies import UseOption
from calib.sheets.cells import name_key
from calib.sheets.coding import Coding
from calib.wording import listing


def replay(options: ReplayOptions) -> AdaptiveResults:
    with declarations(options) as declared:
        bank = read_bank(options.bank, declared)
        rules, model = rules_for(bank, options), _model(bank, options.conventional)
        stored = read_stored_answers(
            options.responses, bank, Coding(options.categories, options.missing), declared
        )
        known, kind = None, _kind(model)
        if options.class_probabilities is not None:
            if model.classes == 1:
                raise InputError(
                    "Class probabilities were given for a test with one class.",
                    "Leave them out.",
                    UseOption("class_probabilities"),
                )
            known = read_class_probabilities(
                options.class_probabilities, stored.people, model.classes, declared
            )
            kind = "known classes"
    traces = AdaptiveTest(model, rules).replay(stored.codes, known)
    return AdaptiveResults(
        bank, rules, kind, tuple(_people(bank, rules, stored, traces)), tuple(stored.notes)
    )


def live_step(options: LiveOptions) -> LiveStep:
    with declarations(options, checked=isinstance(options.bank, Bank)) as declared:
        bank = read_bank(options.bank, declared)
    rules, model = rules_for(bank, options), _model(bank, options.conventional)
    answers = {
        (at := _place(bank, item)): _answer(bank, at, answer)
        for item, answer in options.answers_so_far.items()
    }
    codes = {at: BLANK if x is None else int(bank.items[at].codes(np.array(x))) for at, x in answers.items()}
    upcoming, (prior, *estimates) = AdaptiveTest(model, rules).step(codes)

    given = {at: answer for at, answer in answers.items() if answer is not None}
    trace = [estimate for at, estimate in zip(answers, estimates, strict=True) if at in given]
    theta, se = [float(one.theta[0]) for one in trace], [float(one.se[0]) for one in trace]
    person = PersonResult(
        options.name,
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


def rules_for(bank: Bank, options: ReplayOptions | LiveOptions | CatSimulationOptions) -> StoppingRules:
    """Every kind of test from one bank starts with the same item."""
    with about("first_item"):
        first = opening_item(bank.model) if options.first_item is None else _place(bank, options.first_item)
    return StoppingRules(first, options.target_se, options.max_items)


def _model(bank: Bank, conventional: bool) -> GradedModel:
    if not conventional or bank.model.classes == 1:
        return bank.model
    if bank.one_class is None:
        raise InputError(
            "This bank holds a mixture but no one-class model, which the conventional test needs.",
            "Save the model as .json, which holds both.",
            UseOption("conventional"),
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
    """Text is one of the item's words, or else its number."""
    item, text = bank.items[at], "" if answer is None else name_key(str(answer))
    if not text:
        return None
    words = (
        dict(zip(map(name_key, item.words), item.choices, strict=False)) if isinstance(answer, str) else {}
    )
    numbers = {str(n): n for n in item.choices} if item.numbered or not words else {}
    chosen = words.get(text, numbers.get(re.sub(r"^0+(?=\d)|\.0$", "", text)))
    if chosen is None:
        raise InputError(not_a_choice(item, answer), "Give one of those, or nothing to skip it.")
    return chosen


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
