"""One sheet while it is being read: the user's hints, and the account of what was read and ignored."""

import json
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

from calib.errors import InputError
from calib.remedies import UseOption, UseSetting, Way
from calib.sheets.cells import Cell, column_letters, name_key
from calib.sheets.entries import AS_ASKED, INSTRUCTIONS, TITLE, RoleSpan, SheetHint, SheetReading
from calib.sheets.grids import Sheet
from calib.sheets.scores.labels import Vocabulary, standard_strength
from calib.sheets.scores.words import BOOKKEEPING, Role, key_heading

LONGEST_QUOTE = 40
MOST_LISTED = 30
DECLARED_RANK = -1
# The declarations that an analysis takes too, by their names there.
OPTIONS = {key: key for key in ("standard", "layout", "ignore", "hidden", "cases")} | {"trainees": "raters"}


@dataclass
class Scope:
    sheet: Sheet
    hint: SheetHint
    vocabulary: Vocabulary
    any_index: str | None
    several_tabs: bool = False  # its file has others with something on them
    stages: bool = False  # some tabs or files are named for before treatment, and some for after
    roles: tuple[dict[int, str], dict[int, str]] = field(default_factory=lambda: ({}, {}))  # rows, columns
    layouts: list[str] = field(default_factory=list)
    read: list[str] = field(default_factory=list)
    ignored: dict[str, str] = field(default_factory=dict)  # each line of the account, with its reason

    @property
    def key(self) -> str:
        return f"{self.sheet.file}!{self.sheet.name}" if self.sheet.name else self.sheet.file

    @property
    def person(self) -> str:
        return "trainee" if self.any_index is None else "rater"

    @cached_property
    def _declared(self) -> dict[str, str]:
        hint = self.hint
        said = {"person": hint.trainees, **hint.columns, "ignore": [*hint.ignore, *(hint.sealed or ())]}
        if said.get("round", ())[1:]:  # each holds one round's scores
            said["score"] = [*said.get("score", ()), *said.pop("round")]
        return {name_key(heading): role for role, headings in said.items() for heading in headings}

    def declared(self, heading: str) -> str:
        """The role that the user gave to a heading, if any."""
        return self._declared.get(name_key(heading), "") if self._declared else ""

    @cached_property
    def needs_rounds(self) -> bool:
        """Whether every rule of the session has each case measured more than once."""
        own = [index for index in self.vocabulary.indices if index.declared]
        return bool(own) and all(index.repeated and not index.items for index in own)

    def declares(self, role: str) -> bool:
        return role in self._declared.values()

    def told_to_ignore(self, label: Cell) -> bool:
        return bool(self._declared) and self.declared(label.text) == "ignore"

    def is_declared_trainee(self, name: str) -> bool:
        if not self._declared and not self.hint.trainee:
            return False
        whole_sheet = name == self.hint.trainee and not standard_strength(name)
        return whole_sheet or name_key(name) in map(name_key, self.hint.trainees)

    def key_of(self, heading: Cell) -> tuple[Role, int] | None:
        """The role of a column of labels, and its rank among columns of that role."""
        if role := self.declared(heading.text):
            return None if role in ("person", "score", "standard", "ignore") else (Role(role), DECLARED_RANK)
        key = key_heading(text := heading.text)
        return None if key and (self.vocabulary.is_own_word(text) or BOOKKEEPING.fullmatch(text)) else key

    def names_standard(self, name: str) -> bool:
        return self.is_hinted_standard(name) or standard_strength(name) > 0

    @cached_property
    def _hinted_standard(self) -> str:
        hinted = self.hint.standard or next(iter(self.hint.columns.get("standard", ())), "")
        return hinted and name_key(self.vocabulary.parse(hinted).rest)

    def is_hinted_standard(self, name: str) -> bool:
        return bool(self._hinted_standard) and name_key(name) == self._hinted_standard

    def ignore(self, label: Cell, why: str, role: str = "ignored", *, column: bool = False) -> None:
        where = f"Column {column_letters(label.column)}" if column else f"Row {label.row}"
        text = label.text if len(label.text) <= LONGEST_QUOTE else f"{label.text[:LONGEST_QUOTE]}…"
        self.pass_over(f'{where} ("{text}")' if text else where, why)
        self.mark([label.column if column else label.row], role, column=column)

    def pass_over(self, what: str, why: str) -> None:
        self.ignored[f"{what}: {why}" if why else what] = why

    def mark(self, numbers: Iterable[int], role: str, *, column: bool = False) -> None:
        self.roles[column].update(dict.fromkeys(numbers, role))

    def ways(self, key: str, value: str | list[str]) -> tuple[Way, ...]:
        """How to declare something about this sheet: a setting in a session, or else an option."""
        if self.any_index is None:
            return (UseSetting(key, json.dumps(value, ensure_ascii=False), ("sheet", self.key)),)
        example = shlex.quote(value if isinstance(value, str) else ",".join(value))
        return (UseOption(OPTIONS[key], example),) if key in OPTIONS else ()

    def way_to_name(self, role: str, heading: str | list[str]) -> tuple[Way, ...]:
        return (self.way_to_declare({role: heading}),)

    def way_to_declare(self, columns: Mapping[str, str | list[str]]) -> Way:
        """Headings by their roles. A setting replaces the one in force, so it repeats what that says."""
        if self.any_index is not None:
            each = {role: [own] if isinstance(own, str) else own for role, own in columns.items()}
            pairs = (shlex.quote(f"{role}={heading}") for role, own in each.items() for heading in own)
            return UseOption.repeated("column", pairs)
        said = {role: own[0] if len(own) == 1 else own for role, own in self.hint.columns.items()} | dict(
            columns
        )
        table = ", ".join(f"{role} = {json.dumps(own, ensure_ascii=False)}" for role, own in said.items())
        return UseSetting("columns", f"{{ {table} }}", ("sheet", self.key))

    def ways_to_leave_out(self, name: str, owner: object) -> tuple[Way, ...]:
        """A sheet with an `owner` goes whole."""
        return (
            self.ways_to_skip()[-1:]
            if owner and not self.several_tabs
            else self.ways_to_skip()[:1]
            if owner
            else self.ways("ignore", [name])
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
        left_out = [line for line, why in self.ignored.items() if why not in (TITLE, INSTRUCTIONS, AS_ASKED)]
        rows = self.sheet.rows
        numbers = [row[0].row for row in rows], [cell.column for cell in rows[0]] if rows else []
        down, across = (_spans(every, roles) for every, roles in zip(numbers, self.roles, strict=True))
        return SheetReading(
            self.sheet.file,
            self.sheet.name,
            layout,
            tuple(dict.fromkeys(self.read)),
            tuple(self.ignored),
            down,
            across,
            tuple(left_out),
            AS_ASKED in self.ignored.values(),
        )


def _spans(numbers: list[int], roles: dict[int, str]) -> tuple[RoleSpan, ...]:
    runs = ((role, list(run)) for role, run in groupby(numbers, roles.get))
    return tuple(RoleSpan(run[0], run[-1], role or "ignored") for role, run in runs)


def listed(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    more = len(distinct) - MOST_LISTED
    return ", ".join(distinct[:MOST_LISTED]) + (f" and {more:,} more" if more > 0 else "")
