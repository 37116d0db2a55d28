"""The slips are cut apart, and each link must stay with its own name."""

import io

import pytest
from pypdf import PdfReader

from calib.day.scoring.slips import slips_page
from calib.report.pdf import ENGINES, print_pdf

CODE_HEIGHT = 42 / 25.4 * 72


@pytest.mark.parametrize("engine", ENGINES)
def test_every_slip_has_room_for_its_code(engine):
    links = {f"Person{n}": f"http://192.0.2.7:8738/s/{n:032}" for n in range(7)}
    pages = PdfReader(io.BytesIO(print_pdf(slips_page("Day", links), engine).content)).pages
    places = []

    def note(text, cm, tm, *_):
        if text.startswith("Person"):
            places.append((round(tm[4] * cm[0] + cm[4]), tm[5] * cm[3] + cm[5]))

    texts = [page.extract_text(visitor_text=note) for page in pages]
    assert len(places) == len(links)
    assert len({left for left, _ in places}) == 1
    assert places[0][1] - places[1][1] > CODE_HEIGHT
    assert all((name in text) == (link in text) for name, link in links.items() for text in texts)
