"""A session's logo and signature. One that the documents could not show is refused."""

from contextlib import suppress
from pathlib import Path

from calib.day.documents.logo import as_address, refuse_broken_drawing
from calib.errors import InputError
from calib.session.settings import Settings
from calib.sheets.grids import read_content
from calib.workspace.uploads import Upload, safe_path

PICTURES = ("logo", "signature")  # each the key of its setting, and the stem of its file


def logo_file(upload: Upload, key: str = "logo") -> str:
    """The name that this picture gets in a session."""
    as_address(upload.name, upload.content)
    refuse_broken_drawing(upload.name, upload.content)
    return f"{key}{safe_path(upload.name).suffix.lower()}"


def preview(folder: Path, settings: Settings, key: str = "logo") -> str | None:
    """None if there is no such picture, or none that can be shown."""
    with suppress(InputError, ValueError):
        if (file := getattr(settings, key)) and (folder / file).resolve().is_relative_to(folder.resolve()):
            return as_address(file, read_content(folder / file))
    return None
