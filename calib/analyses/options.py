"""How an analysis describes its options, once, for its command, its form, its checks and session.toml.

`calib --help` reads every analysis's options, so they import nothing slow.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import KW_ONLY, MISSING, dataclass, field, fields, replace
from typing import Annotated, Any, ClassVar, Literal, Self, dataclass_transform, get_args

from calib.errors import InputError
from calib.remedies import UseOption
from calib.wording import listing

OptionKind = Literal[
    "text",
    "number",
    "whole",
    "tick",
    "choice",
    "span",  # two numbers
    "list",  # words with commas between
    "repeated",  # words, each after a flag of its own
    "counts",  # one whole number or several
    "file",
    "session",
    "rule",  # an index's settings
    "kept",  # what the front end keeps for the user, and never asks for
]


@dataclass(frozen=True, eq=False)
class Option:
    label: str  # a noun, as errors say "The <label> cannot be"
    kind: OptionKind = "text"
    hint: str = ""
    unset: str = ""  # what leaving it out means
    choices: Mapping[str, str] = field(default_factory=dict)  # with their labels
    between: tuple[float, float] | None = None
    advice: str = ""  # for a value that is not between them
    more: bool = False  # folded away in the form
    in_form: bool = True
    setting: str = ""  # its key in session.toml, if it has one
    positional: bool = False
    metavar: str | None = None
    aliases: tuple[str, ...] = ()  # other names for its flag
    name: str = ""  # this and the default are the field's
    default: Any = None

    @property
    def required(self) -> bool:
        return self.default is MISSING

    def check(self, value: Any) -> None:
        if self.choices and value not in self.choices:
            raise self.refusal(f'"{value}"', f"Choose {listing(self.choices, last='or')}.")
        if self.between:
            (low, high), whole = self.between, self.kind != "number"
            if not low <= value <= high or (whole and value % 1):
                span = (
                    f"whole number from {low:,} to {high:,}" if whole else f"number from {low:g} to {high:g}"
                )
                raise self.refusal(f"{value:,}" if whole else f"{value:g}", self.advice or f"Give a {span}.")

    def refusal(self, value: str, advice: str) -> InputError:
        noun = self.label[0].lower() + self.label[1:].partition(" (")[0]
        return InputError(f"The {noun} cannot be {value}.", advice, UseOption(self.name))


@dataclass_transform(eq_default=False)
class Options:
    """Each field is `Annotated[its type, Option(...)]`, and is named as the public function's argument."""

    described: ClassVar[dict[str, Option]]

    def __init_subclass__(cls) -> None:
        model: Any = dataclass(cls, eq=False, repr=False)
        cls.described = {
            one.name: replace(get_args(one.type)[1], name=one.name, default=one.default)
            for one in sorted(fields(model), key=lambda one: one.kw_only is True)  # the shared ones last
        }

    @classmethod
    def among(cls, values: Mapping[str, Any]) -> Self:
        """From a function's `locals()`, or anything else that holds more than these options."""
        return cls(**{name: values[name] for name in cls.described if name in values})

    def __post_init__(self) -> None:
        for name, option in self.described.items():
            value = getattr(self, name)
            if option.kind == "counts":
                counts = sorted(set(value)) if isinstance(value, Iterable) else [value]
                for count in counts:
                    option.check(count)
                setattr(self, name, [int(count) for count in counts])
            elif value is not option.default and value is not None:
                option.check(value)


@contextmanager
def about(name: str) -> Iterator[None]:
    """Any error from this block is about that option."""
    try:
        yield
    except InputError as error:
        error.ways = error.ways or (UseOption(name),)
        raise


def declared_columns(given: Sequence[str] | Mapping[str, str | Sequence[str]]) -> dict[str, list[str]]:
    """Headings by role, from texts such as `case=Child` or from a mapping."""
    pairs = (
        given.items()
        if isinstance(given, Mapping)
        else [text.partition("=")[::2] for text in ([given] if isinstance(given, str) else given)]
    )
    columns: dict[str, list[str]] = {}
    for typed, headings in pairs:
        role = typed.strip().lower().replace("rater", "trainee")
        if role not in COLUMN_ROLES or not headings:
            remedy = f"Write a role, = and a heading. The roles are {listing(COLUMN_ROLES)}."
            raise InputError(
                f'"{typed}" does not say what a column is.', remedy, UseOption("column", "case=Child")
            )
        columns.setdefault(role, []).extend([headings.strip()] if isinstance(headings, str) else headings)
    return columns


