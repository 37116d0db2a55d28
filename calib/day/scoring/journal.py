"""One trainee's entries before they hand in: a file to which each step is added, and never rewritten."""

import json
import os
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from calib.day.scoring.state import ROOM
from calib.room.interface import Stamp


class Journal:
    """Hold `lock` from `refresh` to `add`."""

    def __init__(self, folder: Path, key: str) -> None:
        self.path, self.lock = folder / ROOM / f"{key}.entries", threading.RLock()
        self.joined = False
        self.values: dict[str, dict[str, str]] = {}  # by screen and box
        self.stamps: dict[tuple[str, str], int] = {}  # the latest, by screen and phone
        self.typing_at: str | None = None  # a screen that was saved, but not left
        self.locked: set[str] = set()
        self.left: set[str] = set()  # screens of the blocks that are behind them
        self.stopped: set[str] = set()  # indices whose short test has ended
        self._read, self._torn = 0, False

    def refresh(self) -> "Journal":
        """Take in what was added since, here or by another program."""
        with self.lock, suppress(FileNotFoundError):
            if self.path.stat().st_size > self._read:
                with self.path.open("rb") as file:
                    file.seek(self._read)
                    whole, end, rest = file.read().rpartition(b"\n")
                self._read, self._torn = self._read + len(whole + end), bool(rest)
                for line in whole.splitlines():
                    with suppress(ValueError):  # cut short by a crash, and so never acknowledged
                        self._apply(json.loads(line))
        return self

    def add(self, **step: Any) -> None:
        with self.lock:
            line = b"\n" * self.refresh()._torn + json.dumps(step).encode() + b"\n"
            with self.path.open("ab") as file:
                file.write(line)
                file.flush()
                os.fsync(file.fileno())
            self.refresh()

    def is_stale(self, screen: str, stamp: Stamp | None) -> bool:
        return stamp is not None and stamp[1] <= self.stamps.get((screen, stamp[0]), -1)

    def _apply(self, step: dict[str, Any]) -> None:
        self.joined = True
        if screen := step.get("screen"):
            self.values[screen] = self.values.get(screen, {}) | step["values"]
            if stamp := step.get("stamp"):
                self.stamps[screen, stamp[0]] = stamp[1]
        self.typing_at = screen if step.get("typing") else None
        if step.get("reopened"):
            self.locked.clear()
        self.left.update(step.get("leave", ()))
        self.locked.update(step.get("leave", ()), step.get("lock", ()))
        self.stopped.update(step.get("stop", ()))
        self.stopped.difference_update(step.get("resume", ()))
