"""How fair a pass rule is: whom it passes, whom it wrongs, and how many cases would put that right."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import get_args

import numpy as np

from calib.analyses.options import about
from calib.analyses.plan.plans import Bounds, Curve, PassCurves, Plan, Rater, Rates
from calib.analyses.plan.short import try_short_test
from calib.analyses.plan.simulation import Course
from calib.arrays import Bools, Floats
from calib.errors import InputError
from calib.progress import Progress, silent
from calib.remedies import UseOption
from calib.session.indices import Index, PassRule
from calib.wording import number

# A good and a poor rater's SD, and a biased rater's bias, as multiples of the most that the rule allows.
GOOD, POOR, BIASED = 2 / 3, 4 / 3, 2
CURVE_SDS = np.linspace(0.1, 1.7, 17)
CURVE_BIASES = (0, 0.5, 1, BIASED)
CASE_COUNTS = (1, 2, 3, 5, 10, 15, 20, 25, 30, 40, 50, 60, 80, 100, 150, 200, 300)
RATERS, CURVE_SHARE = 4000, 10  # each point of a curve gets a tenth of the raters
MOST_SCORES = 1_500_000  # simulated for one rate; long tests get fewer raters
FEWEST_RATERS = 400
LONGEST_TEST = 5000  # scores for one rater, beyond which no more cases are tried


def is_about_kappa(index: Index) -> bool:
    """Whether skill is best told as a true kappa, not as an SD."""
    return index.nominal or index.min_kappa is not None or index.min_gwet is not None


def passing_curves(
    course: Course,
    cases: int,
    *,
    biases: tuple[float, ...] = CURVE_BIASES,
    raters: int = RATERS,
    seed: int = 0,
) -> PassCurves:
    """`biases` are multiples of the largest that the rule allows."""
    bounds = _bounds(course)
    course = _among_good_raters(course, bounds)
    sds, each = CURVE_SDS * bounds.typical_sd, _affordable(course, cases, raters) // CURVE_SHARE
    curves = []
    for bias in dict.fromkeys(_bias(course, share * (bounds.bias or 0)) for share in biases):
        chance = np.array([course.chance_of_passing(bias, sd, cases, each, seed) for sd in sds])
        curves.append(Curve(bias, sds, _kappa(course, bias, sds), chance))
    return PassCurves(course.index, cases, bounds, curves)


def make_plan(
    name: str,
    course: Course,
    cases: int,
    *,
    good: float | None = None,
    poor: float | None = None,
    target: float = 0.05,
    seed: int = 0,
    progress: Progress = silent,
) -> Plan:
    """`good` and `poor` are true SDs, or true kappas where the rule is about kappa."""
    most = max(LONGEST_TEST // course.effort, 2 * cases)
    counts = sorted({cases, *(n for n in CASE_COUNTS if course.index.min_cases <= n <= most)})
    stage = f"Simulating {name}"
    progress(stage, 0, len(counts))
    curves = passing_curves(course, cases, seed=seed)
    kinds = _kinds(course, curves.bounds, good, poor)
    course = replace(course, peers_sd=kinds["good"][1])
    chances, by_cases = {}, []
    for done, n in enumerate(counts, 1):
        simulated = _affordable(course, n, RATERS)
        chances[n] = [course.chance_of_passing(*habits, n, simulated, seed) for habits in kinds.values()]
        by_cases.append(Rates(n, round(1 - chances[n][0], 9), max(chances[n][1:]), simulated))
        progress(stage, done, len(counts))
        if n > cases and _needed(by_cases, target) not in (None, n):
            break
    progress(stage, len(counts), len(counts))
    rates = by_cases[counts.index(cases)]
    raters = _raters(course, kinds, chances[cases], cases, rates.simulated, seed)
    tried = (
        kinds | {"growing": (0.0, _two_figures(curves.bounds.typical_sd))} if course.index.short_test else {}
    )
    return Plan(
        name,
        course,
        curves,
        raters,
        rates,
        target,
        by_cases,
        _needed(by_cases, target),
        [
            try_short_test(course, kind, bias, sd, cases, rates.simulated, seed)
            for kind, (bias, sd) in tried.items()
        ],
    )


def under_both_rules(course: Course, curves: PassCurves, raters: int) -> list[Rater]:
    """The usual good and poor raters, for an index with a tolerance."""
    course = _among_good_raters(course, curves.bounds)
    kinds = _kinds(course, curves.bounds, None, None) if course.index.uses_tolerance else {}
    cases, raters = curves.cases, _affordable(course, curves.cases, raters)
    chances = {kind: course.chance_of_passing(*habits, cases, raters, 0) for kind, habits in kinds.items()}
    return _raters(course, kinds, chances.values(), cases, raters, 0)


def _among_good_raters(course: Course, bounds: Bounds) -> Course:
    return replace(course, peers_sd=_two_figures(GOOD * bounds.typical_sd))


def _bias(course: Course, bias: float) -> float:
    return _two_figures(min(bias, 1) if course.misses_positives else bias)


def _raters(
    course: Course,
    kinds: dict[str, tuple[float, float]],
    chances: Iterable[float],
    cases: int,
    simulated: int,
    seed: int,
) -> list[Rater]:
    """`chances` are under the rule in use, so only the other rule is simulated."""

    def under(rule: PassRule, bias: float, sd: float) -> float:
        other = replace(course, index=course.index.model_copy(update={"rule": rule}))
        return other.chance_of_passing(bias, sd, cases, simulated, seed)

    raters, rules = [], get_args(PassRule) * course.index.uses_tolerance
    for (kind, habits), chance in zip(kinds.items(), chances, strict=True):
        by_rule = {rule: chance if rule == course.index.rule else under(rule, *habits) for rule in rules}
        raters.append(_rater(course, kind, *habits, chance, by_rule))
    return raters


def _needed(by_cases: list[Rates], target: float) -> int | None:
    """The fewest cases from which every count tried meets the target. Rates do not fall steadily, because
    a rule allows a whole number of outliers."""
    needed = None
    for rates in reversed(by_cases):
        if not rates.meet(target):
            break
        needed = rates.cases
    return needed


def _affordable(course: Course, cases: int, raters: int) -> int:
    return min(raters, max(MOST_SCORES // (cases * course.effort), FEWEST_RATERS))


def _bounds(course: Course) -> Bounds:
    if not course.truly_passes(0, 0).all():
        raise InputError(
            "On these cases not even a perfect rater would pass.",
            "Kappa needs cases in more than one category, and a cut-off needs cases on both sides of it.",
        )
    spread = float(np.nanstd(course.cases)) or 1
    sd = _turning_point(lambda sds: course.truly_passes(0, sds), spread)
    typical = sd or spread / 3
    bias = None
    if course.misses_positives or not course.index.nominal:
        bias = _turning_point(lambda biases: course.truly_passes(biases, GOOD * typical), spread)
    kappa = None if sd is None else _kappa(course, 0, sd)
    return Bounds(sd, None if kappa is None else float(kappa[0]), bias, typical)


def _turning_point(passes: Callable[[Floats], Bools], scale: float) -> float | None:
    """The value beyond which raters fail, narrowed down on ever finer grids."""
    low, high = scale / 1e4, scale * 30
    for _ in range(4):
        grid = np.geomspace(low, high, 12)
        passed = passes(grid)
        if passed.all():
            return None
        first_fail = max(int(passed.argmin()), 1)
        low, high = grid[first_fail - 1], grid[first_fail]
    return float(low)


def _kinds(
    course: Course, bounds: Bounds, good: float | None, poor: float | None
) -> dict[str, tuple[float, float]]:
    """Each kind of rater's bias and SD, the good one first."""
    with about("good"):
        good_sd = _two_figures(GOOD * bounds.typical_sd) if good is None else _sd_of(course, bounds, good)
    with about("poor"):
        poor_sd = _two_figures(POOR * bounds.typical_sd) if poor is None else _sd_of(course, bounds, poor)
    if bounds.sd and not good_sd < bounds.sd < poor_sd:
        line = f"an SD of {bounds.sd:.3g}" if bounds.kappa is None else f"a kappa of {number(bounds.kappa)}"
        remedy = f"The rule draws the line at {line}. Put the good rater inside it and the poor one beyond."
        way = UseOption("poor" if good_sd < bounds.sd else "good")
        raise InputError("No number of cases can pass that good rater and fail that poor one.", remedy, way)
    kinds = {"good": (0.0, good_sd)}
    if bounds.sd:
        kinds["scattered"] = 0.0, poor_sd
    if bounds.bias:
        kinds["biased"] = _bias(course, BIASED * bounds.bias), _two_figures(GOOD * bounds.typical_sd)
    if len(kinds) == 1:
        raise InputError("This rule passes every rater.", "Make one of its criteria stricter.")
    return kinds


