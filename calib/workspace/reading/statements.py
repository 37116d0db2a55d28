"""One thing that a user says about a file, whether by choosing a role or by answering a question."""

import shlex
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from calib.remedies import UseOption, UseSetting, Way
from calib.sheets.cells import name_key
from calib.wording import listing

Said = dict[str, Any]  # declarations, keyed as in a sheet's table of the settings
FOUND, COLUMNS = "found", "columns."
WHOLE_FILE, READ_FILE = "file", "read"  # the settings leave a file out, or no longer do
LISTS = ("ignore", "trainees", "cases", "keep")
SINGLES = ("layout", "hidden", "index", "trainee", "tab")
PLACEHOLDERS = {"", "NAME", "HEADING", "TAB"}  # in a way that shows only the form of an answer
WORDS = {
    "ignore": "Leave out {}",
    WHOLE_FILE: "Do not read {}",
    "keep": "Keep {}",
    "trainees": "Keep {}",
    "cases": "Keep {} as a case",
    "standard": "Take {} as the standard",
    "trainee": "The scores belong to {}",
    "index": "The scores are for {}",
    "tab": "Read the tab {}",
    "columns.trainee": "Take the names from {}",
    "columns.score": "Take the scores from {}",
    "hidden count": "Count them",
    "hidden skip": "Skip them",
    "layout cases-down": "Each row is a case",
    "layout cases-across": "Each column is a case",
    "layout counts": "They are counts",
}


class RoleStatement(NamedTuple):
    key: str  # a declaration, such as "ignore" or "columns.case"; FOUND takes one back
    values: tuple[str, ...]  # headings, names or a choice
    sheet: str = ""  # in a session, the file or "file!tab" that it is about

    @property
    def words(self) -> str:
        quoted = listing((f"“{value[:40]}”" for value in self.values), 4)
        usual = f"Take {{}} as the {self.key.removeprefix(COLUMNS)}"
        return WORDS.get(" ".join([self.key, *self.values]), WORDS.get(self.key, usual)).format(quoted)


class Answer(NamedTuple):
    statements: tuple[RoleStatement, ...]
    words: str


def declared_as(said: Mapping[str, Any], label: str) -> str:
    """The key under which this heading is declared, if any."""
    lists = {key: said.get(key) or () for key in LISTS} | {"standard": [said.get("standard") or ""]}
    lists |= {COLUMNS + role: headings for role, headings in said.get("columns", {}).items()}
    return next((key for key, labels in lists.items() if name_key(label) in map(name_key, labels)), "")


def without(said: Mapping[str, Any], labels: Iterable[str]) -> Said:
    gone = set(map(name_key, labels))

    def others(several: Iterable[str]) -> list[str]:
        return [one for one in several if name_key(one) not in gone]

    columns = {role: others(headings) for role, headings in said.get("columns", {}).items()}
    left = {**said, **{key: others(said.get(key) or ()) for key in LISTS}}
    left["columns"] = {role: headings for role, headings in columns.items() if headings}
    left["standard"] = next(iter(others([said.get("standard") or ""])), None)
    return {key: value for key, value in left.items() if value}


def stated(said: Mapping[str, Any], statement: RoleStatement) -> Said:
    """A heading has one role, so a new one replaces the old."""
    key, values, _ = statement
    if key in SINGLES:
        return {**said, key: next(iter(values), None)}
    left = without(said, values)
    if key == "standard":
        return without(left, left.get("columns", {}).get("standard", ())) | {key: values[0]}
    if key.startswith(COLUMNS):
        columns, role = left.get("columns", {}), key.removeprefix(COLUMNS)
        earlier = columns.get(role, []) if role in ("score", "item", "group") else []
        return left | {"columns": columns | {role: [*earlier, *values]}}
    return left if key == FOUND else left | {key: [*left.get(key, ()), *values]}


def answers(ways: Sequence[Way], indices: Sequence[str] = ()) -> list[Answer]:
    """Those ways out that need no typing. `indices` are offered where any index would do."""
    offered: list[tuple[RoleStatement, ...]] = []
    for own in filter(None, map(_statements, ways)):
        if own[0][:2] == ("index", ("NAME",)):
            offered += [(own[0]._replace(values=(name,)),) for name in indices]
        elif all(one.values and PLACEHOLDERS.isdisjoint(one.values) and one.sheet != "FILE" for one in own):
            offered.append(tuple(own))
    return [Answer(own, ". ".join(one.words for one in own)) for own in dict.fromkeys(offered)]


def _statements(way: Way) -> list[RoleStatement]:
    match way:
        case UseSetting("ignore", example, ()) if example:
            return [RoleStatement(WHOLE_FILE, _several(tomllib.loads(f"x = {example}")["x"]))]
        case UseSetting(key, example, ("sheet", sheet)) if example:
            value = tomllib.loads(f"x = {example}")["x"]
            said = {COLUMNS + role: own for role, own in value.items()} if key == "columns" else {key: value}
            return [RoleStatement(name, _several(own), sheet) for name, own in said.items()]
        case UseOption("column", example):
            pairs = [text.partition("=")[::2] for text in shlex.split(example) if "=" in text]
            return [
                RoleStatement(COLUMNS + role, tuple(heading for own, heading in pairs if own == role))
                for role in dict(pairs)
            ]
        case UseOption("raters" | "cases" as name, example) if example:
            names = shlex.split(example)[0].split(",")
            return [RoleStatement("cases" if name == "cases" else "trainees", tuple(names))]
        case UseOption(name, example) if name in (*LISTS, *SINGLES, "standard"):
            return [RoleStatement(name, tuple(shlex.split(example)))]
    return []


def _several(value: str | list[str]) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(value)
