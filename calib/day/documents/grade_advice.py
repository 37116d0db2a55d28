"""A trainee's usual confusion between grades, and what the letters of the DHC say about it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from calib.arrays import Bools
from calib.day.documents.mistakes import FEWEST_FOR_A_PATTERN, Mistakes

DHC = "IOTN DHC"
TRAITS = {
    "a": "overjet",
    "b": "reverse overjet",
    "c": "crossbite",
    "d": "displaced contact points",
    "e": "open bite",
    "f": "deep overbite",
    "g": "prenormal or postnormal occlusion",
    "h": "hypodontia",
    "i": "impeded eruption",
    "l": "posterior lingual crossbite",
    "m": "reverse overjet with difficulty in chewing or speech",
    "p": "cleft lip and palate",
    "s": "submerged deciduous teeth",
    "t": "partly erupted, tipped or impacted teeth",
    "x": "supernumerary teeth",
}


class Pointer(NamedTuple):
    words: str
    about: tuple[str, ...] = ()  # the components, items, grades or letters that it names


def grade_pointers(mistakes: Mistakes, *, secret: bool) -> Iterator[Pointer]:
    frame, error = mistakes.scores.frame, mistakes.by_round[0]
    wrong = np.nan_to_num(error) != 0
    names = np.array(frame.index.categories)
    truth, given = (
        np.where(np.isnan(error), "", names[np.nan_to_num(side).astype(int)])
        for side in (mistakes.own.values[0] - error, mistakes.own.values[0])
    )
    if usual := _usual(wrong, given, truth, secret):
        own, right = usual
        words = (
            f"Your usual slip is to choose {own} where the standard has {right}."
            if frame.index.nominal
            else f"Your usual slip is to give grade {own} where the standard has grade {right}."
        )
        yield Pointer(words, (right, own))
    yield from _letter_pointers(mistakes, wrong, secret)


def _letter_pointers(mistakes: Mistakes, wrong: Bools, secret: bool) -> Iterator[Pointer]:
    scored = ~np.isnan(mistakes.by_round[0])
    truth, given = (
        np.where(scored, mistakes.letters(one), "") for one in (mistakes.scores.standard, mistakes.own)
    )

    def named(letter: str) -> str:
        known = mistakes.scores.frame.name == DHC and letter in TRAITS
        return f"{letter} ({TRAITS[letter]})" if known else letter

    letters = truth if (truth != "").any() else given
    if usual := _usual(wrong & (letters != ""), letters, letters, secret=False):
        letter = usual[0]
        with_it, others = letters == letter, scored & (letters != letter)
        stands_out = others.any() and wrong[with_it].mean() > wrong[others].mean()
        if stands_out and not (secret and 0 < (given == letter).sum() <= FEWEST_FOR_A_PATTERN):
            words = (
                f"Your wrong grades gather on cases with the letter {named(letter)}."
                if letters is truth
                else f"Your wrong grades gather on cases to which you gave the letter {named(letter)}."
            )
            yield Pointer(words, (letter,))
    if usual := _usual((truth != given) & (truth != "") & (given != ""), given, truth, secret):
        own, right = usual
        yield Pointer(
            f"You tend to record {named(own)} where the standard records {named(right)}.", (right, own)
        )


def _usual(wrong: Bools, given: np.ndarray, truth: np.ndarray, secret: bool) -> tuple[str, str] | None:
    """The commonest pair of the trainee's answer and the standard's, if it rests on enough cases.

    Its count is never told. A trainee who gave that answer only three times would still know the cases.
    """
    pairs = sorted(set(zip(given[wrong].tolist(), truth[wrong].tolist(), strict=True)))
    cases = {pair: int((wrong & (given == pair[0]) & (truth == pair[1])).any(axis=1).sum()) for pair in pairs}
    usual = max(cases, key=cases.__getitem__, default=None)
    if usual is None or cases[usual] < FEWEST_FOR_A_PATTERN:
        return None
    return None if secret and (given == usual[0]).sum() <= FEWEST_FOR_A_PATTERN else usual
