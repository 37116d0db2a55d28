"""The rules that say what a row or column is, in their order of precedence. The first that applies decides.

A reader describes the lines that run one way through its table, and says what each is by the user's word
(`declared`), by other records (`known`) and by its heading (`worded`). The numbers are weighed here.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from calib.arrays import Bools, Floats
from calib.sheets.roles import patterns
from calib.sheets.roles.arithmetic import LIKELY, POSSIBLE, PROVED, WITHIN_THE_SCALE, Derivation, derivations
from calib.sheets.roles.subgroups import MIDDLES

# A reader's own roles, such as "trainee" or "item", are any other words.
SUMMARY, LABEL, IGNORED, STANDARD = "summary", "label", "ignored", "standard"

PAIRED = 0.8  # the agreement of two good raters


class Clues(NamedTuple):
    """What is known of a line apart from its numbers. Each is a role, or empty."""

    declared: str = ""
    known: str = ""  # from the roster, the standard's cases or the index's definition
    worded: str = ""
    suspect: bool = False  # its heading could be a summary's, so a plain fit of the numbers proves it one


class Casting(NamedTuple):
    role: str
    rule: str  # the name of the rule that decided
    why: str = ""  # such as "the mean of other lines"
    doubtful: bool = False  # the reader must ask. `role` is then the usual one, and `why` the other reading
    formula: str = ""  # such as "mean", if the numbers prove it a summary


@dataclass
class Evidence:
    values: Floats
    clues: Sequence[Clues]
    usual: str
    alike: bool
    measured: bool
    given: Floats | None

    @cached_property
    def anchors(self) -> list[int]:
        return [at for at, clue in enumerate(self.clues) if (clue.declared or clue.known) == STANDARD]

    @cached_property
    def derived(self) -> dict[int, Derivation]:
        open_lines = [at for at, clue in enumerate(self.clues) if not (clue.declared or clue.known)]
        if not (self.alike and open_lines and len(self.values) > 3):
            return derivations(self.values, open_lines, self.anchors)
        unlike = self.unlike
        first: dict[bytes, int] = {self.values[at].tobytes(): at for at in self.anchors}
        copies = [at for at, line in enumerate(self.values) if first.setdefault(line.tobytes(), at) != at]
        found = derivations(self.values, open_lines, self.anchors, [*np.flatnonzero(unlike), *copies])
        pairs = {at: own for at in copies if (own := first[self.values[at].tobytes()]) not in self.anchors}
        if pairs:  # either may be the copy, and what one is, both are
            without_first = [*np.flatnonzero(unlike), *(pairs.get(at, at) for at in copies)]
            other = derivations(self.values, open_lines, self.anchors, without_first)
            found |= {
                at: one for at, one in other.items() if at not in found or one.chance < found[at].chance
            }
            for pair in ([at for at in pair if at in open_lines] for pair in pairs.items()):
                if ways := [found[at] for at in pair if at in found]:
                    found |= dict.fromkeys(pair, min(ways, key=lambda one: one.chance))
        # A rater may be the sum of another and a difference, or the difference of two sums.
        return {
            at: one
            for at, one in found.items()
            if one.kind in WITHIN_THE_SCALE or unlike[at] or not unlike[list(one.sources)].any()
        }

    @cached_property
    def unlike(self) -> Bools:
        """Unrelated to the standard, or else to the middle of the lines."""
        middle = patterns.typical(self.values) if self.standard is None else self.standard
        return patterns.unrelated(self.values, middle)

    def fits_its_heading(self, at: int) -> bool:
        found, clue = self.derived.get(at), self.clues[at]
        headed = clue.suspect or clue.worded == SUMMARY
        return found is not None and headed and (found.plain or found.chance < LIKELY)

    def proved(self, at: int) -> bool:
        if (found := self.derived.get(at)) is None or found.chance < PROVED:
            return found is not None
        if self.alike and found.kind in WITHIN_THE_SCALE and self.clues[at].worded != SUMMARY:
            # Max is a name too, and good grades are often the middle, or the greatest, of a few others.
            raters = (other for other, clue in enumerate(self.clues) if not (clue.worded or clue.suspect))
            if found.kind in MIDDLES or not {*found.sources, *self.anchors}.issuperset(raters):
                return False
        return self.fits_its_heading(at)

    @cached_property
    def data(self) -> list[int]:
        """The lines that nothing has set aside."""
        roles = (clue.declared or clue.known or clue.worded for clue in self.clues)
        kept = (at for at, role in enumerate(roles) if role not in (SUMMARY, LABEL, IGNORED))
        counts = patterns.counted(self.values).tolist()
        return [at for at in kept if counts[at] and not self.proved(at)]

    @cached_property
    def standard(self) -> Floats | None:
        return self.values[self.anchors[0]] if self.anchors else self.given

    @cached_property
    def pairs(self) -> Floats:
        """How well a dozen of the lines agree with each other line."""
        peers = self.data[:: -(-len(self.data) // 12) or 1]
        pairs = np.array([patterns.agreement(self.values, self.values[at]) for at in peers], ndmin=2)
        pairs[range(len(peers)), peers] = np.nan
        return pairs

    @cached_property
    def fit(self) -> Floats:
        """How well each line agrees with the half of the other lines that suit it best."""
        best = -np.sort(-self.pairs, axis=0)[: max(len(self.pairs) // 2, 1)]
        return np.where(patterns.counted(best.T) > 0, patterns.average(best.T), np.nan)

    @cached_property
    def apart(self) -> Bools:
        """Unrelated to the standard. With none: far less related to the others than they are."""
        if self.standard is not None:
            return self.unlike
        if len(self.data) < 2:
            return np.zeros(len(self.values), dtype=np.bool_)
        level = np.sort(np.nan_to_num(self.fit[self.data], nan=1))[-2]
        bar = max(0.55 * level, level - 0.35, 0.15)
        lonely: Bools = self.fit < np.minimum(bar, patterns.noise_bar(patterns.counted(self.values)))
        if not lonely.any() and patterns.is_measured(self.values[self.data[0]]):
            # Two measures, each taken twice, make two camps.
            paired = np.fmax.reduce(self.pairs) > PAIRED
            lonely = paired & paired[self.data[0]] & (self.pairs[0] < PAIRED / 4)
        # Few cases, or cases that hardly differ, show only that a line is on another scale.
        flat = np.mean([patterns.lopsided(self.values[at]) for at in self.data[:12]]) >= 0.5
        for at in np.flatnonzero(lonely & ((patterns.counted(self.values) < patterns.ENOUGH) | flat)):
            lonely[at] = patterns.outside(self.values[at], self.values[[x for x in self.data if x != at]])
        return lonely

    @cached_property
    def shapes(self) -> dict[str, Bools]:
        return {
            "a count of the rows": patterns.counts_rows(self.values),
            "the same throughout": patterns.constant(self.values),
            "distinct whole numbers, like IDs": patterns.distinct_whole(self.values),
        }

    @cached_property
    def finer(self) -> Bools:
        """Full of fractions, among lines of whole numbers."""
        fractions = patterns.average(np.ceil(self.values % 1))
        among_whole = (fractions[self.data] == 0).sum() > max(len(self.data) / 2, 2)
        finer: Bools = (fractions > 0.3) & among_whole
        return finer

    @cached_property
    def copies(self) -> Bools:
        copies = np.zeros(len(self.values), dtype=np.bool_)
        if self.standard is not None and self.measured:
            raters = [at for at in self.data if at not in self.anchors and not self.apart[at]]
            copies[raters] = patterns.near_copies(self.values[raters], self.standard)
        return copies


Reading = tuple[str, str] | None  # a role, or ASK, with the reason
ASK = "?"


def _declared(seen: Evidence, at: int) -> Reading:
    return (role, "as declared") if (role := seen.clues[at].declared) else None


def _known(seen: Evidence, at: int) -> Reading:
    return (role, "") if (role := seen.clues[at].known) else None


def _worked_out(seen: Evidence, at: int) -> Reading:
    return (SUMMARY, f"the {seen.derived[at].kind} of other lines") if seen.proved(at) else None


def _bookkeeping(seen: Evidence, at: int) -> Reading:
    if not seen.alike or not seen.apart[at] or seen.clues[at].worded not in ("", STANDARD):
        return None
    if not (shape := next((shape for shape, lines in seen.shapes.items() if lines[at]), None)):
        return None
    others = [other for other in seen.data if other != at and not seen.apart[other]]
    beyond = others[1:] and patterns.outside(seen.values[at], seen.values[others])
    certain = beyond or (others[1:] and seen.shapes["a count of the rows"][at])
    certain = certain and (seen.standard is not None or seen.fit[others].max() > 0.5)
    return (LABEL if certain else ASK), shape


def _worded(seen: Evidence, at: int) -> Reading:
    if not (role := seen.clues[at].worded):
        return None
    if role == SUMMARY and any(
        at in one.sources for other, one in seen.derived.items() if _is_mean(seen, other)
    ):
        return None  # whoever made the sheet counted it among the data
    like_a_rater = seen.alike and patterns.counted(seen.values[at]) >= patterns.ENOUGH
    if role in (SUMMARY, IGNORED) and like_a_rater and seen.data and not (seen.apart[at] or seen.finer[at]):
        return ASK, "like a rater's, though its heading suggests otherwise"
    return role, "by its heading"


def _is_mean(seen: Evidence, at: int) -> bool:
    return seen.derived[at].kind == "mean" and seen.derived[at].chance < PROVED


def _perhaps_worked_out(seen: Evidence, at: int) -> Reading:
    if (found := seen.derived.get(at)) and (found.chance < POSSIBLE or seen.fits_its_heading(at)):
        return ASK, f"the {found.kind} of other lines"
    return (ASK, "fractions, where the others are whole numbers") if seen.finer[at] else None


def _unrelated(seen: Evidence, at: int) -> Reading:
    other = "the others" if seen.standard is None else "the standard"
    return (ASK, f"unrelated to {other}") if seen.alike and seen.apart[at] else None


def _near_copy(seen: Evidence, at: int) -> Reading:
    return (ASK, "all but a copy of the standard") if seen.copies[at] else None


class RoleRule(NamedTuple):
    name: str
    says: str  # as the manual prints it
    apply: Callable[[Evidence, int], Reading]


RULES = (
    RoleRule("declared", "It is what you declared it to be", _declared),
    RoleRule("known", "The roster, the standard's cases or the index's definition names it", _known),
    RoleRule("worked out", "The mean, sum, SD, median, least, greatest or difference of others", _worked_out),
    RoleRule("bookkeeping", "It counts the rows, is constant, or holds IDs, and is unrelated", _bookkeeping),
    RoleRule("worded", "Its heading is a word that calib knows", _worded),
    RoleRule("perhaps worked out", "It fits a summary, but could by chance", _perhaps_worked_out),
    RoleRule("unrelated", "It is unrelated to the standard, or to the other raters", _unrelated),
    RoleRule("near copy", "On a measured index, it is all but a copy of the standard", _near_copy),
)


def give_roles(
    values: Floats,
    clues: Sequence[Clues],
    usual: str,
    *,
    alike: bool = True,
    measured: bool = False,
    standard: Floats | None = None,
) -> list[Casting]:
    """The role of each line of `values` (see `patterns.as_numbers`). It is `usual` if no rule applies.

    `alike` says that the lines should agree with each other, as raters do and items or cases need not.
    `standard` holds the standard's scores, if it is not one of the lines.
    """
    seen = Evidence(values, clues, usual, alike, measured, standard)
    return [_first_to_apply(seen, at) for at in range(len(clues))]


def _first_to_apply(seen: Evidence, at: int) -> Casting:
    for rule in RULES:
        if reading := rule.apply(seen, at):
            role, why = reading
            formula = seen.derived[at].kind if rule.apply is _worked_out else ""
            return Casting(seen.usual if role == ASK else role, rule.name, why, role == ASK, formula)
    return Casting(seen.usual, "usual")
