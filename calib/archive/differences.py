"""Where two JSON documents differ."""

import json
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from calib.wording import listing

ABSENT = object()
LONGEST_SHOWN, MOST_FIGURES = 60, 3
OUTCOMES = ("verdict", "certificate_code", "certificate_expires")


class Difference(NamedTuple):
    path: tuple[str | int, ...]
    sealed: Any
    expected: Any


def differences(
    sealed: Any, expected: Any, tolerance: float, path: tuple[str | int, ...] = ()
) -> Iterator[Difference]:
    """Figures may differ by `tolerance`, absolutely or relatively. A key that is lacking is ABSENT."""
    if sealed == expected:
        return
    if isinstance(sealed, dict) and isinstance(expected, dict):
        for key in expected | sealed:
            yield from differences(
                sealed.get(key, ABSENT), expected.get(key, ABSENT), tolerance, (*path, key)
            )
    elif isinstance(sealed, list) and isinstance(expected, list) and len(sealed) == len(expected):
        for at, pair in enumerate(zip(sealed, expected, strict=True)):
            yield from differences(pair[0], pair[1], tolerance, (*path, at))
    elif not (
        isinstance(sealed, float)
        and isinstance(expected, float)
        and math.isclose(sealed, expected, rel_tol=tolerance, abs_tol=tolerance)
    ):
        yield Difference(path, sealed, expected)


def shown(value: Any) -> str:
    if value is ABSENT or value is None:
        return "none"
    text = f"{value:.8g}" if isinstance(value, float) else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= LONGEST_SHOWN else f"{text[:LONGEST_SHOWN]}…"


def in_words(found: Sequence[tuple[str, Difference]]) -> Iterator[str]:
    """From pairs of a trainee and a difference. One score moves dozens of figures, so many share a line."""
    outcomes = [(name, one) for name, one in found if one.path[-1] in OUTCOMES]
    figures = [(name, one) for name, one in found if one.path[-1] not in OUTCOMES]
    many = len(figures) > MOST_FIGURES
    for name, (path, was, now) in outcomes if many else outcomes + figures:
        whose, what = _subject(name, path)
        yield f"{whose}: {what} is sealed as {shown(was)}, but recomputes as {shown(now)}."
    if many:
        people = listing(dict.fromkeys(name for name, _ in figures), 8)
        yield f"{len(figures):,} figures in the results of {people} do not recompute."


def _subject(name: str, path: tuple[str | int, ...]) -> tuple[str, str]:
    parts = [str(part) for part in path]
    if parts[0] == "indices" and parts[1:]:
        return f"{name}, {parts[1]}", ".".join(parts[2:]) or "result"
    return name, ".".join(parts)
