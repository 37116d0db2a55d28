"""Reliability from item-to-domain correlations. Leading axes, such as draws, are kept."""

import numpy as np

from calib.arrays import Floats

GOOD_RELIABILITY = 0.8


def domain_reliability(g: Floats, membership: Floats) -> Floats:
    """Equation 13 for each domain's items alone."""
    return 1 - 1 / (1 + _information(g, membership))


def entire_reliability(g: Floats, correlations: Floats, membership: Floats) -> Floats:
    """Equation 13, 1 − |Σ|/|R| (Alonso et al. 2010), by the matrix determinant lemma."""
    ratio = np.eye(len(membership)) + correlations * _information(g, membership)[..., None]
    return 1 - 1 / np.linalg.det(ratio)


def _information(g: Floats, membership: Floats) -> Floats:
    return np.sinh(g) ** 2 @ membership.T  # sinh²(g) is rho² / (1 − rho²)


def implied_correlations(loadings: Floats, correlations: Floats, membership: Floats) -> Floats:
    pattern = membership * loadings
    return pattern.T @ correlations @ pattern + np.diag(1 - loadings**2)


def omega(loadings: Floats, implied: Floats) -> float:
    """McDonald's omega: the reliability of the sum of the standardised items."""
    return float(1 - (1 - loadings**2).sum() / implied.sum())


def alpha(covariance: Floats) -> float | None:
    """Cronbach's alpha; None where the sum of the items does not vary."""
    items, total = len(covariance), covariance.sum()
    if total <= 1e-12 * covariance.trace():
        return None
    return float(items / (items - 1) * (1 - covariance.trace() / total))
