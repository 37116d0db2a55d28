"""Opening and closing the room, the board, and each person's link."""

from pathlib import Path
from typing import Any

from flask import Blueprint, Response, current_app, g, make_response, redirect, url_for

from calib.api import room as rooms
from calib.day.scoring.board import RoomBoard, board, spreads
from calib.day.scoring.desk import RoomNow, SessionDesk
from calib.day.scoring.slips import qr_code
from calib.day.scoring.state import is_served, read_state
from calib.room.server import network_addresses
from calib.web.announcing import SIGNATURE, signer
from calib.web.forms import Field, given, read, typed
from calib.web.views import (
    BOTH,
    Confirmation,
    changed,
    document,
    done,
    download,
    found,
    page,
    standing,
    start_documents,
    submitted,
)
from calib.workspace.downloads import Download, printed

pages = Blueprint("phones", __name__)
THIS_COMPUTER = "127.0.0.1"
ARRIVAL = [Field("name", "Name", required=True), Field("id", "ID, if they have one")]


def _now() -> RoomNow:
    """The desk is kept, since the board asks several times a second."""
    desks: dict[Path, SessionDesk] = current_app.extensions.setdefault("desks", {})
    if g.folder not in desks:
        desks[g.folder] = SessionDesk(g.folder)
    return desks[g.folder].now()


def _board() -> RoomBoard:
    return board(_now(), standing().assessment)


def _where() -> list[Field]:
    state, networks = read_state(g.folder), network_addresses()
    choices = {address: f"{network}, at {address}" for address, network in networks.items()}
    choices[THIS_COMPUTER] = "This computer only, to try it out or behind a proxy"
    host = state.host if state.is_open and state.host in choices else next(iter(choices))
    proxy = "For remote raters: the address of an HTTPS proxy that leads to this port."
    return [
        Field(
            "host",
            "Which network are the phones on?",
            "options",
            choices=choices,
            default=host,
            required=True,
        ),
        Field("port", "Port", "whole", "Left empty, it is the same as before, or 8738.", more=True),
        Field("public_url", "Public address", hint=proxy, default=state.public_url or "", more=True),
    ]


@pages.route("/phones", methods=BOTH)
def scoring() -> Response:
    def begin() -> str:
        opened = rooms.open_room(g.folder, **given(read(_where())))
        moved = [note for note in opened.notes if note not in _board().notes]
        return done(".scoring", Confirmation(["Scoring is open. Hand out the links."], moved))

    def release() -> str:
        rooms.release_results(g.folder)
        if standing().verdicts:
            start_documents()
        return done(".scoring", "The results are released to all who have handed in.")

    if response := submitted(release if typed("form") == "release" else begin):
        return response
    state = read_state(g.folder)
    if state.is_open and is_served(g.folder):
        return page("phones/board", board=_board(), now=_now())
    return page("phones/open", fields=_where(), paused=state.is_open, reachable=bool(network_addresses()))


@pages.get("/phones/rows")
def rows() -> Response:
    return page("phones/rows", board=_board(), served=is_served(g.folder))


@pages.route("/phones/close", methods=BOTH)
def close() -> Response:
    def act() -> str:
        rooms.close_room(g.folder)
        return done(".scoring", "The room is closed, and its links have ended.")

    return submitted(act) or page("phones/close", board=_board())


@pages.route("/phones/late", methods=BOTH)
def late_arrival() -> Response:
    def add() -> str:
        arrival = read(ARRIVAL)
        rooms.add_late_arrival(g.folder, **arrival)
        name = " ".join(arrival["name"].split())
        return changed(".person", f"{name} is on the roster. Show them this code.", name=name)

    return submitted(add) or page("phones/late", fields=ARRIVAL)


@pages.route("/phones/person", methods=BOTH)
def person() -> Response:
    name = typed("name")

    def replace() -> str:
        rooms.replace_link(g.folder, name)
        return done(".person", "The old link has ended. This one leads to the same entries.", name=name)

    def reopen() -> str:
        rooms.reopen_sheet(g.folder, name, **read(SIGNATURE))
        return changed(".person", f"The sheet is reopened, and this is logged. {name} can go on.", name=name)

    if response := submitted(reopen if typed("form") == "reopen" else replace):
        return response
    link, row = _now().links.get(name), found(next((row for row in _board().rows if row.name == name), None))
    if link is None:
        return make_response(redirect(url_for(".scoring")))
    return page("phones/person", row=row, link=link, code=qr_code(link), signature=SIGNATURE, signer=signer())


@pages.get("/phones/projector")
def projector() -> Response:
    """It is given counts alone, so that no template can put a name or a verdict on the wall."""
    now, case = _now(), typed("case")
    counted, practice = board(now, None), now.plan.settings.practice
    shown: dict[str, Any] = {
        "title": now.plan.settings.title or "Calibration",
        "people": len(counted.rows),
        "joined": counted.joined,
        "handed_in": counted.handed_in,
        "share": sum(row.share for row in counted.rows) / max(len(counted.rows), 1),
        "cases": now.plan.circle if practice else [],
        "case": case,
        "spreads": spreads(now, case),
    }
    return page("phones/projector", **shown)


@pages.get("/phones/slips.html")
def slips() -> Response:
    return document(rooms.room_slips(g.folder))


@pages.get("/phones/slips.pdf")
def slips_pdf() -> Response:
    return download(Download("slips.pdf", printed("slips.pdf", rooms.room_slips(g.folder))))
