"""All the scores for one index as one table of raters by cases, to which the rules of precedence apply."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from string import ascii_lowercase

import numpy as np

from calib.arrays import Floats
from calib.sheets.cells import Cell, name_key
from calib.sheets.entries import A_SUMMARY, AS_ASKED, IndexWords
from calib.sheets.roles import patterns
from calib.sheets.roles.doubts import Doubt
from calib.sheets.roles.precedence import IGNORED, STANDARD, SUMMARY, Casting, Clues, give_roles
from calib.sheets.scores.charts import is_tooth
from calib.sheets.scores.items import refuse_false_items
from calib.sheets.scores.raters import RaterLine, Slot, distinct_slots
from calib.sheets.summaries import is_summary, is_sure_summary

TRAINEE, CASE, ITEM = "trainee", "case", "item"
CASE_LIKE = re.compile(r"[^\W\d]{0,2}[ -]?\d\S{0,6}(?: PRE| POST)?")


class RoomTable:
    def __init__(self, lines: Sequence[RaterLine], index: IndexWords, listed: Callable[[str], bool]) -> None:
        """`listed` says whether the roster has a name."""
        self.lines, self.index, self.listed = lines, index, listed
        self.scope = lines[0].part.scope
        self.missing = [*index.missing, *self.scope.hint.missing]
        self.slots = distinct_slots(lines)
        self.set_aside: dict[tuple[int, str], str] = {}  # why, by the field of a slot and its label

    @cached_property
    def every(self) -> Floats:
        """Lines by slots."""
        places = {slot: at for at, slot in enumerate(self.slots)}
        cells = [cell for line in self.lines for cell in line.cells]
        numbers = patterns.as_numbers([cells], self._codes(cells))[0]
        missing = [Cell("", None, 0, 0, code) for code in self.missing]
        numbers[np.isin(numbers, patterns.as_numbers([missing])[0])] = np.nan
        table = np.full((len(self.lines), len(places)), np.nan)
        rows = np.repeat(np.arange(len(self.lines)), [len(line.cells) for line in self.lines])
        if all(line.slots == self.slots for line in self.lines):
            return numbers.reshape(table.shape)
        table[rows, [places[slot] for line in self.lines for slot in line.slots]] = numbers
        return table

    def _codes(self, cells: list[Cell]) -> dict[str, float]:
        categories = self.index.categories
        if not categories and not any(cell.numeric for cell in cells):
            categories = sorted({cell.text for cell in cells if not cell.blank})
        codes: dict[str, float] = {
            name_key(one): at for at, one in enumerate(categories) if one not in self.missing
        }
        lettered = (one for one in categories if one.isdecimal())  # as 4d is a 4
        return {one + letter: float(one) for one in lettered for letter in ascii_lowercase} | codes

    @cached_property
    def odd_cases(self) -> set[str]:
        """Those whose labels are unlike the others, as `Mean (n=30)` is among numbers."""
        cases = dict.fromkeys(slot[0] for slot in self.slots)
        stems = {case: re.split(r"\d", case)[0] if re.search(r"\d", case) else None for case in cases}
        shared = Counter(stems.values())
        if shared[None] > len(cases) / 2 or max(shared.values()) < 3:
            return set()
        return {
            c
            for c, stem in stems.items()
            if stem is None or (shared[stem] <= max(shared[""] / 5, 1) and not CASE_LIKE.fullmatch(c))
        }

    @cached_property
    def values(self) -> Floats:
        """Without what may be summaries of the cases."""
        return self.every[:, [slot[0] not in self.odd_cases for slot in self.slots]]

    def rows(self, role: str) -> list[int]:
        return [at for at, line in enumerate(self.lines) if line.role == role]

    def check_items(self) -> None:
        """Of columns that were taken for items by their headings alone."""
        rows = [at for at, line in enumerate(self.lines) if line.part.taken_for_items]
        if not rows or self.index.items:
            return
        part, labels = self.lines[rows[0]].part, list(dict.fromkeys(slot[1] for slot in self.slots))
        columns = {name_key(line.item): line for line in part.taken_for_items}
        own = {at: columns[name_key(label)] for at, label in enumerate(labels) if name_key(label) in columns}
        if len(own) > 1:
            values = self._along(1, labels, rows)[list(own)].reshape(len(own), -1, len(rows))
            refuse_false_items(values, list(own.values()), part.scope, self.index)

    def cast_raters(self) -> Iterator[Doubt]:
        """Gives a role to each line that is not the standard's."""
        for round in dict.fromkeys(line.round for line in self.lines):
            yield from self._cast_round(round)

    def _cast_round(self, round: int) -> Iterator[Doubt]:
        kept = [at for at, line in enumerate(self.lines) if line.role != STANDARD and line.round == round]
        values, clues = self.values[kept], [self._clues(self.lines[at]) for at in kept]
        standards = [at for at in self.rows(STANDARD) if self.lines[at].round == round] or self.rows(STANDARD)
        if standards:  # once, though it may stand on every sheet, and in its place among its neighbours
            place = bisect(kept, standards[0])
            values = np.insert(values, place, patterns.typical(self.values[standards]), axis=0)
            kept.insert(place, standards[0])
            clues.insert(place, Clues(known=STANDARD))
        # Components and items are small counts, on which a good rater often matches exactly.
        measured = not self.index.categories and not any(slot[1] or slot[2] for slot in self.slots)
        measured &= patterns.is_measured(self.values[standards[:1]] if standards else values[:3]) and (
            len(kept) > 2 or not self.scope.any_index
        )
        for at, casting in zip(kept, give_roles(values, clues, TRAINEE, measured=measured), strict=True):
            line = self.lines[at]
            if casting.rule in ("worked out", "bookkeeping") and self._may_be_idle_rater(at):
                casting = Casting(TRAINEE, "bookkeeping", "the same throughout", doubtful=True)
            line.role = casting.role
            if casting.doubtful and not self._is_poor_rater(at, casting):
                yield self._ask_about(line, casting)
            elif line.part.scope.hint.first_release and (line.role == TRAINEE) == bool(line.aside):
                yield from self._ask_if_changed(line, casting)
            if line.role not in (TRAINEE, STANDARD) and casting.rule not in ("worded", "declared"):
                line.aside = casting.why
            elif line.role != TRAINEE:
                line.aside = line.aside or A_SUMMARY

    def _may_be_idle_rater(self, at: int) -> bool:
        """One score for every item fits a count or an SD, but stands under a name where only raters do."""
        line = self.lines[at]
        named = (line.part.scores.long or line.part.owner) and not (line.aside or is_summary(line.name))
        itemised = not self.scope.any_index and any(item for _, item, _ in line.slots)
        return bool(named and itemised and patterns.constant(self.values[[at]])[0])

    def _is_poor_rater(self, at: int, casting: Casting) -> bool:
        """Whoever scored each of an index's own items on its scale is a rater, however badly."""
        if casting.rule != "unrelated" or not self.index.items or not self.rows(STANDARD):
            return False
        return not patterns.outside(self.values[at], patterns.typical(self.values[self.rows(STANDARD)]))

    def _clues(self, line: RaterLine) -> Clues:
        scope = line.part.scope
        if scope.declared(line.name) == "ignore":  # a name that is only part of its heading
            line.aside = AS_ASKED
            return Clues(declared=IGNORED)
        if scope.is_declared_trainee(line.name):
            return Clues(declared=TRAINEE)
        if scope.hint.sealed is not None:
            return Clues(declared=IGNORED if line.aside else TRAINEE)
        summary = line.aside == A_SUMMARY or is_sure_summary(line.name)
        worded = SUMMARY if summary else IGNORED if line.aside else ""
        known = self.listed(line.name) or self._is_duplicate(line)
        return Clues("", TRAINEE * known, worded, is_summary(line.name))

    def _is_duplicate(self, line: RaterLine) -> bool:
        """A trainee's second look at a few of the cases, which are too few to say what the line is."""
        first = self._first_rounds.get(line.name) if line.round > 1 else None
        return first is not None and first.role == TRAINEE and len(line.slots) < len(first.slots)

    @cached_property
    def _first_rounds(self) -> dict[str, RaterLine]:
        return {line.name: line for line in self.lines if line.round == 1}

    def _ask_about(self, line: RaterLine, casting: Casting) -> Doubt:
        scope = line.part.scope
        ways = (*scope.ways("trainees", [line.name]), *scope.ways_to_leave_out(line.name, line.part.owner))
        question = f'Is "{line.name}" a {scope.person}? Its scores are {casting.why}.'
        return Doubt(
            casting.rule, line.name, question, [line.label, *line.cells], ways, (line.name,), (line.index,)
        )

    def _ask_if_changed(self, line: RaterLine, casting: Casting) -> Iterator[Doubt]:
        as_before = line.role != TRAINEE and is_summary(line.name)  # it checked Max and SD by the numbers too
        if line.role != STANDARD and casting.rule != "declared" and not as_before:
            now = "a trainee" if line.role == TRAINEE else casting.why or A_SUMMARY
            question = f'An earlier calib read "{line.name}" otherwise. Is it {now}, as it now seems?'
            scope = line.part.scope
            ways = (
                *scope.ways("trainees", [line.name]),
                *scope.ways_to_leave_out(line.name, line.part.owner),
            )
            yield Doubt("reread", line.name, question, [line.label], ways, (line.name,), (line.index,))

    def cast_labels(self, field: int, role: str) -> Iterator[Doubt]:
        """Finds the summaries among the cases (field 0 of a slot) or the items (field 1)."""
        labels = list(dict.fromkeys(slot[field] for slot in self.slots))
        raters = self.rows(STANDARD) + self.rows(TRAINEE)
        odd = self.odd_cases if role == CASE else set()
        # With no column of cases, a row of means has no label to give it away.
        in_doubt = odd | set(labels[-1:] * (role == CASE and self.lines[0].part.scores.grid.unlabelled))
        numbered = role == CASE and sum(bool(re.search(r"\d", label)) for label in labels) >= len(labels) / 2
        if (
            len(labels) < (3 if odd or role == ITEM else 6)
            or not raters
            or (numbered and not in_doubt)
            or (role == ITEM and all(self.scope.vocabulary.is_item(x) or is_tooth(x) for x in labels))
            or self.scope.hint.sealed is not None
        ):
            return
        declared = {name_key(c) for line in self.lines for c in line.part.scope.hint.cases}
        clues = [
            Clues(role * (name_key(x) in declared), role * (numbered and x not in in_doubt), suspect=x in odd)
            for x in labels
        ]
        values = self._along(field, labels, raters[:60])
        castings, places = give_roles(values, clues, role, alike=False), patterns.decimals(values)
        finer = labels[-1] if role == CASE and places[-1] > places[:-1].max() else None
        for label, clue, casting in zip(labels, clues, castings, strict=True):
            # Raters who agree are no independent witnesses, so it also takes an odd label, or a sum.
            if casting.role == SUMMARY and (clue.suspect or casting.formula == "sum"):
                self.set_aside[field, label] = casting.why
                if any(line.part.scope.hint.first_release for line in self.lines):
                    yield from self._ask_of(
                        field,
                        label,
                        "reread",
                        f"An earlier calib counted this {role}, "
                        f"but its scores are {casting.why}. Is it right to leave it out?",
                    )
            elif casting.role == SUMMARY or (casting.doubtful and label == finer):
                yield from self._ask_of(
                    field, label, casting.rule, f"Does this {role} count? Its scores are {casting.why}."
                )
            elif clue.suspect and not clue.declared:
                yield from self._ask_of(
                    field, label, "odd label", "Is this a case? Its label is unlike the others."
                )

    def _along(self, field: int, labels: list[str], raters: list[int]) -> Floats:
        """Labels by all else."""
        rows = {label: at for at, label in enumerate(labels)}
        rest: dict[tuple[str, ...], int] = {}
        places = [rest.setdefault(slot[:field] + slot[field + 1 :], len(rest)) for slot in self.slots]
        table = np.full((len(labels), len(rest), len(raters)), np.nan)
        table[[rows[slot[field]] for slot in self.slots], places] = self.every[raters].T
        return table.reshape(len(labels), -1)

    def _ask_of(self, field: int, label: str, rule: str, question: str) -> Iterator[Doubt]:
        """What the standard has no score for is no case anyway."""
        for at in self.rows(STANDARD) or self.rows(TRAINEE):
            line = self.lines[at]
            cells = [
                c
                for slot, c in zip(line.slots, line.cells, strict=True)
                if slot[field] == label and not c.blank
            ]
            if cells:
                scope, typed = line.part.scope, line.part.label_of(field, label) or cells[0]
                ways = (*scope.ways("cases", [label]), *scope.ways("ignore", [typed.text]))
                yield Doubt(
                    rule, label, f'"{typed.text}": {question}', [typed, *cells], ways, None, (line.index,)
                )
                return

    def keeps(self, slot: Slot) -> bool:
        return (0, slot[0]) not in self.set_aside and (1, slot[1]) not in self.set_aside
