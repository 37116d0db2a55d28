"""What the user said of an analysis's tables, and the questions that are left. Each is a refusal."""

import shlex
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np

from calib.arrays import Bools, Floats
from calib.errors import InputError
from calib.remedies import UseOption
from calib.sheets.cells import Cell, heading_key, name_key
from calib.sheets.exports import one_row_each, without_bookkeeping
from calib.sheets.roles.doubts import Doubt
from calib.sheets.roles.ends import row_roles
from calib.sheets.roles.precedence import IGNORED, LABEL, SUMMARY, Casting, Clues
from calib.sheets.summaries import is_summary, is_sure_summary
from calib.sheets.table import ARRAY, Source, Table, read_table
from calib.wording import count, listing

HEADING_ROWS = 3  # that may lie under the first
FEWEST_ANSWERS = 12  # in which two columns would not cross by chance
CONSTANT = "the same throughout"
NO_CLUES = Clues()


@dataclass
class Declared:
    ignore: Sequence[str] = ()
    keep: Sequence[str] = ()
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)  # headings, by role
    hidden: str | None = None  # "count" or "skip"
    tabs: Sequence[str] = ()  # each a tab's name, or such as "experts=Panel"
    layouts: Mapping[str, str] = field(default_factory=dict)  # "down" or "across", by the table's name
    seen: set[str] = field(default_factory=set)  # the names that some table had

    def __post_init__(self) -> None:
        long = "score" in self.columns and "item" in self.columns
        items = () if long else self.columns.get("item", ())
        others = (one for role, own in self.columns.items() if role not in ("item", "score") for one in own)
        self._tables: list[str] = []  # those that were read
        self._others = set(map(name_key, others))
        self._kept, self._ignored = set(map(name_key, [*self.keep, *items])), set(map(name_key, self.ignore))

    def table(self, source: Source, name: str, *prefer: str, facts: bool = False) -> Table:
        """Without what is ignored, hidden, or an export's own. `name` says which of the tables it is.

        A table of `facts` keeps a column such as Age that was ignored in the answers.
        """
        own = [tab.partition("=")[2] for tab in self.tabs if name_key(tab).startswith(f"{name}=")]
        table = read_table(source, *own[:1], prefer=(name, *prefer), tabs=self.tabs, hidden=self.hidden)
        self._tables.append(name)
        if self.layouts.get(name) == "across":
            table = table.transposed()
        unwanted = self._ignored - self.seen if facts else self._ignored
        keys = list(map(name_key, table.headings))
        self.seen |= {*keys, name_key(table.sheet or ""), *(name_key(f"{name}={tab}") for tab in own)}
        if unwanted.issuperset(keys):
            raise table.error("Every column is ignored.", "Keep the IDs and the items.")
        table = table.only([at for at, key in enumerate(keys) if key not in unwanted])
        named = self._kept.union(*(map(name_key, headings) for headings in self.columns.values()))
        return self.shown(without_bookkeeping(table, named))

    def shown(self, table: Table) -> Table:
        lines = [table.header, *table.rows]
        if self.hidden == "count" or not (cells := [c for line in lines for c in line if c.concealed]):
            return table
        if self.hidden is None:
            state = "hidden" if cells[0].concealed == "hidden" else "struck through"
            more = f", as are {count(len(cells) - 1, 'more cell')}" if cells[1:] else ""
            question = (
                f'"{cells[0].text[:40]}" is {state}{more}. Say whether such cells count, or remove them.'
            )
            ways = UseOption("hidden", "count"), UseOption("hidden", "skip")
            raise Doubt("concealed", cells[0].text, question, cells, ways).refusal()
        note = f"Skipped {count(len(cells), 'hidden or struck-through cell')}"
        table = table.only([at for at, cell in enumerate(table.header) if not cell.concealed])
        rows = (
            [c._replace(value=None) if c.concealed else c for c in row]
            for row in table.rows
            if row and not row[0].concealed
        )
        return replace(
            table, rows=[row for row in rows if not all(c.blank for c in row)], ignored=(*table.ignored, note)
        )

    def find(self, table: Table, *roles: str) -> list[int]:
        """The columns that were declared to have one of these roles."""
        keys = list(map(name_key, table.headings))
        wanted = (name_key(heading) for role in roles for heading in self.columns.get(role, ()))
        return [keys.index(key) for key in wanted if key in keys]

    def widened(self, table: Table, headed: Callable[[Table], list[int]], *, panel: bool = False) -> Table:
        """A table with a row per answer, as one with a row per person. `headed` finds who answered.

        On a `panel` they are fewer than the items.
        """
        item = (*self.find(table, "item"), table.find("item", "question"))[0]
        score = (*self.find(table, "score"), table.find("score", "answer", "response", "rating", "value"))[0]
        if (item is None or score is None) and not any(map(self.keeps, table.header)):
            _refuse_long(table, panel)
        if item is None or score is None or self.keeps(table.header[score]) or self.find(table, "score")[1:]:
            return table
        others = [at for at in range(len(table.header)) if at not in (item, score)]
        who = self.find(table, "trainee", "case") or headed(table) or (others if len(others) == 1 else [])
        if not who:
            problem = "There is a row for each answer, but it is not clear which column says who gave it."
            raise table.error(problem, "Name that column.", UseOption("column", "case=HEADING"))
        wide = one_row_each(table, who[0], item, score)
        self.columns = {**self.columns, "case": [*self.columns.get("case", ()), table.headings[who[0]]]}
        return wide.only([at for at, cell in enumerate(wide.header) if not (at and self.ignores(cell))])

    def require(self, table: Table, role: str, *headings: str) -> int:
        """The column that was declared to have the role, or else the one with a usual heading."""
        try:
            return (self.find(table, role) or [table.require(*headings)])[0]
        except InputError as error:
            error.ways = (UseOption("column", f"{role}=HEADING"),)
            raise

    def ignores(self, label: Cell) -> bool:
        if name_key(label.text) in self._ignored:
            self.seen.add(name_key(label.text))
        return name_key(label.text) in self._ignored

    def keeps(self, label: Cell) -> bool:
        if name_key(label.text) in self._kept:
            self.seen.add(name_key(label.text))
        return name_key(label.text) in self._kept

    def clues(self, label: Cell, usual: str, known: str = "", worded: str = "") -> Clues:
        other = LABEL if name_key(label.text) in self._others else ""
        return Clues(usual if self.keeps(label) else other, known, worded)

    def below_headings(
        self, table: Table, ids: int | None, empty: Bools, unread: Bools, notes: list[str]
    ) -> list[int]:
        """The rows after any that hold wording or units, where the rows below them hold answers."""
        below = empty[min(HEADING_ROWS, len(empty) - 1) :]
        answering = np.array([at != ids and not column.all() for at, column in enumerate(below.T)])
        top = table.rows[:HEADING_ROWS]
        exported = any(cell.text.startswith('{"ImportId"') for row in top for cell in row)
        start = 0
        for row in top if answering.any() else ():
            if not empty[start, answering].all() or unread[start, answering].mean() <= 0.5:
                break
            label, heading = row[ids or 0], table.header[ids or 0]
            again = heading_key(label.text).replace(" ", "") == heading_key(heading.text).replace(" ", "")
            numbered = any(map(str.isdigit, table.rows[-1][ids or 0].text)) > any(
                map(str.isdigit, label.text)
            )
            if (
                self.keeps(label)
                or (ids is not None and label.numeric and not exported)
                or any(cell.fault for cell in row)
            ):
                break
            if not (exported or again or label.blank or numbered or self.ignores(label)):
                question = (
                    f"Row {label.row} holds words, where the rows below hold numbers. "
                    "If it gives units or wording, leave it out. If it is someone's answers, correct them."
                )
                raise Doubt("heading row", label.text, question, row, (self.way("ignore", label),)).refusal()
            self.ignores(label)
            notes.append(f"Row {label.row} is a further row of headings")
            start += 1
        return list(range(start, len(table.rows)))

    def rows(
        self,
        labels: Sequence[Cell],
        values: Floats,
        usual: str,
        notes: list[str],
        known: Collection[str] = (),
    ) -> list[int]:
        """Which of the rows are `usual`. A name that was a column's is not taken for a row's too."""
        texts = [cell.text for cell in labels]
        said = (self._ignored | self._kept) - self.seen
        clues = [NO_CLUES] * len(labels)
        named = bool(self._ignored or self._kept or known)
        for at, text in enumerate(texts):
            if not named and text[-1:].isdigit():
                continue
            key = name_key(text)
            if key in said or (key in self._ignored and not key.isdigit()) or key in self._kept:
                self.seen.add(key)
                clues[at] = Clues(usual if key in self._kept else IGNORED)
            elif key in known:
                clues[at] = Clues(known=usual)
            elif not key[-1:].isdigit() and is_summary(text):
                clues[at] = Clues(worded=SUMMARY if is_sure_summary(text) else "", suspect=True)
        return self.settle(labels, row_roles(values, texts, clues, usual), usual, notes)

    def settle(
        self, labels: Sequence[Cell], cast: Sequence[Casting], usual: str, notes: list[str]
    ) -> list[int]:
        """The lines that are `usual`, once there is no doubt about any."""
        doubted = [(label, one) for label, one in zip(labels, cast, strict=True) if one.doubtful]
        for label, one in doubted[:1]:
            others = listing((f'"{cell.text}"' for cell, _ in doubted[1:]), 8)
            name = f'"{label.text[:60]}"' if label.text else "this line"
            question = f"It is not clear that {name} is one of the {usual}s: its numbers are {one.why}. "
            question += "Say whether to leave it out or keep it." if label.text else "Label it, or remove it."
            question += f" Also in doubt: {others}." if others else ""
            ways = (self.way("ignore", label), self.way("keep", label)) if label.text else ()
            raise Doubt(one.rule, label.text, question, [label], ways).refusal()
        notes += (
            f'"{label.text[:40]}" in {label.address} is no {usual} ({one.why or CONSTANT})'
            for label, one in zip(labels, cast, strict=True)
            if one.role not in (usual, IGNORED)
        )
        return [at for at, one in enumerate(cast) if one.role == usual]

    @staticmethod
    def way(option: str, label: Cell) -> UseOption:
        return UseOption(option, shlex.quote(label.text))

    def refuse_unseen(self) -> None:
        """Once every table is read: a misspelt name would leave its column among the items."""
        for name in sorted(self.layouts.keys() - self._tables):
            remedy = f"The tables are {listing(self._tables)}." if self._tables else None
            raise InputError(f'There is no table "{name}".', remedy, UseOption("layout"))
        headings = [heading for headings in self.columns.values() for heading in headings]
        for option, names in (
            ("ignore", self.ignore),
            ("keep", self.keep),
            ("column", headings),
            ("tab", self.tabs),
        ):
            for name in names:
                if name_key(name) not in self.seen:
                    what = "tab" if option == "tab" else "column"
                    purpose = f" to {option}" if option in ("ignore", "keep") else ""
                    raise InputError(
                        f'There is no {what} "{name}"{purpose}.', "Check its spelling.", UseOption(option)
                    )


