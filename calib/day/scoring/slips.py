"""Slips to cut apart and hand out, each with one person's link."""

from collections.abc import Mapping

import segno
from markupsafe import Markup

from calib.report.pages import render


def qr_code(link: str) -> Markup:
    code = segno.make(link, error="m", micro=False)
    return Markup(code.svg_inline(omitsize=True, light="#fff", svgclass="qr", lineclass=None))


def slips_page(title: str, links: Mapping[str, str]) -> str:
    slips = [{"name": name, "link": link, "code": qr_code(link)} for name, link in links.items()]
    return render("session/slips.html", title=title, slips=slips)
