"""What Bayesian Instrument Development finds."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from calib.arrays import Floats
from calib.bid.classical import ClassicalFit
from calib.bid.content import ContentValidity
from calib.bid.experts import Cuts, Priors
from calib.bid.participants import Draws
from calib.bid.reliability import GOOD_RELIABILITY
from calib.bid.sampler import Sampler
from calib.frames import Rows, Tabular
from calib.strict_json import plain

JSON_FORMAT = 1
Advice = Literal["keep", "revise", "drop"]
Reason = Literal["reversed", "weak", "uncertain", "experts_only", "not_relevant", "relevance_doubted"]


@dataclass(frozen=True)
class PosteriorSummary:
    mean: float
    sd: float
    ci: tuple[float, float]  # central 95%


@dataclass(frozen=True)
class Reliability(PosteriorSummary):
    p_above_0_8: float


def estimate(draws: Floats) -> PosteriorSummary:
    low, high = np.quantile(draws, [0.025, 0.975]).tolist()
    return PosteriorSummary(float(draws.mean()), float(draws.std(ddof=1)), (low, high))


def reliability_of(draws: Floats) -> Reliability:
    summary = estimate(draws)
    return Reliability(summary.mean, summary.sd, summary.ci, float((draws > GOOD_RELIABILITY).mean()))


@dataclass(frozen=True)
class ParticipantFit:
    """One posterior of the participant stage."""

    rho: list[PosteriorSummary]
    item_reliability: list[PosteriorSummary]
    reliability: Reliability  # entire
    domain_reliability: list[Reliability]
    domain_correlations: list[PosteriorSummary]
    draws: Draws


@dataclass(frozen=True)
class ExpertView:
    """The expert stage's posterior for an item, before any cap. `worth` is in participants."""

    g_mean: float
    g_sd: float
    rho_mean: float
    rho_sd: float
    worth: float


@dataclass(frozen=True)
class PriorSummary:
    """The experts' part of an item's prior as it is used, as a correlation."""

    mean: float
    ci: tuple[float, float]
    worth: float


@dataclass(frozen=True)
class ItemResult:
    name: str
    domain: str
    declared_reversed: bool
    expert: ExpertView | None
    prior: PriorSummary | None
    other_cuts_prior: PriorSummary | None
    looks_reversed: bool
    conflict_p: float | None
    conflict: bool
    advice: Advice
    reasons: list[Reason]


@dataclass(frozen=True)
class Influence:
    """What leaving one expert out does. Shifts are without the expert, less with."""

    expert: str
    item: str  # whose prior moves most
    item_shift: float
    mean_shift: float
    reliability_shift: float | None  # at the posterior mode, in the domain that moves most


@dataclass(frozen=True)
class Fits:
    participants: int
    answered: list[int]  # by item
    main: ParticipantFit  # the same as `data_only` where there are no experts
    data_only: ParticipantFit
    other_cuts: ParticipantFit | None
    classical: ClassicalFit

    @property
    def reliable(self) -> bool:
        return self.main.draws.convergence.reliable and self.data_only.draws.convergence.reliable

    @property
    def participants_saved(self) -> float | None:
        """How many more it would take the data alone to be as precise about reliability; below 0 if fewer."""
        if self.other_cuts is None:
            return None
        return self.participants * ((self.data_only.reliability.sd / self.main.reliability.sd) ** 2 - 1)

    @property
    def participants_saved_se(self) -> float | None:
        """Its Monte-Carlo error, from the spread between chains. It grows with the participants."""
        if self.other_cuts is None:
            return None
        draws = [fit.draws.entire_reliability for fit in (self.data_only, self.main)]
        fewest = min(map(len, draws))  # a last attempt has half the chains
        alone, joined = (chains.reshape(fewest, -1).var(axis=1) for chains in draws)
        return float(self.participants * (alone / joined).std(ddof=1) / np.sqrt(len(alone)))


@dataclass(frozen=True)
class BidResult(Tabular):
    """`content` is None without experts, and `fits` is None without responses."""

    cuts: Cuts
    priors: Priors
    sampler: Sampler
    seed: int
    domains: list[str]
    experts: list[str]
    items: list[ItemResult]
    content: ContentValidity | None
    influence: list[Influence]
    fits: Fits | None
    warnings: tuple[str, ...] = ()  # doubtful cells
    notes: tuple[str, ...] = ()  # what was left out of the files

    @property
    def other_cuts(self) -> Cuts:
        return other_cuts(self.cuts)

    @property
    def domain_pairs(self) -> list[tuple[str, str]]:
        return [(first, second) for at, first in enumerate(self.domains) for second in self.domains[at + 1 :]]

    def rows(self) -> Rows:
        """One for each item."""
        return list(self.to_json()["items"])

    def to_json(self) -> dict[str, Any]:
        fits, content = self.fits, self.content
        main = self._fit_json(fits.main if fits else None)
        items = [
            plain(item) | self._content_json(at) | main["items"][at] for at, item in enumerate(self.items)
        ]
        other = fits and fits.other_cuts and {"cuts": self.other_cuts, **self._fit_json(fits.other_cuts)}
        document = {
            "format": JSON_FORMAT,
            "cuts": self.cuts,
            "priors": self.priors,
            "sampler": self.sampler,
            "seed": self.seed,
            "participants": fits and fits.participants,
            "experts": self.experts,
            **main,
            "items": items,
            "reliable": fits and fits.reliable,
            "participants_saved": fits and fits.participants_saved,
            "participants_saved_se": fits and fits.participants_saved_se,
            "content_validity": content and {"s_cvi_ave": content.s_cvi_ave, "s_cvi_ua": content.s_cvi_ua},
            "expert_influence": self.influence,
            "data_only": fits and self._fit_json(fits.data_only),
            "other_cuts": other,
            "classical": fits and self._classical_json(fits.classical),
            "notes": self.warnings + self.notes,
        }
        return plain(document)

    def _content_json(self, at: int) -> dict[str, Any]:
        names = "i_cvi", "modified_kappa", "raters"
        answered = {"answered": self.fits and self.fits.answered[at]}
        return {name: self.content and getattr(self.content, name)[at] for name in names} | answered

    def _fit_json(self, fit: ParticipantFit | None) -> dict[str, Any]:
        pairs = zip(self.domain_pairs, fit.domain_correlations, strict=True) if fit else ()
        return {
            "items": [
                {
                    "name": item.name,
                    "rho": fit and fit.rho[at],
                    "reliability": fit and fit.item_reliability[at],
                }
                for at, item in enumerate(self.items)
            ],
            "reliability": fit and fit.reliability,
            "domains": [
                {"name": name, "reliability": fit and fit.domain_reliability[at]}
                for at, name in enumerate(self.domains)
            ],
            "domain_correlations": [{"domains": pair, **plain(value)} for pair, value in pairs],
            "convergence": fit
            and plain(fit.draws.convergence) | {"reliable": fit.draws.convergence.reliable},
        }

    def _classical_json(self, fit: ClassicalFit) -> dict[str, Any]:
        by_domain = zip(self.domains, fit.domain_reliability, fit.domains, strict=True)
        return {
            "loadings": fit.loadings,
            "at_boundary": fit.at_boundary,
            "reliability": fit.entire_reliability,
            **plain(fit.total),
            "domains": [
                {"name": name, "reliability": value, **plain(sums)} for name, value, sums in by_domain
            ],
            "domain_correlations": fit.correlations[np.triu_indices(len(self.domains), 1)],
            "test": fit.test,
        }


def other_cuts(cuts: Cuts) -> Cuts:
    return "cohen" if cuts == "equal" else "equal"
