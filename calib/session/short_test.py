"""A short test in a session: each trainee's order of cases, and whether they have stopped."""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from calib.agreement.limits import at_most
from calib.agreement.sequential import FEWEST_CASES, GO_ON, PASS, blocks_of_three, decide, largest_rms
from calib.arrays import Floats
from calib.errors import InputError
from calib.files import sha256
from calib.session.criteria import Criterion
from calib.session.gathering import Paper
from calib.session.indices import Index
from calib.session.marks.frame import IndexScores
from calib.session.marks.marking import PaperReader
from calib.session.people import Trainee
from calib.session.rule.tolerance import outliers_allowed
from calib.sheets.cells import name_key


def looks(index: Index, block_sizes: list[int]) -> list[int]:
    """The numbers of cases after which a trainee may stop."""
    return [n for n in accumulate(block_sizes) if max(FEWEST_CASES, index.min_cases) <= n < sum(block_sizes)]


@dataclass(frozen=True)
class Stop:
    passed: bool
    cases: int  # scored
    of: int
    criteria: tuple[Criterion, ...]


@dataclass(frozen=True)
class ShortTest:
    scores: IndexScores

    def blocks(self, trainee: Trainee) -> list[list[int]]:
        """The positions of the cases, as this trainee meets them. As secret as the standard."""
        standard = self._as_handed_in
        seed = sha256(f"{name_key(trainee.id or trainee.name)} {standard.round(6).tolist()}".encode())
        blocks = blocks_of_three(standard, np.random.default_rng(int(seed, 16)))
        counted = ([case for case in block if self.scores.frame.counted[case]] for block in blocks)
        return list(filter(None, counted))

    def stop(self, trainee: Trainee, differences: Floats) -> Stop | None:
        """None unless the cases that were scored are the first of their order and settle the verdict."""
        index, blocks = self.scores.frame.index, self.blocks(trainee)
        order, scored = [case for block in blocks for case in block], np.flatnonzero(~np.isnan(differences))
        n, tolerance = len(scored), index.tolerance or math.inf
        if n not in looks(index, list(map(len, blocks))) or set(order[:n]) != set(scored.tolist()):
            return None
        own, allowed = differences[scored], outliers_allowed(index, len(order))
        if (decision := decide(own[None], tolerance, allowed)[0]) == GO_ON:
            return None
        passed, outliers = bool(decision == PASS), float((~at_most(np.abs(own), tolerance)).sum())
        criteria = [Criterion("short_outliers", outliers, 0 if passed else allowed, passed)]
        criteria += [
            Criterion("short_rms", float(np.sqrt((own**2).mean())), largest_rms(tolerance, n), True)
        ] * passed
        return Stop(passed, n, len(order), tuple(criteria))

    @cached_property
    def _as_handed_in(self) -> Floats:
        """So that correcting the standard afterwards does not change the order that was followed."""
        standard = self.scores.standard
        with suppress(InputError):  # it may have been corrected because it could not be read
            paper = Paper(standard.paper.cells | standard.paper.uncorrected)
            standard = PaperReader(self.scores.frame, paper, None).scores()
        return np.nansum(standard.values[0], axis=1)
