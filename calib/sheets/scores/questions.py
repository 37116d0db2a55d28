"""Doubts that the numbers of one line cannot raise: hidden scores, rival columns, and second copies."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from calib.sheets.cells import Cell, heading_key, name_key
from calib.sheets.entries import NOT_SCORES
from calib.sheets.roles import patterns
from calib.sheets.roles.doubts import Doubt
from calib.sheets.roles.precedence import STANDARD
from calib.sheets.scores import words
from calib.sheets.scores.owners import Part
from calib.sheets.scores.raters import RaterLine
from calib.sheets.scores.room import TRAINEE, RoomTable
from calib.sheets.scores.sifting import RIVAL
from calib.sheets.scores.surroundings import person, same_person
from calib.sheets.scores.words import Role

FEWEST_SHARED_ERRORS, FEWEST_FLAWLESS = 4, 60
UNSPACED = "\u3040-\u9fff"  # Chinese and Japanese put no space between words
PARTS = re.compile(rf"\d+|[{UNSPACED}]|[^\d {UNSPACED}]+")


def concealed(room: RoomTable) -> Iterator[Doubt]:
    by_sheet: dict[int, list[RaterLine]] = defaultdict(list)
    for line in room.lines:
        if line.role in (STANDARD, TRAINEE) and not line.part.scope.hint.hidden:
            by_sheet[id(line.part.scope)].append(line)
    for lines in by_sheet.values():
        scope = lines[0].part.scope
        tab = scope.sheet.hidden
        if not (tab or scope.sheet.conceals):
            continue
        found = {line: [c for c in line.cells if c.concealed or (tab and not c.blank)] for line in lines}
        found = {line: cells for line, cells in found.items() if cells}
        labels = [x.label for part in {id(x.part): x.part for x in lines}.values() for x in part.lines]
        marked = [label for label in labels if label.concealed == "struck"]  # as a name alone may be
        found |= {line: [line.label] for line in lines if line.label in marked and line not in found}
        cells = [cell for own in found.values() for cell in own] or marked
        if not cells:
            continue
        everyone = not found or any(
            line.role == STANDARD and not _shown_elsewhere(line, room) for line in found
        )
        how = " or ".join(sorted({"struck through" if c.concealed == "struck" else "hidden" for c in cells}))
        question = "The tab is hidden. Do its scores count?" if tab else f"These are {how}. Do they count?"
        ways = (*scope.ways("hidden", "count"), *scope.ways("hidden", "skip"))
        people = None if everyone else tuple(line.name for line in found if line.role == TRAINEE)
        yield Doubt("hidden", how, question, cells, ways, people, (room.index.name,))


def _shown_elsewhere(line: RaterLine, room: RoomTable) -> bool:
    others = [room.lines[at] for at in room.rows(STANDARD) if not room.lines[at].part.scope.sheet.hidden]
    shown = {slot for one in others for slot, c in zip(one.slots, one.cells, strict=True) if not c.concealed}
    return shown.issuperset(line.slots)


def rival_names(part: Part) -> Iterator[Doubt]:
    """Another column that gives some of the same names, or has as good a heading, and differs."""
    scope, grid = part.scope, part.scores.grid
    strips = [strip for strip in grid.row_strips if strip.role is Role.RATER]
    if len(strips) != 1 or scope.declares("trainee"):
        return
    chosen = strips[0]
    names = {name_key(cell.text) for cell in chosen.cells} - {""}
    for heading, cells in grid.other_words:
        pairs = [(a, b) for a, b in zip(chosen.cells, cells, strict=True) if not a.blank and not b.blank]
        differing = [
            (a, b)
            for a, b in pairs
            if _words(a.text).isdisjoint(_words(b.text)) or name_key(b.text) in names - {name_key(a.text)}
        ]
        as_good = words.key_heading(heading.text) == words.key_heading(chosen.label.text) is not None
        if differing and (as_good or sum(name_key(b.text) in names for _, b in pairs) >= len(pairs) / 2):
            a, b = differing[0]
            question = (
                f'Which column gives the name, "{chosen.label.text}" or "{heading.text}"? '
                f'Row {a.row} has "{a.text}" in one and "{b.text}" in the other. The first is read for now.'
            )
            ways = (
                *scope.way_to_name("trainee", heading.text),
                *scope.way_to_name("trainee", chosen.label.text),
            )
            both = [cell for pair in differing for cell in pair]
            yield Doubt("two columns", heading.text, question, both, ways, tuple(cell.text for cell in both))


def rival_scores(part: Part) -> Iterator[Doubt]:
    """A second column of numbers in a long table, unless it is unrelated to the cases' scores."""
    scores, scope = part.scores, part.scope
    own = next((line for line in scores.series if not line.name), None)
    owner = part.owner.text if part.owner else ""
    for rival in scores.unread if own and not scores.grid.across else ():
        if (
            rival.aside not in (RIVAL, NOT_SCORES)
            or words.BOOKKEEPING.fullmatch(rival.label.text)
            or own is None
        ):
            continue
        first, second = ([scores.values[c.at][line.at] for c in scores.cases] for line in (own, rival))
        values = patterns.as_numbers([first, second])
        _, case = np.unique(
            [f"{c.case}/{c.item}/{c.component}/{c.index}" for c in scores.cases], return_inverse=True
        )
        usual = np.bincount(case, np.nan_to_num(values[0])) / np.maximum(
            np.bincount(case, ~np.isnan(values[0])), 1
        )
        differing = np.flatnonzero(~np.isnan(values[1]) & (values[0] != values[1])).tolist()
        if differing and not patterns.unrelated(values[1:], usual[case])[0]:
            names = tuple(dict.fromkeys(scores.cases[at].name or owner for at in differing))
            question = (
                f'Which column gives the score, "{own.label.text}" or "{rival.label.text}"? '
                "They differ, and the first is read for now."
            )
            ways = (
                *scope.way_to_name("score", rival.label.text),
                *scope.way_to_name("score", own.label.text),
            )
            people = None if any(map(scope.names_standard, names)) else names
            yield Doubt(
                "two columns", rival.label.text, question, [second[at] for at in differing], ways, people
            )


