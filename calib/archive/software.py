"""The software that seals an archive, and whether it is the software that now verifies it."""

import functools
import platform
from collections.abc import Mapping
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from calib.files import sha256

LIBRARIES = ("numpy", "scipy", "openpyxl", "pydantic", "jinja2", "weasyprint", "cryptography", "pymc")
JUDGING = ("agreement", "session", "sheets")  # the packages that verdicts come from
BUILD = "calib build"


def in_use() -> dict[str, str]:
    return {
        "calib": version("calib-audit"),
        BUILD: _build(),
        "python": platform.python_version(),
        "system": f"{platform.system()} {platform.machine()}",
        **{name: version(name) for name in LIBRARIES if find_spec(name)},
    }


def is_this_calib(sealed: Mapping[str, str]) -> bool:
    return sealed.get(BUILD) == _build()


@functools.cache
def _build() -> str:
    """A hash of the code and the built-in rules. Installs from git share a version number, but not these."""
    folders = [Path(__file__).parents[1] / name for name in JUDGING]
    files = (file for folder in folders for file in folder.rglob("*") if file.suffix in (".py", ".toml"))
    return sha256(b"".join(file.read_bytes() for file in sorted(files)))[:12]
