"""`[sheet."FILE"]`: what the user says that a sheet, and each of its rows and columns, is."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from calib.session.indices import Count, Label, Strict

ColumnRole = Literal[
    "case", "trainee", "score", "standard", "item", "round", "index", "group", "least", "greatest"
]
Labels = Annotated[tuple[Label, ...], BeforeValidator(lambda v: [v] if isinstance(v, str | int) else v)]


class SheetSettings(Strict):
    index: str | None = None
    trainee: str | None = None
    standard: str | None = None
    layout: Literal["cases-down", "cases-across"] | None = None
    round: Annotated[Count, Field(ge=1)] | None = None
    ignore: tuple[Label, ...] = ()
    columns: dict[ColumnRole, Labels] = Field(default_factory=dict)
    trainees: Labels = ()
    cases: Labels = ()
    hidden: Literal["count", "skip"] | None = None
