"""A standard in two columns, the least and the greatest right score, becomes one column of `2 to 3`."""

import re
from dataclasses import replace
from itertools import permutations

import numpy as np

from calib.arrays import Floats
from calib.errors import InputError
from calib.sheets.cells import Cell, heading_key, name_key
from calib.sheets.roles import patterns
from calib.sheets.scores.blocks import Block, Row
from calib.sheets.scores.scope import Scope
from calib.sheets.summaries import is_summary

ENDS = {
    "least": re.compile(r"\b(?:min|minimum|least|lo|low|lower|lowest|from|floor|bottom)\b"),
    "greatest": re.compile(r"\b(?:max|maximum|greatest|most|hi|high|higher|highest|upper|to|ceiling|top)\b"),
}
ACCEPTABLE = re.compile(r"accept\w*|allow\w*|permitted|target|ok")
FILLER = re.compile(r"\b(?:scores?|ratings?|grades?|values?|bound|limit|end|range|of)\b")
NEARLY_ALL = 0.9


def with_ranges(block: Block, scope: Scope) -> Block:
    if scope.any_index is not None or scope.hint.sealed is not None:
        return block
    stack = [*block.above, block.header, *block.below]
    worded = ENDS["least"].search(" ".join(heading_key(cell.text) for row in stack for cell in row))
    found = (_declared(block, scope) if scope.hint.columns else None) or (
        _worded(block, _headings(block), scope) if worded else None
    )
    return _joined(block, *found, scope) if found else block


def _leaf(block: Block) -> Row:
    """Each column's lowest heading."""
    stack = [*block.above, block.header, *block.below]
    return [next((c for c in column[::-1] if not c.blank), column[-1]) for column in zip(*stack, strict=True)]


def _headings(block: Block) -> list[str]:
    """Each column's words, with those of a heading that spans it and the next."""
    stack, leaf = [*block.above, block.header, *block.below], _leaf(block)
    over = [
        " ".join(c.text for c in column if c is not own) for own, *column in zip(leaf, *stack, strict=True)
    ]
    spans = [text.strip() or (over[at - 1] if at else "") for at, text in enumerate(over)]
    return [heading_key(f"{span} {cell.text}") for span, cell in zip(spans, leaf, strict=True)]


def _declared(block: Block, scope: Scope) -> tuple[int, int] | None:
    said = {scope.declared(cell.text): (at, cell) for at, cell in enumerate(_leaf(block))}
    ends = [said[end] for end in ENDS if end in said]
    if len(ends) == 1:
        raise ends[0][1].error(
            "A range needs two columns, the least and the greatest.", "Name the other too."
        )
    return (ends[0][0], ends[1][0]) if ends else None


def _worded(block: Block, headings: list[str], scope: Scope) -> tuple[int, int] | None:
    leaf = _leaf(block)
    free = [at for at, cell in enumerate(leaf) if not scope.declared(cell.text)]
    ends = [at for at in free if any(end.search(headings[at]) for end in ENDS.values())][:20]
    for low, high in permutations(ends, 2):
        rest = shared_words(headings[low], headings[high], scope)
        if rest is not None and (
            is_about_standard(rest, scope) if rest else _is_bare_range(block, low, high, scope)
        ):
            return low, high
    return None


def shared_words(low: str, high: str, scope: Scope) -> str | None:
    """What else two headings say, if they differ only in being the least and the greatest."""
    rests = [end.subn(" ", heading_key(text)) for text, end in zip((low, high), ENDS.values(), strict=True)]
    rest, other = (" ".join(FILLER.sub(" ", text).split()) for text, _ in rests)
    return scope.vocabulary.parse(rest).rest if rest == other and all(found for _, found in rests) else None


def is_about_standard(text: str, scope: Scope) -> bool:
    return any(ACCEPTABLE.fullmatch(word) or scope.names_standard(word) for word in (text, *text.split()))


