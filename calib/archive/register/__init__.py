"""The register of certificates."""

from pathlib import Path

from calib.files import data_home


def register_file() -> Path:
    return data_home() / "register.sqlite"
