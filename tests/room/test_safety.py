"""What a phone can learn, how much it may send, and what a crash can lose."""

import http.client
import random
import re
import threading
import time
from contextlib import suppress
from types import SimpleNamespace

import psutil

import calib
from calib.day.scoring.journal import Journal
from calib.errors import InputError
from calib.room import limits
from tests.room.phones import Phone, room_session, served
from tests.sessions import STANDARD, rater

FORM = {"Content-Type": "application/x-www-form-urlencoded"}


def test_a_test_looks_the_same_whatever_the_standard_and_the_others_scores(tmp_path):
    def all_that_ana_sees(name, standard, others):
        tabs = {"PAR": [["Case", "Standard"], *enumerate(standard.tolist(), 1)]}
        notes = f'[index.PAR.notes]\n1 = "{name}"'
        with calib.open_room(room_session(tmp_path / name, ["Ana", name], notes, tabs), port=0) as room:
            Phone(room.links[name]).finish(others)
            phone = Phone(room.links["Ana"])
            phone.open(f"{phone.controls.action}/nearby").open().finish(rater())
            for path in ("/report.html", "/certificate.pdf", "/case/1/0", "/review"):
                phone.open(phone.path + path)
        own = f'{phone.path}|Date: .*|data-who="\\w+"|name="version" value="\\w+"'
        return [re.sub(own, "", page) for page in phone.seen]

    assert all_that_ana_sees("Ben", STANDARD, rater(1)) == all_that_ana_sees("Cy", 70 - STANDARD, rater(2))


def test_only_a_link_opens_anything_and_it_is_never_passed_on(opened):
    phone = Phone(opened()["Ana"])
    assert (phone.headers["Referrer-Policy"], phone.headers["Cache-Control"]) == ("no-referrer", "no-store")
    for path in (
        "/",
        "/s/",
        phone.path[:-1],
        "/s/%ff",
        "/sessions/spring/",
        "/static/../screen.html",
        "/register",
    ):
        assert (phone.open(path).status, "Ana" in phone.text) == (404, False), path


def test_a_failure_quotes_neither_the_session_nor_the_link(opened, monkeypatch, caplog):
    def fail(*_):
        raise InputError("The standard is 47.")

    phone = Phone(opened()["Ana"])
    monkeypatch.setattr("calib.day.scoring.sitting.write_sheet", fail)
    phone.press("Review", {"PAR score": "3"}).press("Hand in")
    assert (phone.status, "47" in phone.text) == (500, False)
    assert "The standard is 47" in caplog.text
    assert phone.path not in caplog.text


def test_limits_of_size_and_rate(opened, monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 0)
    monkeypatch.setattr(limits, "time", clock)
    links = opened()
    ana, ben = Phone(links["Ana"]), Phone(links["Ben"])
    assert "The limit is 64 kB" in ben.open(ben.controls.action, {"PAR||": "1" * 64_000}).text
    assert ben.status == 413
    assert ben.open(Cookie="a" * 16_000).status == 431
    assert [ana.open(f"{ana.path}/case/none").status for _ in range(150)] == [200] * 149 + [429]
    assert "Wait a few seconds" in ana.text
    assert [ben.open("/s/unknown").status for _ in range(31)] == [404] * 30 + [429]
    assert ben.open().status == 200
    clock.monotonic = lambda: 1
    assert [ana.open().status for _ in range(21)] == [200] * 20 + [429]


def test_a_line_cut_short_at_any_byte_spoils_no_other(tmp_path):
    (tmp_path / ".room").mkdir()
    journal = Journal(tmp_path, "key")
    journal.add(screen="a", values={"box": "1"})
    kept = journal.path.stat().st_size
    journal.add(screen="a", values={"box": "22"})
    whole = journal.path.read_bytes()
    for end in range(kept, len(whole) - 1):
        journal.path.write_bytes(whole[:end])
        Journal(tmp_path, "key").add(screen="b", values={"box": "3"})
        assert Journal(tmp_path, "key").refresh().values == {"a": {"box": "1"}, "b": {"box": "3"}}


def test_every_acknowledged_score_outlives_a_kill(folder):
    lost, acknowledged = lost_to_kills(folder, 2)
    assert (lost, acknowledged >= 2) == (0, True)
    assert "/s/" not in (folder.parent / "window.txt").read_text()


def lost_to_kills(folder, kills):
    """How many scores were lost, and how many acknowledged. One that was under way may be there or not."""
    room_session(folder, [f"Trainee {number}" for number in range(4)])
    chance, possible, acknowledged, earlier, lost = random.Random(0), {}, [], None, 0

    def save_until_killed(phone, name, begun):
        with suppress(OSError, http.client.HTTPException):
            while True:
                address, value = phone.controls.action, str(chance.randrange(12800) / 100).removesuffix(".0")
                possible.setdefault((name, address), {""}).add(value)
                phone.connection.request("POST", address, f"PAR||={value}&go=skip", FORM)
                reply = phone.connection.getresponse()
                if reply.status != 303:
                    return
                possible[name, address] = {value}
                acknowledged.append(value)
                begun.set()
                reply.read()
                if not phone.open(reply.headers["Location"]).case:
                    phone.follow(f"Case {chance.randint(1, 30)}")

    for turn in range(kills + 1):
        with served(folder, *["--port", 0] * (turn == 0)) as (process, links):
            assert links == (earlier or links)
            listening = [
                one for one in psutil.Process(process.pid).net_connections() if one.status == "LISTEN"
            ]
            assert [one.laddr.ip for one in listening] == ["127.0.0.1"]
            earlier, phones = links, {name: Phone(link) for name, link in links.items()}
            for (name, address), values in possible.items():
                lost += phones[name].open(address).value("PAR score") not in values
            if turn == kills:
                break
            begun = threading.Event()
            threads = [
                threading.Thread(target=save_until_killed, args=(phone, name, begun))
                for name, phone in phones.items()
            ]
            for thread in threads:
                thread.start()
            assert begun.wait(60)
            time.sleep(chance.uniform(0, 0.3))
            process.kill()
            for thread in threads:
                thread.join()
    return lost, len(acknowledged)
