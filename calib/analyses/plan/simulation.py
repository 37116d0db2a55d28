"""Simulated raters, held to an index's rule by the engine that gives verdicts."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from calib.arrays import Bools, Floats
from calib.session.criteria import Judgement
from calib.session.indices import Index

ASSUMED_CASES = 600  # the pool from which assumed cases are taken
ASSUMED_TOLERANCES = 5  # how far assumed cases spread: 0 to 60 for PAR
LONG_RUN_SCORES = 2000
SCORES_AT_ONCE = 250_000
STEPS = (1, 0.5, 0.1)


@dataclass(frozen=True)
class Course:
    """A rule and the cases on which it is tried."""

    index: Index
    cases: Floats  # [cases, items], from the lowest total to the highest
    step: float | None  # to which raters round their scores
    assumed: bool

    @classmethod
    def of(cls, index: Index, standard: Floats, scores: Floats) -> "Course":
        """With a session's standard [cases, items]. Its trainees' `scores` show how finely people score."""
        cases = standard[~np.isnan(standard).all(axis=1)]
        written = np.append(standard, scores)
        written = written[~np.isnan(written)]
        step = next((step for step in STEPS if np.allclose(written / step, np.round(written / step))), None)
        return cls(index, cases[np.argsort(np.nansum(cases, axis=1))], step, assumed=False)

    @classmethod
    def assuming(cls, index: Index, span: tuple[float, float] | None = None) -> "Course":
        """With cases spread evenly over the categories, or over `span`."""
        if index.graded:
            return cls(index, np.arange(len(index.categories), dtype=float)[:, None], 1, assumed=True)
        whole = bool(index.components) and all(
            part.whole and part.weight % 1 == 0 for part in index.components.values()
        )
        cases = np.linspace(*(span or _usual_span(index)), ASSUMED_CASES)[:, None]
        return cls(index, cases.round() if whole else cases, 1 if whole else None, assumed=True)

    def chance_of_passing(self, bias: float, sd: float, n: int, raters: int, seed: int) -> float:
        """The same seed gives the same luck to raters of every skill, which keeps curves smooth."""
        rng = np.random.default_rng(seed)
        at_once = max(SCORES_AT_ONCE // (n * self.cases.shape[1]), 1)
        passed = 0
        for start in range(0, raters, at_once):
            standard = self.draw(n, rng.random((min(at_once, raters - start), 1)))
            passed += int(self.judged(standard, bias, sd, len(standard), rng).passed.sum())
        return passed / raters

    def judged(
        self, standard: Floats, bias: float, sd: float | Floats, raters: int, rng: np.random.Generator
    ) -> Judgement:
        """`standard` is [cases, items], or has cases of its own for each rater."""
        errors = bias + sd * rng.standard_normal((raters, self._rounds, *standard.shape[-2:]))
        return Judgement(self.index, standard, self._scored(standard[..., None, :, :], errors, rng))

    def long_run(self, bias: ArrayLike, sd: ArrayLike) -> Judgement:
        """What raters are truly like: each judged on so many cases that luck plays almost no part."""
        course = replace(self, index=_without_luck(self.index))
        standard, noise = self._long_run_draws
        bias, sd = (np.reshape(values, (-1, 1, 1, 1)) for values in (bias, sd))
        return Judgement(
            course.index, standard, course._scored(standard, bias + sd * noise, np.random.default_rng(0))
        )

    def truly_passes(self, bias: ArrayLike, sd: ArrayLike) -> Bools:
        return self.long_run(bias, sd).passed

    @cached_property
    def _long_run_draws(self) -> tuple[Floats, Floats]:
        """Evenly spaced normal quantiles in a random order, the same for every item."""
        n, items = LONG_RUN_SCORES // min(self.cases.shape[1], 4), self.cases.shape[1]
        quantiles = np.broadcast_to(ndtri((np.arange(n) + 0.5) / n)[:, None], (self._rounds, n, items))
        return self.draw(n, np.array(0.5)), np.random.default_rng(0).permuted(quantiles, axis=1)

    @property
    def _rounds(self) -> int:
        return 1 if self.index.max_tem is None else 2

    def draw(self, n: int, start: Floats) -> Floats:
        """n cases at even steps through the sorted ones, which keeps their mix at any number."""
        return self.cases[((np.arange(n) + start) * len(self.cases) / n).astype(int)]

    def _scored(self, standard: Floats, errors: Floats, rng: np.random.Generator) -> Floats:
        index, q = self.index, len(self.index.categories)
        if index.nominal:
            return (standard + (np.abs(errors) > 0.5) * rng.integers(1, q, errors.shape[1:])) % q
        scores = standard + errors
        if self.step:
            scores = np.round(scores / self.step) * self.step
        return np.clip(scores, *((0, q - 1) if index.graded else index.range or (-np.inf, np.inf)))


def _without_luck(index: Index) -> Index:
    """The rule as it bears on a rater's true bias and SD."""
    if index.graded:
        return index.model_copy(update={"on_lower_bound": False})
    changes: dict[str, object] = {"rule": "limits", "method": "constant", "range": None}
    if index.max_difference is not None:
        # Some normal error exceeds any bound in the end, so ask that 99% stay within it.
        rms = index.max_difference / ndtri(0.995)
        changes |= {"max_difference": None, "max_rms": min(rms, index.max_rms or rms)}
    return index.model_copy(update=changes)


def _usual_span(index: Index) -> tuple[float, float]:
    scatter = index.max_rms or index.max_sd or index.max_tem or index.max_bias or 0
    width = ASSUMED_TOLERANCES * (index.tolerance or index.max_difference or index.within or 2 * scatter or 1)
    if index.min_sensitivity is not None or index.min_specificity is not None:
        low = float(index.cutoff or 0) - width / 2
    else:
        low = index.range[0] if index.range else width
    least, most = index.range or (-np.inf, np.inf)
    return max(low, least), min(low + width, most)