def other_units(room: RoomTable) -> Iterator[Doubt]:
    """Named columns are a case's items, unless they are so far apart that they may be two measures."""
    part = room.lines[0].part
    named = (line for line in part.scores.series if line.item and not line.item.isdecimal())
    columns = [line for line in named if room.keeps(("", line.item, ""))]
    if not columns[1:] or part.scope.declares("score") or part.scope.any_index is None:
        return
    values = patterns.as_numbers([part.scores.of_series(line) for line in columns])
    low, high = int(np.argmin(patterns.average(values))), int(np.argmax(patterns.average(values)))
    if np.fmin.reduce(values[high]) > 2 * np.fmax.reduce(values[low]):
        one, other = columns[low].label, columns[high].label
        question = (
            f'Are "{one.text}" and "{other.text}" items to be added up? '
            "They seem to be different measures. Name each column that is to count."
        )
        ways = (*part.scope.way_to_name("score", one.text), *part.scope.way_to_name("score", other.text))
        yield Doubt("two columns", other.text, question, [other], ways)


def _words(name: str) -> frozenset[str]:
    return frozenset(re.findall(r"\d+|[^\d ]+", heading_key(name)))


def second_copies(room: RoomTable) -> Iterator[Doubt]:
    """Names that hold another's whole name, a blank's own name, and sheets that are another's throughout."""
    parts = {line: _parts(line.name) for line in room.lines if line.role in (TRAINEE, STANDARD)}
    by_words = {frozenset(own): line for line, own in reversed(parts.items())}
    for at in room.rows(STANDARD)[:1]:  # whatever it is called here
        by_words.setdefault(frozenset(["standard"]), room.lines[at])
    twins = _twins(room)
    own_files = any(line.part.owner for line in room.lines)
    for line in (room.lines[at] for at in room.rows(TRAINEE)):
        if _vouched_for(line, room) or line.blank:
            continue
        own = parts[line][:8]
        runs = (frozenset(own[a:b]) for a in range(len(own)) for b in range(len(own), a, -1))
        held = [run for run in runs if by_words.get(run, line) is not line]
        like = [by_words[run] for run in held if sum(map(str.isalpha, "".join(run))) > 1]
        if other := next((one for one in like if name_key(one.name) != name_key(line.name)), None):
            yield _ask(line, other, f'Its name looks like that of a copy or correction of "{other.name}".')
        elif words.NOBODY.fullmatch(heading_key(line.name)):
            yield _ask(line, None, "That is the name of a blank sheet.")
        elif own_files and (filed := _filed_as_another(line)):
            doubt = _ask(line, None, f'It heads the only scores on a sheet that is named "{filed}".')
            yield replace(doubt, ways=(*line.part.scope.ways("trainee", filed), *doubt.ways))
        elif other := twins.get(line):
            yield _ask(line, other, f'Its scores are the same as those of "{other.name}" throughout.')


