"""The ways in which a user can put something right, as data.

A message is whole without them, and names no flag, command or setting, so any page or PDF can show it.
A terminal spells them out through `with_directions`. The web app marks the field or links to the page.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, Self

Step = Literal["check", "log", "correct", "exclude", "rule", "undo", "restore", "run", "verify", "key", "irt"]
COMMANDS: dict[Step, str] = {
    "check": "check SESSION",
    "log": "log SESSION",
    "correct": "amend",
    "exclude": "amend SESSION --exclude {}",
    "rule": "decide",
    "undo": "amend SESSION --undo {} --by NAME --reason TEXT",
    "restore": "amend SESSION --restore-log --by NAME --reason TEXT",
    "run": "run SESSION",
    "verify": "verify",
    "key": "key {}",
    "irt": "irt RESPONSES --save BANK",
}


@dataclass(frozen=True)
class UseOption:
    """An option of the job at hand, by its name in Python and in the web form."""

    name: str
    example: str = ""

    @classmethod
    def repeated(cls, name: str, examples: Iterable[str]) -> Self:
        return cls(name, f" {cls(name)} ".join(examples))

    def __str__(self) -> str:
        return f"--{self.name.replace('_', '-')} {self.example}".strip()


@dataclass(frozen=True)
class UseSetting:
    """A key of session.toml. With no key, the table itself."""

    key: str
    example: str = ""  # as TOML
    table: tuple[str, ...] = ()  # such as ("index", "PAR")

    def __str__(self) -> str:
        table = ".".join([*self.table[:1], *(f'"{name}"' for name in self.table[1:])])
        setting = f"{self.key} = {self.example}" if self.example else self.key
        return f"{' under '.join(filter(None, [setting, table and f'[{table}]']))} in session.toml"


@dataclass(frozen=True)
class TakeStep:
    """Another job."""

    step: Step
    subject: str = ""  # the entry or case that it is about

    def __str__(self) -> str:
        return f"`calib {COMMANDS[self.step].format(self.subject).strip()}`"


Way = UseOption | UseSetting | TakeStep


class Notice(str):
    """A sentence for the user that is no error, with the ways to act on it."""

    ways: tuple[Way, ...]

    def __new__(cls, text: str, *ways: Way) -> Self:
        notice = super().__new__(cls, text)
        notice.ways = ways
        return notice


def with_directions(text: str, ways: Iterable[Way] = ()) -> str:
    """For a terminal or a program. A notice brings its own ways."""
    named = " or ".join(map(str, text.ways if isinstance(text, Notice) else ways))
    return f"{text} Use {named}." if named else text
