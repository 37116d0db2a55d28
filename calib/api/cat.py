"""Adaptive tests: replayed on stored answers, or live, one question at a time."""

from collections.abc import Mapping, Sequence
from typing import Literal

from calib.analyses.irt.bank_files import BankSource
from calib.analyses.irt.cat.job import live_step, replay
from calib.analyses.irt.cat.options import LiveOptions, ReplayOptions
from calib.irt.results import AdaptiveResults, LiveStep
from calib.sheets.coding import Labels
from calib.sheets.table import Source


def adaptive_test(
    bank: BankSource,
    responses: Source,
    *,
    target_se: float = 0.2,
    max_items: int = 10,
    first_item: str | None = None,
    conventional: bool = False,
    class_probabilities: Source | None = None,
    categories: Labels = (),
    missing: Labels = (),
    ignore: Sequence[str] = (),
    keep: Sequence[str] = (),
    column: Sequence[str] | Mapping[str, str | Sequence[str]] = (),
    hidden: Literal["count", "skip"] | None = None,
    tab: Sequence[str] = (),
    layout: Sequence[str] = (),
) -> AdaptiveResults:
    """Give each respondent the test, looking their answers up in `responses`.

    With a mixture, each person's class is worked out from their answers, unless `class_probabilities`
    gives it (the paper's test) or `conventional` asks for the one-class model.
    """
    return replay(ReplayOptions.among(locals()))


def next_question(
    bank: BankSource,
    answers_so_far: Mapping[str, int | str | None],
    *,
    target_se: float = 0.2,
    max_items: int = 10,
    first_item: str | None = None,
    conventional: bool = False,
    name: str = "Respondent",
    ignore: Sequence[str] = (),
    keep: Sequence[str] = (),
    column: Sequence[str] | Mapping[str, str | Sequence[str]] = (),
    hidden: Literal["count", "skip"] | None = None,
    tab: Sequence[str] = (),
    layout: Sequence[str] = (),
) -> LiveStep:
    """What to ask a new person next, and their score so far. Nothing is kept between calls.

    `answers_so_far` maps items' names to answers, in the order given; None or "" is a skipped question.
    """
    return live_step(LiveOptions.among(locals()))
