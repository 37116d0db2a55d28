"""The list of who is expected, with the IDs that link people across sessions."""

import re
from dataclasses import dataclass, field

from calib.sheets.cells import Cell, heading_key, name_key
from calib.sheets.table import Source, Table, read_table

NAMES = ("name", "full name", "trainee name", "trainee", "rater", "candidate", "delegate", "participant")
FIRST_NAMES = ("first name", "given name", "forename")
LAST_NAMES = ("last name", "family name", "surname")
IDS = (
    *("id", "trainee id", "rater id", "candidate id", "student id", "staff id", "person id", "identifier"),
    *("id number", "registration number", "registration", "gdc number", "student number", "candidate number"),
)
INDICES = ("indices", "indexes", "index")
HEADINGS = (*NAMES, *FIRST_NAMES, *LAST_NAMES)
NAME, ID, SITS = OWN_COLUMNS = "Name", "ID", "Indices"  # as calib heads them
Row = dict[str, str]  # one person's entries, by heading


@dataclass(frozen=True)
class Person:
    name: str
    id: str | None
    indices: tuple[str, ...]  # as typed; empty where the roster names none
    cell: Cell  # of the name
    others: Row = field(default_factory=dict, compare=False)  # every further column, such as an email

    @property
    def row(self) -> Row:
        return {NAME: self.name, ID: self.id or "", SITS: ", ".join(self.indices)} | self.others


def read_roster(source: Source, content: bytes | None = None) -> list[Person]:
    """People in the order listed. Refuses a repeated name or ID, since either would merge two people."""
    table = read_table(source, prefer=("roster", "trainees"), headings=HEADINGS, content=content)
    names, ids, indices = _name_columns(table), table.find(*IDS), table.find(*INDICES)
    others, people = _further_columns(table, [*names, ids, indices]), []
    for row in table.rows:
        name = " ".join(word for at in names for word in row[at].label().split())
        if not name:
            raise row[names[0]].error("The name is missing.", "Type it, or remove the row.")
        sat = split_indices("" if indices is None else row[indices].label())
        own_id = "" if ids is None else row[ids].label()
        further = {heading: row[at].text for heading, at in others.items()}
        people.append(Person(name, own_id or None, sat, row[names[0]], further))
    _refuse_repeats(people, "name", "Add an initial to one of the names, here and on that person's sheets.")
    _refuse_repeats(people, "id", "Give each person an ID of their own.")
    return people


def split_indices(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, re.split(r"[,;+&/\n]|\band\b", text))))


def _name_columns(table: Table) -> list[int]:
    first, last = table.find(*FIRST_NAMES), table.find(*LAST_NAMES)
    if first is not None and last is not None:
        return [first, last]
    return [table.require(*NAMES)]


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
