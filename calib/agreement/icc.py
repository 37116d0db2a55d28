"""Intraclass correlations (Shrout & Fleiss 1979) and Lin's concordance, for measured scores."""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtri, stdtrit

from calib.agreement.coefficients import Z_95, rounded
from calib.arrays import Floats

FORMS = ("1,1", "2,1", "3,1", "1,k", "2,k", "3,k")
JACKKNIFE_GROUPS = 40


@dataclass(frozen=True)
class Correlation:
    """An estimate with its 95% interval. NaN where it is undefined."""

    value: float
    ci: tuple[float, float]


UNDEFINED = Correlation(np.nan, (np.nan, np.nan))


def intraclass(scores: Floats) -> dict[str, Correlation]:
    """The six forms for scores [raters, cases]. The two-way ones use the cases that every rater scored."""
    one_way = dict(zip(("1,1", "1,k"), _one_way(scores), strict=True))
    complete = scores[:, ~np.isnan(scores).any(axis=0)]
    k, n = complete.shape
    if k < 2 or n < 2 or np.ptp(complete) == 0:
        return dict.fromkeys(FORMS, UNDEFINED) | one_way
    cases, raters, error = _mean_squares(complete)
    # Perfect agreement and cases that are all alike divide by zero, with the right limit or NaN.
    with np.errstate(divide="ignore", invalid="ignore"):
        single = {
            "2,1": _absolute(cases, raters, error, n, k),
            "3,1": _from_f_ratio(cases, error, n - 1, (n - 1) * (k - 1), k),
        }
        two_way = single | {f"{name[0]},k": _spearman_brown(form, k) for name, form in single.items()}
    return {name: one_way.get(name) or _correlation(two_way[name]) for name in FORMS}


def _one_way(scores: Floats) -> tuple[Correlation, Correlation]:
    """From every case that was scored twice or more, by whomever (Donner 1986)."""
    scores = scores[:, np.isfinite(scores).sum(axis=0) > 1]
    sizes = np.isfinite(scores).sum(axis=0)
    n, total = len(sizes), int(sizes.sum())
    if n < 2 or np.nanmin(scores) == np.nanmax(scores):
        return UNDEFINED, UNDEFINED
    centred = (scores - np.nanmean(scores)) / np.nanstd(scores)
    means = np.nanmean(centred, axis=0)
    squares = np.array([sizes @ means**2 / (n - 1), np.nansum((centred - means) ** 2) / (total - n)])
    cases, within = np.where(squares < 1e-20, 0, squares)
    k = (total - sizes @ sizes / total) / (n - 1)  # the number of raters, where every case has as many
    with np.errstate(divide="ignore", invalid="ignore"):
        single = _from_f_ratio(cases, within, n - 1, total - n, k)
        return _correlation(single), _correlation(_spearman_brown(single, k))


def intraclass_over_items(scores: Floats, items: int) -> dict[str, Correlation]:
    """For scores [raters, cases × items]. The intervals are a jackknife's over whole cases."""
    whole = intraclass(scores)
    if items == 1 or np.isnan(scores).all():
        return whole
    groups = np.arange(scores.shape[1]) // items % JACKKNIFE_GROUPS
    used = np.unique(groups[np.isfinite(scores).any(axis=0)])
    without = [intraclass(scores[:, groups != group]) for group in used]
    found, g = {}, len(used)
    for form in FORMS:
        value = whole[form].value
        half = stdtrit(g - 1, 0.975) * np.sqrt((g - 1) * np.var([one[form].value for one in without]))
        found[form] = _correlation(np.array([value, value - half, np.minimum(value + half, 1)]))
    return found


def concordance(first: Floats, second: Floats) -> Correlation:
    """Lin's (1989) coefficient over the cases both scored, with its interval on Fisher's z scale."""
    both = ~np.isnan(first + second)
    x, y, n = first[both], second[both], int(both.sum())
    if n < 2 or np.ptp([x, y]) == 0:
        return UNDEFINED
    (var_x, covariance), (_, var_y) = np.cov(x, y, bias=True)
    shift = (x.mean() - y.mean()) ** 2
    value = float(rounded(2 * covariance / (var_x + var_y + shift)))
    if n < 3 or np.ptp(x) == 0 or np.ptp(y) == 0:
        return Correlation(value, UNDEFINED.ci)
    if abs(value) == 1:
        return Correlation(value, (value, value))
    spread = np.sqrt(var_x * var_y)
    accuracy, u2, rest = 2 * spread / (var_x + var_y + shift), shift / spread, 1 - value**2
    variance = (accuracy**2 - value**2) / rest + (
        value**2 * accuracy * u2 * (2 * (1 - value) - accuracy * u2 / 2) / rest**2
    )
    half = Z_95 * np.sqrt(max(variance, 0) / (n - 2))
    return _correlation(np.tanh(np.arctanh(value) + np.array([0, -half, half])))


def _mean_squares(scores: Floats) -> Floats:
    """Between cases, between raters and residual, as shares of the total variance."""
    k, n = scores.shape
    centred = scores - scores.mean()
    by_case, by_rater = centred.mean(axis=0), centred.mean(axis=1)
    residual = centred - by_case - by_rater[:, None]
    sums = np.array([k * by_case @ by_case, n * by_rater @ by_rater, np.vdot(residual, residual)])
    squares = sums / [n - 1, k - 1, (n - 1) * (k - 1)] / centred.var()
    return np.where(squares < 1e-20, 0, squares)


def _from_f_ratio(cases: float, error: float, df_cases: int, df_error: int, k: float) -> Floats:
    """[value, low, high] for the forms whose interval is exact."""
    scaled = cases / np.array([1, *fdtri(df_cases, df_error, [0.975, 0.025])])
    return (scaled - error) / (scaled + (k - 1) * error)


def _absolute(cases: float, raters: float, error: float, n: int, k: int) -> Floats:
    """[value, low, high] for ICC(2,1), with Satterthwaite's degrees of freedom (McGraw & Wong 1996)."""
    rest = k * raters + (k * n - k - n) * error
    value = n * (cases - error) / (n * cases + rest)
    if raters == error == 0:
        return np.full(3, value)
    a, b = k * value * raters, (n * (1 + (k - 1) * value) - k * value) * error
    freedom = (a + b) ** 2 / (a**2 / (k - 1) + b**2 / ((n - 1) * (k - 1)))
    scaled = cases / np.array([1, *fdtri(n - 1, freedom, [0.975, 0.025])])
    return n * (scaled - error) / (n * scaled + rest)


def _spearman_brown(single: Floats, k: float) -> Floats:
    """The reliability of the mean of k raters, which has no meaning at or below −1/(k − 1)."""
    spread = rounded(1 + (k - 1) * single)
    return np.where(spread > 0, k * single / spread, np.nan)


def _correlation(numbers: Floats) -> Correlation:
    value, low, high = rounded(np.where(np.isfinite(numbers), numbers, np.nan)).tolist()
    return Correlation(value, (low, high))