def _parts(name: str) -> list[str]:
    """A file's name may run its words together, as `AnaCorrected` does."""
    if not name.istitle():
        name = "".join(f" {b}" if a.islower() and b.isupper() else b for a, b in pairwise(f" {name}"))
    return PARTS.findall(heading_key(name))


def _filed_as_another(line: RaterLine) -> str:
    part = line.part
    filed = person(part.around.tab) or person(part.around.file)
    lone = (
        len(part.scores.series) == 1
        and not part.owner
        and not part.scores.long
        and not part.scores.grid.across
    )
    return filed if lone and not same_person(filed, line.name) else ""


def _vouched_for(line: RaterLine, room: RoomTable) -> bool:
    return room.listed(line.name) or line.part.scope.is_declared_trainee(line.name)


def _twins(room: RoomTable) -> dict[RaterLine, RaterLine]:
    """Flawless sheets are alike too, so only shared errors count."""
    standards = room.rows(STANDARD)
    others = standards or room.rows(TRAINEE)
    if not standards and patterns.is_measured(room.values[:3]):  # twins must not make the middle their own
        others = list({room.values[at].tobytes(): at for at in others}.values())
    truth = patterns.typical(room.values[others]) if others else np.nan
    first: dict[bytes, RaterLine] = {}
    twins: dict[RaterLine, RaterLine] = {}
    slips = (np.abs(room.values - truth) > 0).sum(axis=1).tolist()
    for at in room.rows(TRAINEE):
        line, errors = room.lines[at], slips[at]
        other = first.setdefault(room.values[at].tobytes(), line)
        # The first release reported these as copied, and whoever ran it then has seen that.
        if (
            errors >= FEWEST_SHARED_ERRORS
            and other.name != line.name
            and not line.part.scope.hint.first_release
        ):
            twins[line] = other
        measured = not room.index.categories and line.slots[0][2] and standards
        if measured and not errors and patterns.counted(room.values[at] - truth) >= FEWEST_FLAWLESS:
            twins[line] = room.lines[others[0]]  # component for component
    return twins


def _ask(line: RaterLine, other: RaterLine | None, why: str) -> Doubt:
    scope = line.part.scope
    people = (line.name, other.name) if other and other.role == TRAINEE else (line.name,)
    ways = (*scope.ways("trainees", [line.name]), *scope.ways_to_leave_out(line.name, line.part.owner))
    cells: list[Cell] = [line.label, *line.cells]
    return Doubt(
        "second copy",
        line.name,
        f'Is "{line.name}" a {scope.person}? {why}',
        cells,
        ways,
        people,
        (line.index,),
    )