def declared_layouts(given: Sequence[str]) -> dict[str, str]:
    """Each table's direction, from texts such as `responses=across`."""
    layouts = {}
    for text in [given] if isinstance(given, str) else given:
        table, _, direction = (part.strip() for part in text.lower().partition("="))
        if direction not in ("down", "across"):
            problem = f'"{text}" does not say how a table runs.'
            remedy = "Write its name, = and down or across."
            raise InputError(problem, remedy, UseOption("layout", "responses=across"))
        layouts[table] = direction
    return layouts


COLUMN_ROLES = ("case", "trainee", "score", "standard", "item", "round", "index", "group")
ANSWERS = "A row per respondent: an ID, then a column per item."
ABOVE_ZERO, FINITE = math.nextafter(0, 1), math.nextafter(math.inf, 0)

Missing = Annotated[
    Sequence[str | float],
    Option(
        "Entries that mean a blank",
        "repeated",
        "Such as 99 or refused.",
        more=True,
        setting="missing_codes",
        metavar="CODE",
    ),
]
Ignore = Annotated[
    Sequence[str],
    Option("Columns or rows to leave out", "repeated", more=True, setting="ignore", metavar="HEADING"),
]
Columns = Annotated[
    Sequence[str] | Mapping[str, str | Sequence[str]],
    Option(
        "What a column is",
        "repeated",
        f"Such as case=Child. The roles are {', '.join(COLUMN_ROLES)}.",
        more=True,
        setting="columns",
        metavar="ROLE=HEADING",
    ),
]
Hidden = Annotated[
    Literal["count", "skip"] | None,
    Option(
        "Hidden and struck-through values",
        "choice",
        unset="ask",
        choices={"count": "Count them", "skip": "Skip them"},
        more=True,
        setting="hidden",
    ),
]
Tabs = Annotated[
    Sequence[str],
    Option(
        "Tabs to read",
        "repeated",
        "A tab's name, or experts=Panel where one workbook holds several of the tables.",
        more=True,
        setting="tabs",
        metavar="NAME",
    ),
]
Seed = Annotated[
    int,
    Option(
        "Seed",
        "whole",
        "For the random numbers.",
        between=(0, math.inf),
        advice="Give a whole number, 0 or more.",
        more=True,
    ),
]
Workers = Annotated[
    int | None,
    Option(
        "Number of workers",
        "whole",
        unset="all cores",
        between=(1, math.inf),
        advice="Give 1 or more.",
        in_form=False,
    ),
]
Dask = Annotated[str | None, Option("Dask scheduler to send the work to", metavar="ADDRESS", in_form=False)]


class TableOptions(Options):
    """How the tables of an analysis are to be read."""

    _: KW_ONLY
    ignore: Ignore = ()
    keep: Annotated[
        Sequence[str],
        Option(
            "Columns or rows to keep",
            "repeated",
            "Items, people or bins, whatever their numbers look like.",
            more=True,
            setting="keep",
            metavar="HEADING",
        ),
    ] = ()
    column: Columns = ()
    hidden: Hidden = None
    tab: Tabs = ()
    layout: Annotated[
        Sequence[str],
        Option(
            "Direction of a table",
            "repeated",
            "Such as responses=across, where each respondent has a column and not a row.",
            more=True,
            setting="layouts",
            metavar="TABLE=down|across",
        ),
    ] = ()


class AnswerOptions(TableOptions):
    """The same, where one of the tables holds respondents' answers."""

    _: KW_ONLY
    categories: Annotated[
        Sequence[str | float],
        Option(
            "Answers in words",
            "list",
            "From lowest to highest, such as never, often, always.",
            more=True,
            setting="categories",
        ),
    ] = ()
    missing: Missing = ()
