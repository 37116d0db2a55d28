"""The one engine that holds raters to an index's rule. Verdicts, screening and the planner all use it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from calib.agreement.limits import at_most
from calib.arrays import Bools, Floats
from calib.session.indices import Index
from calib.session.rule.figures import Figures
from calib.session.rule.requirements import CRITERIA, Requirement
from calib.wording import exact

BORDERLINE_MARGIN = 0.1


@dataclass(frozen=True)
class Criterion:
    name: str  # "limits", "outliers", or the setting that asks for it
    value: float  # NaN where it cannot be computed
    limit: float
    met: bool
    met_by: str | None = None  # the first way that meets it, where there are several


@dataclass(frozen=True)
class Criteria:
    """One criterion for every rater."""

    name: str
    value: Floats
    limit: float
    met: Bools
    ways: Mapping[str, Bools] = field(default_factory=dict)
    missed_cases: Bools | None = None  # [raters, cases], if each case is held to it

    def __getitem__(self, rater: int) -> Criterion:
        way = next((way for way, met in self.ways.items() if met[rater]), None)
        return Criterion(self.name, float(self.value[rater]), self.limit, bool(self.met[rater]), way)


@dataclass(frozen=True)
class Judgement(Figures):
    """Many raters against one rule."""

    @cached_property
    def criteria(self) -> list[Criteria]:
        return [self._held_to(requirement) for requirement in self.index.requirements]

    @cached_property
    def passed(self) -> Bools:
        return np.all([criterion.met for criterion in self.criteria], axis=0)

    def borderline(self, rater: int) -> tuple[str, ...]:
        """The small changes of rule under which this rater's result would be the other one."""
        return tuple(
            change for change, passed in self._variants.items() if passed[rater] != self.passed[rater]
        )

    def _held_to(self, requirement: Requirement) -> Criteria:
        limit = getattr(self.index, requirement.setting)

        def meets(value: Floats) -> Bools:
            return at_most(value, limit) if requirement.is_ceiling else at_most(limit, value)

        if self.index.each_case and requirement.by_case:
            by_case = requirement.statistic(self.case_by_case).reshape(len(self.rounds), -1)
            value = (np.fmax if requirement.is_ceiling else np.fmin).reduce(by_case, axis=1)
            missed = ~meets(by_case) & ~np.isnan(by_case)
            return Criteria(requirement.name, value, limit, meets(value), missed_cases=missed)
        value = requirement.statistic(self)
        if ways := requirement.ways and requirement.ways(self):
            return Criteria(requirement.name, value, limit, np.any(list(ways.values()), axis=0), ways)
        return Criteria(requirement.name, value, limit, meets(value))

    @cached_property
    def _variants(self) -> dict[str, Bools]:
        if not self.index.uses_tolerance:
            return {}
        rule = self.against_tolerance
        tolerances = rule.tolerance * (1 - BORDERLINE_MARGIN), rule.tolerance * (1 + BORDERLINE_MARGIN)
        rules = {f"a tolerance of ±{exact(other)}": replace(rule, tolerance=other) for other in tolerances}
        rules["constant limits"] = replace(rule, constant=True)
        rest = [criterion.met for criterion in self.criteria if not CRITERIA[criterion.name].of_tolerance]
        return {change: np.all([variant.passed, *rest], axis=0) for change, variant in rules.items()}


def judge(index: Index, standard: ArrayLike, scores: ArrayLike) -> Judgement:
    """Hold scores [raters, cases] to the rule, against a standard [cases] or [raters, cases].

    NaN is a missing score, and a grade is its position on the scale. For items or rounds, build the
    `Judgement` itself.

    >>> judge(Index(tolerance=3), [10, 20, 30, 40], [[11, 19, 31, 40], [15, 20, 24, 45]]).passed.tolist()
    [True, False]
    """
    return Judgement(
        index, np.asarray(standard, float)[..., None], np.asarray(scores, float)[:, None, :, None]
    )
