"""One sheet while it is being read: the user's hints, and the account of what was read and ignored."""

import json
import shlex
from collections.abc import Iterable
from dataclasses import dataclass, field

from calib.errors import InputError
from calib.remedies import UseOption, UseSetting, Way
from calib.sheets.cells import Cell, column_letters, name_key
from calib.sheets.entries import SheetHint, SheetReading
from calib.sheets.grids import Sheet
from calib.sheets.scores.labels import Vocabulary, standard_strength

LONGEST_QUOTE = 40
MOST_LISTED = 30
OPTIONS = ("standard", "layout", "ignore")  # the declarations that an analysis takes too


@dataclass
class Scope:
    sheet: Sheet
    hint: SheetHint
    vocabulary: Vocabulary
    any_index: str | None
    layouts: list[str] = field(default_factory=list)
    read: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)

    @property
    def key(self) -> str:
        return f"{self.sheet.file}!{self.sheet.name}" if self.sheet.name else self.sheet.file

    def told_to_ignore(self, label: Cell) -> bool:
        return bool(self.hint.ignore) and name_key(label.text) in map(name_key, self.hint.ignore)

    def names_standard(self, name: str) -> bool:
        return self.is_hinted_standard(name) or standard_strength(name) > 0

    def is_hinted_standard(self, name: str) -> bool:
        hinted = self.hint.standard
        return bool(hinted and name) and name_key(name) == name_key(self.vocabulary.parse(hinted).rest)

    def ignore(self, label: Cell, why: str, *, column: bool = False) -> None:
        where = f"Column {column_letters(label.column)}" if column else f"Row {label.row}"
        text = label.text if len(label.text) <= LONGEST_QUOTE else f"{label.text[:LONGEST_QUOTE]}…"
        self.ignored.append(f'{where} ("{text}"): {why}' if text else f"{where}: {why}")

    def ways(self, key: str, value: str | list[str]) -> tuple[Way, ...]:
        """How to declare something about this sheet: a setting in a session, or else an option."""
        if self.any_index is None:
            return (UseSetting(key, json.dumps(value, ensure_ascii=False), ("sheet", self.key)),)
        return (
            (UseOption(key, shlex.join([value] if isinstance(value, str) else value)),)
            if key in OPTIONS
            else ()
        )

    def ways_to_skip(self) -> tuple[Way, ...]:
        name, file = self.sheet.name, self.sheet.file
        if self.any_index is not None:
            return (UseOption("ignore", shlex.quote(name)),) if name else ()
        whole = UseSetting("ignore", json.dumps([file], ensure_ascii=False))
        return (
            (UseSetting("ignore", json.dumps([name], ensure_ascii=False), ("sheet", file)), whole)
            if name
            else (whole,)
        )

    def unknown_index(self, name: str, cell: Cell | None = None) -> InputError:
        error = cell.error if cell else self.sheet.error
        parts = [i.name for i in self.vocabulary.indices if name_key(i.name).startswith(f"{name_key(name)} ")]
        if parts[1:]:  # IOTN
            problem = f'"{name}" could be {" or ".join(parts)}.'
            return error(problem, "Write which in its place, or say which.", *self.ways("index", parts[0]))
        known = ", ".join(index.name for index in self.vocabulary.indices)
        return error(
            f'There are scores for "{name}", which is not an index that calib knows ({known}).',
            "Define that index, say which known index the scores are for, or leave the sheet out.",
            UseSetting("", table=("index", name)),
            *self.ways("index", "NAME"),
            *self.ways_to_skip(),
        )

    def reading(self) -> SheetReading:
        layout = "; ".join(dict.fromkeys(self.layouts))
        read, ignored = (tuple(dict.fromkeys(lines)) for lines in (self.read, self.ignored))
        return SheetReading(self.sheet.file, self.sheet.name, layout, read, ignored)


def listed(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    more = len(distinct) - MOST_LISTED
    return ", ".join(distinct[:MOST_LISTED]) + (f" and {more:,} more" if more > 0 else "")
