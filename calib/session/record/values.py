"""Where two nested tables differ, in words."""

from collections.abc import Iterator, Mapping
from typing import Any


def changed_values(
    old: Mapping[str, Any], new: Mapping[str, Any], path: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], str, str]]:
    """The path to each value that differs, and the value before and after."""
    for key in {**old, **new}:
        was, now = old.get(key), new.get(key)
        if isinstance(was, dict) or isinstance(now, dict):
            yield from changed_values(was or {}, now or {}, (*path, key))
        elif _shown(was) != _shown(now):
            yield (*path, key), _shown(was), _shown(now)


def _shown(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_shown, value)) or "none"
    if isinstance(value, bool):
        return str(value).lower()
    return "none" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value)
