"""A long table's labels under headings that calib does not know, told by how they cross."""

from collections import Counter

import numpy as np

from calib.remedies import Way
from calib.sheets.cells import heading_key, name_key, parse_number
from calib.sheets.roles import patterns
from calib.sheets.scores.blocks import Block, Row
from calib.sheets.scores.keys import (
    BY_CONTENT,
    MOST_ROUNDS,
    SAMPLE,
    KeyColumn,
    Keys,
    mostly,
    mostly_scores,
    quoted,
    sample,
)
from calib.sheets.scores.scope import Scope
from calib.sheets.scores.words import AGAIN, BOOKKEEPING, WEAK_CASE_RANK, Role, has_digit, names_case
from calib.sheets.summaries import is_remark

FEWEST_ROWS, FEWEST_QUESTIONS = 6, 4
FULL = 1.25  # combinations of labels for each row
MOST_COLUMNS = 6
SAME_AGAIN = 0.7  # agreement


def long_keys(block: Block, keys: Keys, used: list[int], scope: Scope) -> Keys:
    """Columns whose values come in every combination once are labels, as a long table's are."""
    known = [at for at, key in keys.items() if key.role is not Role.GROUP and sample(block, at)]
    roles, others = {keys[at].role for at in known}, [at for at in used if at not in keys]
    if not others[1:] or scope.hint.sealed is not None or scope.hint.layout:
        return {}
    labels = zip(*([row[at].value for row in block.body] for at in known), strict=True)
    if known[1:] and len(set(labels)) == len(block.body):
        return {}
    found = _crossing(block, known, others, scope, FULL) or _crossing_of_names(block, known, others, scope)
    if not found and [keys[at].rank for at in known] == [WEAK_CASE_RANK]:  # it may only number the records
        keys, known, roles, found = {}, [], set(), _crossing_of_names(block, [], others, scope)
    if not found or len(known) + len(found) < 2:
        return {}
    if Role.RATER in roles and Role.CASE not in roles and not found[1:]:
        return {found[0]: KeyColumn(Role.CASE, 0, block.header[found[0]])}
    scores = [at for at in others if at not in found and mostly_scores(block, at, scope)]
    alike = [at for at in found if _same_again(block, at, [*known, *found], scores)]
    *before, last = sorted(found, key=lambda at: (_is_few(block, at), at in alike and Role.RATER in roles))
    texts, wide = _words_in(block, last), any(scope.names_standard(cell.text) for cell in block.header)
    # Beside the standard's column and one other, names that come again are the raters'.
    wide &= bool(scores[2:]) or not any(_is_worded(block, at) for at in alike)
    cases = {at: KeyColumn(Role.CASE, 0, block.header[at]) for at in before}
    if len(before) == (Role.CASE not in roles):
        if texts and all(map(scope.vocabulary.index, texts)) and Role.INDEX not in roles:
            return cases | {last: KeyColumn(Role.INDEX, BY_CONTENT, block.header[last])}
        if scope.vocabulary.has_stages(texts) or (wide and len(texts) == 2 and last not in alike):
            return cases  # two of each patient
        if not before and Role.RATER not in roles and any(map(scope.names_standard, texts)):
            return {}  # the raters
        needed = scope.needs_rounds and last in alike and (wide or Role.RATER in roles)
        said = AGAIN.fullmatch(heading_key(block.header[last].text))
        if (needed or said) and _is_few(block, last) and Role.ROUND not in roles:
            return cases | {last: KeyColumn(Role.ROUND, BY_CONTENT, block.header[last])}
    headings = [block.header[at] for at in found]
    named = wide or Role.RATER in roles or _side_by_side(block, scores)
    raters = [] if named else _likely_raters(block, keys, found, alike, scope)
    ways = [way for at in raters for way in _ways(block, keys, at, found, alike, scope)]
    own = _ways(block, keys, None, found, alike, scope)
    # In a session, a table of mere numbers and codes is more likely one person's.
    names = any(at not in found or (_is_worded(block, at) and at in alike) for at in raters)
    names |= any(scope.names_standard(text) for at in raters for text in _levels(block, at))
    ways = [*ways, *own[:1]] if raters and (names or found[2:] or scope.any_index) else [*own, *ways]
    raise headings[0].error(
        f"{quoted(headings)} seem{'' if found[1:] else 's'} to label the rows, as a case, "
        f"{scope.person}, item or round does in a table with one score a row.",
        "Say what each column is. If the columns are scores, say that the cases run down.",
        *dict.fromkeys(ways),
        *scope.ways("layout", "cases-down"),
    )


