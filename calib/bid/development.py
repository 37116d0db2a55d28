"""Both stages of Bayesian Instrument Development, from arrays to the result."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from calib.arrays import Floats, Ints
from calib.bid import advice
from calib.bid.answers import membership_of, standardise
from calib.bid.classical import fit_classical
from calib.bid.content import ContentValidity, content_validity
from calib.bid.experts import Cuts, ExpertOpinion, Priors, pool_experts
from calib.bid.item_priors import ItemPriors, from_experts, panel_sd, without_experts
from calib.bid.participants import Draws, fit_participants, posterior_modes
from calib.bid.posterior import Posterior
from calib.bid.reliability import domain_reliability
from calib.bid.result import (
    BidResult,
    ExpertView,
    Fits,
    Influence,
    ItemResult,
    ParticipantFit,
    PriorSummary,
    Reason,
    estimate,
    other_cuts,
    reliability_of,
)
from calib.bid.sampler import Sampler
from calib.progress import Progress, silent


@dataclass(frozen=True)
class Instrument:
    items: list[str]
    domains: list[str]
    domain_of: Ints  # by item
    experts: list[str]
    ratings: Floats | None  # items by experts, NaN where blank
    answers: Floats | None  # people by items, NaN where blank
    reverse: frozenset[str] = frozenset()


@dataclass(frozen=True)
class _Panel:
    opinion: ExpertOpinion
    sd: Floats  # of its view of each item's g, as it is used
    prior: ItemPriors


@dataclass(frozen=True)
class _ExpertStage:
    content: ContentValidity
    chosen: _Panel
    other_cuts: _Panel
    without_each: list[_Panel]


def develop(
    instrument: Instrument,
    cuts: Cuts,
    priors: Priors,
    seed: int,
    progress: Progress = silent,
    sampler: Sampler = "hmc",
) -> BidResult:
    ratings, membership = instrument.ratings, membership_of(instrument.domain_of)
    stage = None if ratings is None else _expert_stage(ratings, membership, cuts, priors, progress)
    fits, shifts = None, None
    if instrument.answers is not None:
        answers = instrument.answers * [-1 if item in instrument.reverse else 1 for item in instrument.items]
        classical = fit_classical(answers, instrument.domain_of)
        posterior = Posterior(standardise(answers), instrument.domain_of)
        alone, *joined = _fit_all(posterior, classical.position, stage, priors, seed, progress, sampler)
        main, other = joined or (alone, None)
        fits = Fits(len(answers), np.isfinite(answers).sum(axis=0).tolist(), main, alone, other, classical)
        shifts = _reliability_shifts(posterior, classical.position, stage) if stage else None
    return BidResult(
        cuts=cuts,
        priors=priors,
        sampler=sampler,
        seed=seed,
        domains=instrument.domains,
        experts=instrument.experts,
        items=[_item(at, instrument, stage, fits) for at in range(len(instrument.items))],
        content=stage.content if stage else None,
        influence=_influence(instrument, stage, shifts) if stage else [],
        fits=fits,
    )


def _expert_stage(
    ratings: Floats, membership: Floats, cuts: Cuts, priors: Priors, progress: Progress
) -> _ExpertStage:
    def panel(ratings: Floats, cuts: Cuts) -> _Panel:
        opinion = pool_experts(ratings, cuts, priors)
        sd = panel_sd(opinion, np.isfinite(ratings).sum(axis=1), priors)
        return _Panel(opinion, sd, from_experts(opinion.g_mean, sd, membership, priors))

    experts, without_each = ratings.shape[1], []
    for expert in range(experts if experts > 1 else 0):
        without_each.append(panel(np.delete(ratings, expert, axis=1), cuts))
        progress("Pooling the experts", expert + 1, experts)
    return _ExpertStage(
        content_validity(ratings), panel(ratings, cuts), panel(ratings, other_cuts(cuts)), without_each
    )


def _fit_all(
    posterior: Posterior,
    start: Floats,
    stage: _ExpertStage | None,
    priors: Priors,
    seed: int,
    progress: Progress,
    sampler: Sampler,
) -> list[ParticipantFit]:
    wanted = {"Sampling the data alone": without_experts(posterior.membership, priors)}
    if stage:
        wanted["Sampling with the experts"] = stage.chosen.prior
        wanted["Sampling with the other cut points"] = stage.other_cuts.prior
    # One seed for all makes the fits' sampling errors alike, which sharpens every comparison between them.
    return [
        _summarise(
            fit_participants(posterior, prior, start, np.random.default_rng(seed), progress, label, sampler)
        )
        for label, prior in wanted.items()
    ]


def _summarise(draws: Draws) -> ParticipantFit:
    return ParticipantFit(
        rho=[estimate(rho) for rho in draws.rho.T],
        item_reliability=[estimate(rho**2) for rho in draws.rho.T],
        reliability=reliability_of(draws.entire_reliability),
        domain_reliability=[reliability_of(domain) for domain in draws.domain_reliability.T],
        domain_correlations=[estimate(pair) for pair in draws.correlations.T],
        draws=draws,
    )


def _reliability_shifts(posterior: Posterior, start: Floats, stage: _ExpertStage) -> list[float]:
    """Modes, not means: most experts move reliability by less than the noise of sampling."""
    modes = posterior_modes(posterior, [panel.prior for panel in (stage.chosen, *stage.without_each)], start)
    whole, *reduced = domain_reliability(posterior.read(modes)[0], posterior.membership)
    return [float(max(each - whole, key=abs)) for each in reduced]


def _influence(instrument: Instrument, stage: _ExpertStage, shifts: list[float] | None) -> list[Influence]:
    found = []
    for at, panel in enumerate(stage.without_each):
        moves = panel.opinion.rho_mean - stage.chosen.opinion.rho_mean
        most = int(np.abs(moves).argmax())
        names = instrument.experts[at], instrument.items[most]
        found.append(
            Influence(*names, float(moves[most]), float(moves.mean()), shifts[at] if shifts else None)
        )
    return found


def _item(at: int, instrument: Instrument, stage: _ExpertStage | None, fits: Fits | None) -> ItemResult:
    reasons: list[Reason] = []
    conflict_p = None
    if fits:
        alone, in_domain = fits.data_only.draws, instrument.domain_of == instrument.domain_of[at]
        own = alone.own_g[..., at]
        views = fits.main.draws.g[..., at], alone.g[..., at], own, alone.g[..., in_domain]
        reasons += advice.reasons_from_data(*map(np.tanh, views))
        if stage:
            conflict_p = advice.conflict_p(own, stage.chosen.opinion.g_mean[at], stage.chosen.sd[at])
    if stage:
        reasons += advice.reasons_from_experts(stage.content.i_cvi[at], stage.content.acceptable[at])
    return ItemResult(
        name=instrument.items[at],
        domain=instrument.domains[instrument.domain_of[at]],
        declared_reversed=instrument.items[at] in instrument.reverse,
        expert=_expert_view(stage.chosen.opinion, at) if stage else None,
        prior=_prior_summary(stage.chosen, at) if stage else None,
        other_cuts_prior=_prior_summary(stage.other_cuts, at) if stage else None,
        looks_reversed="reversed" in reasons,
        conflict_p=conflict_p,
        conflict=conflict_p is not None and conflict_p < advice.CONFLICT_P,
        advice=advice.advise(reasons, fits is not None),
        reasons=reasons,
    )


def _expert_view(opinion: ExpertOpinion, at: int) -> ExpertView:
    moments = opinion.g_mean, opinion.g_sd, opinion.rho_mean, opinion.rho_sd, opinion.g_sd**-2
    return ExpertView(*(float(values[at]) for values in moments))


def _prior_summary(panel: _Panel, at: int) -> PriorSummary:
    mean, sd = panel.opinion.g_mean[at], panel.sd[at]
    rho = np.tanh(mean + sd * ndtri((np.arange(1000) + 0.5) / 1000))
    low, high = np.tanh(mean + sd * ndtri([0.025, 0.975])).tolist()
    return PriorSummary(float(rho.mean()), (low, high), float(sd**-2))
