"""Checks of an analysis's options, worded alike for all of them."""

from collections.abc import Sequence

from calib.errors import InputError
from calib.wording import listing


def check_choice(name: str, value: str | None, allowed: Sequence[str]) -> None:
    if value is not None and value not in allowed:
        raise InputError(f'The {name} cannot be "{value}".', f"Choose {listing(allowed, last='or')}.")


def check_range(name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise InputError(f"The {name} cannot be {value:g}.", f"Give a number from {low:g} to {high:g}.")


def check_count(name: str, value: int, least: int, most: int) -> None:
    if not least <= value <= most or value != int(value):
        remedy = f"Give a whole number from {least:,} to {most:,}."
        raise InputError(f"The {name} cannot be {value:,}.", remedy)


def check_seed(seed: int) -> None:
    if not seed >= 0:
        raise InputError(f"The seed cannot be {seed}.", "Give a whole number, 0 or more.")
