"""The participant stage as a PyMC model (Jiang et al. 2014, Equation 10, for any number of domains).

Data and priors are symbolic and of any size, so one compiled program serves every data set and every fit.
The model holds independent copies of itself along its last axis, one per chain.
"""

from typing import Any

import pymc as pm
import pytensor
import pytensor.tensor as pt

from calib.arrays import Floats
from calib.bid.answers import AnswerPatterns
from calib.bid.integral import IntegrateScores
from calib.bid.vine import Vine, correlation_matrices


def participant_model(prior: list[Any], answers: AnswerPatterns, vine: Vine) -> Any:
    """`prior` is the two weights, the two means and the two SDs of `ItemPriors`, each items by copies."""
    with pm.Model(check_bounds=False) as model:
        shapes = vine.shapes[:, None]
        shares = pm.Beta("partials", shapes, shapes, shape=(shapes.shape[0], prior[0].shape[1]))
        correlations = correlation_matrices(shares, vine, answers.membership.shape[0], pt)
        g = pm.CustomDist("g", *prior, logp=_log_mixture, shape=prior[0].shape)
        pm.Potential("answers", _log_likelihood(g, correlations, answers))
    return model


def model_of(prior: Floats, answers: AnswerPatterns, vine: Vine) -> Any:
    """With data in it. They are shared variables, so that other data reuse the machine code."""
    shared = pytensor.shared
    return participant_model(
        [*map(shared, prior)], AnswerPatterns(*map(shared, answers)), Vine(*map(shared, vine))
    )


def _log_mixture(g: Any, *prior: Any) -> Any:
    weight, other_weight, mean, other_mean, sd, other_sd = prior
    first = pt.log(weight) + pm.logp(pm.Normal.dist(mean, sd), g)
    second = pt.log(other_weight) + pm.logp(pm.Normal.dist(other_mean, other_sd), g)
    return pt.logaddexp(first, second)


def _log_likelihood(g: Any, correlations: Any, answers: AnswerPatterns) -> Any:
    """Multivariate normal, less its constant. A loading is tanh(g), and a residual SD is 1 / cosh(g)."""
    sinh, cosh = pt.sinh(g), pt.cosh(g)

    def by_domain(rows: Any, weights: Any) -> Any:
        return pt.tensordot(rows, answers.membership.T[:, :, None] * weights[:, None], axes=1)

    precision, evidence = by_domain(answers.answered, sinh**2), by_domain(answers.scores, sinh * cosh)
    shared = IntegrateScores()(precision, evidence, correlations, answers.people)[0]
    own = answers.counts[:, None] * pt.log(cosh) - answers.squares[:, None] * cosh**2 / 2
    return shared + own.sum(axis=0)


def density_graph() -> Any:
    """The rewritten graph from (parameters, prior's share, prior, answers, vine) to (log density, gradient).

    The parameters, a column per copy, are the log-odds of the partial correlations, then g.
    A share of 0 leaves the likelihood alone.
    """
    prior, prior_share = [pt.dmatrix() for _ in range(6)], pt.dscalar()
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
