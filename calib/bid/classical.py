"""What classical instrument development would report: maximum likelihood, alpha and omega."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from calib.arrays import Bools, Floats, Ints
from calib.bid import reliability
from calib.bid.answers import pairwise_correlations, standardise
from calib.bid.item_priors import without_experts
from calib.bid.modes import climb
from calib.bid.posterior import Posterior

BOUNDARY = 0.995


@dataclass(frozen=True)
class SumScore:
    """The reliability of a plain sum of items."""

    alpha: float | None
    omega: float


@dataclass(frozen=True)
class ModelTest:
    """The likelihood ratio test against items that may correlate in any way."""

    chi_square: float
    df: int
    p: float
    rmsea: float


@dataclass(frozen=True)
class ClassicalFit:
    position: Floats
    loadings: Floats
    correlations: Floats
    entire_reliability: float
    domain_reliability: Floats
    total: SumScore
    domains: list[SumScore]
    test: ModelTest | None  # None with blanks, with few respondents, or with nothing to test

    @property
    def at_boundary(self) -> Bools:
        return np.abs(self.loadings) > BOUNDARY


def fit_classical(values: Floats, domain_of: Ints) -> ClassicalFit:
    """`values` is people by items, NaN where blank."""
    # Dividing by n gives the standardised solution of a model with free variances.
    posterior = Posterior(standardise(values, ddof=0), domain_of)
    observed, _ = pairwise_correlations(values)
    membership = posterior.membership
    position = _highest_likelihood(posterior, observed)
    (g,), (correlations,) = posterior.read(position[None])
    loadings = np.tanh(g)
    implied = reliability.implied_correlations(loadings, correlations, membership)
    sd = np.nanstd(values / np.nanmax(np.abs(values)), axis=0, ddof=1)
    covariance = observed * np.outer(sd, sd)

    def sum_score(items: Bools) -> SumScore:
        block = np.ix_(items, items)
        return SumScore(
            reliability.alpha(covariance[block]), reliability.omega(loadings[items], implied[block])
        )

    testable = np.isfinite(values).all() and len(values) > 2 * len(g)
    return ClassicalFit(
        position=position,
        loadings=loadings,
        correlations=correlations,
        entire_reliability=float(reliability.entire_reliability(g, correlations, membership)),
        domain_reliability=reliability.domain_reliability(g, membership),
        total=sum_score(np.full(len(g), True)),
        domains=[sum_score(items) for items in membership > 0],
        test=_test(observed, implied, len(values), len(position)) if testable else None,
    )


def _highest_likelihood(posterior: Posterior, observed: Floats) -> Floats:
    """Start from each domain's first principal component, from its second, and from equal loadings."""
    starts = np.full((3, len(observed)), 0.5)
    for items in posterior.membership > 0:
        sizes, directions = np.linalg.eigh(observed[np.ix_(items, items)])
        components = (directions[:, -2:] * np.sqrt(np.abs(sizes[-2:]))).clip(-0.9, 0.9)
        starts[:2, items] = (components * np.where(components.sum(axis=0) < 0, -1, 1)).T[::-1]
    unused = without_experts(posterior.membership, "paper")
    density = posterior.density([unused] * 3, likelihood_only=True)
    columns = np.column_stack([posterior.position_of(np.arctanh(start), unused) for start in starts])
    modes, heights = climb(density, columns, posterior.participants)
    return modes[:, np.argmax(heights.round(4))]


def _test(observed: Floats, implied: Floats, people: int, parameters: int) -> ModelTest | None:
    items = len(observed)
    df = items * (items - 1) // 2 - parameters
    if df <= 0:
        return None
    ratio = np.linalg.solve(implied, observed)
    chi_square = max(float(people * (ratio.trace() - np.linalg.slogdet(ratio)[1] - items)), 0.0)
    # Bartlett's factor: without it, small samples reject true models.
    corrected = chi_square * (people - 1 - (2 * items + 9) / 6) / people
    rmsea = np.sqrt(max(corrected / df - 1, 0) / people)
    return ModelTest(chi_square, df, float(chdtrc(df, corrected)), float(rmsea))
