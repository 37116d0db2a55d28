"""The form for each analysis, made from its options. A field is named as the option that it gives."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from calib.analyses.options import Option, Options
from calib.analyses.plan.options import RULE
from calib.web.forms import Field

KINDS = {"session": "choice"}
HOW = {
    "list": "With commas.",
    "repeated": "With commas. Put quotation marks round one that holds a comma.",
    "conditions": "With commas.",
    "span": "Write it as 1 to 5.",
}
RENAMED = {"form": "answer_form"}  # every page's hidden field `form` says which form was sent


def form_fields(model: type[Options], lists: Mapping[str, Mapping[str, str]]) -> list[Field]:
    """`lists` has the choices for the kinds that depend on the workspace: file and session."""
    asked = (one for one in model.described.values() if one.in_form and one.kind != "kept")
    parts = (part for one in asked for part in (RULE if one.kind == "rule" else [one]))
    return [_field(part, lists.get(part.kind, part.choices)) for part in parts]


def form_options(model: type[Options], typed: Mapping[str, Any]) -> dict[str, Any]:
    """What the fields gave, by the options' names."""
    values = dict(typed)
    if "rule" in model.described:
        values["rule"] = {
            one.name: values[one.name] for one in RULE if values.get(one.name, False) is not False
        }
    names = {name: RENAMED.get(name, name) for name in model.described}
    return {name: values[field] for name, field in names.items() if field in values}


def in_view(fields: Iterable[Field], values: Mapping[str, str]) -> list[Field]:
    """A field that holds a value is not folded away, so that nothing takes effect unseen."""
    return [replace(one, more=False) if one.more and _is_set(one, values) else one for one in fields]


def choices_made(model: type[Options], values: Mapping[str, str]) -> list[str]:
    return [
        one.label if one.kind == "tick" else f"{one.label}: {values[one.name]}"
        for one in form_fields(model, {})
        if _is_set(one, values)
    ]


def left_from(example: Mapping[str, str], values: Mapping[str, str], files: Iterable[str]) -> list[str]:
    """The fields that still hold the example's values, though one of its files has been replaced."""
    replaced = any(values.get(name) not in (None, "", example[name]) for name in files if name in example)
    return [name for name, text in example.items() if replaced and values.get(name) == text]


def _is_set(field: Field, values: Mapping[str, str]) -> bool:
    return values.get(field.name, "").strip() not in ("", field.default)


def _field(option: Option, choices: Mapping[str, str]) -> Field:
    kind = KINDS.get(option.kind, option.kind)
    if option.choices and option.default is None:
        choices = {"": "Not said", **choices}
    elif option.choices:
        kind = "options"
    if kind == "repeated" and (option.metavar == "FILTER" or "=" in (option.metavar or "")):
        kind = "conditions"
    how = HOW.get(kind)
    hint = " ".join(filter(None, [option.hint, how, option.unset and f"Left empty: {option.unset}."]))
    name = RENAMED.get(option.name, option.name)
    field = Field(name, option.label, kind, hint, choices, required=option.required, more=option.more)
    return field if option.required else replace(field, default=field.shown(option.default))
