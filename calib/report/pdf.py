"""HTML to PDF/A, through WeasyPrint."""

import contextlib
import functools
import gc
import logging
import sys
import threading
from logging.handlers import BufferingHandler
from typing import Any, NamedTuple

from calib.files import bundled
from calib.wording import listing

PANGO_FIX = {
    "darwin": "Run `brew install weasyprint`",
    "win32": "Install MSYS2 from msys2.org, run `pacman -S mingw-w64-x86_64-pango` in its shell",
    "linux": "Run `sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0` "
    "(on Fedora, `sudo dnf install pango`)",
}
FONT_FOLDER = bundled("templates").resolve() / "fonts"
TYPEFACES = {
    "sans": ("Source Sans Pro", 400, FONT_FOLDER / "SourceSansPro-Regular.ttf"),
    "sans-bold": ("Source Sans Pro", 600, FONT_FOLDER / "SourceSansPro-Semibold.ttf"),
    "serif-bold": ("Source Serif Pro", 600, FONT_FOLDER / "SourceSerifPro-Semibold.ttf"),
}
_one_at_a_time = threading.Lock()  # Pango's font map is not safe to share between threads


class Printed(NamedTuple):
    content: bytes | None  # None without Pango
    missing_letters: str = ""

    def problem(self, name: str) -> str | None:
        """What the user must be told about this PDF."""
        if self.content is None:
            fix = PANGO_FIX.get(sys.platform, "Install it")
            return f"No PDFs were made, because the Pango library is missing. {fix}, then run calib again."
        if self.missing_letters:
            return (
                f"{name} shows empty boxes for {listing(self.missing_letters, 8)}, which no font here "
                "has. Install a font for that script, such as Noto, then run calib again."
            )
        return None


def print_pdf(html: str) -> Printed:
    """The page may embed pictures as data, but can read no file and reach no address."""
    with _one_at_a_time:
        try:
            weasyprint, fonts, font_faces = _weasyprint_with_fonts()
        except OSError:
            return Printed(None)
        log, warnings = logging.getLogger("weasyprint"), BufferingHandler(sys.maxsize)
        log.addHandler(warnings)
        gc.disable()  # layout makes many objects and frees few, so collecting costs a sixth of the time
        try:
            page = weasyprint.HTML(string=html, url_fetcher=weasyprint.URLFetcher(allowed_protocols=["data"]))
            content = page.write_pdf(pdf_variant="pdf/a-2a", font_config=fonts, stylesheets=[font_faces])
        finally:
            gc.enable()
            log.removeHandler(warnings)
    missing = (r.args[0] for r in warnings.buffer if ".notdef" in r.msg and isinstance(r.args, tuple))
    return Printed(content, "".join(dict.fromkeys(map(str, missing))))


@functools.cache
def _weasyprint_with_fonts() -> tuple[Any, Any, Any]:
    """WeasyPrint and the report's typefaces, loaded once for all of a process's documents."""
    with contextlib.redirect_stdout(None):  # without Pango it prints advice, which would spoil --json
        import weasyprint
    from weasyprint.text.fonts import FontConfiguration

    rules = "".join(
        f'@font-face {{ font-family: "{family}"; font-weight: {weight}; src: url("{file.as_uri()}") }}'
        for family, weight, file in TYPEFACES.values()
    )
    rules += "img { image-rendering: crisp-edges }"  # PDF/A forbids asking a viewer to smooth a picture
    fonts = FontConfiguration()
    return weasyprint, fonts, weasyprint.CSS(string=rules, font_config=fonts)
