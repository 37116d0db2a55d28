"""An index is data: a scale, optional weighted components, and a pass rule."""

import functools
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic_core import PydanticCustomError

from calib.session.requirements import CRITERIA, Requirement, Scale
from calib.sheets.cells import name_key
from calib.sheets.entries import IndexWords
from calib.wording import exact, listing


def _rising(ends: tuple[float, float]) -> tuple[float, float]:
    if ends[0] >= ends[1]:
        raise ValueError("Give the lowest value, then a higher one")
    return ends


Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
Positive = Annotated[Number, Field(gt=0)]
Margin = Annotated[Number, Field(ge=0)]
Share = Annotated[Number, Field(ge=0, le=1)]
Percent = Annotated[Number, Field(ge=0, le=100)]
Count = Annotated[int, Field(strict=True, ge=0)]
Range = Annotated[tuple[Number, Number], AfterValidator(_rising)]
Label = Annotated[str, BeforeValidator(lambda v: f"{v:.15g}" if isinstance(v, int | float) else v)]

PassRule = Literal["agreement", "limits"]
ASK_FOR_LIMITS = ("method", "min_share")  # settings that only make sense of a rule that rests on the limits
MEASURED_ONLY = ("tolerance", "range", "method", "components")
NEED_ORDER = ("within", "cutoff")


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True)


class Component(Strict):
    weight: Positive = 1
    range: Range | None = None
    whole: bool = False
    aliases: tuple[str, ...] = ()


class Index(Strict):
    title: str | None = None
    aliases: tuple[str, ...] = ()
    unit: str | None = None
    advice: dict[str, str] = Field(default_factory=dict)  # the trainer's words, by component, item or grade
    allow_missing: Count = 0
    missing_codes: tuple[Label, ...] = ()
    min_cases: Annotated[Count, Field(ge=3)] = 10

    range: Range | None = None
    components: dict[str, Component] = Field(default_factory=dict)
    constant: Number = 0
    already_weighted: bool = False

    tolerance: Positive | None = None
    default_rule: bool = True
    rule: PassRule = "agreement"
    method: Literal["constant", "log", "regression", "percentile"] | None = None
    min_share: Share = 0.9
    max_outliers: Share = 0.05
    max_bias: Margin | None = None
    bias_rounds: Literal["all", "first"] = "all"
    max_rms: Margin | None = None
    max_sd: Margin | None = None
    max_difference: Margin | None = None
    max_tem: Margin | None = None

    categories: Annotated[tuple[Label, ...], Field(max_length=100)] = ()
    nominal: bool = False
    grade_letters: bool = False
    weights: Literal["unweighted", "linear", "quadratic"] = "linear"
    on_lower_bound: bool = False
    min_kappa: Share | None = None
    min_gwet: Share | None = None
    min_percent_exact: Percent | None = None

    within: Margin | None = None
    min_percent_within: Percent | None = None
    min_percent_within_item: Percent | None = None
    cutoff: Number | str | None = None
    min_sensitivity: Share | None = None
    min_specificity: Share | None = None

    @property
    def graded(self) -> bool:
        return bool(self.categories)

    @property
    def weighting(self) -> Literal["unweighted", "linear", "quadratic"]:
        return "unweighted" if self.nominal else self.weights

    @property
    def uses_tolerance(self) -> bool:
        return self.default_rule and self.tolerance is not None

    @property
    def requirements(self) -> list[Requirement]:
        """The criteria of its rule."""
        return [
            one
            for one in CRITERIA.values()
            if (self.uses_tolerance if one.bound else getattr(self, one.setting) is not None)
        ]

    @functools.cached_property
    def positions(self) -> dict[str, int]:
        """Each category's place on the scale, by its spelling-free key."""
        return {name_key(category): position for position, category in enumerate(self.categories)}

    @property
    def cutoff_text(self) -> str:
        return self.cutoff if isinstance(self.cutoff, str) else exact(self.cutoff).replace("−", "-")

    @property
    def first_positive(self) -> float | None:
        """The cut-off as a score, or as a position on a graded scale."""
        if self.cutoff is None:
            return None
        return self.positions[name_key(self.cutoff_text)] if self.graded else float(self.cutoff)

    def means_missing(self, text: str) -> bool:
        return name_key(text) in map(name_key, self.missing_codes)

    def words(self, name: str, *, declared: bool = False) -> IndexWords:
        components = {part: component.aliases for part, component in self.components.items()}
        return IndexWords(name, self.aliases, components, self.categories, declared)

    def table(self, base: "Index | None" = None) -> dict[str, Any]:
        """The keys that, laid over `base` or over nothing, give this index."""
        start, own = (one.model_dump(mode="json", exclude_none=True) for one in (base or Index(), self))
        table = {key: value for key, value in own.items() if value != start.get(key)}
        return table | ({"rule": self.rule} if table.keys() & ASK_FOR_LIMITS else {})

    @model_validator(mode="before")
    @classmethod
    def _choose_rule(cls, given: Any) -> Any:
        asked = isinstance(given, dict) and any(given.get(key) is not None for key in ASK_FOR_LIMITS)
        return {"rule": "limits"} | given if asked else given

    @model_validator(mode="after")
    def _fits_its_scale(self) -> Self:
        def refuse(names: Iterable[str], scale: Scale | None, reason: str) -> None:
            labels = {name: name for name in names}
            labels |= {c.name: c.label for c in self.requirements if c.scale == scale and not c.bound}
            for name, label in labels.items():
                if (value := getattr(self, name)) or type(value) is float:
                    raise _unfit(name, f'"{label}" cannot be used {reason}')

        if self.graded:
            refuse(MEASURED_ONLY, "measured", "with categories")
            if len(self.positions) < max(2, len(self.categories)):
                raise _unfit("categories", "Give two or more categories, each once")
            if self.cutoff is not None and name_key(self.cutoff_text) not in self.positions:
                raise _unfit(
                    "cutoff", f"The cutoff must be one of the categories: {', '.join(self.categories)}"
                )
            if self.within is not None and self.within % 1:
                raise _unfit("within", "Closeness is counted in grades, so give a whole number")
        else:
            refuse(["nominal"], "graded", "without categories")
            if isinstance(self.cutoff, str):
                raise _unfit("cutoff", "The cutoff must be a number")
        if self.nominal:
            refuse(NEED_ORDER, "ordered", "on a nominal scale")
        for one in self.requirements:
            if one.needs and all(getattr(self, needed) in (None, ()) for needed in one.needs):
                raise _unfit(
                    one.name, f'"{one.label}" cannot be used without {listing(one.needs, last="or")}'
                )
        return self


def _unfit(setting: str, problem: str) -> PydanticCustomError:
    """A fault that only the whole index shows, with the setting to blame."""
    return PydanticCustomError("unfit", "{problem}", {"problem": problem, "setting": setting})


@functools.cache
def built_in_tables() -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_name("built_in.toml").read_text(encoding="utf-8"))


@functools.cache
def built_in() -> dict[str, Index]:
    return {name: Index.model_validate(table) for name, table in built_in_tables().items()}


def own_table(name: str, index: Index) -> dict[str, Any]:
    """The keys in which an index differs from the built-in one of its name, or from no index at all."""
    return index.table(built_in().get(name))
