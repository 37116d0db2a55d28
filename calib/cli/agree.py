"""`calib agree`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from calib.cli.common import (
    AsJson,
    Categories,
    Ignore,
    Missing,
    Nominal,
    NoPdf,
    Out,
    comma_list,
    print_json,
    print_notes,
    print_table,
    save_report,
    say,
)

app = typer.Typer()


@app.command()
def agree(
    file: Annotated[Path, typer.Argument(help="A table of ratings, in any layout that a session takes.")],
    tolerance: Annotated[float | None, Option(help="The largest difference that does not matter.")] = None,
    categories: Categories = None,
    nominal: Nominal = False,
    standard: Annotated[str | None, Option(metavar="NAME", help="Take this rater as the standard.")] = None,
    index: Annotated[
        str | None, Option(metavar="NAME", help="One of the file's indices, or a built-in one.")
    ] = None,
    within: Annotated[
        float | None, Option(metavar="K", help="Count the scores within K of the standard.")
    ] = None,
    cutoff: Annotated[
        str | None, Option(metavar="CATEGORY", help="The first positive category, for sensitivity.")
    ] = None,
    missing: Missing = None,
    ignore: Ignore = None,
    out: Out = None,
    no_pdf: NoPdf = False,
    as_json: AsJson = False,
) -> None:
    """Agreement statistics for any table of ratings. No verdicts."""
    from calib.analyses.agree.job import agree
    from calib.analyses.agree.report import ComparisonView, page

    result = agree(
        file,
        tolerance=tolerance,
        categories=comma_list(categories),
        nominal=nominal,
        standard=standard,
        index=index,
        within=within,
        cutoff=cutoff,
        missing=missing or (),
        ignore=ignore or (),
    )
    view = ComparisonView(result)
    if as_json:
        print_json(result.to_json())
    else:
        say(f"{view.subtitle}.")
        say(view.headline)
        if view.sloped_limits:
            say("Log and regression limits change along the scale, and are given at the mean score.")
        panel = view.panel and (view.panel.header[:3], [row[:3] for row in view.panel.rows])
        tables = view.raters, view.at_cutoff, panel, view.pairs, view.repeatability, view.replicates
        for table in filter(None, tables):
            print_table(*table)
    print_notes(view.warnings)
    if out:
        save_report(out, "agreement", page(result), no_pdf=no_pdf)
