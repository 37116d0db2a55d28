"""A session's logo. One that the documents could not show is refused."""

from contextlib import suppress
from pathlib import Path

from calib.day.documents.logo import as_address, refuse_broken_drawing
from calib.errors import InputError
from calib.session.settings import Settings
from calib.sheets.grids import read_content
from calib.workspace.uploads import Upload, safe_path


def logo_file(upload: Upload) -> str:
    """The name that this picture gets in a session."""
    as_address(upload.name, upload.content)
    refuse_broken_drawing(upload.name, upload.content)
    return f"logo{safe_path(upload.name).suffix.lower()}"


def preview(folder: Path, settings: Settings) -> str | None:
    """None if there is no logo, or none that can be shown."""
    with suppress(InputError, ValueError):
        if settings.logo and (folder / settings.logo).resolve().is_relative_to(folder.resolve()):
            return as_address(settings.logo, read_content(folder / settings.logo))
    return None
