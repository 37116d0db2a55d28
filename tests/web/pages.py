"""Reading the app's pages and sending its forms with Flask's client or in a browser."""

import html
import io
import re
import time
from html.parser import HTMLParser

from playwright.sync_api import expect

from calib.web.app import create_app
from calib.web.passes import Passes
from tests.sessions import SIGNED, STANDARD, par_session, rater

TOKEN, BYTES = "test-token", "application/octet-stream"
UNSENT = ("file", "checkbox", "radio")
SETTINGS = 'title = "Spring"\ndate = 2027-03-12\ntrainer = "Course lead"\n'


def plain_app(root, key=None):
    """With its pages at the top, and not under a secret path."""
    return create_app(root, Passes(TOKEN, "", print), key)


def swapped(scores):
    low, high = STANDARD.argmin(), STANDARD.argmax()
    scores[low], scores[high] = scores[high], scores[low]
    return scores


def spring(root):
    """Ana passes, Ben fails, and Cy is held by two swapped cases."""
    return par_session(
        root / "spring", {"Ana": rater(0), "Ben": rater(1, 12), "Cy": swapped(rater(2))}, SETTINGS
    )


def text(response):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", response.text)).split())


def file(name, content):
    return io.BytesIO(content), name


class _Forms(HTMLParser):
    def __init__(self):
        super().__init__()
        self.forms, self.open = [], None

    def handle_starttag(self, tag, pairs):
        attributes = dict(pairs)
        if tag == "form":
            self.forms.append({"action": attributes.get("action")})
        elif tag in ("select", "textarea"):
            self.open = tag, attributes["name"]
        elif tag == "option" and self.open:
            if "selected" in attributes or self.open[1] not in self.forms[-1]:
                self.forms[-1][self.open[1]] = attributes["value"]
        elif tag == "input" and ("checked" in attributes or attributes.get("type") not in UNSENT):
            self.forms[-1][attributes["name"]] = attributes.get("value", "on")

    def handle_data(self, data):
        if self.open and self.open[0] == "textarea":
            self.forms[-1][self.open[1]] = data.removeprefix("\n")

    def handle_endtag(self, tag):
        if tag in ("select", "textarea"):
            self.open = None


def form(response, name):
    """The fields of the form whose name starts so, as they are filled in."""
    parser = _Forms()
    parser.feed(response.text)
    return next(one for one in parser.forms if one.get("form", "").startswith(name))


def send(client, page, name, changes=(), /, **more):
    """Send a form, and confirm the change if the app asks."""
    response = propose(client, page, name, changes, **more)
    return propose(client, response, "confirm", SIGNED) if 'name="proposal"' in response.text else response


def propose(client, page, name, changes=(), /, **more):
    """`page` is an address, or a page that was opened earlier."""
    page = client.get(page) if isinstance(page, str) else page
    fields = form(page, name) | dict(changes) | more
    address = fields.pop("action") or page.request.full_path
    return client.post(
        address, data={k: v for k, v in fields.items() if v is not None}, follow_redirects=True
    )


def at_fault(response):
    """The names of the fields that are marked."""
    marked = re.findall(r'<(?:input|select|textarea)[^>]*aria-invalid="true"[^>]*>', response.text)
    return [html.unescape(re.search(r'name="([^"]*)"', tag)[1]) for tag in marked]


def finished(client, address):
    for _ in range(1200):
        if "data-poll" not in (response := client.get(address)).text:
            return response
        time.sleep(0.1)
    raise TimeoutError(address)


def click(page, name, role="link"):
    page.get_by_role(role, name=name).first.click()


def press(page, name):
    click(page, name, "button")


def dropped(page, selector, files):
    """Drop files, given as names and bytes, on the element."""
    page.wait_for_load_state()
    transfer = page.evaluate_handle(
        """files => {
            const transfer = new DataTransfer();
            for (const [name, bytes] of files) transfer.items.add(new File([new Uint8Array(bytes)], name));
            return transfer;
        }""",
        [[name, list(content)] for name, content in files.items()],
    )
    for event in ("dragover", "drop"):
        page.dispatch_event(selector, event, {"dataTransfer": transfer})


def take_back(page, served):
    """As the trainer does, after an expert or a test-taker."""
    page.get_by_label("Code").fill(served.window().split()[-1])
    press(page, "Open my pages")


def downloaded(page, name):
    expect(page.get_by_role("link", name=name).first).to_be_visible()
    with page.expect_download() as download:
        click(page, name)
    name, path = download.value.suggested_filename, download.value.path()
    if not path.exists():  # Firefox keeps the file's own name
        path = path.with_name(name)
    return {"name": name, "mimeType": BYTES, "buffer": path.read_bytes()}
