"""How often a pass rule passes a given rater, and how many cases it needs."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from calib.analyses.index_options import index_from_options
from calib.analyses.plan.options import MOST_CASES, USUAL_CASES, PlanOptions
from calib.analyses.plan.planning import make_plan, passing_curves, under_both_rules
from calib.analyses.plan.plans import PassCurves, Plans, Rater
from calib.analyses.plan.simulation import Course, without_luck
from calib.errors import InputError
from calib.progress import Progress
from calib.remedies import UseOption
from calib.session.folder import open_session
from calib.session.gathering import gather
from calib.session.indices import Index, built_in
from calib.session.marks.frame import IndexScores
from calib.session.marks.scores import FEWEST_CASES, read_index
from calib.session.people import indices_called
from calib.session.protocols import protocols
from calib.wording import listing

OWN_RULE = "Your rule"
QUICK_RATERS, QUICK_BIASES = 2000, (0, 1)


def plan_rules(options: PlanOptions, progress: Progress) -> Plans:
    session, index, rule, span = options.session, options.index, options.rule, options.span
    if span and not -math.inf < span[0] < span[1] < math.inf:
        raise InputError("The span must run from a lower score to a higher one.", None, UseOption("span"))
    known = _of_session(session) if session else {name: (one, None) for name, one in built_in().items()}
    if index is None and not session:
        known = {OWN_RULE: (Index(), None)} if rule else {"PAR": known["PAR"]}
    elif index is not None:
        known = {
            name: known[name] for name in _called(index, {name: one for name, (one, _) in known.items()})
        }
    if len(known) > 1 and (rule or span or options.good is not None or options.poor is not None):
        raise InputError(
            "Say which index these options are for.",
            f"Choose {listing(known, last='or')}.",
            UseOption("index"),
        )
    plans = Plans()
    for name, (own, scores) in known.items():
        course = _course(own, {**(rule or {}), "short_test": options.short or own.short_test}, scores, span)
        n = _case_count(course, options.cases)
        plans[name] = make_plan(
            name,
            course,
            n,
            good=options.good,
            poor=options.poor,
            target=options.target,
            seed=options.seed,
            progress=progress,
        )
    return plans


def preview_rule(index: Index, cases: int = USUAL_CASES) -> tuple[PassCurves, list[Rater]]:
    """A quick look at a rule, on assumed cases."""
    course = _course(index, {}, None, None)
    curves = passing_curves(course, _case_count(course, cases), biases=QUICK_BIASES, raters=QUICK_RATERS)
    return curves, under_both_rules(course, curves, QUICK_RATERS)


def _of_session(path: Path | str) -> dict[str, tuple[Index, IndexScores | None]]:
    papers = gather(open_session(path)).papers
    if not papers:
        remedy = "Give it one, or leave the session out and name a built-in index."
        raise InputError("The session has no index yet.", remedy, UseOption("index"), file=str(path))
    return {name: (own.index, read_index(own)) for name, own in papers.items()}


def _called(typed: str, indices: Mapping[str, Index]) -> list[str]:
    if names := indices_called(typed, indices):
        return names
    raise InputError(
        f'There is no index "{typed}".',
        f"Choose {listing(indices, last='or')}.",
        UseOption("index"),
        value=typed,
    )


def _course(
    index: Index, rule: Mapping[str, Any], scores: IndexScores | None, span: tuple[float, float] | None
) -> Course:
    changed = index_from_options(index.model_dump(exclude_unset=True) | dict(rule))
    if not changed.requirements:
        criterion = UseOption("min_kappa" if changed.graded else "tolerance")
        raise InputError("There is no pass rule to plan.", "Give a criterion.", criterion)
    if span and (
        changed.graded or (changed.range and not changed.range[0] <= span[0] < span[1] <= changed.range[1])
    ):
        raise InputError(
            "The span does not fit this index.",
            "Give two scores inside a measured index's range.",
            UseOption("span"),
        )
    same = (changed.categories, list(changed.items)) == (index.categories, list(index.items))
    course = Course.of(changed, scores) if scores and same and not span else Course.assuming(changed, span)
    _refuse_misleading(course)
    return course


def _refuse_misleading(course: Course) -> None:
    index = course.index
    by_items = index.max_count_bias is not None or index.min_cases < FEWEST_CASES
    if by_items and course.cases.shape[1] == 1:
        problem = "This rule rests on the items of each case, and nothing says how many there are."
        raise InputError(problem, "List the items in the rule, or give the session its standard.")
    if not without_luck(index).requirements:
        problem = (
            "Anyone misses a critical item in the end, so by itself it parts no good rater from a poor one."
        )
        raise InputError(problem, "Add a criterion, such as the least share of close scores.")
    if index.standard == "consensus" and not course.step:
        raise InputError(
            "Measurements on a fine scale have no consensus.", "Take the median as the standard."
        )


def _case_count(course: Course, asked: int | None) -> int:
    fewest = course.index.min_cases
    if asked is None:
        protocol = protocols().get(course.index.protocol or "")
        usual = protocol.cases if protocol else USUAL_CASES
        return max(usual if course.assumed else len(course.cases), fewest)
    if not fewest <= asked <= MOST_CASES:
        remedy = f"A verdict needs at least {fewest}, and the planner takes up to {MOST_CASES:,}."
        raise InputError(
            f"The number of cases cannot be {asked:,}.", remedy, UseOption("cases"), value=str(asked)
        )
    return asked
