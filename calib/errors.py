"""The one error that calib raises for input it cannot use."""

from calib.remedies import Way, with_directions


class InputError(Exception):
    """Says where the problem is, what it is, and what to do about it."""

    def __init__(
        self,
        problem: str,
        remedy: str | None = None,
        *ways: Way,
        file: str | None = None,
        sheet: str | None = None,
        cell: str | None = None,
        value: str | None = None,
        setting: tuple[str, ...] = (),
    ) -> None:
        super().__init__(problem, remedy)
        self.problem = problem
        self.remedy = remedy
        self.ways = ways
        self.file = file
        self.sheet = sheet
        self.cell = cell
        self.value = value
        self.setting = setting  # the one at fault, such as ("index", "PAR", "tolerance")

    @property
    def message(self) -> str:
        """Without its setting and its ways, so it suits any page."""
        return self._at("" if self.setting else place(self.file, self.sheet, self.cell))

    def __str__(self) -> str:
        where = f"{self.file}, {'.'.join(self.setting)}" if self.file else ".".join(self.setting)
        return with_directions(self._at(where) if self.setting else self.message, self.ways)

    def _at(self, where: str) -> str:
        message = f"{self.problem} {self.remedy}" if self.remedy else self.problem
        return f"{where}: {message}" if where else message


def place(file: str | None, sheet: str | None = None, cell: str | None = None) -> str:
    """For example `scores.xlsx, sheet PAR, cell C8`."""
    parts = (file, sheet and f"sheet {sheet}", cell and f"cell {cell}")
    return ", ".join(part for part in parts if part)
