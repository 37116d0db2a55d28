from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from calib.cli.common import AsJson, print_json, print_table, say
from calib.errors import InputError

if TYPE_CHECKING:
    from calib.session.log import LogEntry

app = typer.Typer()
SessionFolder = Annotated[Path, typer.Argument(metavar="SESSION", help="The session folder.")]
By = Annotated[str, typer.Option(metavar="NAME", help="Who takes responsibility.")]
Reason = Annotated[str, typer.Option(metavar="TEXT", help="Why. It goes to the log.")]


class Ruling(StrEnum):
    PASS = "pass"
    FAIL = "fail"


def _option(metavar: str, help: str) -> typer.models.OptionInfo:
    return typer.Option(metavar=metavar, help=help)


@app.command()
def amend(
    session: SessionFolder,
    by: By,
    reason: Reason,
    score: Annotated[
        str | None, _option("VALUE", 'Correct a score, given --trainee and --case. "" blanks it.')
    ] = None,
    standard: Annotated[str | None, _option("VALUE", "Correct the standard, given --case.")] = None,
    accept: Annotated[str | None, _option("ID", "Accept a finding's suggested repair.")] = None,
    dismiss: Annotated[str | None, _option("ID", "Dismiss a finding: the sheet is right.")] = None,
    exclude: Annotated[str | None, _option("CASE", "Leave a case out for everyone.")] = None,
    revoke: Annotated[str | None, _option("CODE", "Take back a certificate.")] = None,
    undo: Annotated[int | None, _option("ENTRY", "Withdraw an entry of the log.")] = None,
    restore_log: Annotated[
        bool, typer.Option("--restore-log", help="Put back entries that the log has lost.")
    ] = False,
    trainee: Annotated[str | None, _option("NAME", "Whose score.")] = None,
    index: Annotated[str | None, _option("NAME", "Which index, if the session has several.")] = None,
    case: Annotated[str | None, _option("ID", "Which case.")] = None,
    component: Annotated[str | None, _option("NAME", "Which component, if not the total.")] = None,
    item: Annotated[str | None, _option("NAME", "Which item of the case.")] = None,
    round: Annotated[int | None, _option("N", "Which round, if not the first.")] = None,
) -> None:
    """Log a correction, which changes no sheet, or withdraw an entry."""
    from calib.api import records

    signed = {"by": by, "reason": reason}
    actions = score, standard, accept, dismiss, exclude, revoke, undo
    if sum(action is not None for action in actions) + restore_log != 1:
        remedy = "Give one of --score, --standard, --accept, --dismiss, --exclude, --revoke, --undo"
        remedy += " or --restore-log."
        raise InputError("An amendment does one thing.", remedy)
    if restore_log:
        entry = records.restore_log(session, **signed)
    elif accept is not None:
        entry = records.accept_repair(session, accept, **signed)
    elif dismiss is not None:
        entry = records.dismiss_finding(session, dismiss, **signed)
    elif revoke is not None:
        entry = records.revoke_certificate(session, revoke, **signed)
    elif undo is not None:
        entry = records.undo(session, undo, **signed)
    elif (trainee is None) != (score is None):
        raise InputError(
            "--trainee and --score go together.", "The standard and exclusions apply to everyone."
        )
    elif exclude is not None:
        entry = records.exclude_case(session, exclude, index=index, **signed)
    elif case is None:
        raise InputError("Say which case.", "Give --case.")
    else:
        value = score or standard or ""
        entry = records.correct_score(
            session, trainee, case, value, index=index, component=component, item=item, round=round, **signed
        )
    _logged(entry, session)


@app.command()
def decide(
    session: SessionFolder,
    trainee: Annotated[str, typer.Argument(help="The trainee's name or ID.")],
    index: Annotated[str, typer.Argument(help="The index.")],
    verdict: Annotated[Ruling, typer.Argument(help="The verdict that you give.")],
    by: By,
    reason: Reason,
) -> None:
    """Log a ruling on a verdict. The computed one stays on record."""
    from calib.api import records

    _logged(records.decide(session, trainee, index, verdict.value, by=by, reason=reason), session)


@app.command()
def log(session: SessionFolder, as_json: AsJson = False) -> None:
    """Show a session's log, after checking that it was not edited."""
    from calib.api.records import log_entries

    entries = log_entries(session)
    if as_json:
        print_json({"entries": [entry.model_dump() for entry in entries]})
        return
    rows = [
        [str(e.number), e.time[:16].replace("T", " "), e.by or "calib", e.summary, e.reason or ""]
        for e in entries
    ]
    print_table(["Entry", "Time (UTC)", "By", "What", "Why"], rows, words=(1, 2, 3, 4))


def _logged(entry: "LogEntry", session: Path) -> None:
    say(f"Logged as entry {entry.number}. {entry.summary.rstrip('.')}.")
    say(f'Bring the documents up to date with: calib run "{session}"')
