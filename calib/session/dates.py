"""The days on which a session can have been held."""

import datetime

from calib.errors import InputError
from calib.sheets.days import FIRST_YEAR, LAST_YEAR


def refuse_impossible(date: datetime.date | None, file: str | None = None) -> None:
    """`file` holds the date as a setting. The format itself allows any, so that every archive verifies."""
    if date and not FIRST_YEAR <= date.year <= LAST_YEAR:
        raise InputError(
            f"{date} cannot be the day of a session.",
            f"Give a year from {FIRST_YEAR} to {LAST_YEAR}.",
            file=file,
            value=str(date),
            setting=("date",) if file else (),
        )
