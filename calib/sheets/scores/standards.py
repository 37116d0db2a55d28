"""Which names stand for the standard. `Key` does, unless a surer name shows that Key is a trainee."""

from collections.abc import Sequence

from calib.sheets.cells import name_key
from calib.sheets.scores.labels import SURE, standard_strength
from calib.sheets.scores.owners import Part


def find_standards(parts: Sequence[Part]) -> list[set[str]]:
    """For each table, the names in it that stand for the standard."""
    strengths = [_strengths(part) for part in parts]
    sure: dict[str, Part] = {}
    for part, names in zip(parts, strengths, strict=True):
        if SURE in names.values():
            sure |= dict.fromkeys(_indices(part), part)
    standards = []
    for part, names in zip(parts, strengths, strict=True):
        rivals = [sure[index] for index in _indices(part) if index in sure]
        chosen = {name for name, strength in names.items() if strength == SURE}
        if not chosen:
            chosen = {name for name in names if not rivals or _repeats(part, name, rivals[0])}
        _refuse_two(part, chosen)
        standards.append(chosen)
    return standards


def _indices(part: Part) -> set[str]:
    return part.own_indices | ({part.index.text} if part.index else set())


def _strengths(part: Part) -> dict[str, int]:
    names = {line.name for line in part.lines} | {part.owner.text if part.owner else ""}
    hinted = {name: SURE for name in names if part.scope.is_hinted_standard(name)}
    return hinted or {name: strength for name in names if (strength := standard_strength(name))}


def _scores(part: Part, names: set[str]) -> set[tuple[str, str]]:
    owner = part.owner.text if part.owner else ""
    return {
        (case.case, part.scores.values[case.at][series.at].text)
        for series in part.scores.series
        for case in part.scores.cases
        if (series.name or case.name or owner) in names
    }


def _repeats(part: Part, name: str, rival: Part) -> bool:
    """Whether the scores under `name` are a copy of the standard in `rival`."""
    sure = {other for other, strength in _strengths(rival).items() if strength == SURE}
    return _scores(part, {name}) <= _scores(rival, sure)


def _refuse_two(part: Part, names: set[str]) -> None:
    by_index: dict[str, str] = {}
    for series in part.scores.series:
        if series.name in names:
            first = by_index.setdefault(series.index, series.name)
            if name_key(first) != name_key(series.name):
                raise series.label.error(
                    f'Both "{first}" and "{series.name}" could be the standard.',
                    "Rename one, or say which it is.",
                    *part.scope.ways("standard", first),
                )
