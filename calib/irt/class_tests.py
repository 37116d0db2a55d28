"""Tests of K classes against K − 1. The usual chi-square does not apply to their likelihood ratio."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag

from calib.arrays import Bools, Floats, Ints
from calib.irt.fitting import MixtureFit, fit_mixture, fit_one_class
from calib.irt.model import BLANK, GradedModel
from calib.irt.precision import Curvature
from calib.progress import Progress, silent
from calib.replicates import run_replicates

INVERSION_TERMS = 2000


@dataclass(frozen=True)
class FalseAlarms:
    """How often VLMR called for two classes, at the 5% level, in simulated data that had one."""

    people: int
    items: int
    replicates: int
    alarms: int


# The output of scripts/measure_vlmr_false_alarms.py.
VLMR_FALSE_ALARMS = FalseAlarms(people=600, items=12, replicates=313, alarms=123)


@dataclass(frozen=True)
class BootstrapTest:
    p: float
    replicates: int


def likelihood_ratio(fewer: MixtureFit, more: MixtureFit) -> float:
    return 2 * (more.loglik - fewer.loglik)


def vlmr_p(ratio: float, fewer: Curvature, more: Curvature) -> float:
    """Vuong (1989), Theorem 3.3, as Lo, Mendell & Rubin (2001) apply it, without their ad hoc adjustment.

    The ratio is referred to a weighted sum of chi-squares. The weights are the eigenvalues of
    B · diag(V_more, −V_fewer), where B is the cross-product of both models' casewise gradients.
    """
    casewise = np.hstack([more.casewise, fewer.casewise])
    values, vectors = np.linalg.eigh(casewise.T @ casewise)
    root = vectors * np.sqrt(np.maximum(values, 0))
    weights = np.linalg.eigvalsh(root.T @ block_diag(more.covariance, -fewer.covariance) @ root)
    return weighted_chi_square_tail(ratio, weights)


def weighted_chi_square_tail(value: float, weights: Floats) -> float:
    """P(Σ wᵢ χ²₁ > value), by inverting the characteristic function (Imhof 1961; Davies 1973)."""
    # The step is set so that no probability lies further than 2π / step from the value.
    step = 2 * np.pi / (abs(value - weights.sum()) + 60 * np.linalg.norm(weights))
    halves = np.arange(INVERSION_TERMS) + 0.5
    scaled = 2 * step * np.outer(halves, weights)
    phase = np.arctan(scaled).sum(1) / 2 - step * halves * value
    size = np.exp(-np.log1p(scaled**2).sum(1) / 4)
    return float(np.clip(0.5 + np.sum(size * np.sin(phase) / halves) / np.pi, 0, 1))


@dataclass(frozen=True)
class _Replicate:
    null: GradedModel
    blanks: Bools
    starts: int
    seed: np.random.SeedSequence


def bootstrap_test(
    codes: Ints,
    fewer: MixtureFit,
    more: MixtureFit,
    replicates: int,
    seed: np.random.SeedSequence,
    *,
    workers: int | None = None,
    dask: str | None = None,
    progress: Progress = silent,
) -> BootstrapTest:
    """McLachlan's (1987) parametric bootstrap. Replicates get the data's blanks and as many starts."""
    blanks = codes == BLANK
    jobs = [_Replicate(fewer.model, blanks, more.starts, child) for child in seed.spawn(replicates)]
    stage = f"Bootstrap of {more.model.classes} classes against {fewer.model.classes}"
    ratios = run_replicates(_null_ratio, jobs, workers=workers, dask=dask, progress=progress, stage=stage)
    as_large = sum(ratio >= likelihood_ratio(fewer, more) for ratio in ratios)
    return BootstrapTest((as_large + 1) / (replicates + 1), replicates)


def _null_ratio(job: _Replicate) -> float:
    random = np.random.default_rng(job.seed)
    codes = np.where(job.blanks, BLANK, job.null.sample(len(job.blanks), random))
    one = fit_one_class(codes, job.null.categories)
    fewer, more = (
        fit_mixture(codes, one.model, classes, random, starts=job.starts) if classes > 1 else one
        for classes in (job.null.classes, job.null.classes + 1)
    )
    return likelihood_ratio(fewer, more)
