"""What a simulation study finds."""

from dataclasses import dataclass
from typing import Any, Literal

from calib.bid.simulation import Accuracy
from calib.frames import Rows, Tabular
from calib.strict_json import plain

JSON_FORMAT = 1
Scenario = Literal["classical", "unbiased", "biased", "contaminated"]


@dataclass(frozen=True)
class StudyCell:
    participants: int
    items: int
    scenario: Scenario
    experts: int
    biased_experts: int
    accuracy: Accuracy


@dataclass(frozen=True)
class BreakEven:
    participants: int
    experts: int
    bound: float  # on the squared error of the prior's mean, on Fisher's scale
    beliefs: tuple[float, float]  # the same, as the range of correlations that the experts may believe


@dataclass(frozen=True)
class BidStudy(Tabular):
    truth: float
    biased_belief: float
    replicates: int
    seed: int
    cells: list[StudyCell]
    break_even: list[BreakEven]

    def rows(self) -> Rows:
        """One for each setting and panel."""
        return list(self.to_json()["cells"])

    def to_json(self) -> dict[str, Any]:
        document = plain(self)
        for cell in document["cells"]:
            cell.update(cell.pop("accuracy"))
        return {"format": JSON_FORMAT, **document}
