"""Which browsers have been let in, and which of them the trainer has handed to someone else."""

import hmac
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field

from calib.files import data_home, write_whole

CODE_DIGITS, MOST_TRIES = 6, 10


def same(given: str | None, secret: str) -> bool:
    return hmac.compare_digest((given or "").encode(), secret.encode())


def secret_path() -> str:
    """What every page's path starts with. It is kept, so that a form left open outlives a restart."""
    file = data_home() / "app-path.txt"
    if not (file.exists() and file.stat().st_size):
        write_whole(file, secrets.token_hex(12), mode=0o600)
    return f"/{file.read_text(encoding='ascii').strip()}"


@dataclass
class Handover:
    """The one page that a browser may show, until the trainer gives the code."""

    page: str
    code: str = field(default_factory=lambda: f"{secrets.randbelow(10**CODE_DIGITS):0{CODE_DIGITS}}")
    tries_left: int = MOST_TRIES

    def ends_with(self, typed: str) -> bool:
        self.tries_left -= 1
        return self.tries_left >= 0 and same("".join(typed.split()), self.code)


class Passes:
    """A pass is a cookie's value. `tell` shows a line in the window in which calib runs."""

    def __init__(self, token: str, path: str, tell: Callable[[str], None]) -> None:
        self.token, self.path, self.tell = token, path, tell
        # For the browser that calib opens itself, whose history a guest could otherwise use.
        self.opening_token = secrets.token_urlsafe(24)
        self.held: dict[str, Handover | None] = {}

    def is_token(self, given: str | None) -> bool:
        return same(given, self.token) or same(given, self.opening_token)

    def issue(self, instead_of: str | None, handover: Handover | None = None) -> str:
        self.held.pop(instead_of or "", None)
        self.held[new := secrets.token_urlsafe(24)] = handover
        return new

    def hand_over(self, held: str, page: str) -> str:
        """The cookie changes, which makes a browser drop the pages that it kept for its Back button."""
        self.opening_token, handover = secrets.token_urlsafe(24), Handover(page)
        self.tell(f"The screen is handed over. The code to get back to your pages is {handover.code}")
        return self.issue(held, handover)
