"""An index that is described by a command's options, not by session.toml."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from calib.analyses.plan.options import RULE
from calib.errors import InputError
from calib.session.indices import Index


def index_from_options(table: Mapping[str, Any]) -> Index:
    """`table` has the keys of an [index.NAME] table."""
    try:
        return Index.model_validate(dict(table))
    except ValidationError as error:
        first = error.errors()[0]
        advice = first["msg"].removeprefix("Value error, ")
        if not first["loc"]:
            raise InputError(f"{advice}.") from error
        key = first["loc"][0]
        if first["type"] == "extra_forbidden":
            remedy = f"The settings are {', '.join(Index.model_fields)}."
            raise InputError(f"An index has no setting {key}.", remedy, value=str(key)) from error
        value = str(first["input"])[:60]
        for option in RULE:
            if option.name == key:
                raise option.refusal(f'"{value}"', f"{advice}.") from error
        raise InputError(f'{key} cannot be "{value}".', f"{advice}.", value=value) from error
