"""The `calib` command: a thin shell over `calib.api`."""

import io
import os
import sys
from typing import Annotated

import typer

from calib.cli.listing import ListedCommands, plain_typer
from calib.errors import InputError
from calib.memory import spare_the_allocator

UNUSABLE_INPUT = 2

app = plain_typer(cls=ListedCommands)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"calib {version('calib-audit')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Agreement and calibration audits for rater training. Start with `calib demo`."""


def main(arguments: list[str] | None = None) -> None:
    if arguments is None and sys.getfilesystemencoding() == "ascii" and os.getenv("PYTHONUTF8") != "1":
        # File names hold people's names, and Python settles their encoding as it starts.
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | {"PYTHONUTF8": "1"})
    spare_the_allocator()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows' own encoding for pipes lacks the minus sign, and many names' letters.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(arguments, prog_name="calib")
    except InputError as error:
        from calib.cli.common import note

        note(f"Error: {error}")
        sys.exit(UNUSABLE_INPUT)
