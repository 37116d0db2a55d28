"""Sealed simulated courses. Making 400 takes minutes, so they are kept in the user's cache folder."""

import os
import shutil
import tempfile
from pathlib import Path
from unittest import mock

import platformdirs

import calib
from benchmarks.classes import settled
from calib.replicates import run_replicates

STOCK = platformdirs.user_cache_path("calib-benchmarks")


def signer() -> str:
    with mock.patch.dict(os.environ, CALIB_HOME=str(STOCK / "home")):
        return calib.signing_key().fingerprint


def archives(folder: Path, count: int) -> Path:
    """Fill the folder with so many courses of 30 trainees."""
    signer()
    run_replicates(_seal, [course for course in range(count) if not _archive(course).exists()])
    folder.mkdir(parents=True)
    for course in range(count):
        shutil.copy(_archive(course), folder)
    return folder


def _archive(course: int) -> Path:
    return STOCK / f"course-{course}.zip"


def _seal(course: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        home = shutil.copytree(STOCK / "home", Path(scratch, "home"))  # so that no register grows
        with mock.patch.dict(os.environ, CALIB_HOME=str(home)):
            calib.seal(settled(Path(scratch, "day"), 30, course, pdf=False), _archive(course))
