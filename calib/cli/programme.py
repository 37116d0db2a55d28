"""`calib programme`."""

from pathlib import Path
from typing import Annotated

import typer

from calib.cli.common import AsJson, NoPdf, Out, note, print_json, print_table, progress_bar, save_report, say
from calib.cli.register import Signer

app = typer.Typer()


@app.command()
def programme(
    folder: Annotated[Path, typer.Argument(help="A folder of sessions or archives.")],
    signer: Signer = None,
    out: Out = None,
    no_pdf: NoPdf = False,
    as_json: AsJson = False,
) -> None:
    """Pass rates, cases and changes over many courses.

    The exit status is 1 if an archive fails its verification, and 3 if no key confirms a signer. The other
    courses are reported all the same.
    """
    from calib.api import archive
    from calib.archive.programme.report import CONFIDENTIAL, ProgrammeView, page

    with progress_bar() as progress:
        found = archive.programme(folder, signer=signer, progress=progress)
    view = ProgrammeView(found)
    if as_json:
        print_json(found.to_json())
    else:
        say(view.headline)
        print_table(*view.pass_rates(overall=True), words=(0, 1))
        if found.changes:
            print_table(*view.changes, words=range(5))
    for line in view.attention:
        say(line.replace("\n", " "), stderr=as_json)
    if out:
        save_report(out, "programme", page(found), no_pdf=no_pdf)
        note(CONFIDENTIAL)
    raise typer.Exit(found.exit_status)
