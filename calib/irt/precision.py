"""The observed information of a fit (Louis 1982), and the standard errors that follow from it.

Parameters are ordered by class, then item, then (slope, intercepts); the class shares come last, as log odds
against the last class.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag

from calib.arrays import Bools, Floats, Ints
from calib.irt.em import expect
from calib.irt.model import GradedModel, TraitGrid
from calib.irt.ordinal import LARGEST_LOGIT, derivatives, gaps, odds_at_least
from calib.irt.posterior import answer_matrix, posterior_blocks

LEAST_MASS = 1e-9  # a person's posterior covers a few grid points; the rest add nothing


@dataclass(frozen=True)
class Curvature:
    casewise: Floats  # each respondent's gradient: respondent, parameter
    covariance: Floats  # the inverse of the observed information


@dataclass(frozen=True)
class StandardErrors:
    slopes: Floats
    thresholds: Floats
    shares: Floats


def curvature(codes: Ints, model: GradedModel) -> Curvature | None:
    """None where the likelihood is flat or curves upward in some direction: the fit is not a clear peak."""
    casewise, information = _derivatives(codes, model)
    free = _free(model)
    information = information[np.ix_(free, free)]
    try:
        np.linalg.cholesky(information)
    except np.linalg.LinAlgError:
        return None
    return Curvature(casewise[:, free], np.linalg.inv(information).astype(float))


def standard_errors(model: GradedModel, covariance: Floats) -> StandardErrors:
    """By the delta method, for thresholds b = −intercept / slope and for the shares."""
    free = _free(model)
    full = np.zeros((len(free), len(free)))
    full[np.ix_(free, free)] = covariance
    places = np.arange(len(free) - model.classes).reshape(model.classes, model.items, -1)
    slope, cuts = places[..., :1], places[..., 1:]
    b = model.thresholds
    variance = full[cuts, cuts] + 2 * b * full[slope, cuts] + b**2 * full[slope, slope]
    by_odds = _share_jacobian(model.shares)
    return StandardErrors(
        np.sqrt(full[slope, slope])[..., 0],
        np.sqrt(variance) / np.abs(model.slopes[..., None]),
        np.sqrt(np.diag(by_odds @ full[-model.classes :, -model.classes :] @ by_odds)),
    )


def _free(model: GradedModel) -> Bools:
    """Which places of the padded parameter vector hold a parameter."""
    items = np.isfinite(np.concatenate([model.slopes[..., None], model.intercepts], axis=-1))
    return np.concatenate([items.ravel(), np.arange(model.classes) < model.classes - 1])


def _share_jacobian(shares: Floats) -> Floats:
    return np.diag(shares) - np.outer(shares, shares)


def _derivatives(codes: Ints, model: GradedModel) -> tuple[Floats, Floats]:
    """Observed information = the information if class and θ were known − the variance of that gradient."""
    grid = TraitGrid.for_model(model)
    answers = answer_matrix(codes, model)
    counts = expect(answers, model, grid).counts
    _, by_item = derivatives(counts, grid.points[:, None], model.slopes[..., None], model.intercepts)
    information = block_diag(
        *by_item.reshape(-1, *by_item.shape[2:]), len(codes) * _share_jacobian(model.shares)
    )

    posterior = np.concatenate([block for _, block, _ in posterior_blocks(answers, model, grid)])
    posterior = posterior.reshape(len(codes), model.classes, -1)
    casewise = np.zeros((len(codes), len(information)))
    width = answers.shape[1]
    for k in range(model.classes):
        places = np.r_[k * width : (k + 1) * width, -model.classes : 0]
        mean, second_moment = _gradient_moments(codes, model, k, grid, posterior[:, k].T.copy())
        casewise[:, places] += mean
        information[np.ix_(places, places)] -= second_moment
    return casewise, information + casewise.T @ casewise


def _gradient_moments(
    codes: Ints, model: GradedModel, k: int, grid: TraitGrid, mass: Floats
) -> tuple[Floats, Floats]:
    """Class k's part in each person's mean gradient, and in the sum of the gradients' outer products."""
    tables = _answer_gradients(model.slopes[k], model.intercepts[k], grid.points)
    by_share = np.eye(model.classes)[k] - model.shares
    size = tables.shape[1] * tables.shape[3] + model.classes
    mean, second_moment = np.zeros((len(codes), size)), np.zeros((size, size))
    places = np.arange(model.items) * tables.shape[2] + codes % tables.shape[2]
    for table, weights in zip(tables, mass, strict=True):
        rows = np.flatnonzero(weights > LEAST_MASS)
        # With the weights' roots on both sides, the product is symmetric and takes half the work.
        roots, weighted = np.sqrt(weights[rows, None]), np.empty((len(rows), size))
        chosen = table.reshape(-1, table.shape[-1]).take(places[rows], axis=0)
        np.multiply(chosen.reshape(len(rows), size - model.classes), roots, out=weighted[:, : -model.classes])
        weighted[:, -model.classes :] = roots * by_share
        second_moment += weighted.T @ weighted
        weighted *= roots
        mean[rows] += weighted
    return mean, second_moment


def _answer_gradients(slopes: Floats, intercepts: Floats, points: Floats) -> Floats:
    """∂ log P(answer) by point, item, answer and parameter. The last answer, all zeros, is for BLANK."""
    odds = odds_at_least(np.outer(slopes, points), intercepts).transpose(2, 0, 1)
    push = 1 / np.expm1(np.minimum(gaps(intercepts), LARGEST_LOGIT))
    cuts = np.arange(intercepts.shape[-1])
    table = np.zeros((len(points), len(slopes), len(cuts) + 2, len(cuts) + 1))
    table[:, :, cuts + 1, cuts + 1] = 1 / (1 + odds)
    table[:, :, cuts, cuts + 1] = -odds / (1 + odds)
    table[..., 0] = table.sum(-1) * points[:, None, None]
    table[:, :, cuts[1:], cuts[1:]] += push
    table[:, :, cuts[1:], cuts[1:] + 1] -= push
    return table
