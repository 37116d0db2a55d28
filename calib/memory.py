"""How calib's own processes use memory. A program that imports calib keeps its own settings."""

import atexit
import gc

LARGEST_REUSED = 30 << 20  # bytes, just under the most to which glibc will raise its limit


def spare_the_allocator() -> None:
    gc.set_threshold(50_000)  # imports and large sheets make many objects that all stay in use
    atexit.register(gc.freeze)  # and Python would sweep them all several times over as it ends
    # Once a block so large has been freed, Linux's allocator reuses arrays' memory and stops handing it back.
    bytes(LARGEST_REUSED)
