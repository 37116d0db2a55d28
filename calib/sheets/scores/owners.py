"""Whose scores a table holds, where its own headings do not say."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from calib.errors import InputError
from calib.remedies import UseSetting
from calib.sheets.cells import Cell, heading_key, name_key
from calib.sheets.entries import EVERY_SHEET
from calib.sheets.scores.items import look_like_rounds, refuse_paired_names
from calib.sheets.scores.labels import SURE, standard_strength
from calib.sheets.scores.lines import SheetLine
from calib.sheets.scores.scope import Scope
from calib.sheets.scores.sifting import SiftedTable
from calib.sheets.scores.surroundings import (
    FROM_FILE,
    FROM_FOLDER,
    FROM_SETTINGS,
    FROM_TAB,
    Found,
    Surroundings,
    Typed,
    person,
    same_person,
)
from calib.sheets.scores.words import BRACKETED_NOTE, NUMBERED_RATER, ORDINALS

SCORE_LIKE = ("mark", "marks", "points", "answer", "your answer", "my answer", "response", "code")
RATER_LIKE = ("trainee", "rater")
SAY_WHO = "Add a cell that reads Name: followed by the name, or say whose they are."


@dataclass
class Part:
    """One table of scores."""

    scope: Scope
    scores: SiftedTable
    around: Surroundings
    owner: Found | None = None  # of the columns that name nobody
    index: Found | None = None  # of the cells whose labels name none
    unexplained: str = ""  # words that could be the name of an unknown index
    taken_for_items: Sequence[SheetLine] = ()  # named columns that nothing says are items

    @property
    def lines(self) -> list[SheetLine]:
        return self.scores.series + self.scores.cases

    @property
    def stage(self) -> str:
        return self.around.stage

    def label_of(self, field: int, text: str) -> Cell | None:
        """The cell that names a case (field 0) or an item (field 1)."""
        if field == 0:
            return next((line.case_cell for line in self.scores.cases if line.case == text), None)
        return next((line.label for line in self.lines if name_key(line.item) == name_key(text)), None)

    def numbers(self, lines: Iterable[SheetLine], *, rows: bool) -> list[int]:
        """Where lines lie on the sheet."""
        values = self.scores.grid.values
        return [values[x.at][0].row for x in lines] if rows else [values[0][x.at].column for x in lines]

    @property
    def own_indices(self) -> set[str]:
        return {line.index for line in self.lines if line.index}

    @property
    def needs_index(self) -> bool:
        return not all(s.index for s in self.scores.series) and not all(c.index for c in self.scores.cases)

    @property
    def needs_owner(self) -> bool:
        return not self.scores.long and any(not series.name for series in self.scores.series)

    @property
    def empty(self) -> bool:
        return all(cell.blank for series in self.scores.series for cell in self.scores.of_series(series))


def standards_items(parts: Sequence[Part]) -> set[str]:
    """The headings on the standard's own sheet, or alone on many people's. They name scores, not people."""
    items, lone = set(), defaultdict[tuple[str, ...], set[str]](set)
    for part in parts:
        around, names = part.around, {name_key(line.name) for line in part.scores.series} - {""}
        owner = (
            part.scope.hint.trainee
            or (around.name and around.name.text)
            or around.tab.rest
            or around.file.rest
        )
        if (
            standard_strength(owner) == SURE
            and part.scope.hint.sealed is None
            and not any(map(part.scope.names_standard, names))
        ):
            items |= names
        if owner and len(names) == len(part.scores.series) == 1 and part.scope.hint.sealed is None:
            lone[(*names, *(case.case for case in part.scores.cases))].add(owner)
    return items | {key[0] for key, owners in lone.items() if len(owners) > 2}


def find_owners(parts: Sequence[Part], items: set[str]) -> list[Part]:
    """Settles the owner of each table of one file. Returns all but forms that nobody filled in."""
    for part in parts:
        _take_numbered_as_rounds(part, items)
        _take_numbered_names_as_rounds(part)
        _take_heading_as_scores(part, items)
        _refuse_other_names(part)
        if part.scope.hint.sealed is None:
            refuse_paired_names(part.scores, part.scope)
    typed = {name_key(part.around.name.text): part.around.name for part in parts if part.around.name}
    shared = next(iter(typed.values())) if len(typed) == 1 else None
    several = len({part.around.tab.rest for part in parts}) > 1
    # Beside one person's tab called PAR, a tab called Probing is an index and not another person.
    personal = any(p.needs_owner and p.around.tab.indices and not p.around.tab.rest for p in parts)
    for part in parts:
        tab = part.around.tab
        if part.needs_owner:
            is_index = personal and not (tab.indices or part.own_indices or standard_strength(tab.rest))
            is_index |= any(same_person(tab.rest, index) for index in part.own_indices)  # IOTN for IOTN AC
            part.owner = _owner(part, "" if is_index else person(tab), shared, several=several)
        left = tab.rest if part.scope.sheet.name else part.around.file.rest
        if not standard_strength(left) and not (part.owner and same_person(left, part.owner.text)):
            part.unexplained = part.unexplained or left
    return [part for part in parts if part.owner or not part.needs_owner]


def refuse_entered_names(parts: Sequence[Part]) -> None:
    """`Nom: Ana` is a name, if every sheet has other words there. Then the file's name is none."""
    by_label: dict[str, list[tuple[Part, Found, Typed]]] = defaultdict(list)
    for part in (part for part in parts if part.scope.hint.sealed is None):
        if (
            part.owner
            and part.owner.source in (FROM_TAB, FROM_FILE)
            and not standard_strength(part.owner.text)
        ):
            for label, typed in part.around.entered.items():
                by_label[label].append((part, part.owner, typed))
    for label, own in by_label.items():
        pairs = {(owner.text, typed.text) for _, owner, typed in own}
        if 1 < len(pairs) == len(dict(pairs)) == len({text for _, text in pairs}):
            for part, owner, typed in (one for one in own if not same_person(one[1].text, one[2].text)):
                ways = (*part.scope.way_to_name("trainee", label), *part.scope.ways("ignore", [label]))
                raise typed.cell.error(
                    f'These could be the scores of "{typed.text}", or of "{owner.text}".',
                    f'Say whether the name comes from "{label}" or from {owner.source}.',
                    *(
                        replace(x, table=("sheet", EVERY_SHEET)) if isinstance(x, UseSetting) else x
                        for x in ways
                    ),
                )


