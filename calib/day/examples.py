"""The examples that ship with calib. All their scores are simulated."""

from pathlib import Path

from calib.files import bundled
from calib.session.settings import SETTINGS_FILE

DEFAULT_EXAMPLE = "par-icon-day"


def examples() -> list[str]:
    return sorted(folder.name for folder in bundled("example_sessions").iterdir() if folder.is_dir())


def is_session(folder: Path) -> bool:
    return (folder / SETTINGS_FILE).is_file()
