"""Which columns of a table hold labels, such as case IDs and names, instead of scores."""

from collections import Counter
from collections.abc import Sequence
from string import ascii_letters
from typing import NamedTuple

from calib.sheets.cells import Cell, case_id, column_letters, heading_key, name_key
from calib.sheets.roles import patterns
from calib.sheets.scores import words
from calib.sheets.scores.blocks import Block, Row
from calib.sheets.scores.scope import DECLARED_RANK, Scope
from calib.sheets.scores.words import Role, has_digit
from calib.sheets.summaries import is_remark, is_summary, is_sure_summary
from calib.sheets.table import ARRAY, filled
from calib.wording import listing

LONGEST_SCALE = 10  # more distinct values than this are IDs and not ratings
MOST_ROUNDS = 3
BY_CONTENT = 50  # ranks below any word
BY_ORDER = "the order of the rows, as no column is headed Case"
SAMPLE = 200  # cells enough to judge what a column holds


class Strip(NamedTuple):
    """A row or column of labels, with one cell for each line of the table that it crosses."""

    role: Role
    cells: Sequence[Cell]
    label: Cell  # its own heading
    heading: str = ""  # in words, for the user


class KeyColumn(NamedTuple):
    role: Role
    rank: int
    heading: Cell


Keys = dict[int, KeyColumn]


def sample(block: Block, at: int) -> list[Cell]:
    if at not in block.samples:
        cells = (row[at] for row in block.body[:SAMPLE])
        block.samples[at] = [cell for cell in cells if (text := cell.text) and not is_sure_summary(text)]
    return block.samples[at]


def mostly(flags: Sequence[bool]) -> bool:
    return sum(flags) > len(flags) / 2


def mostly_scores(block: Block, at: int, scope: Scope) -> bool:
    return mostly([scope.vocabulary.is_score(cell) for cell in sample(block, at)])


def quoted(cells: list[Cell]) -> str:
    return listing([f'"{cell.text}"' for cell in cells])


def key_columns(block: Block, used: list[int], scope: Scope) -> Keys:
    """The columns of labels."""
    stack = [*block.below, *block.above, block.header]
    keys = {at: KeyColumn(*key, row[at]) for at in used for row in stack if (key := scope.key_of(row[at]))}
    others = filled([row[at] for row in stack for at in used if at not in keys])
    others = [cell for cell in others if not words.BOOKKEEPING.fullmatch(cell.text)]
    return {at: key for at, key in keys.items() if not _holds_scores(at, block, keys, others, scope)}


def _holds_scores(at: int, block: Block, keys: Keys, others: Row, scope: Scope) -> bool:
    """Whether a column is scores despite its heading: `Case, Standard, Trainee`, or the initials NR."""
    role, rank, heading = keys[at]
    if rank == DECLARED_RANK:
        return False
    scored = mostly_scores(block, at, scope)
    case = next((other for other, key in keys.items() if key.role is Role.CASE), 0)
    if role is Role.CASE:
        among_scores = at > case and any(cell.column < heading.column for cell in others)
        # In `Child, Tooth, Code` nothing else could be the scores.
        roles = {key.role for key in keys.values()}
        rivals = [c for c in others if not (Role.RATER in roles and scope.names_standard(c.text))]
        last = bool(roles & {Role.ITEM, Role.RATER}) and case < at == max(keys)
        alone = last and all(is_remark(cell.text) for cell in rivals)
        coded = alone and heading_key(heading.text) == "code" and scope.hint.sealed is None
        return scored and (among_scores or coded) and rank == words.WEAK_CASE_RANK
    if role is Role.ROUND and _is_flag(_column(block, at)):
        return True  # until it proves to tell the rows apart
    if role in (Role.ROUND, Role.INDEX):
        return scored and not others and at == max(keys)
    if role is not Role.RATER or (at == case and not any(k.role is Role.ITEM for k in keys.values())):
        return False
    labels = [scope.vocabulary.parse(c.text, components=True) for c in others if not is_remark(c.text)]
    labels = [label for label in labels if not scope.names_standard(label.rest)]
    no_other_keys = all(key.role in (Role.CASE, Role.RATER) for key in keys.values())
    if len({row[case].value for row in block.body}) <= len(block.body) / 2 and (
        no_other_keys or (len(labels) == 1 and at + 1 not in keys and heading.column < others[-1].column)
    ):
        return False  # each case comes once for each of its raters
    if others and not labels:  # beside the standard alone, even words are ratings
        return scored or at == max(keys)
    has_score_column = any(not label.rest and not label.total for label in labels)
    has_case_columns = len(labels) > 1 and mostly([has_digit(label.rest) for label in labels])
    return scored and not has_score_column and not has_case_columns


