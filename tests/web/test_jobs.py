import os
import time

import psutil
import pytest

from calib.errors import InputError
from calib.web.jobs import UNEXPECTED, Jobs


def process_id(progress):
    progress("Looking", 0, 1)
    return os.getpid()


def refuse(progress):
    raise InputError("No good.")


def die(progress):
    os._exit(1)


def go_on(heeds, progress):
    progress("Going on", os.getpid(), 0)
    while True:
        time.sleep(0.01)
        if heeds:
            progress("Going on", os.getpid(), 0)


def until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    raise TimeoutError


@pytest.fixture
def jobs():
    jobs = Jobs()
    yield jobs
    jobs.close()


def outcome(jobs, work):
    jobs.start("key", work)
    until(lambda: not jobs.get("key").running)
    return jobs.get("key").outcome


def test_one_process_does_job_after_job_until_the_app_closes(jobs):
    first, earlier = outcome(jobs, process_id), jobs.get("key")
    assert outcome(jobs, refuse).message == "No good."
    earlier.cancel()
    earlier.kill()
    assert outcome(jobs, process_id) == first != os.getpid()
    jobs.close()
    assert not psutil.pid_exists(first)


@pytest.mark.parametrize("heeds", [True, False])
def test_cancelling_ends_a_warm_process_and_the_next_job_has_another(jobs, heeds):
    first = outcome(jobs, process_id)
    jobs.start("long", go_on, heeds)
    until(lambda: jobs.get("long").done == first)
    jobs.cancel("long")
    assert outcome(jobs, process_id) != first
    until(lambda: not psutil.pid_exists(first))
    assert jobs.get("long").state == "cancelled"


def test_a_process_that_dies_is_replaced(jobs):
    assert outcome(jobs, die) is UNEXPECTED
    idle = psutil.Process(outcome(jobs, process_id))
    idle.kill()
    until(lambda: not idle.is_running() or (idle.status() == psutil.STATUS_ZOMBIE and idle.num_threads() < 2))
    assert outcome(jobs, process_id) != idle.pid


def test_waiting_ends_with_the_job_or_gives_up_on_a_long_one(jobs):
    jobs.start("short", process_id)
    jobs.get("short").wait(60)
    assert jobs.get("short").state == "done"
    jobs.start("long", go_on, True)
    jobs.get("long").wait(0.01)
    assert jobs.get("long").running
