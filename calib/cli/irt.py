"""`calib irt`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from calib.cli import common
from calib.cli.common import (
    AsJson,
    Categories,
    Dask,
    Ignore,
    Missing,
    NoPdf,
    Out,
    Seed,
    Workers,
    note,
    print_notes,
    print_table,
    say,
)

if TYPE_CHECKING:
    from calib.analyses.irt.job import ItemAnalysis

app = typer.Typer()


@app.command()
def irt(
    responses: Annotated[Path, Argument(help="A row per respondent: an ID, then a column per item.")],
    classes: Annotated[str, Option(metavar="RANGE", help="Numbers of latent classes to compare.")] = "1-3",
    groups: Annotated[
        Path | None, Option(metavar="FILE", help="Known groups to test for DIF: an ID, then one column each.")
    ] = None,
    covariates: Annotated[
        Path | None, Option(metavar="FILE", help="What may explain the classes: an ID, then one column each.")
    ] = None,
    categories: Categories = None,
    missing: Missing = None,
    ignore: Ignore = None,
    starts: Annotated[int, Option(help="Random starts for each mixture.")] = 20,
    bootstrap: Annotated[
        int, Option(metavar="N", help="Run the bootstrap likelihood ratio test with N replicates.")
    ] = 0,
    save: Annotated[
        Path | None, Option(metavar="BANK", help="Save the chosen model for `calib cat`, such as bank.json.")
    ] = None,
    seed: Seed = 0,
    workers: Workers = None,
    dask: Dask = None,
    out: Out = None,
    no_pdf: NoPdf = False,
    as_json: AsJson = False,
) -> None:
    """Fit the graded response model, with latent classes and DIF."""
    from calib.analyses.irt.job import analyse_items
    from calib.api.bank import check_destination, save_bank

    if save:
        check_destination(save, inputs=[responses, groups, covariates])
    with common.progress_bar() as progress:
        result = analyse_items(
            responses,
            classes=classes,
            groups=groups,
            covariates=covariates,
            **common.coding(categories, missing, ignore),
            starts=starts,
            bootstrap=bootstrap,
            seed=seed,
            workers=workers,
            dask=dask,
            progress=progress,
        )
    if as_json:
        common.print_json(result.to_json())
    else:
        _summarise(result)
    print_notes(result.notes)
    if save:
        save_bank(result.bank, save)
        note(f"Wrote {save}")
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