def _is_flag(cells: Sequence[Cell]) -> bool:
    """Such as yes and no, or A and B, in place of the numbers of rounds."""
    texts = {heading_key(cell.text) for cell in {cell.value: cell for cell in cells}.values()}
    return 1 < len(texts) <= MOST_ROUNDS and ("0" in texts or not any(map(words.round_number, texts)))


def _numbered_rounds(strip: Strip) -> Strip:
    """In the order in which they come, but that a second look at only some cases is the later."""
    if not _is_flag(strip.cells):
        return strip
    counts = Counter(texts := [heading_key(cell.text) for cell in strip.cells])
    order = sorted(counts, key=lambda text: counts[text] < 0.75 * max(counts.values()))
    return strip._replace(
        cells=[c._replace(value=order.index(text) + 1) for c, text in zip(strip.cells, texts, strict=True)]
    )


def _best(keys: Keys, role: Role, block: Block) -> list[int]:
    """The columns of a role that hold something, the likeliest first."""
    found = [at for at, key in keys.items() if key.role is role]
    used = [at for at in found if sample(block, at) or (role is Role.ROUND and _is_flag(_column(block, at)))]
    return sorted(used, key=lambda at: keys[at].rank)


def _column(block: Block, at: int) -> list[Cell]:
    return [row[at] for row in block.body]


def _strip(block: Block, at: int, role: Role) -> Strip:
    name = f'column {column_letters(block.header[at].column)} ("{block.header[at].text}")'
    return Strip(role, _column(block, at), block.header[at], name.removesuffix(' ("")'))


def shared_keys(block: Block, keys: Keys) -> dict[int, Strip]:
    strips = {at: _strip(block, at, Role.ITEM) for at in sorted(_best(keys, Role.ITEM, block))}
    for role in (Role.INDEX, Role.ROUND, Role.COMPONENT):
        strips |= {at: _strip(block, at, role) for at in _best(keys, role, block)[:1]}
    strips |= {at: _numbered_rounds(one) for at, one in strips.items() if one.role is Role.ROUND}
    raters = _best(keys, Role.RATER, block)
    parts = [at for at in raters if words.NAME_PART.fullmatch(heading_key(keys[at].heading.text))]
    parts.sort(key=lambda at: not heading_key(keys[at].heading.text).startswith(("first", "given", "fore")))
    chosen = parts if raters[:1] and raters[0] in parts else raters[:1]
    chosen = [at for at in raters if keys[at].rank == DECLARED_RANK] or chosen
    return strips | {at: _strip(block, at, Role.RATER) for at in chosen}


def across_keys(block: Block, keys: Keys, first: int) -> dict[int, Strip]:
    strips = shared_keys(block, keys)
    if any(strip.role is Role.RATER for strip in strips.values()):
        return strips
    emails = [at for at, cell in enumerate(block.header) if "mail" in heading_key(cell.text)]
    if emails and any("@" in cell.text for cell in sample(block, emails[0])):
        return strips | {emails[0]: _strip(block, emails[0], Role.RATER)}
    if words.names_case(block.header[first].text) or any(is_remark(cell.text) for cell in block.header[:2]):
        return strips
    # The labels stand left of the first case, under no heading or under `Case`.
    labels = [at for at in range(first, len(block.header)) if at == first or block.header[at].blank]
    leading = [at for count, at in enumerate(labels) if at == first + count and at not in strips]
    return strips | {at: _strip(block, at, Role.ANY) for at in leading}


