"""What a trainee should know and practise, in whole sentences that name no case."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from calib.agreement.graded import Graded
from calib.agreement.measured import Measured
from calib.day.documents.by_item import gathered
from calib.day.documents.grade_advice import Pointer, grade_pointers
from calib.day.documents.mistakes import FEWEST_FOR_A_PATTERN, FEWEST_FOR_FIGURES, Mistakes
from calib.report import explanations as explain
from calib.session.indices import POSITIVE
from calib.session.marks.components import CLEAR_LEAN
from calib.session.marks.frame import Frame
from calib.session.results import IndexResult
from calib.sheets.cells import heading_key
from calib.wording import exact, interval, percent, signed

MOST_ITEMS = 3
MOST_OF_A_LEAN = 2 / 3
LARGE_SHARE = 0.3  # of the error, for a component other than the worst to be named

LEAN = {
    True: "You score too high overall. Go over the scoring conventions with your trainer.",
    False: "You score too low overall. Go over the scoring conventions with your trainer.",
}
SLOPE = {
    True: "You stretch the scale: your scores for low and high cases lie too far apart. "
    "Practise on cases from both ends of the scale.",
    False: "You squeeze the scale: your scores for low and high cases lie too close together. "
    "Practise on cases from both ends of the scale.",
}
SCATTER = "The largest part of your error is scatter. Work on scoring the same way each time."
REPEATS = "Your scores of the same case differ too much between rounds. Work on repeating your own method."
COMPONENT = {
    "high": "{name} gives much of your error, and you score it too high.",
    "low": "{name} gives much of your error, and you score it too low.",
    "both": "{name} gives much of your error, with no clear lean to high or low.",
}
WORST_COMPONENT = {
    "high": "{name} gives more error than any other component, and you score it too high.",
    "low": "{name} gives more error than any other component, and you score it too low.",
    "both": "{name} gives more error than any other component, with no clear lean to high or low.",
}
WEAKEST_ITEM = {
    1: "{name} is your weakest item, and you score it too high.",
    -1: "{name} is your weakest item, and you score it too low.",
    0: "{name} is your weakest item.",
}
WEAK_ITEM = {
    1: "{name} needs work too: you score it too high.",
    -1: "{name} needs work too: you score it too low.",
    0: "{name} needs work too.",
}
MISSES = {
    "min_sensitivity": "You miss too many positives. Go over the threshold for a positive with your trainer.",
    "min_specificity": "You score too many negatives as positive. Go over the threshold with your trainer.",
    "min_repeat_kappa": "Your duplicates differ too often. Work on repeating your own method.",
    "critical": "You missed on a critical item. Go over how it is scored with your trainer.",
}
DIRECTION = {True: "You tend to grade too high.", False: "You tend to grade too low."}


@dataclass(frozen=True)
class Advice:
    standing: list[str]  # how the scores compare
    practise: list[str]
    from_trainer: list[str]

    @property
    def lines(self) -> list[tuple[str, str]]:
        """Each is a lead-in and its sentences."""
        lines = [("Against the standard", " ".join(self.standing))] * bool(self.standing)
        lines += [("Practise", " ".join(self.practise))] * bool(self.practise)
        return lines + [("From your trainer", words) for words in self.from_trainer]


def advice(mistakes: Mistakes, result: IndexResult, *, figures: bool, secret: bool) -> Advice:
    """With `secret`, a pattern is left out if the trainee could tell which cases it rests on."""
    agreement, frame = result.agreement, mistakes.scores.frame
    pointers = [Pointer(MISSES[one.name]) for one in result.criteria if one.name in MISSES and not one.met]
    pointers += [*_components(result), *_items(mistakes, result)]
    if isinstance(agreement, Graded):
        pointers += grade_pointers(mistakes, secret=secret)
        if _leans(agreement):
            pointers.insert(0, Pointer(DIRECTION[agreement.higher > agreement.lower]))
    elif mistakes.by_item and mistakes.split is None:
        pointers += map(Pointer, _lean_of_items(mistakes))
    else:
        pointers += map(Pointer, _kind_of_error(mistakes, result, pointers))
    own = {_subject(frame, name): words for name, words in result.index.advice.items()}
    subjects = dict.fromkeys(heading_key(name) for pointer in pointers for name in pointer.about)
    return Advice(
        [
            *(() if secret else _count_of_items(mistakes, result)),
            *(_standing(mistakes, result) if figures else ()),
        ],
        [pointer.words for pointer in pointers],
        [own[subject] for subject in subjects if own.get(subject)],
    )


def unused_advice(frame: Frame) -> list[str]:
    """The names under the trainer's own advice that no report can ever point to."""
    index = frame.index
    known = set(map(heading_key, [*index.components, *frame.items, *index.categories]))
    return [
        name
        for name in index.advice
        if _subject(frame, name) not in known
        and not (index.grade_letters and len(name) == 1 and name.isalpha())
    ]


def _subject(frame: Frame, name: str) -> str:
    key, parts = heading_key(name), frame.index.components.items()
    return next((heading_key(part) for part, one in parts if key in map(heading_key, one.aliases)), key)


def _leans(agreement: Graded) -> bool:
    """The sign test alone would tell someone with six to eight slips that not one went the other way."""
    fewer, more = sorted([agreement.higher, agreement.lower])
    return agreement.direction != "none" or (fewer == 1 and more >= 5)


