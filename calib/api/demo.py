"""The example sessions that ship with calib. All their scores are simulated."""

import shutil
from pathlib import Path

from calib.api.run import run
from calib.day.examples import DEFAULT_EXAMPLE, examples
from calib.day.run import Run
from calib.errors import InputError
from calib.files import bundled, cannot_change
from calib.session.log import LOG_FILE
from calib.session.places import HISTORY, OUTPUT
from calib.wording import listing


def demo(folder: Path | str = "calib-demo", *, pdf: bool = True) -> Run:
    """Copy the PAR and ICON example to `folder`, and run it."""
    return run(copy_example(folder), pdf=pdf)


def copy_example(folder: Path | str, example: str = DEFAULT_EXAMPLE) -> Path:
    """A folder that holds this example already is left as it is, with any changes that were made to it."""
    if example not in examples():
        raise InputError(f'There is no example "{example}".', f"Choose {listing(examples(), last='or')}.")
    source, folder = bundled("example_sessions") / example, Path(folder)
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        readme = folder / "README.md"
        if readme.is_file() and readme.read_bytes() == (source / "README.md").read_bytes():
            return folder
        raise InputError("The folder is not empty.", "Name a new folder for the demo.", file=str(folder))
    try:
        derived = shutil.ignore_patterns(OUTPUT, HISTORY, LOG_FILE, ".*")
        return shutil.copytree(
            source, folder, ignore=derived, dirs_exist_ok=True, copy_function=shutil.copyfile
        )
    except OSError as error:
        raise cannot_change(folder, error) from error
