"""Simulated rooms, and a phone that knows only links, labels and buttons."""

import html
import http.client
import json
import re
import subprocess
import sys
from contextlib import contextmanager
from html.parser import HTMLParser
from urllib.parse import urlencode, urlsplit

from calib.sheets.writing import workbook_bytes
from tests.sessions import STANDARD

SETTINGS = 'title = "Spring"\ndate = 2027-03-12\ntrainer = "Course lead"\nroster = "roster.csv"\n'


def room_session(folder, names=("Ana", "Ben", "Cy"), settings="", tabs=None):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "session.toml").write_text(SETTINGS + settings, encoding="utf-8")
    (folder / "roster.csv").write_text("\n".join(["Name", *names]), encoding="utf-8")
    tabs = tabs or {"PAR": [["Case", "Standard"], *enumerate(STANDARD.tolist(), 1)]}
    (folder / "standard.xlsx").write_bytes(workbook_bytes(tabs))
    return folder


@contextmanager
def served(folder, *options):
    """`calib room` in a process of its own, and its links."""
    command = [sys.executable, "-m", "calib", "room", str(folder), "--json", *map(str, options)]
    with (folder.parent / "window.txt").open("a") as errors:
        process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True)
    try:
        yield process, json.loads(process.stdout.readline())["links"]
    finally:
        process.kill()
        process.communicate()


class _Controls(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.action, self.inputs, self.named, self.open = None, [], [], None
        self.feed(page)

    def handle_starttag(self, tag, pairs):
        if tag == "form":
            self.action = dict(pairs)["action"]
        elif tag == "input":
            self.inputs.append(dict(pairs))
        elif tag in ("label", "legend", "button", "a"):
            self.named.append(opened := {"tag": tag, "text": "", "at": len(self.inputs), **dict(pairs)})
            self.open = opened

    def handle_data(self, data):
        if self.open:
            self.open["text"] += data.strip()

    def handle_endtag(self, tag):
        self.open = None

    def find(self, text, *tags):
        return next((one for one in self.named if one["tag"] in tags and one["text"] == text), None)

    def field(self, label):
        found = self.find(label, "label", "legend")
        return next(one for one in self.inputs[found["at"] :] if one.get("id") == found.get("for"))


class Phone:
    def __init__(self, link, connect=http.client.HTTPConnection):
        self.link, self.path, self.seen = link, urlsplit(link).path, []
        self.connection = connect(urlsplit(link).netloc, timeout=60)
        self.open()

    def open(self, path=None, form=None, **headers):
        if form is not None:
            headers["Content-Type"] = "application/x-www-form-urlencoded"
        method, body = ("GET", None) if form is None else ("POST", urlencode(form))
        self.connection.request(method, path or self.path, body, headers)
        reply = self.connection.getresponse()
        self.status, self.headers, self.content = reply.status, reply.headers, reply.read()
        self.connection.close()
        self.page = self.content.decode(errors="replace")
        self.seen.append(f"{self.headers}{self.page}")
        return self.open(self.headers["Location"]) if self.status == 303 else self

    @property
    def controls(self):
        return _Controls(self.page)

    @property
    def text(self):
        return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", self.page)).split())

    @property
    def case(self):
        found = re.search(r"<h1[^>]*>Case (\d+)", self.page)
        return found and int(found[1])

    def value(self, label):
        return self.controls.field(label)["value"]

    def press(self, button, entries=()):
        controls = self.controls
        sent = (one for one in controls.inputs if one["type"] != "radio" or "checked" in one)
        form = {one["name"]: one["value"] for one in sent}
        form |= {controls.field(label)["name"]: value for label, value in dict(entries).items()}
        pressed = controls.find(button, "button")
        return self.open(
            controls.action, form | ({pressed["name"]: pressed["value"]} if "name" in pressed else {})
        )

    def follow(self, link):
        return self.open(self.controls.find(link, "a")["href"])

    def score(self, scores, most=None):
        """Each case's PAR, until no more is offered. Returns the cases in the order in which they came."""
        order = []
        while self.case and len(order) != most:
            order.append(self.case)
            self.press("Save and next", {"PAR score": f"{scores[self.case - 1]:g}"})
            assert self.status == 200, self.text
        return order

    def finish(self, scores):
        order = self.score(scores)
        assert "You have handed in" in self.press("Hand in").text
        return order