def _lean_of_items(mistakes: Mistakes) -> list[str]:
    """From too few cases to split their totals' error. Some must go the other way, or each would be told."""
    low, high = (int((mistakes.side[0] == side).sum()) for side in (-1, 1))
    clear = min(low, high) > 0 and abs(high - low) > CLEAR_LEAN * (high + low) ** 0.5
    return [LEAN[high > low]] * clear


def _count_of_items(mistakes: Mistakes, result: IndexResult) -> Iterator[str]:
    """Not for a trainee: beside their weakest items, it could tell which of their scores are right."""
    if mistakes.by_item and result.items and not result.index.graded:
        exactly, close = (mistakes.by_round[0] == 0).sum(), result.items.n - mistakes.missed[0].sum()
        near = f", and {close} are close enough" if any(result.index.margins) else ""
        yield f"{exactly} of your {result.items.n} scores agree exactly{near}."


def _counts(result: IndexResult) -> Iterator[str]:
    for name, one in result.counts.items():
        # With no spread, the mean difference is every case's.
        alike = np.unique(one.difference, return_counts=True)[1].max()
        if one.n >= FEWEST_FOR_FIGURES and one.n - alike >= FEWEST_FOR_A_PATTERN:
            what, limits = "positives" if name == POSITIVE else name, interval(one.constant_limits, 1)
            yield f"Your count of {what} differs by {signed(one.bias)} a case, with limits of {limits}."


def _standing(mistakes: Mistakes, result: IndexResult) -> Iterator[str]:
    agreement = result.agreement
    if isinstance(agreement, Graded):
        # Not how many are higher and lower: with none lower, every lowest grade is known to be right.
        yield f"{agreement.exact} of your {agreement.n} grades are the same as the standard."
        yield from _counts(result)
    elif isinstance(agreement, Measured):
        mean = explain.amount(result.index, signed(agreement.bias, explain.decimals(agreement)))
        yield (
            f"Your mean difference on a case's total is {mean}."
            if mistakes.scores.frame.has_items
            else f"Your mean difference is {mean}."
        )
        if agreement.tolerance:
            within, tolerance = agreement.cases_within, exact(agreement.tolerance)
            yield f"You are within ±{tolerance} on {within} of your {agreement.n} cases."
        if (split := mistakes.split) and explain.rests_on_spread(result.index):
            lean, slope, scatter = (percent(split.share(part)) for part in split.parts)
            yield f"Your error is {lean} lean, {slope} slope and {scatter} scatter."


def _kind_of_error(mistakes: Mistakes, result: IndexResult, causes: list[Pointer]) -> list[str]:
    """The largest part, and any other that a missed criterion is about."""
    split, missed = mistakes.split, {one.name for one in result.criteria if not one.met}
    if split is None or (not missed and (mistakes.transparent or result.bands)):
        return [REPEATS] * ("max_tem" in missed)
    kinds = {"lean": LEAN[split.mean > 0], "slope": SLOPE[split.gradient > 0], "scatter": SCATTER}
    # A lean that comes from one component or item is no lean overall.
    leans = {part.name: part.bias for part in result.components}
    leans |= (
        dict(zip(mistakes.scores.frame.items, result.items.item_bias, strict=True)) if result.items else {}
    )
    named = (leans[name] for cause in causes for name in cause.about)
    if split.mean and any(lean / split.mean > MOST_OF_A_LEAN for lean in named):
        del kinds["lean"]
    wanted = dict.fromkeys([split.largest, *["lean"] * ("max_bias" in missed)])
    return [kinds[part] for part in wanted if part in kinds] + [REPEATS] * ("max_tem" in missed)


def _components(result: IndexResult) -> Iterator[Pointer]:
    for rank, part in enumerate(result.components):
        if part.share >= LARGE_SHARE or (part.share and not rank):
            alone = not rank and all(other.share < part.share for other in result.components[1:])
            words = (WORST_COMPONENT if alone else COMPONENT)[part.direction]
            yield Pointer(words.format(name=part.name), (part.name,))


def _items(mistakes: Mistakes, result: IndexResult) -> Iterator[Pointer]:
    """The weakest item, and any others that fall short of the rule."""
    items, frame, index = result.items, mistakes.scores.frame, result.index
    if items is None or not frame.has_items:
        return
    errors = mistakes.by_round[0]
    known = np.asarray(items.item_n) >= FEWEST_FOR_A_PATTERN
    if gathered(frame) != frame.items:  # a surface among so many is weakest by chance
        return
    close = 100 - 100 * mistakes.missed[0].sum(axis=0) / np.maximum(items.item_n, 1)
    close = close if index.nominal else items.item_percent_within
    shares = np.where(known, close, 100)
    needed = index.min_percent_within_item or index.min_percent_within or 0
    for rank, at in enumerate(np.argsort(shares, kind="stable")[:MOST_ITEMS]):
        if shares[at] < (needed if rank else 100):
            own, name = errors[~np.isnan(errors[:, at]), at], frame.items[at]
            clear = not index.nominal and abs(own.mean()) > CLEAR_LEAN * own.std(ddof=1) / len(own) ** 0.5
            words = (WEAK_ITEM if rank else WEAKEST_ITEM)[int(np.sign(own.mean())) * clear]
            yield Pointer(words.format(name=f"Item {name}" if name[:1].isdigit() else name), (name,))
