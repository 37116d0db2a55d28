"""Where two nested tables differ: settings, rules, rosters and results."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

ABSENT = object()


class Difference(NamedTuple):
    path: tuple[Any, ...]  # keys, and places in lists
    old: Any
    new: Any


def differences(
    old: Any, new: Any, *, tolerance: float = 0, in_lists: bool = False, absent: Any = None
) -> Iterator[Difference]:
    """Figures may differ by `tolerance`, absolutely or relatively. A key that is lacking counts as `absent`.

    With `in_lists`, lists of one length are compared entry by entry.
    """
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        parts = [(key, old.get(key, absent), new.get(key, absent)) for key in old | new]
    elif in_lists and isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        parts = list(zip(range(len(old)), old, new, strict=True))
    else:
        figures = isinstance(old, float) and isinstance(new, float)
        if not (figures and math.isclose(old, new, rel_tol=tolerance, abs_tol=tolerance)):
            yield Difference((), old, new)
        return
    for key, was, now in parts:
        for one in differences(was, now, tolerance=tolerance, in_lists=in_lists, absent=absent):
            yield one._replace(path=(key, *one.path))


def changed_values(
    old: Mapping[str, Any], new: Mapping[str, Any], within: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], str, str]]:
    """The path to each value that differs, and the value before and after in words."""
    for path, was, now in differences(dict(old), dict(new)):
        if isinstance(was, dict) or isinstance(now, dict):  # a whole table came or went
            yield from changed_values(was or {}, now or {}, (*within, *path))
        elif _shown(was) != _shown(now):
            yield (*within, *path), _shown(was), _shown(now)


def _shown(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_shown, value)) or "none"
    if isinstance(value, bool):
        return str(value).lower()
    return "none" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value)
