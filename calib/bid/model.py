"""The participant stage as a PyMC model: what `nuts` samples, and what `Posterior.density` is tested against.

It is written apart from that density, and PyTensor finds its gradient.
"""

from typing import Any

import pymc as pm
import pytensor
import pytensor.tensor as pt

from calib.bid import item_priors
from calib.bid.answers import AnswerPatterns
from calib.bid.item_priors import STRAY_CHANCE, TRUST_IN_EXPERTS, ItemPriors
from calib.bid.posterior import Posterior


def participant_model(posterior: Posterior, prior: ItemPriors) -> Any:
    """Its variables are those of `posterior.Variables` that are not empty, in that order."""
    # As shared variables, other priors and answers reuse the machine code.
    given = ItemPriors(*map(pytensor.shared, prior))
    answers = AnswerPatterns(*map(pytensor.shared, posterior.answers_under(prior)))
    with pm.Model(check_bounds=False) as model:
        cholesky = _correlations_factor(posterior) if posterior.pairs else pt.ones((1, 1))
        if prior.pooled:
            g = _pooled_items(posterior, given)
            # An item's SD is estimated too. Taking the sample's as exact makes every interval too narrow.
            scale = pt.exp(pm.Flat("log_scale", shape=posterior.items))
        else:
            g, scale = pm.Normal("g", given.mean, given.sd, shape=posterior.items), 1
        loadings = (scale * pt.tanh(g))[:, None] * cholesky[posterior.domain_of]
        pm.Potential("answers", _log_likelihood(loadings, scale / pt.cosh(g), answers))
    return model


def _correlations_factor(posterior: Posterior) -> Any:
    vine = posterior.vine
    partials = 2 * pm.Beta("partials", vine.shapes, vine.shapes) - 1
    unexplained = pt.exp(pt.dot(vine.later_in_row, pt.log1p(-(partials**2))) / 2)
    cells = (pt.dot(vine.own_cell, partials) + vine.diagonal) * unexplained
    return cells.reshape((posterior.domains, posterior.domains))


def _pooled_items(posterior: Posterior, prior: ItemPriors) -> Any:
    domains, domain_of = posterior.domains, posterior.domain_of
    level = pm.CustomDist("level", prior.level_mean, prior.level_sd, logp=_log_level, shape=domains)[
        domain_of
    ]
    spread = pt.exp(pm.Normal("log_spread", *item_priors.LOG_SPREAD, shape=domains))[domain_of]
    variance = prior.sd**2 * (1 + spread**2 * (1 + (item_priors.SPREAD_PER_LEVEL * level) ** 2))
    stray_sd = item_priors.STRAY_WIDENING * pt.sqrt(variance + level**2)
    alike = prior.pattern * level, pt.sqrt(variance)
    return pm.CustomDist("g", *alike, stray_sd, logp=_log_item, shape=posterior.items)


def _log_level(level: Any, expected: Any, sd: Any) -> Any:
    right = pm.Normal.logp(pt.abs(level), expected, sd)
    wrong = pm.HalfNormal.logp(pt.abs(level), 0, item_priors.VAGUE_LEVEL_SD)
    return pt.logaddexp(pt.log(TRUST_IN_EXPERTS) + right, pt.log(1 - TRUST_IN_EXPERTS) + wrong)


def _log_item(g: Any, mean: Any, sd: Any, stray_sd: Any) -> Any:
    alike, stray = pm.Normal.logp(g, mean, sd), pm.Normal.logp(g, 0, stray_sd)
    return pt.logaddexp(pt.log(1 - STRAY_CHANCE) + alike, pt.log(STRAY_CHANCE) + stray)


def _log_likelihood(loadings: Any, residual_sd: Any, answers: AnswerPatterns) -> Any:
    """Multivariate normal, by Woodbury's identity. The `loadings` are on uncorrelated factors."""
    scores, weights = answers.scores / residual_sd, loadings / residual_sd[:, None]
    products = weights[:, :, None] * weights[:, None]
    precision = pt.eye(weights.shape[1]) + pt.tensordot(answers.answered, products, axes=1)
    evidence = scores @ weights
    explained = evidence[:, :, None] * pt.linalg.inv(precision)[answers.pattern_of] * evidence[:, None]
    log_determinant = pt.log(pt.linalg.det(precision)) + 2 * answers.answered @ pt.log(residual_sd)
    return (explained.sum() - (scores**2).sum() - answers.people @ log_determinant) / 2
