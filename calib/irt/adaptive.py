"""The adaptive test: score by EAP, ask the most informative item next, stop when precise enough.

One engine serves replay, live use and simulation. Everyone in a batch advances one question at a time,
and people who have given the same answers so far share one calculation.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from calib.arrays import Bools, Floats, Ints
from calib.irt.model import BLANK, GradedModel, TraitGrid
from calib.irt.posterior import TINY, TraitScores

DONE = -1
TARGET_SE = 0.2
MAX_ITEMS = 10
BATCH = 20_000  # people at a time, which bounds the memory
BLOCK = 8000  # values of item information at a time, so that the work stays in the processor's cache


@dataclass(frozen=True)
class StoppingRules:
    first_item: int
    target_se: float = TARGET_SE
    max_items: int = MAX_ITEMS


@dataclass(frozen=True)
class TraitEstimate:
    theta: Floats
    se: Floats
    class_probabilities: Floats


@dataclass(frozen=True)
class Traces:
    """Person by question, padded with DONE and NaN after a person's test has ended."""

    items: Ints
    theta_after: Floats
    se_after: Floats
    final: TraitEstimate

    @property
    def lengths(self) -> Ints:
        return (self.items != DONE).sum(1)


@dataclass(frozen=True)
class _Histories:
    """One row for each distinct series of answers."""

    mass: Floats  # history, class, point
    asked: Bools  # history, item
    answered: Ints
    known_classes: Floats | None

    def take(self, rows: Ints) -> "_Histories":
        known = None if self.known_classes is None else self.known_classes[rows]
        return _Histories(self.mass[rows], self.asked[rows], self.answered[rows], known)


def opening_item(model: GradedModel) -> int:
    """The most informative item for an average person."""
    return int((model.shares @ model.information(np.zeros(1))[..., 0]).argmax())


class AdaptiveTest:
    """With one class this is the conventional test.

    With more, it keeps a joint posterior over class and θ, so it needs to know nothing of the person. Given
    `known_classes` (person by class), it holds those probabilities fixed instead, as the paper does.
    """

    def __init__(self, model: GradedModel, rules: StoppingRules) -> None:
        self.model, self.rules = model, rules
        self._grid = TraitGrid.for_model(model)
        chances = model.probabilities(self._grid.points).transpose(1, 2, 0, 3)
        # One more answer, reached by the index BLANK, leaves the posterior as it was.
        self._chances = np.concatenate([chances + TINY, np.ones_like(chances[:, :1])], axis=1)

    def step(self, answers: Mapping[int, int]) -> tuple[int, list[TraitEstimate]]:
        """The item to follow these codes (or DONE), and the estimate at the start and after each of them."""
        history = self._start(None)
        states = [self._assess(history)]
        for item, code in answers.items():
            self._record(history, np.array([item]), np.array([code]))
            states.append(self._assess(history))
        return int(states[-1][0][0]), [estimate for _, estimate in states]

    def replay(self, codes: Ints, known_classes: Floats | None = None) -> Traces:
        """Test everyone, looking their answers up in `codes`. An item left blank is passed over."""
        people, longest = len(codes), min(self.rules.max_items, self.model.items)
        traces = Traces(
            np.full((people, longest), DONE),
            np.full((people, longest), np.nan),
            np.full((people, longest), np.nan),
            TraitEstimate(np.empty(people), np.empty(people), np.empty((people, self.model.classes))),
        )
        for start in range(0, people, BATCH):
            batch = np.arange(start, min(start + BATCH, people))
            self._replay_batch(codes, batch, None if known_classes is None else known_classes[batch], traces)
        return traces

    def _replay_batch(self, codes: Ints, people: Ints, known: Floats | None, traces: Traces) -> None:
        histories = self._start(known)
        place = np.zeros_like(people) if known is None else np.arange(len(people))
        upcoming, estimate = self._assess(histories)
        width = self._chances.shape[1]
        while len(people):
            items = upcoming[place]
            answers = codes[people, items]
            branches, place = np.unique(place * width + answers % width, return_inverse=True)
            parents, branch_answers = np.divmod(branches, width)
            histories = histories.take(parents)
            self._record(
                histories, upcoming[parents], np.where(branch_answers == width - 1, BLANK, branch_answers)
            )
            upcoming, estimate = self._assess(histories)

            given = answers != BLANK
            cells = people[given], histories.answered[place[given]] - 1
            traces.items[cells] = items[given]
            traces.theta_after[cells] = estimate.theta[place[given]]
            traces.se_after[cells] = estimate.se[place[given]]

            ended = upcoming[place] == DONE
            traces.final.theta[people[ended]] = estimate.theta[place[ended]]
            traces.final.se[people[ended]] = estimate.se[place[ended]]
            traces.final.class_probabilities[people[ended]] = estimate.class_probabilities[place[ended]]
            people, place = people[~ended], place[~ended]

    def _start(self, known: Floats | None) -> _Histories:
        rows = 1 if known is None else len(known)
        prior = np.tile(np.outer(self.model.shares, self._grid.weights), (rows, 1, 1))
        asked = np.zeros((rows, self.model.items), dtype=bool)
        return _Histories(prior, asked, np.zeros(rows, dtype=np.int64), known)

    def _record(self, histories: _Histories, items: Ints, answers: Ints) -> None:
        histories.mass[...] *= self._chances[items, answers]
        within = (1, 2) if histories.known_classes is None else 2
        histories.mass[...] /= histories.mass.sum(within, keepdims=True)
        histories.asked[np.arange(len(items)), items] = True
        histories.answered[...] += answers != BLANK

    def _assess(self, histories: _Histories) -> tuple[Ints, TraitEstimate]:
        scores = TraitScores.from_posterior(histories.mass, self._grid)
        if histories.known_classes is None:
            weights, se = scores.class_probabilities, scores.se
        else:
            weights = histories.known_classes
            se = np.sqrt((weights * scores.class_variance).sum(1))

        precise = (se <= self.rules.target_se) & (histories.answered > 0)
        going = ~(precise | (histories.answered >= self.rules.max_items) | histories.asked.all(1))
        upcoming = np.full(len(se), DONE)
        for rows in np.array_split(np.flatnonzero(going), 1 + going.sum() * self.model.slopes.size // BLOCK):
            information = self.model.information(scores.class_theta[rows].T)
            expected = np.einsum("hk,kjh->hj", weights[rows], information)
            upcoming[rows] = np.where(histories.asked[rows], -1, expected).argmax(1)
        upcoming[~histories.asked.any(1)] = self.rules.first_item
        return upcoming, TraitEstimate((weights * scores.class_theta).sum(1), se, weights)