def _take_numbered_as_rounds(part: Part, items: set[str]) -> None:
    """`Weight 1, Weight 2` are rounds where the row or the sheet says whose scores they are."""
    scope, around = part.scope, part.around
    named = [s for s in part.scores.series if s.name and not scope.names_standard(s.name)]
    stems = _numbered(named)
    if not stems and scope.needs_rounds and look_like_rounds(part.scores, named):
        stems = [("?", number) for number, _ in enumerate(named, 1)]
    if len(stems) < 2 or scope.hint.sealed is not None or part.scores.grid.across:
        return
    measures = all(not stem or scope.vocabulary.index(stem) for stem, _ in stems)
    as_standard = measures or all(name_key(x.name) in items for x in named) or name_key(stems[0][0]) in items
    owned = scope.hint.trainee or around.name or (as_standard and (around.tab.rest or around.file.rest))
    # Q1, Q2 and Q3 are items, and a measurement is seldom made more than three times.
    wordy = all(len(stem.encode()) > 2 and number < 4 for stem, number in stems)
    wordy &= all(line.name[-1].isdecimal() for line in named)  # First molar is an item
    # M1 and M2 are rounds all the same where the rule needs rounds, and nothing else gives them.
    needed = scope.needs_rounds and not (
        around.round or any(line.round for line in [*named, *part.scores.cases])
    )
    needed &= len({name_key(stem) for stem, _ in stems}) == 1 and len(stems) < 4
    if (part.scores.long or (owned and not scope.any_index)) and (measures or wordy or needed):
        several = len({name_key(stem) for stem, _ in stems}) > 1
        for line, (stem, number) in zip(named, stems, strict=True):
            index = scope.vocabulary.index(stem) if stem else None
            if several and not index and not scope.any_index:
                raise scope.unknown_index(stem, line.label)
            line.index = index or (stem if several else line.index)
            line.name, line.round = "", number


def _numbered(lines: Sequence[SheetLine]) -> list[tuple[str, int]]:
    """The word and number of `Weight 1 (kg)`, `1st weight` or `First`. Empty unless all have one."""
    found = []
    for line in lines:
        name = BRACKETED_NOTE.sub("", line.name).strip() or line.name
        first, *rest = name.split()
        if match := re.fullmatch(r"(\D*?)[ _.]*([1-9])", name):
            found.append((match[1], int(match[2])))
        elif number := ORDINALS.get(heading_key(first)):
            found.append((" ".join(rest), number))
        elif rest and (number := ORDINALS.get(heading_key(rest[-1]))):
            found.append((" ".join([first, *rest[:-1]]), number))
        else:
            return []
    return found


def _take_numbered_names_as_rounds(part: Part) -> None:
    """`Ana 1, Ana 2, Ben 1, Ben 2` are two people's rounds, where the rule has every case measured twice."""
    scope = part.scope
    named = [s for s in part.scores.series if s.name and not scope.names_standard(s.name)]
    stems = _numbered(named)
    has_rounds = part.around.round or any(line.round for line in [*named, *part.scores.cases])
    if not stems or has_rounds or part.scores.long or scope.hint.sealed is not None:
        return
    said = scope.hint.index or (part.around.index.text if part.around.index else "")
    stated = {line.index or said for line in named}
    possible = [i for i in scope.vocabulary.indices if i.name in stated or ("" in stated and i.declared)]
    rounds: dict[str, set[int]] = defaultdict(set)
    for stem, number in stems:
        rounds[name_key(stem)].add(number)
    # Trainee 1 and Trainee 2 are two people.
    people = all(stem and not NUMBERED_RATER.fullmatch(f"{heading_key(stem)} 1") for stem, _ in stems)
    alike = len(rounds) > 1 and all(own in ({1, 2}, {1, 2, 3}) for own in rounds.values())
    if people and alike and possible and all(index.repeated for index in possible):
        for line, (stem, number) in zip(named, stems, strict=True):
            line.name, line.round = stem, number


