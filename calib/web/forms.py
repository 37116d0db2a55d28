"""Fields: reading what was typed, showing it again, and finding the one that an error is about."""

import csv
import datetime
import re
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any

from flask import g, request

from calib.errors import InputError
from calib.remedies import UseOption, Way
from calib.sheets.cells import parse_number
from calib.workspace.uploads import Upload

LOOK = "look"  # a button that shows the form again, with its files as they would be read, and does nothing
WAS = "was."  # before a field's name: what it showed when the page was made
PERCENTAGE, PROPORTION = "(%)", "(0 to 1)"  # how the label of a share ends
NARROW = 22  # letters


class FieldError(InputError):
    def __init__(self, name: str, problem: str, remedy: str | None = None, *ways: Way) -> None:
        super().__init__(problem, remedy, *ways)
        self.field = name


@contextmanager
def at_field(name: str) -> Iterator[None]:
    """Show any error from this block at that field. If it holds settings as text, their keys are named."""
    try:
        yield
    except InputError as error:
        raise FieldError(
            name, f"{'.'.join(error.setting)}: " * bool(error.setting) + error.message, None, *error.ways
        ) from error


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    kind: str = "text"  # one of READERS; or long, people, choice, options, tick, file, upload or uploads
    hint: str = ""
    choices: Mapping[str, str] = field(default_factory=dict)
    default: str = ""
    required: bool = False
    more: bool = False  # folded away at first

    def under(self, prefix: str) -> "Field":
        return replace(self, name=f"{prefix}.{self.name}") if prefix else self

    @staticmethod
    def named(choices: Iterable[object]) -> dict[str, str]:
        return {str(choice): str(choice) for choice in choices}

    @staticmethod
    def listed(choices: Iterable[object] | Mapping[str, str]) -> dict[str, str]:
        """For a list that starts unchosen, unless it has one entry."""
        named = dict(choices) if isinstance(choices, Mapping) else Field.named(choices)
        return named if len(named) == 1 else {"": "Choose…"} | named

    def read(self) -> Any:
        """None if it was left empty."""
        text = typed(self.name)
        if self.kind == "tick":
            return bool(text)
        if not text and self.required:
            raise FieldError(self.name, "This is needed.")
        if text and self.choices and text not in self.choices:
            raise FieldError(self.name, "Choose one from the list.")
        reader, advice = READERS.get(self.kind, (str, ""))
        try:
            if text and self.kind == "number" and self.label.endswith((PERCENTAGE, PROPORTION)):
                return self._share(text)
            return reader(text) if text else None
        except ValueError:
            raise FieldError(self.name, f'"{text[:60]}" cannot be used.', advice) from None

    def _share(self, text: str) -> float:
        """Percentages and proportions stand side by side in a rule, so either may be typed with the sign."""
        number = _number(text.removesuffix("%").strip())
        return round(number / 100, 12) if text.endswith("%") and self.label.endswith(PROPORTION) else number

    @property
    def wide(self) -> bool:
        """A list of choices whose words would not fit a narrow column."""
        return self.kind == "choice" and any(len(words) > NARROW for words in self.choices.values())

    def shown(self, value: Any) -> str:
        if isinstance(value, dict):
            return "\n".join(f"{name}: {' '.join(text.split())}" for name, text in value.items())
        if isinstance(value, list | tuple):
            texts = ('"{}"'.format(t.replace('"', '""')) if "," in t else t for t in map(self.shown, value))
            return (" to " if self.kind == "span" else ", ").join(texts)
        if isinstance(value, bool) or value is None:
            return "on" if value else ""
        return f"{value:.15g}" if isinstance(value, float) else str(value)


def typed(name: str) -> str:
    return request.values.get(name, "").replace("\r\n", "\n").strip()


def posted() -> dict[str, str]:
    """The form to show again."""
    return request.form.to_dict() | g.get("posted", {})


def remember(**values: str) -> None:
    """Add to the form that is shown again. A browser forgets a chosen file, so the view must not."""
    g.posted = g.get("posted", {}) | values


def read(fields: Iterable[Field], prefix: str = "", *, changed: bool = False) -> dict[str, Any]:
    """With `changed`, only what the user altered, so that a form left open cannot undo another's work."""
    named = {one.name: one.under(prefix) for one in fields}
    return {
        key: one.read()
        for key, one in named.items()
        if not changed or typed(one.name) != typed(WAS + one.name)
    }


