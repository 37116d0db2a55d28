"""What the list of sessions says of each, without judging it."""

import datetime
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from calib.day.examples import is_session
from calib.errors import InputError
from calib.files import remove, write_whole
from calib.session.dates import refuse_impossible
from calib.session.log import read_log
from calib.session.settings import SETTINGS_FILE, Settings, parse_settings
from calib.sheets.grids import read_content

HIDDEN = ".hidden-in-app"  # in a session that the list folds away


@dataclass(frozen=True)
class Listed:
    key: str
    title: str
    date: datetime.date | None = None
    trainer: str | None = None
    last_entry: str = ""  # the kind of the log's last entry
    damaged: bool = False
    hidden: bool = False
    resit_of: str | None = None  # the earlier session's ID


def written_settings(folder: Path) -> Settings | None:
    with suppress(InputError, RecursionError):
        return parse_settings(read_content(folder / SETTINGS_FILE)) if is_session(folder) else Settings()
    return None


def hide(folder: Path, hidden: bool) -> None:
    write_whole(folder / HIDDEN, b"") if hidden else remove(folder / HIDDEN)


def summary(key: str, folder: Path) -> Listed:
    settings, hidden = written_settings(folder), (folder / HIDDEN).exists()
    with suppress(InputError):
        if settings:
            refuse_impossible(settings.date)
            last = "".join(entry.kind for entry in read_log(folder).entries[-1:])
            title, earlier = settings.title or folder.name, settings.resit.session if settings.resit else None
            return Listed(key, title, settings.date, settings.trainer, last, hidden=hidden, resit_of=earlier)
    return Listed(key, (settings and settings.title) or folder.name, damaged=True, hidden=hidden)
