"""Use dist/calib-windows.zip under Wine, as a trainer would. Build it first, then run

    python -m pytest scripts/windows/check.py

It needs Debian's wine, wine64 and binutils-mingw-w64-x86-64.
"""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from urllib.parse import urlencode, urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest
from pypdf import PdfReader

from scripts.windows.build import ZIP
from scripts.windows.wine import PATIENCE, windows_with
from tests.room.phones import Phone, room_session
from tests.sessions import rater
from tests.web.pages import form

SIGNED = ("--by", "Zoë Núñez", "--reason", "Checked on paper")
HOLDING = """
import threading
from pathlib import Path
from calib import files

for change in (
    lambda: files.write_whole(Path("held"), "new"),
    lambda: files.move(Path("held"), Path("moved")),
    lambda: files.remove(Path("held")),
):
    scanner = open("held", "w")
    try:
        Path("held").unlink()
    except PermissionError:
        print("refused")
    threading.Timer(1, scanner.close).start()
    change()
"""


@pytest.fixture(scope="module")
def windows(tmp_path_factory):
    with windows_with(ZIP, tmp_path_factory.mktemp("wine") / "prefix") as windows:
        yield windows


@pytest.fixture
def on_linux(windows, tmp_path):
    def calib(*arguments):
        command, environment = [sys.executable, "-m", "calib", *arguments], {"CALIB_HOME": str(tmp_path)}
        options = {"cwd": windows.home, "env": os.environ | environment, "timeout": PATIENCE}
        return subprocess.run(command, stdout=subprocess.PIPE, check=True, **options)

    return calib


def until(found):
    deadline = time.monotonic() + PATIENCE
    while not (result := found()):
        assert time.monotonic() < deadline, "It took too long"
        time.sleep(0.5)
    return result


def verdicts(done):
    return {one["name"]: one["verdict"] for one in json.loads(done.stdout)["trainees"]}


class Browser:
    def __init__(self, address):
        self.opener, self.address = build_opener(ProxyHandler({}), HTTPCookieProcessor()), address
        self.open(address)
        self.home = self.address

    def open(self, address="", fields=None):
        body = urlencode(fields).encode() if fields else None
        with self.opener.open(urljoin(self.address, address), body, PATIENCE) as reply:
            self.address, self.text = reply.url, reply.read().decode()
        return self.text

    def send(self, name, **changes):
        fields = form(SimpleNamespace(text=self.text), name) | changes
        return self.open(fields.pop("action") or "", fields)


def test_a_day_is_run_corrected_and_sealed_and_linux_verifies_it(windows, on_linux):
    assert "Fontconfig" not in windows.calib("demo", "día 1").stderr
    [certificate] = windows.home.glob("día 1/output/Elif*/*certificate.pdf")
    assert "Elif Yıldız" in PdfReader(certificate).pages[0].extract_text()

    score = "--trainee", "Amara Okafor", "--index", "PAR", "--case", "4", "--score", ""
    before = verdicts(on_linux("check", "día 1", "--json"))
    windows.calib("amend", "día 1", *score, *SIGNED)
    corrected = verdicts(windows.calib("run", "día 1", "--json"))
    assert (before["Amara Okafor"], corrected["Amara Okafor"]) == ("pass", "incomplete")
    assert corrected == verdicts(on_linux("check", "día 1", "--json"))

    windows.calib("seal", "día 1", "--out", "windows.zip")
    windows.calib("key", "--out", "windows.pub")
    windows.calib("verify", "windows.zip", "--signer", "windows.pub")
    on_linux("verify", "windows.zip", "--signer", "windows.pub")


def test_an_archive_from_linux_verifies(windows, on_linux):
    on_linux("demo", "linux", "--no-pdf")
    on_linux("seal", "linux", "--out", "linux.zip")
    on_linux("key", "--out", "linux.pub")
    windows.calib("verify", "linux.zip", "--signer", "linux.pub")


