"""The rows of a roster that are no people."""

import re
from collections.abc import Iterator

from calib.sheets.cells import Cell
from calib.sheets.declared import Declared
from calib.sheets.roles.doubts import Doubt
from calib.sheets.summaries import is_sure_summary
from calib.sheets.table import Table

NOTE = re.compile(r"[:=：。]|^[*#(]|^(\S+ ){3,}\S{4,}[.!]$")
NAME_WITH_COLON = re.compile(r"\w\D*: \D+")


def without_notes(table: Table, names: list[int], declared: Declared) -> list[list[Cell]]:
    """A row such as Total is no person. One that counts the others, or reads like a note, is asked about."""
    texts = [" ".join([row[at].text for at in names]).strip() for row in table.rows]
    totals, people = set(_totals(table, texts)), []
    for at, (row, text) in enumerate(zip(table.rows, texts, strict=True)):
        if declared.ignore and declared.ignores(row[names[0]]._replace(value=text)):
            continue
        summary = is_sure_summary(text.rstrip("0123456789"))
        note = is_note(text) and not any("@" in cell.text for n, cell in enumerate(row) if n not in names)
        if summary or at in totals or note:
            label = row[names[0]]._replace(value=text)
            if summary and not declared.keeps(label):
                continue
            if not declared.keeps(label):
                question = f'"{text[:60]}" looks like a total or a note. If it is no person, remove the row.'
                ways = declared.way("ignore", label), declared.way("keep", label)
                raise Doubt("no person", text, question, [label], ways).refusal()
        people.append(row)
    return people


def is_note(text: str) -> bool:
    """What starts like a formula is only text, and a few capitalised words are a name, colon or none."""
    words = text.split()
    capitalised = all(word[0].isupper() and not word.isupper() for word in words)
    if text.startswith("=") or (capitalised and len(words) < 5 and NAME_WITH_COLON.fullmatch(text)):
        return False
    return bool(NOTE.search(text)) or len(words) > 7


def _totals(table: Table, names: list[str]) -> Iterator[int]:
    """Those of the last rows that count the rows above, or add up a column."""
    for at in range(max(len(names) - 3, 2), len(names)):
        if str(at) in re.findall(r"\d+", names[at]) and not re.search(r"\d", names[0]):
            yield at
        for column, cell in enumerate(table.rows[at]):
            if cell.numeric:
                above = [row[column].number() or 0 for row in table.rows[:at] if row[column].numeric]
                adds_up = len(list(filter(None, above))) > 2 and cell.number() == sum(above)
                if adds_up or (not above and cell.number() == at):
                    yield at
