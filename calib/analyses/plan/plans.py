"""What planning a pass rule comes to: frozen results, and their JSON."""

from dataclasses import dataclass
from typing import Any

from calib.analyses.plan.short import ShortRater
from calib.analyses.plan.simulation import Course
from calib.arrays import Floats
from calib.frames import Rows, Tabular
from calib.session.indices import Index, PassRule
from calib.strict_json import plain


@dataclass(frozen=True)
class Bounds:
    """What the rule asks of a rater when luck plays no part. None where it sets no bound."""

    sd: float | None  # with no bias
    kappa: float | None  # that SD's true kappa, where the rule is about kappa
    bias: float | None  # at the good rater's SD
    typical_sd: float  # `sd`, or a stand-in for it


@dataclass(frozen=True)
class Curve:
    """The chance of passing for raters of one true bias."""

    bias: float
    sd: Floats
    kappa: Floats | None  # their true kappa, where the rule is about kappa
    chance: Floats


@dataclass(frozen=True)
class PassCurves:
    index: Index
    cases: int
    bounds: Bounds
    curves: list[Curve]


@dataclass(frozen=True)
class Rater:
    """A rater whom the rule should pass or fail."""

    kind: str  # good, scattered or biased
    bias: float
    sd: float
    kappa: float | None
    share_close: float | None  # of scores within the tolerance or `within`; if graded without either, exact
    chance: float
    chance_by_rule: dict[PassRule, float]  # empty where the index has no tolerance to meet


@dataclass(frozen=True)
class Rates:
    cases: int
    false_fail: float  # the good rater's chance of failing
    false_pass: float  # the greater of the poor raters' chances of passing
    simulated: int  # raters of each kind

    def meet(self, target: float) -> bool:
        return max(self.false_fail, self.false_pass) <= target


@dataclass(frozen=True)
class Plan(Tabular):
    name: str
    course: Course
    curves: PassCurves
    raters: list[Rater]
    rates: Rates
    target: float
    by_cases: list[Rates]
    cases_needed: int | None  # None if the most that were tried are too few
    short: list[ShortRater]  # empty unless the index has a short test

    def rows(self) -> Rows:
        """One for each number of cases that was tried."""
        return ({"index": self.name} | plain(rates) for rates in self.by_cases)

    def to_json(self) -> dict[str, Any]:
        return plain(self.rates) | plain(
            {
                "rule": self.course.index.model_dump(
                    exclude_defaults=True, exclude={"components", "aliases", "advice", "notes"}
                ),
                "own_cases": not self.course.assumed,
                "largest_sd": self.curves.bounds.sd,
                "least_kappa": self.curves.bounds.kappa,
                "largest_bias": self.curves.bounds.bias,
                "raters": self.raters,
                "target": self.target,
                "cases_needed": self.cases_needed,
                "by_cases": self.by_cases,
                "short": self.short,
                "curves": self.curves.curves,
            }
        )


class Plans(dict[str, Plan], Tabular):
    """By the name of the index."""

    def rows(self) -> Rows:
        """Those of every plan."""
        return (row for plan in self.values() for row in plan.rows())

    def to_json(self) -> dict[str, Any]:
        return {"format": 1, "plans": {name: plan.to_json() for name, plan in self.items()}}
