"""The room on waitress, on a port of its own, in the background."""

import ipaddress
import logging
import re
import socket
import sys
import threading
from collections.abc import Callable, Sequence
from typing import Any

import psutil
from waitress import wasyncore
from waitress.server import create_server

from calib.errors import InputError
from calib.remedies import UseOption
from calib.room.app import create_room
from calib.room.interface import RoomDesk
from calib.room.limits import MOST_BODY_BYTES, MOST_HEADER_BYTES

WINDOWS = sys.platform == "win32"
MOST_CONNECTIONS = 500 if WINDOWS else 900  # Windows can watch 512 sockets at once


def network_addresses() -> dict[str, str]:
    """This computer's addresses that a phone might reach, private ones first, with their networks."""
    up = {name for name, stats in psutil.net_if_stats().items() if stats.isup}
    found = {
        ipaddress.IPv4Address(one.address): name
        for name, addresses in psutil.net_if_addrs().items()
        for one in addresses
        if name in up and one.family == socket.AF_INET
    }
    usable = (address for address in found if not (address.is_loopback or address.is_link_local))
    return {str(one): found[one] for one in sorted(usable, key=lambda one: not one.is_private)}


def listen(host: str, ports: Sequence[int]) -> socket.socket:
    """On the first of the ports that is free."""
    for port in ports:
        try:
            return socket.create_server(
                (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
            )
        except (OSError, OverflowError, TypeError) as error:
            reason = getattr(error, "strerror", None) or error
    remedy = "Give an address that this computer has, and a port that is free."
    raise InputError(
        f"The room cannot open at {host}, port {ports[0]}: {reason}.",
        remedy,
        UseOption("host"),
        UseOption("port"),
    )


def address_of(listener: socket.socket) -> str:
    """As a phone would reach it."""
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = next(iter(network_addresses()), "127.0.0.1")
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class RoomServer:
    """It serves until it is stopped or the room is closed, and then calls `after`."""

    def __init__(
        self, desk: RoomDesk, listener: socket.socket, prefix: str, after: Callable[[], None]
    ) -> None:
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a short queue is no news
        logging.getLogger("waitress").addFilter(_without_links)
        self._desk, self._after, self._stopping = desk, after, threading.Event()
        self._sockets: dict[int, Any] = {}
        self._waitress: Any = create_server(
            create_room(desk),
            map=self._sockets,
            sockets=[listener],
            url_prefix=prefix,
            threads=8,
            ident="calib",
            connection_limit=MOST_CONNECTIONS,
            channel_timeout=15,
            cleanup_interval=3,
            max_request_header_size=MOST_HEADER_BYTES,
            max_request_body_size=4 * MOST_BODY_BYTES,  # over the app's limit, which has the kinder message
        )
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def wait(self, seconds: float) -> bool:
        """Whether it has ended by then."""
        self._thread.join(seconds)
        return not self._thread.is_alive()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _serve(self) -> None:
        try:
            while not self._stopping.is_set() and self._desk.is_open:
                wasyncore.loop(timeout=0.05, use_poll=not WINDOWS, map=self._sockets, count=5)
        finally:
            self._waitress.task_dispatcher.shutdown()
            wasyncore.close_all(self._sockets)
            self._after()


def _without_links(record: logging.LogRecord) -> bool:
    record.msg, record.args = re.sub(r"/s/[\w-]+", "/s/…", record.getMessage()), ()
    return True
