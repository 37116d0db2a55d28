"""calib's own typefaces, which every page and PDF uses."""

from collections.abc import Callable

from calib.files import bundled

FONT_FOLDER = bundled("templates").resolve() / "fonts"
TYPEFACES = {
    "sans": ("Source Sans Pro", 400, FONT_FOLDER / "SourceSansPro-Regular.ttf"),
    "sans-bold": ("Source Sans Pro", 600, FONT_FOLDER / "SourceSansPro-Semibold.ttf"),
    "serif-bold": ("Source Serif Pro", 600, FONT_FOLDER / "SourceSerifPro-Semibold.ttf"),
}


def font_faces(address: Callable[[str], str]) -> str:
    """The style rules that load each typeface, from the address for its name."""
    return "".join(
        f'@font-face {{ font-family: "{family}"; font-weight: {weight}; src: url("{address(name)}") }}'
        for name, (family, weight, _) in TYPEFACES.items()
    )
