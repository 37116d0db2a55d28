"""session.toml: what it may hold, and what to say when it holds something else."""

import datetime
import difflib
import tomllib
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from calib.errors import InputError
from calib.remedies import UseSetting
from calib.session.analysis_settings import InstrumentSettings, PriorsSettings
from calib.session.asking.declarations import SheetSettings
from calib.session.indices import Component, Count, Index, ItemRule, Label, Positive, Strict, built_in_tables
from calib.session.protocols import thresholds_asked
from calib.session.rule.method import EARLIER_DEFAULTS, METHOD_VERSION
from calib.session.rule.requirements import CRITERIA
from calib.sheets.cells import heading_key

SETTINGS_FILE = "session.toml"
SHARED_WITH_INDICES = ("allow_missing", "missing_codes")
AtLeastOne = Annotated[Count, Field(ge=1)]


class Resit(Strict):
    of: str  # the earlier session's title
    session: str  # and its id
    same_cases: bool = True
    attempts: dict[str, AtLeastOne] = Field(default_factory=dict)


class Statement(Strict):
    """What only the trainer knows, for the reporting checklists."""

    raters: str | None = None
    cases: str | None = None
    standard: str | None = None
    procedure: str | None = None
    blinding: str | None = None
    sample_size: str | None = None
    sampling: str | None = None
    background: str | None = None
    tolerance: str | None = None


class Settings(Strict):
    format: Literal[1] = 1
    method_version: Annotated[AtLeastOne, Field(le=METHOD_VERSION)] = METHOD_VERSION
    id: Label | None = None
    title: Label | None = None
    date: datetime.date | None = None
    trainer: str | None = None
    issuer: str | None = None
    logo: str | None = None
    valid_months: Annotated[AtLeastOne, Field(le=1200)] | None = None
    signature: str | None = None
    hours: Annotated[Positive, Field(le=1000)] | None = None
    practice: bool = False
    share_standard: bool = False
    next_steps: str | None = None
    roster: str | None = None
    ignore: tuple[str, ...] = ()
    short_test: bool = False
    allow_missing: Count = 0
    missing_codes: tuple[Label, ...] = ()
    names: dict[str, str] = Field(default_factory=dict)
    index: dict[str, Index] = Field(default_factory=dict)
    sheet: dict[str, SheetSettings] = Field(default_factory=dict)
    resit: Resit | None = None
    instrument: InstrumentSettings | None = None
    priors: PriorsSettings | None = None
    statement: Statement = Statement()

    @model_validator(mode="before")
    @classmethod
    def _fill_in_indices(cls, given: Any) -> Any:
        """A table for a built-in index changes only the keys that it gives."""
        if not isinstance(given, dict) or not isinstance(given.get("index"), dict):
            return given
        filled: dict[str, Any] = {}
        for typed, table in given["index"].items():
            name = built_in_name(typed) or typed
            if heading_key(name) in map(heading_key, filled):
                raise ValueError(f"The index {name} has two tables")
            if heading_key(name) == "iotn" and isinstance(table, dict) and "categories" not in table:
                raise ValueError('IOTN is two indices. Write [index."IOTN DHC"] and [index."IOTN AC"]')
            filled[name] = _inherited(name, given, table) | table if isinstance(table, dict) else table
        return given | {"index": filled}

    @property
    def shows_standard(self) -> bool:
        return self.practice or self.share_standard

    def known_indices(self) -> dict[str, Index]:
        """Those that the settings name, then the other built-in ones."""
        shared = {key: getattr(self, key) for key in (*SHARED_WITH_INDICES, "method_version", "short_test")}
        others = (name for name in built_in_tables() if name not in self.index)
        return self.index | {name: Index.model_validate(_inherited(name, shared, {})) for name in others}

    def named_files(self) -> list[str]:
        """Files that the settings use for something other than scores."""
        names = [self.logo, self.signature, self.roster]
        if self.instrument:
            names += [self.instrument.responses, self.instrument.experts, self.instrument.domains]
        if self.priors:
            names += [self.priors.answers, self.priors.earlier]
        return [name for name in names if name]


def built_in_name(typed: str) -> str | None:
    for name, table in built_in_tables().items():
        if heading_key(typed) in map(heading_key, [name, *table["aliases"]]):
            return name
    return None