def down_keys(block: Block, keys: Keys, first: int, scope: Scope) -> dict[int, Strip]:
    strips = shared_keys(block, keys)
    cases = _best(keys, Role.CASE, block)
    items = [at for at, strip in strips.items() if strip.role is Role.ITEM]
    if cases or items:
        at = (cases or items)[0]
    elif len(strips) == 1 and first in strips and strips[first].role is Role.RATER and keys[first].rank >= 0:
        at = first  # `Name` or `Participant`, for the people who were scored
    else:
        at = next((at for at in range(first, len(block.header)) if at not in strips | keys), first)
        texts, ids = [cell.text for cell in sample(block, at)], _holds_case_ids(block, at, scope)
        unfit = not strips and (not ids or len(set(texts)) < len(texts))
        if unfit and (later := _counting_after(block, at, scope)):
            _refuse_codes_in_front(block, at, later, scope)
            at = later
        elif not ids:
            return strips | {-1: _row_numbers(block, at, scope)}
    if at > first and first not in keys and block.header[first].blank:
        labels = [scope.vocabulary.parse(cell.text) for cell in sample(block, first)]
        if labels and all(label.indices or label.round for label in labels):
            strips[first] = _strip(block, first, Role.ANY)
    strips[at] = _strip(block, at, Role.CASE)
    if scope.hint.sealed is not None:
        return strips
    strips = {
        at: one for at, one in strips.items() if at not in items or not _is_centre(keys[at], one, strips)
    }
    return strips | _telling_apart(block, strips, keys, scope)


def _is_centre(key: KeyColumn, strip: Strip, strips: dict[int, Strip]) -> bool:
    """A `Site` that is the same for all of a rater's scores is a trial's, and no place on a tooth."""
    if (
        strip.role is not Role.ITEM
        or key.rank == DECLARED_RANK
        or "site" not in heading_key(key.heading.text)
    ):
        return False
    raters = next((one.cells for one in strips.values() if one.role is Role.RATER), None)
    sites = {(raters[at].value if raters else None, cell.value) for at, cell in enumerate(strip.cells)}
    return len(sites) == len({rater for rater, _ in sites})


def _telling_apart(block: Block, strips: dict[int, Strip], keys: Keys, scope: Scope) -> dict[int, Strip]:
    """Where the same labels come again and again, a column of words may tell those rows apart."""
    free = [at for at in range(len(block.header)) if at not in strips and at not in keys]
    if all(cell.numeric for at in free for cell in sample(block, at)):
        return {}
    labels = list(zip(*([cell.value for cell in strip.cells] for strip in strips.values()), strict=True))
    if len(set(labels)) > 0.75 * len(labels) or any(None in label for label in labels[:2]):
        return {}
    standard = next((at for at, cell in enumerate(block.header) if scope.names_standard(cell.text)), None)
    for at in free:
        texts = {cell.text for cell in sample(block, at) if not scope.vocabulary.is_score(cell)}
        rows = [(*label, row[at].value) for label, row in zip(labels, block.body, strict=True)]
        worded = len(texts) > 1 or any(map(scope.names_standard, texts))  # the others may be teams' numbers
        if not worded or scope.declared(block.header[at].text) or len(set(rows)) < 0.9 * len(rows):
            continue
        given = {(*label, row[standard or 0].value) for label, row in zip(labels, block.body, strict=True)}
        if scope.vocabulary.has_stages(texts) or (standard and len(given) > 1.5 * len(set(labels))):
            return {at: _strip(block, at, Role.STAGE)}
        if any(map(scope.names_standard, texts)) and all(s.role is not Role.RATER for s in strips.values()):
            return {at: _strip(block, at, Role.RATER)}
    return {}


