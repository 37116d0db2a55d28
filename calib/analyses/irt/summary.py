"""An item analysis in plain words and rows of text, for the terminal and the page alike."""

from typing import NamedTuple

import numpy as np

from calib.irt.analysis import DifTable, ItemAnalysis
from calib.irt.class_tests import VLMR_FALSE_ALARMS
from calib.irt.comparison import GOOD_ENTROPY, Candidate
from calib.irt.dif import SIGNIFICANT
from calib.irt.dimension import LARGEST_RMSEA, LEAST_CFI, LEAST_EIGENVALUE_RATIO, Dimension
from calib.report.rows import Rows, from_columns
from calib.wording import NO_VALUE, bare_p, beside, count, listing, number, percent

NOTABLE_SHIFT = 0.3  # standard deviations


class Assumption(NamedTuple):
    name: str
    value: str
    guide: str
    met: bool


def finding(result: ItemAnalysis) -> str:
    classes = result.chosen.classes
    if result.comparison.one_class_is_better:
        return f"No hidden classes were found: one class fits better than the {classes} that were asked for"
    if len(result.comparison.candidates) == 1:
        return f"A model with {count(classes, 'class', 'classes')} was fitted, and compared with no other"
    if classes == 1:
        return "No hidden classes were found among the respondents"
    return f"The respondents fall into {classes} classes that use the items differently"


def consequence(result: ItemAnalysis) -> str:
    chosen = result.chosen
    reliability = f"The scores have a reliability of {number(chosen.scores.reliability)}."
    if chosen.classes == 1:
        return reliability
    shift = np.abs(chosen.scores.theta - result.comparison.one_class.scores.theta)
    return (
        f"The classes hold {listing(percent(share) for share in chosen.fit.model.shares)} of them. "
        f"Ignoring the classes would move {percent(float(np.mean(shift > NOTABLE_SHIFT)))} of people's "
        f"scores by more than {NOTABLE_SHIFT} standard deviations. {reliability}"
    )


def reassuring(result: ItemAnalysis) -> bool:
    """Whether everything that was checked speaks for one model for everyone."""
    checks = dimension_checks(result.dimension) if result.dimension else []
    sizes = {item.size for table in result.dif for item in table.items if item}
    return result.chosen.classes == 1 and all(check.met for check in checks) and sizes <= {"negligible"}


def dimension_checks(dimension: Dimension) -> list[Assumption]:
    ratio, large, indices = dimension.eigenvalue_ratio, len(dimension.large_residuals), dimension.indices
    least = LEAST_EIGENVALUE_RATIO
    checks = [
        Assumption(
            "First eigenvalue ÷ second", beside(ratio, least, 1), f"{least:g} or more", ratio >= least
        ),
        Assumption("Residual correlations beyond ±0.2", str(large), "none", not large),
    ]
    if indices:
        cfi, rmsea = indices.cfi, indices.rmsea
        checks += [
            Assumption("CFI", beside(cfi, LEAST_CFI, 3), f"{LEAST_CFI} or more", cfi >= LEAST_CFI),
            Assumption(
                "RMSEA", beside(rmsea, LARGEST_RMSEA, 3), f"{LARGEST_RMSEA} or less", rmsea <= LARGEST_RMSEA
            ),
        ]
    return checks


def dimension_finding(dimension: Dimension | None) -> str:
    if dimension is None:
        return "Whether the items measure one thing could not be checked."
    checks = dimension_checks(dimension)
    missed = [f"{check.name}: {check.value}, guide {check.guide}" for check in checks if not check.met]
    if not missed:
        return f"The items measure one thing: all {len(checks)} checks are met."
    return (
        f"The items may measure more than one thing, or differ between classes: {len(missed)} of "
        f"{len(checks)} checks {'is' if len(missed) == 1 else 'are'} missed ({'; '.join(missed)})."
    )


