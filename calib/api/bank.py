"""Open and save item banks: calib's saved model (JSON), or a table of item parameters."""

import os
from pathlib import Path

from calib.analyses.irt.bank_files import BankSource, bank_bytes, check_destination, read_bank
from calib.files import write_whole
from calib.irt.bank import Bank


def open_bank(source: BankSource) -> Bank:
    """From a saved model, whatever the file is called, or from a table of item parameters."""
    return read_bank(source)


def save_bank(bank: Bank, path: str | os.PathLike[str]) -> None:
    """A name that ends in .csv or .xlsx gets a bank table, and any other the saved model."""
    path = Path(path)
    check_destination(path)
    write_whole(path, bank_bytes(bank, path.suffix))
