from pathlib import Path
from typing import Annotated

import typer

from calib.cli.common import Date, NoPdf, Trainer, note, say
from calib.errors import InputError

app = typer.Typer()


@app.command()
def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to make.")],
    resit: Annotated[
        Path | None, typer.Option(metavar="OLD", help="Take over those who did not pass this session.")
    ] = None,
    index: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A built-in index; repeat for more. [default: PAR, ICON]"),
    ] = None,
    settings: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take the indices and rules from this session.toml.")
    ] = None,
    cases: Annotated[
        str | None,
        typer.Option(metavar="N|IDS", help="How many cases, or their IDs, such as 1-20,25. [default: 30]"),
    ] = None,
    trainee: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A trainee; repeat for more.")
    ] = None,
    roster: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A table of name, id and indices.")
    ] = None,
    components: Annotated[
        bool, typer.Option("--components", help="Ask for components in place of totals.")
    ] = False,
    item: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="An item of every case; repeat for more.")
    ] = None,
    rounds: Annotated[
        int, typer.Option(min=1, max=10, metavar="N", help="How often each case is scored.")
    ] = 1,
    practice: Annotated[
        bool, typer.Option("--practice", help="Show trainees the standard, and certify nobody.")
    ] = False,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="The title on the documents.")] = None,
    date: Date = None,
    trainer: Trainer = None,
    questionnaire: Annotated[
        bool, typer.Option("--questionnaire", help="Add the blank form for experts' priors.")
    ] = False,
    no_pdf: NoPdf = False,
) -> None:
    """Start a session: settings, blank sheets and a seating plan."""
    from calib.api.new import new_resit, new_session
    from calib.day.cases import cases_in
    from calib.day.new import indices_in

    day = date.date() if date else None
    if resit and (index or settings or cases or trainee or roster or components or item or rounds > 1):
        raise InputError(
            "A resit takes its indices, cases and trainees from the old session.", "Leave those options out."
        )
    if resit:
        written = new_resit(
            folder, resit, pdf=not no_pdf, title=title, date=day, trainer=trainer, practice=practice or None
        )
    else:
        own = indices_in(settings) if settings else {}
        written = new_session(
            folder,
            indices={name: {} for name in index or ()} | own or ("PAR", "ICON"),
            cases=30 if cases is None else cases_in(cases),
            trainees=trainee or (),
            roster=roster,
            components=components,
            items=item or (),
            rounds=rounds,
            pdf=not no_pdf,
            title=title,
            date=day,
            trainer=trainer,
            practice=practice or None,
        )
    if questionnaire:
        from calib.analyses.priors.questionnaire import write_questionnaire

        write_questionnaire(folder / "blank", pdf=not no_pdf)
    for line in written.notes:
        note(line)
    say(f"Started {folder}.")
    say(f"1. Check session.toml{'' if resit else ', and type the standard into standard.xlsx'}.")
    say(f"2. Hand out or print what is in {folder / 'blank'}.")
    say(f'3. Put the filled-in sheets in {folder}, outside blank, and run: calib run "{folder}"')
