"""`calib irt`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from calib.analyses.irt.options import IrtOptions
from calib.cli import common
from calib.cli.common import (
    AsJson,
    NoPdf,
    Out,
    note,
    print_notes,
    print_table,
    say,
)
from calib.cli.options import Given, takes

if TYPE_CHECKING:
    from calib.irt.analysis import ItemAnalysis

app = typer.Typer()


@app.command()
@takes(IrtOptions)
def irt(
    given: Given,
    save: Annotated[
        Path | None, Option(metavar="BANK", help="Save the chosen model for `calib cat`, such as bank.json.")
    ] = None,
    out: Out = None,
    no_pdf: NoPdf = False,
    as_json: AsJson = False,
) -> None:
    """Fit the graded response model, with latent classes and DIF."""
    from calib.analyses.irt.bank_files import check_destination
    from calib.analyses.irt.job import fit_items
    from calib.api.bank import save_bank

    if save:
        check_destination(save, inputs=[value for value in given.values() if isinstance(value, Path)])
    with common.progress_bar() as progress:
        result = fit_items(IrtOptions.among(given), progress)
    if as_json:
        common.print_json(result.to_json())
    else:
        _summarise(result)
    print_notes(result.notes)
    if save:
        save_bank(result.bank, save)
        note(f"Wrote {save}")
        if not given["questions"]:
            note("A test from this bank shows the items' headings. Give their questions with --questions.")
    if out:
        from calib.analyses.irt.report import page
        from calib.analyses.irt.workbooks import analysis_workbook

        common.save_report(out, "item-analysis", page(result), no_pdf=no_pdf)
        common.save_workbook(out / "item-analysis.xlsx", analysis_workbook(result))


def _summarise(result: "ItemAnalysis") -> None:
    from calib.analyses.irt import summary as reading

    say(f"{reading.finding(result)}.")
    say(reading.consequence(result))
    print_table(*reading.comparison_rows(result))
    for line in [*reading.search_remarks(result), reading.dimension_finding(result.dimension)]:
        say(line)
    for table in result.dif:
        say(reading.dif_finding(table, result.names))
    if result.covariates:
        print_table(*reading.covariate_rows(result))
