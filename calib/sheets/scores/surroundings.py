"""What stands around a table: its titles, and the names of its tab, file and folders."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import NamedTuple

from calib.sheets.cells import Cell, name_key
from calib.sheets.entries import TITLE
from calib.sheets.scores import words
from calib.sheets.scores.blocks import Row, labelled_values
from calib.sheets.scores.labels import SURE, Label, standard_strength
from calib.sheets.scores.lines import read_round
from calib.sheets.scores.scope import DECLARED_RANK, Scope
from calib.sheets.scores.words import Role, key_heading
from calib.sheets.table import filled

FROM_TAB, FROM_FILE, FROM_FOLDER = "the tab's name", "the file's name", "the folder's name"
FROM_SETTINGS = "the settings"


class Found(NamedTuple):
    text: str
    source: str  # in words, for the trainer
    sure: bool = True  # False for a name after `Examiner:`, which could be the trainer's


class Typed(NamedTuple):
    text: str
    cell: Cell
    sure: bool = True

    def found(self) -> Found:
        return Found(self.text, f"cell {self.cell.address}", self.sure)


@dataclass(frozen=True)
class Surroundings:
    index: Found | None
    round: int | None
    name: Found | None  # from a `Name:` cell
    tab: Label
    file: Label
    folder: Label
    stage: str
    entered: Mapping[str, Typed]  # words after a label that calib does not know, by that label


@dataclass(frozen=True)
class Titles:
    index: Typed | None
    round: int | None
    name: Typed | None
    unknown: Typed | None  # the last title, if it says nothing that is understood


def surroundings(rows: Sequence[Row], scope: Scope, earlier: Surroundings | None) -> Surroundings:
    """What the titles of an `earlier` table on the sheet said holds until another title says otherwise."""
    parse = scope.vocabulary.parse
    path = PureWindowsPath(scope.sheet.file)  # splits at both kinds of slash
    names = scope.sheet.name or "", path.stem, *(folder.name for folder in path.parents)
    tab, file, *folders = (parse(name, filing=True, stages=scope.stages) for name in names)
    titles = _read_titles(rows, scope)
    if earlier:
        filed = earlier.index
        if titles.unknown and not (titles.index or scope.hint.index or scope.any_index):
            raise scope.unknown_index(titles.unknown.text, titles.unknown.cell)
    else:
        filing = [(tab, FROM_TAB), (file, FROM_FILE), *((folder, FROM_FOLDER) for folder in folders)]
        filed = next((Found(x.indices[0], source) for x, source in filing if len(x.indices) == 1), None)
        _refuse_conflict(titles.index, filed, scope)
    rounds = [scope.hint.round, titles.round, *(around.round for around in (earlier or tab, file, *folders))]
    return Surroundings(
        _hinted_index(scope) or (titles.index.found() if titles.index else filed),
        next(filter(None, rounds), None),
        titles.name.found() if titles.name else earlier.name if earlier else None,
        tab,
        file,
        next((folder for folder in folders if folder.rest), Label("")),
        next((label.stage for label in (tab, file, *folders) if label.stage), ""),
        {
            label: Typed(typed, cell)
            for row in rows
            for label, value, cell in labelled_values(row)
            if (typed := _filled_in(value))
            and not (words.has_digit(typed) or key_heading(label) or scope.declared(label))
        },
    )


def _hinted_index(scope: Scope) -> Found | None:
    if not scope.hint.index:
        return None
    if index := scope.vocabulary.index(scope.hint.index):
        return Found(index, FROM_SETTINGS)
    raise scope.unknown_index(scope.hint.index)


def _refuse_conflict(titled: Typed | None, filed: Found | None, scope: Scope) -> None:
    """A tab that was copied for another index often keeps the old title."""
    if titled and filed and filed.source == FROM_TAB and filed.text != titled.text and not scope.hint.index:
        raise titled.cell.error(
            f"The title says {titled.text}, but the tab's name says {filed.text}.",
            "Correct one of them, or say which is right.",
            *scope.ways("index", filed.text),
        )


def _read_titles(rows: Sequence[Row], scope: Scope) -> Titles:
    parse = scope.vocabulary.parse
    stated = _stated(rows, scope)
    used = {typed.cell for typed in stated.values()}
    labelled = {cell for row in rows for _, _, cell in labelled_values(row)}
    others = [cell for row in rows for cell in filled(row) if cell not in used and cell.text[-1] != ":"]
    bare = [(parse(cell.text, filing=True), cell) for cell in others[::-1] if cell not in labelled]
    index = _stated_index(stated[Role.INDEX], scope) if Role.INDEX in stated else _mentioned(others, scope)
    rounds = [read_round(*stated[Role.ROUND][:2])] if Role.ROUND in stated else [x.round for x, _ in bare]
    standard = (Typed(x.rest, cell) for x, cell in bare if standard_strength(x.rest) == SURE)
    name = stated.get(Role.RATER) or next(standard, None)
    for row in rows:
        if used.isdisjoint(row) and not (index and index.cell in row):
            scope.ignore(filled(row)[0], TITLE)
    unknown = (Typed(x.rest, cell) for x, cell in bare[:1] if x.rest and not x.round and not name)
    return Titles(index, next(filter(None, rounds), None), name, next(unknown, None))


def _stated(rows: Sequence[Row], scope: Scope) -> dict[Role, Typed]:
    """The value of `Name:`, `Index:` and `Round:`. Of `Name:` and `Examiner:`, the first wins."""
    found = [
        (key, label, value, cell)
        for row in rows
        for label, value, cell in labelled_values(row)
        if (key := (Role.RATER, DECLARED_RANK) if scope.declared(label) == "trainee" else key_heading(label))
        and _filled_in(value)
    ]
    stated: dict[Role, Typed] = {}
    for (role, _), label, value, cell in sorted(found, key=lambda one: one[0][1]):
        if role in (Role.RATER, Role.INDEX, Role.ROUND):
            cell.label()
            stated.setdefault(role, Typed(_filled_in(value), cell, not words.COULD_BE_TRAINER.search(label)))
    return stated


def _filled_in(value: str) -> str:
    """Without the line it was written on, a prompt such as [your name], or the `Date:` that follows."""
    own = re.split(r"(?i)(?:^|[\s_.])(?:date|signed|signature)\s*:", value)[0]
    written = re.sub(r"_{2,}|\.{3,}|…+|^\s*[\[<(].*\bname\b.*[\]>)]\s*$", "", own, flags=re.IGNORECASE)
    return written.strip() if written.strip(" _.") else ""


def _stated_index(stated: Typed, scope: Scope) -> Typed:
    index = scope.vocabulary.index(stated.text)
    if index is None and scope.any_index is None and not scope.hint.index:
        raise scope.unknown_index(stated.text, stated.cell)
    return Typed(index or stated.text, stated.cell)


def _mentioned(cells: list[Cell], scope: Scope) -> Typed | None:
    """The last title that is an index's name, or else the only index that the titles mention."""
    vocabulary = scope.vocabulary
    whole = [Typed(index, cell) for cell in cells if (index := vocabulary.index(cell.text))]
    # Two letters in a sentence are more often initials than an index.
    sentences = [(re.sub(r"(?<!IOTN )\b[A-Z]{2}\b", "", cell.text), cell) for cell in cells]
    within = {
        index: Typed(index, cell) for text, cell in sentences for index in vocabulary.parse(text).indices
    }
    return whole[-1] if whole else within.popitem()[1] if len(within) == 1 else None


def person(label: Label) -> str:
    """The name in a tab's or file's name: `trainee_Ana` is Ana, but `Trainee 7` stays."""
    return re.sub(rf"(?i)^(?:{words.RATER_WORDS})[ -]+(?=\D{{2}})", "", label.rest)


def same_person(one: str, other: str) -> bool:
    first, second = (set(re.findall(r"\w+", name_key(name))) for name in (one, other))
    return first <= second or second <= first
