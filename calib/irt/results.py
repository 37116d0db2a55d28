"""The results of adaptive tests and of their simulation, with people and items named."""

from dataclasses import dataclass
from typing import Any, Literal

from calib.frames import Rows, Tabular
from calib.irt.adaptive import StoppingRules
from calib.irt.bank import Bank, BankItem
from calib.irt.simulation import PERCENTILES, Study
from calib.strict_json import plain

Ending = Literal["precise", "longest", "no more items"]
Kind = Literal["conventional", "mixture", "known classes"]


@dataclass(frozen=True)
class PersonResult:
    name: str
    items: tuple[str, ...]  # those answered, in order
    answers: tuple[int, ...]
    theta: float | None  # None until something has been answered
    se: float | None
    class_probabilities: tuple[float, ...]
    theta_trace: tuple[float, ...]  # after each answer
    se_trace: tuple[float, ...]
    stopped: Ending | None  # None while the test goes on

    @property
    def interval(self) -> tuple[float, float] | None:
        if self.theta is None or self.se is None:
            return None
        return self.theta - 1.96 * self.se, self.theta + 1.96 * self.se

    @property
    def likeliest_class(self) -> int:
        return self.class_probabilities.index(max(self.class_probabilities)) + 1


@dataclass(frozen=True)
class AdaptiveResults(Tabular):
    bank: Bank
    rules: StoppingRules
    kind: Kind
    people: tuple[PersonResult, ...]
    notes: tuple[str, ...] = ()

    def rows(self) -> Rows:
        """One for each person."""
        return map(plain, self.people)

    def to_json(self) -> dict[str, Any]:
        rules = _rules_json(self.bank, self.rules)
        return plain({"people": self.people, "test": self.kind, "rules": rules, "notes": self.notes})


@dataclass(frozen=True)
class LiveStep:
    question: BankItem | None  # None when the test is over
    so_far: AdaptiveResults  # of the one person

    @property
    def person(self) -> PersonResult:
        return self.so_far.people[0]

    def to_json(self) -> dict[str, Any]:
        item = self.question
        question = item and {
            "item": item.name,
            "text": item.text,
            "choices": list(item.choices),
            "words": list(item.words),
        }
        return {"question": question, **self.so_far.to_json()}


@dataclass(frozen=True)
class CatSimulation(Tabular):
    bank: Bank
    rules: StoppingRules
    study: Study
    datasets: int
    seed: int
    real_people: bool  # picked from stored answers, not drawn from the model
    notes: tuple[str, ...]

    def rows(self) -> Rows:
        """One for each way of scoring."""
        return ({"method": name} | figures for name, figures in self.to_json()["methods"].items())

    def to_json(self) -> dict[str, Any]:
        methods = {
            name: plain(outcome)
            | {
                "differences": dict(zip(PERCENTILES, outcome.differences, strict=True)),
                "mean_length": outcome.mean_length,
            }
            for name, outcome in self.study.outcomes.items()
        }
        return plain(
            {
                "people": len(self.study.referent),
                "datasets": self.datasets,
                "seed": self.seed,
                "rules": _rules_json(self.bank, self.rules),
                "methods": methods,
                "referent": self.study.referent,
                "likeliest_class": self.study.membership + 1,
                "notes": self.notes,
            }
        )


def ending(rules: StoppingRules, se_trace: list[float]) -> Ending:
    """Why a finished test stopped."""
    if se_trace and se_trace[-1] <= rules.target_se:
        return "precise"
    return "longest" if len(se_trace) >= rules.max_items else "no more items"


def _rules_json(bank: Bank, rules: StoppingRules) -> dict[str, Any]:
    first = bank.items[rules.first_item].name
    return {"first_item": first, "target_se": rules.target_se, "max_items": rules.max_items}
