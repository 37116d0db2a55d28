"""An analysis's arguments and flags, made from its options."""

import inspect
import tomllib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from calib.analyses.options import Option, Options
from calib.analyses.plan.options import RULE
from calib.cli.common import comma_list
from calib.errors import InputError
from calib.remedies import UseOption

Given = dict[str, Any]
Command = Callable[..., None]
TYPES: dict[str, Any] = {
    "number": float,
    "whole": int,
    "tick": bool,
    "span": tuple[float, float],
    "repeated": list[str],
    "file": Path,
    "session": Path,
}
METAVARS = {"span": "LOW HIGH", "list": "A,B,C", "counts": "N,N", "file": "FILE"}
SET = Option("Any other setting of an index", "repeated", metavar="KEY=VALUE", name="set")


def takes(*models: type[Options]) -> Callable[[Command], Command]:
    """The command's first parameter gets these models' values, by name. Its others stay as they are.

    With several models, an option that only some have is never required.
    """
    each = [model.described for model in models]
    options = {
        name: replace(one, default=None) if one.required and not all(name in own for own in each) else one
        for described in each
        for name, one in described.items()
        if one.kind != "kept"
    }
    asked = [part for one in options.values() for part in ((*RULE, SET) if one.kind == "rule" else [one])]

    def decorate(body: Command) -> Command:
        def command(**typed: Any) -> None:
            given = {one.name: _value(one, typed.pop(one.name)) for one in asked}
            if SET.name in given:
                rule = {one.name: given[one.name] for one in RULE if given[one.name] is not one.default}
                given["rule"] = rule | dict(map(_setting, given[SET.name] or ()))
            body(given, **typed)

        _, *own = inspect.signature(body).parameters.values()
        parameters = [*map(_parameter, asked), *(one.replace(kind=one.KEYWORD_ONLY) for one in own)]
        command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        command.__name__, command.__doc__ = body.__name__, body.__doc__
        return command

    return decorate


def _parameter(option: Option) -> inspect.Parameter:
    notes = "Repeatable." * (option.kind == "repeated"), option.unset and f"[default: {option.unset}]"
    words = " ".join(filter(None, [f"{option.label}.", option.hint, *notes]))
    flags = (str(UseOption(name)) for name in (*option.aliases, option.name))
    how = (
        typer.Argument(metavar=option.metavar, help=words)
        if option.positional
        else typer.Option(*flags, metavar=option.metavar or METAVARS.get(option.kind), help=words)
    )
    kind: Any = Literal[tuple(option.choices)] if option.choices else TYPES.get(option.kind, str)
    default = (
        ",".join(map(str, option.default)) or None if isinstance(option.default, tuple) else option.default
    )
    return inspect.Parameter(
        option.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=inspect.Parameter.empty if option.required else default,
        annotation=Annotated[kind, how],
    )


def _value(option: Option, typed: Any) -> Any:
    if typed is None:
        return option.default
    if option.kind != "counts":
        return comma_list(typed) if option.kind == "list" else typed
    try:
        return [int(word) for word in typed.replace(",", " ").split()]
    except ValueError:
        raise option.refusal(f'"{typed}"', "Give whole numbers with commas between, as in 8,16.") from None


def _setting(text: str) -> tuple[str, Any]:
    """Values are written as in session.toml, but a plain word needs no quotes."""
    key, equals, value = (part.strip() for part in text.partition("="))
    if not equals:
        raise InputError(
            f'"{text}" is not a setting.', "Write it as KEY=VALUE, such as max_sd=5.", value=text
        )
    try:
        return key, tomllib.loads(f"value = {value}")["value"]
    except (ValueError, RecursionError):
        return key, value
