"""An index is data: a scale, optional weighted components, and a pass rule."""

import functools
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic_core import PydanticCustomError

from calib.agreement.limits import at_most
from calib.session.rule.misfits import misfits
from calib.session.rule.requirements import CRITERIA, Requirement
from calib.sheets.cells import name_key
from calib.sheets.entries import IndexWords
from calib.sheets.scores.words import item_key
from calib.wording import exact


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

REJECT = "reject"  # the band beyond the last
POSITIVE = "positive"  # the name of the count that the rule is about
PassRule = Literal["agreement", "limits"]
ASK_FOR_LIMITS = ("method", "min_share")  # settings that only make sense of a rule that rests on the limits


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True)


class Component(Strict):
    weight: Positive = 1
    range: Range | None = None
    whole: bool = False
    aliases: tuple[str, ...] = ()


class ItemRule(Strict):
    range: Range | None = None
    within: Margin | None = None
    critical: bool = False
    aliases: tuple[str, ...] = ()


def _rising_bounds(bands: dict[str, float]) -> dict[str, float]:
    if len(set(bands.values())) < max(len(bands), 1) or REJECT in bands:
        raise ValueError(f'Give each band a bound of its own. Beyond the last, a figure is "{REJECT}"')
    return dict(sorted(bands.items(), key=lambda band: band[1]))


Bands = Annotated[dict[str, Positive], AfterValidator(_rising_bounds)]


class Index(Strict):
    title: str | None = None
    aliases: tuple[str, ...] = ()
    unit: str | None = None
    protocol: str | None = None  # the starting point; such an index may wait for its thresholds
    advice: dict[str, str] = Field(default_factory=dict)  # the trainer's words, by component, item or grade
    notes: dict[str, str] = Field(default_factory=dict)  # shown after each case in practice, by case
    allow_missing: Count = 0
    missing_codes: tuple[Label, ...] = ()
    min_cases: Annotated[Count, Field(ge=1)] = 10
    standard: Literal["median", "consensus"] | None = None
    items: dict[str, ItemRule] = Field(default_factory=dict)
    each_case: bool = False
    short_test: bool = False
    bands: dict[Literal["tem", "bias"], Bands] = Field(default_factory=dict)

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
    min_repeat_kappa: Share | None = None
    positive: tuple[Label, ...] = ()
    counts: dict[str, tuple[Label, ...]] = Field(default_factory=dict)
    max_count_bias: Margin | None = None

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
        return [one for one in CRITERIA.values() if one.is_asked_by(self)]

    @property
    def margins(self) -> list[float | None]:
        """How close a score must be on each item, or on all of them alike."""
        return [self.within if one.within is None else one.within for one in self.items.values()] or [
            self.within
        ]

    @property
    def own_margins(self) -> dict[str, float]:
        return {name: one.within for name, one in self.items.items() if one.within is not None}

    @property
    def critical_items(self) -> list[str]:
        return sorted(name for name, one in self.items.items() if one.critical)

    @property
    def max_critical_misses(self) -> int | None:
        return 0 if self.critical_items else None

    @property
    def counted(self) -> dict[str, list[int]]:
        """For each count of a case's items, the positions of the grades that add to it."""
        first = self.first_positive if self.graded else None
        positive = self.positive or (() if first is None else self.categories[int(first) :])
        lists = ({POSITIVE: positive} if positive else {}) | self.counts
        return {name: [self.positions[name_key(grade)] for grade in grades] for name, grades in lists.items()}

    def item_called(self, typed: str) -> str | None:
        return self._item_spellings.get(name_key(typed)) or self._item_spellings.get(item_key(typed))

    @functools.cached_property
    def _item_spellings(self) -> dict[str, str]:
        pairs = [(typed, name) for name, item in self.items.items() for typed in (*item.aliases, name)]
        return {key(typed): name for key in (item_key, name_key) for typed, name in pairs}

    def range_of(self, item: str) -> tuple[float, float] | None:
        return (self.items[item].range if item in self.items else None) or self.range

    def band(self, figure: Literal["tem", "bias"], value: float) -> str:
        return next((name for name, bound in self.bands[figure].items() if at_most(value, bound)), REJECT)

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
        repeated = self.max_tem is not None or "tem" in self.bands
        return IndexWords(name, self.aliases, components, self.categories, declared, repeated=repeated)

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
        for setting, problem in misfits(self):
            raise PydanticCustomError("unfit", "{problem}", {"problem": problem, "setting": setting})
        return self


@functools.cache
def built_in_tables() -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_name("built_in.toml").read_text(encoding="utf-8"))


@functools.cache
def built_in() -> dict[str, Index]:
    return {name: Index.model_validate(table) for name, table in built_in_tables().items()}


def own_table(name: str, index: Index) -> dict[str, Any]:
    """The keys in which an index differs from the built-in one of its name, or from no index at all."""
    return index.table(built_in().get(name))
