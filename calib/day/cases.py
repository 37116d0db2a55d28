"""The cases on a session's blank sheets, as people give them."""

import re
from collections.abc import Sequence

from calib.errors import InputError
from calib.remedies import UseOption
from calib.sheets.cells import case_id

MOST_CASES = 1000
RUN = re.compile(r"(\D*)(\d{1,9}) *(?:-|–|—|\.\.|to) *(?:\1)?(\d{1,9})")


def cases_in(text: str) -> int | list[str]:
    """How many, or their IDs. Entries such as 2-1 show that a dash is part of the IDs.

    >>> cases_in("30"), cases_in("1-3, 7, A09 to A10"), cases_in("1-2, 2-1")
    (30, ['1', '2', '3', '7', 'A09', 'A10'], ['1-2', '2-1'])
    """
    if text.strip().isdecimal() and len(text) < 10:
        return int(text)
    entries = [entry.strip() for entry in re.split(r"[,\n]", text) if entry.strip()]
    runs = {entry: run for entry in entries if (run := RUN.fullmatch(entry))}
    if entries[1:] and any(int(run[2]) >= int(run[3]) for run in runs.values()):
        return entries
    return [case for entry in entries for case in (_counted(runs[entry]) if entry in runs else [entry])]


def _counted(run: re.Match[str]) -> list[str]:
    numbers = range(int(run[2]), int(run[3]) + 1)
    _refuse_size(len(numbers))
    return [f"{run[1]}{number:0{len(run[2])}}" for number in numbers]


def cases_text(cases: Sequence[str]) -> str:
    """What `cases_in` reads as these cases."""
    first = int(cases[0]) if cases and cases[0].isdecimal() else 0
    in_a_run = cases[1:] and list(cases) == [str(first + step) for step in range(len(cases))]
    return f"{cases[0]}-{cases[-1]}" if in_a_run else ", ".join(cases)


def case_ids(cases: int | Sequence[str]) -> list[str]:
    _refuse_size(cases if isinstance(cases, int) else len(cases))
    ids = [str(n + 1) for n in range(cases)] if isinstance(cases, int) else [case.strip() for case in cases]
    if len(set(map(case_id, ids)) - {""}) < len(ids):
        raise InputError(
            "A case ID is empty or given twice.", "Give each case an ID of its own.", UseOption("cases")
        )
    return ids


def _refuse_size(size: int) -> None:
    if not 1 <= size <= MOST_CASES:
        raise InputError(
            f"Blank sheets cannot have {size} cases.", f"Give from 1 to {MOST_CASES:,}.", UseOption("cases")
        )


def duplicated(ids: Sequence[str], rounds: int, asked: int | None, usual: int | None) -> Sequence[str]:
    """The cases that come again in later rounds. Empty if all do."""
    if asked is not None and (rounds < 2 or not 1 <= asked <= len(ids)):
        remedy = f"Give from 1 to {len(ids)}, and two rounds or more."
        raise InputError(f"{asked} of the cases cannot come again.", remedy, UseOption("duplicates"))
    size = asked or usual or len(ids)
    return ids[:size] if size < len(ids) else ()
