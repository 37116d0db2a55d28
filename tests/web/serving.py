"""The real server and a real browser, for the tests and the benchmark."""

import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from calib.web.passes import secret_path

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


@dataclass
class Served:
    """`calib serve`, as a user starts it."""

    root: Path
    port: int = 0

    def start(self):
        command = [sys.executable, "-m", "calib", "serve", self.root, "--no-browser", f"--port={self.port}"]
        self.errors = self.root.with_name("window.txt")
        with self.errors.open("w") as errors:
            self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True)
        self.address = self.process.stdout.readline().strip()
        self.host = self.address.partition("/?")[0]
        self.port = int(self.host.rpartition(":")[2])
        self.origin = self.host + secret_path()  # where the pages' addresses begin

    def window(self):
        return self.errors.read_text(errors="replace")

    def stop(self):
        self.process.terminate()
        self.process.communicate()
        print(self.window(), file=sys.stderr)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
