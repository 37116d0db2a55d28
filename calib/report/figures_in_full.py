"""One rater's agreement in full, with its intervals and the reason for its method."""

import math

from calib.agreement.checks import ALPHA
from calib.agreement.graded import Graded
from calib.agreement.measured import Measured
from calib.report.explanations import against_tolerance, decimals, limits_text
from calib.wording import count, exact, interval, listing, number, p_value, percent, signed


def why_this_method(agreement: Measured, fixed: str | None = None) -> str:
    """Which checks failed, and what followed from that."""
    checks = agreement.checks
    if agreement.sd == 0:
        found = "Every difference is the same, so there is nothing to check."
    else:
        failures = [
            f"{words} (p {p_value(p)})"
            for words, p in (
                ("are not normally distributed", checks.normality_p),
                (f"{'rise' if checks.trend.slope > 0 else 'fall'} as scores get higher", checks.trend_p),
                (
                    f"scatter {'more' if checks.spread.slope > 0 else 'less'} at higher scores",
                    checks.spread_p,
                ),
            )
            if p < ALPHA
        ]
        found = f"The differences {listing(failures) or 'pass the checks of normality, trend and spread'}."
    if fixed == agreement.method:
        return f"{found} The course fixed {fixed} limits beforehand."
    no_logs = (
        "A score of zero or less rules out logarithms"
        if agreement.log_checks is None
        else "Logarithms do not remove that"
    )
    followed = {
        "constant": "So the limits are constant: the mean difference ± 1.96 standard deviations.",
        "log": "As ratios they behave alike along the scale, so the limits are ratios, by logarithms.",
        "regression": f"{no_logs}, so the limits follow a regression line along the scale.",
        "percentile": f"{no_logs}, so the limits are the 2.5th and 97.5th percentiles of the differences.",
    }[agreement.method]
    overruled = "The course fixed log limits, but these scores are not all above zero. " if fixed else ""
    return f"{overruled}{found} {followed}"


def measured_facts(agreement: Measured) -> list[tuple[str, str]]:
    places, intervals = decimals(agreement), agreement.intervals
    facts = [
        (
            "Mean difference",
            f"{signed(agreement.bias, places)} (95% t interval {interval(agreement.bias_ci, places)})",
        ),
        ("SD and root mean square", f"{number(agreement.sd, places)} and {number(agreement.rms, places)}"),
        ("Largest difference", largest_text(agreement)),
        (f"Limits at the mean score ({agreement.method})", limits_text(agreement)),
        (
            "95% intervals of those limits",
            f"{interval(intervals.lower, places)} and {interval(intervals.upper, places)} "
            f"({intervals.method})",
        ),
    ]
    if agreement.ratio_limits:
        facts.append(("Limits as ratios to the standard", interval(agreement.ratio_limits, 3)))
    if agreement.method != "constant":
        facts.append(("Constant limits, for comparison", interval(agreement.constant_limits, places)))
    checks = agreement.checks
    tests = ("normality", checks.normality_p), ("trend", checks.trend_p), ("spread", checks.spread_p)
    tested = [f"{name} p {p_value(p)}" for name, p in tests if not math.isnan(p)]
    if not math.isnan(agreement.spearman_rho):
        tested.append(f"Spearman's ρ = {number(agreement.spearman_rho)}")
    return [*facts, ("Checks", ", ".join(tested) or "None needed")]


def largest_text(agreement: Measured) -> str:
    largest = against_tolerance(agreement, agreement.largest, sign=False)
    if agreement.tolerance is None:
        return largest
    return (
        f"{largest}; {agreement.cases_within} of {agreement.n} cases are within ±{exact(agreement.tolerance)}"
    )


def graded_facts(agreement: Graded) -> list[tuple[str, str]]:
    def share(value: float, bounds: tuple[float, float]) -> str:
        return (
            "undefined"
            if math.isnan(value)
            else f"{percent(value)} (95% interval {percent(bounds[0])} to {percent(bounds[1])})"
        )

    facts = [("Exact agreement", share(agreement.exact_agreement, agreement.exact_agreement_ci))]
    if agreement.ordered:
        facts.append(
            (
                f"Within {count(agreement.within, 'grade')}",
                share(agreement.within_agreement, agreement.within_agreement_ci),
            )
        )
    for family, by_weighting in (("Kappa", agreement.kappa), ("Gwet's AC", agreement.gwet)):
        for weighting, one in by_weighting.items():
            value = (
                "undefined"
                if math.isnan(one.value)
                else f"{number(one.value)} (95% interval {interval(one.ci)})"
            )
            facts.append((f"{family}, {weighting}", value))
    if agreement.cutoff is not None or not math.isnan(agreement.sensitivity + agreement.specificity):
        facts.append(("Sensitivity", share(agreement.sensitivity, agreement.sensitivity_ci)))
        facts.append(("Specificity", share(agreement.specificity, agreement.specificity_ci)))
    return facts