def _words_in(block: Block, at: int) -> list[str]:
    return list(
        dict.fromkeys(text for text in _levels(block, at) if text and parse_number(text, False) is None)
    )


def _levels(block: Block, at: int) -> Counter[str]:
    return Counter(row[at].text for row in block.body)


def _is_worded(block: Block, at: int) -> bool:
    return mostly([len(text) > 1 and not has_digit(text) for text in _levels(block, at)])


def _is_few(block: Block, at: int) -> bool:
    return len(set(map(heading_key, _levels(block, at)))) <= MOST_ROUNDS


def _crossing(block: Block, known: list[int], others: list[int], scope: Scope, fullness: float) -> list[int]:
    """The first of `others` that, with the `known`, tell all the rows apart. Scores must remain."""
    rows = [row for row in block.body if not any(row[at].value is None for at in known or others[:1])]
    numbered = (cell.numeric or names_case(cell.text) for cell in block.header)
    if len(rows) < max(FEWEST_ROWS, 0.9 * len(block.body)) or sum(numbered) >= FEWEST_QUESTIONS:
        return []
    labels: list[tuple[object, ...]] = [tuple(row[at].value for at in known) for row in rows]
    distinct, found = len(set(labels)), list[int]()
    combinations = distinct
    for at in others:
        heading = block.header[at].text
        if distinct == len(rows):
            break
        if scope.names_standard(heading) or scope.declared(heading) or BOOKKEEPING.fullmatch(heading):
            continue
        rest = (other for other in others if other != at and other not in found)
        if at == others[-1] and not any(mostly_scores(block, other, scope) for other in rest):
            break
        column = [row[at].value for row in rows]
        longer = [(*label, value) for label, value in zip(labels, column, strict=True)]
        levels, more = len(set(column)), len(set(longer))
        if more == distinct:
            continue  # it describes them, as a rater's site does
        crosses = combinations * levels <= fullness * len(rows) and levels <= len(rows) / 2 + 1
        flags = (
            more == len(rows)
            and not is_remark(heading)
            and _flags_repeats(labels, [heading_key(row[at].text) for row in rows])
        )
        if (crosses and distinct <= 0.75 * len(rows)) or flags:
            labels, found, distinct, combinations = longer, [*found, at], more, combinations * levels
        elif not (known or found):
            break
    return found if distinct >= (0.95 if fullness == FULL else 1) * len(rows) else []


def _crossing_of_names(block: Block, known: list[int], others: list[int], scope: Scope) -> list[int]:
    """Names that come again are evidence enough, even with scores missing or another column in front."""
    if len(block.body) < 3 * FEWEST_ROWS or len(others) > MOST_COLUMNS:
        return []
    names = [at for at in others if not mostly_scores(block, at, scope) and _is_worded(block, at)]
    if not names and all(mostly_scores(block, at, scope) for at in known):
        return []
    rest = sorted((at for at in others if at not in names[:1]), key=lambda at: not _is_even(block, at))
    return sorted(_crossing(block, known, [*names[:1], *rest], scope, 2))


def _is_even(block: Block, at: int) -> bool:
    """Labels come about equally often, and scores do not."""
    counts = _levels(block, at).values()
    return max(counts) <= 4 * min(counts) and len(counts) <= len(block.body) / 2 + 1


