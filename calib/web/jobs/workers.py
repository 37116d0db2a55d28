"""A process that does one job after another, so that only the first waits for its libraries to load."""

import atexit
import multiprocessing
import os
import signal
import sys
import threading
from contextlib import suppress
from typing import Any

import psutil

from calib.errors import InputError
from calib.memory import spare_the_allocator

BEHIND_PAGES = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 5)


class _Cancelled(BaseException):
    pass


class Worker:
    """Down its `pipe` go a function and its arguments. Back come reports of progress, and then the outcome.

    None, sent meanwhile, asks it to stop. After that it is fit only to be ended.
    """

    def __init__(self) -> None:
        spawn = multiprocessing.get_context("spawn")  # as on Windows; forking a threaded server is unsafe
        self.pipe, theirs = spawn.Pipe()
        self._child = spawn.Process(target=_serve, args=(theirs,))
        self._child.start()
        theirs.close()
        self._process = psutil.Process(self._child.pid)
        with suppress(psutil.Error):
            self._process.nice(BEHIND_PAGES)
        atexit.register(self.kill)  # or Python would wait for it

    @property
    def alive(self) -> bool:
        return self._child.is_alive()

    def kill(self) -> None:
        _end(self._process)

    def close(self) -> None:
        self.kill()
        self._child.join()
        self.pipe.close()
        atexit.unregister(self.kill)


def _end(process: psutil.Process) -> None:
    """With the processes over which it has spread its work."""
    with suppress(psutil.Error):
        for one in [*process.children(recursive=True), process]:
            with suppress(psutil.Error):
                one.terminate()


def _serve(pipe: Any) -> None:
    _settle_in()
    with suppress(EOFError, OSError):  # the server has gone
        while True:
            if request := pipe.recv():  # None asked a job to stop
                pipe.send(_outcome(pipe, *request))
    _end(psutil.Process())


def _outcome(pipe: Any, work: Any, arguments: tuple[Any, ...]) -> tuple[str, Any]:
    def progress(stage: str, done: int, total: int) -> None:
        if pipe.poll():
            raise _Cancelled
        pipe.send(("progress", (stage, done, total)))

    try:
        return "done", work(*arguments, progress)
    except InputError as error:
        return "failed", error
    except _Cancelled:
        return "cancelled", None
    except Exception:
        sys.excepthook(*sys.exc_info())
        return "broken", None


def _settle_in() -> None:
    """Leave Ctrl+C to the server, and do not outlive it."""

    def follow_server() -> None:
        if server := multiprocessing.parent_process():
            server.join()
            _end(psutil.Process())

    spare_the_allocator()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ["PYTHONWARNINGS"] = "ignore:resource_tracker"  # it remarks on every worker that is ended
    threading.Thread(target=follow_server, daemon=True).start()