def _sd_of(course: Course, bounds: Bounds, skill: float) -> float:
    sds = np.geomspace(30, 0.05, 80) * bounds.typical_sd
    kappas = _kappa(course, 0, sds)
    if kappas is None:
        return skill
    if skill > 1:
        raise InputError(
            f"A kappa cannot be {skill:g}.", "For this rule, give the raters' true kappas, up to 1."
        )
    return float(np.interp(skill, np.maximum.accumulate(kappas), sds))


def _kappa(course: Course, bias: float, sd: float | Floats) -> Floats | None:
    if not is_about_kappa(course.index):
        return None
    return course.long_run(bias, sd).grades.kappa[course.index.weighting].value


def _rater(
    course: Course, kind: str, bias: float, sd: float, chance: float, by_rule: dict[PassRule, float]
) -> Rater:
    margin, kappa = close_margin(course.index), _kappa(course, bias, sd)
    items = course.long_run(bias, sd).items
    differences = items.differences[~np.isnan(items.differences)]
    close = None if margin is None else float(np.mean(np.abs(differences) <= margin))
    if course.index.own_margins and None not in course.index.margins:
        close = float(items.percent_within[0]) / 100
    return Rater(kind, bias, sd, None if kappa is None else float(kappa[0]), close, chance, by_rule)


def close_margin(index: Index) -> float | None:
    """How near the standard a score must be to count towards `share_close`."""
    if index.within is not None:
        return index.within
    return 0 if index.graded else index.tolerance


def _two_figures(value: float) -> float:
    return float(f"{value:.2g}")
