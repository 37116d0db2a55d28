"""Which lines are the standard. `Key` is, unless a surer name shows that Key is a trainee."""

from collections.abc import Iterator

import numpy as np

from calib.arrays import Floats
from calib.sheets.cells import name_key
from calib.sheets.roles import patterns
from calib.sheets.roles.doubts import Doubt
from calib.sheets.roles.precedence import STANDARD
from calib.sheets.scores.labels import DOUBTFUL, SURE, standard_strength
from calib.sheets.scores.range_lines import doubt_range
from calib.sheets.scores.raters import RaterLine
from calib.sheets.scores.room import TRAINEE, RoomTable

NEARLY_ALL = 0.8


def find_standard(room: RoomTable) -> None:
    lines = room.lines
    declared = {id(line.part) for line in lines if line.part.scope.is_hinted_standard(line.name)}
    strengths = [_strength(line, room, id(line.part) in declared) for line in lines]
    sure, weak = ([at for at, one in enumerate(strengths) if one == wanted] for wanted in (SURE, DOUBTFUL))
    # A form that nobody filled in, such as a new session's, outranks nothing.
    forms = [at for at in sure if lines[at].blank and not any(lines[at].part is lines[x].part for x in weak)]
    sure = [at for at in sure if at not in forms]
    if sure and weak:
        with_sure = {id(lines[at].part) for at in sure}
        known = {pair for at in sure for pair in _scores(lines[at])}
        sure += [at for at in weak if id(lines[at].part) not in with_sure and _scores(lines[at]) <= known]
    elif len({name_key(lines[at].name) for at in weak}) > 1 and room.scope.hint.sealed is None:
        others = [at for at, line in enumerate(lines) if at not in weak and not line.aside]
        weak = [at for at in weak if _share_unrelated(room, [at], others) <= 0.5] or weak
    first: dict[int, RaterLine] = {}
    for line in (lines[at] for at in [*(sure or weak), *forms]):
        line.role, other = STANDARD, first.setdefault(id(line.part), line)
        if name_key(other.name) != name_key(line.name):
            raise line.label.error(
                f'Both "{other.name}" and "{line.name}" could be the standard.',
                "Rename one, or say which it is.",
                *line.part.scope.ways("standard", other.name),
            )


def _strength(line: RaterLine, room: RoomTable, declared: bool) -> int:
    scope = line.part.scope
    if declared:
        return SURE * scope.is_hinted_standard(line.name)
    if line.aside or scope.is_declared_trainee(line.name) or scope.declared(line.name) == "ignore":
        return 0
    strength = standard_strength(line.name)
    return 0 if strength == DOUBTFUL and scope.hint.sealed is None and room.listed(line.name) else strength


def _scores(line: RaterLine) -> set[tuple[str, str]]:
    return {(slot[0], cell.text) for slot, cell in zip(line.slots, line.cells, strict=True)}


def _share_unrelated(room: RoomTable, standard: list[int], raters: list[int]) -> float:
    values = room.values[raters]
    apart = patterns.unrelated(values[patterns.counted(values) > 0], patterns.typical(room.values[standard]))
    return float(apart.mean()) if len(apart) else 0.0


def _agree_without_it(room: RoomTable, standard: Floats, raters: list[int]) -> bool:
    """Few cases cannot show that the room is unrelated to it, only that it is far closer to itself."""
    values = room.values[raters]
    own, together = (patterns.agreement(values[1:], one) for one in (standard, values[0]))
    return bool(((own < 0.6) & (together > own + 0.3)).sum() > len(own) / 2)


def doubt_standard(room: RoomTable) -> Iterator[Doubt]:
    """Once the raters are known."""
    yield from doubt_range(room)
    rows, raters = room.rows(STANDARD), room.rows(TRAINEE)
    line = next((room.lines[at] for at in rows if not room.lines[at].blank), None)
    if (
        not line
        or not raters
        or line.part.scope.is_hinted_standard(line.name)
        or line.part.scope.hint.trainee
    ):
        return
    scope, standard = line.part.scope, patterns.typical(room.values[rows])
    share, weak = _share_unrelated(room, rows, raters), standard_strength(line.name) == DOUBTFUL
    if patterns.constant(standard[None])[0] and (share or not scope.any_index):
        why = "It gives every case the same score."
    elif (weak and (share > 0.5 or _agree_without_it(room, standard, raters))) or (
        share >= NEARLY_ALL and raters[1:]
    ):
        why = f"The {scope.person}s' scores are unrelated to it."
    else:
        return
    ways = scope.ways("standard", line.name)
    if raters[2:] and not scope.any_index:
        middle = patterns.typical(room.values[raters])
        likeliest = room.lines[raters[int(np.argmax(patterns.concordance(room.values[raters], middle)))]]
        if not room.listed(likeliest.name) and not patterns.unrelated(room.values[raters], middle).all():
            why += f' They agree best with "{likeliest.name}".'
            ways = (*likeliest.part.scope.ways("standard", likeliest.name), *ways)
    ways += scope.ways_to_leave_out(line.name, line.part.owner)
    question = f'Is "{line.name}" the standard? {why}'
    yield Doubt("standard", line.name, question, [line.label, *line.cells], ways, None, (line.index,))