def _refuse_long(table: Table, panel: bool) -> None:
    """Two of three columns that come in every combination once say who answered what."""
    rows = len(table.rows)
    if len(table.header) != 3 or rows < FEWEST_ANSWERS or table.file == ARRAY:
        return
    columns = [[cell.value for cell in table.column(at)] for at in range(3)]
    levels = [len(set(column)) for column in columns]
    for pair in combinations(range(3), 2):
        fewer, more = sorted(pair, key=levels.__getitem__)
        crossed = len(set(zip(columns[fewer], columns[more], strict=True))) == rows
        if crossed and levels[fewer] > 1 and levels[fewer] * levels[more] <= 1.25 * rows:
            ways = []
            for order in [(fewer, more), (more, fewer)][:: 1 if panel else -1]:
                said = zip(("case", "item", "score"), (*order, 3 - sum(pair)), strict=True)
                named = (shlex.quote(f"{role}={table.headings[at]}") for role, at in said)
                ways.append(UseOption.repeated("column", named))
            raise table.header[pair[0]].error(
                "There seems to be a row for each answer.",
                "Say which column says who answered, which names the item, and which has the answer. "
                "If the columns are items, keep one of them.",
                *ways,
                Declared.way("keep", table.header[pair[1]]),
            )


def label_key(text: str) -> str:
    """Equal for one group's name, also with a full stop after it."""
    return name_key(text).rstrip(" .,;。") or text


def taken(people: int, who: str, ids: Cell | None, lines: Sequence[str], what: str) -> str:
    """The one line that says how a table was read. It names nobody, since reports are passed round."""
    named = f' (named under "{ids.text}")' if ids and ids.text else ""
    return f"Read as {count(people, who)}{named} and {count(len(lines), what)} ({listing(lines, 6)})"
