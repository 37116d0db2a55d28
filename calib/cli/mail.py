from pathlib import Path
from typing import Annotated

import typer

from calib.cli.common import AsJson, note, print_json, progress_bar, say
from calib.wording import count

app = typer.Typer()


@app.command()
def mail(
    session: Annotated[Path, typer.Argument(metavar="SESSION", help="A session whose roster has emails.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write the drafts.")],
    links: Annotated[
        bool, typer.Option("--links", help="Only each person's link for scoring, while the room is open.")
    ] = False,
    run_output: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The folder that `calib run` was given as --out.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write a mail draft for each trainee, with their own PDFs. Sends nothing."""
    from calib.api.mail import draft_mail

    with progress_bar() as progress:
        mailing = draft_mail(session, out, links=links, output=run_output, progress=progress)
    for line in mailing.notes:
        note(line)
    if as_json:
        print_json(mailing.to_json())
        return
    for one in mailing.left_out:
        say(f"Left out {one.name}. {one.reason}")
    say(f"Wrote {count(len(mailing.drafts), 'draft')} in {out}. Nothing was sent.")
    say(f"Open each draft and send it, or use {mailing.merge_list} for a mail merge.")
