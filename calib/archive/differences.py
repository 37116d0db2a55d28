"""How what was sealed differs from what is worked out again, in words."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from calib.session.record.values import ABSENT, Difference
from calib.wording import listing

LONGEST_SHOWN, MOST_FIGURES = 60, 3
OUTCOMES = {
    "verdict": "verdict",
    "certificate_code": "the certificate's code",
    "certificate_expires": "the certificate's last day",
}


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
    parts = [OUTCOMES.get(str(part), str(part)) for part in path]
    if parts[0] == "indices" and parts[1:]:
        return f"{name}, {parts[1]}", ".".join(parts[2:]) or "result"
    return name, ".".join(parts)
