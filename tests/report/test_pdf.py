import io
import re

import pikepdf
import pytest
from PIL import Image
from pypdf import PdfReader

import calib
from calib.day.documents.pages import Documents
from calib.report import pdf
from calib.report.charts import Axis, Chart
from calib.report.pages import environment, report_page
from calib.report.pdf import CHOICE, ENGINES, print_pdf
from tests.sessions import rater, sheet, write_session


@pytest.fixture(autouse=True, params=ENGINES)
def engine(request, monkeypatch):
    monkeypatch.setenv(CHOICE, request.param)


def pages(html):
    return PdfReader(io.BytesIO(print_pdf(html).content)).pages


@pytest.mark.parametrize("logo", [False, True])
@pytest.mark.parametrize("indices", [2, 3, 5, 7])
def test_a_certificate_is_one_page_with_nothing_under_its_footer(tmp_path, indices, logo):
    name = "María de los Ángeles Fernández-Villaverde y Álvarez de Toledo-Featherstonehaugh"
    tabs = {f"Measure {'ABCDEFG'[n]}": sheet({name: rater(n)}) for n in range(indices)}
    rules = "".join(
        f'[index."{tab}"]\ntitle = "A long title"\ntolerance = 12\nmax_bias = 4\nmax_rms = 5\n'
        for tab in tabs
    )
    if logo:
        (tmp_path / "logo.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="99" height="99"/>')
        rules = f'logo = "logo.svg"\nissuer = "A school"\n{rules}'
    assessment = calib.check(
        write_session(tmp_path, tabs, f'title = "{"Long " * 20}"\nvalid_months = 6\n{rules}')
    )
    [page] = pages(Documents(assessment).certificate(assessment.trainees[0]))
    heights = {}
    page.extract_text(
        visitor_text=lambda text, cm, tm, *_: heights.setdefault(text.strip(), []).append(
            tm[5] * cm[3] + cm[5]
        )
    )
    lowest_rule = min(
        height
        for text, found in heights.items()
        if "5 points" in text or "at most 5" in text
        for height in found
    )
    assert lowest_rule > heights["Date of assessment"][0] + 30
    assert "Valid until (6 months)" in heights


def test_a_letter_that_no_font_has_is_reported():
    printed = print_pdf("<p>Ana \U000f0abc</p>")
    assert printed.missing_letters == "\U000f0abc"
    assert "empty boxes" in printed.problem("Ana-certificate.pdf")
    assert print_pdf("<p>Zoë Łukasz Ψ Ж</p>").problem("x") is None


def test_a_right_to_left_name_in_a_chart_is_set_as_a_word():
    name = "אבג"
    chart = Chart("Names", Axis(), Axis(categories=[name]), [])
    parts = environment().get_template("parts.html").module
    [page] = pages(report_page("Chart", parts.chart(chart)))
    pieces = []
    page.extract_text(visitor_text=lambda text, *_: pieces.append(text.strip()))
    assert sorted(name) in [sorted(piece) for piece in pieces]
    assert sum(piece.count(name[0]) for piece in pieces) == 1


def test_a_pdf_has_an_identifier_that_follows_its_content():
    ana, again, ben = (
        list(pikepdf.open(io.BytesIO(print_pdf(f"<p>{name}</p>").content), attempt_recovery=False).trailer.ID)
        for name in ("Ana", "Ana", "Ben")
    )
    assert len(ana) == 2 and ana[1] != ben[1] and ana == again


def test_a_page_can_read_no_file(tmp_path):
    (tmp_path / "secret.css").write_text("p::after { content: 'secret' }")
    [page] = pages(f'<link rel="stylesheet" href="{(tmp_path / "secret.css").as_uri()}"><p>open</p>')
    assert page.extract_text() == "open"
    [page] = pages(f'<style>@import "{(tmp_path / "secret.css").as_uri()}";</style></head><p>open</p>')
    assert page.extract_text() == "open"


def test_pages_ask_for_nothing_outside_themselves(tmp_path):
    done = calib.run(write_session(tmp_path, {"PAR": sheet({"Ana": rater(0)})}), pdf=False)
    for page in done.folder.rglob("*.html"):
        assert not re.findall(r'(?:src|href)="(?!#|data:)|url\(|@import|\bnan\b', page.read_text("utf-8"))


def test_a_printers_logo_becomes_a_small_rgb_picture_and_a_broken_one_is_refused(tmp_path):
    write_session(tmp_path, {"PAR": sheet({"Ana": rater(0)})}, 'logo = "logo.jpg"')
    picture = Image.new("CMYK", (900, 900), (255, 0, 0, 0))
    picture.paste((0, 0, 0, 255), (450, 450, 900, 900))
    picture.save(tmp_path / "logo.jpg")
    assessment = calib.check(tmp_path)
    [page] = pages(Documents(assessment).certificate(assessment.trainees[0]))
    [logo] = page.images
    assert (logo.image.size, logo.image.getpixel((9, 9))[:3]) == ((300, 300), (0, 255, 255))
    (tmp_path / "logo.jpg").write_text("not a picture")
    with pytest.raises(calib.InputError, match="logo cannot be read"):
        calib.run(tmp_path, pdf=False)


def test_a_name_in_the_footer_stays_text():
    name = 'A "b" \\ } </style> string(document)'
    [page] = pages(report_page(name, ""))
    assert page.extract_text().count("</style> string(document)") == 2


def test_without_pango_plutoprint_steps_in(monkeypatch):
    monkeypatch.delenv(CHOICE)
    assert b"/StructTreeRoot" in pikepdf.open(io.BytesIO(print_pdf("<p>Ana</p>").content)).Root.unparse(True)
    loaded = pdf._loaded
    monkeypatch.setattr(pdf, "_loaded", lambda engine: None if engine == "weasyprint" else loaded(engine))
    assert [page.extract_text().strip() for page in pages("<p>Ana</p>")] == ["Ana"]
    with pytest.raises(calib.InputError, match="Pango"):
        print_pdf("<p>Ana</p>", "weasyprint")
