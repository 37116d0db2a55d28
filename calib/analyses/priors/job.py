"""Pool what experts expect, and update it with what was observed."""

import json
import math
import statistics
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

from calib.analyses.checks import check_choice, check_range
from calib.analyses.priors.answers import MOST_NAMED, read_answers
from calib.analyses.priors.columns import LARGEST, SMALLEST
from calib.analyses.priors.survey import Selection, select
from calib.errors import InputError
from calib.priors.analysis import analyse, expected_side
from calib.priors.appraisal import Side, Z
from calib.priors.beliefs import Form
from calib.priors.pieces import Estimate
from calib.priors.result import PriorsResult, Question, RoomBias
from calib.sheets.cells import name_key
from calib.sheets.grids import read_content
from calib.sheets.table import Source
from calib.wording import count, exact, listing

LOPSIDED = 0.1  # of an interval's width, between its centre and the estimate
FEW_TRAINEES = 10


def pool_priors(
    answers: Source,
    *,
    estimate: float | None = None,
    se: float | None = None,
    interval: tuple[float, float] | None = None,
    benefit: Side | None = None,
    null: float = 0.0,
    pilot: float | None = None,
    pilot_se: float | None = None,
    pilot_interval: tuple[float, float] | None = None,
    n: int | None = None,
    outcome_sd: float | None = None,
    power: float = 0.8,
    robust_weight: float = 0.2,
    where: str | Sequence[str] = (),
    group: str | None = None,
    weights: str | None = None,
    form: Form | None = None,
    quantity: str = "Effect",
) -> PriorsResult:
    """Pool experts' priors as exact mixtures and update each with a result, as the SCUT paper does.

    `answers` has one row per expert. `estimate` comes with its `se` or its 95% `interval`, and with
    `benefit`: the side of `null` that is good. `pilot` gives an objective prior in the same way.
    `n`, the observations behind the estimate, or `outcome_sd` for a trial of two equal arms, gives
    each prior's worth and a sample size. `group` and `weights` name columns, and `where` holds
    filters such as "role!=resident".

    >>> import pandas as pd
    >>> answers = pd.DataFrame({"mean": [-0.09], "sd": [0.17]})
    >>> result = pool_priors(answers, estimate=-0.009, se=0.03903, benefit="below")
    >>> round(result.pool().after.chance("below"), 3)
    0.634
    """
    data = _estimate("estimate", estimate, se, interval)
    objective = _estimate("pilot's estimate", pilot, pilot_se, pilot_interval)
    check_choice("benefit", benefit, get_args(Side))
    check_choice("form", form, get_args(Form))
    check_range("value that means no effect", null, -LARGEST, LARGEST)
    check_range("power", power, 0.5, 0.999)
    check_range("robust weight", robust_weight, 0.001, 0.999)
    if data and not benefit:
        raise InputError(
            "calib cannot tell which direction is a benefit.",
            f"Set benefit to below or above (--benefit), for the side of {exact(null)} that is good.",
        )
    unit_sd = _unit_sd(data, n, outcome_sd)
    filters = [where] if isinstance(where, str) else where
    selection = select(read_answers(answers), where=filters, group=group, weights=weights, form=form)
    side = benefit or expected_side(selection.survey, null)
    notes = [] if benefit else [_assumption(side, null)]
    question = Question(data, side, not benefit, null, objective, unit_sd, power, robust_weight, quantity)
    return _result(selection, question, notes, form)


def room_bias(
    answers: Source, biases: Sequence[float], *, index: str, earlier: Path | None = None
) -> PriorsResult:
    """Update the bias that trainers expected on `index` with the mean of the trainees' `biases`.

    `earlier` is another session's results.json, whose room becomes the objective prior.
    """
    selection = select(read_answers(answers))
    usable = [float(bias) for bias in biases if math.isfinite(bias)]
    data = _mean_bias(usable)
    notes = []
    if data is None:
        notes.append(
            "The expectations were not updated: that needs two or more trainees whose biases differ."
        )
    elif len(usable) < FEW_TRAINEES:
        notes.append(
            f"With only {len(usable)} trainees the standard error is rough, and the intervals too narrow."
        )
    question = Question(
        data=data,
        objective=_earlier_room(Path(earlier), index) if earlier else None,
        unit_sd=data.se * math.sqrt(len(usable)) if data else None,
        quantity=f"The room's mean bias on {index}",
        room=RoomBias(index, len(usable)),
    )
    return replace(_result(selection, question, notes), plan=None)