def _inherited(name: str, settings: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    earlier = next((own for at, own in EARLIER_DEFAULTS.items() if at == settings.get("method_version")), {})
    shared = {key: settings[key] for key in SHARED_WITH_INDICES if key in settings}
    table = earlier | built_in_tables().get(name, {}) | shared
    measured = not (table | dict(own)).get("categories")
    return table | ({"short_test": True} if measured and settings.get("short_test") is True else {})


def parse_settings(content: bytes, method_version: int = METHOD_VERSION) -> Settings:
    """`method_version` holds unless the file gives its own."""
    try:
        tables = tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise InputError("The file is not UTF-8 text.", "Save it as UTF-8.", file=SETTINGS_FILE) from error
    except tomllib.TOMLDecodeError as error:
        remedy = 'Put text and names with spaces in straight quotes: [index."IOTN AC"]. Dates are 2027-03-12.'
        remedy += " In the name of a file, write / for \\." if b"\\" in content else ""
        raise InputError(f"{error}.", remedy, file=SETTINGS_FILE) from error
    except (RecursionError, ValueError) as error:
        problem = "Brackets are nested too deeply, or a number is too long."
        raise InputError(problem, "Shorten that value.", file=SETTINGS_FILE) from error
    return check_settings({"method_version": method_version} | tables)


def check_settings(tables: Mapping[str, Any]) -> Settings:
    try:
        settings = Settings.model_validate(dict(tables))
    except ValidationError as error:
        raise _explained(error.errors()[0]) from error
    if settings.short_test and settings.index and all(index.graded for index in settings.index.values()):
        problem = "A short test is for a measured index, and this session has none."
        raise InputError(problem, file=SETTINGS_FILE, setting=("short_test",))
    if settings.short_test and settings.method_version < 2:
        problem = "A short test needs version 2 of the method."
        raise InputError(
            problem, None, UseSetting("method_version", "2"), file=SETTINGS_FILE, setting=("short_test",)
        )
    for name, index in settings.index.items():
        if not index.protocol:
            require_rule(name, index)
        if settings.method_version > 1:
            _refuse_share_as_percentage(name, index)
    return settings


def _refuse_share_as_percentage(name: str, index: Index) -> None:
    """0.8 that is meant as 80% would pass everyone."""
    for key, value in index:
        if key.startswith("min_percent") and value and value <= 1:
            problem = f"{name} asks for {value:g}% of scores, which everyone would reach."
            remedy = f"This is a percentage, so type {100 * value:g} for {100 * value:g}%."
            raise InputError(problem, remedy, file=SETTINGS_FILE, setting=("index", name, key))


def require_rule(name: str, index: Index) -> None:
    if index.requirements:
        return
    if asked := thresholds_asked(index.protocol):
        ways = [UseSetting(key, table=("index", name)) for key in asked if key in CRITERIA]
        remedy = "Choose the thresholds that your protocol sets. calib suggests none."
        raise InputError(f"{name} has no pass rule yet.", remedy, *ways, file=SETTINGS_FILE)
    usual, words = ("min_kappa", "a least kappa") if index.graded else ("tolerance", "a tolerance")
    way = UseSetting(usual, table=("index", name))
    raise InputError(
        f"{name} has no pass rule.", f"Give it a criterion, such as {words}.", way, file=SETTINGS_FILE
    )


TABLES: dict[str, type[Strict]] = {
    "index": Index,
    "sheet": SheetSettings,
    "resit": Resit,
    "instrument": InstrumentSettings,
    "priors": PriorsSettings,
    "statement": Statement,
}


def _explained(error: ErrorDetails) -> InputError:
    path = [part for part in error["loc"] if isinstance(part, str)]
    key = ".".join(path)
    if error["type"] == "extra_forbidden":
        return InputError(
            f"There is no setting {key}.", _suggestion(path), file=SETTINGS_FILE, value=path[-1]
        )
    if error["type"] == "missing" and not isinstance(error["loc"][-1], int):
        return InputError(f"The setting {key} is missing.", "Add it.", file=SETTINGS_FILE)
    if key == "format" or (key == "method_version" and error["type"] == "less_than_equal"):
        return InputError("A newer calib wrote these settings.", "Update calib.", file=SETTINGS_FILE)
    advice = "Write it as 2027-03-12" if key == "date" else error["msg"].removeprefix("Value error, ")
    if error["type"] == "tuple_type":
        advice = 'Write it as a list, in square brackets: ["one", "two"]'
    if isinstance(error["input"], dict):
        setting = (*path, error["ctx"]["setting"]) if error["type"] == "unfit" else tuple(path)
        return InputError(f"{advice}.", file=SETTINGS_FILE, setting=setting)
    value, remedy = str(error["input"]), f"{advice.replace('Input should', 'It should')}."
    return InputError(
        f'"{value}" cannot be used.', remedy, file=SETTINGS_FILE, value=value, setting=tuple(path)
    )


def _suggestion(path: list[str]) -> str:
    *table, key = path
    parts: dict[str, type[Strict]] = {"components": Component, "items": ItemRule}
    model = parts.get("".join(table[2:3])) or (TABLES[table[0]] if table else Settings)
    if table and key in Settings.model_fields:
        return "Move it to the top of the file, above the first line in [brackets]."
    if not table and key in Index.model_fields:
        return "Move it under the index that it belongs to, such as [index.PAR]."
    if close := difflib.get_close_matches(key.lower(), model.model_fields, n=1):
        return f"Did you mean {close[0]}?"
    return f"The settings here are {', '.join(model.model_fields)}."