def given(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def uploads(name: str) -> list[Upload]:
    return [Upload(file.filename, file.read()) for file in request.files.getlist(name) if file.filename]


def _number(text: str) -> float:
    number = parse_number(text)
    if number is None:
        raise ValueError(text)
    return int(number) if number.is_integer() and abs(number) < 1e15 else number


def _span(text: str) -> list[float]:
    low, high = re.split(r"\s*to\s*|(?<=\d)(?:-|\s+-\s+|\s*–\s*)|,\s+|\s+", text)
    return [_number(low), _number(high)]


def words(text: str) -> list[str]:
    return [word.strip() for word in re.split(r"[,\n]", text) if word.strip()]


def entries(text: str) -> list[str]:
    """As `words`, but quotation marks keep a comma inside an entry."""
    rows = csv.reader(text.splitlines(), skipinitialspace=True)
    return [entry.strip() for row in rows for entry in row if entry.strip()]


def conditions(text: str) -> list[str]:
    """Such as `role=specialist,fellow, years>=5`: a comma parts them only where another one follows."""
    return [part.strip() for part in re.split(r"[,;\n](?=[^,;\n]*[=<>])", text) if part.strip(", ")]


def _named_lines(text: str) -> dict[str, str]:
    pairs = [[part.strip() for part in line.split(":", 1)] for line in text.splitlines() if line.strip()]
    named = dict(pairs)
    if len(named) < len(pairs) or not all(map(all, pairs)):
        raise ValueError(text)
    return named


READERS: dict[str, tuple[Callable[[str], Any], str]] = {
    "number": (_number, "Give a number, such as 12 or 1.5."),
    "whole": (int, "Give a whole number."),
    "date": (datetime.date.fromisoformat, "Write it as 2027-03-12."),
    "span": (_span, "Give two numbers, such as 0 to 15."),
    "list": (entries, ""),
    "repeated": (entries, ""),
    "conditions": (conditions, ""),
    "named": (_named_lines, "Give each name once, on a line of its own, with a colon and then the words."),
}


def blamed(error: InputError) -> str | None:
    """The field that an error is about: its option or setting, or else the one with its file or value."""
    if isinstance(error, FieldError):
        return error.field
    if option := next((way for way in error.ways if isinstance(way, UseOption)), None):
        return option.name
    fields = {name: text.strip() for name, text in posted().items() if not name.startswith((WAS, "form"))}
    fields |= {name: file.filename or "" for name, file in request.files.items()}
    if error.setting:
        return next((name for name in fields if _gives(name, error.setting)), None)
    by_file = [name for name, text in fields.items() if text and PurePosixPath(text).name == error.file]
    by_value = [name for name, text in fields.items() if text and text == error.value]
    return next((names[0] for names in (by_file, by_value) if len(names) == 1), None)


def _gives(field: str, setting: tuple[str, ...]) -> bool:
    """A rule's fields start with its index's name, or with a slot whose own field gives that."""
    slot, _, key = field.rpartition(".")
    return key == setting[-1] and (not slot or not {slot, typed(f"{slot}.name")}.isdisjoint(setting[1:-1]))


class Forms:
    """What the templates ask about the form that they are drawing."""

    def begin(self, form: str) -> str:
        """Returns a value by which a second click on the same form is known."""
        g.form = form
        return secrets.token_hex(8)

    def id(self, name: str) -> str:
        return re.sub(r"[^A-Za-z0-9]", lambda match: f"_{ord(match[0]):x}", f"{g.get('form')} {name}")

    def failed(self, form: str | None = None) -> bool:
        return ("error" in g or LOOK in request.form) and posted().get("form") == (form or g.get("form"))

    def value(self, name: str, otherwise: str) -> str:
        return posted().get(name, "") if self.failed() else otherwise

    def unfolds(self, fields: Iterable[Field], prefix: str) -> bool:
        """Folded fields are shown if one of them is at fault, or was given in the address."""
        names = [one.under(prefix).name for one in fields]
        return (self.failed() and g.get("blamed") in names) or any(map(request.args.get, names))

    def take_error(self, name: str | None = None) -> InputError | None:
        """The error is shown once: at its field if that is drawn, or else at its form."""
        return self.take_any() if self.failed() and name in (None, g.get("blamed")) else None

    def take_any(self) -> InputError | None:
        shown, g.error_shown = g.get("error_shown"), True
        return None if shown else g.get("error")