def _take_heading_as_scores(part: Part, items: set[str]) -> None:
    """`Mark` in Ana's file, or `Height` in a long table, heads the scores and is no trainee."""
    scope = part.scope
    named = [s for s in part.scores.series if s.name and not scope.names_standard(s.name)]
    listed = all(name_key(line.name) in items or scope.declared(line.name) == "score" for line in named)
    if named[1:] and (part.scores.long or (listed and (items or not scope.any_index))):
        own = [i for i in scope.vocabulary.indices if i.declared and not i.components]
        if scope.any_index is None and not (listed or own or named[0].index or part.around.index):
            error = scope.unknown_index(named[0].name, named[0].label)
            error.remedy = f"{error.remedy} If the word only means score, say which column to read."
            error.ways = (*scope.way_to_name("score", named[0].label.text), *error.ways)
            raise error
        part.taken_for_items = [] if scope.hint.sealed is not None or scope.declares("score") else named
        for series in named:
            series.item, series.name = series.name, ""
    elif len(named) == 1 and name_key(named[0].name) in items and len(part.scores.series) == 1:
        part.unexplained, named[0].name = named[0].name, ""
    elif len(named) == 1 and (part.scores.long or _is_anothers(named[0], part)):
        is_word = heading_key(named[0].name) in (*SCORE_LIKE, *RATER_LIKE)
        part.unexplained, named[0].name = "" if is_word else named[0].name, ""


def _is_anothers(series: SheetLine, part: Part) -> bool:
    """Whether the only column with a name in its heading belongs to whoever owns the sheet."""
    scope, around, key = part.scope, part.around, heading_key(series.name)
    alone = len(part.scores.series) == 1
    owner = (around.name and around.name.text) or person(around.tab) or person(around.file)
    if scope.hint.trainee:
        return alone or key in (*SCORE_LIKE, *RATER_LIKE)
    if not owner or same_person(owner, series.name) or scope.any_index:
        return False
    return key in RATER_LIKE or (key in SCORE_LIKE and alone)


def _refuse_other_names(part: Part) -> None:
    """On a sheet that says `Name: Ana`, columns headed Pre and Post are not two more trainees."""
    name, series = part.around.name, part.scores.series
    if not name or not name.sure or part.scores.long or part.needs_owner:
        return
    if not any(same_person(name.text, s.name) or part.scope.names_standard(s.name) for s in series):
        raise series[0].label.error(
            f'The sheet belongs to "{name.text}" ({name.source}), '
            f'but "{series[0].name}" reads as another name.',
            "Head the scores Score, or with their index or round. "
            "If they are other people's, remove the name.",
        )


def _two_owners(scope: Scope, one: Found, other: Found) -> InputError:
    both = ", or ".join(f'"{found.text}", from {found.source}' for found in (one, other))
    return scope.sheet.error(f"These could be the scores of {both}.", SAY_WHO, *scope.ways("trainee", "NAME"))


def _owner(part: Part, tab: str, shared: Found | None, *, several: bool) -> Found | None:
    """`shared` is the only name typed in the file; `several` says that its tabs are named differently."""
    scope, around, file = part.scope, part.around, person(part.around.file)
    if scope.hint.trainee:
        return Found(scope.hint.trainee, FROM_SETTINGS)
    if around.name:
        filed = tab or file
        if not around.name.sure and filed and not same_person(filed, around.name.text):
            raise _two_owners(scope, around.name, Found(filed, FROM_TAB if tab else FROM_FILE))
        return around.name
    if tab and (several or not file or standard_strength(tab) == SURE):
        return Found(tab, FROM_TAB)
    if shared:
        return Found(shared.text, "the name on another tab")
    if tab and not same_person(tab, file):
        raise _two_owners(scope, Found(file, FROM_FILE), Found(tab, FROM_TAB))
    if file:
        return Found(file, FROM_FILE) if len(file) >= len(tab) else Found(tab, FROM_TAB)
    if around.folder.rest:
        return Found(person(around.folder), FROM_FOLDER)
    if not part.empty:
        raise scope.sheet.error(
            "Nothing says whose scores these are.",
            f"Head the column of names Name, if there is one. {SAY_WHO}",
            *scope.ways("trainee", "NAME"),
        )
    scope.pass_over("A score sheet with no name and no scores", "")
    return None
