"""The app on waitress, on this computer alone."""

import logging
import secrets
import socket
from collections.abc import Callable
from pathlib import Path
from typing import Any

from waitress.server import create_server

from calib.errors import InputError
from calib.web.app import MOST_UPLOAD_BYTES, create_app
from calib.web.passes import Passes, secret_path

LOOPBACK, USUAL_PORT = "127.0.0.1", 8737


class Server:
    """Without a `port`, it takes the usual one or, if that is busy, any."""

    def __init__(
        self,
        root: Path | str,
        tell: Callable[[str], None],
        port: int | None = None,
        key: Path | None = None,
        passphrase: str | None = None,
    ) -> None:
        passes = Passes(secrets.token_urlsafe(24), secret_path(), tell)
        self.app = create_app(root, passes, key, passphrase)
        listener = _listen([USUAL_PORT, 0] if port is None else [port])
        entrance = f"http://{LOOPBACK}:{listener.getsockname()[1]}/?token="
        self.address, self.opening_address = entrance + passes.token, entrance + passes.opening_token
        self._waitress: Any = create_server(
            self.app,
            sockets=[listener],
            threads=8,
            ident="calib",
            # A little over the app's limit, which has the kinder message.
            max_request_body_size=2 * MOST_UPLOAD_BYTES,
        )

    def run(self) -> None:
        """Serve until Ctrl+C."""
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a short queue is no news
        try:
            self._waitress.run()
        finally:
            self.app.extensions["calib"].jobs.close()


def _listen(ports: list[int]) -> socket.socket:
    for port in ports:
        try:
            return socket.create_server((LOOPBACK, port))
        except OSError as error:
            reason = error.strerror
    raise InputError(
        f"Port {ports[0]} cannot be used: {reason}.", "Give another with --port, or leave it out."
    )
