"""Columns of labels under headings that calib does not know, told by what they hold."""

import datetime
import re
from itertools import takewhile
from math import prod

from calib.remedies import Way
from calib.sheets.cells import Cell, heading_key, name_key
from calib.sheets.scores.blocks import Block
from calib.sheets.scores.keys import SAMPLE, KeyColumn, Keys, mostly, sample
from calib.sheets.scores.scope import Scope
from calib.sheets.scores.words import BOOKKEEPING, Role, has_digit, names_case
from calib.sheets.summaries import is_remark
from calib.wording import listing

BY_CONTENT = 50  # ranks below any word
TIME = re.compile(r"\d[:时]\d\d")
FEWEST_ROWS, FEWEST_QUESTIONS = 6, 4


def is_form(block: Block, first: int) -> bool:
    """Its rows start with the time at which each was sent."""
    return mostly([_is_time(cell) for cell in sample(block, first)])


def _is_time(cell: Cell) -> bool:
    return isinstance(cell.value, datetime.datetime) or TIME.search(cell.text) is not None


def form_keys(block: Block, keys: Keys, first: int, scope: Scope) -> Keys:
    """Where the cases run across and times or numbers come first, the names are the column of words."""
    stamped = is_form(block, first) or mostly([cell.numeric for cell in sample(block, first)])
    if not stamped or scope.hint.sealed is not None:
        return {}
    before = list(takewhile(lambda at: not has_digit(block.header[at].text), range(first, len(block.header))))
    stamp = {} if first in keys else {first: KeyColumn(Role.CASE, BY_CONTENT, block.header[first])}
    if raters := [at for at, key in keys.items() if key.role is Role.RATER]:
        return stamp if raters[0] in before and scope.declares("trainee") else {}
    found: dict[tuple[str, ...], int] = {}
    for at in (at for at in before[1:] if at not in keys and _holds_names(block, at, scope)):
        found.setdefault(tuple(name_key(cell.text) for cell in sample(block, at)), at)
    headings = [block.header[at] for at in found.values()]
    if headings[1:]:
        raise headings[0].error(
            f"{_quoted(headings)} could each give the {scope.person}'s name, and they differ.",
            "Say which, or name both if they are parts of one name.",
            *(way for cell in headings for way in scope.way_to_name("trainee", cell.text)),
        )
    mailed = any("mail" in heading_key(cell.text) for cell in block.header)
    if not (found or mailed or scope.any_index or scope.hint.trainee) and is_form(block, first):
        raise block.header[first].error(
            "The rows start with times, and no column seems to give the trainees' names.",
            "Add the names, or say which column has them.",
            *scope.way_to_name("trainee", "HEADING"),
        )
    names = {at: KeyColumn(Role.RATER, BY_CONTENT, block.header[at]) for at in found.values()}
    return names and stamp | names


def _holds_names(block: Block, at: int, scope: Scope) -> bool:
    cells, heading = sample(block, at), block.header[at].text
    worded = mostly([not (_is_time(cell) or cell.numeric or "@" in cell.text) for cell in cells])
    varied = len({cell.text for cell in cells}) > min(len(block.body), SAMPLE) / 2
    return worded and varied and not (is_remark(heading) or scope.declared(heading))


