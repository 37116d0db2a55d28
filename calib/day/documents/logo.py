"""The logo and the signature, as the documents embed them."""

import base64
import io
from pathlib import PurePath
from xml.etree import ElementTree

from calib.errors import InputError

DRAWING, PICTURES = ".svg", (".png", ".jpg", ".jpeg")
LARGEST_LOGO = 1200, 300  # pixels; over 300 to the inch on a certificate


def as_address(file: str, content: bytes) -> str:
    suffix = PurePath(file).suffix.lower()
    if suffix not in (DRAWING, *PICTURES):
        raise InputError("This cannot be shown as a picture.", "Give a PNG, JPEG or SVG file.", file=file)
    kind, content = ("svg+xml", content) if suffix == DRAWING else ("png", _as_png(content, file))
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def refuse_broken_drawing(file: str, content: bytes) -> None:
    """A broken SVG stops nothing, but leaves a gap on every certificate."""
    try:
        if PurePath(file).suffix.lower() == DRAWING and not ElementTree.fromstring(content).tag.endswith(
            "}svg"
        ):
            raise _unreadable(file)
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise _unreadable(file) from error


def _as_png(picture: bytes, file: str) -> bytes:
    """In RGB, which PDF/A needs, and no larger than print can show, since every document embeds it."""
    from PIL import Image, ImageOps

    try:
        image = ImageOps.exif_transpose(Image.open(io.BytesIO(picture))).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise _unreadable(file) from error
    image.thumbnail(LARGEST_LOGO)
    image.save(png := io.BytesIO(), "PNG", icc_profile=None)
    return png.getvalue()


def _unreadable(file: str) -> InputError:
    return InputError("The signature or logo cannot be read.", "Save it again as PNG or JPEG.", file=file)
