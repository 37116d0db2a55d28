"""Long jobs, in other processes: the app stays responsive, and any job can be stopped."""

import threading
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Any, Literal

from calib.errors import InputError
from calib.web.jobs.workers import Worker

GRACE_SECONDS = 1.5  # for a cancelled job to tidy up before it is killed
MOST_IDLE = 2  # workers, which hold some hundreds of megabytes each
UNEXPECTED = InputError("The job stopped unexpectedly.", "The window in which calib runs has the details.")


class Job:
    """Calls `work(*arguments, progress)`. All of these must be fit to pickle.

    If the job ends in good order, its worker is handed to `release`. Otherwise the worker is ended.
    """

    def __init__(
        self,
        worker: Worker,
        release: Callable[[Worker], None],
        work: Callable[..., Any],
        *arguments: Any,
        tag: str = "",
    ) -> None:
        self.tag = tag
        self.state: Literal["running", "done", "failed", "cancelled"] = "running"
        self.stage, self.done, self.total = "Starting", 0, 0
        self.outcome: Any = None  # what `work` returned, or its InputError
        self._worker: Worker | None = worker
        self._lock = threading.Lock()  # so that a late cancelling never reaches the worker's next job
        with suppress(OSError):  # a worker that has died is noticed below
            worker.pipe.send((work, arguments))
        self._listener = threading.Thread(target=self._listen, args=(worker, release), daemon=True)
        self._listener.start()

    @property
    def running(self) -> bool:
        return self.state == "running"

    def wait(self, seconds: float) -> None:
        if self.running:
            self._listener.join(seconds)

    def cancel(self) -> None:
        with self._lock:
            if self.running and self._worker:
                self.state = "cancelled"
                with suppress(OSError):
                    self._worker.pipe.send(None)
                deadline = threading.Timer(GRACE_SECONDS, self.kill)
                deadline.daemon = True
                deadline.start()

    def kill(self) -> None:
        with self._lock:
            if self._worker:
                self._worker.kill()

    def _listen(self, worker: Worker, release: Callable[[Worker], None]) -> None:
        try:
            while (message := worker.pipe.recv())[0] == "progress":
                self.stage, self.done, self.total = message[1]
        except (EOFError, OSError):
            message = "broken", None
        with self._lock:
            self._worker, broken = None, message[0] == "broken"
            if in_good_order := self.running and not broken:
                release(worker)
            if self.running:
                self.outcome, self.state = (UNEXPECTED, "failed") if broken else (message[1], message[0])
        if not in_good_order:
            worker.close()


class Jobs:
    """The latest job under each key."""

    def __init__(self) -> None:
        self._jobs: dict[Hashable, Job] = {}
        self._idle: list[Worker] = []
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Job | None:
        return self._jobs.get(key)

    def start(self, key: Hashable, work: Callable[..., Any], *arguments: Any, tag: str = "") -> None:
        """A running job with the same `tag` is left to finish; one with another is out of date."""
        with self._lock:
            earlier = self._jobs.get(key)
            if not (earlier and earlier.running and earlier.tag == tag):
                self.cancel(key)
                self._jobs[key] = Job(self._worker(), self._keep, work, *arguments, tag=tag)

    def cancel(self, key: Hashable) -> None:
        if job := self._jobs.get(key):
            job.cancel()

    def close(self) -> None:
        for job in list(self._jobs.values()):
            job.kill()
        while self._idle:
            self._idle.pop().close()

    def _worker(self) -> Worker:
        """The one used last, which most likely has the libraries loaded."""
        while self._idle:
            if (worker := self._idle.pop()).alive:
                return worker
            worker.close()
        return Worker()

    def _keep(self, worker: Worker) -> None:
        if len(self._idle) < MOST_IDLE:
            self._idle.append(worker)
        else:
            worker.close()
