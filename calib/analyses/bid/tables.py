"""The tables of the instrument report, as text."""

from collections.abc import Sequence
from typing import NamedTuple

from calib.analyses.bid.cautions import CUT_NAMES, figure, r_hat, samplings
from calib.bid.content import ContentValidity
from calib.bid.result import (
    BidResult,
    Fits,
    ItemResult,
    ParticipantFit,
    PosteriorSummary,
    PriorSummary,
    Reliability,
)
from calib.report.rows import from_columns
from calib.wording import NO_VALUE, chance, interval, number, signed


class TextTable(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    words: Sequence[int] = (0,)
    widths: Sequence[int] = ()


def _from_columns(columns: dict[str, list[str]], words: int = 1, widths: Sequence[int] = ()) -> TextTable:
    return TextTable(*from_columns(columns), range(words), widths)


def item_label(item: ItemResult) -> str:
    return f"{item.name} (reversed)" if item.declared_reversed else item.name


def _spread(value: PosteriorSummary | PriorSummary | None) -> str:
    return f"{number(value.mean)} ({interval(value.ci)})" if value else NO_VALUE


def summary_table(result: BidResult) -> TextTable:
    items = result.items
    columns = {"Item": [item_label(item) for item in items]}
    columns["Advice"] = [item.advice for item in items]
    if result.content:
        columns["I-CVI"] = [number(value) for value in result.content.i_cvi]
        columns["Experts"] = [number(item.prior.mean) for item in items if item.prior]
    if result.content and result.fits:
        columns["Answers"] = [number(rho.mean) for rho in result.fits.data_only.rho]
    if result.fits:
        columns["Correlation"] = [number(rho.mean) for rho in result.fits.main.rho]
        columns["SD"] = [number(rho.sd) for rho in result.fits.main.rho]
    return _from_columns(columns, words=2)


def item_table(result: BidResult, fits: Fits) -> TextTable:
    columns = {"Item": [item_label(item) for item in result.items]}
    if result.domains[1:]:
        columns["Domain"] = [item.domain for item in result.items]
    columns["Advice"] = [item.advice for item in result.items]
    widths = [20, 10, 10] if result.domains[1:] else [25, 10]
    if result.content:
        columns["Experts"] = [number(item.prior.mean) for item in result.items if item.prior]
        columns["Answers"] = [number(rho.mean) for rho in fits.data_only.rho]
    columns["Both (95% interval)" if result.content else "Correlation (95% interval)"] = list(
        map(_spread, fits.main.rho)
    )
    columns["Item reliability"] = [number(value.mean) for value in fits.main.item_reliability]
    columns["Classical"] = [number(loading) for loading in fits.classical.loadings]
    words = len(widths)
    return _from_columns(columns, words, [*widths, 10, 10, 20] if result.content else widths)


def reliability_table(result: BidResult, fits: Fits) -> TextTable:
    """A row per domain, and with several, one for all of them together."""
    classical, several = fits.classical, bool(result.domains[1:])

    def each(fit: ParticipantFit) -> list[Reliability]:
        return fit.domain_reliability + [fit.reliability] * several

    sums = classical.domains + [classical.total] * several
    columns = {
        "Domain": result.domains + ["Entire instrument"] * several,
        "Reliability (95% interval)": [
            f"{figure(value.mean)} ({interval(value.ci)})" for value in each(fits.main)
        ],
        "Chance above 0.8": [chance(value.p_above_0_8, 0) for value in each(fits.main)],
    }
    if fits.other_cuts:
        columns["Answers alone"] = [figure(value.mean) for value in each(fits.data_only)]
        columns["Other cut points"] = [figure(value.mean) for value in each(fits.other_cuts)]
    columns["Classical"] = list(
        map(figure, [*classical.domain_reliability, *[classical.entire_reliability] * several])
    )
    columns["Alpha"] = [number(score.alpha) for score in sums]
    columns["Omega"] = [number(score.omega) for score in sums]
    return _from_columns(columns, widths=(20, 20, 10))


def correlation_table(result: BidResult, fits: Fits) -> TextTable:
    pairs = zip(result.domain_pairs, fits.main.domain_correlations, strict=True)
    return TextTable(
        ["Domains", "Correlation (95% interval)"], [[" and ".join(p), _spread(r)] for p, r in pairs]
    )


def expert_table(result: BidResult, content: ContentValidity) -> TextTable:
    priors = [item.prior for item in result.items if item.prior]
    columns = {
        "Item": [item.name for item in result.items],
        "Called it relevant": [
            f"{yes} of {asked}" for yes, asked in zip(content.relevant, content.raters, strict=True)
        ],
        "I-CVI": [number(value) for value in content.i_cvi],
        "Modified kappa": [number(value) for value in content.modified_kappa],
        "Expected correlation (95% interval)": [_spread(prior) for prior in priors],
        "Worth in participants": [number(prior.worth, 0 if prior.worth >= 10 else 1) for prior in priors],
        f"With {CUT_NAMES[result.other_cuts]}": [_spread(item.other_cuts_prior) for item in result.items],
    }
    return _from_columns(columns, widths=(20, 10, 10, 10, 20, 10, 20))


def influence_table(result: BidResult) -> TextTable:
    shifts = result.influence
    columns = {
        "Without": [shift.expert for shift in shifts],
        "Item that moves most": [shift.item for shift in shifts],
        "Its expected correlation": [signed(shift.item_shift) for shift in shifts],
        "Average over items": [signed(shift.mean_shift) for shift in shifts],
    }
    if result.fits:
        columns["Reliability"] = [signed(shift.reliability_shift, 3) for shift in shifts]
    return _from_columns(columns, words=2)


def sampling_table(result: BidResult, fits: Fits) -> TextTable:
    rows = [
        [
            name,
            "passed" if run.reliable else "FAILED",
            r_hat(run),
            f"{run.ess:,.0f}",
            str(run.divergences),
            f"{run.draws:,}",
        ]
        for name, run in samplings(result, fits).items()
    ]
    return TextTable(
        ["Fit", "Checks", "R-hat", "Effective draws", "Divergences", "Draws"], rows, (0, 1), (30,)
    )
