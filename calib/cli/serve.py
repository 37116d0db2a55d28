"""`calib serve`."""

from pathlib import Path
from typing import Annotated

import typer

from calib.cli.archive import PrivateKey, with_passphrase
from calib.cli.common import note

app = typer.Typer()


@app.command()
def serve(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="The folder that holds your sessions, or one session.")
    ] = Path(),
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, metavar="N", help="[default: 8737, or any that is free]")
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
    private_key: PrivateKey = None,
) -> None:
    """Open the web app, on this computer alone."""
    import threading
    import webbrowser

    from calib.api.keys import signing_key
    from calib.web.server import Server

    def listen(passphrase: str | None) -> Server:
        if private_key:
            signing_key(private_key, passphrase=passphrase)
        return Server(folder, note, port, private_key, passphrase)

    server = with_passphrase(listen)
    note(f"Sessions are kept in {folder.resolve()}. Open this address; press Ctrl+C here to stop.")
    typer.echo(server.address)
    if not no_browser:
        threading.Thread(target=webbrowser.open, args=(server.opening_address,), daemon=True).start()
    server.run()
