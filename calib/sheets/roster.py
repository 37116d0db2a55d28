"""The list of who is expected, with the IDs that link people across sessions."""

import json
import re
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

from calib.errors import InputError
from calib.remedies import UseOption, UseSetting, Way
from calib.sheets.cells import Cell, heading_key, name_key
from calib.sheets.declared import Declared
from calib.sheets.roles.doubts import Doubt
from calib.sheets.roster_notes import is_note, without_notes
from calib.sheets.table import Source, Table, read_table

NAMES = ("name", "full name", "trainee name", "trainee", "rater", "candidate", "delegate", "participant")
FIRST_NAMES = ("first name", "given name", "forename")
LAST_NAMES = ("last name", "family name", "surname")
IDS = (
    *("id", "trainee id", "rater id", "candidate id", "student id", "staff id", "person id", "identifier"),
    *("id number", "registration number", "registration", "gdc number", "student number", "candidate number"),
)
INDICES = ("indices", "indexes", "index")
GROUPS = ("group", "site", "centre", "center")
DATES = ("date",)
EMAILS = ("email", "e mail", "email address", "e mail address")
ORGANISATIONS = ("organisation", "organization")
HEADINGS = (*NAMES, *FIRST_NAMES, *LAST_NAMES)
NAME, ID, SITS = OWN_COLUMNS = "Name", "ID", "Indices"  # as calib heads them
SETTINGS = {
    "ignore": ("ignore", "[{}]"),
    "keep": ("trainees", "[{}]"),
    "hidden": ("hidden", "{}"),
    "column": ("columns", "{{ trainee = [{}] }}"),
}
Row = dict[str, str]  # one person's entries, by heading


@dataclass(frozen=True)
class Person:
    name: str
    id: str | None
    indices: tuple[str, ...]  # as typed; empty where the roster names none
    cell: Cell  # of the name
    further: dict[str, Cell] = field(default_factory=dict, compare=False)  # every other column, by heading

    def under(self, headings: tuple[str, ...]) -> Cell:
        """Their cell under the first of these headings that the roster has, or else a blank."""
        cells = {heading_key(heading): cell for heading, cell in self.further.items()}
        return next((cells[key] for key in headings if key in cells), self.cell._replace(value=None))

    @property
    def email(self) -> str | None:
        return self.under(EMAILS).text or None

    @property
    def organisation(self) -> str | None:
        return self.under(ORGANISATIONS).text or None

    @property
    def others(self) -> Row:
        return {heading: cell.text for heading, cell in self.further.items()}

    @property
    def row(self) -> Row:
        return {NAME: self.name, ID: self.id or "", SITS: ", ".join(self.indices)} | self.others


def read_roster(
    source: Source,
    content: bytes | None = None,
    said: Mapping[str, Any] | None = None,
    spelt: Callable[[UseOption, str], Way | None] | None = None,
) -> list[Person]:
    """People in the order listed. Refuses a repeated name or ID, since either would merge two people.

    `said` is what the session's settings say of the file: its `columns`, `ignore`, `trainees` and `hidden`.
    `spelt` says how an answer is given, where that is not in the settings.
    """
    said = said or {}
    declared = Declared(
        said.get("ignore", ()), said.get("trainees", ()), said.get("columns", {}), said.get("hidden")
    )
    headings = (*HEADINGS, *declared.columns.get("trainee", ()))
    try:
        table = read_table(
            source,
            prefer=("roster", "trainees"),
            headings=headings,
            content=content,
            hidden="skip" if said.get("sealed") else declared.hidden,
            is_entry=lambda text: not said.get("sealed") and not is_note(text),
        )
        for heading in chain(*declared.columns.values()):
            if name_key(heading) not in map(name_key, table.headings):
                raise table.error(f'There is no column "{heading}".', "Check its spelling.")
        if not said.get("sealed"):
            table = _shown(table, declared)
        return _people(
            table.only([at for at, cell in enumerate(table.header) if not declared.ignores(cell)]),
            declared,
            bool(said.get("sealed")),
        )
    except InputError as error:
        asked = (way for way in error.ways if isinstance(way, UseOption) and way.name != "tab")
        error.ways = tuple(filter(None, ((spelt or _as_setting)(way, error.file or "") for way in asked)))
        raise


def _shown(table: Table, declared: Declared) -> Table:
    """A hidden column of addresses changes nobody's place on the list, so it is not asked about."""
    read = {
        *HEADINGS,
        *IDS,
        *INDICES,
        *(heading_key(one) for own in declared.columns.values() for one in own),
    }
    hidden = [
        at for at, cell in enumerate(table.header) if cell.concealed and heading_key(cell.text) not in read
    ]
    if hidden:
        header, *rows = (
            [c._replace(concealed="") if at in hidden else c for at, c in enumerate(row)]
            for row in (table.header, *table.rows)
        )
        table = replace(table, header=header, rows=rows)
    return declared.shown(table)


def _as_setting(way: UseOption, file: str) -> Way:
    typed = [json.dumps(word, ensure_ascii=False) for word in shlex.split(way.example)]
    key, form = SETTINGS[way.name]
    return UseSetting(key, form.format(", ".join(typed)), ("sheet", file))


