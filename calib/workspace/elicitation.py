"""Asking experts in turn to place points over bins. Their answers make a sheet for `pool_priors`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from calib.analyses.priors.questionnaire_page import choices
from calib.analyses.priors.report import Roulette, roulette
from calib.errors import InputError
from calib.files import locked, remove, write_whole
from calib.report.charts import HALF
from calib.sheets.cells import name_key
from calib.sheets.writing import workbook_bytes
from calib.wording import exact
from calib.workspace.analyses import ROULETTE_SHEET, numbered_folder, roulette_key
from calib.workspace.deleting import emptied

FILE = "question.json"


class RouletteQuestion(BaseModel):
    format: Literal[1] = 1
    quantity: str
    null: float
    bins: list[tuple[float, float]]
    answers: dict[str, list[float]] = {}
    unit: tuple[str, str] = ("", "")  # what stands before and after each number, such as £ or %

    @property
    def labels(self) -> list[str]:
        before, after = self.unit
        return [" to ".join(f"{before}{_grouped(end)}{after}" for end in ends) for ends in self.bins]

    def picture(self, points: Sequence[float]) -> Roulette:
        stated = roulette(self.bins, points, quantity=self.quantity, null=self.null)
        return replace(stated, chart=replace(stated.chart, width=HALF))

    def sheet(self) -> bytes:
        headings = [f"{exact(low)} to {exact(high)}" for low, high in self.bins]
        rows = [[name, *(100 * n / sum(points) for n in points)] for name, points in self.answers.items()]
        return workbook_bytes({"Answers": [["Expert", *headings], *rows]})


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

    def add(
        self, quantity: str, span: tuple[float, float], null: float = 0, unit: tuple[str, str] = ("", "")
    ) -> int:
        low, high = span
        if not (max(abs(low), abs(high)) <= 1e6 and high - low >= 1e-4):
            remedy = (
                "Give the lower end first, in units that put both within a million and 0.0001 or more apart."
            )
            raise InputError(f"The bins cannot run from {low:g} to {high:g}.", remedy)
        question = RouletteQuestion(quantity=quantity, null=null, bins=choices(low, high).bins, unit=unit)
        folder = numbered_folder(self.folder)
        write_whole(folder / FILE, question.model_dump_json(indent=1))
        return int(folder.name)

    def answer(self, number: int, expert: str, points: Sequence[float], *, again: bool = False) -> None:
        with self._changing(number) as question:
            question.picture(points)
            earlier = next((name for name in question.answers if name_key(name) == name_key(expert)), None)
            if earlier and not again:
                remedy = "Add an initial, or tick the box to replace that answer."
                raise InputError(f"{earlier} has answered already.", remedy, value=expert)
            question.answers[earlier or expert] = list(points)

    def forget(self, number: int, expert: str) -> None:
        with self._changing(number) as question:
            question.answers.pop(expert, None)

    def delete(self, number: int) -> None:
        emptied(self.folder / str(number))

    def to_pool(self, number: int) -> str:
        """The key on the shelf of a sheet that always holds the answers as they now stand."""
        with self._changing(number) as question:
            if not question.answers:
                raise InputError("No expert has answered yet.")
        return roulette_key(str(number))

    @contextmanager
    def _changing(self, number: int) -> Iterator[RouletteQuestion]:
        folder = self.folder / str(number)
        with locked(folder / ".lock"):
            if not (question := self.get(number)):
                raise InputError("This question has been deleted.")
            yield question
            write_whole(folder / FILE, question.model_dump_json(indent=1))
            if question.answers:
                write_whole(folder / ROULETTE_SHEET, question.sheet())
            else:
                remove(folder / ROULETTE_SHEET)


def _grouped(value: float) -> str:
    return f"{value:,.0f}".replace("-", "−") if abs(value) >= 1000 and not value % 1 else exact(value)
