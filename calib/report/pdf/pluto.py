"""PDF/A-2b through PlutoPrint, which needs no system library and is far faster, but writes no tags."""

import io
import re
import sys
from pathlib import Path

import pikepdf
import plutoprint
from markupsafe import Markup
from PIL import ImageCms

from calib.report.pdf.typefaces import TYPEFACES, font_faces

if sys.platform == "win32":
    # PlutoPrint names this folder in UTF-8, but Fontconfig reads the system's code page, and so loses it if
    # the path has accents. The short name serves for letters that the code page lacks.
    from ctypes import create_unicode_buffer, windll

    _settings = create_unicode_buffer(str(Path(plutoprint.__file__).with_name("fontconfig")), 32768)
    windll.kernel32.GetShortPathNameW(_settings, _settings, len(_settings))
    plutoprint.plutobook_set_fontconfig_path(_settings.value.encode("mbcs", "replace"))

FONTS = {f"font:{name}": plutoprint.ResourceData(file.read_bytes()) for name, (*_, file) in TYPEFACES.items()}
# Left to break any word, it breaks short ones after a change of style. Its ligatures spoil searching.
STYLE = font_faces("font:{}".format) + (
    "p, li { overflow-wrap: normal } p.holder { overflow-wrap: break-word }"
    "* { font-variant-ligatures: no-common-ligatures !important }"
)
RUNNING_TITLE = "string(document)"  # in the footer's style; PlutoPrint has no named strings
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
PRINTABLE = 4  # an annotation's flag
XMP = Markup("""<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/"
 xmlns:pdfaid="http://www.aiim.org/pdfa/ns/id/" pdfaid:part="2" pdfaid:conformance="B">
<dc:title><rdf:Alt><rdf:li xml:lang="x-default">{}</rdf:li></rdf:Alt></dc:title>
</rdf:Description></rdf:RDF></x:xmpmeta>
<?xpacket end="r"?>""")


class _OnlyTypefaces(plutoprint.ResourceFetcher):
    def fetch_url(self, url: str) -> plutoprint.ResourceData:
        return FONTS.get(url) or plutoprint.ResourceData(b"")


def printed(html: str) -> tuple[bytes, str]:
    """The PDF, and the letters that no font has."""
    book, plain, archival = plutoprint.Book(plutoprint.PAGE_SIZE_A4), io.BytesIO(), io.BytesIO()
    book.custom_resource_fetcher = _OnlyTypefaces()
    book.load_html(_with_running_title(str(html)), user_style=STYLE, base_url="calib:/")
    book.write_to_pdf_stream(plain)
    with pikepdf.open(plain) as pdf:
        dictionaries = [one for one in pdf.objects if isinstance(one, pikepdf.Dictionary | pikepdf.Stream)]
        _make_archival(pdf, dictionaries)
        pdf.save(archival, deterministic_id=True, fix_metadata_version=False)
        # A letter that no font has is set as the replacement character.
        replaced = any(b"<fffd>" in one.ToUnicode.read_bytes() for one in dictionaries if "/ToUnicode" in one)
    return archival.getvalue(), _missing_letters(html, archival) if replaced else ""


def _with_running_title(html: str) -> str:
    """A document of many parts, such as score sheets, gets none, since it would be wrong on most pages."""
    headings = {Markup(one).striptags() for one in re.findall(r"<h1\b.*?</h1>", html, re.DOTALL)}
    title = "".join(f"\\{ord(letter):06x}" for letter in (headings.pop() if len(headings) == 1 else ""))
    head, style, rest = html.partition("<style>")
    rules, end, body = rest.partition("</style>")
    return head + style + rules.replace(RUNNING_TITLE, f'"{title}"') + end + body


def _make_archival(pdf: pikepdf.Pdf, dictionaries: list[pikepdf.Dictionary | pikepdf.Stream]) -> None:
    name, title = pikepdf.Name, "".join(filter(str.isprintable, str(pdf.docinfo.get("/Title", ""))))
    pdf.trailer.Info = pdf.make_indirect(pikepdf.Dictionary(Title=title))
    pdf.Root.Metadata = pdf.make_stream(XMP.format(title).encode(), Type=name.Metadata, Subtype=name.XML)
    intent = pikepdf.Dictionary(Type=name.OutputIntent, S=name.GTS_PDFA1, OutputConditionIdentifier="sRGB")
    intent.DestOutputProfile = pdf.make_stream(SRGB, N=3)
    pdf.Root.OutputIntents = [intent]
    for one in dictionaries:
        if (kind := one.get("/Subtype")) == name.CIDFontType2:
            one.CIDToGIDMap = name.Identity
        elif kind == name.Image:
            one.Interpolate = False
        elif kind == name.Link:
            one.F = PRINTABLE


def _missing_letters(html: str, content: io.BytesIO) -> str:
    from pypdf import PdfReader

    shown = {letter for page in PdfReader(content).pages for letter in page.extract_text()}
    written = Markup(html.partition("</head>")[2] or html).striptags()
    return "".join(
        dict.fromkeys(c for c in written if not c.isascii() and c not in shown and not c.isspace())
    )