def _people(table: Table, declared: Declared, sealed: bool) -> list[Person]:
    names = declared.find(table, "trainee") or _name_columns(table, sealed)
    ids = (*declared.find(table, "case"), table.find(*IDS))[0]
    indices = (*declared.find(table, "index"), table.find(*INDICES))[0]
    others, people = _further_columns(table, [*names, ids, indices]), []
    for row in table.rows if sealed else without_notes(table, names, declared):
        name = " ".join(word for at in names for word in row[at].label().split())
        if not name:
            raise row[names[0]].error("The name is missing.", "Type it, or remove the row.")
        sat = split_indices("" if indices is None else row[indices].label())
        own_id = "" if ids is None else row[ids].label()
        further = {heading: row[at] for heading, at in others.items()}
        people.append(Person(name, own_id or None, sat, row[names[0]], further))
    _refuse_repeats(people, "name", "Add an initial to one of the names, here and on that person's sheets.")
    _refuse_repeats(people, "id", "Give each person an ID of their own.")
    return people


def split_indices(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, re.split(r"[,;+&/\n]|\band\b", text))))


def _name_columns(table: Table, sealed: bool) -> list[int]:
    """Where several columns could give the names, they must agree. A column of codes such as P01 cannot."""
    first, last = table.find(*FIRST_NAMES), table.find(*LAST_NAMES)
    whole = [[at] for heading in NAMES if (at := table.find(heading)) is not None]
    parts = [at for at in (first, last) if at is not None]
    # Beside a first name, a column headed Name often holds the surname.
    choices = [parts, *whole] if parts[1:] else [*whole, *(parts + one for one in whole[:1] if parts)]
    if not choices:
        raise _which_names(table)
    if not (sealed or choices[1:]):
        choices += _with_given_names(table, choices[0][0])
    if sealed or not choices[1:]:
        return choices[0]
    words = [
        [set(heading_key(" ".join(row[at].text for at in one)).split()) for row in table.rows]
        for one in choices
    ]
    worded = [
        at for at, own in enumerate(words) if any(name and "".join(name).isalpha() for name in own)
    ] or [0]
    for other in worded[1:]:
        for row, one, two in zip(table.rows, words[worded[0]], words[other], strict=True):
            if two and one != two:
                both = choices[worded[0]], choices[other]
                typed = [" ".join(row[at].text for at in columns) for columns in both]
                question = f'The name could be "{typed[0]}" or "{typed[1]}". Say which, or remove a column.'
                ways = tuple(
                    UseOption("column", shlex.join(table.headings[at] for at in own)) for own in both
                )
                raise Doubt("two names", typed[1], question, [row[both[1][0]]], ways).refusal()
    return choices[worded[0]]


def _with_given_names(table: Table, names: int) -> list[list[int]]:
    """`Name` may hold surnames, if they are single words and an unknown neighbour holds a word for each."""

    def single_words(at: int) -> bool:
        texts = [row[at].text for row in table.rows]
        single = [text for text in texts if re.fullmatch(r"[^\W\d]{2,}(-[^\W\d]+)?", text)]
        return len(set(single)) >= max(0.7 * len(texts), 2)

    known = {*IDS, *INDICES, *GROUPS, *EMAILS, *ORGANISATIONS}
    beside = [at for at in (names - 1, names + 1) if 0 <= at < len(table.header) and single_words(names)]
    return [[at, names] for at in beside if heading_key(table.headings[at]) not in known and single_words(at)]


def _which_names(table: Table) -> InputError:
    """The first row may be a person, and other columns IDs or indices, so the names are never guessed."""
    first = zip(table.headings, next(iter(table.rows), ()), strict=False)
    worded = [heading for heading, cell in first if heading and re.fullmatch(r"[^@\d]+", cell.text)]
    choices = [[one] for one in worded[:3]] + [worded[:2]] * bool(worded[1:]) or [["HEADING"]]
    return table.error(
        f'No column is headed "name". The headings are: {", ".join(table.headings[:12])}.',
        "Say which column holds the names. If the first row is a person, add a row of headings above it.",
        *(UseOption("column", shlex.join(own)) for own in choices),
    )


def _further_columns(table: Table, used: list[int | None]) -> dict[str, int]:
    """Each under a heading of its own, so that none is lost when the roster is written again."""
    columns: dict[str, int] = {}
    for at, cell in enumerate(table.header):
        if at not in used:
            taken = heading_key(cell.text) in map(heading_key, ["", *OWN_COLUMNS, *columns])
            columns[f"{cell.text or 'Column'} {cell.column}" if taken else cell.text] = at
    return columns


def _refuse_repeats(people: list[Person], what: str, remedy: str) -> None:
    seen: dict[str, int] = {}
    for place, person in enumerate(people, 1):
        value = getattr(person, what)
        if value and (first := seen.setdefault(name_key(value), place)) != place:
            problem = (
                f'The {what} "{value}" is given twice, as number {first} and number {place} of the list.'
            )
            raise person.cell.error(problem, remedy)
