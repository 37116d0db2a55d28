"""The question put to a panel's answers, and the result."""

from dataclasses import dataclass
from typing import Any, Literal

from calib.frames import Rows, Tabular
from calib.priors.appraisal import CONFLICT, Side, StudySize, Summary, Worth
from calib.priors.beliefs import POOR_FIT, Form
from calib.priors.mixture import Distribution, Prior
from calib.priors.panel import ExpertPanel
from calib.priors.pieces import Estimate
from calib.strict_json import plain

Kind = Literal["all", "extreme", "form", "group", "objective", "robust"]
FORMAT = 1


@dataclass(frozen=True)
class RoomBias:
    """Marks a question about a room's bias, for which neither side is a benefit."""

    index: str
    trainees: int


@dataclass(frozen=True)
class Question:
    data: Estimate | None = None
    benefit: Side | None = None
    benefit_assumed: bool = False
    null: float = 0.0
    objective: Estimate | None = None
    unit_sd: float | None = None  # the standard error that one observation would give
    power: float = 0.8
    doubt: float = 0.2  # the robust prior's vague share
    quantity: str = "Effect"
    room: RoomBias | None = None


@dataclass(frozen=True)
class Pool:
    kind: Kind
    name: str
    experts: int
    prior: Prior
    before: Summary
    posterior: Distribution | None
    after: Summary | None
    conflict_p: float | None
    worth: Worth

    @property
    def key(self) -> str:
        return f"group:{self.name}" if self.kind == "group" else self.name

    @property
    def in_conflict(self) -> bool:
        return self.conflict_p is not None and self.conflict_p < CONFLICT


@dataclass(frozen=True)
class Expert:
    name: str
    form: Form
    mean: float
    sd: float


@dataclass(frozen=True)
class LeftOut:
    name: str
    reason: str


@dataclass(frozen=True)
class QuartileFit:
    name: str
    quartiles: tuple[float, ...]
    shares_below: tuple[float, ...]  # by the fitted normal; 0.25, 0.5 and 0.75 if it is exact
    error: float

    @property
    def holds(self) -> bool:
        return self.error <= POOR_FIT


@dataclass(frozen=True)
class Overlap:
    first: str
    second: str
    area: float


@dataclass(frozen=True)
class Equipoise:
    """How many experts' means lie on each side of no effect."""

    below: int
    at: int
    above: int


@dataclass(frozen=True)
class PriorsResult(Tabular):
    question: Question
    pools: tuple[Pool, ...]  # the first is "all"
    flat: Summary | None  # the posterior from a flat prior, which is the likelihood
    experts: tuple[Expert, ...]
    surprised: int | None  # experts whose own prior conflicts with the data
    overlaps: tuple[Overlap, ...]
    panel: ExpertPanel
    equipoise: Equipoise
    plan: StudySize | None
    forms_by_group: tuple[tuple[str, Form, Prior], ...]
    quartile_fits: tuple[QuartileFit, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    notes: tuple[str, ...] = ()

    def pool(self, key: str = "all") -> Pool:
        return {pool.key: pool for pool in self.pools}[key]

    @property
    def conflict(self) -> bool:
        """A result in the gap between two camps is in no tail of the pool, yet surprises every expert."""
        return self.pools[0].in_conflict or self.surprised == len(self.experts)

    @property
    def dissenting(self) -> list[Pool]:
        """The priors that lead to another conclusion than the data alone."""
        return [pool for pool in self.pools if pool.after and self.flat and pool.after.side != self.flat.side]

    def rows(self) -> Rows:
        """One for each pool."""
        return ({"pool": pool.key} | self._pool_json(pool) for pool in self.pools)

    def to_json(self) -> dict[str, Any]:
        question = self.question
        return plain(
            {
                "format": FORMAT,
                "quantity": question.quantity,
                "benefit": question.benefit,
                "benefit_assumed": question.benefit_assumed,
                "null": question.null,
                "room": question.room,
                "likelihood": question.data and {"estimate": question.data.value, "se": question.data.se},
                "pools": {pool.key: self._pool_json(pool) for pool in self.pools},
                "flat": self._summary_json(self.flat),
                "depends_on_prior": bool(self.dissenting) if self.flat else None,
                "conflict": self.conflict if self.flat else None,
                "experts_surprised": self.surprised,
                "overlaps": self.overlaps,
                "equipoise": plain(self.equipoise) | {"holds": self.pools[0].before.side is None},
                "sample_size": self.plan,
                "panel": self.panel,
                "experts": self.experts,
                "quartile_fits": [plain(fit) | {"holds": fit.holds} for fit in self.quartile_fits],
                "left_out": self.left_out,
                "notes": self.notes,
            }
        )

    def _pool_json(self, pool: Pool) -> dict[str, Any]:
        return {
            "experts": pool.experts,
            **(self._summary_json(pool.before) or {}),
            "posterior": self._summary_json(pool.after),
            "conflict_p": pool.conflict_p,
            "worth": pool.worth,
        }

    def _summary_json(self, summary: Summary | None) -> dict[str, Any] | None:
        benefit = self.question.benefit
        if summary is None:
            return None
        return plain(summary) | {"p_benefit": summary.chance(benefit) if benefit else None}
