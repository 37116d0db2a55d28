"""`calib room`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from calib.cli.common import AsJson, note, print_json, print_notes, print_table, say
from calib.errors import InputError

if TYPE_CHECKING:
    from calib.api.room import OpenRoom

app = typer.Typer()
NOT_ENCRYPTED = (
    "A room's network is not encrypted: others on it could read scores, reports and links as they pass. "
    "A hotspot of your own is best."
)


def _option(metavar: str, help: str) -> typer.models.OptionInfo:
    return typer.Option(metavar=metavar, help=help)


@app.command()
def room(
    session: Annotated[Path, typer.Argument(metavar="SESSION", help="The session folder.")],
    host: Annotated[str, _option("ADDRESS", "This computer's address on the room's network.")] = "127.0.0.1",
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, metavar="N", help="[default: as before, or 8738]")
    ] = None,
    public_url: Annotated[str | None, _option("URL", "The address of an HTTPS proxy in front.")] = None,
    slips: Annotated[
        Path | None, _option("FILE", "Also write slips with QR codes, as .pdf or .html.")
    ] = None,
    links: Annotated[bool, typer.Option("--links", help="Show the links of an open room.")] = False,
    board: Annotated[bool, typer.Option("--board", help="Show how far everyone has got.")] = False,
    add: Annotated[str | None, _option("NAME", "Add a late arrival.")] = None,
    id: Annotated[str | None, typer.Option("--id", metavar="ID", help="The late arrival's ID.")] = None,
    replace_link: Annotated[str | None, _option("NAME", "End this person's link, and give another.")] = None,
    reopen: Annotated[str | None, _option("NAME", "Reopen a sheet, given --by and --reason.")] = None,
    by: Annotated[str, _option("NAME", "Who takes responsibility.")] = "",
    reason: Annotated[str, _option("TEXT", "Why. It goes to the log.")] = "",
    release: Annotated[bool, typer.Option("--release", help="Let trainees see their results.")] = False,
    close: Annotated[bool, typer.Option("--close", help="Close the room, which ends every link.")] = False,
    as_json: AsJson = False,
) -> None:
    """Let trainees score on their own phones.

    It serves until Ctrl+C, and the same links work when it is started again. From another window, the
    options from --links on act on the open room.
    """
    from calib.api import room as rooms

    asked = sum([links, board, release, close, *(name is not None for name in (add, replace_link, reopen))])
    if asked > 1:
        raise InputError("The command does one thing at a time.", "Give one of its actions.")
    if not asked:
        with rooms.open_room(session, host=host, port=port, public_url=public_url) as opened:
            _show_links(session, opened.links, slips, as_json)
            _serve(opened)
    elif add is not None:
        _show_links(session, {add: rooms.add_late_arrival(session, add, id=id)}, slips, as_json)
    elif replace_link is not None:
        _show_links(session, {replace_link: rooms.replace_link(session, replace_link)}, slips, as_json)
    elif links:
        _show_links(session, rooms.room_links(session), slips, as_json)
    else:
        if reopen is not None:
            entry = rooms.reopen_sheet(session, reopen, by=by, reason=reason)
            note(f"Logged as entry {entry.number}. {entry.summary}.")
        elif release:
            rooms.release_results(session)
            note("The results are released to all who have handed in.")
        elif close:
            rooms.close_room(session)
            note("The room is closed, and its links have ended. What was not handed in is kept.")
        _show_board(session, as_json)


def _show_links(session: Path, links: dict[str, str], slips: Path | None, as_json: bool) -> None:
    from calib.api.room import room_slips
    from calib.report.pages import write_report

    if as_json:
        print_json({"links": links})
    else:
        say("\n".join(f"{name}: {link}" for name, link in links.items()) or "The room is not open.")
    if slips:
        written = write_report(slips.parent, slips.stem, room_slips(session), pdf=slips.suffix != ".html")
        for line in [*written.notes, *(f"Wrote {path}" for path in written.files)]:
            note(line)


def _show_board(session: Path, as_json: bool) -> None:
    from calib.api.room import room_board

    found = room_board(session)
    print_notes(found.notes)
    if as_json:
        print_json(found.to_json())
    else:
        rows = (
            [row.name, row.stage, f"{row.scored} of {row.cases}", row.verdict or ""] for row in found.rows
        )
        print_table(["Trainee", "Stage", "Scored", "Verdict"], rows, words=(0, 1, 3))


def _serve(opened: "OpenRoom") -> None:
    from calib.day.scoring.board import board
    from calib.room.server import network_addresses

    print_notes(opened.notes)
    if opened.address.startswith("http://127."):
        offers = " or ".join(f"--host {address}" for address in network_addresses()) or "--host ADDRESS"
        note(f"Only this computer can reach the room. For phones, give {offers}.")
    if opened.address.startswith("http://"):
        note(NOT_ENCRYPTED)
    note("The room is open. Press Ctrl+C to pause it; the links end when you give --close.")
    said = ""
    try:
        while not opened.wait(1):
            now = board(opened.desk.now(), None)
            if (line := f"{now.joined} of {len(now.rows)} have joined; {now.handed_in} handed in.") != said:
                note(said := line)
    except KeyboardInterrupt:
        note("The room is paused. The same links work when it is opened again.")
    else:
        note("The room is closed.")
