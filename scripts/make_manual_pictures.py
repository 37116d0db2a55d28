"""Remake the manual's pictures from the simulated examples: `python -m scripts.make_manual_pictures`.

It needs the tests' Chromium.
"""

import io
import os
import tempfile
from pathlib import Path

import pypdfium2
from PIL import Image, ImageOps
from playwright.sync_api import sync_playwright

import calib
from tests.web.pages import click, press
from tests.web.serving import CHROMIUM, QUIET, Served

DOCS = Path(__file__).parents[1] / "docs"
LAPTOP, PHONE = {"width": 1040, "height": 720}, {"width": 340, "height": 720}
BACKGROUND, MARGIN, COLOURS = "#dfe4ea", 6, 256
TRAINEES = ["Ana Silva", "Ben Okafor", "Chloé Roy", "Dev Rao"]


def save(name, *pictures):
    """Side by side, in few colours, which keeps the file small."""
    framed = [ImageOps.expand(one.convert("RGB"), MARGIN, BACKGROUND) for one in pictures]
    size = sum(one.width for one in framed), max(one.height for one in framed)
    whole, left = Image.new("RGB", size, BACKGROUND), 0
    for one in framed:
        whole.paste(one, (left, 0))
        left += one.width
    whole.quantize(COLOURS, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(
        DOCS / name, optimize=True
    )


def shot(part, **options):
    return Image.open(io.BytesIO(part.screenshot(**options)))


def seen(page, height=LAPTOP["height"]):
    page.mouse.move(0, 0)
    page.wait_for_load_state()
    return shot(page, full_page=True, clip={"x": 0, "y": 0, **page.viewport_size, "height": height})


def printed(pdf, number=1):
    return pypdfium2.PdfDocument(pdf)[number - 1].render().to_pil()


def documents(day):
    output = calib.demo(day).folder
    save(
        "reports.png",
        printed(output / "Hugo-Almeida" / "Hugo-Almeida-report.pdf"),
        printed(output / "Amara-Okafor" / "Amara-Okafor-certificate.pdf"),
        printed(output / "session-report.pdf", 2),
    )


def a_day(page, served):
    click(page, "Start a session")
    page.get_by_label("Title").fill("Spring course")
    page.get_by_label("Date").fill("2027-03-12")
    page.get_by_label("Trainer", exact=True).fill("Course lead")
    rule = page.get_by_role("group", name="PAR", exact=True)
    rule.locator(".live svg").wait_for()
    save("pictures/rule.png", shot(rule))
    page.get_by_role("checkbox", name="ICON").uncheck()
    page.get_by_label("Trainees", exact=True).fill("\n".join(TRAINEES))
    press(page, "Start the session")
    save("pictures/get-ready.png", seen(page, 930))

    page.goto(f"{served.origin}/sessions/demo/")
    save("web-app.png", seen(page, 970))
    click(page, "Sheets")
    click(page, "scores.xlsx")
    save("pictures/sheet.png", seen(page, 860))

    page.goto(f"{served.origin}/sessions/own-sheets/")
    click(page, "Findings")
    click(page, "Swapped: Ben Whitlock")
    save("pictures/finding.png", seen(page, 900))


def phones(browser, page, served):
    """On this computer alone. The first trainee is part-way through, and the second has just begun."""
    folder = served.root / "phones"
    calib.new_like(folder, served.root / "demo", trainees=TRAINEES, pdf=False)
    page.goto(f"{served.origin}/sessions/phones/")
    click(page, "Phones")
    page.get_by_label("This computer only").check()
    page.get_by_text("More options").click()
    page.get_by_label("Port").fill("0")
    press(page, "Open scoring")
    page.get_by_text("Scoring is open").wait_for()
    links, phone = calib.room_links(folder), browser.new_page(viewport=PHONE)
    for name, scores in zip(TRAINEES, [(24, 8, 31, 17, 40, 12, 22), (19, 35)], strict=False):
        phone.goto(links[name])
        for score in scores:
            heading = phone.get_by_role("heading", level=1).inner_text()
            phone.get_by_label("PAR score").fill(str(score))
            phone.get_by_label("ICON score").fill(str(2 * score + 3))
            phone.keyboard.press("Enter")
            phone.get_by_role("heading", name=heading, exact=True).wait_for(state="detached")
        phone.wait_for_load_state("networkidle")
    phone.get_by_label("PAR score").fill("27")
    page.reload()
    save("pictures/phones.png", seen(page), seen(phone))


def main():
    (DOCS / "pictures").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        os.environ["CALIB_HOME"] = str(Path(scratch, "home"))
        root = Path(scratch, "sessions")
        documents(root / "demo")
        calib.copy_example(root / "own-sheets", "own-sheets")
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        with Served(root) as served:
            page = browser.new_page(viewport=LAPTOP)
            page.set_default_timeout(90_000)
            page.goto(served.address)
            a_day(page, served)
            phones(browser, page, served)


if __name__ == "__main__":
    main()
