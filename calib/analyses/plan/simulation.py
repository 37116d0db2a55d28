"""Simulated raters, held to an index's rule by the engine that gives verdicts."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from calib.analyses.plan.assumptions import assumed_cases
from calib.arrays import Bools, Floats, Ints
from calib.session.criteria import Judgement
from calib.session.indices import POSITIVE, Index
from calib.session.marks.frame import IndexScores
from calib.session.marks.standards import acceptable_scores

LONG_RUN_SCORES, MOST_LONG_RUN_SCORES = 2000, 12_000
SCORES_AT_ONCE = 250_000
STEPS = (1, 0.5, 0.1)
MOST_PEERS = 9


@dataclass(frozen=True)
class Course:
    """A rule and the cases on which it is tried."""

    index: Index
    cases: Floats  # [cases, items], from the lowest total to the highest
    step: float | None  # to which raters round their scores
    assumed: bool
    ranges: Floats | None = None  # [2, cases, items], where the standard has acceptable ranges
    duplicated: float = 0.25  # the share of the cases that are graded twice
    peers: int = MOST_PEERS  # the others, in a room that is its own standard
    peers_sd: float = 0

    @classmethod
    def of(cls, index: Index, scores: IndexScores) -> "Course":
        """With a session's standard. Its trainees show how finely people score, and how much of it twice."""
        standard, given = scores.truth, scores.rounds
        kept = np.flatnonzero(~np.isnan(standard).all(axis=1))
        order = kept[np.argsort(np.nansum(standard[kept], axis=1))]
        ends = np.array([standard, standard])
        for (case, item), both in ({} if index.standard else scores.standard.ranges).items():
            ends[:, case, item] = both
        written = given if scores.frame.index.standard else np.append(ends, given)
        written = written[~np.isnan(written)]
        step = next((step for step in STEPS if np.allclose(written / step, np.round(written / step))), None)
        ranges = ends[:, order] if (ends[0] < ends[1]).any() else None
        course = cls(index, standard[order], step, assumed=False, ranges=ranges)
        if len(given) > 2:
            course = replace(course, peers=min(len(given) - 1, MOST_PEERS))
        if len(given) and given.shape[1] > 1:
            twice = float((~np.isnan(given[:, 1, order])).any(axis=-1).mean())
            course = replace(course, duplicated=twice or course.duplicated)
        return course

    @classmethod
    def assuming(cls, index: Index, span: tuple[float, float] | None = None) -> "Course":
        cases, step = assumed_cases(index, span)
        return cls(index, cases[np.argsort(cases.sum(axis=1), kind="stable")], step, assumed=True)

    @property
    def effort(self) -> int:
        """How many scores are simulated for each case of each rater."""
        return int(self.cases.shape[1]) * (1 + self.peers if self.index.standard else 1)

    @property
    def misses_positives(self) -> bool:
        """Whether a bias is the share of positives that a rater overlooks, as codes have no up or down."""
        return self.index.nominal and bool(self.index.positive)

    def chance_of_passing(self, bias: float, sd: float, n: int, raters: int, seed: int) -> float:
        """The same seed gives the same luck to raters of every skill, which keeps curves smooth."""
        rng = np.random.default_rng(seed)
        at_once = max(SCORES_AT_ONCE // (n * self.effort), 1)
        passed = 0
        for start in range(0, raters, at_once):
            drawn = self.draw(n, rng.random((min(at_once, raters - start), 1)))
            passed += int(self.judged(drawn, bias, sd, len(drawn), rng).passed.sum())
        return passed / raters

    def judged(
        self, drawn: Ints, bias: float, sd: float | Floats, raters: int, rng: np.random.Generator
    ) -> Judgement:
        """`drawn` has the positions of the cases, for everyone or for each rater."""
        n = drawn.shape[-1]
        noise = rng.standard_normal((raters, self._rounds, n, self.cases.shape[1]))
        scores = self._scored(self._truth[drawn][..., None, :, :], bias, sd * noise, rng, noise.shape)
        if self.index.min_repeat_kappa is not None:
            twice = np.linspace(0, n, math.ceil(self.duplicated * n - 1e-9), endpoint=False).astype(int)
            scores[:, 1, ~np.isin(np.arange(n), twice)] = np.nan
        acceptable = self._room(drawn, scores, rng) if self.index.standard else self._ranges(drawn, raters)
        return Judgement(self.index, self.cases[drawn], scores, None, acceptable)

    def long_run(self, bias: ArrayLike, sd: ArrayLike) -> Judgement:
        """What raters are truly like: each judged on so many cases that luck plays almost no part."""
        course = replace(self, index=without_luck(self.index))
        drawn, noise = self._long_run_draws
        biases, sds = np.broadcast_arrays(*(np.reshape(values, (-1, 1, 1, 1)) for values in (bias, sd)))
        scores = course._scored(
            self._truth[drawn], biases, sds * noise, np.random.default_rng(0), noise.shape
        )
        return Judgement(course.index, self.cases[drawn], scores, None, self._ranges(drawn, len(scores)))

    def truly_passes(self, bias: ArrayLike, sd: ArrayLike) -> Bools:
        return self.long_run(bias, sd).passed

    def draw(self, n: int, start: Floats) -> Ints:
        """n cases at even steps through the sorted ones, which keeps their mix at any number."""
        return ((np.arange(n) + start) * len(self.cases) / n).astype(int)

    @cached_property
    def _long_run_draws(self) -> tuple[Ints, Floats]:
        """Evenly spaced normal quantiles in a random order, the same for every item."""
        items = self.cases.shape[1]
        n = min(LONG_RUN_SCORES // min(items, 4), max(MOST_LONG_RUN_SCORES // items, 50))
        quantiles = np.broadcast_to(ndtri((np.arange(n) + 0.5) / n)[:, None], (self._rounds, n, items))
        return self.draw(n, np.array(0.5)), np.random.default_rng(0).permuted(quantiles, axis=1)

    @property
    def _rounds(self) -> int:
        return 1 if self.index.max_tem is None and self.index.min_repeat_kappa is None else 2

    @cached_property
    def _truth(self) -> Floats:
        return self.cases if self.ranges is None else self.ranges.mean(axis=0)

    def _ranges(self, drawn: Ints, raters: int) -> Floats | None:
        everyones = np.broadcast_to(drawn, (raters, drawn.shape[-1]))
        return None if self.ranges is None else self.ranges[:, everyones]

    def _room(self, drawn: Ints, scores: Floats, rng: np.random.Generator) -> Floats | None:
        """Each rater sits with unbiased peers of their own."""
        raters, rounds, n, items = scores.shape
        truth = np.broadcast_to(self._truth[drawn], (raters, n, items)).reshape(-1, items)
        noise = rng.standard_normal((1 + self.peers, rounds, *truth.shape))
        room = self._scored(truth, 0, self.peers_sd * noise, rng, noise.shape)
        ends = acceptable_scores(self.index, truth, {}, room)  # the first one's leaves that one out
        return None if ends is None else ends[:, 0].reshape(2, raters, n, items)

    def _scored(
        self,
        truth: Floats,
        bias: float | Floats,
        errors: Floats,
        rng: np.random.Generator,
        luck: tuple[int, ...],
    ) -> Floats:
        """`luck` is the shape of any further random numbers."""
        index, q = self.index, len(self.index.categories)
        if self.misses_positives:
            return self._coded(truth, bias, errors, rng, luck)
        if index.nominal:
            return (truth + (np.abs(errors) > 0.5) * rng.integers(1, q, luck)) % q
        low, high = self._ends
        widths = high - low
        scores = truth + (bias + errors) * (widths / widths.max() if np.isfinite(widths).all() else 1)
        if self.step:
            scores = np.round(scores / self.step) * self.step
        return np.clip(scores, low, high)

    @cached_property
    def _ends(self) -> Floats:
        """[2, items]"""
        index = self.index
        otherwise = (0, len(index.categories) - 1) if index.graded else (-np.inf, np.inf)
        return np.transpose([index.range_of(item) or otherwise for item in index.items or [""]]).astype(float)

    def _coded(
        self,
        truth: Floats,
        missed: float | Floats,
        errors: Floats,
        rng: np.random.Generator,
        luck: tuple[int, ...],
    ) -> Floats:
        """A lapse gives a code as often as the cases have it, which leaves the counts unbiased."""
        codes, positive = self.cases[~np.isnan(self.cases)], self.index.counted[POSITIVE]
        scores = np.where(np.abs(errors) > 0.5, rng.choice(codes, luck), truth)
        sound = np.bincount(codes[~np.isin(codes, positive)].astype(int), minlength=1).argmax()
        scores = np.where(np.isin(scores, positive) & (rng.random(luck) < missed), sound, scores)
        return np.where(np.isnan(truth), np.nan, scores)


def without_luck(index: Index) -> Index:
    """The rule as it bears on a rater's true bias and SD.

    Anyone has a bad case or misses a critical item in the end, so neither has a part in that.
    """
    items = {name: item.model_copy(update={"critical": False}) for name, item in index.items.items()}
    changes: dict[str, object] = {"each_case": False, "items": items, "standard": None}
    if index.graded:
        return index.model_copy(update=changes | {"on_lower_bound": False})
    changes |= {"rule": "limits", "method": "constant"} | ({} if items else {"range": None})
    on_each = (index.max_bias, index.max_rms) if index.each_case else ()
    if bounds := [bound for bound in (index.max_difference, *on_each) if bound is not None]:
        # Some normal error exceeds any bound in the end, so ask that 99% stay within it.
        rms = min(bounds) / ndtri(0.995)
        if index.each_case or index.min_cases == 1:  # a case is then a test, on which half pass at the line
            rms = min(bounds) / ndtri(0.75)
            changes["max_bias"] = min(*bounds, index.max_bias or math.inf)
        changes |= {"max_difference": None, "max_rms": min(rms, index.max_rms or rms)}
    return index.model_copy(update=changes)
