"""The participant stage as a PyMC model (Jiang et al. 2014, Equation 10, for any number of domains).

Data and priors are symbolic and of any size, so one compiled program serves every data set and every fit.
The model holds independent copies of itself along its last axis, one per chain.
Under the paper's priors the variables `level`, `log_spread` and `log_scale` have no rows.
"""

from typing import Any

import pymc as pm
import pytensor
import pytensor.tensor as pt

from calib.bid.answers import AnswerPatterns
from calib.bid.integral import IntegrateScores
from calib.bid.item_priors import (
    LOG_SPREAD,
    STRAY_CHANCE,
    TRUST_IN_EXPERTS,
    VAGUE_LEVEL_SD,
    ItemPriors,
    components,
    log_normal,
)
from calib.bid.vine import Vine, correlation_matrices


def participant_model(prior: Any, answers: Any, vine: Any) -> Any:
    """The fields of `prior` (`ItemPriors`) have a column per copy."""
    (items, copies), levels = prior.mean.shape, prior.level_mean.shape[0]
    with pm.Model(check_bounds=False) as model:
        shapes = vine.shapes[:, None]
        shares = pm.Beta("partials", shapes, shapes, shape=(shapes.shape[0], copies))
        level = pm.CustomDist(
            "level", prior.level_mean, prior.level_sd, logp=_log_level, shape=(levels, copies)
        )
        log_spread = pm.Normal("log_spread", *LOG_SPREAD, shape=(levels, copies))
        alike, stray = components(prior, level, log_spread, answers.membership, pt)
        g = pm.CustomDist("g", *alike, *stray, logp=_log_item, shape=(items, copies))
        # An item's SD is estimated too. Taking the sample's as exact makes every interval too narrow.
        log_scale = pm.Flat("log_scale", shape=(items * pt.minimum(levels, 1), copies))
        correlations = correlation_matrices(shares, vine, answers.membership.shape[0], pt)
        log_scales = pt.concatenate([log_scale, pt.zeros_like(g)])[:items]
        pm.Potential("answers", _log_likelihood(g, log_scales, correlations, answers))
    return model


def model_of(prior: ItemPriors, answers: AnswerPatterns, vine: Vine) -> Any:
    """With data in it. They are shared variables, so that other data reuse the machine code."""
    return participant_model(*(type(part)(*map(pytensor.shared, part)) for part in (prior, answers, vine)))


def _log_level(level: Any, expected: Any, sd: Any) -> Any:
    """The panel may be wrong as a whole. The sign is arbitrary, as that of a whole domain's loadings is."""
    right = pt.log(TRUST_IN_EXPERTS) + log_normal(pt.abs(level), expected, sd**2, pt)
    wrong = pt.log(2 * (1 - TRUST_IN_EXPERTS)) + log_normal(level, 0, VAGUE_LEVEL_SD**2, pt)
    return pt.logaddexp(right, wrong)


def _log_item(g: Any, mean: Any, variance: Any, stray_mean: Any, stray_variance: Any) -> Any:
    alike = pt.log(1 - STRAY_CHANCE) + log_normal(g, mean, variance, pt)
    return pt.logaddexp(alike, pt.log(STRAY_CHANCE) + log_normal(g, stray_mean, stray_variance, pt))


def _log_likelihood(g: Any, log_scales: Any, correlations: Any, answers: AnswerPatterns) -> Any:
    """Multivariate normal, less its constant. A loading is tanh(g), and a residual SD is scale / cosh(g)."""
    sinh, sharpness = pt.sinh(g), pt.cosh(g) * pt.exp(-log_scales)

    def by_domain(rows: Any, weights: Any) -> Any:
        return pt.tensordot(rows, answers.membership.T[:, :, None] * weights[:, None], axes=1)

    precision, evidence = by_domain(answers.answered, sinh**2), by_domain(answers.scores, sinh * sharpness)
    shared = IntegrateScores()(precision, evidence, correlations, answers.people)[0]
    own = answers.counts[:, None] * pt.log(sharpness) - answers.squares[:, None] * sharpness**2 / 2
    return shared + own.sum(axis=0)


def density_graph() -> Any:
    """The rewritten graph from (variables, prior's share, prior, answers, vine) to (log density, gradient).

    The variables are those of `posterior.Variables`. A share of 0 leaves the likelihood alone.
    """
    prior, prior_share = ItemPriors(*(pt.dmatrix() for _ in ItemPriors._fields)), pt.dscalar()
    answers = AnswerPatterns(
        pt.dmatrix(), pt.dmatrix(), pt.dvector(), pt.dvector(), pt.dvector(), pt.dmatrix()
    )
    vine = Vine(pt.dmatrix(), pt.dmatrix(), pt.dvector(), pt.dvector())
    with participant_model(prior, answers, vine) as model:
        *log_priors, log_likelihood = model.logp(sum=False)
        density = log_likelihood + prior_share * sum(term.sum(axis=0) for term in log_priors)
        gradient = pt.concatenate(pt.grad(density.sum(), model.value_vars))
        inputs = [*model.value_vars, prior_share, *prior, *answers, *vine]
        return pm.compile(inputs, [density, gradient], mode="NUMBA").maker.fgraph.clone()
