"""`calib bid` and `calib simulate bid`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from calib.analyses.bid.options import BidOptions, BidSimulationOptions
from calib.cli import common
from calib.cli.common import (
    AsJson,
    NoPdf,
    Out,
    note,
    print_json,
    print_notes,
    print_table,
    say,
)
from calib.cli.options import Given, takes

app = typer.Typer()
simulate = typer.Typer()


@app.command()
@takes(BidOptions)
def bid(
    given: Given,
    draws: Annotated[Path | None, Option(metavar="FILE.nc", help="Save the draws for ArviZ.")] = None,
    out: Out = None,
    no_pdf: NoPdf = False,
    as_json: AsJson = False,
) -> None:
    """Reliability and item advice from experts and a small sample."""
    from calib.analyses.bid.job import assess_instrument
    from calib.analyses.bid.summary import BidSummary
    from calib.analyses.bid.tables import summary_table

    with common.progress_bar() as progress:
        result = assess_instrument(BidOptions.among(given), progress)
    if draws:
        from calib.api.bid_draws import save_draws

        save_draws(result, draws)
        note(f"Wrote {draws}")
    reading = BidSummary(result)
    if as_json:
        print_json(result.to_json())
    else:
        for line in [f"{reading.title}.", *reading.sentences]:
            say(line)
        table = summary_table(result)
        print_table(table.header, table.rows, words=table.words)
        for item, why in reading.changes:
            say(f"{item.advice.capitalize()} {item.name}. {why}")
    print_notes([*reading.warnings, *result.notes])
    if out:
        from calib.analyses.bid.report import page

        common.save_report(out, "instrument", page(result), no_pdf=no_pdf)


@simulate.command("bid")
@takes(BidSimulationOptions)
def simulate_command(given: Given, out: Out = None, no_pdf: NoPdf = False, as_json: AsJson = False) -> None:
    """When experts' priors help, and when they harm."""
    from calib.analyses.bid import simulation_report as report
    from calib.analyses.bid.simulation import run_bid_study

    with common.progress_bar() as progress:
        study = run_bid_study(BidSimulationOptions.among(given), progress)
    if as_json:
        print_json(study.to_json())
    else:
        for line in report.sentences(study):
            say(line)
        for table in (report.accuracy_table(study), report.break_even_table(study)):
            print_table(table.header, table.rows, words=table.words)
    if out:
        common.save_report(out, "bid-simulation", report.page(study), no_pdf=no_pdf)
