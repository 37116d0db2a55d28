from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from calib.cli.common import AsJson, Date, NoPdf, Trainer, note, print_json, print_table, progress_bar, say
from calib.errors import place
from calib.remedies import with_directions

if TYPE_CHECKING:
    from calib.session.results import Assessment, IndexResult

app = typer.Typer()
SessionOrFile = Annotated[Path, typer.Argument(metavar="PATH", help="A session folder, or one sheet file.")]
MOST_FINDINGS = 20


@app.command()
def demo(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to put it.")] = Path("calib-demo"),
    example: Annotated[str, typer.Option(metavar="NAME", help="Which example.")] = "par-icon-day",
    no_pdf: NoPdf = False,
) -> None:
    """Copy a simulated example session and run it."""
    from calib.api.demo import copy_example
    from calib.day.examples import is_session

    say(f"The example is in {copy_example(folder, example)}. Its data are simulated.")
    if is_session(folder):
        run(folder, no_pdf=no_pdf)
    else:
        say((folder / "README.md").read_text(encoding="utf-8"))


@app.command()
def check(path: SessionOrFile, as_json: AsJson = False) -> None:
    """Read and screen the sheets, and show what was read as what. Writes nothing."""
    from calib.api.run import check as check_session
    from calib.api.run import reused_cases

    assessment = check_session(path)
    for line in reused_cases(assessment.session):
        note(line)
    if as_json:
        print_json(assessment.to_json())
        return
    for sheet in assessment.sheets:
        say(f"{place(sheet.file, sheet.sheet)}: {sheet.layout or 'skipped'}")
        for line in (*sheet.read, *(f"Ignored: {what}" for what in sheet.ignored)):
            say(f"    {line}")
    _show_verdicts(assessment, codes=False)  # nothing is issued, and --date would change them
    _show_findings(assessment, len(assessment.findings))


@app.command()
def run(
    path: SessionOrFile,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Where to write the output.")] = None,
    date: Date = None,
    trainer: Trainer = None,
    no_pdf: NoPdf = False,
    as_json: AsJson = False,
) -> None:
    """Give the verdicts, and write the reports and certificates."""
    from calib.api.run import run as run_session

    with progress_bar() as progress:
        done = run_session(
            path,
            out=out,
            date=date.date() if date else None,
            trainer=trainer,
            pdf=not no_pdf,
            on_verdicts=None if as_json else _show_summary,
            progress=progress,
        )
    for line in done.notes:
        note(line)
    if as_json:
        print_json(done.to_json())
    else:
        say(f"Open {done.report}")
        say(f"Each trainee's own documents are in a folder with their name, in {done.folder}")


def _show_summary(assessment: "Assessment") -> None:
    _show_verdicts(assessment, codes=not assessment.session.settings.practice)
    _show_findings(assessment, MOST_FINDINGS)
    ignored = [
        f"{place(sheet.file, sheet.sheet)}: {what}" for sheet in assessment.sheets for what in sheet.left_out
    ]
    for line in ignored[:5]:
        say(f"Ignored in {line}")
    if ignored[5:]:
        say(f"`calib check` lists {len(ignored[5:])} more things that were ignored.")


def _show_verdicts(assessment: "Assessment", *, codes: bool) -> None:
    from calib.day.documents.trainer import marked, tally

    def cell(result: "IndexResult | None") -> str:
        return "-" if result is None else result.verdict + (f" ({marked(result)})" if marked(result) else "")

    for name, line in assessment.taken.items():
        say(f"{name}: {line}")
    rows = [
        [
            one.name,
            *(cell(one.indices.get(name)) for name in assessment.indices),
            one.verdict,
            *[one.certificate.code if one.certificate else ""] * codes,
        ]
        for one in assessment.trainees
    ]
    header = ["Trainee", *assessment.indices, "Overall", *["Certificate"] * codes]
    print_table(header, rows, words=range(len(header)))
    say(tally(assessment))


def _show_findings(assessment: "Assessment", most: int) -> None:
    from calib.session.folder import BLANK

    findings = assessment.open_findings
    for finding in findings[:most]:
        about = ", ".join(filter(None, [finding.trainee, finding.index]))
        say(f"\n[{finding.id}] {finding.kind}: {about}{' (holds the verdict)' if finding.holds else ''}")
        say(f"    {with_directions(finding.message, finding.ways)}")
    if findings[most:]:
        say(f"\n`calib check` lists {len(findings[most:])} more findings.")
    if any(finding.dismissible or finding.holds for finding in findings):
        say("\nSettle a finding with `calib amend`: --accept ID, --dismiss ID, or a corrected --score.")
    blank = assessment.session.path / BLANK
    if blank.is_dir() and any(finding.kind == "missing" and not finding.cells for finding in findings):
        say(f"\nNothing in {blank} is read. Move a sheet out of it once it is filled in.")
    say()
