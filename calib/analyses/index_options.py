"""An index that is described by a command's options, not by session.toml."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from calib.analyses.plan.options import RULE
from calib.errors import InputError
from calib.remedies import UseOption
from calib.session.indices import Index
from calib.sheets.cells import parse_number


def index_from_options(table: Mapping[str, Any]) -> Index:
    """`table` has the keys of an [index.NAME] table."""
    table, offered = dict(table), {option.name: option for option in RULE}
    if isinstance(cutoff := table.get("cutoff"), str) and not table.get("categories"):
        table["cutoff"] = cutoff if (number := parse_number(cutoff)) is None else number
    try:
        return Index.model_validate(table)
    except ValidationError as error:
        first = error.errors()[0]
        key = str(first["loc"][0] if first["loc"] else first["ctx"]["setting"])
        advice = first["msg"].removeprefix("Value error, ").replace("Input should", "It should") + "."
        if not first["loc"]:
            raise InputError(advice, None, *([UseOption(key)] if key in offered else [])) from error
        if first["type"] == "extra_forbidden":
            remedy = f"The settings are {', '.join(Index.model_fields)}."
            raise InputError(f"An index has no setting {key}.", remedy, value=key) from error
        value = str(first["input"])[:60]
        if key in offered:
            raise offered[key].refusal(f'"{value}"', advice) from error
        raise InputError(f'{key} cannot be "{value}".', advice, value=value) from error
