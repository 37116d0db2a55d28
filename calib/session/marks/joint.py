"""Pairs of components that a form may give as one sum, as PAR's form of five columns does."""

from dataclasses import replace

from calib.session.indices import Component, Index
from calib.sheets.entries import IndexWords

PAIRS = {
    "Upper and lower anterior": ("Upper anterior", "Lower anterior"),
    "Left and right buccal": ("Right buccal", "Left buccal"),
}
ALIASES = {
    "Upper and lower anterior": (
        "Upper and lower anterior segments",
        "Upper and lower anteriors",
        "Anterior segments",
    ),
    "Left and right buccal": (
        *("Left and right buccal occlusion", "Left and right buccal occlusions", "Right and left buccal"),
        *("Right and left buccal occlusion", "Buccal occlusion"),
    ),
}


def joint_components(index: Index) -> dict[str, Component]:
    """The sums that suit the index: it has both parts, and weights them alike."""
    joint = {}
    for name, pair in PAIRS.items():
        one, other = (index.components.get(part) for part in pair)
        if one and other and one.weight == other.weight and name not in index.components:
            span = (
                one.range and other.range and (one.range[0] + other.range[0], one.range[1] + other.range[1])
            )
            joint[name] = Component(weight=one.weight, range=span, whole=one.whole and other.whole)
    return joint


def sheet_words(name: str, index: Index, *, declared: bool = False) -> IndexWords:
    words = index.words(name, declared=declared)
    joint = {part: ALIASES[part] for part in joint_components(index)}
    items = {name: item.aliases for name, item in index.items.items()}
    return replace(words, components={**words.components, **joint}, missing=index.missing_codes, items=items)
