"""What should make a reader doubt an instrument's figures."""

from collections.abc import Iterator

from calib.bid.convergence import HIGHEST_R_HAT, Convergence
from calib.bid.reliability import GOOD_RELIABILITY
from calib.bid.result import BidResult, Fits, ParticipantFit
from calib.remedies import Notice, UseOption
from calib.wording import beside, count, listing, number, p_value

NOTABLE_SHIFT = 0.05
LOW_ALPHA, ALPHA_GAP = 0.7, 0.15
DOMINANT = 0.97
POOR_FIT_P, POOR_FIT_RMSEA = 0.001, 0.1
MOST_NAMES = 6
CUT_NAMES = {"equal": "equally spaced cut points", "cohen": "Cohen's cut points"}
WHEN_THEY_CLASH = {
    "robust": "The robust priors let the answers overrule the experts.",
    "paper": "The paper's priors never give way, so trust the answers alone, or use the robust priors.",
}


def figure(reliability: float) -> str:
    """Never rounded onto 0.8, and with a third decimal near 1."""
    return beside(reliability, GOOD_RELIABILITY, 3 if reliability > 0.99 else 2)


def r_hat(convergence: Convergence) -> str:
    return beside(convergence.r_hat, HIGHEST_R_HAT, 3)


def quoted(names: list[str], most: int | None = None) -> str:
    return listing((f"“{name}”" for name in names), most)


def of_domains(result: BidResult, names: list[str]) -> str:
    return f" of {listing(names)}" if result.domains[1:] else ""


def warnings(result: BidResult) -> list[str]:
    lines = list(result.warnings[:MOST_NAMES])
    if more := len(result.warnings[MOST_NAMES:]):
        lines.append(f"And {count(more, 'more unusual answer')}.")
    if result.fits:
        for check in (_sampling, _keying, _conflicts, _leaning, _weighting, _model):
            lines += check(result, result.fits)
    return lines


def samplings(result: BidResult, fits: Fits) -> dict[str, Convergence]:
    named = {"Answers alone": fits.data_only}
    if fits.other_cuts:
        named = {"With experts": fits.main, **named, f"With {CUT_NAMES[result.other_cuts]}": fits.other_cuts}
    return {name: fit.draws.convergence for name, fit in named.items()}


def helped(result: BidResult, fits: Fits) -> list[str]:
    """The domains that pass only with the experts."""
    means = _means(result, fits.main, fits.data_only)
    return [name for name, joined, alone in means if alone <= GOOD_RELIABILITY < joined]


def _means(
    result: BidResult, first: ParticipantFit, second: ParticipantFit
) -> list[tuple[str, float, float]]:
    both = zip(result.domains, first.domain_reliability, second.domain_reliability, strict=True)
    return [(name, one.mean, other.mean) for name, one, other in both]


def _sampling(result: BidResult, fits: Fits) -> Iterator[str]:
    for name, run in samplings(result, fits).items():
        if not run.reliable:
            yield (
                f"The fit “{name}” is unreliable after {count(run.attempts, 'attempt')} (R-hat {r_hat(run)}, "
                f"effective sample size {run.ess:,.0f}, {count(run.divergences, 'divergence')}). The usual "
                "causes are few respondents, items that hardly correlate, or two that nearly coincide."
                + (" The robust priors may settle it." if result.priors == "paper" else "")
            )


def _keying(result: BidResult, fits: Fits) -> Iterator[str]:
    backwards = [item for item in result.items if item.looks_reversed]
    if names := [item.name for item in backwards if not item.declared_reversed]:
        yield Notice(
            f"Apparently reverse-keyed: {quoted(names)}. People who score high on the other items score low "
            "here. Nothing was reversed for you: if the wording runs backwards, mark the item as "
            "reversed and run again.",
            UseOption("reverse"),
        )
    if names := [item.name for item in backwards if item.declared_reversed]:
        yield (
            f"Reversed as you asked, but now running against the other items: {quoted(names)}. "
            "The answers in the file may have been reversed already."
        )


def _conflicts(result: BidResult, fits: Fits) -> Iterator[str]:
    clashes = [
        f"{quoted([item.name])} (experts {number(item.prior.mean)}, answers {number(alone.mean)})"
        for item, alone in zip(result.items, fits.data_only.rho, strict=True)
        if item.conflict and item.prior
    ]
    if clashes:
        named = listing(clashes, MOST_NAMES)
        yield f"The experts and the data conflict on {named}. {WHEN_THEY_CLASH[result.priors]}"


def _leaning(result: BidResult, fits: Fits) -> Iterator[str]:
    if names := helped(result, fits):
        yield f"Reliability{of_domains(result, names)} passes 0.8 only with the experts' help."
    for name, chosen, other in _means(result, fits.main, fits.other_cuts or fits.main):
        if (chosen > GOOD_RELIABILITY) != (other > GOOD_RELIABILITY) or abs(chosen - other) > NOTABLE_SHIFT:
            yield (
                f"Reliability{of_domains(result, [name])} depends on how the ratings are read: it is "
                f"{figure(other)} with {CUT_NAMES[result.other_cuts]}, against {figure(chosen)} here."
            )


def _weighting(result: BidResult, fits: Fits) -> Iterator[str]:
    """Reliability weights the items at their best, which can flatter an instrument."""
    pairs = zip(result.items, fits.main.rho, strict=True)
    if names := [item.name for item, rho in pairs if abs(rho.mean) > DOMINANT]:
        yield f"Reliability rests almost wholly on {quoted(names, MOST_NAMES)}. Look for near-duplicates."
    miskeyed = {item.domain for item in result.items if item.looks_reversed}
    both = zip(result.domains, fits.main.domain_reliability, fits.classical.domains, strict=True)
    for name, best, plain in both:
        flattering = (plain.alpha or 0) < min(LOW_ALPHA, best.mean - ALPHA_GAP) and best.mean >= LOW_ALPHA
        if flattering and name not in miskeyed:
            yield (
                f"A plain sum of the items{of_domains(result, [name])} is much less reliable than "
                f"{figure(best.mean)} in these answers: alpha is {number(plain.alpha)}."
            )


def _model(result: BidResult, fits: Fits) -> Iterator[str]:
    test, edges = fits.classical.test, zip(result.items, fits.classical.at_boundary, strict=True)
    if names := [item.name for item, at_edge in edges if at_edge]:
        yield (
            f"The classical fit gives {quoted(names, MOST_NAMES)} a perfect correlation, which is a sign of "
            "too little data or of near-duplicate items. Do not quote the classical reliability."
        )
    if test and test.p < POOR_FIT_P and test.rmsea > POOR_FIT_RMSEA:
        layout = "these domains" if result.domains[1:] else "a single domain"
        yield (
            f"The answers do not fit {layout} well (p {p_value(test.p)}, RMSEA {number(test.rmsea)}). "
            "Some items may measure something else, and reliability assumes that they do not."
        )
