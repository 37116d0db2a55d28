"""Repeat rounds: repeatability, technical error of measurement, and replicate limits of agreement.

Scores are [cases, rounds] with NaN for missing, so cases may differ in their number of rounds.
The limits follow Bland & Altman (1999), section 5.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from calib.agreement.coefficients import ratio, rounded
from calib.arrays import Floats, Ints
from calib.strict_json import plain

MULTIPLIER = 1.96


@dataclass(frozen=True)
class Repeatability:
    """How well one rater agrees with themself. NaN if no case was scored twice."""

    cases: int  # those scored more than once
    within_variance: float
    tem: float
    tem_ci: tuple[float, float]
    relative_tem: float  # per cent of the mean score
    repeatability: float  # two scores of one case differ by less than this 95% of the time

    def to_json(self) -> dict[str, Any]:
        return plain(self)


@dataclass(frozen=True)
class ReplicateLimits:
    """Limits for a single score against a single standard score."""

    bias: float
    sd: float
    limits: tuple[float, float]


@dataclass(frozen=True)
class Repeats:
    cases: int
    rater: Repeatability
    standard: Repeatability
    constant_truth: ReplicateLimits  # the case is the same in every round
    varying_truth: ReplicateLimits  # the case may change, and each round is a linked pair

    def to_json(self) -> dict[str, Any]:
        return plain(self)


def technical_error(scores: Floats) -> Floats:
    """The within-case SD of scores [..., cases, rounds]; for two rounds, √(Σd² / 2n)."""
    return rounded(np.sqrt(_within_variance(scores)))


def relative_technical_error(scores: Floats) -> Floats:
    """The technical error as a percentage of the mean of the repeated scores, if that is positive."""
    repeated = np.where(_rounds(scores)[..., None] > 1, scores, np.nan)
    mean = ratio(np.nansum(repeated, axis=(-2, -1)), _rounds(repeated).sum(axis=-1))
    return rounded(ratio(100 * technical_error(scores), np.maximum(mean, 0)))


def repeatability(scores: Floats) -> Repeatability:
    variance, freedom = float(_within_variance(scores)), _freedom(scores)
    low, high = np.sqrt(
        ratio(variance * freedom, scipy.special.chdtri(np.maximum(freedom, 1), [0.025, 0.975]))
    ).tolist()
    return Repeatability(
        cases=int((_rounds(scores) > 1).sum()),
        within_variance=variance,
        tem=float(technical_error(scores)),
        tem_ci=(low, high),
        relative_tem=float(relative_technical_error(scores)),
        repeatability=MULTIPLIER * (2 * variance) ** 0.5,
    )


def compare_repeats(standard: Floats, ratings: Floats) -> Repeats:
    """One rater's rounds against a standard that is [cases], [cases, 1] or [cases, rounds].

    A standard that was scored in one round only stands for every round.
    """
    standard = standard.reshape(len(ratings), -1)
    if _rounds(standard).max(initial=0) <= 1:
        standard = case_means(standard)[:, None]
    shared = (_rounds(standard) > 0) & (_rounds(ratings) > 0)
    return Repeats(
        cases=int(shared.sum()),
        rater=repeatability(ratings),
        standard=repeatability(standard),
        constant_truth=_constant_truth(standard[shared], ratings[shared]),
        varying_truth=_varying_truth(ratings - standard),
    )


def mean_differences(standard: Floats, ratings: Floats) -> Floats:
    """Each score's mean difference over its rounds. In a round that the standard lacks, its mean stands."""
    return case_means(ratings - np.where(np.isnan(standard), case_means(standard)[..., None], standard))


def _constant_truth(standard: Floats, ratings: Floats) -> ReplicateLimits:
    """Differences of case means, with the within-case variance that averaging removed put back."""
    differences = case_means(ratings) - case_means(standard)
    if len(differences) < 2:
        return _limits(np.nan, np.nan)
    averaged_away = sum(
        (1 - np.mean(1 / _rounds(scores))) * np.nan_to_num(_within_variance(scores))
        for scores in (standard, ratings)
    )
    return _limits(differences.mean(), differences.var(ddof=1) + averaged_away)


def _varying_truth(differences: Floats) -> ReplicateLimits:
    """A one-way analysis of variance of the paired differences, by case."""
    differences = differences[_rounds(differences) > 0]
    if len(differences) < 2:
        return _limits(np.nan, np.nan)
    rounds, bias = _rounds(differences), float(np.nanmean(differences))
    within = np.nan_to_num(_within_variance(differences))
    between = (rounds * (case_means(differences) - bias) ** 2).sum() / (len(rounds) - 1)
    typical_rounds = (rounds.sum() - (rounds**2).sum() / rounds.sum()) / (len(rounds) - 1)
    return _limits(bias, max(between - within, 0) / typical_rounds + within)


def _limits(bias: float, variance: float) -> ReplicateLimits:
    bias, sd = float(bias), float(variance) ** 0.5
    return ReplicateLimits(bias, sd, (bias - MULTIPLIER * sd, bias + MULTIPLIER * sd))


def _rounds(scores: Floats) -> Ints:
    return (~np.isnan(scores)).sum(axis=-1)


def _freedom(scores: Floats) -> Ints:
    return np.maximum(_rounds(scores) - 1, 0).sum(axis=-1)


def case_means(scores: Floats) -> Floats:
    return ratio(np.nansum(scores, axis=-1), _rounds(scores))


def _within_variance(scores: Floats) -> Floats:
    return ratio(np.nansum((scores - case_means(scores)[..., None]) ** 2, axis=(-2, -1)), _freedom(scores))
