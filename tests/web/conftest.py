import os
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from calib.web import guard, views
from tests.web.pages import TOKEN, plain_app
from tests.web.serving import CHROMIUM, QUIET, Served

LAPTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 800}
# Firefox would open each PDF that it downloads in a tab of its own.
KEEP_FOCUS = {
    "pdfjs.disabled": True,
    "browser.download.alwaysOpenPanel": False,
    "focusmanager.testmode": True,
}
PATIENCE = 90_000  # milliseconds
expect.set_options(timeout=PATIENCE)


@pytest.fixture
def root(tmp_path):
    (tmp_path / "sessions").mkdir()
    return tmp_path / "sessions"


@pytest.fixture
def app(root, monkeypatch):
    """It makes no documents by itself, so that a test decides when they are out of date.

    It is never handed over, so that one client can play both the trainer and a guest.
    """
    monkeypatch.setattr(guard, "GUEST_PAGES", ())
    monkeypatch.setattr(views, "start_documents", lambda: None)
    app = plain_app(root)
    app.testing = True
    yield app
    app.extensions["calib"].jobs.close()


@pytest.fixture
def client(app):
    client = app.test_client()
    client.get(f"/?token={TOKEN}")
    return client


@pytest.fixture
def served(root):
    with Served(root) as served:
        yield served


@pytest.fixture(scope="module")
def browser():
    """With CALIB_FIREFOX naming a stock Firefox, it is that, driven over WebDriver BiDi."""
    firefox = os.environ.get("CALIB_FIREFOX")
    if not (firefox or CHROMIUM):
        pytest.skip("Chromium is not installed; `python scripts/start.py test` installs it")
    with sync_playwright() as playwright:
        if firefox:
            yield playwright.firefox.launch(
                executable_path=firefox, channel="moz-firefox", firefox_user_prefs=KEEP_FOCUS
            )
        else:
            yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def page(browser, served):
    """Fails the test on a script's error, a breach of the content policy, or a request to anywhere else."""
    faults = []
    with browser.new_context(viewport=LAPTOP) as context:
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        context.on("request", lambda sent: sent.url.startswith(served.host) or faults.append(sent.url))
        context.on("response", lambda reply: reply.status >= 500 and faults.append(reply.url))
        page = context.new_page()
        page.goto(served.address)
        yield page
    assert faults == []


@pytest.fixture
def look(page):
    """Run axe-core, and see that the page fits a phone. CALIB_SCREENSHOTS names a folder for pictures."""
    axe, pictures = Axe(), os.environ.get("CALIB_SCREENSHOTS")

    def look(name):
        page.wait_for_load_state()
        for size in (PHONE, LAPTOP):
            page.set_viewport_size(size)
            if pictures:
                page.screenshot(path=Path(pictures, f"{name}-{size['width']}.png"), full_page=True)
            assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], name
        if page.context.browser.browser_type.name == "firefox":  # axe would only find the same again
            return
        found = axe.run(page, options={"resultTypes": ["violations"], "iframes": False}).response[
            "violations"
        ]
        serious = [one for one in found if one["impact"] in ("serious", "critical")]
        assert [(one["id"], one["nodes"][0]["html"]) for one in serious] == [], name

    return look
