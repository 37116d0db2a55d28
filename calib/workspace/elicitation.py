"""Asking experts in turn to place points over bins. Their answers make a sheet for `pool_priors`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from calib.analyses.priors.questionnaire_page import choices
from calib.analyses.priors.report import Roulette, roulette
from calib.errors import InputError
from calib.files import locked, write_whole
from calib.report.charts import HALF
from calib.sheets.cells import name_key
from calib.sheets.writing import workbook_bytes
from calib.wording import exact
from calib.workspace.analyses import numbered_folder
from calib.workspace.uploads import Upload

FILE = "question.json"


class RouletteQuestion(BaseModel):
    format: Literal[1] = 1
    quantity: str
    null: float
    bins: list[tuple[float, float]]
    answers: dict[str, list[float]] = {}

    @property
    def labels(self) -> list[str]:
        return [f"{exact(low)} to {exact(high)}" for low, high in self.bins]

    def picture(self, points: Sequence[float]) -> Roulette:
        stated = roulette(self.bins, points, quantity=self.quantity, null=self.null)
        return replace(stated, chart=replace(stated.chart, width=HALF))

    def sheet(self) -> Upload:
        if not self.answers:
            raise InputError("No expert has answered yet.")
        rows = [[name, *(100 * n / sum(points) for n in points)] for name, points in self.answers.items()]
        return Upload("roulette-answers.xlsx", workbook_bytes({"Answers": [["Expert", *self.labels], *rows]}))


@dataclass(frozen=True)
class Questions:
    folder: Path

    def all(self) -> dict[int, RouletteQuestion]:
        numbers = sorted(int(path.name) for path in self.folder.glob("*") if path.name.isdecimal())
        return {number: question for number in reversed(numbers) if (question := self.get(number))}

    def get(self, number: int) -> RouletteQuestion | None:
        try:
            return RouletteQuestion.model_validate_json((self.folder / str(number) / FILE).read_bytes())
        except (OSError, ValidationError):
            return None

    def add(self, quantity: str, span: tuple[float, float], null: float = 0) -> int:
        low, high = span
        if not (max(abs(low), abs(high)) <= 1e6 and high - low >= 1e-4):
            remedy = (
                "Give the lower end first, in units that put both within a million and 0.0001 or more apart."
            )
            raise InputError(f"The bins cannot run from {low:g} to {high:g}.", remedy)
        question = RouletteQuestion(quantity=quantity, null=null, bins=choices(low, high).bins)
        folder = numbered_folder(self.folder)
        write_whole(folder / FILE, question.model_dump_json(indent=1))
        return int(folder.name)

    def answer(self, number: int, expert: str, points: Sequence[float], *, again: bool = False) -> None:
        path = self.folder / str(number) / FILE
        with locked(path.with_name(".lock")):
            question = RouletteQuestion.model_validate_json(path.read_bytes())
            question.picture(points)
            earlier = next((name for name in question.answers if name_key(name) == name_key(expert)), None)
            if earlier and not again:
                remedy = "Add an initial, or tick the box to replace that answer."
                raise InputError(f"{earlier} has answered already.", remedy, value=expert)
            question.answers[earlier or expert] = list(points)
            write_whole(path, question.model_dump_json(indent=1))
