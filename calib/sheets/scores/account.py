"""Telling the user what was read as what."""

from collections.abc import Sequence

from calib.sheets.roles.precedence import STANDARD, SUMMARY
from calib.sheets.scores.owners import Part
from calib.sheets.scores.raters import RaterLine, distinct_slots
from calib.sheets.scores.room import TRAINEE, RoomTable
from calib.sheets.scores.scope import listed
from calib.sheets.scores.words import Role


def note_roles(room: RoomTable) -> None:
    """Records what the rules decided on each sheet."""
    for line in room.lines:
        scope, across = line.part.scope, line.part.scores.grid.across
        kept = line.role in (STANDARD, TRAINEE)
        by_rows = across or (line.part.scores.long and line.label.row > line.part.scores.grid.header_row)
        owned = line.part.owner and line.name == line.part.owner.text
        if kept and owned:
            continue
        if owned:
            scope.pass_over(f'The scores of "{line.name}"', line.aside)
        elif not kept:
            scope.ignore(line.label, line.aside, column=not by_rows)
        scope.mark(line.part.numbers(line.named_by, rows=by_rows), line.role, column=not by_rows)
    for part in {id(line.part): line.part for line in room.lines}.values() if room.set_aside else ():
        across = part.scores.grid.across
        for (field, text), why in room.set_aside.items():
            if label := part.label_of(field, text):
                column = across or any(label is series.label for series in part.scores.series)
                part.scope.ignore(label, why, SUMMARY, column=column)


def describe(part: Part, lines: Sequence[RaterLine]) -> None:
    """`lines` are those of the table that count."""
    scope, scores = part.scope, part.scores
    whose = "one rater's sheet" if part.owner else "one score a row" if scores.long else "raters side by side"
    scope.layouts.append(f"cases {'across' if scores.grid.across else 'down'}, {whose}")
    if scope.sheet.note:
        scope.read.append(scope.sheet.note)
    if scope.sheet.hidden:
        scope.read.append("The sheet is hidden")
    if not lines:
        return
    source = f", from {part.index.source}" if part.index and part.index.source else ""
    scope.read.append(f"Index: {listed(line.index for line in lines)}{source}")
    source = f", from {part.owner.source}" if part.owner else ""
    names = list(dict.fromkeys(line.name for line in lines if line.role == TRAINEE))
    if first := next((line.cells[0] for line in lines if line.role == STANDARD), None):
        scope.read.append(f"Standard: starts at {first.address}{'' if names else source}")
    if names:
        scope.read.append(f"{'Trainees' if names[1:] else 'Trainee'}: {listed(names)}{source}")
    cases, items, components = zip(*distinct_slots(lines), strict=True)
    strip = next((s.heading for s in scores.grid.row_strips if s.role is Role.CASE), "the headings")
    scope.read.append(f"Cases: {len(set(cases)):,}, from {strip}")
    for title, found in (("Items", items), ("Components", components)):
        if any(found):
            scope.read.append(f"{title}: {listed(one or 'the total' for one in found)}")
    if any(line.round != 1 for line in lines):
        scope.read.append(f"Rounds: {listed(str(line.round) for line in lines)}")
