"""The tables of session.toml that add an analysis to the trainer's report, made from its options."""

from typing import Any, Literal

from pydantic import Field, SerializerFunctionWrapHandler, create_model, model_serializer

from calib.analyses.bid.options import BidOptions
from calib.analyses.irt.options import IrtOptions
from calib.analyses.options import Option, Options
from calib.analyses.priors.options import RoomBiasOptions
from calib.session.asking.declarations import ColumnRole, Labels
from calib.session.indices import Label, Strict


def _key(option: Option) -> tuple[Any, Any]:
    """Its type and default."""
    if option.setting == "columns":
        return dict[ColumnRole, Labels], Field(default_factory=dict)
    if option.choices:
        chosen: Any = Literal[tuple(option.choices)]
        return chosen if option.default else chosen | None, option.default
    if option.required or option.default is None:
        return (str, ...) if option.required else (str | None, None)
    return tuple[Label, ...] if option.kind in ("list", "repeated") else Label, option.default


def _keys(model: type[Options]) -> dict[str, Any]:
    return {one.setting: _key(one) for one in model.described.values() if one.setting}


class _Stable(Strict):
    @model_serializer(mode="wrap")
    def _without_unused(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """So that a session which uses none of the later keys keeps its state."""
        later: tuple[str, ...] = ("keep", "columns", "hidden", "tabs", "layouts")
        later += ("ignore",) * isinstance(self, PriorsSettings)
        return {key: value for key, value in dump(self).items() if value or key not in later}


# The order of the keys is part of a session's state, and of its sealed rules.
_FIRST = "responses experts domains reverse categories missing_codes ignore keep columns hidden tabs"
_instrument = dict.fromkeys(_FIRST.split()) | _keys(BidOptions) | {"item_analysis": (bool, False)}
_instrument |= {key: own for key, own in _keys(IrtOptions).items() if key not in _instrument}


class InstrumentSettings(create_model("Instrument", __base__=_Stable, **_instrument)):  # type: ignore[misc]
    pass


class PriorsSettings(create_model("Priors", __base__=_Stable, **_keys(RoomBiasOptions))):  # type: ignore[misc]
    pass
