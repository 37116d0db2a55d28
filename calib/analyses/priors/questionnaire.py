"""The blank questionnaire: a workbook for the answers, and a page to print."""

import warnings
from pathlib import Path

from calib.analyses.priors.questionnaire_page import OfferedValues, choices, questionnaire
from calib.errors import InputError
from calib.files import write_whole
from calib.report.pages import write_report
from calib.sheets.writing import workbook_bytes
from calib.wording import exact, listing

WORKBOOK = "expectations.xlsx"
NUMBERED_ROWS = 3


def write_questionnaire(
    folder: Path | str,
    *,
    quantity: str = "The room's mean bias: the trainees' scores minus the standard",
    low: float = -6,
    high: float = 6,
    pdf: bool = True,
) -> list[Path]:
    """Write expectations.xlsx and questionnaire.html and .pdf, offering values from `low` to `high`."""
    if not (max(abs(low), abs(high)) <= 1e6 and high - low >= 1e-4):
        raise InputError(
            f"The questionnaire cannot run from {low:g} to {high:g}.",
            "Give the lower end first, in units that put both within a million and 0.0001 or more apart.",
        )
    workbook = Path(folder) / WORKBOOK
    if workbook.exists():
        raise InputError(
            "The workbook exists, and may hold answers.",
            "Move it, or choose another folder.",
            file=str(workbook),
        )
    offered = choices(low, high)
    bins = [f"{exact(start)} to {exact(end)}".replace("−", "-") for start, end in offered.bins]
    rows = [["Expert", "Group", "mean", "sd", *bins, "q25", "q50", "q75"]]
    rows += [[f"Expert {number + 1}"] for number in range(NUMBERED_ROWS)]
    instructions = [[line] for line in _instructions(quantity, offered)]
    write_whole(workbook, workbook_bytes({"Answers": rows, "Instructions": instructions}))
    written = write_report(Path(folder), "questionnaire", questionnaire(quantity, offered), pdf=pdf)
    for note in written.notes:
        warnings.warn(note, stacklevel=2)
    return [workbook, *written.files]


def _instructions(quantity: str, offered: OfferedValues) -> list[str]:
    sds = listing(map(exact, offered.sds), last="or")
    return [
        quantity,
        "On the Answers sheet, give each expert one row. Add as many rows as you need.",
        "Fill in at least one of these three forms.",
        f"mean and sd: the best guess, and the SD of the picture ticked ({sds}).",
        "The ranges: 100 points, shared out by each range's chance of holding the truth.",
        "q25, q50 and q75: values with a 25%, 50% and 75% chance that the truth is below them.",
        "Group is optional. Further columns, such as role or years of experience, describe the expert.",
    ]
