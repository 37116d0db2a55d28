"""How calib uses memory."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager

LARGEST_REUSED = 30 << 20  # bytes, just under the most to which glibc will raise its limit


def spare_the_allocator() -> None:
    """For calib's own processes. A program that imports calib keeps its own settings."""
    gc.set_threshold(50_000)  # imports and large sheets make many objects that all stay in use
    atexit.register(gc.freeze)  # and Python would sweep them all several times over as it ends
    # Once a block so large has been freed, Linux's allocator reuses arrays' memory and stops handing it back.
    bytes(LARGEST_REUSED)


@contextmanager
def without_collecting() -> Iterator[None]:
    """Reading and layout make many objects and free few, so looking for garbage would only slow them."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
