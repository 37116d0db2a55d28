"""Which index a table is for, where its own headings do not say."""

from collections.abc import Sequence

from calib.sheets.scores.owners import Part
from calib.sheets.scores.surroundings import FROM_FILE, FROM_FOLDER, FROM_TAB, Found


def find_indices(parts: Sequence[Part]) -> None:
    """Settles the index of each table of a session."""
    for part in parts:
        _check_own_indices(part)
        part.index = (_by_components(part) or part.around.index) if part.needs_index else None
    seen, scored = _named_in(parts), _named_in([part for part in parts if not part.empty])
    by_tab = {part.scope.sheet.file for part in parts if part.around.tab.indices}
    for part in parts:
        from_afar = part.index is None or part.index.source in (FROM_FILE, FROM_FOLDER)
        beside_index = part.unexplained and part.scope.sheet.file in by_tab and part.scope.any_index is None
        if part.needs_index and from_afar and beside_index:
            raise part.scope.unknown_index(part.unexplained)
        if part.needs_index and part.index is None:
            part.index = _only_index(part, seen, scored)


def _named_in(parts: Sequence[Part]) -> set[str]:
    own = {index for part in parts for index in part.own_indices}
    return own | {part.index.text for part in parts if part.index}


def _check_own_indices(part: Part) -> None:
    scope, own, around = part.scope, part.own_indices, part.around.index
    if len(own) > 1 and part.needs_index:
        lines = part.scores.series if any(s.index for s in part.scores.series) else part.scores.cases
        label = next(line.label for line in lines if not line.index)
        raise label.error(
            f'The table holds {" and ".join(sorted(own))}, and "{label.text}" is under neither.',
            "Write each index's name above the first of its columns, or in every heading.",
        )
    if len(own) == 1 and around and around.text not in own and around.source == FROM_TAB:
        raise scope.sheet.error(
            f"The headings say {min(own)}, but the tab's name says {around.text}.",
            "Correct one of them, or say which is right.",
            *scope.ways("index", around.text),
        )
    if len(own) == 1 and (scope.hint.index or part.needs_index):
        index = around.text if around and scope.hint.index else min(own)
        for line in part.scores.series:
            line.index = index
        for line in part.scores.cases:
            line.index = ""


def _by_components(part: Part) -> Found | None:
    """With no index named, the components may belong to only one."""
    vocabulary = part.scope.vocabulary
    spelt = {line.component for line in part.lines if line.component}
    fitting = [i.name for i in vocabulary.indices if all(vocabulary.component(i.name, c) for c in spelt)]
    found = spelt and len(fitting) == 1 and part.around.index is None
    return Found(fitting[0], "its components") if found else None


def _only_index(part: Part, seen: set[str], scored: set[str]) -> Found:
    """Indices are `seen` on any table, also a blank form, and `scored` on one that is filled in."""
    scope = part.scope
    if scope.any_index is not None:
        return Found(scope.any_index, "")
    declared = {index.name for index in scope.vocabulary.indices if index.declared}
    candidates = declared - seen if len(declared) == 1 and declared - seen else declared | seen
    if len(candidates) == 1 and not (part.unexplained and candidates <= scored):
        return Found(min(candidates), "the session's only index")
    if part.unexplained:
        raise scope.unknown_index(part.unexplained)
    raise scope.sheet.error(
        "Nothing says which index these scores are for.",
        "Name the tab or the file after the index, or say which it is.",
        *scope.ways("index", "NAME"),
    )
