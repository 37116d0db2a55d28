"""Who the experts are, and whether that goes with what they expect."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from calib.arrays import Bools, Floats

Attribute = NDArray[Any]  # one value per expert: numbers with NaN for a blank, or text with ""
MOST_LEVELS = 12
SPARE_EXPERTS = 3  # an ANOVA needs this many experts beyond the terms that it fits


@dataclass(frozen=True)
class Group:
    name: str
    experts: int
    mean_expectation: float
    mean_uncertainty: float


@dataclass(frozen=True)
class Welch:
    """A group's mean against that of the other groups' experts."""

    group: str
    measure: str
    means: tuple[float, float]
    t: float
    df: float
    p: float


@dataclass(frozen=True)
class Fisher:
    """How many have one level of an attribute, in a group and among the other groups' experts."""

    group: str
    attribute: str
    level: str
    counts: tuple[int, int]
    totals: tuple[int, int]
    p: float


@dataclass(frozen=True)
class AnovaTerm:
    """An attribute's effect once the others are allowed for (type II sums of squares)."""

    response: str
    attribute: str
    experts: int
    f: float
    df: tuple[int, int]
    p: float


@dataclass(frozen=True)
class ExpertPanel:
    groups: tuple[Group, ...]
    welch: tuple[Welch, ...]
    fisher: tuple[Fisher, ...]
    anova: tuple[AnovaTerm, ...]
    not_analysed: tuple[str, ...]  # attributes that are mostly blank, never vary or are free text


def is_numeric(values: Attribute) -> bool:
    return values.dtype.kind == "f"


def known(values: Attribute) -> Bools:
    return ~np.isnan(values) if is_numeric(values) else values != ""


def levels(values: Attribute) -> list[str]:
    return np.unique(values[known(values)]).tolist()


def describe_panel(
    means: Floats, sds: Floats, attributes: Mapping[str, Attribute], group: str | None
) -> ExpertPanel:
    usable = {name: values for name, values in attributes.items() if _analysable(values)}
    responses = {"expectation": means, "uncertainty": sds}
    labels = attributes[group] if group else np.full(len(means), "")
    members = {name: labels == name for name in levels(labels)}
    others = {name: values for name, values in usable.items() if name != group}
    measures = [*responses.items(), *((name, v) for name, v in others.items() if is_numeric(v))]
    welch, fisher = [], []
    for name in _contrasts(list(members)):
        sides = members[name], known(labels) & ~members[name]
        welch += [test for measure, values in measures if (test := _welch(name, measure, values, sides))]
        for attribute, values in others.items():
            if not is_numeric(values):
                fisher += [_fisher(name, attribute, at, values, sides) for at in _contrasts(levels(values))]
    return ExpertPanel(
        tuple(
            Group(name, int(own.sum()), means[own].mean(), sds[own].mean()) for name, own in members.items()
        ),
        tuple(welch),
        tuple(test for test in fisher if all(test.totals)),
        tuple(term for name, values in responses.items() for term in _anova(name, values, usable)),
        tuple(name for name in attributes if name not in usable),
    )


def _analysable(values: Attribute) -> bool:
    given, distinct = known(values).sum(), len(levels(values))
    repeats = is_numeric(values) or distinct <= min(MOST_LEVELS, given - 1)
    return bool(given > len(values) / 2 and distinct > 1 and repeats)


def _contrasts(names: list[str]) -> list[str]:
    """Each is set against the rest; of two, the second would only repeat the first."""
    return names if len(names) > 2 else names[:-1]


def _varies(values: Floats) -> bool:
    return bool(np.ptp(values) > 1e-12 * np.abs(values).max())


def _welch(group: str, measure: str, values: Floats, sides: tuple[Bools, Bools]) -> Welch | None:
    own, rest = (values[side & known(values)] for side in sides)
    if min(len(own), len(rest)) < 2 or not (_varies(own) or _varies(rest)):
        return None
    from statsmodels.stats.weightstats import ttest_ind

    t, p, df = ttest_ind(own, rest, usevar="unequal")
    return Welch(group, measure, (own.mean(), rest.mean()), float(t), float(df), float(p))


def _fisher(group: str, attribute: str, level: str, values: Attribute, sides: tuple[Bools, Bools]) -> Fisher:
    from scipy.stats import fisher_exact

    own, rest = (int((side & (values == level)).sum()) for side in sides)
    of_own, of_rest = (int((side & known(values)).sum()) for side in sides)
    p = fisher_exact([[own, of_own - own], [rest, of_rest - rest]]).pvalue
    return Fisher(group, attribute, level, (own, rest), (of_own, of_rest), float(p))


def _anova(response: str, values: Floats, attributes: Mapping[str, Attribute]) -> list[AnovaTerm]:
    if not attributes:
        return []
    complete = np.all([known(attribute) for attribute in attributes.values()], axis=0)
    values = values[complete]
    if len(values) <= SPARE_EXPERTS or not _varies(values):
        return []
    blocks = {name: _columns(attribute[complete]) for name, attribute in attributes.items()}
    if len(values) < 1 + sum(block.shape[1] for block in blocks.values()) + SPARE_EXPERTS:
        return []
    from statsmodels.regression.linear_model import OLS

    def fit(without: str | None) -> Any:
        columns = [block for name, block in blocks.items() if name != without]
        return OLS(values - values.mean(), _basis(np.column_stack([np.ones(len(values)), *columns]))).fit()

    full = fit(None)
    if full.ssr <= 1e-20 * full.centered_tss:
        return []
    terms = []
    for name in blocks:
        reduced = fit(name)
        if reduced.df_resid > full.df_resid:  # or else the other attributes already say the same
            f, p, df = full.compare_f_test(reduced)
            terms.append(AnovaTerm(response, name, len(values), f, (int(df), int(full.df_resid)), p))
    return terms


def _columns(values: Attribute) -> Floats:
    if is_numeric(values):
        return ((values - values.mean()) / (values.std() or 1))[:, None]
    return (values[:, None] == np.unique(values)[1:]).astype(float)


def _basis(design: Floats) -> Floats:
    """Independent columns that span the design, since one attribute may partly repeat another."""
    vectors, sizes, _ = np.linalg.svd(design, full_matrices=False)
    return vectors[:, sizes > 1e-9 * sizes[0]]
