"""The tables of session.toml that add an analysis to the trainer's report."""

from typing import Literal

from calib.session.indices import Label, Strict


class InstrumentSettings(Strict):
    responses: str | None = None
    experts: str | None = None
    domains: str | None = None
    reverse: tuple[Label, ...] = ()
    categories: tuple[Label, ...] = ()
    missing_codes: tuple[Label, ...] = ()
    ignore: tuple[Label, ...] = ()
    cuts: Literal["equal", "cohen"] = "equal"
    priors: Literal["robust", "paper"] = "robust"
    item_analysis: bool = False
    classes: Label = "1-3"


class PriorsSettings(Strict):
    answers: str
    index: str | None = None
    earlier: str | None = None