def _is_bare_range(block: Block, low: int, high: int, scope: Scope) -> bool:
    """`Min, Max` may also be two people, a summary of the raters, or the ends of the scale."""
    leaf = _leaf(block)
    others = [
        at
        for at, cell in enumerate(leaf)
        if at not in (low, high) and not scope.key_of(cell) and not is_summary(cell.text) and at
    ]
    table = patterns.as_numbers([[row[at] for row in block.body] for at in (low, high, *others)])
    both = ~np.isnan(table[:2]).any(axis=0)
    least, greatest, rest = table[0, both], table[1, both], table[2:, both]
    scored = ~np.isnan(rest).all(axis=1)
    standard = np.array([scope.names_standard(leaf[at].text) for at in others], dtype=bool)
    if not both.any() or not scored.any():
        return not scored.any() and bool(both.any())
    if np.mean(least <= greatest) < NEARLY_ALL:
        return False
    if any(_are_extremes(least, greatest, rest[kept]) for kept in (scored, scored & ~standard)):
        return False
    if len(set(least)) == 1 and not ((rest < least) | (rest > greatest)).any() and both.sum() > 1:
        return False
    if (scored & standard).any():
        raise ask_about_range(leaf[low], leaf[high], scope)
    return True


def _are_extremes(least: Floats, greatest: Floats, raters: Floats) -> bool:
    if len(raters) < 2:
        return False
    same = np.isclose(least, np.fmin.reduce(raters)) & np.isclose(greatest, np.fmax.reduce(raters))
    return bool(same.mean() >= NEARLY_ALL)


def ask_about_range(low: Cell, high: Cell, scope: Scope) -> InputError:
    return low.error(
        f'Are "{low.text}" and "{high.text}" the least and greatest acceptable score?',
        "If so, head them Acceptable min and Acceptable max, or say so. If not, leave them out.",
        scope.way_to_declare({"least": low.text, "greatest": high.text}),
        *scope.ways("ignore", [low.text, high.text]),
    )


def _joined(block: Block, low: int, high: int, scope: Scope) -> Block:
    """A single standard beside the pair counts where the pair is empty, and must otherwise lie within it."""
    leaf = _leaf(block)
    singles = (at for at, c in enumerate(leaf) if at not in (low, high) and scope.names_standard(c.text))
    single = next((at for at in singles if not scope.told_to_ignore(leaf[at])), None)
    gone = {high, single}
    scope.mark([leaf[at].column for at in gone if at is not None], "standard", column=True)
    scope.read.append(f'"{leaf[low].text}" to "{leaf[high].text}" is the range of acceptable scores')
    name = "Standard" if single is None else leaf[single].text

    def headed(row: Row) -> Row:
        own = row[low]._replace(value=name if row[low] is leaf[low] else None)
        return [own if at == low else cell for at, cell in enumerate(row) if at not in gone]

    def scored(row: Row) -> Row:
        own = range_cell(row[low], row[high], None if single is None else row[single])
        return [own if at == low else cell for at, cell in enumerate(row) if at not in gone]

    return replace(
        block,
        header=headed(block.header),
        above=list(map(headed, block.above)),
        below=list(map(headed, block.below)),
        body=list(map(scored, block.body)),
    )


def range_cell(low: Cell, high: Cell, single: Cell | None) -> Cell:
    if low.blank and high.blank:
        return low if single is None else single
    for end in (low, high):
        if end.blank:
            raise end.error("This end of the acceptable range is missing.", "Fill in both ends.")
        if not isinstance(end.value, str):
            end.number()  # which refuses a date or an error
    if single and all(cell.numeric for cell in (low, single, high)):
        least, value, greatest = (cell.number() or 0 for cell in (low, single, high))
        if least <= greatest and not least <= value <= greatest:
            problem = f"The standard is {single.text}, outside its own range of {low.text} to {high.text}."
            raise single.error(problem, "Correct one of them.")
    return (
        low if name_key(low.text) == name_key(high.text) else low._replace(value=f"{low.text} to {high.text}")
    )
