"""What a trainee should know and practise, in whole sentences that name no case."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from calib.agreement.graded import Graded
from calib.agreement.measured import Measured
from calib.day.documents.grade_advice import Pointer, grade_pointers
from calib.day.documents.mistakes import FEWEST_FOR_A_PATTERN, Mistakes
from calib.report import explanations as explain
from calib.session.components import CLEAR_LEAN
from calib.session.frame import Frame
from calib.session.results import IndexResult
from calib.sheets.cells import heading_key
from calib.wording import exact, percent, signed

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
    pointers = [*_components(result), *_items(mistakes, result)]
    if isinstance(agreement, Graded):
        pointers += grade_pointers(mistakes, secret=secret)
        if _leans(agreement):
            pointers.insert(0, Pointer(DIRECTION[agreement.higher > agreement.lower]))
    else:
        pointers += map(Pointer, _kind_of_error(mistakes, result, pointers))
    own = {_subject(frame, name): words for name, words in result.index.advice.items()}
    subjects = dict.fromkeys(heading_key(name) for pointer in pointers for name in pointer.about)
    return Advice(
        list(_standing(mistakes, result)) if figures else [],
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


def _standing(mistakes: Mistakes, result: IndexResult) -> Iterator[str]:
    agreement = result.agreement
    if isinstance(agreement, Graded):
        # Not how many are higher and lower: with none lower, every lowest grade is known to be right.
        yield f"{agreement.exact} of your {agreement.n} grades are the same as the standard."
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
        if split := mistakes.split:
            lean, slope, scatter = (percent(split.share(part)) for part in split.parts)
            yield f"Your error is {lean} lean, {slope} slope and {scatter} scatter."


def _kind_of_error(mistakes: Mistakes, result: IndexResult, causes: list[Pointer]) -> list[str]:
    """The largest part, and any other that a missed criterion is about."""
    split, missed = mistakes.split, {one.name for one in result.criteria if not one.met}
    if split is None or (mistakes.transparent and not missed):
        return []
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
    close = (
        100 * (errors == 0).sum(axis=0) / np.maximum(items.item_n, 1)
        if index.nominal
        else items.item_percent_within
    )
    shares = np.where(known, close, 100)
    needed = index.min_percent_within_item or index.min_percent_within or 0
    for rank, at in enumerate(np.argsort(shares, kind="stable")[:MOST_ITEMS]):
        if shares[at] < (needed if rank else 100):
            own, name = errors[~np.isnan(errors[:, at]), at], frame.items[at]
            clear = not index.nominal and abs(own.mean()) > CLEAR_LEAN * own.std(ddof=1) / len(own) ** 0.5
            words = (WEAK_ITEM if rank else WEAKEST_ITEM)[int(np.sign(own.mean())) * clear]
            yield Pointer(words.format(name=f"Item {name}" if name[:1].isdigit() else name), (name,))