def dif_finding(table: DifTable, names: list[str]) -> str:
    found = {name: item for name, item in zip(names, table.items, strict=True) if item}
    if not found:
        return f"By {table.grouping.name}, no item could be tested for differential item functioning (DIF)."
    untested = [name for name in names if name not in found]
    by_size = {size: [name for name in found if found[name].size == size] for size in ("large", "moderate")}
    sized = [f"{size} in {listing(items, most=5)}" for size, items in by_size.items() if items]
    uniform = sum(item.uniform.p < SIGNIFICANT for item in found.values())
    nonuniform = sum(item.nonuniform.p < SIGNIFICANT for item in found.values())
    return (
        f"By {table.grouping.name}, differential item functioning (DIF) is "
        f"{'; '.join(sized) or 'negligible in size in every item'}. At p < {SIGNIFICANT}, "
        f"{uniform} of {len(found)} items show uniform DIF and {nonuniform} non-uniform."
    ) + (f" Not testable: {listing(untested, most=5)}." if untested else "")


def comparison_rows(result: ItemAnalysis) -> Rows:
    candidates = result.comparison.candidates
    columns = {
        "Classes": [f"{c.classes}{'*' if c is result.chosen else ''}" for c in candidates],
        "Params": [str(c.fit.parameters) for c in candidates],
        "Log-lik.": [number(c.fit.loglik, 1) for c in candidates],
        "BIC": [number(c.fit.bic, 0) for c in candidates],
        "Entropy": [beside(c.scores.entropy, GOOD_ENTROPY, 2) for c in candidates],
        "VLMR p": [bare_p(c.vlmr_p) for c in candidates],
        "Boot. p": [bare_p(c.bootstrap.p if c.bootstrap else None) for c in candidates],
        "Shares %": ["/".join(number(100 * s, 0) for s in c.fit.model.shares) for c in candidates],
    }
    shown = {name: cells for name, cells in columns.items() if set(cells) != {NO_VALUE}}
    return from_columns(shown)


def search_remarks(result: ItemAnalysis) -> list[str]:
    """How far the comparison can be trusted."""
    mixtures = [candidate for candidate in result.comparison.candidates if candidate.classes > 1]
    remarks = ["* The chosen model.", *map(_recurrence, mixtures)]
    if result.comparison.candidates[1:] and result.chosen is result.comparison.candidates[-1]:
        remarks.append(f"No model with more than {result.chosen.classes} classes was tried.")
    if any(candidate.vlmr_p is not None for candidate in mixtures):
        study = VLMR_FALSE_ALARMS
        remarks.append(
            f"Do not choose by VLMR. At the 5% level it found a second class in "
            f"{percent(study.alarms / study.replicates)} of {study.replicates} simulated data sets "
            f"that had none ({study.people} people, {study.items} items)."
        )
    if bootstrap := next((candidate.bootstrap for candidate in mixtures if candidate.bootstrap), None):
        least = number(1 / (bootstrap.replicates + 1), 3)
        remarks.append(f"The bootstrap used {bootstrap.replicates} replicates, so its p is at least {least}.")
    return remarks


def covariate_rows(result: ItemAnalysis) -> Rows:
    """Empty where no covariates were used."""
    pairs = [ratio for effect in list(result.covariates.values())[:1] for ratio in effect.odds_ratios]
    rows = [
        [name]
        + [
            f"{number(ratio.value)} ({number(ratio.ci[0])} to {number(ratio.ci[1])})"
            if ratio.ci
            else "no estimate"
            for ratio in effect.odds_ratios
        ]
        for name, effect in result.covariates.items()
    ]
    return Rows(
        ["Odds ratio (95% interval)", *(f"Class {p.of_class} against {p.against}" for p in pairs)], rows
    )


def _recurrence(candidate: Candidate) -> str:
    fit = candidate.fit
    return (
        f"With {candidate.classes} classes, the best {fit.finished} of {count(fit.starts, 'start')} "
        f"went on to the end, and {fit.recurred} reached the best solution."
    )
