"""Every command, with its module and its line in the help. A module loads only when its command is asked for.

To add a command, put it on the `app` of a module in this folder, and list it here.
"""

from collections.abc import Mapping
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

COMMANDS = {
    "demo": ("run", "Copy a simulated example session and run it."),
    "check": ("run", "Read and screen the sheets, and show what was read as what."),
    "run": ("run", "Give the verdicts, and write the reports and certificates."),
    "new": ("new", "Start a session: settings, blank sheets and a seating plan."),
    "amend": ("records", "Log a correction, which changes no sheet, or withdraw an entry."),
    "decide": ("records", "Log a ruling on a verdict."),
    "log": ("records", "Show a session's log, after checking that it was not edited."),
    "mail": ("mail", "Write a mail draft for each trainee, with their own PDFs. Sends nothing."),
    "agree": ("agree", "Agreement statistics for any table of ratings."),
    "plan": ("plan", "How fair a pass rule is, and how many cases it needs."),
    "bid": ("bid", "Reliability and item advice from experts and a small sample."),
    "priors": ("priors", "Pool experts' priors and update them with a result."),
    "irt": ("irt", "Fit the graded response model, with latent classes and DIF."),
    "cat": ("cat", "Give an adaptive test: live, or replayed on stored answers."),
    "key": ("archive", "Show or export your public key."),
    "seal": ("archive", "Put a finished session into a signed archive."),
    "verify": ("archive", "Check an archive's files, signer and verdicts."),
    "register": ("archive", "Certificates across sessions."),
    "programme": ("programme", "Pass rates, cases and changes over many courses."),
    "room": ("room", "Let trainees score on their own phones."),
    "serve": ("serve", "Open the web app, on this computer alone."),
    "simulate": ("simulate", "Repeat the papers' simulation studies with your settings."),
}
MAKE_PDFS = ("serve", "room")  # besides those that take --no-pdf


def plain_typer(**settings: Any) -> typer.Typer:
    return typer.Typer(
        rich_markup_mode=None,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        **settings,
    )


def commands_in(module: str) -> Mapping[str, Any]:
    holder = plain_typer()
    holder.add_typer(import_module(f"calib.cli.{module}").app)
    commands = typer.main.get_group(holder).commands
    for command in commands.values():
        _offer_pdf_engine(command)
    return commands


def _offer_pdf_engine(command: Any) -> None:
    """To every command that can make a PDF."""
    for inner in getattr(command, "commands", {}).values():
        _offer_pdf_engine(inner)
    if command.name in MAKE_PDFS or any(option.name == "no_pdf" for option in command.params):
        holder = plain_typer()
        holder.command()(_with_pdf_engine)
        command.params += typer.main.get_command(holder).params


def _choose_pdf_engine(context: typer.Context, engine: str | None) -> None:
    if engine is not None:
        from calib.report.pdf import choosing

        context.with_resource(choosing(engine))


def _with_pdf_engine(
    pdf_engine: Annotated[
        str | None,
        typer.Option(
            metavar="weasyprint|plutoprint",
            help="What makes the PDFs. [default: WeasyPrint where it loads]",
            expose_value=False,
            callback=_choose_pdf_engine,
        ),
    ] = None,
) -> None:
    """Only its option is used."""


class ListedCommands(TyperGroup):
    """Holds an empty command under each name, for the help and for "Did you mean", and runs the real one."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.commands = {name: TyperCommand(name, help=summary) for name, (_, summary) in COMMANDS.items()}

    def resolve_command(self, ctx: Any, args: list[str]) -> tuple[str | None, Any, list[str]]:
        name, _, rest = super().resolve_command(ctx, args)
        return name, name and commands_in(COMMANDS[name][0])[name], rest