def test_a_file_that_is_held_open_is_waited_for(windows):
    assert windows.python(HOLDING).split() == ["refused"] * 3
    assert {"held", "moved"} & {file.name for file in windows.home.iterdir()} == {"moved"}


def test_a_trainee_scores_in_the_room(windows, on_linux):
    room_session(windows.home / "room", ["Zoë", "Ben"])
    room = windows.start("calib.cmd", "room", "room", "--port", "0", "--json")
    links = json.loads(ThreadPoolExecutor().submit(room.stdout.readline).result(PATIENCE))["links"]
    Phone(links["Zoë"]).finish(rater(0))
    windows.calib("room", "room", "--close")
    assert "The room is closed" in room.communicate(timeout=PATIENCE)[1]
    assert verdicts(on_linux("check", "room", "--json")) == {"Zoë": "pass", "Ben": "incomplete"}


def test_bid_writes_its_report_and_draws(windows, on_linux):
    on_linux("demo", "study", "--example", "instrument")
    tables = "study/responses.csv", "--experts", "study/experts.csv"
    windows.calib("bid", *tables, "--draws", "draws.nc", "--out", "bid")
    assert (windows.home / "draws.nc").read_bytes().startswith(b"\x89HDF")
    [report] = windows.home.glob("bid/*.pdf")
    assert "Reliability: 0." in PdfReader(report).pages[0].extract_text()


def test_a_double_click_opens_the_app_whose_jobs_run_and_can_be_cancelled(windows):
    windows.start("Start calib.cmd")
    opened = windows.drive / "opened.txt"
    browser = Browser(until(lambda: opened.exists() and opened.read_text().strip('" \n')))
    assert "\\Documents\\calib sessions" in browser.text

    browser.open(f"{browser.home}analyses/new/irt?responses=simulated+item-bank/responses.csv")
    browser.send("ask", classes="1-4")
    until(lambda: '<progress id="progress" max=' in browser.open())
    assert "This was cancelled" in browser.send("cancel")
    cancelled = browser.address

    browser.open(f"{browser.home}analyses/new/agree?source=simulated+par-icon-day/scores.xlsx&index=PAR")
    browser.send("ask")
    until(lambda: "data-poll" not in browser.open())
    assert "Report (PDF)" in browser.text
    assert "This was cancelled" in browser.open(cancelled)

    browser.open(browser.home)
    browser.send("demo")
    until(lambda: "All the certificates" in browser.open())
    browser.open("settings")
    assert "Before you save" in browser.send("details", hours="6")
    assert "The change is logged" in browser.send("confirm", reason="The college asks for them")


def test_the_window_stays_open_after_a_crash(windows):
    script = windows.program / "python" / "start_calib.py"
    real = script.read_bytes()
    script.write_text("import os; os._exit(-1073741819)")  # Windows' status for an access violation
    try:
        assert "any key" in windows.start("Start calib.cmd").communicate("\n", PATIENCE)[0]
    finally:
        script.write_bytes(real)


@pytest.mark.parametrize("example", ["caries", "anthropometry", "rating-scale"])
def test_another_profession_gets_the_verdicts_that_linux_gives(windows, on_linux, example):
    windows.calib("demo", example, "--example", example)
    assert (windows.home / example / "output" / "session-report.pdf").exists()
    results = json.loads((windows.home / example / "output" / "results.json").read_text("utf-8"))
    found = {one["name"]: one["verdict"] for one in results["trainees"]}
    assert found == verdicts(on_linux("check", example, "--json"))


def test_a_lead_starts_the_next_course_and_looks_over_the_programme(windows):
    windows.calib("demo", "años", "--example", "programme")
    windows.calib("new", "años/next", "--like", "años/2027-10", "--trainee", "Zoë Núñez")
    assert (windows.home / "años" / "next" / "blank" / "score-sheets.pdf").exists()
    report = json.loads(windows.calib("programme", "años", "--json", "--out", "report").stdout)
    assert [(one["setting"], one["old"], one["new"]) for one in report["changes"]] == [("tolerance", 12, 14)]
