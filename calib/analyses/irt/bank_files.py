"""Item banks as files: calib's saved model (JSON), or a table of item parameters."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

from calib.analyses.irt.bank_table import bank_rows, csv_bytes, read_bank_table
from calib.errors import InputError
from calib.irt.bank import Bank
from calib.sheets.declared import Declared
from calib.sheets.grids import read_content
from calib.sheets.table import Source

BankSource: TypeAlias = Bank | Source


def read_bank(source: BankSource, declared: Declared | None = None) -> Bank:
    """A saved model is known by its content, whatever the file is called."""
    if isinstance(source, Bank):
        return source
    if isinstance(source, str | os.PathLike) and Path(source).is_file():
        content = read_content(Path(source)).removeprefix(b"\xef\xbb\xbf")
        if content.lstrip().startswith(b"{"):
            from calib.analyses.irt.bank_json import read_saved_model

            return read_saved_model(content, Path(source).name)
    return read_bank_table(source, declared or Declared())


def check_destination(path: Path, inputs: Iterable[Path | None] = ()) -> None:
    """Refuse to save a bank over a folder, or over the data that it is fitted to."""
    sources = (Path(name) for source in inputs if source for name in (source, str(source).rpartition("!")[0]))
    if path.is_dir() or any(path.resolve() == source.resolve() for source in sources):
        raise InputError(
            "The bank cannot be saved here: this is a folder, or one of the files being analysed.",
            "Give a new name, such as bank.json.",
            file=str(path),
        )


def bank_bytes(bank: Bank, suffix: str = ".json") -> bytes:
    from calib.analyses.irt.bank_json import saved_model
    from calib.sheets.writing import workbook_bytes

    if suffix.lower() == ".xlsx":
        return workbook_bytes({"Bank": bank_rows(bank)})
    return csv_bytes(bank_rows(bank)) if suffix.lower() == ".csv" else saved_model(bank).encode()
