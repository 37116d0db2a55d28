"""Tagged PDF/A-2a through WeasyPrint. Importing this raises OSError where the system has no Pango."""

import contextlib
import gc
import logging
import os
import platform
import sys
from logging.handlers import BufferingHandler
from typing import Any

from calib.report.pdf.forms import FORM, CannotCopyError, Pile
from calib.report.pdf.typefaces import TYPEFACES, font_faces

if (platform.system(), platform.machine()) == ("Darwin", "arm64"):
    # Only Homebrew's own Python looks in its folder. ctypes reads this each time it looks for a library.
    os.environ.setdefault("DYLD_FALLBACK_LIBRARY_PATH", "/opt/homebrew/lib:/usr/local/lib:/usr/lib")

with contextlib.redirect_stdout(None):  # without Pango it prints advice, which would spoil --json
    import weasyprint
    from weasyprint.text.fonts import FontConfiguration

# PDF/A forbids asking a viewer to smooth a picture.
STYLE = font_faces(lambda name: TYPEFACES[name][2].as_uri()) + "img { image-rendering: crisp-edges }"
VARIANT = "pdf/a-2a"
_fonts = FontConfiguration()
_style = weasyprint.CSS(string=STYLE, font_config=_fonts)


def printed(html: str) -> tuple[bytes, str]:
    """The PDF, and the letters that no font has."""
    log, warnings = logging.getLogger("weasyprint"), BufferingHandler(sys.maxsize)
    log.addHandler(warnings)
    gc.disable()  # layout makes many objects and frees few, so collecting costs a sixth of the time
    try:
        content = _written(str(html))
    finally:
        gc.enable()
        log.removeHandler(warnings)
    missing = (r.args[0] for r in warnings.buffer if ".notdef" in r.msg and isinstance(r.args, tuple))
    return content, "".join(dict.fromkeys(map(str, missing)))


def _written(html: str) -> bytes:
    if FORM.search(html):
        with contextlib.suppress(CannotCopyError):
            pile = Pile(html, _laid_out)
            return bytes(pile.document.write_pdf(pdf_variant=VARIANT, finisher=pile.fill))
    return bytes(_laid_out(html).write_pdf(pdf_variant=VARIANT))


def _laid_out(html: str) -> Any:
    page = weasyprint.HTML(string=html, url_fetcher=weasyprint.URLFetcher(allowed_protocols=["data"]))
    return page.render(pdf_variant=VARIANT, font_config=_fonts, stylesheets=[_style])
