"""Tagged PDF/A-2a through WeasyPrint. Importing this raises OSError where the system has no Pango."""

import contextlib
import functools
import logging
import os
import platform
import re
import sys
from collections.abc import Callable
from logging.handlers import BufferingHandler
from typing import Any

from calib.files import sha256
from calib.memory import without_collecting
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
# Other at-rules, which a session's own templates may have, work only from inside their page.
OWN_STYLE = re.compile(r"<style>((?:[^@<]++|@page|@media|@bottom)*)</style>(?=\s*</head>)")
_only_data = weasyprint.URLFetcher(allowed_protocols=["data"])
_fonts = FontConfiguration()
_style = weasyprint.CSS(string=STYLE, font_config=_fonts)


def printed(html: str) -> tuple[bytes, str]:
    """The PDF, and the letters that no font has."""
    log, warnings = logging.getLogger("weasyprint"), BufferingHandler(sys.maxsize)
    log.addHandler(warnings)
    try:
        with without_collecting():
            content = _written(str(html))
    finally:
        log.removeHandler(warnings)
    missing = (r.args[0] for r in warnings.buffer if ".notdef" in r.msg and isinstance(r.args, tuple))
    return content, "".join(dict.fromkeys(map(str, missing)))


def _written(html: str) -> bytes:
    if FORM.search(html):
        with contextlib.suppress(CannotCopyError):
            pile = Pile(html, _laid_out)
            return _as_pdf(pile.document, pile.fill)
    return _as_pdf(_laid_out(html))


def _as_pdf(document: Any, finisher: Callable[[Any, Any], None] | None = None) -> bytes:
    """PDF/A asks for an identifier, for which WeasyPrint would spell out and compress everything again."""
    content = bytes(document.write_pdf(pdf_variant=VARIANT, pdf_identifier=False, finisher=finisher))
    body, trailer, rest = content.rpartition(b"/Type /XRef")
    digest = sha256(content)[:32].encode()
    return body + trailer + b"/ID [<%b> <%b>]" % (digest, digest) + rest


def _laid_out(html: str) -> Any:
    styles = [_style]
    if (own := OWN_STYLE.search(html)) and html.count("<style") == 1:
        html, styles = html.replace(own[0], ""), [_style, _parsed(own[1])]
    page = weasyprint.HTML(string=html, url_fetcher=_only_data)
    return page.render(pdf_variant=VARIANT, font_config=_fonts, stylesheets=styles)


@functools.lru_cache(maxsize=8)
def _parsed(style: str) -> Any:
    """Everyone's report has the same style."""
    return weasyprint.CSS(string=style, font_config=_fonts, url_fetcher=_only_data)