def _result(
    selection: Selection, question: Question, notes: list[str], form: Form | None = None
) -> PriorsResult:
    notes = [*notes, *selection.notes]
    if left := [f"{each.name} ({each.reason})" for each in selection.left_out]:
        notes.append(f"Left out: {listing(left, 3)}.")
    if poor := [fit.name for fit in selection.quartile_fits if not fit.holds]:
        notes.append(
            f"A normal curve fits the lopsided quartiles of {listing(poor, MOST_NAMED)} poorly. "
            "Points over bins would keep the shape."
        )
    result = analyse(selection.survey, question, form)
    return replace(
        result, quartile_fits=selection.quartile_fits, left_out=selection.left_out, notes=tuple(notes)
    )


def _assumption(side: Side, null: float) -> str:
    return (
        f"No direction of benefit was given. calib assumed that values {side} {exact(null)} are good, "
        "as the panel's mean lies there. Set it (--benefit) if that is wrong."
    )


def _estimate(
    name: str, value: float | None, se: float | None, interval: tuple[float, float] | None
) -> Estimate | None:
    if value is None and se is None and interval is None:
        return None
    if (se is None) == (interval is None):
        raise InputError(f"The {name} needs a standard error or a 95% interval.", "Give one of the two.")
    if interval is not None:
        low, high = interval
        if not low < high:
            raise InputError(f"The interval {low:g} to {high:g} does not rise.", "Give its lower end first.")
        se, centre = (high - low) / (2 * Z), (low + high) / 2
        value = centre if value is None else value
        if abs(value - centre) > LOPSIDED * (high - low):
            raise InputError(
                f"The {name}, {value:g}, is not near the middle of its interval, {low:g} to {high:g}.",
                "Check the signs. For a ratio, give logarithms throughout, the experts' answers included.",
            )
    if value is None or se is None:
        raise InputError(f"There is a standard error but no {name}.", "Give both.")
    check_range(name, value, -LARGEST, LARGEST)
    check_range(f"standard error of the {name}", se, SMALLEST, LARGEST)
    return Estimate(float(value), float(se))


def _unit_sd(data: Estimate | None, n: int | None, outcome_sd: float | None) -> float | None:
    if n is not None and (data is None or outcome_sd is not None):
        raise InputError(
            "n is the number of observations behind the estimate.",
            "Give it with an estimate, or give the outcome's SD instead of it.",
        )
    if data and n is not None:
        check_range("number of observations", n, 1, LARGEST)
        return data.se * math.sqrt(n)
    if outcome_sd is None:
        return None
    check_range("outcome's SD", outcome_sd, SMALLEST, LARGEST)
    return 2 * outcome_sd  # two arms of n/2 differ with a standard error of 2 SD/√n


def _mean_bias(biases: Sequence[float]) -> Estimate | None:
    se = statistics.stdev(biases) / math.sqrt(len(biases)) if biases[1:] else 0
    return Estimate(statistics.fmean(biases), se) if se >= SMALLEST else None


def _earlier_room(path: Path, index: str) -> Estimate:
    try:
        run = json.loads(read_content(path))
        if run["format"] != 1:
            raise InputError(
                "These results are in a format that this calib does not know.",
                "Update calib.",
                file=path.name,
            )
        biases = [
            float(sat["agreement"]["bias"])
            for trainee in run["trainees"]
            for name, sat in trainee["indices"].items()
            if name_key(name) == name_key(index)
            and sat["computed_verdict"] not in ("review", "incomplete")
            and (sat["agreement"] or {}).get("bias") is not None
        ]
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(
            "The file is not a session's results.",
            "Name the results.json in its output folder.",
            file=path.name,
        ) from error
    biases = [bias for bias in biases if abs(bias) <= LARGEST]
    if room := _mean_bias(biases):
        return room
    raise InputError(
        f"The earlier session has {count(len(biases), 'trainee')} with a usable bias on {index}.",
        "A prior needs two or more whose biases differ. Choose another session, or name none.",
        file=path.name,
    )
