from pathlib import Path
from typing import Annotated, Any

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
    like: Annotated[
        Path | None,
        typer.Option(
            metavar="OLD", help="Take over this session's settings and standard, but not its people."
        ),
    ] = None,
    protocol: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Start from caries, anthropometry or rating-scale."),
    ] = None,
    index: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A built-in index; repeat for more. [default: PAR, ICON]"),
    ] = None,
    settings: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Take the rules, trainer, issuer and validity from this session.toml."
        ),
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
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="ROLE=HEADING", help="A roster's column: trainee (names), case (IDs) or index."),
    ] = None,
    components: Annotated[
        bool, typer.Option("--components", help="Ask for components in place of totals.")
    ] = False,
    item: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="An item of every case; repeat for more.")
    ] = None,
    rounds: Annotated[
        int | None,
        typer.Option(min=1, max=10, metavar="N", help="How often each case is scored. [default: 1]"),
    ] = None,
    duplicates: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="How many cases come again. [default: all]")
    ] = None,
    practice: Annotated[
        bool | None, typer.Option("--practice/--no-practice", help="Show the standard, and certify nobody.")
    ] = None,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="The title on the documents.")] = None,
    date: Date = None,
    trainer: Trainer = None,
    questionnaire: Annotated[
        bool, typer.Option("--questionnaire", help="Add the blank form for experts' priors.")
    ] = False,
    no_pdf: NoPdf = False,
) -> None:
    """Start a session: settings, blank sheets and a seating plan."""
    from calib.api.new import new_like, new_resit, new_session
    from calib.day.carrying import overridden, settings_in
    from calib.day.cases import cases_in
    from calib.session.folder import open_session
    from calib.session.protocols import thresholds_asked
    from calib.wording import listing

    asked: dict[str, Any] = {
        "title": title,
        "date": date and date.date(),
        "trainer": trainer,
        "practice": practice,
    }
    own_cases = (
        index or settings or cases or components or item or protocol or duplicates or (rounds or 1) > 1
    )
    if resit and (own_cases or trainee or roster or like):
        raise InputError(
            "A resit takes its indices, cases and trainees from the old session.", "Leave those options out."
        )
    if like and own_cases:
        raise InputError(
            "The next course takes its indices and cases from the old session.", "Leave those options out."
        )
    if resit:
        written = new_resit(folder, resit, pdf=not no_pdf, **asked)
    elif like:
        written = new_like(
            folder, like, trainees=trainee or (), roster=roster, column=column or (), pdf=not no_pdf, **asked
        )
    else:
        given = overridden(settings_in(settings) if settings else {}, asked)
        written = new_session(
            folder,
            protocol=protocol,
            indices={name: {} for name in index or ()} | given.pop("index", {}) or None,
            cases=None if cases is None else cases_in(cases),
            trainees=trainee or (),
            roster=roster,
            column=column or (),
            components=components,
            items=item or (),
            rounds=rounds,
            duplicates=duplicates,
            pdf=not no_pdf,
            **given,
        )
    if questionnaire:
        from calib.analyses.priors.questionnaire import write_questionnaire

        write_questionnaire(folder / "blank", pdf=not no_pdf)
    for line in written.notes:
        note(line)
    made = open_session(folder).settings
    say(f'Started {folder}, with the title "{made.title}".')
    if made.practice:
        say("It is practice: trainees will see the standard, and nobody will be certified.")
    by_room = [name for name, own in made.index.items() if own.standard]
    if by_room:
        say(
            f"No standard is needed for {listing(by_room)}: each rater is compared with the rest of the room."
        )
    to_type = not (resit or like) and len(by_room) < len(made.index)
    say(f"1. Check session.toml{', and type the standard into standard.xlsx' * to_type}.")
    if unruled := [name for name, own in made.index.items() if not own.requirements]:
        say(f"   Type your protocol's thresholds for {listing(unruled)}. Until then, nobody gets a verdict.")
        for key, meaning in thresholds_asked(made.index[unruled[0]].protocol).items():
            say(f"     {key}: {meaning}")
    say(f"2. Hand out or print what is in {folder / 'blank'}.")
    say(f'3. Put the filled-in sheets in {folder}, outside blank, and run: calib run "{folder}"')
