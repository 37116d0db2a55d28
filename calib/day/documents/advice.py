"""What a trainee should know and practise. Nothing here may give away the standard of a single case."""

import numpy as np

from calib.agreement.graded import Graded
from calib.agreement.measured import Measured
from calib.day.documents.details import FEWEST_FOR_AN_ITEM, repeat_facts
from calib.files import sha256
from calib.report import explanations as explain
from calib.session.components import CLEAR_LEAN
from calib.session.frame import IndexScores
from calib.session.people import Trainee
from calib.session.results import IndexResult
from calib.wording import exact, listing, number, percent, signed

MOST_TO_REVISIT = 3


def advice(
    scores: IndexScores, trainee: Trainee, result: IndexResult, agreement: Measured | Graded
) -> list[tuple[str, str]]:
    """Each line is a lead-in and its sentence."""
    lines = _measured_advice(agreement) if isinstance(agreement, Measured) else _graded_advice(agreement)
    if isinstance(agreement, Measured) and scores.frame.has_items:
        lines[0] = "Each case's total", lines[0][1]
    practise = _component_advice(result) or _item_advice(scores, result) or _general_advice(result)
    lines += [("Practise", practise), ("Revisit", _revisit(scores, trainee, result))]
    return [line for line in [*lines, *repeat_facts(result)[:1]] if line[1]]


def _measured_advice(agreement: Measured) -> list[tuple[str, str]]:
    places, leans = explain.decimals(agreement), []
    for name, cases in zip(explain.THIRDS, explain.thirds(agreement), strict=True):
        differences = agreement.difference[cases]
        if len(cases) < 3:
            continue
        mean, error = differences.mean(), differences.std(ddof=1) / len(cases) ** 0.5
        if abs(mean) > CLEAR_LEAN * error and round(mean, places):
            leans.append(f"{number(abs(mean), places)} too {'high' if mean > 0 else 'low'} on {name} cases")
    lean = (
        f"On average you score {listing(leans)}."
        if leans
        else "You run neither clearly high nor low on any part of it."
    )
    largest = explain.largest_text(agreement)
    overall = f"Mean difference {signed(agreement.bias, places)}. Largest difference {largest}."
    return [("Against the standard", overall), ("Along the scale", lean)]


def _graded_advice(agreement: Graded) -> list[tuple[str, str]]:
    counts = f"{agreement.exact} of {agreement.n} are the same"
    if not agreement.ordered:
        return [("Against the standard", f"{counts}.")]
    lean = {
        "none": "You run neither clearly high nor low.",
        "higher": "You tend to grade too high.",
        "lower": "You tend to grade too low.",
    }
    counts += f", {agreement.higher} higher and {agreement.lower} lower."
    return [("Against the standard", counts), ("Direction", lean[agreement.direction])]


def _component_advice(result: IndexResult) -> str:
    if not result.components or not result.components[0].share:
        return ""
    worst = result.components[0]
    way = "in both directions" if worst.direction == "both" else f"and you score it too {worst.direction}"
    return f"{worst.name} gives the most error ({percent(worst.share)}), {way}."


def _item_advice(scores: IndexScores, result: IndexResult) -> str:
    items = result.items
    if items is None or not scores.frame.has_items:
        return ""
    shares = np.where(np.asarray(items.item_n) >= FEWEST_FOR_AN_ITEM, items.item_percent_within, 100)
    worst = int(shares.argmin())
    if shares[worst] == 100:
        return ""
    item, share = scores.frame.items[worst], number(shares[worst], 0)
    name = f"Item {item}" if item[:1].isdigit() else item
    return f"{name} is your weakest item: {share}% of its scores are within {exact(items.within)}."


def _general_advice(result: IndexResult) -> str:
    """Where no part of the index can be blamed, a fail comes from a lean or from scatter."""
    agreement = result.agreement
    if result.verdict != "fail" or not isinstance(agreement, Measured):
        return ""
    if any(criterion.name == "max_bias" and not criterion.met for criterion in result.criteria) or (
        abs(agreement.bias) > agreement.sd
    ):
        return f"You run {'high' if agreement.bias > 0 else 'low'}, so go over the scoring conventions."
    return "Most of your error is scatter, so work on scoring the same way each time."


def _revisit(scores: IndexScores, trainee: Trainee, result: IndexResult) -> str:
    """Three, in the order of their IDs, so that the largest difference belongs to no known case."""
    index, cases = result.index, scores.frame.cases
    errors = np.nan_to_num(scores.trainees[trainee].values[0] - scores.truth).round(9)
    sizes = (errors != 0).sum(axis=1) if index.nominal else np.abs(errors).sum(axis=1)
    if sizes.max() <= (index.tolerance or 0) / 3:
        return "No case stands out."
    # Breaking ties by ID would show that the cases passed over were exactly right.
    secret = scores.truth.tobytes()
    ranked = sorted(
        np.flatnonzero(sizes), key=lambda case: (-sizes[case], sha256(secret + cases[case].encode()))
    )
    ways = {1: " (too high)", -1: " (too low)", 0: ""}
    chosen = sorted(ranked[:MOST_TO_REVISIT])
    named = [cases[case] + ways[0 if index.nominal else int(np.sign(errors[case].sum()))] for case in chosen]
    return f"{'Case' if len(named) == 1 else 'Cases'} {listing(named)}."
