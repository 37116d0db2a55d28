"""Long names, cut to fit a chart so that they still differ."""

from collections.abc import Sequence
from itertools import takewhile


def shortened(names: Sequence[str], most: int) -> list[str]:
    """Names that would be cut to the same words lose those words instead. If that fails, all are numbered.

    >>> shortened(["How sure are you of overjet?", "How sure are you of crowding?", "Age"], 16)
    ['…overjet?', '…crowding?', 'Age']
    """
    short = _told_apart(names, most)
    if len(set(short)) == len(set(names)):
        return short
    return [f"{at} {name}" for at, name in enumerate(_told_apart(names, most - 4), 1)]


def _told_apart(names: Sequence[str], most: int) -> list[str]:
    alike: dict[str, set[str]] = {}
    for name in names:
        alike.setdefault(name[: most // 2], set()).add(name)
    short: dict[str, str] = {}
    for group in map(sorted, alike.values()):
        shared = _shared_start(group, most) if group[1:] and max(map(len, group)) > most else 0
        if shared > 1:
            short |= zip(group, _told_apart([f"…{name[shared:]}" for name in group], most), strict=True)
        else:
            short |= {name: name if len(name) <= most else f"{name[: most - 1]}…" for name in group}
    return [short[name] for name in names]


def _shared_start(names: list[str], most: int) -> int:
    """Up to the last whole word, unless that would leave no room for where they differ."""
    shared = "".join(
        same[0] for same in takewhile(lambda same: len(set(same)) == 1, zip(*names, strict=False))
    )
    words = shared.rfind(" ") + 1
    return words if len(shared) - words < most // 2 - 1 else len(shared) - most // 4
