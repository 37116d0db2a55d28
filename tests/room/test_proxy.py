"""Behind Caddy with HTTPS, on loopback, set up as docs/phones.md says."""

import http.client
import os
import re
import shutil
import socket
import ssl
import subprocess
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest

import calib
from calib.day.scoring.state import read_state
from tests.room.phones import Phone, room_session
from tests.sessions import rater, verdicts

MANUAL = (Path(__file__).parents[2] / "docs" / "phones.md").read_text("utf-8")
# So that it asks no authority for a certificate, changes no trust store, and listens nowhere else.
ON_LOOPBACK = "admin off\nlocal_certs\nskip_install_trust\nauto_https disable_redirects\n"


@pytest.mark.skipif(not shutil.which("caddy"), reason="Caddy is not installed")
def test_a_remote_rater_scores_through_a_proxy(folder, tmp_path):
    path = "/spring"
    with socket.create_server(("127.0.0.1", 0)) as free:
        outside = f"127.0.0.1:{free.getsockname()[1]}"
    room = calib.open_room(room_session(folder), port=0, public_url=f"https://{outside}{path}/")
    setup = re.search(r"```text\n(\{\n.*?)```", MANUAL, re.DOTALL)[1].replace("{\n", "{\n" + ON_LOOPBACK, 1)
    setup = setup.replace("scoring.example.org {", f"https://{outside} {{\nbind 127.0.0.1")
    (tmp_path / "Caddyfile").write_text(setup.replace(":8738", f":{read_state(folder).port}"))
    homes = dict.fromkeys(["HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"], str(tmp_path))
    with (tmp_path / "caddy.txt").open("w") as log:
        caddy = subprocess.Popen(["caddy", "run"], cwd=tmp_path, env=os.environ | homes, stderr=log)
    try:
        with room:
            link, phone = room.links["Ana"], None
            assert link.startswith(f"https://{outside}{path}/s/")
            deadline = time.monotonic() + 60
            while phone is None and caddy.poll() is None and time.monotonic() < deadline:
                time.sleep(0.1)
                with suppress(OSError):
                    trust = ssl.create_default_context(
                        cafile=tmp_path / "caddy/pki/authorities/local/root.crt"
                    )
                    phone = Phone(link, partial(http.client.HTTPSConnection, context=trust))
            assert phone, (tmp_path / "caddy.txt").read_text()
            style = re.search(r'stylesheet" href="([^"]*)', phone.page)[1]
            assert (style.startswith(path), phone.open(style).status) == (True, 200)
            phone.open().finish(rater())
        assert phone.open().status == 502
    finally:
        caddy.terminate()
        caddy.wait()
    assert verdicts(calib.check(folder))["Ana"] == "pass"
    assert phone.path not in (tmp_path / "caddy.txt").read_text()
