"""One sheet while it is being read: the user's hints, and the account of what was read and ignored."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from calib.errors import InputError
from calib.sheets.cells import Cell, column_letters, name_key
from calib.sheets.entries import SheetHint, SheetReading
from calib.sheets.grids import Sheet
from calib.sheets.scores.labels import Vocabulary, standard_strength

LONGEST_QUOTE = 40
MOST_LISTED = 30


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

    def setting(self, assignment: str) -> str:
        """The end of a remedy that names the setting which settles a doubt."""
        if self.any_index is not None:
            return "keep only the case IDs and the ratings in the table."
        return f'set {assignment} under [sheet."{self.key}"] in session.toml.'

    def leave_out(self) -> str:
        """The end of a remedy that says how to skip the sheet."""
        if self.any_index is not None:
            return "remove the sheet."
        name, file = self.sheet.name, self.sheet.file
        tab = f', or set ignore = ["{name}"] under [sheet."{file}"]' if name else ""
        return f"if it holds no scores, list the file under ignore in session.toml{tab}."

    def unknown_index(self, name: str, cell: Cell | None = None) -> InputError:
        known = ", ".join(index.name for index in self.vocabulary.indices)
        table = name if name.isascii() and name.isalnum() else f'"{name}"'
        problem = f'There are scores for "{name}", which is not an index that calib knows ({known}).'
        remedy = (
            f"If it is an index, add [index.{table}] to session.toml. If the scores are for a known index, "
            + self.setting('index = "NAME"')
            + f" Or {self.leave_out()}"
        )
        parts = [i.name for i in self.vocabulary.indices if name_key(i.name).startswith(f"{name_key(name)} ")]
        if parts[1:]:  # IOTN
            problem = f'"{name}" could be {" or ".join(parts)}.'
            remedy = "Write which in its place, or " + self.setting(f'index = "{parts[0]}"')
        return cell.error(problem, remedy) if cell else self.sheet.error(problem, remedy)

    def reading(self) -> SheetReading:
        layout = "; ".join(dict.fromkeys(self.layouts))
        read, ignored = (tuple(dict.fromkeys(lines)) for lines in (self.read, self.ignored))
        return SheetReading(self.sheet.file, self.sheet.name, layout, read, ignored)


def listed(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    more = len(distinct) - MOST_LISTED
    return ", ".join(distinct[:MOST_LISTED]) + (f" and {more:,} more" if more > 0 else "")