def _refuse_codes_in_front(block: Block, at: int, cases: int, scope: Scope) -> None:
    """On a graded scale, a sex that is coded 1 and 2 may pass for a poor rater."""
    cells, heading = sample(block, at), block.header[at]
    coded = len({cell.text for cell in cells}) == 2 and all(cell.numeric for cell in cells)
    named = scope.declared(heading.text) or scope.names_standard(heading.text)
    if coded and not named and cases < len(block.header) - 1:
        raise heading.error(
            f'"{heading.text}" stands before the cases, and has only two values.',
            "Leave it out, or if it holds scores, say which column has the cases.",
            *scope.ways("ignore", [heading.text]),
            *scope.way_to_name("case", block.header[cases].text),
        )


def _counting_after(block: Block, at: int, scope: Scope) -> int | None:
    """Where a site, a sex or scores come first, a later column that counts the rows."""
    if scope.hint.sealed is not None or scope.sheet.file == ARRAY:
        return None
    for later in range(at + 1, len(block.header)):
        serials = [cell._replace(value=cell.text.lstrip(ascii_letters)) for cell in sample(block, later)]
        whole = len(serials) >= max(len(sample(block, at)), patterns.ENOUGH)
        if whole and patterns.counts_rows(patterns.as_numbers([serials]))[0]:
            heading = block.header[later].text
            return None if scope.names_standard(heading) or scope.declared(heading) else later
    return None


def _holds_case_ids(block: Block, at: int, scope: Scope) -> bool:
    """For a column whose heading is no usual word for a case. It does, unless it is like the next ones."""
    heading = block.header[at]
    if scope.sheet.file == ARRAY or scope.declared(heading.text):
        return False
    rest = scope.vocabulary.parse(heading.text).rest
    following = [other for other in range(at + 1, len(block.header)) if sample(block, other)][:3]
    sibling = has_digit(rest) and any(_stem(block.header[other].text) == _stem(rest) for other in following)
    if scope.hint.layout and not sibling:
        return True
    if not heading.blank and (not rest or sibling or words.NUMBERED_RATER.fullmatch(heading_key(rest))):
        return False
    if scope.names_standard(rest) and name_key(rest) not in ("reference", "ref", "key"):
        return False
    cells = [cell for cell in sample(block, at) if not is_summary(cell.text)]
    ids = list(dict.fromkeys(case_id(cell.text) for cell in cells))
    if heading.blank or not cells:
        return True
    if not mostly([scope.vocabulary.is_score(cell) for cell in cells]):
        return scope.any_index is None or len(ids) == len(cells) or len(ids) > LONGEST_SCALE
    if scope.any_index is not None and len(following) < 2:
        return False  # agreement takes two raters
    numbers = sorted(int(case) for case in ids if case.isdecimal())
    if len(numbers) < len(ids) - 2 or not numbers:  # two may be summaries
        return False
    counts = numbers[-1] - numbers[0] < 1.25 * len(ids)
    in_order = ids[: len(numbers)] == list(map(str, numbers)) and len(ids) > LONGEST_SCALE
    names = any(scope.names_standard(cell.text) for other in following for cell in sample(block, other))
    if counts and (len(ids) == len(cells) or in_order or names):
        return True
    values = patterns.as_numbers([[row[one] for row in block.body[:SAMPLE]] for one in (at, *following)])
    return (
        len(ids) == len(cells) and bool(following) and bool(patterns.unrelated(values[1:], values[0]).all())
    )


def _stem(heading: str) -> str:
    return heading_key(heading).rstrip("0123456789 ")


def _row_numbers(block: Block, at: int, scope: Scope) -> Strip:
    """Position may stand for the case only where no other sheet is joined to this one."""
    if scope.any_index is None:
        raise block.header[at].error(
            "No column is headed Case, so the scores cannot be matched to the standard's.",
            "Head the column of case IDs Case, say which it is, or leave the sheet out.",
            *scope.way_to_name("case", "HEADING"),
            *scope.ways_to_skip(),
        )
    cells = [row[at]._replace(value=row[at].row - block.header[at].row) for row in block.body]
    return Strip(Role.CASE, cells, block.header[at], BY_ORDER)
