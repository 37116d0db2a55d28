"""How large a request may be, and how many may come. docs/phones.md states the same figures."""

import threading
import time
from collections import OrderedDict

MOST_BODY_BYTES, MOST_HEADER_BYTES = 64_000, 16_000
MOST_CALLERS = 10_000


class RateLimit:
    """Each caller may make `burst` requests at once, and earns `per_second` of them back."""

    def __init__(self, burst: int, per_second: float) -> None:
        self._burst, self._per_second = burst, per_second
        self._left: OrderedDict[str, tuple[float, float]] = OrderedDict()
        self._lock = threading.Lock()

    def allows(self, caller: str) -> bool:
        with self._lock:
            now = time.monotonic()
            left, then = self._left.pop(caller, (self._burst, now))
            left = min(self._burst, left + (now - then) * self._per_second)
            self._left[caller] = left - (left >= 1), now
            if len(self._left) > MOST_CALLERS:
                self._left.popitem(last=False)
            return left >= 1


class RoomLimits:
    """Behind a proxy everyone has one address, so a good link is never held to its address's count."""

    def __init__(self) -> None:
        self.links = RateLimit(300, 20)
        self.strangers = RateLimit(30, 1)
        self.styles = RateLimit(2000, 200)
