import datetime
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from calib.cli.common import AsJson, NoPdf, Out, note, print_json, print_table, progress_bar, save_report, say
from calib.errors import InputError
from calib.remedies import with_directions
from calib.wording import NO_VALUE, count, long_date

if TYPE_CHECKING:
    from calib.archive.register.report import CertificateRecord, PersonRecord

app = typer.Typer(help="Certificates across sessions.", no_args_is_help=True)
Signer = Annotated[
    list[str] | None,
    typer.Option(
        metavar="PUBLIC_KEY", help="The trainer's public key: a file, a fingerprint, or each in turn."
    ),
]


class Status(StrEnum):
    VALID = "valid"
    EXPIRED = "expired"
    SUPERSEDED = "superseded"
    REVOKED = "revoked"


def _day(help: str) -> typer.models.OptionInfo:
    return typer.Option(formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help=help)


Today = Annotated[datetime.datetime | None, _day("Judge expiry on this day.")]
Who = Annotated[str, typer.Argument(help="A roster ID, a certificate's code, or part of a name.")]
SameName = Annotated[bool, typer.Option("--same-name", help="Take equal names for one person.")]


def _date(given: datetime.datetime | None) -> datetime.date | None:
    return given.date() if given else None


@app.command("list")
def list_certificates(
    person: Annotated[
        str | None, typer.Option(metavar="TEXT", help="A roster ID, or part of a name.")
    ] = None,
    code: Annotated[str | None, typer.Option("--code", metavar="CODE", help="A code, or its start.")] = None,
    date: Annotated[datetime.datetime | None, _day("Sessions on this day.")] = None,
    since: Annotated[datetime.datetime | None, _day("Sessions on or after this day.")] = None,
    until: Annotated[datetime.datetime | None, _day("Sessions on or before this day.")] = None,
    status: Annotated[Status | None, typer.Option(help="Only these.")] = None,
    expiring: Annotated[
        int | None, typer.Option(min=0, metavar="DAYS", help="Valid, but ending soon and not yet renewed.")
    ] = None,
    today: Today = None,
    as_json: AsJson = False,
) -> None:
    """List certificates, or find them by person, code or date."""
    from calib.api.register import find_certificates

    found = find_certificates(
        person=person,
        code=code,
        since=_date(date or since),
        until=_date(date or until),
        status=status.value if status else None,
        expiring=expiring,
        today=_date(today),
    )
    if as_json:
        print_json({"certificates": found})
    else:
        _show_certificates(found)
        say(f"{count(len(found), 'certificate')}.")


def _show_certificates(certificates: "Sequence[CertificateRecord]") -> None:
    """In lines, since a table would break the codes to fit a narrow terminal."""
    from calib.archive.register.report import CERTIFICATE_COLUMNS

    def line(code: str, status: str, date: str, expires: str, *rest: str) -> None:
        holder = ": ".join(part for part in rest if part != NO_VALUE)
        say(f"{code:<14}  {status:<10}  {date:<10}  {expires:<10}  {holder}")

    if certificates:
        line(*CERTIFICATE_COLUMNS)
    for one in certificates:
        line(*one.row())
        if one.reason:
            say(f"    {one.reason}")


@app.command()
def qualified(
    index: Annotated[str | None, typer.Option(metavar="NAME", help="Only this index.")] = None,
    group: Annotated[str | None, typer.Option(metavar="G", help="Only this group of the roster.")] = None,
    expiring: Annotated[
        int | None, typer.Option(min=0, metavar="DAYS", help="Only those who must recertify so soon.")
    ] = None,
    same_name: SameName = False,
    today: Today = None,
    as_json: AsJson = False,
) -> None:
    """Who is qualified today: each person and index once."""
    from calib.api.register import find_qualified

    day = _date(today) or datetime.date.today()
    found = find_qualified(index=index, group=group, expiring=expiring, same_name=same_name, today=day)
    if as_json:
        print_json({"people": found})
        return
    rows = [
        [
            one.name,
            one.id or NO_VALUE,
            one.index,
            str(one.until or NO_VALUE),
            "failed since" * one.failed_since,
        ]
        for one in found
    ]
    if rows:
        print_table(["Name", "ID", "Index", "Until", ""], rows, words=range(5))
    for one in found:
        for line in one.notes:
            say(f"{one.name}: {line}")
    say(f"{count(len(found), 'qualification')} on {long_date(day)}.")


@app.command()
def statement(
    who: Who,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write it.")] = Path(),
    same_name: SameName = False,
    today: Today = None,
    no_pdf: NoPdf = False,
) -> None:
    """One page for an employer, on what one person is qualified for."""
    from calib.api.register import statement_page

    save_report(out, *statement_page(who, same_name=same_name, today=_date(today)), no_pdf=no_pdf)


@app.command()
def show(
    who: Who,
    same_name: SameName = False,
    today: Today = None,
    out: Out = None,
    no_pdf: NoPdf = False,
    as_json: AsJson = False,
) -> None:
    """A person's certificates, attempts and resits. With --out, also a chart of their drift."""
    from calib.api.register import find_people
    from calib.archive.register.report import section
    from calib.report.pages import report_page

    day = _date(today) or datetime.date.today()
    people = find_people(who, same_name=same_name, today=day)
    if as_json:
        print_json({"people": people})
    else:
        for person in people:
            _show_person(person)
    if not same_name and people[1:] and any(person.notes and not person.id for person in people):
        note("If you know that equal names are one person, add --same-name.")
    if out:
        page = report_page("From the register", section(people), f"As of {long_date(day)}")
        save_report(out, "rater", page, no_pdf=no_pdf)


def _show_person(person: "PersonRecord") -> None:
    say(person.title)
    for line in person.notes:
        say(line)
    say()
    _show_certificates(person.certificates)
    for session, rows in person.by_session():
        say(f"\n{session}")
        for index, attempt, verdict, agreement in rows:
            say(f"    {index:<10}  attempt {attempt:<9}  {verdict:<12}  {agreement}")
    say()


@app.command("import")
def import_(
    archives: Annotated[list[Path], typer.Argument(metavar="A.zip", help="Archives, or folders of them.")],
    signer: Signer = None,
    as_json: AsJson = False,
) -> None:
    """Verify archives, and enter those that pass."""
    from calib.api.register import import_archives
    from calib.archive.register.importing import exit_status

    with progress_bar() as progress:
        outcomes = import_archives(archives, signer=signer, progress=progress)
    if as_json:
        print_json({"archives": outcomes})
    for outcome in [] if as_json else outcomes:
        say(f"{outcome.file}: {with_directions(outcome.message)}")
    raise typer.Exit(exit_status(outcomes))


@app.command()
def export(
    file: Annotated[Path | None, typer.Argument(metavar="FILE.xlsx", help="The workbook to write.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE.xlsx", help="The same, as an option.")] = None,
    today: Today = None,
    as_json: AsJson = False,
) -> None:
    """Write the whole register to a spreadsheet."""
    from calib.api.register import export_register

    if (target := file or out) is None:
        raise InputError(
            "Say where to write the register.", "For example: calib register export register.xlsx"
        )
    written = export_register(target, today=_date(today))
    if as_json:
        print_json({"file": written})
    else:
        say(f"Wrote {written}")
