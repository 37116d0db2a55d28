"""Scoring on phones, on loopback: a full room saving at once, kills, and a verdict's way to the board."""

import http.client
import json
import random
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import numpy as np
import psutil
from playwright.sync_api import sync_playwright

from benchmarks.timing import Result, skipped
from calib.api.room import room_links
from tests.room.phones import Phone, room_session, served
from tests.room.test_safety import lost_to_kills
from tests.sessions import rater
from tests.web.serving import CHROMIUM, QUIET, Served

TRAINEES, SECONDS, KILLS = 200, 30, 25
HEADERS = {"Content-Type": "application/x-www-form-urlencoded", "Accept": "application/json"}


def measure() -> list[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        return [*load(Path(scratch, "load")), kills(Path(scratch, "kills")), board(Path(scratch, "board"))]


def load(folder: Path) -> Iterator[Result]:
    """Each trainee keeps a connection, and saves one case a second. Time counts from when a save was due."""
    room_session(folder, [f"Trainee {number}" for number in range(TRAINEES)])
    with served(folder, "--port", 0) as (process, links):
        first = Phone(next(iter(links.values())))
        keys = [first.controls.action.rpartition("/")[2]]
        keys += [first.press("Skip").controls.action.rpartition("/")[2] for _ in range(SECONDS - 1)]
        server, start = psutil.Process(process.pid), time.perf_counter() + 2

        def saves(number: int, link: str) -> list[float]:
            address, offset, times = urlsplit(link), random.Random(number).random(), []
            connection = http.client.HTTPConnection(address.netloc, timeout=120)
            for second, key in enumerate(keys):
                time.sleep(max((due := start + second + offset) - time.perf_counter(), 0))
                form = urlencode({"PAR||": (number + second) % 128, "stamp": f"phone:{second}"})
                connection.request("POST", f"{address.path}/case/{key}", form, HEADERS)
                assert json.load(connection.getresponse())["saved"]
                times.append(time.perf_counter() - due)
            return times

        before = sum(server.cpu_times()[:2])
        with ThreadPoolExecutor(TRAINEES) as pool:
            times = np.ravel(list(pool.map(saves, range(TRAINEES), links.values())))
        work = (sum(server.cpu_times()[:2]) - before) / times.size
    with served(folder) as (_, links):
        lost = 0
        for number, link in enumerate(links.values()):
            review = Phone(f"{link}/review").text
            lost += sum(
                f"Case {at + 1} PAR score: {(number + at) % 128} " not in review for at in range(SECONDS)
            )
    slow, job = float(np.percentile(times, 95)), f"{TRAINEES} trainees each save a score a second"
    yield Result(f"{job}: 95% of saves answer within", f"{1000 * slow:.0f} ms", "≤ 100 ms", slow <= 0.1)
    yield Result(
        "The server's processor time for each save", f"{1000 * work:.2f} ms", "≤ 2 ms", work <= 0.002
    )
    yield Result("Saves lost, after killing the server", f"{lost} of {times.size:,}", "0", lost == 0)


def kills(folder: Path) -> Result:
    lost, acknowledged = lost_to_kills(folder, KILLS)
    job = f"Acknowledged scores lost over {KILLS} kills at random points"
    return Result(job, f"{lost} of {acknowledged:,}", "0", lost == 0)


def board(root: Path) -> Result:
    job = "From the last of 30 hand-ins to its verdict on the board"
    if CHROMIUM is None:
        return skipped(job, "Chromium is not installed")
    folder = room_session(root / "spring", [f"Trainee {number}" for number in range(30)])
    with Served(root) as app, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET).new_page()
        page.goto(app.address)
        page.goto(f"{app.origin}/sessions/spring/phones")
        page.get_by_label("This computer only").check()
        page.get_by_role("button", name="Open scoring").click()
        page.get_by_text("Scoring is open").wait_for()
        *others, last = map(Phone, room_links(folder).values())
        for number, phone in enumerate(others):
            phone.finish(rater(number))
        last.score(rater(29))
        shown = "count => document.querySelectorAll('#board .badge').length == count"
        page.wait_for_function(shown, arg=29)
        start = time.perf_counter()
        last.press("Hand in")
        page.wait_for_function(shown, arg=30)
        taken = time.perf_counter() - start
    return Result(job, f"{taken:.2f} s", "≤ 1 s", taken <= 1)
