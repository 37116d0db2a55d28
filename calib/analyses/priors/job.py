"""Pool what experts expect, and update it with what was observed."""

import json
import math
import statistics
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from scipy.special import stdtrit

from calib.analyses.priors.answers import MOST_NAMED, read_answers
from calib.analyses.priors.options import LARGEST, SMALLEST, PriorsOptions
from calib.analyses.priors.survey import Selection, select
from calib.analyses.reading import declarations
from calib.errors import InputError
from calib.priors.analysis import analyse, expected_side
from calib.priors.appraisal import Side, Z
from calib.priors.beliefs import Form
from calib.priors.pieces import Estimate
from calib.priors.result import PriorsResult, Question, RoomBias
from calib.remedies import Notice, UseOption
from calib.sheets.cells import name_key
from calib.sheets.declared import Declared
from calib.sheets.grids import read_content
from calib.sheets.table import Source
from calib.wording import count, exact, listing

LOPSIDED = 0.1  # of an interval's width, between its centre and the estimate


def pool_answers(options: PriorsOptions) -> PriorsResult:
    data = _estimate(options, "estimate", "se", "interval")
    objective = _estimate(options, "pilot", "pilot_se", "pilot_interval")
    if data and not options.benefit:
        raise InputError(
            "calib cannot tell which direction is a benefit.",
            f"Say which side of {exact(options.null)} is good: below or above.",
            UseOption("benefit"),
        )
    unit_sd = _unit_sd(data, options.n, options.outcome_sd)
    filters = [options.where] if isinstance(options.where, str) else options.where
    with declarations(options) as declared:
        answers = read_answers(options.answers, declared)
    group = options.group or next(iter(declared.columns.get("group", ())), None)
    selection = select(answers, where=filters, group=group, weights=options.weights, form=options.form)
    side = options.benefit or expected_side(selection.survey, options.null)
    notes = [] if options.benefit else [_assumption(side, options.null)]
    question = Question(
        data,
        side,
        not options.benefit,
        options.null,
        objective,
        unit_sd,
        options.power,
        options.robust_weight,
        options.quantity,
    )
    return _result(selection, question, notes, options.form)


def room_bias(
    answers: Source,
    biases: Sequence[float],
    *,
    index: str,
    earlier: Path | None = None,
    declared: Declared | None = None,
) -> PriorsResult:
    """Update the bias that trainers expected on `index` with the mean of the trainees' `biases`.

    `earlier` is another session's results.json, whose room becomes the objective prior.
    """
    selection = select(read_answers(answers, declared, "trainer"))
    usable = [float(bias) for bias in biases if math.isfinite(bias)]
    data = _mean_bias(usable)
    notes = []
    if data is None:
        notes.append(
            "The expectations were not updated: that needs two or more trainees whose biases differ."
        )
    question = Question(
        data=data,
        objective=_earlier_room(Path(earlier), index) if earlier else None,
        unit_sd=statistics.stdev(usable) if data else None,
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
    return Notice(
        f"No direction of benefit was given. calib assumed that values {side} {exact(null)} are good, "
        "as the panel's mean lies there. If that is wrong, say which side is good.",
        UseOption("benefit"),
    )


def _estimate(options: PriorsOptions, *names: str) -> Estimate | None:
    """`names` are those of a value, its standard error and its interval."""
    value, se, interval = (getattr(options, name) for name in names)
    of_value, of_se, of_interval = (options.described[name] for name in names)
    name = of_value.label.lower()
    if value is None and se is None and interval is None:
        return None
    if (se is None) == (interval is None):
        raise InputError(
            f"The {name} needs a standard error or a 95% interval.",
            "Give one of the two.",
            UseOption(of_se.name),
            UseOption(of_interval.name),
        )
    if interval is not None:
        low, high = interval
        if not low < high:
            raise InputError(
                f"The interval {low:g} to {high:g} does not rise.",
                "Give its lower end first.",
                UseOption(of_interval.name),
            )
        se, centre = (high - low) / (2 * Z), (low + high) / 2
        value = centre if value is None else value
        if abs(value - centre) > LOPSIDED * (high - low):
            raise InputError(
                f"The {name}, {value:g}, is not near the middle of its interval, {low:g} to {high:g}.",
                "Check the signs. For a ratio, give logarithms throughout, the experts' answers included.",
                UseOption(of_value.name),
            )
        try:
            of_value.check(value)
            of_se.check(se)
        except InputError as error:
            raise InputError(error.problem, error.remedy, UseOption(of_interval.name)) from error
    if value is None or se is None:
        raise InputError(f"There is a standard error but no {name}.", "Give both.", UseOption(of_value.name))
    return Estimate(float(value), float(se))


def _unit_sd(data: Estimate | None, n: int | None, outcome_sd: float | None) -> float | None:
    if n is not None and (data is None or outcome_sd is not None):
        raise InputError(
            "The number of observations is that behind the estimate.",
            "Give it with an estimate, or give the outcome's SD instead of it.",
            UseOption("n"),
        )
    if data and n is not None:
        return data.se * math.sqrt(n)
    if outcome_sd is None:
        return None
    return 2 * outcome_sd  # two arms of n/2 differ with a standard error of 2 SD/√n


def _mean_bias(biases: Sequence[float]) -> Estimate | None:
    """The SD is itself estimated, so the error is widened until its 95% interval is Student's."""
    se = statistics.stdev(biases) / math.sqrt(len(biases)) if biases[1:] else 0
    if se < SMALLEST:
        return None
    return Estimate(statistics.fmean(biases), se * float(stdtrit(len(biases) - 1, 0.975)) / Z)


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
