"""Pool what experts expect, and update it with what was observed."""

from collections.abc import Mapping, Sequence
from typing import Literal

from calib.analyses.priors.job import pool_answers
from calib.analyses.priors.options import PriorsOptions
from calib.priors.appraisal import Side
from calib.priors.beliefs import Form
from calib.priors.result import PriorsResult
from calib.sheets.table import Source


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
    ignore: Sequence[str] = (),
    keep: Sequence[str] = (),
    column: Sequence[str] | Mapping[str, str | Sequence[str]] = (),
    hidden: Literal["count", "skip"] | None = None,
    tab: Sequence[str] = (),
    layout: Sequence[str] = (),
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
    return pool_answers(PriorsOptions.among(locals()))
