"""Deleting analyses, and the files that were added for them."""

from pathlib import Path

from calib.errors import InputError
from calib.files import remove, remove_folder
from calib.workspace.analyses import Analyses, Analysis


def delete_analysis(analyses: Analyses, analysis: Analysis) -> None:
    for key, path in analyses.shelf().items():
        if path.parent == analysis.folder:
            _refuse_if_in_use(analyses, key)
    emptied(analysis.folder)


def delete_file(analyses: Analyses, key: str) -> None:
    if key not in analyses.uploaded():
        raise InputError("The file is no longer here.", file=key)
    _refuse_if_in_use(analyses, key)
    _remove(analyses.file(key))


def emptied(folder: Path) -> None:
    """The numbered folder stays, so that its number never comes to mean something else."""
    for path in list(folder.iterdir()):
        _remove(path)


def _refuse_if_in_use(analyses: Analyses, key: str) -> None:
    for one in analyses.all():
        if key in one.record.files.values() and not (one.finished or one.record.stopped):
            raise InputError(
                f"Analysis {one.number} is not finished, and needs {key}.", "Finish or delete that one first."
            )


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        remove_folder(path)
    else:
        remove(path)