def _flags_repeats(labels: list[tuple[object, ...]], column: list[str]) -> bool:
    """Whether a second value marks just those rows whose labels have come before, as `yes` may."""
    counts = Counter(column).most_common()
    first = {label for label, value in zip(labels, column, strict=True) if value == counts[0][0]}
    again = [label in first for label, value in zip(labels, column, strict=True) if value != counts[0][0]]
    return sum(count for _, count in counts[2:]) <= 1 < sum(again) >= 0.75 * len(again)


def _same_again(block: Block, at: int, labels: list[int], scores: list[int]) -> bool:
    """Whether rows that differ only in this label have much the same scores, as raters and rounds do."""
    by_level: dict[str, dict[tuple[object, ...], Row]] = {
        text: {} for text, _ in _levels(block, at).most_common(2)
    }
    for row in block.body:
        if row[at].text in by_level:
            by_level[row[at].text][tuple(row[other].value for other in labels if other != at)] = row
    first, second = by_level.values()
    pairs = [(row, second[label]) for label, row in first.items() if label in second][:SAMPLE]
    fits = []
    for column in scores[:3] if pairs else ():
        cells = [[pair[side][column] for pair in pairs] for side in (0, 1)]
        codes = {name_key(cell.text): float(code) for code, cell in enumerate(cells[0] + cells[1])}
        values = patterns.as_numbers(cells, codes)
        if np.ptp(values[0] - values[1]):  # an age, a site or a count of the rows keeps one distance
            fits.append(patterns.agreement(values[1:], values[0])[0])
    return bool(pairs and scores) and not any(fit < SAME_AGAIN for fit in fits)


def _side_by_side(block: Block, scores: list[int]) -> bool:
    """Columns of scores that agree are raters, unless their headings are numbered."""
    values = patterns.as_numbers([[row[at] for row in block.body[:SAMPLE]] for at in scores])
    stems = {block.header[at].text[:-1] for at in scores}
    return len(stems) > 2 and bool((patterns.agreement(values, values[0]) > SAME_AGAIN).all())


def _likely_raters(block: Block, keys: Keys, found: list[int], alike: list[int], scope: Scope) -> list[int]:
    """The likeliest first. Names are words and fewer than the cases, and a file may hold only one."""

    def unlike_names(at: int) -> tuple[bool, bool, bool, int]:
        texts = _levels(block, at)
        worded = _is_worded(block, at)
        unlike = at in found and at not in alike
        return not any(map(scope.names_standard, texts)), unlike, not worded, at if worded else len(texts)

    alone = [at for at in range(found[0]) if at not in keys and len(_words_in(block, at)) == 1][:1]
    return sorted([*alone, min(found, key=unlike_names)], key=unlike_names)


def _ways(
    block: Block, keys: Keys, rater: int | None, found: list[int], alike: list[int], scope: Scope
) -> list[Way]:
    """The likeliest first. Besides the rater, there is the case and whatever tells its rows apart."""
    taken = {key.role.value for key in keys.values()}
    rest = sorted((at for at in found if at != rater), key=lambda at: _is_few(block, at) and at in alike)
    said = {} if rater is None else {"trainee": rater}
    said |= {"case": rest.pop(0)} if rest and "case" not in taken else {}

    def way(*roles: str) -> Way:
        columns = said | dict(zip(roles, rest, strict=False))
        return scope.way_to_declare({role: block.header[at].text for role, at in columns.items()})

    if len(rest) != 1 or not _is_few(block, rest[0]):
        return [way("item", "round")]
    texts = _words_in(block, rest[0])
    casts = ([way()] if said else list(scope.ways("cases", texts))) if texts[1:] else []
    if rest[0] in alike and "round" not in taken:
        return [way("round"), way("item"), *casts]
    return [*casts, way("item"), way("round")] if len(texts) == 2 else [way("item"), *casts, way("round")]