def long_keys(block: Block, keys: Keys, used: list[int], scope: Scope) -> Keys:
    """Columns whose values come in every combination once are labels, as a long table's are."""
    known = [at for at, key in keys.items() if key.role is not Role.GROUP and sample(block, at)]
    roles = {keys[at].role for at in known}
    if {Role.CASE, Role.RATER} <= roles or scope.hint.sealed is not None or scope.hint.layout:
        return {}
    found = _crossing(block, known, [at for at in used if at not in keys], scope)
    if not found or len(known) + len(found) < 2:
        return {}
    if Role.RATER in roles and not found[1:]:
        return {found[0]: KeyColumn(Role.CASE, 0, block.header[found[0]])}
    *before, last = sorted(found, key=lambda at: len(_words_in(block, at)) in (2, 3))
    texts, wide = _words_in(block, last), any(scope.names_standard(cell.text) for cell in block.header)
    casts = scope.vocabulary.has_stages(texts) or (wide and len(texts) == 2)
    if casts and len(before) == (Role.CASE not in roles):  # two of each patient
        return {at: KeyColumn(Role.CASE, 0, block.header[at]) for at in before}
    if Role.CASE in roles and not before and any(map(scope.names_standard, texts)):
        return {}  # the raters
    headings = [block.header[at] for at in found]
    ways = [] if wide else _ways_with_raters(block, keys, found, scope)
    numbered = mostly([cell.numeric for cell in sample(block, found[-1])])
    ways += [_way(block, keys, {}, found, role, scope) for role in ("item", "round")[: 1 + numbered]]
    if len(texts) in (2, 3) and not any(map(scope.names_standard, texts)):
        side_by_side = sum(at > found[-1] for at in used) > 2
        ways.insert(0 if side_by_side else len(ways), *scope.ways("cases", texts))
    raise headings[0].error(
        f"{_quoted(headings)} seem{'' if found[1:] else 's'} to label the rows, as a case, "
        f"{scope.person}, item or round does in a table with one score a row.",
        "Say what each column is. If the columns are scores, say that the cases run down.",
        *dict.fromkeys(ways),
        *scope.ways("layout", "cases-down"),
    )


def _words_in(block: Block, at: int) -> list[str]:
    return list(dict.fromkeys(cell.text for cell in sample(block, at) if not cell.numeric))


def _crossing(block: Block, known: list[int], others: list[int], scope: Scope) -> list[int]:
    """The first of `others` that, with the `known`, tell all the rows apart. Scores must follow."""
    rows = [row for row in block.body if not any(row[at].value is None for at in known or others[:1])]
    numbered = (cell.numeric or names_case(cell.text) for cell in block.header)
    if len(rows) < max(FEWEST_ROWS, 0.9 * len(block.body)):
        return []
    labels = [tuple(row[at].value for at in known) for row in rows]
    sizes, found = [len(set(labels))], list[int]()
    if sizes[0] > 0.75 * len(rows) or sum(numbered) >= FEWEST_QUESTIONS:
        return []
    for at in others[:-1]:
        heading, column = block.header[at].text, [row[at].value for row in rows]
        if scope.names_standard(heading) or scope.declared(heading) or BOOKKEEPING.fullmatch(heading):
            continue
        longer = [(*label, value) for label, value in zip(labels, column, strict=True)]
        if len(set(longer)) == len(set(labels)):
            continue  # it describes them, as a rater's site does
        labels, found, sizes = longer, [*found, at], [*sizes, len(set(column))]
        if prod(sizes) > 1.25 * len(rows) or sizes[-1] > len(rows) / 2 + 1:
            break
        if len(set(labels)) >= 0.95 * len(rows):
            return found
    return []


def _ways_with_raters(block: Block, keys: Keys, found: list[int], scope: Scope) -> list[Way]:
    """The likeliest first. Names are words and fewer than the cases, and a file may hold only one."""

    def unlike_names(at: int) -> tuple[bool, bool, int]:
        texts = {cell.text for cell in sample(block, at)}
        worded = mostly([len(text) > 1 and not has_digit(text) for text in texts])
        return not any(map(scope.names_standard, texts)), not worded, len(texts)

    if any(key.role is Role.RATER for key in keys.values()):
        return []
    alone = [at for at in range(found[0]) if at not in keys and len(_words_in(block, at)) == 1][:1]
    raters = sorted([*alone, min(found, key=unlike_names)], key=unlike_names)
    return [_way(block, keys, {"trainee": at}, [x for x in found if x != at], "item", scope) for at in raters]


def _way(block: Block, keys: Keys, said: dict[str, int], rest: list[int], second: str, scope: Scope) -> Way:
    """The `rest` are the case and what tells its rows apart, as far as no other column is."""
    taken = {key.role.value for key in keys.values()}
    roles = (role for role in ("case", second, "round") if role not in taken)
    columns = said | dict(zip(roles, rest, strict=False))
    return scope.way_to_declare({role: block.header[at].text for role, at in columns.items()})


def _quoted(cells: list[Cell]) -> str:
    return listing([f'"{cell.text}"' for cell in cells])
