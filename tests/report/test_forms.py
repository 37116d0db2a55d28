"""Copied score sheets against the same document with every page laid out."""

import io

import pikepdf
import pypdfium2
import pytest
from PIL import ImageChops

import calib
from calib.report.pdf import print_pdf, weasy

NAMES = ["Ana <b> & Zoë", "Ψυχή Жукова", "Nguyễn Łukasz"]
SESSIONS = {
    "totals": {"cases": 11},
    "several pages": {"indices": ["PAR"], "cases": 40},
    "components": {"indices": ["PAR"], "cases": 3, "components": True},
    "items": {"indices": ["PAR"], "cases": 3, "items": ["Left", "A long item " * 9]},
    "cases of two lines": {
        "indices": ["PAR"],
        "cases": ["Interview with A", "Interview with B", "Talking with C"],
    },
    "caries": {"protocol": "caries", "cases": 3, "duplicates": 2},
    "anthropometry": {"protocol": "anthropometry", "cases": 3},
    "rating scale": {"protocol": "rating-scale", "cases": 3},
}


def sheets(folder, trainees=NAMES, **asked):
    calib.new_session(folder, trainees=trainees, pdf=False, **asked)
    return (folder / "blank" / "score-sheets.html").read_text("utf-8")


def described(content):
    """Each page's text, and the tags and bookmarks with the pages that they point to."""
    with pikepdf.open(io.BytesIO(content)) as pdf:
        numbers = {page.objgen: number for number, page in enumerate(pdf.pages)}
        marked, headings = pikepdf.NumberTree(pdf.Root.StructTreeRoot.ParentTree), {}

        def tag(one, parent):
            if isinstance(one, int):
                assert (
                    marked[int(pdf.get_object(parent.Pg.objgen).StructParents)][one].objgen == parent.objgen
                )
                return one
            assert one.P.objgen == parent.objgen
            if "/ID" in one:
                assert str(one.ID) not in headings
                headings[str(one.ID)] = len(headings)
            under = [headings[str(name)] for name in one.get("/A", {}).get("/Headers", [])]
            return str(one.S), numbers[one.Pg.objgen], under, [tag(kid, one) for kid in one.K]

        [top] = pdf.Root.StructTreeRoot.K
        tags = [tag(one, top) for one in top.K]
        bookmarks = [(one.title, numbers[one.destination[0].objgen]) for one in pdf.open_outline().root]
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(content)], tags, bookmarks


def compare(html, monkeypatch):
    """Returns how many tables were laid out."""
    in_full = print_pdf(html.replace(" data-form", ""), "weasyprint").content
    asked, lay_out = [], weasy._laid_out
    monkeypatch.setattr(weasy, "_laid_out", lambda part: asked.append(part) or lay_out(part))
    copied = print_pdf(html, "weasyprint").content
    assert described(copied) == described(in_full)
    for pages in zip(pypdfium2.PdfDocument(copied), pypdfium2.PdfDocument(in_full), strict=True):
        assert ImageChops.difference(*(page.render().to_pil() for page in pages)).getbbox() is None
    return "".join(asked).count("<table")


@pytest.mark.parametrize("asked", SESSIONS.values(), ids=SESSIONS)
def test_one_trainees_sheets_are_laid_out_and_the_copies_are_as_if_all_were(tmp_path, monkeypatch, asked):
    html = sheets(tmp_path, **asked)
    assert compare(html, monkeypatch) == html.count("<table") / len(NAMES)


@pytest.mark.parametrize(
    "asked", [{"trainees": ["Ana", "Maria " * 20], "cases": 2}, {"cases": ["1", "Interview with B", "3"]}]
)
def test_where_a_name_or_case_takes_more_lines_every_sheet_is_laid_out(tmp_path, monkeypatch, asked):
    html = sheets(tmp_path, indices=["PAR"], **asked)
    assert compare(html, monkeypatch) > html.count("<table")


def test_a_name_in_another_typeface_stays_text(tmp_path):
    """Its line may be a little taller when laid out in full, so the pictures are not compared."""
    html = sheets(tmp_path, ["Ana", "דנה לוי"], cases=2)
    copied, in_full = (print_pdf(one, "weasyprint").content for one in (html, html.replace(" data-form", "")))
    assert described(copied) == described(in_full)
    assert set("דנה") < set(described(copied)[0][2])


def test_a_missing_letter_in_a_later_trainees_name_is_reported(tmp_path):
    html = sheets(tmp_path, ["Ana", "Bo \U000f0abc"], cases=2)
    assert print_pdf(html, "weasyprint").missing_letters == "\U000f0abc"
